"""The `cancer-classifier` command."""

import argparse
import threading
import time
import webbrowser
from collections.abc import Callable
from pathlib import Path

from classifier.ui.instance import Instance, own_folder


def main() -> None:
    parser = argparse.ArgumentParser(prog="cancer-classifier", description="Start the dashboard.")
    parser.add_argument(
        "--port", type=int, help="default: the running dashboard's, or the first free one from 8501"
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options = parser.parse_args()
    print("Starting Cancer Classifier. The first time can take a minute.", flush=True)
    instance, running = _claim_or_find() if options.port is None else (None, None)

    def announce(message: str, address: str) -> None:
        print(message, flush=True)
        if not options.no_browser:
            webbrowser.open(address)

    def on_listening(address: str) -> None:
        if instance:
            instance.publish(address)
        announce(
            f"Cancer Classifier is running at {address}\n"
            "Keep this window open. To stop, save your work, then close it or press Ctrl+C.",
            address,
        )

    if running:
        announce(f"Cancer Classifier is already running at {running}", running)
    else:
        _serve(options.port, on_listening)


def _claim_or_find() -> tuple[Instance | None, str | None]:
    try:
        instance = Instance(own_folder())
        return instance, instance.claim_or_find()
    except OSError:  # with nowhere to keep a lock, each start gets a dashboard of its own
        return None, None


def _serve(port: int | None, on_listening: Callable[[str], None]) -> None:
    """Streamlit opens no browser for an `st.App`, and does not say how to stop."""
    # Imported late, so that the first message and a second start do not wait for it.
    from streamlit import get_option, runtime
    from streamlit.web import cli
    from streamlit.web.server import server_util

    def watch() -> None:
        while not runtime.exists():  # it is made once the port is ours
            time.sleep(0.02)
        host = server_util.get_display_address(get_option("server.address"))
        on_listening(server_util.get_url(host))

    package = Path(__file__).parents[1]
    installed = package / "dashboard" / "app.py"
    arguments = ["run", str(installed if installed.exists() else package.parent / "app.py")]
    arguments += ["--server.headless=true", "--logger.hideWelcomeMessage=true"]
    if port is not None:
        arguments.append(f"--server.port={port}")
    threading.Thread(target=watch, name="announcer", daemon=True).start()
    cli.main(arguments, prog_name="streamlit")

"""The `cancer-classifier` command."""

import argparse
from pathlib import Path

from streamlit.web import cli


def main() -> None:
    parser = argparse.ArgumentParser(prog="cancer-classifier", description="Start the dashboard.")
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    options = parser.parse_args()
    package = Path(__file__).parents[1]
    installed = package / "dashboard" / "app.py"
    arguments = ["run", str(installed if installed.exists() else package.parent / "app.py")]
    if options.port is not None:
        arguments += ["--server.port", str(options.port)]
    if options.no_browser:
        arguments += ["--server.headless", "true"]
    cli.main(arguments, prog_name="streamlit")

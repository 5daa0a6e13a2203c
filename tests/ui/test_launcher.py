"""`cancer-classifier` as a user starts it, with a browser that only notes its address."""

import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
COMMAND = """
import os, webbrowser
from streamlit import config

config._config_options_template["server.port"].set_value(int(os.environ["USUAL_PORT"]), "<default>")
webbrowser.open = lambda address: print("Browser:", address, flush=True)

from classifier.ui.launcher import main
main()
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def launch(tmp_path):
    """Streamlit's first port is moved from 8501, where a real dashboard may be."""
    usual_port = free_port()

    def start(*arguments, caches=tmp_path):
        environment = dict.fromkeys(["XDG_CACHE_HOME", "LOCALAPPDATA"], str(caches))
        process = subprocess.Popen(
            [sys.executable, "-c", COMMAND, *arguments],
            cwd=ROOT,
            env=os.environ | environment | {"USUAL_PORT": str(usual_port)},
            stdout=subprocess.PIPE,
            text=True,
        )
        started.enter_context(process)
        started.callback(process.kill)
        return process

    with ExitStack() as started:
        yield start


def read_until_browser(process):
    said = ""
    for line in process.stdout:
        if line.startswith("Browser:"):
            return said, line.split()[1]
        said += line
    raise AssertionError(f"No browser was opened:\n{said}")


def answers(address):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{address}/_stcore/health", timeout=120) as response:
        return response.read() == b"ok"


def test_two_starts_make_one_dashboard_and_a_stranger_on_its_port_is_not_taken_for_it(launch):
    both = [launch(), launch()]
    (said, address), (said_too, address_too) = map(read_until_browser, both)
    assert address == address_too
    assert answers(address)
    assert sorted("already running" in each for each in (said, said_too)) == [False, True]
    assert "To stop" in said + said_too
    assert both["already running" in said_too].wait(60) == 0

    for process in both:
        process.kill()
        process.wait()
    with socket.create_server(("127.0.0.1", int(address.rpartition(":")[2]))):
        said, new_address = read_until_browser(launch())
        assert (new_address != address, new_address in said) == (True, True)
        assert answers(new_address)


def test_it_starts_with_nowhere_to_keep_its_lock(launch, tmp_path):
    (tmp_path / "a file").touch()
    assert answers(read_until_browser(launch(caches=tmp_path / "a file"))[1])


def test_a_chosen_port_gets_a_dashboard_of_its_own_and_leaves_nothing_behind(launch, tmp_path):
    port = free_port()
    assert read_until_browser(launch("--port", str(port)))[1] == f"http://127.0.0.1:{port}"
    assert not (tmp_path / "cancer-classifier").exists()

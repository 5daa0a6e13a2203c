"""Starting the dashboard and using it in Chromium. The benchmarks use this too."""

import http.client
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
BUSY = (
    '[data-test-script-state="running"], [data-test-script-state="rerunRequested"], '
    '[data-testid="stProgress"], [data-testid="stSkeleton"]'
)

# Runs inside the server: notes temporary files, stops any use of the network short of the wire, and
# tells what is in memory. It collects no garbage, which the server must do by itself.
WATCHER = """
import gc, os, signal, sys

def note(text):
    with open(os.environ["WATCHED"], "a") as file:
        print(text, file=file)

def watch(event, arguments):
    if event == "open" and str(arguments[0]).startswith(os.environ["TMPDIR"]):
        # tempfile first tries the folder with a file of its own, which holds no data.
        trial = os.path.dirname(arguments[0]) == os.environ["TMPDIR"] and arguments[2] & os.O_EXCL
        if not trial:
            note(f"temporary file {arguments[0]}")
    if event == "tempfile.mkstemp" and arguments[0].startswith(os.environ["TMPDIR"]):
        note(f"temporary file {arguments[0]}")
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        host = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        if host not in ("127.0.0.1", "localhost", "::1", None):
            note(f"network {host}")
            raise OSError("The tests allow no network.")

def list_columns(*_):
    frame = getattr(sys.modules.get("pandas"), "DataFrame", None)
    names = {str(name) for each in gc.get_objects() if type(each) is frame for name in each}
    names |= {each.name for each in gc.get_objects() if type(each).__name__ == "Upload"}
    with open("alive.part", "w") as file:
        file.write("\\n".join(names))
    os.replace("alive.part", "alive.txt")

sys.addaudithook(watch)
signal.signal(signal.SIGUSR1, list_columns)
"""


def until(condition, seconds=120, pause=0.2):
    """The deadline is generous, not a target."""
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


class Server:
    """A dashboard on a free loopback port, started from `folder`, which also holds its traces."""

    def __init__(
        self, folder, command=None, script=ROOT / "app.py", watched=True, port=0, **environment
    ):
        self.folder = folder
        (folder / "temporary").mkdir(parents=True, exist_ok=True)
        (folder / "watched.txt").touch()
        if watched:
            (folder / "sitecustomize.py").write_text(WATCHER)
        with socket.create_server(("127.0.0.1", port)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        if command:
            command = [*command, "--no-browser", "--port", str(self.port)]
        else:
            command = [
                sys.executable,
                "-m",
                "streamlit",
                "run",
                str(script),
                "--server.headless=true",
            ]
            command.append(f"--server.port={self.port}")
        paths = [str(folder), environment.pop("PYTHONPATH", "")]
        environment |= dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(folder / "temporary"))
        environment |= {
            "WATCHED": str(folder / "watched.txt"),
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        }
        with (folder / "log.txt").open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log
            )
        try:
            until(self._is_up, pause=0.02)
        except BaseException:
            self.__exit__()
            raise

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for each in self.family:
            with suppress(psutil.NoSuchProcess):
                if "resource_tracker" not in " ".join(each.cmdline()):  # it tidies up, and ends
                    each.kill()
        self.process.wait(60)

    @property
    def family(self):
        """The server's process and all that it has started."""
        if self.process.poll() is not None:
            return []
        process = psutil.Process(self.process.pid)
        return [process, *process.children(recursive=True)]

    @property
    def log(self):
        return (self.folder / "log.txt").read_text()

    @property
    def traces(self):
        """Each temporary file opened, and each attempt to reach the network."""
        return (self.folder / "watched.txt").read_text().splitlines()

    def holds(self, name):
        """Whether any table with a column of this name, or an upload of this name, is in memory."""
        (answer := self.folder / "alive.txt").unlink(missing_ok=True)
        self.process.send_signal(signal.SIGUSR1)
        until(answer.exists)
        return name in answer.read_text().splitlines()

    def request(self, path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(
                "GET",
                path,
                headers={name.replace("_", "-"): value for name, value in headers.items()},
            )
            response = connection.getresponse()
            response.close()
            return response
        finally:
            connection.close()

    def _is_up(self):
        assert self.process.poll() is None, self.log
        try:
            return self.request("/_stcore/health").status == 200
        except OSError:
            return False


class Cable:
    """A relay to a server of the test's own, which can be unplugged."""

    def __init__(self, server):
        self._listener, self._ends = socket.create_server(("127.0.0.1", 0)), []
        self.url, self.is_plugged = f"http://127.0.0.1:{self._listener.getsockname()[1]}", True
        threading.Thread(target=self._accept, args=(server.port,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._ends.append(self._listener)
        self.unplug()

    def unplug(self):
        self.is_plugged = False
        while self._ends:
            with self._ends.pop() as end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self, port):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.is_plugged:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", port))
                self._ends += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target):
        with suppress(OSError):
            while data := source.recv(2**16):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)


class Visitor:
    """One user's tab. `strays` lists what it tried to load from anywhere but the server.

    It has a browser profile of its own, unless it is opened `beside` another visitor.
    """

    def __init__(self, browser, server, path="", beside=None, **options):
        self.context = (
            beside.context
            if beside
            else browser.new_context(**{"viewport": {"width": 1366, "height": 1000}} | options)
        )
        self.page, self.strays = self.context.new_page(), []
        self.page.set_default_timeout(120_000)
        self.page.on(
            "request",
            lambda request: (
                request.url.startswith((server.url, "data:", "blob:", "file:"))
                or self.strays.append(request.url)
            ),
        )
        self.page.on(
            "console",
            lambda message: (
                "Content Security Policy" in message.text and self.strays.append(message.text)
            ),
        )
        self.page.goto(f"{server.url}/{path}")

    @property
    def text(self):
        return self.settle().page.get_by_test_id("stMain").inner_text()

    def settle(self):
        """Wait until the page is quiet at twelve looks in a row, which a slow machine spreads."""
        self.page.wait_for_selector("h1")
        self.page.evaluate("window.lastBusy = performance.now(); window.quietLooks = 0")
        self.page.wait_for_function(
            """busy => {
                window.quietLooks = (window.quietLooks ?? 0) + 1;
                if (document.querySelector(busy)) {
                    window.lastBusy = performance.now();
                    window.quietLooks = 0;
                }
                return window.quietLooks > 12;
            }""",
            arg=BUSY,
            polling=25,
        )
        return self

    def sees(self, text):
        self.page.get_by_text(text).first.wait_for()
        return self.settle()

    def go(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        self.page.get_by_role("heading", name=title, level=1).or_(
            self.page.get_by_role("heading", name="Cancer Classifier")
        ).wait_for()
        return self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        return self.settle()

    def tab(self, name):
        return self.click(name, "tab")

    def choose(self, text):
        """Click an expander, a switch or an option by its words."""
        self.page.get_by_test_id("stMain").get_by_text(text, exact=True).first.click()
        return self.settle()

    def type(self, label, text, role="combobox"):
        box = self.page.get_by_role(role, name=label).first
        box.click()
        box.fill(text)
        if role == "combobox":
            self.page.get_by_role("option", name=text).first.click()
        else:
            box.press("Enter")
        return self.settle()

    def upload(self, content, name="patients.csv", position=0):
        data = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        field = self.page.locator("input[type=file]").nth(position)
        with self.page.expect_response(lambda response: "upload_file" in response.url):
            field.set_input_files(
                {"name": name, "mimeType": "application/octet-stream", "buffer": data}
            )
        return self.settle()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).first.click()
        return Path(download.value.path()).read_bytes()

    def drag(self, label, *steps):
        """Take hold of a slider and move it by so many pixels at a time, without letting go."""
        thumb = self.page.get_by_role("slider", name=label).locator("../..")  # the input is hidden
        thumb.scroll_into_view_if_needed()
        box = thumb.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        for step in steps:
            self.page.mouse.move(x := x + step, y)
        return self.page.mouse

"""Use the Windows zip under Wine, with no network: `python -m distribution.check_windows`."""

import ast
import io
import os
import re
import shutil
import socket
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pandas as pd
from playwright.sync_api import sync_playwright

import classifier
import start
from distribution.programs import find, run
from distribution.windows import LONGEST_FOLDER, LONGEST_INSIDE, STARTER, ZIP
from distribution.wine import Window, Wine, new_windows
from tests.browser.driver import Visitor

FOLDER = "Hôpital Müller (R&D) Łódź"
PATIENCE = 600  # seconds
STARTED = time.monotonic()


def passed(what: str) -> None:
    print(f"{time.monotonic() - STARTED:4.0f} s  {what}", flush=True)


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(f"Failed: {complaint}")


def wait_for(condition: Callable[[], object], window: Window) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        require(not window.process.poll() and time.monotonic() < deadline, window.text)
        time.sleep(0.1)


def check_refusals(wine: Wine) -> None:
    """Explorer runs a file inside a zip by extracting that file alone."""
    too_deep = "d" * (LONGEST_FOLDER - len("C:\\"))
    for name, remedy in {FOLDER: "Extract All", too_deep: "shorter"}.items():
        with zipfile.ZipFile(ZIP) as archive:
            window = wine.double_click(Path(archive.extract(STARTER, wine.drive / name)))
        window.process.wait(PATIENCE)
        require(remedy in window.text, window.text)
    passed("An unextracted zip, and too deep a folder, are each told the remedy.")


def check_start(wine: Wine, starter: Path) -> tuple[Window, str]:
    """Two hurried double-clicks make one dashboard and two tabs."""
    windows = [wine.double_click(starter), wine.double_click(starter)]
    wait_for(lambda: any(window.process.poll() is not None for window in windows), windows[0])
    first, second = sorted(windows, key=lambda window: window.process.poll() is not None)
    require("already running" in second.text, second.text)
    wait_for(lambda: len(wine.opened) == 2, first)
    address = wine.opened[0].rstrip("/")
    require(len(set(wine.opened)) == 1, f"the browser was sent to {wine.opened}")
    require(address in first.text and "To stop" in first.text, first.text)
    passed(f"It opens {address} and says how to stop; a second double-click finds it.")
    return first, address


def check_work(user: Any) -> None:
    table = pd.read_csv(start.ROOT / "classifier/data/wdbc.csv")[:300]
    workbook = io.BytesIO()
    table.to_excel(workbook, index=False)
    user.sees("Use the example").upload(workbook.getvalue(), "données.xlsx").sees("300")
    passed("An Excel file is read.")
    user.go("Train").page.locator(".js-plotly-plot").first.wait_for()
    passed("The models train.")
    user.go("Compare").page.get_by_role("button", name="Compare", exact=True).click()
    user.sees("ranks first")
    passed("The comparison finishes.")
    buttons = user.go(re.compile("Save")).page.get_by_test_id("stDownloadButton")
    with user.page.expect_download() as download:
        buttons.get_by_role("button", name=re.compile("model|study", re.IGNORECASE)).first.click()
    saved = classifier.load(download.value.path())
    here = classifier.train(classifier.Cohort.from_table(table))
    pd.testing.assert_frame_equal(saved.classify(table), here.classify(table))
    passed("The saved models classify as do models trained outside Wine.")
    require(not user.strays, f"the page asked for {user.strays}")


def check_in_browser(address: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find("chromium"))
        user = Visitor(browser, SimpleNamespace(url=address))
        user.page.set_default_timeout(PATIENCE * 1000)
        try:
            check_work(user)
        finally:
            user.page.screenshot(path=ZIP.with_name("last-page.png"))


def check_imports(wine: Wine, program: Path) -> None:
    """Some libraries load only for a rare file or download, and may lack a DLL or a spared file."""
    modules = set()
    for source in program.glob("site-packages/classifier/**/*.py"):
        for node in ast.walk(ast.parse(source.read_bytes())):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules.add(node.module)
    modules -= {*sys.stdlib_module_names, "distributed"}  # Dask is an extra
    (script := wine.drive / "imports.py").write_text(f"import {', '.join(sorted(modules))}")
    window = wine.start(str(program / "python.exe"), f"C:\\{script.name}")
    require(window.process.wait(PATIENCE) == 0, window.text)
    passed(f"All {len(modules)} modules that the dashboard imports load.")


def check_restart(wine: Wine, starter: Path, address: str) -> None:
    wine.cut_the_power()
    with socket.create_server(("127.0.0.1", int(address.rpartition(":")[2]))):
        window = wine.double_click(starter)
        wait_for(lambda: len(wine.opened) == 3, window)
    require(address not in wine.opened[2] and "To stop" in window.text, window.text)
    passed(f"After a crash, with another program on its port, it opens {wine.opened[2]}.")


def check(wine: Wine) -> None:
    check_refusals(wine)
    folder = wine.drive / FOLDER.ljust(LONGEST_FOLDER - len("C:\\\\"), "_")
    shutil.unpack_archive(ZIP, folder)
    passed(f"Extracted to the longest path allowed, beginning C:\\{FOLDER}.")
    window, address = check_start(wine, folder / STARTER)
    try:
        check_in_browser(address)
    finally:
        print(f"The window says:\n{window.text}")
    require("Traceback" not in window.text and "Warning" not in window.text, "see the window")
    # Wine has no limit on paths, so measure them. numba first writes under a longer name.
    longest = max((str(path.relative_to(folder)) for path in folder.rglob("*.nb[ci]")), key=len)
    require(len(f"{longest}.tmp.{'0' * 16}") <= LONGEST_INSIDE, f"{longest} is too long")
    check_imports(wine, folder / "program")
    check_restart(wine, folder / STARTER, address)


def main() -> None:
    require(ZIP.exists(), "there is no zip yet; run `python -m distribution.windows`")
    if sys.argv[1:] != ["--isolated"]:  # start again with a loopback of its own, and nothing else
        again = [sys.executable, "-m", "distribution.check_windows", "--isolated"]
        os.execv(find("unshare"), ["unshare", "--map-root-user", "--net", *again])
    run("ip", "link", "set", "lo", "up")
    with tempfile.TemporaryDirectory() as folder, new_windows(Path(folder)) as wine:
        check(wine)
    passed("The zip has passed under Wine.")


if __name__ == "__main__":
    main()

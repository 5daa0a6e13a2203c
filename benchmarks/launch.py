"""From starting the server to the example's trained models in Chromium."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.dashboard import TRIVIAL
from benchmarks.measure import show
from tests.browser.driver import Server, Visitor


def launch(browser, folder):
    times = {"ours": [], "trivial": []}
    for turn in range(4):
        for name, options in {"ours": {}, "trivial": TRIVIAL}.items():
            start = time.perf_counter()
            with Server(folder / f"{name}{turn}", watched=False, **options) as server:
                user = Visitor(browser, server)
                if name == "ours":
                    user.page.get_by_role("button", name="Use the example").click()
                user.page.wait_for_function("() => !!document.querySelector('.js-line')")
                times[name].append(time.perf_counter() - start)
                user.context.close()
    show(
        "launch to first chart",
        {name: statistics.median(taken[1:]) for name, taken in times.items()},
    )


def first_launch(browser, folder):
    """With an empty cache of kernels. The server's CPU time tells whether the machine was busy."""
    for turn in range(3):
        start, cache = time.perf_counter(), str(folder / f"kernels{turn}")
        with Server(folder / f"cold{turn}", watched=False, NUMBA_CACHE_DIR=cache) as server:
            user, times = Visitor(browser, server), []
            user.page.get_by_role("button", name="Use the example").click()
            for text in ("Cost by epoch", "right on validation rows"):
                user.page.wait_for_function(
                    "text => document.body.textContent.includes(text)", arg=text, polling=100
                )
                times.append(time.perf_counter() - start)
            used = psutil.Process(server.process.pid).cpu_times()
            user.context.close()
        print(
            f"very first launch: the curves after {times[0]:.1f} s, all models after "
            f"{times[1]:.1f} s;",
            f"CPU: the server {used.user + used.system:.1f} s,",
            f"its compiling process {used.children_user + used.children_system:.1f} s",
        )


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for part in sys.argv[1:] or ["launch", "first_launch"]:
            with tempfile.TemporaryDirectory() as scratch:
                globals()[part](chromium, Path(scratch))

"""From starting the server to the example's trained models in Chromium."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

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
    start = time.perf_counter()
    with Server(folder / "cold", watched=False, NUMBA_CACHE_DIR=str(folder / "kernels")) as server:
        user = Visitor(browser, server)
        user.page.get_by_role("button", name="Use the example").click()
        for text in ("Cost by epoch", "right on validation rows"):
            user.page.get_by_text(text).first.wait_for(timeout=120_000)
            print(
                f"very first launch, compiling: “{text}” after {time.perf_counter() - start:.1f} s"
            )


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for part in sys.argv[1:] or ["launch", "first_launch"]:
            with tempfile.TemporaryDirectory() as scratch:
                globals()[part](chromium, Path(scratch))

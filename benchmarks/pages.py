"""Every page in Chromium on tables of many shapes: seconds until it is still, work included.

Arguments pick tables by the start of their name.
"""

import secrets
import shutil
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.scale import SHAPES, csv_file
from tests.browser.driver import Server, Visitor

MOST_POINTS = """() => Math.max(0, ...[...document.querySelectorAll('.js-plotly-plot')].map(
    plot => plot._fullData.map(trace => trace.z?.length * trace.z?.[0].length || trace._length)
        .reduce((sum, size) => sum + size, 0)))"""


def visit(user, file, many_classes):
    page, found = user.page, {"most points in a chart": 0}
    page.set_default_timeout(900_000)

    def step(name, act):
        start = time.perf_counter()
        act()  # ends by waiting for the page to be quiet
        quiet = page.evaluate("performance.now() - window.lastBusy") / 1000
        found[name] = time.perf_counter() - start - quiet
        found["most points in a chart"] = max(
            found["most points in a chart"], page.evaluate(MOST_POINTS)
        )
        assert not page.get_by_text("Something went wrong").count(), name

    def upload(until):
        page.locator("input[type=file]").first.set_input_files(file)
        user.sees(until)

    step("upload to Data", lambda: upload("Diagnosis column"))
    if many_classes:
        user.choose("Keep all 6 classes apart")
    step("Train", lambda: user.go("Train"))
    step("Evaluate", lambda: user.go("Evaluate"))
    step("Evaluate, charts", lambda: user.tab("Charts"))
    step("Patient", lambda: user.go("Patient"))
    step("Data again", lambda: user.go("Data"))
    step("Data, summary", lambda: user.tab("Summary"))
    step("Data, correlations", lambda: user.tab("Correlations"))
    step("Train again", lambda: user.go("Train"))
    step("Compare", lambda: user.go("Compare"))
    user.go("Classify")
    step("upload to Classify", lambda: upload("The recommended model"))
    step("Classify, form", lambda: user.tab("One patient"))
    return found


if __name__ == "__main__":
    seed, columns = secrets.randbelow(2**31), {}
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder), watched=False) as server,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        user = Visitor(browser, server).click("Use the example").go("Compare")  # warms the server
        for title, shape in SHAPES.items():
            if title.startswith(tuple(sys.argv[1:]) or ""):
                user.context.close()
                (file := Path(folder, "patients.csv")).write_bytes(csv_file(seed, *shape))
                user = Visitor(browser, server).settle()
                columns[title] = visit(user, file, title == "six classes")
    print(f"seed {seed}\n{pd.DataFrame(columns).round(2).to_string()}")

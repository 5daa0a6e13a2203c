"""Takes the pictures in the docs."""

import shutil
import tempfile
from pathlib import Path

import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.measure import ROOT
from tests.browser.driver import Server, Visitor

PATIENT = ("58", "32", "4", "25", "27")  # the numbers; the categories stay unknown


def take(user, name):
    user.page.mouse.move(0, 0)
    user.settle().page.screenshot(path=ROOT / f"docs/images/{name}.png")


if __name__ == "__main__":
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        user = Visitor(browser, server, viewport={"width": 1280, "height": 800})
        user.click("Use the example").sees("Cost by epoch").drag("Learning rate", -30, -30).up()
        take(user.sees("Previous run"), "train")
        take(user.go("Evaluate").sees("5 × 10-fold"), "evaluate")
        take(user.go("Patient").type("Patient ID", "855167", "textbox"), "patient")
        for page in ("Data", "Predictors"):
            take(user.go(page), page.lower())
        new = pd.read_csv(ROOT / "classifier/data/wdbc.csv").drop(columns="diagnosis")[::40]
        take(user.go("Classify").upload(new, "new patients.csv"), "classify")
        take(user.go("Compare").click("Compare").sees("ranks first"), "compare")
        take(user.go("Save and report"), "save")

        user = Visitor(browser, server, viewport={"width": 1280, "height": 800})
        user.click("Or one with follow-up").go("Save and report").sees("The figures come from")
        (calculator := Path(folder, "risk.html")).write_bytes(user.download("the calculator"))
        user.page.goto(calculator.as_uri())
        for field, value in zip(user.page.locator("input").all(), PATIENT, strict=False):
            field.fill(value)
        user.page.screenshot(path=ROOT / "docs/images/calculator.png")

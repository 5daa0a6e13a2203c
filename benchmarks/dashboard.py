"""The dashboard in Chromium on the example, beside a trivial Streamlit page with two charts."""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.measure import ROOT, show
from tests.browser.driver import Server, Visitor

# The trivial page gets the same settings for speed and privacy as ours.
TRIVIAL = {
    "script": ROOT / "benchmarks/trivial_page.py",
    "STREAMLIT_RUNNER_POST_SCRIPT_GC": "false",
    "STREAMLIT_SERVER_FILE_WATCHER_TYPE": "none",
    "STREAMLIT_SERVER_ADDRESS": "127.0.0.1",
    "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
}
# Milliseconds from the release of the mouse until the first two charts have been drawn anew.
UNTIL_REDRAWN = """() => {
    const plots = () => [...document.querySelectorAll('.js-plotly-plot')].slice(0, 2);
    const path = line => line.getAttribute('d');
    const shape = plot => [...plot.querySelectorAll('.js-line')].map(path).join();
    const shapes = () => plots().map(shape);
    const before = shapes();
    window.took = new Promise(resolve => addEventListener('pointerup', event => {
        const check = () => shapes().filter((now, at) => now && now != before[at]).length == 2
            ? resolve(performance.now() - event.timeStamp) : requestAnimationFrame(check);
        check();
    }, {once: true, capture: true}));
}"""
# Milliseconds from the release of the mouse until the page last changed.
UNTIL_STILL = """() => {
    window.took = new Promise(resolve => addEventListener('pointerup', event => {
        let last = performance.now();
        const watcher = new MutationObserver(() => last = performance.now());
        const main = document.querySelector('[data-testid=stMain]');
        watcher.observe(main, {subtree: true, childList: true, characterData: true});
        const busy = '[data-test-script-state=running], [data-testid=stProgress]';
        const running = () => document.querySelector(busy);
        const check = () => performance.now() - last > 600 && !running()
            ? (watcher.disconnect(), resolve(last - event.timeStamp)) : setTimeout(check, 50);
        check();
    }, {once: true, capture: true}));
}"""
# Milliseconds from the release of the mouse until cross-validated figures and both curves show.
UNTIL_FIGURES = """() => {
    window.took = new Promise(resolve => addEventListener('pointerup', event => {
        const main = () => document.querySelector('[data-testid=stMain]').textContent;
        const wanted = ['Wrongly alarms', '-fold cross-validation', 'ROC curve', 'Predicted risk'];
        const drawn = () => wanted.every(words => main().includes(words));
        const check = () => drawn()
            ? resolve(performance.now() - event.timeStamp) : requestAnimationFrame(check);
        check();
    }, {once: true, capture: true}));
}"""
WITHIN_REASON = "Promise.race([window.took, new Promise((_, fail) => setTimeout(fail, 20000))])"


def timed(user, until, act):
    user.page.evaluate(until)
    act()
    return user.page.evaluate(WITHIN_REASON) / 1000


def slide(user, label, step, until=UNTIL_STILL):
    seconds = timed(user, until, user.drag(label, step / 2, step / 2).up)
    user.settle()
    return seconds


def both_open(browser, folder):
    servers = {
        "ours": Server(folder / "a", watched=False),
        "trivial": Server(folder / "b", watched=False, **TRIVIAL),
    }
    users = {name: Visitor(browser, server).settle() for name, server in servers.items()}
    users["ours"].click("Use the example").sees("Cost by epoch")
    return servers.values(), users


def slider(browser, folder):
    (ours, trivial), users = both_open(browser, folder)
    with ours, trivial:
        times = {name: [] for name in users}
        for turn in range(14):
            for name, user in users.items():
                times[name].append(slide(user, "Learning rate", (-60, 50)[turn % 2], UNTIL_REDRAWN))
        show(
            "slider to redrawn charts",
            {name: statistics.median(taken[2:]) for name, taken in times.items()},
        )


def evaluate(browser, folder):
    """Each turn has new settings, so that no fold of an earlier one serves."""
    (ours, trivial), users = both_open(browser, folder)
    user, times = users["ours"], {"ours": [], "all repeats": [], "trivial": []}
    with ours, trivial:
        for turn in range(8):
            step = (-60, 50)[turn % 2]
            times["trivial"].append(slide(users["trivial"], "Learning rate", step))
            user.go("Train")
            slide(user, "Learning rate", step)
            user.page.evaluate(UNTIL_STILL.replace("window.took", "window.settled"))
            link = user.page.get_by_role("link", name="Evaluate").first
            times["ours"].append(timed(user, UNTIL_FIGURES, link.click))
            times["all repeats"].append(user.page.evaluate("window.settled") / 1000)
        show(
            "Evaluate's first figures",
            {name: statistics.median(taken[1:]) for name, taken in times.items()},
        )


def everything(browser, folder):
    (ours, trivial), users = both_open(browser, folder)
    user, page = users["ours"], users["ours"].page

    def click(role, name):
        return lambda turn: timed(user, UNTIL_STILL, page.get_by_role(role, name=name).first.click)

    def drag(label):
        return lambda turn: slide(user, label, (40, -30)[turn % 2])

    def fill(turn):
        page.get_by_role("spinbutton", name="mean radius").fill(str(12 + turn))
        return timed(user, UNTIL_STILL, page.get_by_role("heading", name="Classify").click)

    tour = {
        "page Data": click("link", "Data"),
        **{
            f"  tab {name}": click("tab", name)
            for name in ("Summary", "Classes", "Distributions", "Correlations", "Checks")
        },
        "page Train": click("link", "Train"),
        "  tab Midpoint": click("tab", "Midpoint"),
        "  tab Forest": click("tab", "Random forest"),
        "  slider Trees": drag("Trees"),
        "  tab Logistic": click("tab", "Logistic"),
        "  slider Learning rate": drag("Learning rate"),
        "  slider Epochs": drag("Epochs"),
        "page Evaluate, until all repeats are in": click("link", "Evaluate"),
        **{
            f"  tab {name}": click("tab", name)
            for name in ("Measures", "Charts", "Mistakes", "Thresholds", "Answer")
        },
        "page Patient": click("link", "Patient"),
        **{
            f"  votes {name}": click("tab", name)
            for name in ("Logistic", "Random forest", "Midpoint")
        },
        "page Predictors": click("link", "Predictors"),
        "page Classify": click("link", "Classify"),
        "  tab One patient": click("tab", "One patient"),
        "  the form's answer": fill,
        "  tab Many patients": click("tab", "Many patients"),
        "page Compare": click("link", "Compare"),
        "page Save and report": click("link", "Save and report"),
    }
    with ours, trivial:
        floor, times = [], {name: [] for name in tour}
        for turn in range(4):
            floor += [slide(users["trivial"], "Learning rate", step) for step in (-60, 50, -40)]
            for name, act in tour.items():
                times[name].append(act(turn))
        for name, taken in times.items():
            show(name, {"ours": statistics.median(taken[1:]), "trivial": statistics.median(floor)})


if __name__ == "__main__":
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for part in sys.argv[1:] or ["slider", "evaluate", "everything"]:
            with tempfile.TemporaryDirectory() as scratch:
                globals()[part](chromium, Path(scratch))

"""Work survives all that a browser and a laptop do to it, and only for its own browser."""

import pandas as pd
from playwright.sync_api import expect

from benchmarks.measure import generated
from tests.browser.driver import Cable, Server, until
from tests.browser.test_stress import comes_to_rest, left_no_trace, workers

NOTHING = "First load a table"


def at_work(user, clinic):
    """A user who has loaded a table, moved a slider and turned to a tab of the results."""
    user.upload(clinic).sees("of 240 are cancer").go("Train").sees("Cost by epoch")
    user.drag("Epochs", -60).up()
    return user.settle().go("Evaluate").tab("Mistakes")


def epochs(user):
    return user.page.get_by_role("slider", name="Epochs")


def shows(user, text):
    expect(user.page.get_by_test_id("stMain")).to_have_text(
        text, use_inner_text=True, timeout=60_000
    )


def test_a_refresh_back_a_lost_connection_and_a_new_tab_bring_the_same_page(visit, server, clinic):
    with Cable(server) as cable:
        user = at_work(visit(cable), clinic)
        chosen = epochs(user.go("Train")).input_value()
        before = user.go("Evaluate").text
        user.page.reload()
        shows(user, before)
        user.page.goto("about:blank")
        user.page.go_back()
        shows(user, before)
        cable.unplug()
        user.page.get_by_text("Connecting").first.wait_for()
        with user.page.expect_event("load"):
            cable.is_plugged = True
        shows(user, before)
        assert user.download("Save the study").startswith(b"PK")
        user.page.go_back()
        expect(epochs(user)).to_have_value(chosen, timeout=60_000)
        user.page.close()
        shows(visit(cable, "evaluate", beside=user), before)
    left_no_trace(server, "P0001")


def test_neither_the_address_nor_the_cookies_open_it(visit, server, installed_server, clinic):
    user = visit(server).upload(clinic).sees("of 240 are cancer").go("Train")
    assert user.page.url == f"{server.url}/train"
    # These are what any other program on localhost is sent.
    cookies = {"cookies": user.context.cookies(), "origins": []}
    assert NOTHING in visit(server, "train", storage_state=cookies).text
    elsewhere = visit(installed_server, "train", beside=user)
    assert NOTHING in elsewhere.text
    assert "Your study" not in elsewhere.text
    keys = [each.page.evaluate("localStorage.classifierKey") for each in (user, elsewhere)]
    assert len({*keys}) == 2
    assert keys[0] not in server.log
    user.page.reload()
    user.sees("Cost by epoch")


def test_work_stops_during_a_sleep_and_starts_again_after_it(visit, server):
    X, y = generated(2500, 20)  # whose full comparison takes many minutes
    with Cable(server) as cable:
        user = visit(cable).upload(pd.DataFrame(X).add_prefix("x").assign(diagnosis=y))
        page = user.sees("2,500 rows").go("Compare").choose("Full protocol").page
        page.get_by_role("button", name="Compare", exact=True).click()
        page.get_by_text("Comparing…").wait_for()
        until(lambda: workers(server))
        before = workers(server)
        cable.unplug()
        until(lambda: before - workers(server))
        assert comes_to_rest(server)
        with page.expect_event("load"):
            cable.is_plugged = True
        page.get_by_text("Comparing…").wait_for()
        until(lambda: workers(server) - before)
        page.get_by_role("button", name="Cancel").click()
        page.get_by_text("Stopped.").wait_for()
        assert comes_to_rest(server)
    left_no_trace(server, f"{X[0, 0]:.6f}"[:-1])


def test_two_tabs_share_one_study_and_follow_each_other(visit, server, clinic, wdbc):
    first = visit(server).upload(clinic).sees("of 240 are cancer").go("Train")
    second = visit(server, "train", beside=first).sees("Cost by epoch")
    for mover, follower, pixels in ((first, second, -60), (second, first, 120)):
        before = epochs(mover).input_value()
        mover.drag("Epochs", pixels).up()
        chosen = epochs(mover.settle()).input_value()
        assert chosen != before
        expect(epochs(follower)).to_have_value(chosen, timeout=30_000)
    first.go("Data").upload(wdbc).click("Replace the study")
    assert epochs(second.sees("569 rows")).input_value() == epochs(first.go("Train")).input_value()
    assert comes_to_rest(server)
    assert second.page.url.endswith("/train")
    left_no_trace(server, "P0001")


def test_closing_asks_first_then_empties_every_tab_and_the_memory(visit, server, clinic):
    table = clinic.rename(columns={"marker": "secret"})
    user = visit(server).upload(table, "secret.csv").sees("of 240 are cancer")
    other = visit(server, beside=user).sees("240 rows")
    other.page.set_viewport_size({"width": 500, "height": 800})  # which hides the sidebar
    user.go("Patient").go("Classify").upload(table, "secret.csv")
    user.sees("One row's votes").download("Results as CSV")
    assert "240 rows" in user.click("Close this study").page.inner_text("body")
    assert server.holds("secret")
    assert server.holds("secret.csv")
    user.page.get_by_role("button", name="Close and erase").click()
    for tab in (user, other):
        assert "240" not in tab.sees("You closed your study").text
    until(lambda: not (server.holds("secret") or server.holds("secret.csv")))
    assert "You closed" not in user.upload(clinic).sees("240 rows").text
    left_no_trace(server, "secret")


def test_the_cap_a_restart_and_idleness_each_say_why_a_study_is_gone(visit, tmp_path, clinic):
    with Server(tmp_path, CLASSIFIER_KEPT_GB="0.0001") as server:
        user = visit(server, "patient")  # a deep link to a cold server passes through the frame
        assert NOTHING in user.text
        user.go("Data").upload(clinic).sees("of 240 are cancer").go("Train").sees("Cost by epoch")
        idler = visit(server)
        idler.page.close()
        assert server.holds("smoker")
        user.page.goto("about:blank")
        until(lambda: not (server.holds("smoker") or server.holds("patients.csv")))
        user.page.goto(f"{server.url}/train")
        assert NOTHING in user.sees("may take 0.0001 GB of memory, and it did not fit").text
        user.go("Data").upload(clinic).sees("of 240 are cancer")
    with Server(tmp_path, port=server.port, CLASSIFIER_IDLE_HOURS="0.003") as server:
        assert "240" not in user.sees("the dashboard was restarted").text
        user.upload(clinic)
        assert "restarted" not in visit(server, beside=idler).text
        assert "240" not in user.sees("nobody had used it for 0.003 hours").text

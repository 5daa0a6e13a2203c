"""Work survives all that a browser and a laptop do to it, and only for its own browser."""

import socket
import threading
from contextlib import suppress

from playwright.sync_api import expect

from benchmarks.scale import csv_file
from tests.browser.driver import Server, until
from tests.browser.test_stress import comes_to_rest, left_no_trace

NOTHING = "First load a table"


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


def test_refresh_back_and_a_reopened_tab_bring_the_same_page(visit, server, clinic):
    user = at_work(visit(server), clinic)
    chosen = epochs(user.go("Train")).input_value()
    before = user.go("Evaluate").text
    user.page.reload()
    shows(user, before)
    user.page.goto("about:blank")
    user.page.go_back()
    shows(user, before)
    user.page.go_back()
    expect(epochs(user)).to_have_value(chosen, timeout=30_000)
    user.page.close()
    shows(visit(server, "evaluate", beside=user), before)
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


def test_a_dropped_connection_comes_back_alive(visit, server, clinic):
    with Cable(server) as cable:
        user = at_work(visit(cable), clinic)
        before = user.text
        cable.unplug()
        user.page.get_by_text("Connecting").first.wait_for()
        with user.page.expect_event("load"):
            cable.is_plugged = True
        shows(user, before)
        assert user.download("Save the study").startswith(b"PK")


def test_work_stops_during_a_sleep_and_starts_again_after_it(visit, tmp_path):
    with Server(tmp_path) as server, Cable(server) as cable:
        user = visit(cable).upload(csv_file(0, 60_000, 30)).sees("See the trained models")
        assert comes_to_rest(server)
        user.page.get_by_role("link", name="Evaluate").click()
        user.page.get_by_text("Cross-validating…").wait_for()
        cable.unplug()
        assert comes_to_rest(server)
        with user.page.expect_event("load", timeout=90_000):
            cable.is_plugged = True
        user.page.get_by_text("Cross-validating…").wait_for()
        assert "Traceback" not in server.log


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


def test_an_open_page_says_when_its_study_has_been_idle_too_long(visit, tmp_path, clinic):
    with Server(tmp_path, CLASSIFIER_IDLE_HOURS="0.003") as server:
        user = visit(server).upload(clinic).sees("of 240 are cancer")
        assert "240" not in user.sees("nobody had used it for 0.003 hours").text


def test_a_study_past_the_cap_stays_while_it_is_open_and_then_says_why(visit, tmp_path, clinic):
    with Server(tmp_path, CLASSIFIER_KEPT_GB="0.0001") as server:
        user = visit(server).upload(clinic).sees("of 240 are cancer").go("Train")
        user.page.reload()
        user.sees("Cost by epoch")
        assert server.holds("smoker")
        user.page.goto("about:blank")
        until(lambda: not (server.holds("smoker") or server.holds("patients.csv")))
        user.page.goto(f"{server.url}/train")
        assert NOTHING in user.text
        assert "may take 0.0001 GB of memory, and it did not fit" in user.text


def test_a_restart_is_explained_to_those_who_had_a_study(visit, tmp_path, clinic):
    with Server(tmp_path) as server:
        user, idler = visit(server).upload(clinic).sees("of 240 are cancer"), visit(server)
        user.go("Train").sees("Cost by epoch")
        idler.page.close()
    with Server(tmp_path, port=server.port) as server:
        assert "Cost by epoch" not in user.sees("the dashboard was restarted").text
        assert "restarted" not in visit(server, beside=idler).text

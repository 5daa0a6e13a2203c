"""Quick forms of the stress runs. CLASSIFIER_TEST_USERS sets how many users come at once."""

import io
import os
import shutil
import time
from contextlib import suppress

import pandas as pd
import psutil

from benchmarks.scale import csv_file
from tests.browser.driver import Server, until

N_USERS = int(os.environ.get("CLASSIFIER_TEST_USERS", "3"))


def family(server):
    process = psutil.Process(server.process.pid)
    return [process, *process.children(recursive=True)]


def workers(server):
    """The processes of a comparison."""
    found = []
    for each in family(server):
        with suppress(psutil.NoSuchProcess):
            found += [each] if "LokyProcess" in " ".join(each.cmdline()) else []
    return found


def comes_to_rest(server):
    """Whether the server and its workers fall idle. The deadline is generous, not a target."""
    for _ in range(60):
        try:
            before = sum(sum(each.cpu_times()[:2]) for each in family(server))
            time.sleep(1)
            if 0 <= sum(sum(each.cpu_times()[:2]) for each in family(server)) - before < 0.1:
                return True
        except psutil.NoSuchProcess:
            continue
    return False


def left_no_trace(server, secret):
    assert server.traces == []
    assert secret not in server.log
    assert "Traceback" not in server.log
    assert [path for path in (server.folder / "temporary").rglob("*") if path.is_file()] == []


def test_users_at_once_see_only_their_own_patients(visit, tmp_path, wdbc):
    with Server(tmp_path) as server:
        users = [visit(server) for _ in range(N_USERS)]
        tables = [
            wdbc[number : 300 + 9 * number].assign(
                **{"patient ID": f"secret{number}-" + wdbc["patient ID"]}
            )
            for number in range(N_USERS)
        ]
        for user, table in zip(users, tables, strict=True):
            user.upload(table).sees("taken as the disease").go("Compare")
        for user in users:
            user.page.get_by_role("button", name="Compare", exact=True).click()
        for user, table in zip(users, tables, strict=True):
            user.go("Train").drag("Epochs", 80).up()
            user.go("Classify").upload(table).sees("One row's votes")
        for user, table in zip(users, tables, strict=True):
            results = pd.read_csv(io.BytesIO(user.download("Results as CSV")))
            assert results["patient"].tolist() == table["patient ID"].tolist()
            n_training = len(table) - 2 * sum(
                round(size / 10) for size in table["diagnosis"].value_counts()
            )
            assert f"ran on {n_training} rows" in user.go("Compare").sees("ranks first").text
        left_no_trace(server, "secret")


def test_a_file_replaced_during_training_and_a_wild_slider(visit, server, clinic):
    user = visit(server).upload(csv_file(0, 100_000, 30)).sees("See the trained models")
    user.upload(clinic).click("Replace the study").sees("of 240 are cancer")
    user.go("Train").sees("Cost by epoch")
    for step in (150, -260, 200, -120, 90, -200, 170):
        user.drag("Epochs", step / 2, step / 2).up()
    epochs = user.settle().page.get_by_role("slider", name="Epochs").input_value()
    assert user.page.locator(".cc-table tbody th").last.inner_text() == f"{int(epochs):,}"
    assert "x0" not in user.tab("Midpoint").text
    assert comes_to_rest(server)
    left_no_trace(server, "P0001")


def test_a_comparison_stops_with_its_tab_and_resumes_with_the_next(visit, server, wdbc):
    user = visit(server).upload(wdbc).sees("taken as the disease")
    user.go("Compare").choose("Full protocol")
    user.page.get_by_role("button", name="Compare", exact=True).click()
    until(lambda: workers(server))
    user.page.close()
    until(lambda: not workers(server))
    assert comes_to_rest(server)
    page = visit(server, beside=user).page
    until(lambda: workers(server))
    page.get_by_role("link", name="Compare").click()
    page.get_by_role("button", name="Cancel").click()
    page.get_by_text("Stopped.").wait_for()
    until(lambda: not workers(server))
    left_no_trace(server, "842302")


def test_it_starts_from_a_read_only_install(visit, installation, tmp_path):
    # Root may write anywhere, so a file takes the place of each folder that numba would cache in.
    site = shutil.copytree(
        installation, tmp_path / "site", ignore=shutil.ignore_patterns("__pycache__")
    )
    for package in site.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    (blocked := tmp_path / "home").touch()
    command = [site / "bin/cancer-classifier"]
    with Server(
        tmp_path / "run", command, PYTHONPATH=str(site), XDG_CACHE_HOME=str(blocked)
    ) as server:
        user = visit(server)
        user.page.set_default_timeout(180_000)
        user.click("Use the example").sees("right on validation rows")
        left_no_trace(server, "842302")
    assert not list(tmp_path.rglob("*.nbi"))

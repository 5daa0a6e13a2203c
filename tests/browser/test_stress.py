"""Quick forms of the stress runs. CLASSIFIER_TEST_USERS sets how many users come at once."""

import io
import os
import re
import shutil
import time
import zipfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.scale import csv_file
from tests.browser.driver import Server
from tests.ui.file_formats import WRITERS

N_USERS = int(os.environ.get("CLASSIFIER_TEST_USERS", "2"))
DOWNLOADS = {  # and whether they hold patients
    "Download the study file": False,
    "Download it with my patients": True,
    "Download the calculator": False,
    "Download the nomogram": False,
    "Manuscript for Word": False,
    "Tables for Excel": False,
    "Download the report": False,
}


def workers(server):
    """The processes of comparisons."""
    found = set()
    for each in server.family:
        with suppress(psutil.NoSuchProcess):
            if "LokyProcess" in " ".join(each.cmdline()):
                found.add(each)
    return found


def comes_to_rest(server):
    """Whether the server and its workers fall idle. The deadline is generous, not a target."""

    def worked():
        return sum(sum(each.cpu_times()[:2]) for each in server.family)

    for _ in range(240):
        with suppress(psutil.NoSuchProcess):
            before = worked()
            time.sleep(0.5)  # the span that is measured
            if 0 <= worked() - before < 0.05:
                return True
    return False


def left_no_trace(server, secret):
    assert server.traces == []
    assert secret not in server.log
    assert "Traceback" not in server.log
    assert [path for path in (server.folder / "temporary").rglob("*") if path.is_file()] == []


def table_of(number, clinic):
    """A table whose size, IDs and third column all tell whose it is."""
    table = clinic[number : 150 + 9 * number].rename(columns={"marker": f"marker{number}x"})
    return table.assign(id=f"secret{number}x" + table["id"])


def owners(content, word):
    """The numbers of the users whose IDs or column a page or a file holds, also when zipped."""
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return set().union(*(owners(archive.read(name), word) for name in archive.namelist()))
    return set(map(int, re.findall(rb"%s(\d+)x" % word.encode(), content)))


def download_at_once(users, name):
    with ExitStack() as waiting:
        files = [waiting.enter_context(user.page.expect_download()) for user in users]
        for user in users:
            user.page.get_by_role("button", name=name).first.click()
    return [Path(file.value.path()).read_bytes() for file in files]


def test_users_at_once_see_and_download_only_their_own(visit, server, clinic):
    users = [visit(server) for _ in range(N_USERS)]
    tables = [table_of(number, clinic) for number in range(N_USERS)]
    for number, (user, table) in enumerate(zip(users, tables, strict=True)):
        ending = list(WRITERS)[number % len(WRITERS)]
        user.upload(WRITERS[ending](table), f"secret.{ending}").sees("taken as the disease")
        user.go("Compare")
    for user in users:
        user.page.get_by_role("button", name="Compare", exact=True).click()
    for user, table in zip(users, tables, strict=True):
        user.page.get_by_text(re.compile("Comparing…|ranks first")).first.wait_for()
        user.page.reload()
        user.go("Classify").upload(table).sees("One row's votes")
    for table, content in zip(tables, download_at_once(users, "Results as CSV"), strict=True):
        assert pd.read_csv(io.BytesIO(content))["patient"].tolist() == table["id"].tolist()
    for user, table in zip(users, tables, strict=True):
        held_back = 2 * sum(round(size / 10) for size in table["diagnosis"].value_counts())
        user.go("Compare").sees("ranks first").tab("Leaderboard")
        assert f"ran on {len(table) - held_back} rows" in user.text
        user.go("Save and report").page.reload()
    for name, has_patients in DOWNLOADS.items():
        for number, content in enumerate(download_at_once(users, name)):
            assert owners(content, "marker") == {number}, name
            assert owners(content, "secret") == ({number} if has_patients else set()), name
    for number, user in enumerate(users):
        assert owners(user.go("Data").tab("Summary").text.encode(), "marker") == {number}
    left_no_trace(server, "secret")


def test_a_file_replaced_during_training_and_a_wild_slider(visit, server, clinic):
    user = visit(server).upload(csv_file(0, 30_000, 30)).sees("See the trained models")
    user.upload(clinic).click("Replace the study").sees("of 240 are cancer")
    user.go("Train").sees("Cost by epoch")
    for step in (150, -260, 200, -120, 90, -200, 170):
        user.drag("Epochs", step / 2, step / 2).up()
    epochs = user.settle().page.get_by_role("slider", name="Epochs").input_value()
    assert user.page.locator(".cc-table tbody th").last.inner_text() == f"{int(epochs):,}"
    assert "x0" not in user.tab("Midpoint").text
    assert comes_to_rest(server)
    left_no_trace(server, "P0001")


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
        user = visit(server, "evaluate")  # a deep link to a cold server passes through the frame
        assert "First load a table" in user.text
        user.page.set_default_timeout(180_000)
        user.go("Data").click("Use the example").sees("right on validation rows")
        left_no_trace(server, "842302")
    assert not list(tmp_path.rglob("*.nbi"))

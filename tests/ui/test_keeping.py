import gc
import io
import threading
import time
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import classifier as c
from classifier.study.jobs import Jobs
from classifier.ui.keeping import CLOSED, Kept, Limits, Shelf
from classifier.ui.memory import size_of


def workspace():
    return SimpleNamespace(jobs=Jobs())


def loaded(shelf, key, hours_ago=0, gigabytes=None):
    """A study with data. Given a size, it has no open tab."""
    kept = shelf.open(key, False, workspace)
    kept.holds_data, kept.used_at = True, time.time() - 3600 * hours_ago
    if gigabytes is not None:
        kept.pause()
        shelf.measure(lambda _: gigabytes * 10**9)
    return kept


def endless(progress):
    while True:
        progress(0)
        time.sleep(0.001)


def test_a_study_lasts_sixteen_idle_hours():
    shelf = Shelf(Limits())
    slept, forgotten = loaded(shelf, "a", 15.9, 0), loaded(shelf, "b", 16.1)
    assert shelf.enforce_limits() == 1
    assert shelf.open("a", True, workspace) is slept
    assert time.time() - slept.used_at < 60
    anew = shelf.open("b", True, workspace)
    assert anew.workspace is not forgotten.workspace
    assert "nobody had used it for 16 hours" in anew.news


def test_the_cap_closes_the_longest_unused_and_never_an_open_study():
    shelf = Shelf(Limits(gigabytes=4))
    sizes = {"huge": 5, "recent": 2, "earlier": 2, "oldest": 1, "open again": 9}
    studies = {key: loaded(shelf, key, age, sizes[key]) for age, key in enumerate(sizes)}
    shelf.open("open again", True, workspace)
    shelf.enforce_limits()
    assert [key for key, kept in studies.items() if kept.is_over] == ["huge", "oldest"]
    assert "may take 4 GB of memory" in shelf.open("oldest", True, workspace).news


@given(st.lists(st.integers(0, 6), max_size=10))
def test_what_is_kept_fits_and_nothing_is_closed_that_would_have(sizes):
    shelf = Shelf(Limits(gigabytes=8))
    studies = [loaded(shelf, str(age), age, size) for age, size in enumerate(sizes)]
    shelf.enforce_limits()
    room = 8e9 - sum(kept.size for kept in shelf)
    assert room >= 0
    assert all(kept.size > room for kept in studies if kept.is_over)


def test_only_a_browser_that_had_a_study_gets_news_of_it():
    shelf = Shelf(Limits())
    assert shelf.open("new", False, workspace).news is None
    assert "restarted" in shelf.open("old", True, workspace).news
    shelf.close(shelf.open("new", False, workspace), "idle")
    assert shelf.open("new", False, workspace).news is None
    kept = loaded(shelf, "a")
    job = kept.workspace.jobs.start("slot", 1, "Working", endless)
    shelf.close(kept, CLOSED)
    assert job.done.wait(30)
    assert shelf.open("a", True, workspace).news == CLOSED


def test_paused_work_starts_again_and_finished_work_is_kept():
    kept = Kept(workspace())
    jobs = kept.workspace.jobs
    finished, running = jobs.start("a", 1, None, lambda _: 7), jobs.start("b", 1, "Going", endless)
    kept.pause()
    assert running.done.wait(30)
    with kept.used_by("tab"):
        assert jobs.start("a", 1, None, lambda _: 8) is finished
        again = jobs.start("b", 1, None, lambda _: 9)
        assert not again.stopped
    jobs.forget_all()


def test_tabs_take_turns_but_none_waits_for_itself():
    kept, order = Kept(workspace()), []

    def run(tab):
        with kept.used_by(tab):
            order.append(tab)

    with kept.used_by("first"):
        (other := threading.Thread(target=run, args=["second"])).start()
        other.join(0.2)
        run("first")
    other.join(60)
    assert order == ["first", "second"]


@pytest.mark.parametrize("value", ["", "soon", "0", "-1", "nan", "inf"])
def test_a_limit_must_be_a_positive_number(monkeypatch, value):
    monkeypatch.setenv("CLASSIFIER_IDLE_HOURS", value)
    with pytest.raises(c.InputError, match="CLASSIFIER_IDLE_HOURS is"):
        Limits.from_environment()


def failed_job():
    def work(_):
        numbers = np.ones(10**6)
        raise c.InputError(f"{len(numbers)} are too many")

    return Jobs().start("slot", 1, None, work)


@pytest.mark.parametrize(
    "make",
    [
        lambda: {"file": bytes(8 * 10**6)},
        lambda: [whole := np.ones(10**6), whole[::2], pd.Series(whole, copy=False)],
        lambda: np.ones(10**6)[:1],
        lambda: pd.DataFrame(np.ones((10**4, 100))),
        lambda: pd.Series([f"{number:992}" for number in range(8000)], dtype="str"),
        lambda: np.array([f"{number:943}" for number in range(8000)], object),
        lambda: (lambda numbers: lambda: numbers)(np.ones(10**6)),
        failed_job,
    ],
)
def test_eight_megabytes_count_once_however_they_are_held(make):
    assert size_of(make()) == pytest.approx(8e6, rel=0.05)


def test_the_size_of_a_study_is_near_what_was_allocated_for_it(wdbc, wdbc_study):
    content = pd.concat([wdbc.iloc[:, 1:]] * 20).to_csv(index=False).encode()
    tracemalloc.start()
    try:
        table = pd.read_csv(io.BytesIO(content))
        study = c.train(c.Cohort.from_table(table), settings=c.Settings(epochs=50, trees=5))
        gc.collect()
        allocated = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert size_of([table, study]) == pytest.approx(allocated, rel=0.25)

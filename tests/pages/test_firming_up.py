"""No page waits for the cross-validation, and each says how much of it the figures rest on."""

import io
import threading

import pytest

import classifier as c
from tests.browser.driver import until

QUICK = c.Settings(epochs=200, trees=10)


@pytest.fixture
def waiting(user, clinic, folds_may_finish):
    user.upload(clinic).space.choose(folds=3, repeats=2, settings=QUICK)
    return user.go("evaluate")


def progress(user):
    return [bar.proto.text for bar in user.app.get("progress")]


def finds(evaluation):
    return f"Finds<strong>{100 * evaluation.scores.loc['recommended', 'sensitivity']:.0f} of 100"


def test_the_figures_firm_up_as_the_repeats_arrive(waiting, clinic, folds_may_finish):
    assert "these are of the test rows alone" in waiting.text
    assert "on 24 patients kept out of training" in waiting.text

    folds_may_finish.release(3)
    until(waiting.space.folds_so_far)
    first = waiting.run().text
    assert "1 × 3-fold cross-validation" in first
    assert "test rows alone" not in first
    assert progress(waiting)[0].endswith("Figures so far: 1 of 2 repeats")

    folds_may_finish.release(3 + 9)
    until(waiting.space.has_cross_validated)
    assert "2 × 3-fold cross-validation" in waiting.run().text
    assert not progress(waiting)
    cohort = c.Cohort.from_table(clinic)
    assert finds(c.cross_validate(cohort, 1, 3, QUICK)) in first
    assert finds(c.cross_validate(cohort, 2, 3, QUICK)) in waiting.text


def test_cancelling_keeps_the_repeats_that_are_in(waiting, folds_may_finish):
    folds_may_finish.release(3)
    until(waiting.space.folds_so_far)
    job = waiting.run().space.start_folds()
    waiting.click("Cancel")
    folds_may_finish.release(1)
    assert job.done.wait(100)
    assert "Stopped: cross-validating. Figures so far: 1 of 2 repeats." in waiting.run().text
    assert "1 × 3-fold cross-validation" in waiting.text
    waiting.click("Start again")
    folds_may_finish.release(3)  # enough only if the first repeat is not fitted again
    until(waiting.space.has_cross_validated)


def test_a_finished_study_is_of_use_at_once_but_saved_with_its_figures(waiting, folds_may_finish):
    assert "test rows alone" not in waiting.click("Finish on all patients").text
    assert "Risk of cancer" in waiting.go("patient").set("Patient ID", "P0001").text
    assert not waiting.space.has_cross_validated()
    folds_may_finish.release(6)
    saved = c.load(io.BytesIO(waiting.space.to_bytes()))
    assert [each.title for each in saved.saved_summaries] == ["2 × 3-fold cross-validation"]


def test_other_slow_work_shows_its_progress_beside_that_of_the_folds(
    waiting, folds_may_finish, monkeypatch
):
    held = threading.Event()
    monkeypatch.setattr("classifier.views.performance.answer", lambda *_: held.wait(100))
    waiting.space.jobs.forget("answer")
    monkeypatch.setattr("classifier.ui.waiting.QUIET_SECONDS", 0)
    try:
        assert [button.label for button in waiting.run().app.main.button].count("Cancel") == 2
    finally:
        held.set()

import json

import numpy as np
import pandas as pd
import pytest

import classifier as c
from classifier.data.checks import FINDING, NOT_CHECKED, PASSED, run_checks
from classifier.data.leaks import FOLLOW_UP, ONE_CLASS_ONLY, RECODING
from classifier.views.cohort import predictors

N = 300
RANDOM = np.random.default_rng(1)
ILL, CHANCE, SIZE = RANDOM.random(N) < 0.4, RANDOM.random(N), RANDOM.normal(25, 6, N).round(1)
NOISE = pd.DataFrame(RANDOM.normal(size=(N, 3)), columns=[*"abc"])
GIVEAWAY = "One feature gives the diagnosis"


def cohort_with(column, name="x", label="diagnosis", classes=None, **arguments):
    classes = np.where(ILL, "yes", "no") if classes is None else classes
    return c.Cohort.from_table(NOISE.assign(**{name: column, label: classes}), label, **arguments)


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        (np.where(ILL, SIZE, np.nan), ONE_CLASS_ONLY),
        (np.where(ILL, np.nan, SIZE), ONE_CLASS_ONLY),
        (np.where(np.where(ILL, 0.4, 0.01) > CHANCE, SIZE, np.nan), ONE_CLASS_ONLY),
        (np.where(np.where(ILL, 0.98, 0.15) > CHANCE, SIZE, np.nan), ONE_CLASS_ONLY),
        (np.where(ILL, SIZE, 999), ONE_CLASS_ONLY),
        (np.where(ILL, SIZE.astype(str), "not resected"), RECODING),
        (np.where(ILL, np.where(CHANCE < 0.5, "I", "II"), None), ONE_CLASS_ONLY),
        (np.where(ILL, SIZE, 0), RECODING),
        (ILL, RECODING),
        (np.where(ILL ^ (CHANCE < 0.015), "Chemo", "none"), RECODING),
        (np.where(ILL, 1 + (CHANCE * 4).astype(int), 0), RECODING),
        (
            np.char.add(np.where(ILL, "C50.", "D24."), (CHANCE * 9).astype(int).astype(str)),
            RECODING,
        ),
    ],
)
def test_what_follows_from_the_diagnosis_is_left_out(column, reason):
    cohort = cohort_with(column)
    assert (cohort.left_out, cohort.roles.features) == ({"x": reason}, ("a", "b", "c"))
    assert c.Cohort.from_roles(cohort.table, cohort.roles).left_out == {"x": reason}


@pytest.mark.parametrize("n_classes", [3, 5, 15])
def test_recodings_are_found_for_any_number_of_classes(n_classes):
    classes = np.arange(N) * 7 % 15 % n_classes
    for column in (classes * 10 + 5, np.char.add("ward ", classes.astype(str)), classes > 0):
        assert cohort_with(column, classes=classes).left_out == {"x": RECODING}
    unless_healthy = np.where(classes > 0, SIZE, np.nan)
    assert cohort_with(unless_healthy, classes=classes).left_out == {"x": ONE_CLASS_ONLY}


@pytest.mark.parametrize(
    "column",
    [SIZE + 60 * ILL, ILL ^ (CHANCE < 0.08), np.where(CHANCE < 0.5 + 0.3 * ILL, SIZE, np.nan)],
)
def test_strong_honest_predictors_stay(column):
    assert cohort_with(column).left_out == {}


def test_a_sensitive_test_for_a_rare_disease_stays():
    rare = np.arange(N) < 12
    assert cohort_with(rare | (CHANCE < 0.04), classes=rare).left_out == {}


@pytest.mark.parametrize("shape", [(16, 500), (40, 500), (200, 50)])
def test_nothing_is_left_out_of_noise(shape):
    random = np.random.default_rng(shape[0])
    values = random.integers(3, size=shape) * np.where(random.random(shape) < 0.4, np.nan, 1)
    table = pd.DataFrame(values).add_prefix("g").assign(diagnosis=np.arange(shape[0]) % 2)
    assert c.Cohort.from_table(table, "diagnosis").leaks == {}


def test_what_a_few_patients_repeat_is_no_recoding():
    people = np.arange(N) // 30
    table = NOISE.assign(mrn=people, ward=people % 10, diagnosis=people % 2)
    assert "ward" in c.Cohort.from_table(table).features


@pytest.mark.parametrize(
    ("name", "label", "shorter", "left_out"),
    [
        ("time", "DEATH_EVENT", 0.4, True), ("years", "relapse", 0.4, True),
        ("time", "sepsis", 0.3, True), ("OS_MONTHS", "diagnosis", 1, True),
        ("rfstime", "status", 1, True), ("days_to_last_followup", "diagnosis", 1, True),
        ("months in study", "outcome", 0.3, True), ("Follow-up (y)", "Rezidiv", 1, True),
        *((name, "diagnosis", 1, True) for name in (
            "OS_MONTHS", "OS.time", "futime", "DFS", "rtime", "stime", "days_to_death", "survival",
            "Survival in days", "Disease Free (Months)", "last_contact_days_to", "relapse_time",
            "time to metastasis", "person-years",
        )),
        ("OS", "death", 0.4, True), ("OS", "glaucoma diagnosis", 1, False),
        ("survival score", "death", 0.4, False), ("time to surgery", "diagnosis", 1, False),
        ("years", "death", 2, False), ("years smoking", "death", 0.4, False),
        ("time since first symptom", "death", 0.4, False), ("weeks", "death", 0.4, False),
        ("prothrombin time", "death", 0.4, False), ("days of fever", "sepsis", 0.4, False),
    ],
)  # fmt: skip
def test_follow_up_time_is_left_out_and_history_is_not(name, label, shorter, left_out):
    cohort = cohort_with(CHANCE * 60 * np.where(ILL, shorter, 1), name, label)
    assert cohort.left_out == ({name: FOLLOW_UP} if left_out else {})


@pytest.mark.parametrize("arguments", [{"features": ["a", "x"]}, {"use_anyway": ["x"]}])
def test_an_overruled_leak_is_used_and_reported(arguments):
    cohort = cohort_with(np.where(ILL, SIZE, np.nan), **arguments)
    for each in (cohort, c.Cohort.from_roles(cohort.table, cohort.roles)):
        assert each.overruled == {"x": ONE_CLASS_ONLY}
        assert f"“x” {ONE_CLASS_ONLY}. Such a column is excluded" in " ".join(predictors(each))
        assert run_checks(each, each.usable)[GIVEAWAY].status == FINDING
    assert "by default" not in " ".join(predictors(cohort.narrowed(("a",))))


def test_passed_is_said_only_of_what_was_checked():
    def status(cohort, check):
        return run_checks(cohort, cohort.usable)[check].status

    three = np.arange(N) % 3
    assert status(cohort_with(SIZE, classes=three), GIVEAWAY) == PASSED
    assert status(cohort_with(SIZE + 50 * (three == 0), classes=three), GIVEAWAY) == FINDING
    assert status(cohort_with(np.where(CHANCE < 0.6, SIZE + 50 * ILL, np.nan)), GIVEAWAY) == FINDING
    ids = np.char.add("P", np.arange(N).astype(str))
    assert status(cohort_with(ids, "mrn"), "Repeated patients") == PASSED
    for column, name in ((np.where(CHANCE < 0.02, None, ids), "mrn"), (range(N), "x"), (SIZE, "x")):
        assert status(cohort_with(column, name), "Repeated patients") == NOT_CHECKED


def test_redcaps_own_columns_are_no_features():
    own = {"redcap_event_name": np.where(CHANCE < 0.5, "a", "b"), "labs_complete": ILL * 2}
    cohort = c.Cohort.from_table(NOISE.assign(diagnosis=ILL, **own))
    assert cohort.left_out == dict.fromkeys(own, "holds REDCap's bookkeeping")


def test_real_tables_keep_their_honest_predictors(real_files):
    for entry in json.loads((real_files / "expected.json").read_text()):
        table = c.read_table(real_files / entry["file"])
        cohort = c.Cohort.from_table(table, entry["label_column"], entry["positive"])
        assert cohort.left_out == ({"time": FOLLOW_UP} if "time" in table else {})
        assert (cohort.roles.patient_id is None) == (entry["id_column"] is None)
        assert not cohort.roles.missing_codes

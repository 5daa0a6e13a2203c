"""Files that were saved in format 2 must open whole. Never write them again."""

from pathlib import Path

import pandas as pd

import classifier as c

KEPT = Path(__file__).parent / "format_2"


def assert_as_when_saved(study, table, name):
    expected = pd.read_csv(KEPT / f"{name}.csv")
    pd.testing.assert_frame_equal(
        study.classify(table)[list(expected)], expected, check_dtype=False, atol=1e-9
    )


def test_a_study_without_patients_keeps_its_answers_choices_and_figures():
    study, table = (
        c.load(KEPT / "diagnosis.ccstudy"),
        c.read_table(KEPT.parent / "format_1/patients.csv"),
    )
    assert_as_when_saved(study, table, "diagnosis")
    assert (study.design.classes.names[1], study.design.units) == ("tumour", {"age": "years"})
    assert (study.middle_zone, study.design.plan.seed) == ((0.3, 0.6), 3)
    assert study.fitted["forest"].threshold == c.Threshold(false_alarms=4)
    assert [each.title for each in study.summaries()] == [
        "1 × 3-fold cross-validation",
        "Held-out test rows",
    ]
    assert "CA-125" in study.with_table(table).cohort.features


def test_a_study_with_follow_up_brings_its_patients_back():
    study = c.load(KEPT / "follow_up.ccstudy")
    assert_as_when_saved(study, study.cohort.table, "follow_up")
    assert (study.cohort.follow_up.text, len(study.cohort.table)) == ("5 years", 150)

"""The Save and report page offers what can be made, and says why not where it cannot."""

import io

import numpy as np
import pytest
from docx import Document

import classifier as c


@pytest.fixture
def offered(monkeypatch):
    """By label, what makes each download's file."""
    makers = {}
    monkeypatch.setattr(
        "streamlit.download_button", lambda label, make, *_, **__: makers.update({label: make})
    )
    return makers


def quick(user, table):
    user.upload(table).space.choose(folds=3, repeats=1, settings=c.Settings(epochs=200, trees=10))
    return user


def test_the_first_screen_shows_three_steps_until_a_table_is_loaded(user, clinic):
    assert all(step in user.text for step in ("1. Load", "2. See", "3. Hand it over"))
    assert "3. Hand it over" not in user.upload(clinic).text


def test_files_are_on_offer_during_the_cross_validation_and_wait_for_it(
    user, clinic, offered, folds_may_finish
):
    quick(user, clinic).space.study()
    assert "waits for this" in user.go("report").app.get("progress")[0].proto.text
    assert c.load(io.BytesIO(offered["Download the study file"]())).cohort is None
    folds_may_finish.release(3)
    for label in ("Download the calculator", "Download the nomogram", "Download the report"):
        assert "3-fold cross-validation" in offered[label]().decode()
    assert Document(io.BytesIO(offered["Manuscript for Word"]())).tables
    assert offered["Tables for Excel"]().startswith(b"PK")
    user.set("Cross-validate for the report", False)
    assert "3-fold cross-validation" not in offered["Download the calculator"]().decode()


def test_finishing_puts_all_patients_into_the_calculator(user, clinic, offered):
    assert "Suggested before you hand over" in quick(user, clinic).go("report").text
    assert b"built on 192 patient records" in offered["Download the calculator"]()
    assert "Suggested" not in user.set("Finish on all patients", True).text
    assert b"built on 240 patient records" in offered["Download the calculator"]()
    assert b"3-fold cross-validation" in offered["Download the calculator"]()


def test_a_file_without_patients_gives_a_calculator_but_no_manuscript(user, wdbc_study, offered):
    user.open("Open saved models").upload(wdbc_study.to_bytes(), "A model file", "study.ccstudy")
    text = user.go("report").text
    assert "a nomogram does not fit on a page" in text
    assert "A manuscript describes the patients" in text
    assert set(offered) == {"Save the study", "Download the study file", "Download the calculator"}
    assert b"Held-out test rows" in offered["Download the calculator"]()


def test_many_classes_are_told_how_to_get_a_calculator(user, clinic, offered):
    quick(user, clinic.assign(diagnosis=np.resize(["colon", "lung", "skin"], len(clinic))))
    user.space.change("columns", positive=())
    user.space.choose(report_cross_validation=False)
    assert user.go("report").text.count("A risk equation needs two groups") == 1
    assert "Manuscript for Word" in offered
    assert not {"Download the calculator", "Download the nomogram"} & set(offered)


def test_too_many_features_for_a_nomogram_lead_to_the_predictors(example):
    example.space.choose(report_cross_validation=False)
    example.go("report").click("Find fewer features for a nomogram")
    assert "as well as all 30" in example.text

"""The user's own names for classes, codes and columns."""

import io

import numpy as np
import pandas as pd
import pytest

import classifier as c
from classifier.data.words import Words

QUICK = c.Settings(epochs=100, trees=10)
WORDS = {
    "names": {"age": "Age at biopsy", "diagnosis": "Histology", "sex": "Sex"},
    "units": {"age": "years"},
    "value_names": {"diagnosis": {1: "benign", 2: "malignant"}, "sex": {1: "male", 2: "female"}},
}


@pytest.fixture
def coded(clinic):
    codes = clinic["diagnosis"].map({"healthy": 1, "cancer": 2})
    return clinic.assign(sex=np.arange(240) % 2 + 1, pain=np.arange(240) % 3 // 2, diagnosis=codes)


@pytest.fixture
def study(coded):
    return c.train(c.Cohort.from_table(coded, "diagnosis", 2, **WORDS), settings=QUICK)


def test_the_words_are_used_throughout(study):
    assert "“Histology”: 108 of 240 are malignant" in study.cohort.describe()
    explanation = study.explain_values({"Age at biopsy": 85, "Sex": "female", "pain": 1})
    assert explanation.lead["diagnosis"] == "malignant"
    assert "Age at biopsy 85 years" in explanation.reasons["equation"].drivers[0]
    assert explanation.midpoint.loc["pain", "rule"] in ("yes", "no")


def test_names_change_no_risk(coded):
    names = {
        "names": WORDS["names"],
        "value_names": {"diagnosis": WORDS["value_names"]["diagnosis"]},
    }
    plain, named = (
        c.train(c.Cohort.from_table(coded, "diagnosis", 2, **each), settings=QUICK).classify(coded)
        for each in ({}, names)
    )
    pd.testing.assert_frame_equal(plain.filter(like="_risk"), named.filter(like="_risk"))


def test_a_second_table_may_use_either_names_and_codes(study, coded):
    new = coded.assign(id=coded["id"] + "b", age=coded["age"] + 0.5)
    worded = new.replace({"sex": WORDS["value_names"]["sex"]}).rename(columns=WORDS["names"])
    pd.testing.assert_frame_equal(study.classify(worded), study.classify(new))
    assert study.validate(new).scores.equals(study.validate(worded).scores)


def test_a_headerless_table_is_still_matched_by_position(wdbc):
    table = c.read_table(io.BytesIO(wdbc.to_csv(index=False, header=False).encode()))
    study = c.train(c.Cohort.from_table(table, names={"column 3": "radius"}), settings=QUICK)
    shifted = c.read_table(io.BytesIO(wdbc.iloc[:, 2:].to_csv(index=False, header=False).encode()))
    assert study.match(shifted).sources["radius"] == "column 1"


@pytest.mark.parametrize("with_patients", [False, True])
def test_the_words_are_saved(study, coded, with_patients):
    opened = c.load(io.BytesIO(study.to_bytes(with_patients=with_patients)))
    assert opened.classify(coded).equals(study.classify(coded))
    whole = opened if with_patients else opened.with_table(coded)
    assert whole.on_test_rows.scores.equals(study.on_test_rows.scores)
    assert whole.explain("P0001").recorded in ("benign", "malignant")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ({"names": {"age": "Marker"}}, "already names another column"),
        ({"value_names": {"sex": {1: "x", 2: "X"}}}, "already names another value"),
        ({"value_names": {"diagnosis": {1: 2}}}, "already names another value"),
        ({"names": {"agee": "Age"}}, "keys are the table's columns"),
    ],
)
def test_words_never_make_two_things_one(coded, words, message):
    with pytest.raises(c.InputError, match=message):
        c.Cohort.from_table(coded, "diagnosis", 2, **words)


def test_variable_labels_give_names_and_units():
    labels = {
        "v1": "CRP (mg/L)",
        "v2": "Score",
        "v3": "Score",
        "age": "Age [years]",
        "v4": "x" * 99,
    }
    words = Words.of_labels(labels, list(labels))
    assert (words.names, words.units) == (
        {"v1": "CRP", "age": "Age"},
        {"v1": "mg/L", "age": "years"},
    )

"""Values that were not measured."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import classifier as c
from classifier.data.imputation import Imputer

KEPT = Path(__file__).parent / "format_1"
QUICK = c.Settings(epochs=500, trees=40, max_features="sqrt")


@pytest.fixture(scope="module")
def markers():
    """Eight markers, each 1.2 higher in the 35% who are ill, and an age that says nothing."""
    random = np.random.default_rng(0)
    ill = random.random(1500) < 0.35
    table = pd.DataFrame(random.normal(size=(1500, 8)) + 1.2 * ill[:, None]).add_prefix("m")
    table["age"] = random.normal(60, 10, 1500).round()
    table["finding"] = np.where(random.random(1500) < np.where(ill, 0.8, 0.1), "mass", "clear")
    table["diagnosis"] = np.where(ill, "yes", "no")
    return table, c.train(c.Cohort.from_table(table), settings=QUICK)


def test_a_very_large_radius_alone_is_malignant(wdbc_study):
    explanation = wdbc_study.explain_values({"mean radius": 25})
    assert set(explanation.verdicts["diagnosis"]) == {"M"}
    assert explanation.verdicts["risk"].min() > 0.9
    assert explanation.midpoint["vote"].value_counts().to_dict() == {"abstains": 29, "M": 1}
    assert "29 abstentions" in explanation.reasons["midpoint"].tally


def test_knowing_nothing_informative_gives_the_prevalence(markers):
    for age in (48, 60, 72):
        risks = markers[1].explain_values({"age": age}).verdicts["risk"]
        np.testing.assert_allclose(risks.drop("midpoint"), 0.35, atol=0.05)
        assert risks["midpoint"] == pytest.approx(0.35, abs=0.12)  # even a useless feature votes


@pytest.mark.parametrize("value", [-1, 0.6, 2])
def test_one_marker_gives_the_risk_of_bayes_rule(markers, value):
    exact = expit(np.log(0.35 / 0.65) + 1.2 * (value - 0.6))
    risks = markers[1].explain_values({"m0": value}).verdicts["risk"]
    np.testing.assert_allclose(risks, exact, atol=0.16)


def test_one_category_gives_the_risk_of_bayes_rule(markers):
    for finding, ill, well in [("mass", 0.8, 0.1), ("clear", 0.2, 0.9)]:
        risks = markers[1].explain_values({"finding": finding}).verdicts["risk"]
        np.testing.assert_allclose(risks, 0.35 * ill / (0.35 * ill + 0.65 * well), atol=0.15)


def test_the_diagnosis_follows_the_risk(markers):
    table, study = markers
    absent = dict.fromkeys(["m2", "m3", "m4", "m5", "m6", "m7"])
    at_a_fifth = study.with_thresholds(dict.fromkeys(study.models, c.Threshold(risk=0.2)))
    by_default, by_risk = (each.classify(table, absent) for each in (study, at_a_fifth))
    for model in study.models:
        risks, ill = by_default[f"{model}_risk"], by_default[f"{model}_diagnosis"] == "yes"
        assert risks[~ill].max() <= min(risks[ill].min(), 0.5)
        assert (by_risk[f"{model}_diagnosis"] == "yes").equals(risks >= 0.2)


def test_the_missing_value_that_tells_most_is_named(clinic_study):
    assert clinic_study.explain_values({"smoker": "never"}).most_telling == "age"
    assert clinic_study.explain_values({"age": 60}).most_telling == "smoker"
    assert (
        clinic_study.explain_values({"age": 60, "smoker": "never", "marker": 1}).most_telling
        is None
    )


def test_a_measured_median_is_not_taken_for_a_gap():
    random = np.random.default_rng(0)
    ill = random.random(400) < 0.6
    table = pd.DataFrame(random.normal(size=(400, 5)), columns=[*"abcde"])
    table["size"] = np.where(
        ill | (random.random(400) < 0.1), random.normal(25, 8, 400).round(1), np.nan
    )
    cohort = c.Cohort.from_table(
        table.assign(diagnosis=ill), "diagnosis", True, features=table.columns
    )
    study = c.train(cohort, settings=QUICK)
    median = table["size"].take(study.split.learning).median()
    risks = [
        study.explain_values(dict.fromkeys("abcde", 0) | {"size": size}).verdicts["risk"]["forest"]
        for size in (median - 2, median, median + 2)
    ]
    assert np.ptp(risks) < 0.2


def test_draws_follow_the_conditional_normal():
    random = np.random.default_rng(1)
    covariance = [[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]]
    table = pd.DataFrame(random.multivariate_normal([0, 10, 5], covariance, 4000), columns=[*"xyz"])
    imputer = Imputer.fit(table, np.arange(4000) % 2)
    drawn = imputer.draw(np.array([[1.0, np.nan, np.nan]]), 512).to_frame()
    assert (drawn["x"] == 1).all()
    np.testing.assert_allclose(drawn[["y", "z"]].mean(), [10.8, 5], atol=0.06)
    np.testing.assert_allclose(drawn[["y", "z"]].std(), [0.6, 1], atol=0.06)


def test_a_wide_table_keeps_too_few_factors_to_give_its_rows_away():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 500))).add_prefix("g")
    imputer = Imputer.fit(table, np.arange(60) % 2)
    assert imputer.loadings.shape == (500, 6)
    assert imputer.levels.shape[1] <= 60 / 3


def test_many_classes_are_averaged_too(clinic):
    table = clinic.assign(
        diagnosis=pd.cut(
            clinic["age"] + 2 * np.sin(np.arange(240)), [0, 52, 68, 200], labels=[*"abc"]
        )
    )
    study = c.train(
        c.Cohort.from_table(table, "diagnosis", features=["age", "marker"]), settings=QUICK
    )
    diagnosis, risk = study.explain_values({"marker": 1.0}).verdict("forest")
    assert diagnosis == "b"
    assert risk == pytest.approx((table["diagnosis"] == "b").mean(), abs=0.12)


def test_a_format_1_file_gives_no_diagnosis_that_a_gap_could_change():
    study, table = c.load(KEPT / "model.zip"), c.read_table(KEPT / "patients.csv")
    complete = table.dropna()
    fills = {"marker": np.linspace(0.1, 12.81, 40), "smoker": ["never", "former", "current"]}
    n_given = 0
    for gap, values in fills.items():
        given = study.classify(complete.assign(**{gap: None})).filter(like="_diagnosis").dropna()
        n_given += len(given)
        for value in values:
            filled = study.classify(complete.assign(**{gap: value}), confirm=gap)
            pd.testing.assert_frame_equal(filled.loc[given.index, given.columns], given)
    assert 0 < n_given < 2 * len(complete)
    with pytest.raises(c.InputError, match="older model file.*original table"):
        study.explain_values({"marker": 1})
    restored = c.load(io.BytesIO(study.with_table(table).to_bytes()))
    assert restored.explain_values({"marker": 1}).verdicts["risk"].between(0.3, 0.7).all()


def test_a_format_1_file_can_be_saved_again_without_its_table():
    study, table = c.load(KEPT / "model.zip"), c.read_table(KEPT / "patients.csv")
    again = c.load(io.BytesIO(study.to_bytes()))
    pd.testing.assert_frame_equal(again.classify(table), study.classify(table))
    assert again.summaries() == study.summaries()

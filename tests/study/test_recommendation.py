"""One recommended model, its thresholds, and finishing on all patients."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import classifier as c

QUICK = c.Settings(epochs=200, trees=50, max_features="sqrt")


def cohort_of(log_odds, size=600, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(size, 4)), columns=[*"abcd"])
    ill = random.random(size) < expit(log_odds(table))
    return c.Cohort.from_table(table.assign(diagnosis=np.where(ill, "yes", "no")))


@pytest.fixture(scope="module")
def rare():
    return c.train(cohort_of(lambda t: -3 + 1.5 * t["a"], 1500), settings=QUICK)


def test_the_equation_is_recommended_unless_another_is_clearly_better():
    for log_odds in (lambda t: 0 * t["a"], lambda t: t["a"] + t["b"] ** 2 - 1):
        assert c.train(cohort_of(log_odds), settings=QUICK).recommended == "equation"


def test_a_pure_interaction_goes_to_the_forest_in_every_fold():
    cohort = cohort_of(lambda t: 6 * t["a"] * t["b"])
    study = c.train(cohort, settings=QUICK)
    assert study.recommended == "forest"
    assert "clearly better than the risk equation's" in study.recommendation.reason
    results = study.classify(cohort.table)
    assert results["recommended_risk"].equals(results["forest_risk"].rename("recommended_risk"))
    scores = c.cross_validate(cohort, 1, 3, QUICK).scores["auc"]
    assert scores["recommended"] == scores["forest"] > 0.8 > 0.6 > scores["equation"]


def test_the_new_columns_stand_between_the_old(rare):
    columns = list(rare.classify(rare.cohort.table[:3]))
    assert columns[-8:-2] == [
        *(f"equation_{part}" for part in ("diagnosis", "risk")),
        *(f"recommended_{part}" for part in ("diagnosis", "risk", "low", "high")),
    ]


def test_the_interval_holds_the_true_risk(rare):
    table = rare.cohort.table
    results, truth = rare.classify(table), expit(-3 + 1.5 * table["a"])
    low, risk, high = (results[f"recommended_{part}"] for part in ("low", "risk", "high"))
    assert ((low < risk) & (risk < high)).all()
    assert ((low < truth) & (truth < high)).mean() > 0.85


def test_a_rare_disease_is_diagnosed_from_the_prevalence_by_every_model(rare):
    prevalence = rare.cohort.labels[rare.split.learning].mean()
    results = rare.classify(rare.cohort.table)
    for name in rare.models:
        assert (results[f"{name}_diagnosis"] == "yes").equals(results[f"{name}_risk"] >= prevalence)
    published = rare.with_thresholds({"forest": c.Threshold()})
    for study in (published, c.load(io.BytesIO(published.to_bytes()))):
        results = study.classify(rare.cohort.table)
        assert (results["forest_diagnosis"] == "yes").equals(results["forest_votes"] >= 0.5)
    assert published.with_thresholds({}).thresholds == rare.thresholds


def test_a_common_disease_keeps_the_published_rules(wdbc_study):
    assert wdbc_study.thresholds == {"equation": c.Threshold(prevalence=True)}


def test_a_trade_off_is_a_risk(rare):
    study = rare.with_thresholds({"recommended": c.Threshold(false_alarms=9)})
    assert study.describe_threshold("equation") == (
        "a risk of 10.0% or more, where one case found is worth 9 false alarms"
    )


def test_the_middle_zone_says_uncertain_and_is_saved(rare):
    study = c.load(io.BytesIO(rare.with_middle_zone(0.05, 0.3).to_bytes()))
    results = study.classify(rare.cohort.table)
    zones = pd.cut(results["recommended_risk"], [0, 0.05, 0.3, 1], labels=False, right=False)
    words = np.array(["no", "uncertain: test further", "yes"])
    assert results["recommended_diagnosis"].tolist() == words[zones].tolist()


def test_the_final_study_has_all_patients_and_cross_validated_figures(clinic):
    cohort, rule = c.Cohort.from_table(clinic), {"forest": c.Threshold(risk=0.2)}
    final = c.train(cohort, settings=QUICK).with_thresholds(rule).final()
    assert (len(final.split.test), sum(final.design.class_sizes)) == (0, 240)
    expected = c.cross_validate(cohort, settings=QUICK, thresholds=rule).scores
    pd.testing.assert_frame_equal(final.cross_validation.scores, expected)
    with pytest.raises(c.InputError, match="no test rows"):
        _ = final.on_test_rows
    opened = c.load(io.BytesIO(final.to_bytes()))
    assert opened.summaries()[0].figures["recommended"]["auc"][0] == expected["auc"]["recommended"]
    assert opened.classify(clinic).equals(final.classify(clinic))
    assert opened.with_table(clinic).explain("P0001").part == "training"


@pytest.mark.parametrize("seed", range(4))
def test_a_model_of_noise_says_so_with_every_diagnosis_also_once_saved(seed):
    for slope, warns in ((0, True), (1, False)):
        cohort = cohort_of(lambda table, slope=slope: slope * table["a"], 300, seed)
        reopened = c.load(io.BytesIO(c.train(cohort, settings=QUICK).to_bytes()))
        assert any("did not clearly beat chance" in each for each in reopened.cautions) == warns

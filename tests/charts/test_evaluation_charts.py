"""The evaluation charts, against counts made here from the risks that `classify` gives."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import classifier as c
from classifier.charts import evaluation as charts
from classifier.evaluation.current import CurrentTest
from tests.charts.reading import BLUE, VERMILION, bars, points, titles, trace
from tests.evaluation.made_up import judged

MODELS = {"midpoint": "Midpoint vote", "logistic": "Logistic regression", "forest": "Random forest"}


@pytest.fixture(scope="module")
def tested(ward, ward_study):
    """Whether each test patient is ill, and their risk by each model."""
    rows = ward.iloc[ward_study.on_test_rows.rows]
    results = ward_study.classify(rows.drop(columns="diagnosis"))
    risks = {name: results[f"{name}_risk"].to_numpy(float) for name in MODELS}
    return (rows["diagnosis"] == "cancer").to_numpy(), risks


def at_each_threshold(ill, risks):
    """False alarms, sensitivity and PPV, from the strictest threshold down."""
    flags = [risks >= threshold for threshold in np.unique(risks)[::-1]]
    return np.array([[f[~ill].mean(), f[ill].mean(), ill[f].mean()] for f in flags]).T


@pytest.mark.parametrize("model", MODELS)
def test_roc_has_false_alarms_across_and_sensitivity_up(ward_study, tested, model):
    figure = charts.roc(ward_study.on_test_rows, 1)
    assert titles(figure) == ("ROC curve", "False alarms (1 − specificity)", "Sensitivity")
    alarms, found, _ = at_each_threshold(tested[0], tested[1][model])
    x, y = points(figure, f"{MODELS[model]}, AUC {roc_auc_score(tested[0], tested[1][model]):.2f}")
    assert (figure.layout.yaxis.scaleanchor, figure.layout.xaxis.constrain) == ("x", "domain")
    assert (x[0], y[0], x[-1], y[-1]) == pytest.approx((0, 0, 1, 1))
    assert y[1:] == pytest.approx(
        np.interp(np.add(x[1:], 1e-10), [0, *alarms], [0, *found]), abs=1e-6
    )
    assert points(figure, "Chance") == ([0, 1], [0, 1])


@pytest.mark.parametrize("model", MODELS)
def test_precision_is_that_of_the_first_threshold_to_find_so_many(ward_study, tested, model):
    figure = charts.precision_recall(ward_study.on_test_rows, 1)
    assert titles(figure)[1:] == ("Sensitivity (recall)", "PPV (precision)")
    _, found, ppv = at_each_threshold(tested[0], tested[1][model])
    x, y = points(figure, MODELS[model])
    assert x[-1] == 1
    assert y == pytest.approx([ppv[found >= wanted - 1e-9][0] for wanted in x])
    assert points(figure, "Chance")[1] == pytest.approx([tested[0].mean()] * 2)


def test_the_calibration_curve_follows_the_true_risk_inside_its_band():
    random = np.random.default_rng(0)
    scores = random.normal(0, 1.5, 20_000)
    ill = random.random(len(scores)) < expit(0.6 * scores - 1)
    figure = charts.calibration(judged(ill, model=scores), 1)
    assert titles(figure)[1:] == ("Predicted risk", "Share who have the disease")
    x, y = np.array(points(figure, "Model"))
    assert y == pytest.approx(expit(0.6 * logit(x) - 1), abs=0.04)
    low, high = np.split(np.array(points(figure, "95% band")[1]), 2)
    assert ((low < y) & (y < high[::-1]) & (high[::-1] - low < 0.15)).all()
    assert points(figure, "Ideal") == ([0, 1], [0, 1])


def test_a_yes_or_no_test_is_a_point_and_a_score_a_curve():
    ill, scores = np.repeat([True, False], 10), np.arange(20.0)[::-1]
    calls = np.repeat([1, 0, 1, 0], [8, 2, 1, 9])
    result = judged(ill, CurrentTest("smear", calls * 1.0, calls), model=scores - 6.5)
    figure = charts.roc(result, 1, ["recommended"])
    assert np.ravel(points(figure, "smear, AUC 0.85")) == pytest.approx([0.1, 0.8])
    assert np.ravel(points(figure, "Threshold")) == pytest.approx([0.3, 1])
    x, y = np.array(points(charts.decision_curve(result, 1), "Today's test: smear"))
    assert y == pytest.approx(8 / 20 - 1 / 20 * x / (1 - x))
    scored = judged(ill, CurrentTest("PSA", scores, None), model=scores)
    assert min(points(charts.roc(scored, 1), "PSA, AUC 1.000")[1][1:]) == 1


def test_net_benefit_is_cases_found_less_weighted_false_alarms(ward_study, tested):
    figure = charts.decision_curve(ward_study.on_test_rows, 1)
    assert titles(figure)[1:] == ("Risk from which you would act", "Net benefit")
    ill, risks = tested
    lines = {title: risks[name] for name, title in MODELS.items()}
    for title, risk in (lines | {"Treat everyone": np.ones(len(ill))}).items():
        x, y = points(figure, title)
        assert y == pytest.approx(
            [np.where(ill, 1, -t / (1 - t))[risk >= t].sum() / len(ill) for t in x]
        )
    assert points(figure, "Treat nobody")[1] == [0, 0]


@pytest.mark.parametrize("model", MODELS)
def test_each_outcome_has_its_own_risks_and_colour(ward_study, tested, model):
    figure = charts.risk_by_outcome(ward_study.on_test_rows, 1, model)
    title = f"Risk by true outcome: {MODELS[model].lower()}"
    assert titles(figure) == (title, "Predicted risk", "Share of the group")
    ill, risks = tested[0], tested[1][model]
    for name, group, colour in (("cancer", ill, VERMILION), ("healthy", ~ill, BLUE)):
        x, y = points(figure, name)
        assert y == pytest.approx([(abs(risks[group] - middle) < 0.05).mean() for middle in x])
        assert sum(y) == pytest.approx(1)
        assert trace(figure, name).marker.color == colour


def test_each_caption_goes_with_its_chart(ward_study):
    shown = charts.charts_for(ward_study.on_test_rows, 1)
    captions = {titles(figure)[0]: caption for figure, caption in shown}
    assert len(captions) == 8
    assert "nearer to the top left, the better" in captions["ROC curve"]
    assert "Higher is better" in captions["Precision and recall"]
    assert "30% means that 30 of 100 have" in captions["Calibration curve"]
    assert "above both grey lines" in captions["Decision curve"]
    assert "The less the two groups overlap" in captions["Risk by true outcome: random forest"]


def test_among_many_classes_the_chosen_one_stands_against_the_rest():
    """Only “c” can be told from the others."""
    kinds = np.repeat(["a", "b", "c"], 100)
    marker = np.random.default_rng(0).normal(size=300) + 20 * (kinds == "c")
    cohort = c.Cohort.from_table(pd.DataFrame({"marker": marker, "kind": kinds}), label="kind")
    result = c.train(cohort, settings=c.Settings(trees=20)).on_test_rows
    assert min(points(charts.roc(result, 2), "Random forest, AUC 1.000")[1][1:]) == 1
    assert charts.roc(result, 0).data[0].y[1] < 0.8
    assert min(points(charts.roc_by_class(result), "c, AUC 1.000")[1][1:]) == 1
    assert bars(charts.found_by_class(result))["c"] == 1 > bars(charts.found_by_class(result))["a"]
    spread = charts.risk_by_outcome(result, 2, "forest")
    assert sum(points(spread, "c")[1][5:]) == pytest.approx(1)
    assert sum(points(spread, "All others")[1][:5]) == pytest.approx(1)

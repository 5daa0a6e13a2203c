import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from classifier.evaluation import curves
from classifier.evaluation.intervals import wilson
from classifier.evaluation.measures import all_measures, at_prevalence
from classifier.evaluation.outcomes import Outcomes
from classifier.evaluation.recalibration import fit_platt
from classifier.evaluation.sample_size import minimum_sample_size
from classifier.evaluation.wording import estimate_text


def outcomes(diseased, flagged, log_odds):
    shape = (1, len(diseased))
    return Outcomes(
        diseased,
        np.arange(len(diseased)),
        flagged.reshape(shape),
        log_odds.reshape(shape),
        np.zeros(shape, int),
    )


def simulated(seed=0, size=300):
    random = np.random.default_rng(seed)
    scores = random.normal(-0.5, 2, size).round(1)
    return random.random(size) < expit(0.7 * scores + 0.3), scores >= 0, scores


def ends(estimate):
    return estimate.low, estimate.high


def test_55_right_of_57():
    assert estimate_text(wilson(55 / 57, 57), "accuracy") == "96.49%\n88.1% to 99.0%"


@given(*[st.sampled_from([0, 0, 1, 2, 7, 40])] * 4)
@example(0, 0, 0, 5)
@example(5, 0, 0, 0)
@example(0, 5, 0, 0)
@example(0, 0, 5, 0)
@example(5, 0, 0, 5)
@example(0, 5, 5, 0)
@pytest.mark.filterwarnings("ignore::UserWarning:sklearn")
def test_any_confusion_matrix_agrees_with_the_oracles(found, missed, alarms, cleared):
    counts = [found, missed, alarms, cleared]
    if not sum(counts):
        return
    diseased, flagged = (
        np.repeat([True, True, False, False], counts),
        np.repeat([True, False, True, False], counts),
    )
    ours = all_measures(outcomes(diseased, flagged, flagged * 2.0 - 1))
    for name, hits, size in [
        ("accuracy", found + cleared, sum(counts)),
        ("sensitivity", found, found + missed),
        ("specificity", cleared, cleared + alarms),
        ("ppv", found, found + alarms),
        ("npv", cleared, cleared + missed),
    ]:
        if size:
            assert (ours[name].value, ours[name].basis) == (hits / size, f"{hits} of {size}")
            assert ends(ours[name]) == pytest.approx(
                proportion_confint(hits, size, method="wilson"), abs=1e-9
            )
        else:
            assert estimate_text(ours[name], name).startswith("undefined\n")
    assert ours["f1"].value == pytest.approx(
        metrics.f1_score(diseased, flagged, zero_division=np.nan), nan_ok=True
    )
    both = 0 < diseased.sum() < len(diseased)
    assert ours["auc"].defined == ours["balanced_accuracy"].defined == both
    if both:
        assert ours["balanced_accuracy"].value == pytest.approx(
            metrics.balanced_accuracy_score(diseased, flagged)
        )
        ratios = metrics.class_likelihood_ratios(diseased, flagged)
        assert (ours["lr_positive"].value, ours["lr_negative"].value) == pytest.approx(
            ratios, nan_ok=True
        )
    for estimate in [*ours.values(), *at_prevalence(ours, 0.1).values()]:
        assert (
            estimate.low - 1e-12 <= estimate.value <= estimate.high + 1e-12
            if estimate.defined
            else estimate.basis
        )


@given(st.integers(0, 2**31))
def test_measures_of_scores_agree_with_the_oracles(seed):
    diseased, flagged, scores = simulated(seed)
    ours = all_measures(outcomes(diseased, flagged, scores))
    assert ours["auc"].value == pytest.approx(metrics.roc_auc_score(diseased, scores))
    assert ours["average_precision"].value == pytest.approx(
        metrics.average_precision_score(diseased, scores)
    )
    assert ours["brier"].value == pytest.approx(metrics.brier_score_loss(diseased, expit(scores)))
    slope = sm.Logit(diseased, sm.add_constant(scores)).fit(disp=False)
    intercept = sm.Logit(diseased, np.ones(len(scores)), offset=scores).fit(disp=False)
    for name, fit in {"calibration_slope": slope, "calibration_intercept": intercept}.items():
        assert (ours[name].value, *ends(ours[name])) == pytest.approx(
            (fit.params[-1], *fit.conf_int()[-1]), abs=1e-5
        )
    counts = [
        count for group in (diseased, ~diseased) for count in (flagged[group].sum(), group.sum())
    ]
    assert ends(ours["lr_positive"]) == pytest.approx(
        confint_proportions_2indep(*counts, method="log", compare="ratio")
    )


def test_the_auc_interval_is_newcombes():
    # Newcombe's variance at either end must put the estimate 1.96 standard errors away.
    diseased, flagged, scores = simulated()
    auc, m, n = (
        all_measures(outcomes(diseased, flagged, scores))["auc"],
        diseased.sum(),
        (~diseased).sum(),
    )
    for end in ends(auc):
        q1, q2, others = end / (2 - end), 2 * end**2 / (1 + end), (m + n) / 2 - 1
        variance = (end * (1 - end) + others * (q1 + q2 - 2 * end**2)) / (m * n)
        assert abs(auc.value - end) / variance**0.5 == pytest.approx(1.96, abs=1e-3)


@pytest.mark.parametrize(("rows", "repeats"), [(5, 1), (1, 5), (3, 4)])
def test_copies_of_rows_and_repeats_narrow_no_interval(rows, repeats):
    diseased, flagged, scores = simulated()
    copy = np.repeat(np.arange(300), rows)
    stacked = [
        np.tile(values[copy], (repeats, 1)) for values in (flagged, scores, np.zeros(300, int))
    ]
    copied, single = (
        all_measures(Outcomes(diseased[copy], copy, *stacked)),
        all_measures(outcomes(diseased, flagged, scores)),
    )
    for name, estimate in single.items():
        assert ends(copied[name]) == pytest.approx(ends(estimate)), name


def test_predictive_values_at_another_prevalence():
    diseased, flagged, scores = simulated()
    restated = at_prevalence(all_measures(outcomes(diseased, flagged, scores)), 0.02)
    weights = np.where(diseased, 0.02 / diseased.mean(), 0.98 / (~diseased).mean())
    for name, label in {"ppv": True, "npv": False}.items():
        assert restated[name].value == pytest.approx(
            metrics.precision_score(diseased, flagged, pos_label=label, sample_weight=weights)
        )


def test_net_benefit_agrees_with_dcurves():
    diseased, flagged, scores = simulated()
    table = pd.DataFrame({"ill": diseased.astype(int), "risk": expit(scores)})
    with warnings.catch_warnings(action="ignore"):
        from dcurves import dca

        theirs = dca(table, "ill", ["risk"], curves.THRESHOLDS.tolist()).groupby("model")[
            "net_benefit"
        ]
    ours = curves.net_benefit(outcomes(diseased, flagged, scores))
    np.testing.assert_allclose(ours["model"], theirs.get_group("risk"), atol=1e-12)
    np.testing.assert_allclose(ours["everyone"], theirs.get_group("all"), atol=1e-12)


def test_the_curves_enclose_their_measures():
    each = outcomes(*simulated(size=3000))
    measures, roc = all_measures(each), curves.roc(each)
    assert np.trapezoid(roc["sensitivity"], roc["false_alarms"]) == pytest.approx(
        measures["auc"].value, abs=0.002
    )
    assert curves.precision_recall(each)["ppv"].mean() == pytest.approx(
        measures["average_precision"].value, abs=0.003
    )
    points = curves.calibration(each)
    np.testing.assert_allclose(
        points["observed"], expit(0.7 * np.log(1 / (1 / points["predicted"] - 1)) + 0.3), atol=0.08
    )


def test_platt_scaling_agrees_with_scikit_learn():
    diseased, _, scores = simulated()
    X = scores[:, np.newaxis]
    model = LogisticRegression(C=0.001).fit(X, diseased)
    intercept, slope = fit_platt(model.decision_function(X), diseased)
    theirs = CalibratedClassifierCV(FrozenEstimator(model)).fit(X, diseased).predict_proba(X)[:, 1]
    np.testing.assert_allclose(
        expit(intercept + slope * model.decision_function(X)), theirs, atol=1e-4
    )


def test_rileys_worked_example():
    assert minimum_sample_size(24, 0.174, 0.288) == (623, 662, 221)

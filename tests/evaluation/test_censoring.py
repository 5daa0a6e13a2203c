from dataclasses import astuple, replace

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from lifelines.utils import concordance_index
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from statsmodels.api import GLM, add_constant, families

from classifier.data.follow_up import FollowUp
from classifier.evaluation import censoring, curves, wording
from classifier.evaluation.current import CurrentTest
from classifier.evaluation.intervals import Z
from classifier.evaluation.measures import MEASURES
from classifier.views import performance, risk_groups
from tests.evaluation.made_up import judged


def followed(size=300, lost=0.2, whole=False):
    rng = np.random.default_rng(1)
    x, noise = rng.normal(size=(2, size))
    event, end = rng.exponential(10 * np.exp(-x)), rng.exponential(1 / lost, size)
    times = np.minimum(event, end)
    follow_up = FollowUp(np.ceil(times) if whole else times, event <= end, 5.0, "years")
    test = CurrentTest("scan", (noise + x > 0) * 1.0, (noise + x > 0) * 1)
    evaluation = judged(follow_up.labels, test, good=1.2 * x - 0.4, poor=x + noise)
    return replace(evaluation, follow_up=follow_up), 1.2 * x - 0.4


def oracle_weights(follow_up):
    times, events = follow_up.times, follow_up.events
    staying = KaplanMeierFitter().fit(times, ~events)
    return (events | (times > 5)) / staying.predict(np.minimum(times - 1e-9, 5)).to_numpy()


def test_the_measures_are_those_of_lifelines_and_weighted_formulas():
    evaluation, scores = followed()
    times, events = evaluation.follow_up.recorded()
    w, ill, flagged = oracle_weights(evaluation.follow_up), events & (times <= 5), scores >= 0
    observed = 1 - KaplanMeierFitter().fit(times, events).predict(5)
    fit = GLM(ill * 1, add_constant(scores), families.Binomial(), freq_weights=w).fit()
    expected = {
        "sensitivity": w @ (ill & flagged) / (w @ ill),
        "specificity": w @ (~ill & ~flagged) / (w @ ~ill),
        "ppv": w @ (ill & flagged) / (w @ flagged),
        "accuracy": np.mean(w * (ill == flagged)),
        "auc": roc_auc_score(ill, scores, sample_weight=w),
        "brier": np.mean(w * (ill - expit(scores)) ** 2),
        "calibration_slope": fit.params[1],
        "harrells_c": concordance_index(times.clip(max=5), -scores, ill),
        "observed_expected": observed / expit(scores).mean(),
    }
    assert evaluation.scores.loc["good", list(expected)].to_dict() == pytest.approx(expected)
    assert evaluation.acting_risk == pytest.approx(observed)
    assert evaluation.confusion("good").iloc[0, 1] == pytest.approx(w @ (~ill & flagged))
    assert evaluation.middle_zone(0.3, 0.6).missed_without == round(w @ (ill & ~flagged))
    outcomes, treated = evaluation.outcomes("good"), expit(scores) >= 0.2
    benefit = np.mean(w * treated * np.where(ill, 1, -0.25))
    assert curves.net_benefit(outcomes).loc[0.2, "model"] == pytest.approx(benefit)
    assert np.trapezoid(*curves.roc(outcomes).to_numpy().T[::-1]) == pytest.approx(
        expected["auc"], 0.01
    )
    curve = curves.calibration(outcomes)
    assert curve["observed"] @ curve["share"] == pytest.approx(observed, abs=0.02)
    scan = evaluation.current.calls == 1
    contest = evaluation.contest.differences
    assert contest["false_alarms"].second == pytest.approx(w @ (~ill & scan) / (w @ ~ill))
    assert contest["auc"].second == pytest.approx(roc_auc_score(ill, scan, sample_weight=w))


@pytest.mark.parametrize("whole", [False, True])
def test_the_error_of_the_weighted_risk_is_greenwoods(whole):
    evaluation, _ = followed(whole=whole)
    follow_up, outcomes = evaluation.follow_up, evaluation.outcomes("good")
    fitted = KaplanMeierFitter().fit(*follow_up.recorded())
    steps, risk = fitted.event_table.loc[:5], 1 - fitted.predict(5)
    greenwood = (steps.observed / steps.at_risk / (steps.at_risk - steps.observed)).sum()
    assert outcomes.prevalence == pytest.approx(risk)
    terms = outcomes.weights * (outcomes.diseased - risk) / 300
    error = np.linalg.norm(censoring.influences(terms[np.newaxis], follow_up))
    assert error == pytest.approx((1 - risk) * np.sqrt(greenwood))
    ratio = evaluation.estimates["commonest"]["observed_expected"]
    assert np.log(ratio.high / ratio.value) == pytest.approx(Z * error / risk, 0.01)


def test_without_censoring_everything_is_the_ordinary_evaluation():
    timed = replace(followed(lost=1e-9)[0], folds=np.arange(300)[np.newaxis] % 3)
    plain = replace(timed, follow_up=None)
    for model, estimates in plain.estimates.items():
        assert list(estimates) == list(MEASURES)
        for key, estimate in estimates.items():
            assert astuple(timed.estimates[model][key]) == pytest.approx(
                astuple(estimate), nan_ok=True
            )
    pd.testing.assert_frame_equal(timed.differences(), plain.differences())
    for curve in (curves.roc, curves.calibration, curves.net_benefit, curves.risk_by_outcome):
        pd.testing.assert_frame_equal(curve(timed.outcomes("good")), curve(plain.outcomes("good")))


def test_a_censored_patient_is_neither_well_nor_a_mistake():
    evaluation, scores = followed()
    times, events = evaluation.follow_up.recorded()
    censored = ~events & (times < 5)
    assert (censored & (scores > 0)).any()
    assert not censored[evaluation.misclassified().index].any()
    assert set(evaluation.risks()["recorded"][censored]) == {"censored before 5 years"}
    assert evaluation.estimates["good"]["specificity"].basis.startswith("about ")
    assert performance.counts(evaluation)[0].blocks[0].cells.iloc[0, 0].startswith("about ")
    assert f"5 years. For {censored.sum()} of 300 patients" in " ".join(wording.verdict(evaluation))


def test_a_subgroup_has_its_own_weights_or_no_figures():
    evaluation, scores = followed()
    times = evaluation.follow_up.times
    groups = pd.Series(np.where((times < 2) & (np.arange(300) < 150), "recent", "earlier"))
    found, rows = evaluation.by_subgroup(groups, "good"), (groups == "earlier").to_numpy()
    assert not any(each.defined for each in found["recent"].values())
    weights = oracle_weights(evaluation.follow_up.take(rows))
    auc = roc_auc_score(evaluation.truth[rows], scores[rows], sample_weight=weights)
    assert found["earlier"]["auc"].value == pytest.approx(auc)


def test_the_risk_groups_show_kaplan_meier_beside_the_prediction():
    evaluation, scores = followed()
    high = evaluation.follow_up.take(np.argsort(scores)[200:])
    row = risk_groups.curves(evaluation)[1].cells.iloc[2]
    assert (row.name[:4], row["0"]) == ("High", "100")
    risk = 1 - KaplanMeierFitter().fit(*high.recorded()).predict(5)
    assert row["Risk within 5 years"].startswith(f"{risk:.1%}")
    assert row["Mean predicted risk"] == f"{expit(np.sort(scores)[200:]).mean():.1%}"
    assert len(risk_groups.curves(evaluation, "commonest")[1].cells) == 1


def test_a_patient_who_is_there_thrice_narrows_no_interval():
    once, scores = followed()
    copies = np.arange(300).repeat(3)
    thrice = judged(once.truth[copies], good=scores[copies])
    thrice = replace(thrice, patients=copies, follow_up=once.follow_up.take(copies))
    for key, estimate in once.estimates["good"].items():
        again = thrice.estimates["good"][key]
        assert astuple(again)[:3] == pytest.approx(astuple(estimate)[:3]), key


@pytest.mark.filterwarnings("error")
def test_tiny_tables_with_ties_give_sound_intervals_and_a_verdict():
    rng = np.random.default_rng(0)
    for size in rng.integers(2, 12, 30):
        times, events = rng.integers(0, 8, size) * 1.0, rng.random(size) < 0.5
        follow_up = FollowUp(times, events, 5.0, "years")
        if not censoring.reaches_horizon(follow_up):
            continue
        evaluation = judged(follow_up.labels, good=rng.integers(-1, 2, size) * 1.0)
        evaluation = replace(evaluation, follow_up=follow_up)
        assert evaluation.weights.sum() == pytest.approx(size)
        assert "within 5 years" in wording.verdict(evaluation)[-1]
        for each in evaluation.estimates["good"].values():
            assert not each.low > each.value + 1e-9
            assert not each.value > each.high + 1e-9

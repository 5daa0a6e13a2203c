import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test
from lifelines.utils import concordance_index

from classifier.data import survival
from classifier.data.follow_up import FollowUp

SEEDS = range(4)


def patients(seed, size=200):
    """With many tied times and risks."""
    rng = np.random.default_rng(seed)
    risks = rng.normal(size=size).round(1)
    ends, losses = rng.exponential(5 * np.exp(-risks)), rng.uniform(0, 12, size)
    return np.minimum(ends, losses).round(seed % 2), ends <= losses, risks


@pytest.mark.parametrize("seed", SEEDS)
def test_the_curve_and_its_band_are_lifelines(seed):
    times, events, _ = patients(seed)
    theirs = KaplanMeierFitter().fit(times, events)
    ours = survival.kaplan_meier(times, events, theirs.timeline)
    assert ours.survival == pytest.approx(theirs.survival_function_.to_numpy().ravel())
    assert np.c_[ours.low, ours.high] == pytest.approx(theirs.confidence_interval_.to_numpy())
    assert ours.at_risk.tolist() == theirs.event_table["at_risk"].tolist()


def test_a_curve_ends_with_the_follow_up():
    times, grid = np.array([1.0, 2.0]), np.array([0.0, 2.0, 3.0])
    lost = survival.kaplan_meier(times, np.array([True, False]), grid)
    np.testing.assert_equal(lost.survival, [1, 0.5, np.nan])
    assert survival.kaplan_meier(times, np.ones(2, bool), grid).survival.tolist() == [1, 0, 0]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.filterwarnings("ignore::pandas.errors.Pandas4Warning")  # raised inside lifelines
def test_the_log_rank_test_is_lifelines(seed):
    times, events, _ = patients(seed)
    groups = np.arange(len(times)) % (2 + seed)
    theirs = multivariate_logrank_test(times, groups, events)
    expected = (theirs.test_statistic, 1 + seed, theirs.p_value)
    assert survival.log_rank(times, events, groups) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_harrells_c_is_lifelines(seed):
    times, events, risks = patients(seed)
    expected = concordance_index(times, -risks, events)
    agreeing, pairs = survival.concordant_pairs(times, events, risks)
    assert agreeing.sum() / pairs.sum() == pytest.approx(expected)


def test_without_events_nothing_is_compared():
    times, events = np.arange(4.0), np.zeros(4, bool)
    assert not survival.concordant_pairs(times, events, times)[1].any()
    assert survival.log_rank(times, events, np.arange(4) % 2) == (0, 0, 1)


@pytest.mark.parametrize("seed", SEEDS)
def test_weighted_events_give_the_kaplan_meier_risk_of_those_rows(seed):
    times, events, _ = patients(seed)
    follow_up, rows = FollowUp(times, events, 5.0), np.arange(0, 200, 2)
    risk = 1 - KaplanMeierFitter().fit(times[rows], events[rows]).predict(5.0)
    weights = follow_up.weights(rows)
    assert follow_up.risk(rows) == pytest.approx(risk)
    assert weights @ follow_up.labels[rows] / len(rows) == pytest.approx(risk)
    assert weights.mean() == pytest.approx(1)
    assert ((weights > 0) == follow_up.known[rows]).all()


def test_follow_up_that_stops_at_the_horizon_is_no_censoring():
    times = np.array([1.0, 5, 5, 5, 7])
    follow_up = FollowUp(times, np.array([True, True, False, False, True]), 5.0)
    assert follow_up.weights().tolist() == [1.0] * 5
    assert follow_up.labels.tolist() == [1, 1, 0, 0, 0]

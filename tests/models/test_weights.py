import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lifelines import KaplanMeierFitter
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import accuracy_score, log_loss

from classifier import GradientLogistic, ID3Forest, InputError, MidpointClassifier
from classifier.evaluation.recalibration import fit_logistic, fit_platt
from classifier.models.forest.drawing import draw_rows

MODELS = [MidpointClassifier(), GradientLogistic(epochs=200), ID3Forest(20)]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


@pytest.fixture
def table():
    """The last site occurs only in rows of weight zero."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(300, 3)), columns=["a", "b", "c"])
    y = (X["a"] + X["b"] + random.normal(size=300) > 0).to_numpy()
    X["smoker"] = random.choice(["yes", "no", "once"], 300)
    X["site"] = random.choice(list("bcdefghij"), 300)
    weights = random.integers(0, 4, 300) * (1 + y)
    X.loc[:5, "site"], weights[:6] = "a", 0
    return X.mask(random.random(X.shape) < 0.1), y, weights


@every_model
def test_weights_of_one_change_no_bit(model, table):
    X, y, _ = table
    plain, ones = clone(model).fit(X, y), clone(model).fit(X, y, sample_weight=np.ones(300))
    np.testing.assert_array_equal(ones.predict_proba(X), plain.predict_proba(X))


@pytest.mark.parametrize("model", [*MODELS[:2], GradientLogistic(epochs=200, scaling="standard")])
def test_whole_weights_are_repeated_rows(model, table):
    X, y, weights = table
    rows = np.repeat(np.arange(300), weights)
    weighted = clone(model).fit(X, y, sample_weight=weights)
    repeated = clone(model).fit(X.iloc[rows], y[rows])
    assert weighted.categories_ == repeated.categories_
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-10)


@pytest.mark.parametrize("model", MODELS[:2])
def test_the_scale_of_the_weights_is_immaterial(model, table):
    X, y, weights = table
    large, small = (clone(model).fit(X, y, sample_weight=weights / by) for by in (1, 4096))
    np.testing.assert_allclose(small.predict_proba(X), large.predict_proba(X), atol=1e-10)


def test_the_history_is_weighted(table):
    X, y, weights = table
    model = GradientLogistic(epochs=300).fit(
        X[:200], y[:200], X[200:], y[200:],
        sample_weight=weights[:200], sample_weight_val=weights[200:],
    )  # fmt: skip
    expected = []
    for rows in (slice(200), slice(200, None)):
        own = {"sample_weight": weights[rows]}
        expected.append(log_loss(y[rows], model.predict_proba(X[rows]), **own))
        expected.append(accuracy_score(y[rows], model.predict(X[rows]), **own))
    np.testing.assert_allclose(model.history_.iloc[-1], expected, rtol=1e-10)


@every_model
def test_the_label_of_a_row_without_weight_is_not_learned(model, table):
    X, y, weights = table
    one, other = (
        clone(model).fit(X, each, sample_weight=weights) for each in (y, y ^ (weights == 0))
    )
    np.testing.assert_array_equal(one.predict_proba(X), other.predict_proba(X))


def test_the_forest_measures_itself_with_the_weights(table):
    X, y, weights = table
    forest = ID3Forest(200).fit(X, y, sample_weight=weights)
    right = accuracy_score(y, forest.oob_decision_function_.argmax(axis=1), sample_weight=weights)
    assert forest.oob_error_by_m_[forest.max_features_] == pytest.approx(1 - right)
    unused = weights == 0
    np.testing.assert_allclose(forest.oob_risks_[unused], forest.predict_risk(X[unused]))
    flipped = ID3Forest(200).fit(X, y ^ unused, sample_weight=weights * 1.0)
    assert flipped.shrinkage_ == forest.shrinkage_


def test_patients_are_drawn_whole_and_rows_in_proportion():
    seeds = np.random.default_rng(0).integers(2**64, size=20_000, dtype=np.uint64)
    weights, groups = np.array([0, 1, 1, 4, 2, 0, 2.5, 0]), [0, 1, 1, 2, 2, 2, 3, 4]
    draws = draw_rows(seeds, 8, groups, weights)
    np.testing.assert_allclose(draws.mean(axis=0), weights * 3 / 7.5, rtol=0.03)
    assert (draws[:, 1] == draws[:, 2]).all()
    assert (draws[:, 4] <= draws[:, 3]).all()


def test_without_a_bootstrap_weights_are_counts(table):
    X, y, weights = table
    forest = ID3Forest(1, max_features=None, bootstrap=False)
    counts = forest.fit(X, y, sample_weight=weights).trees_.counts[0]
    assert counts.tolist() == [weights[~y].sum(), weights[y].sum()]
    with pytest.raises(InputError, match="whole numbers"):
        forest.fit(X, y, sample_weight=weights / 4)


@every_model
@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
def test_a_bad_weight_is_named(model, bad, table):
    X, y, weights = table
    with pytest.raises(InputError, match="sample_weight is .* at position 7"):
        clone(model).fit(X, y, sample_weight=np.where(np.arange(300) == 7, bad, weights))


def test_weighted_recalibration(table):
    X, y, weights = table
    scores, rows = X["a"].fillna(0).to_numpy(), np.repeat(np.arange(300), weights)
    terms = np.array([np.ones(300), scores])
    oracle = sm.Logit(y[rows], terms.T[rows]).fit(disp=0)
    found, information = fit_logistic(terms, y * 1.0, weights=weights)
    np.testing.assert_allclose(found, oracle.params, atol=1e-6)
    np.testing.assert_allclose(np.linalg.inv(information), oracle.cov_params(), atol=1e-6)
    unread = np.where(weights > 0, scores, np.nan)
    assert fit_platt(unread, y, weights) == pytest.approx(fit_platt(scores[rows], y[rows]))
    assert fit_platt(scores, y, np.ones(300)) == fit_platt(scores, y)


@every_model
def test_with_half_censored_the_mean_risk_is_right(model):
    random = np.random.default_rng(1)
    X = random.normal(size=(12_000, 5))
    rates = 0.6 * np.exp(X @ [0.7, -0.5, 0.3, 0, 0])
    onsets, losses = random.exponential(1 / rates), random.exponential(1.0, len(X))
    times, events = np.minimum(onsets, losses), onsets <= losses
    y, followed = events & (times <= 1), KaplanMeierFitter().fit(times, ~events)
    weights = (y | (times > 1)) / followed.predict(np.minimum(times, 1)).to_numpy()
    assert 0.45 < (weights == 0).mean() < 0.55
    fitted = clone(model).fit(X[:6000], y[:6000], sample_weight=weights[:6000])
    scores = fitted.predict_proba(X[6000:])[:, 1]
    intercept, slope = fit_platt(scores, y[6000:], weights[6000:])
    truth = -np.expm1(-rates).mean()
    assert expit(intercept + slope * scores).mean() == pytest.approx(truth, abs=0.02)
    if isinstance(model, GradientLogistic):  # a share of votes is no risk
        assert scores.mean() == pytest.approx(truth, abs=0.03)
    assert y.mean() < truth - 0.1

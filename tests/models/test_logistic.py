import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate, train_test_split
from sklearn.preprocessing import minmax_scale, scale

from classifier import GradientLogistic, InputError

TRAIN, REST = train_test_split(range(569), test_size=0.2, random_state=42)
TEST, VALIDATION = train_test_split(REST, test_size=0.5, random_state=42)
PUBLISHED_COSTS = {
    (0.78, 4100): [0.103530, 0.084981, 0.076571],
    (0.054, 7500): [0.263673, 0.203133, 0.175513],
    (0.1, 5000): [0.208896, 0.162891, 0.141495],
}


def published_run(X, y, rate, epochs, scaling="minmax"):
    X = np.asarray(X)
    model = GradientLogistic(rate, epochs, scaling)
    return model.fit(X[TRAIN], y[TRAIN], X_val=X[VALIDATION], y_val=y[VALIDATION]), X[TEST], y[TEST]


@pytest.mark.parametrize(
    ("rate", "epochs", "validation_right", "test_right"),
    [
        (0.78, 4100, 56, 55), (0.054, 7500, 57, 53), (0.1, 5000, 57, 54),
        *[(0.01, epochs, 55, 53) for epochs in (4000, 5000, 5700, 6000)],
        (0.2, 5000, 56, 55), (0.2, 6000, 56, 55),
        *[(rate, 7500, 56, 55) for rate in (0.24, 0.27, 0.3)],
        (0.34, 5500, 56, 55), (0.6, 5500, 56, 55), (0.55, 6000, 56, 55), (0.6, 6000, 56, 55),
    ],
)  # fmt: skip
def test_published_counts(wdbc_xy, rate, epochs, validation_right, test_right):
    model, X, y = published_run(*wdbc_xy, rate, epochs)
    assert model.history_["validation_accuracy"].iloc[-1] == validation_right / 57
    assert (model.predict(X) == y).sum() == test_right


@pytest.mark.parametrize(
    ("settings", "found", "false_alarms", "benign_per_cent"),
    [
        ((0.78, 4100), 25, 0, [93, 100, 96]),
        ((0.054, 7500), 24, 1, [90, 96, 93]),
        ((0.1, 5000), 25, 1, [93, 96, 95]),
    ],
)
def test_published_errors(wdbc_xy, settings, found, false_alarms, benign_per_cent):
    model, X, y = published_run(*wdbc_xy, *settings)
    assert confusion_matrix(y, model.predict(X))[:, 1].tolist() == [false_alarms, found]
    benign = precision_recall_fscore_support(y, model.predict(X), average="binary", pos_label=0)
    assert [int(100 * measure) for measure in benign[:3]] == benign_per_cent


@pytest.mark.parametrize(("settings", "costs"), PUBLISHED_COSTS.items())
def test_published_costs(wdbc_xy, settings, costs):
    X, y = wdbc_xy
    bare = published_run(minmax_scale(X), y, *settings, scaling=None)[0]
    ours = published_run(X, y, *settings)[0]
    np.testing.assert_allclose(bare.history_["train_cost"][[1200, 2400, 3600]], costs, atol=0.0005)
    np.testing.assert_allclose(ours.history_["train_cost"][[1200, 2400, 3600]], costs, atol=0.005)


def test_scaling_learns_from_training_rows_only(wdbc_xy):
    model = published_run(*wdbc_xy, 0.78, 4100)[0]
    np.testing.assert_array_equal(model.offsets_, wdbc_xy[0].iloc[TRAIN].min())
    costs = model.history_["train_cost"][[1200, 2400, 3600]]
    np.testing.assert_allclose(costs, [0.102972, 0.084503, 0.076144], atol=0.0001)


@given(st.integers(2, 200), st.integers(1, 9), st.floats(0.001, 2), st.integers(0, 2**31))
@example(12, 500, 0.01, 0)  # wide enough to descend within the span of its rows
def test_all_four_curves_equal_a_plain_loop(n_rows, n_columns, rate, seed):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(n_rows + 9, n_columns)), np.arange(n_rows + 9) % 2
    model = GradientLogistic(rate, 20, scaling=None).fit(X[9:], y[9:], X[:9], y[:9])
    weights, bias, history = np.random.RandomState(0).normal(0, 0.01, n_columns), 0.0, []
    for _ in range(21):
        scores = X @ weights + bias
        cost, right = np.logaddexp(0, scores) - y * scores, (scores >= 0) == y
        history.append([cost[9:].mean(), right[9:].mean(), cost[:9].mean(), right[:9].mean()])
        error = expit(scores[9:]) - y[9:]
        weights, bias = weights - rate * error @ X[9:] / n_rows, bias - rate * error.mean()
    np.testing.assert_allclose(model.history_, history, rtol=1e-9)


def test_l2_reaches_scikit_learns_optimum(wdbc_xy):
    X, y = wdbc_xy
    ours = GradientLogistic(0.5, 5000, "standard", l2=0.05).fit(X, y)
    theirs = LogisticRegression(C=1 / (0.05 * len(y)), tol=1e-12, solver="newton-cg")
    np.testing.assert_allclose(ours.coef_, theirs.fit(scale(X), y).coef_, atol=1e-6)


def test_matches_the_reference_under_cross_validation(wdbc_xy):
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    model = GradientLogistic(scaling="standard", l2=1 / 512)
    scores = cross_validate(model, *wdbc_xy, cv=folds, scoring=["accuracy", "roc_auc"])
    assert scores["test_accuracy"].mean() == pytest.approx(0.977, abs=0.005)
    assert scores["test_roc_auc"].mean() == pytest.approx(0.995, abs=0.002)


def test_contributions_add_up_to_the_score(clinic):
    X = clinic[["age", "smoker", "marker"]]
    model = GradientLogistic().fit(X, clinic["diagnosis"])
    total = model.baseline_score() + model.contributions(X).sum(axis=1)
    np.testing.assert_allclose(total, model.decision_function(X))


def test_a_wild_rate_keeps_costs_finite(wdbc_xy):
    assert np.isfinite(GradientLogistic(1e4, 50).fit(*wdbc_xy).history_["train_cost"]).all()


@pytest.mark.parametrize(
    "setting", [{"learning_rate": 0}, {"epochs": 1.5}, {"l2": np.nan}, {"scaling": "all rows"}]
)
def test_a_bad_setting_is_named(wdbc_xy, setting):
    with pytest.raises(InputError, match=f"{next(iter(setting))} is .*Give"):
        GradientLogistic(**setting).fit(*wdbc_xy)


def test_single_precision_on_a_large_table_changes_no_visible_digit(monkeypatch):
    random = np.random.default_rng(0)
    X = random.normal(size=(20_000, 30))
    y = X[:, 0] + random.normal(size=len(X)) > 0
    single = GradientLogistic(epochs=300).fit(X, y)
    monkeypatch.setattr("classifier.models.descent.LARGE_TABLE", X.size)
    double = GradientLogistic(epochs=300).fit(X, y)
    assert 0 < np.abs(single.coef_ - double.coef_).max() < 1e-6
    np.testing.assert_allclose(single.history_["train_cost"], double.history_["train_cost"], 1e-7)


def test_a_wide_table_gets_the_weights_of_a_plain_loop():
    X, y = np.random.default_rng(0).normal(size=(10, 400)), np.arange(10) % 2
    X[3] = X[1]
    weights, bias = np.random.RandomState(0).normal(0, 0.01, 400), 0.0
    for _ in range(30):
        error = expit(X @ weights + bias) - y
        weights, bias = (
            (weights - 0.1 * error @ X / 10) / (1 + 0.1 * 0.2),
            bias - 0.1 * error.mean(),
        )
    np.testing.assert_allclose(
        GradientLogistic(0.1, 30, None, l2=0.2).fit(X, y).coef_[0], weights, atol=1e-12
    )


@pytest.mark.parametrize("scaling", ["minmax", "standard", None])
@pytest.mark.parametrize("sizes", [[1, 3, 40, 9], [12] + [3] * 120], ids=["long", "wide"])
def test_categories_descend_like_their_indicators(sizes, scaling):
    random = np.random.default_rng(0)
    X = pd.DataFrame({f"c{j}": random.integers(0, size, 70) for j, size in enumerate(sizes)})
    X = X.astype("str").mask(random.random(X.shape) < 0.1).assign(age=random.normal(size=70))
    y, train, rest = random.integers(0, 2, 70), slice(60), slice(60, None)
    ours = GradientLogistic(0.02, 80, scaling, l2=0.1).fit(X[train], y[train], X[rest], y[rest])
    written = X[["age"]].to_dict("series")
    for column, known in ours.categories_.items():
        cells = X.iloc[:, column]
        for category in known:
            term = (cells == category).astype(float).where(cells.isin(known))
            written[f"{cells.name}: {category}"] = term.fillna(term[train].mean())
    Z = pd.DataFrame(written)
    plain = clone(ours).fit(Z[train], y[train], Z[rest], y[rest])
    assert ours.term_names() == list(Z)
    for name in ("coef_", "intercept_", "offsets_", "scales_", "means_", "history_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(plain, name), atol=1e-10)
    np.testing.assert_allclose(ours.decision_function(X), plain.decision_function(Z), atol=1e-10)


def test_memory_follows_the_cells_not_the_categories():
    codes = np.random.default_rng(0).integers(0, 250, (20_000, 8))
    X, y = pd.DataFrame(codes, dtype="category"), np.arange(20_000) % 2
    GradientLogistic(epochs=1).fit(X[:500], y[:500])
    tracemalloc.start()
    GradientLogistic(epochs=1).fit(X, y).contributions(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * codes.nbytes


@given(
    st.integers(20, 300),
    st.floats(0.01, 1),
    st.sampled_from([0, 0.001, 0.5]),
    st.sampled_from(["minmax", "standard"]),
    st.integers(0, 2**31),
)
def test_leaps_end_where_single_epochs_do(n_rows, rate, l2, scaling, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.lognormal(size=(n_rows, 5))).add_prefix("x")
    X["site"] = random.choice([*"abcdefghi"], n_rows)
    y = (X["x0"] + random.normal(size=n_rows)).rank() > n_rows / 2
    weights, epochs = random.uniform(0.5, 2, n_rows), int(random.integers(0, 3000))
    exact, leaping = (
        GradientLogistic(rate, epochs, scaling, l2, leaps=leaps).fit(
            X, y, X, y, sample_weight=weights
        )
        for leaps in (False, True)
    )
    np.testing.assert_allclose(leaping.predict_proba(X), exact.predict_proba(X), atol=0.002)
    costs = ["train_cost", "validation_cost"]
    np.testing.assert_allclose(leaping.history_[costs], exact.history_[costs], atol=0.005)


def test_leaps_do_not_smooth_a_diverging_descent_away():
    X, y = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) % 2
    costs = GradientLogistic(30, 500, leaps=True).fit(X, y).history_["train_cost"]
    assert costs[400:].min() > 1.5 * np.log(2)

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from threadpoolctl import threadpool_info

from classifier import InputError
from classifier.models import RiskEquation
from classifier.models.equation.learning import learn_terms
from classifier.models.equation.ridge import ByRows, ByTerms, Design


def mixed(size, seed=0):
    """Every kind of column, and the true log odds."""
    random = np.random.default_rng(seed)
    ward = random.integers(0, 30, size)
    X = pd.DataFrame(
        {
            "age": random.normal(60, 10, size),
            "marker": random.lognormal(0, 1, size),
            "male": random.integers(0, 2, size),
            "smoker": random.choice(["never", "former", "current"], size),
            "ward": [f"W{code:02}" for code in ward],
            "same": 3.0,
        }
    )
    untested = random.random(size) < 0.2
    scores = ((X["age"] - 60) / 10) ** 2 / 2 + np.where(untested, -1.5, np.log(X["marker"]))
    scores += X["male"] + (X["smoker"] == "current") + ward % 2 - 1.5
    X["marker"] = X["marker"].mask(untested)
    return X, (random.logistic(size=size) < scores).to_numpy(int), scores.to_numpy()


@pytest.fixture(scope="module")
def large():
    X, y, _ = mixed(20_000)
    return RiskEquation().fit(X, y), X, y


def test_with_many_patients_it_is_maximum_likelihood(large):
    model, X, y = large
    terms = model.terms_.matrix(model.encode(X))
    wards = pd.get_dummies(X["ward"], dtype=float)
    smoker = model.terms_.firsts[3]  # its three indicators sum to zero
    design = np.hstack([np.delete(terms, smoker, axis=1), wards])
    theirs = sm.GLM(y, design, sm.families.Binomial()).fit().get_prediction(design[:500]).linpred
    np.testing.assert_allclose(model.decision_function(X[:500]), theirs.predicted_mean, atol=0.1)
    np.testing.assert_allclose(model.score_errors(X[:500]), theirs.se_mean, rtol=0.1)


def test_effects_are_the_true_ones_in_the_tables_units(large):
    model, X, _ = large
    age, marker = model.effect("age"), model.effect(1)
    np.testing.assert_allclose(age["value"].iloc[[0, -1]], X["age"].quantile([0.01, 0.99]), 1e-3)
    middle = age[age["value"].between(42, 78)]
    assert np.ptp(middle["effect"] - ((middle["value"] - 60) / 10) ** 2 / 2) < 0.3
    level = marker["effect"][:-1] - np.log(marker["value"][:-1])
    assert np.ptp(level) < 0.3
    assert np.isnan(marker["value"].iloc[-1])
    assert marker["effect"].iloc[-1] - level.mean() == pytest.approx(-1.5, abs=0.15)
    male, smoker = model.effect("male"), model.effect("smoker").set_index("value")["effect"]
    assert male["value"].tolist() == [0, 1]
    assert male["effect"].diff()[1] == pytest.approx(1, abs=0.1)
    assert smoker["current"] - smoker["never"] == pytest.approx(1, abs=0.1)
    ward = model.effect("ward")
    assert ((ward["low"] < (truth := ward.index % 2 - 0.5)) & (truth < ward["high"])).mean() > 0.85
    assert (ward["high"] - ward["low"]).max() < 0.45
    assert model.effect("same").empty
    with pytest.raises(InputError, match="no feature 'height'.*“age”"):
        model.effect("height")


def test_a_band_is_the_wald_interval_of_its_effect():
    random = np.random.default_rng(0)
    x = random.integers(0, 2, 4000)
    y = random.logistic(size=4000) < x
    row = RiskEquation().fit(x[:, None], y).effect(0).iloc[1]
    error = sm.Logit(y, sm.add_constant(x)).fit(disp=False).bse[1] * (1 - x.mean())
    assert row["high"] - row["effect"] == pytest.approx(1.96 * error, rel=0.02)


def test_contributions_add_up_from_the_average_patient(large):
    model, X, _ = large
    parts = model.contributions(X)
    np.testing.assert_allclose(parts.mean(axis=0), 0, atol=1e-9)
    total = model.baseline_score() + parts.sum(axis=1)
    np.testing.assert_allclose(total, model.decision_function(X), atol=1e-9)


def test_only_a_learned_gap_has_an_effect(large):
    model, X, _ = large
    assert model.gap_columns_.tolist() == [1]
    empty = pd.DataFrame(np.nan, [0], X.columns).assign(ward="new")
    assert np.flatnonzero(model.contributions(empty)).tolist() == [1]


def test_a_rows_answer_depends_on_no_other_row(large):
    model, X, _ = large
    values, chosen = model.encode(X), np.random.default_rng(0).integers(0, len(X), 37)
    for answer in (model._scores, model._score_errors):
        whole = answer(values)[chosen]
        np.testing.assert_array_equal(answer(values[chosen]), whole)
        np.testing.assert_array_equal([answer(values[[row]])[0] for row in chosen], whole)


def test_intervals_hold_the_true_risk():
    new, _, truth = mixed(300, seed=99)
    covered = []
    for seed in range(25):
        model = RiskEquation().fit(*mixed(500, seed)[:2])
        covered.append(abs(model.decision_function(new) - truth) < 1.96 * model.score_errors(new))
    assert 0.9 < np.mean(covered) < 0.98  # the true parabola is beyond a spline's straight tails


@pytest.mark.parametrize("shape", [(300, 10), (100, 2000)])
def test_noise_gives_the_prevalence(shape):
    random = np.random.default_rng(0)
    y, misses = np.arange(shape[0]) % 5 == 0, []
    for _ in range(8):
        model = RiskEquation().fit(random.normal(size=shape), y)
        misses.append(abs(model.predict_proba(random.normal(size=shape))[:, 1] - 0.2).mean())
    assert np.mean(misses) < 0.04


def test_irrelevant_codes_cost_almost_nothing():
    X, y, _ = mixed(8000)
    codes = pd.DataFrame(np.random.default_rng(1).integers(0, 250, (8000, 8)), dtype="category")
    plain, burdened = (
        roc_auc_score(y[3000:], RiskEquation().fit(t[:3000], y[:3000]).decision_function(t[3000:]))
        for t in (X, X.join(codes.add_prefix("code ")))
    )
    assert burdened > plain - 0.003


@pytest.mark.parametrize("shape", [(1100, 400, 3), (400, 50, 18)])
def test_many_irrelevant_columns_of_codes_are_not_learned(shape):
    n_rows, n_columns, n_codes = shape
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, n_codes, (2 * n_rows, n_columns)), dtype="category")
    truth = np.where(X[0].astype(int) % 2, 1.5, -1.5)
    y = random.logistic(size=len(X)) < truth
    model = RiskEquation().fit(X[:n_rows], y[:n_rows])
    assert len(model.terms_.looked_up()) == n_columns
    alone = RiskEquation().fit(X[[0]][:n_rows], y[:n_rows])
    best = log_loss(y[n_rows:], alone.predict_proba(X[[0]][n_rows:]))
    assert log_loss(y[n_rows:], model.predict_proba(X[n_rows:])) < best + 0.015


def test_a_signature_spread_over_a_wide_table_gives_decided_risks():
    X, y = np.random.default_rng(0).normal(size=(300, 5000)), np.arange(300) % 2
    X[:, :150] += 0.6 * y[:, None]
    assert log_loss(y[100:], RiskEquation().fit(X[:100], y[:100]).predict_proba(X[100:])) < 0.3


def test_copies_of_a_patient_add_no_certainty():
    X, y, _ = mixed(400)
    rows = np.tile(np.arange(400), 5)
    once, copied = RiskEquation().fit(X, y), RiskEquation().fit(X.iloc[rows], y[rows], groups=rows)
    np.testing.assert_allclose(copied.decision_function(X), once.decision_function(X), atol=0.02)
    np.testing.assert_allclose(copied.score_errors(X), once.score_errors(X), rtol=0.02)
    np.testing.assert_allclose(copied.held_out_scores_[:400], once.held_out_scores_, atol=0.02)
    with pytest.raises(InputError, match="400 rows and groups has 3"):
        RiskEquation().fit(X, y, groups=[1, 2, 3])


@pytest.mark.parametrize(("n_columns", "visits"), [(3, 30), (40, 4), (400, 4)])
def test_patients_cannot_be_recognised_by_their_other_visits(n_columns, visits):
    random, areas = np.random.default_rng(0), []
    rows = np.repeat(np.arange(60), visits)
    for _ in range(6):
        X = random.normal(size=(60, n_columns))[rows]
        X += random.normal(0, 0.1, X.shape)
        areas.append(
            roc_auc_score(rows % 2, RiskEquation().fit(X, rows % 2, rows).held_out_scores_)
        )
    assert np.mean(areas) < 0.57


def test_held_out_scores_are_close_to_real_refits():
    X, y, _ = mixed(300)
    model = RiskEquation().fit(X, y)
    folds = StratifiedKFold(60)
    refitted = cross_val_predict(RiskEquation(), X, y, cv=folds, method="decision_function")
    real, ours, apparent = (
        log_loss(y, expit(scores))
        for scores in (refitted, model.held_out_scores_, model.decision_function(X))
    )
    assert abs(ours - real) < (real - apparent) / 3


def test_solving_by_rows_and_by_terms_agree():
    random = np.random.default_rng(0)
    X = random.normal(size=(30, 9))
    design = Design(learn_terms(X, {}, 30), X)
    information, totals, variances = random.random(30), random.normal(size=30), random.random(27)
    one, other = (solver(design, information, totals) for solver in (ByRows, ByTerms))
    np.testing.assert_allclose(one.solve(variances), other.solve(variances), atol=1e-9)
    hats = [root @ root.T for root in (one.hat_root(np.arange(30)), other.hat_root(np.arange(30)))]
    np.testing.assert_allclose(*hats, atol=1e-8)


def test_a_table_too_long_to_keep_gives_the_same_fit(large, monkeypatch):
    model, X, y = large
    monkeypatch.setattr("classifier.models.equation.ridge.MOST_KEPT_CELLS", 0)
    np.testing.assert_allclose(RiskEquation().fit(X, y).held_out_scores_, model.held_out_scores_)


@pytest.mark.parametrize("size", [6, 40, 3000])
def test_separation_gives_finite_scores_on_the_right_side(size):
    X, y = np.arange(size, dtype=float)[:, None], np.arange(size) >= size / 2
    model = RiskEquation().fit(X, y)
    assert (model.predict(X) == y).mean() > 0.99
    assert np.isfinite([model.score_errors(X), model.held_out_scores_]).all()


def test_a_rare_finding_of_a_rare_disease_is_learned():
    finding, y = np.arange(20_000) < 40, (np.arange(20_000) < 30) | (np.arange(20_000) > 19_979)
    risks = RiskEquation().fit(finding[:, None], y).predict_proba([[0], [1]])[:, 1]
    np.testing.assert_allclose(risks, [0.001, 0.75], rtol=0.1)


@pytest.mark.parametrize("unit", [1e-300, 1e290])
def test_units_and_one_absurd_value_change_nothing(wdbc_xy, unit):
    X, y = wdbc_xy[0].to_numpy()[:, :5], wdbc_xy[1]
    other = X * unit
    other[X[:, 0].argmax(), 0] = 1e308
    ours, plain = (RiskEquation().fit(table, y).decision_function(table) for table in (other, X))
    np.testing.assert_allclose(ours, plain, atol=1e-6)


ODD = [np.nan, 0, 1, 1 + 2e-16, 2, -1, 5e-324, 1e-300, 1e300, 1.7e308, -1.7e308]


@given(st.integers(2, 60), st.lists(st.sampled_from(ODD), min_size=1), st.integers(0, 999))
def test_any_table_gives_finite_answers_that_survive_saving(size, cells, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.choice(cells, (size, 3))).add_prefix("x")
    X["kind"] = pd.Series(random.integers(0, seed % 30 + 1, size)).astype("category")
    y, groups = np.arange(size) < max(seed % size, 1), random.integers(0, seed % 70 + 1, size)
    model = RiskEquation().fit(X, y, groups)
    reopened = RiskEquation.from_arrays(model.to_arrays(), model.categories_, list(X))
    new = X.assign(x0=random.choice(ODD, size))
    answers = [model.decision_function(new), model.score_errors(new)]
    assert np.isfinite([*answers, model.held_out_scores_]).all()
    assert np.isfinite(model.effect("x0")[["low", "high"]]).all(axis=None)
    np.testing.assert_array_equal(
        [reopened.decision_function(new), reopened.score_errors(new)], answers
    )


def test_damaged_arrays_are_refused(large):
    model, X, _ = large
    arrays = model.to_arrays()
    reopened = RiskEquation.from_arrays(arrays, model.categories_, list(X))
    pd.testing.assert_frame_equal(reopened.effect("ward"), model.effect("ward"))
    assert max(array.size for array in arrays.values()) < 500
    damages = [("sizes", arrays["sizes"] + 1), ("places", arrays["places"] + 1)]
    damages += [("axes", arrays["axes"] * 0), ("variances", -arrays["variances"])]
    for key, array in arrays.items():
        damages += [(key, array[:-1]), (key, array.astype(np.float32))]
        damages += [(key, array * np.nan)]
    for key, damaged in damages:
        with pytest.raises(ValueError, match="not those of a fitted model"):
            RiskEquation.from_arrays(arrays | {key: damaged}, model.categories_)


def test_a_wide_models_arrays_do_not_hold_its_patients():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(100, 3000)), np.arange(100) % 2
    X[:, :300] += y[:, None]
    X[7] *= 5  # so unusual that it would be a main direction by itself
    model = RiskEquation().fit(X, y)
    arrays = model.to_arrays()
    assert all(100 not in array.shape for array in arrays.values())
    saved = np.vstack([arrays["factors"], arrays["weights"], arrays["centre"]])
    basis, rows = np.linalg.qr(saved.T)[0], model.terms_.matrix(X)
    assert (((rows @ basis) ** 2).sum(axis=1) / (rows**2).sum(axis=1)).max() < 0.35
    assert 0.1 < model.score_errors(X).mean() < 5


def test_one_patients_category_or_finding_gets_no_term():
    X, y, _ = mixed(200)
    alone = np.arange(200) == 0
    X = X.assign(smoker=X["smoker"].mask(alone, "pipe"), finding=alone)
    assert RiskEquation().fit(X, y).terms_.sizes[[3, 6]].tolist() == [3, 0]


def test_fits_side_by_side_use_one_blas_thread_each_and_give_it_back(wdbc_xy):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    during = set()
    with ThreadPoolExecutor(3) as pool:
        before = threads()
        fits = [
            pool.submit(RiskEquation().fit, *wdbc_xy, progress=lambda _: during.update(threads()))
            for _ in range(3)
        ]
        assert len({fit.result().weights_.tobytes() for fit in fits}) == 1
        assert (during, threads()) == ({1}, before)


def test_progress_rises_to_one_and_can_cancel(wdbc_xy):
    shares = []
    RiskEquation().fit(*wdbc_xy, progress=shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        RiskEquation().fit(*wdbc_xy, progress=lambda _: 1 / 0)


def genes(n_rows, n_real, shift, seed, n_genes=2000):
    X, y = (
        np.random.default_rng(seed).normal(size=(n_rows + 500, n_genes)),
        np.arange(n_rows + 500) % 2,
    )
    X[:, :n_real] += shift * y[:, None]
    return X[:n_rows], y[:n_rows], X[n_rows:], y[n_rows:]


@pytest.mark.parametrize(("n_real", "shift"), [(1, 4), (3, 2), (8, 1)])
def test_a_few_strong_genes_are_found_as_well_as_by_the_best_lasso(n_real, shift):
    X, y, new, truth = genes(120, n_real, shift, seed=n_real)
    model = RiskEquation().fit(X, y)
    ours = model.predict_proba(new)[:, 1]
    lassos = [
        LogisticRegression(C=C, l1_ratio=1, solver="liblinear", random_state=0)
        for C in (0.1, 0.3, 1)
    ]
    theirs = [lasso.fit(X, y).predict_proba(new)[:, 1] for lasso in lassos]
    assert roc_auc_score(truth, ours) > max(roc_auc_score(truth, each) for each in theirs) - 0.02
    assert log_loss(truth, ours) < min(log_loss(truth, each) for each in theirs) + 0.05
    assert model.weights_.argmax() < n_real
    reopened = RiskEquation.from_arrays(model.to_arrays(), {})
    np.testing.assert_array_equal(reopened.score_errors(new), model.score_errors(new))


def test_sparing_factorisations_hardly_moves_a_risk(monkeypatch):
    X, y, new, _ = genes(420, 5, 0.8, seed=0, n_genes=600)
    quick = RiskEquation().fit(X, y).predict_proba(new)
    monkeypatch.setattr("classifier.models.equation.ridge.STEPS_PER_FACTORISATION", 1)
    assert 0 < abs(RiskEquation().fit(X, y).predict_proba(new) - quick).mean() < 0.01


def test_a_rehearsal_changes_only_where_the_steps_start(large, monkeypatch):
    model, X, y = large
    monkeypatch.setattr("classifier.models.equation.fitting.LONG_TABLE", 10_000)
    assert 0 < abs(RiskEquation().fit(X, y).held_out_scores_ - model.held_out_scores_).max() < 0.005


def test_the_number_of_cores_changes_no_bit(large, monkeypatch):
    model, X, y = large
    for module in ("learning", "terms", "ridge"):
        monkeypatch.setattr(f"classifier.models.equation.{module}.thread_count", lambda _: 3)
    np.testing.assert_array_equal(RiskEquation().fit(X, y).held_out_scores_, model.held_out_scores_)

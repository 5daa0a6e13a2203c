from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import classifier as c
from classifier import inference
from classifier.data.split import make_folds
from classifier.inference import added_value, fewest_features
from classifier.inference.folds import prepare_fold
from classifier.inference.logistic import Logistic
from classifier.inference.sample import Sample
from tests.inference.tables import cohort_of, noise, patients


def test_the_likelihood_ratio_agrees_with_statsmodels():
    table = patients()
    added = added_value(cohort_of(table), ["age"], ["smoker", "noise"])
    base, full = (
        smf.logit(formula, table).fit(disp=0)
        for formula in ("ill ~ age", "ill ~ age + smoker + noise")
    )
    assert (added.chi_squared, added.freedom) == (pytest.approx(2 * (full.llf - base.llf)), 3)
    alone = smf.logit("ill ~ smoker", table).fit(disp=0)
    assert added_value(cohort_of(table), [], "smoker").p == pytest.approx(alone.llr_pvalue)


def test_the_gains_agree_with_scikit_learn_on_the_same_folds():
    table = patients()
    table.loc[::6, "marker"] = np.nan
    cohort, ill = cohort_of(table), table["ill"].to_numpy()
    aucs, benefits = [], []
    for names in (["age"], ["age", "marker"]):
        auc = benefit = 0
        for repeat in range(5):
            for training, held in make_folds(cohort, cohort.usable, 5, repeat):
                known = table.loc[training, names]
                scaled = ((table[names] - known.mean()) / known.std(ddof=0)).fillna(0)
                model = LogisticRegression(tol=1e-8).fit(scaled.loc[training], ill[training])
                risks = model.predict_proba(scaled.loc[held])[:, 1]
                auc += roc_auc_score(ill[held], risks) * ill[held].sum() / ill.sum() / 5
                benefit += (risks >= 0.2) @ np.where(ill[held], 1, -0.25) / len(ill) / 5
        aucs.append(auc)
        benefits.append(benefit)
    added = added_value(cohort, ["age"], ["marker"], threshold=0.2)
    assert [added.base_auc.value, added.full_auc.value] == pytest.approx(aucs, abs=1e-4)
    gain = added.auc_difference
    assert (gain.low + gain.high) / 2 == pytest.approx(aucs[1] - aucs[0], abs=1e-4)
    assert -0.001 < gain.low < 0  # only just, and only as it allows for refitting
    assert added.net_benefit_difference.value == pytest.approx(np.diff(benefits)[0], abs=3e-4)
    assert added.sentence.startswith(
        "“marker” helps to tell “cancer” from “healthy”, beyond “age” (p < 0.001), but a gain in "
        f"AUC is not certain. In patients held out, the AUC goes from {aucs[0]:.3f} to "
        f"{aucs[1]:.3f}"
    )


def test_copied_rows_add_no_evidence():
    table = patients()
    once, often = (
        added_value(cohort_of(pd.concat([table] * n)), ["age", "marker"], ["smoker"])
        for n in (1, 4)
    )
    assert often.chi_squared == pytest.approx(once.chi_squared, rel=0.15)


def test_gaps_cost_their_share_of_the_evidence():
    table = patients(size=3000)
    full = added_value(cohort_of(table), ["age"], ["marker"])
    table.loc[::3, "marker"] = np.nan
    gappy = added_value(cohort_of(table), ["age"], ["marker"])
    assert 0.45 < gappy.chi_squared / full.chi_squared < 0.85


@pytest.mark.parametrize(("visits", "gaps"), [(1, False), (4, True)])
def test_noise_gives_even_p_values(visits, gaps, monkeypatch):
    monkeypatch.setattr("classifier.inference.added.repeats_for", lambda size: 1)
    found = []
    for seed in range(100):
        table = patients(seed, 100, visits)[["id", "age", "noise", "ill"]]
        table["noise"] = table["noise"].mask(gaps & (table.index % 5 == 0))
        found.append(added_value(cohort_of(table), ["age"], ["noise"]))
    p = np.array([added.p for added in found])
    assert (p < 0.05).mean() <= 0.1
    assert 0.4 < p.mean() < 0.6
    assert found[p.argmax()].sentence.startswith("These patients do not show that “noise” helps")


def test_a_restated_feature_adds_nothing():
    table = patients().assign(months=lambda t: 12 * t["age"])
    table.loc[::5, "age"] = np.nan
    added = added_value(cohort_of(table), ["age"], ["months"])
    assert np.isnan(added.p)
    assert added.sentence.startswith("There is no test: what is new never varies, or follows")


def test_a_wide_fit_is_the_ridge_fit():
    cohort = cohort_of(noise(0, 40, 300))
    fold = prepare_fold(Sample.of(cohort), Logistic(cohort.labels == 1, ()), np.arange(40) < 8)
    model = LogisticRegression(C=1 / 30, tol=1e-10).fit(fold.training.T, fold.family.diseased)
    expected = model.decision_function(fold.held_out.T)
    np.testing.assert_allclose(fold.predict(np.ones(300, bool)), expected, atol=1e-3)


def test_the_fewest_features_are_those_that_matter():
    table = patients(size=1500).join(noise(1, 1500, 8).drop(columns="ill"))
    table["copy"] = table["marker"] + np.random.default_rng(5).normal(0, 0.5, 1500)
    fewest = fewest_features(cohort_of(table), tolerance=0.003)
    assert set(fewest.features) == {"marker", "age", "smoker"}
    assert fewest.curve.index[-1] == 14
    assert fewest.sentence.startswith("3 features do at least as well as all 14")


def test_selecting_from_noise_finds_nothing():
    results = [fewest_features(cohort_of(noise(seed, 80, 1500))) for seed in range(3)]
    assert np.mean([fewest.curve["auc"] for fewest in results]) == pytest.approx(0.5, abs=0.07)


def test_noise_is_seldom_offered_as_a_selection():
    offered = [fewest_features(cohort_of(noise(seed, 100, 10))).is_smaller for seed in range(40)]
    assert sum(offered) <= 3


def test_other_rows_play_no_part():
    table, rows = patients(), np.arange(200)
    changed = table.copy()
    changed.loc[200:, "noise"] = 9.0 * table["ill"] + table["noise"]
    first, second = (fewest_features(cohort_of(each), rows) for each in (table, changed))
    pd.testing.assert_frame_equal(first.curve, second.curve)
    assert first.features == second.features


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(added_value, base=["age"], new=[]), "No new feature"),
        (partial(added_value, base=["age"], new=["Age"]), "both usual and new"),
        (partial(added_value, base=["age"], new=["height"]), "no column"),
        (partial(added_value, base=["age"], new=["noise"], threshold=1), "between 0 and 1"),
        (partial(fewest_features, rows=[0, 999]), "from 0 to 299"),
        (partial(fewest_features, rows=[0, 1, 2]), "too few"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(c.InputError, match=message):
        call(cohort_of(patients()))


@pytest.mark.parametrize(
    "call",
    [
        inference.odds_ratios,
        inference.single_markers,
        inference.standardised_differences,
        fewest_features,
        partial(added_value, base=["age"], new=["marker"]),
        partial(inference.marker_roc, feature="age"),
    ],
)
def test_three_classes_are_refused(call):
    with pytest.raises(c.InputError, match="“smoker” has 3 classes"):
        call(c.Cohort.from_table(patients(), "smoker"))


def test_where_all_features_drown_in_noise_the_selection_nears_the_best():
    table = noise(0, 120, 1500)
    table[table.columns.drop("ill")[:8]] += 1.1 * table[["ill"]].to_numpy()
    fewest = fewest_features(cohort_of(table))
    aucs = fewest.curve["auc"]
    assert aucs[2] > aucs[1500]  # so matching all features would have stopped here
    assert aucs[fewest.count] > aucs.max() - 0.04 > aucs[2]

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter, KaplanMeierFitter, NelsonAalenFitter
from lifelines.statistics import multivariate_logrank_test, proportional_hazard_test
from scipy.optimize import approx_fprime
from sklearn.metrics import roc_auc_score, roc_curve

import classifier as c
from classifier.inference import fit_hazard_ratios, marker_roc, standardised_differences
from classifier.inference.cox import Cox
from classifier.study.choices import Choices
from classifier.study.predictor_choices import PredictorChoices
from classifier.views import odds, predictors
from tests.inference.tables import FEATURES, cohort_of, followed, followed_cohort, patients

pytestmark = pytest.mark.filterwarnings("ignore::pandas.errors.Pandas4Warning")  # in lifelines


def cut(table):
    events = (table["relapse"] == 1) & (table["years"] <= 3)
    smoker = {f"smoker: {kind}": table["smoker"] == kind for kind in ("current", "former")}
    return table[FEATURES[:3]].assign(**smoker, years=table["years"].clip(upper=3), relapse=events)


def oracle(table, **options):
    return CoxPHFitter().fit(table, "years", "relapse", fit_options={"precision": 1e-12}, **options)


def censoring_weights(table):
    ill = cut(table)["relapse"]
    curve = KaplanMeierFitter().fit(table["years"], 1 - table["relapse"])
    chances = curve.predict(table["years"].clip(upper=3) - 1e-9).to_numpy()
    return ill, (ill | (table["years"] >= 3)) / chances


def test_rotterdam_gives_the_published_coefficients(real_files):
    path = real_files.parent / "corpus/prognosis/rotterdam.csv"
    cohort = c.Cohort.from_table(pd.read_csv(path), "relapse_or_death", 1, time="years", horizon=5)
    found = c.hazard_ratios(
        cohort, ["size", "nodes", "grade_3"], references={"size": "up to 20 mm"}
    )
    np.testing.assert_allclose(
        np.log(found["ratio"]), [0.44551, 0.73864, 0.07478, 0.36505], atol=1e-5
    )


def test_lifelines_agrees_under_ties():
    table = followed().assign(years=lambda t: np.ceil(t["years"] * 4) / 4)
    found, theirs = c.hazard_ratios(followed_cohort(table)), oracle(cut(table)).summary
    columns = ["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%", "p"]
    np.testing.assert_allclose(found[["ratio", "low", "high", "p"]], theirs[columns], rtol=2e-3)
    alone = oracle(cut(table)[["age", "years", "relapse"]]).hazard_ratios_["age"]
    assert found.loc["age", "crude_ratio"] == pytest.approx(alone, rel=1e-5)
    assert list(found) == list(c.odds_ratios(cohort_of(patients())))


def test_repeated_patients_get_robust_errors():
    table = followed(size=120, visits=3)
    table["years"] += np.arange(360) * 1e-7  # lifelines' robust errors ignore ties
    found = c.hazard_ratios(followed_cohort(table))
    theirs = oracle(cut(table).assign(id=table["id"]), cluster_col="id").standard_errors_
    errors = np.log(found["high"] / found["low"]) / 2 / 1.9801  # t with 119 degrees of freedom
    np.testing.assert_allclose(errors, theirs * np.sqrt(120 / 119 * 359 / 355), rtol=0.01)


def test_gaps_are_imputed_from_the_event_and_the_cumulative_hazard():
    table = followed(size=1500)
    cohort, short = followed_cohort(table), cut(table)
    hazard = NelsonAalenFitter().fit(short["years"], short["relapse"]).predict(short["years"])
    np.testing.assert_allclose(Cox(cohort.follow_up).outcome_terms(), [short["relapse"], hazard])
    whole = c.hazard_ratios(cohort).loc["marker"]
    table.loc[np.arange(1500) % 5 < 2, "marker"] = np.nan
    gappy = c.hazard_ratios(followed_cohort(table)).loc["marker"]
    assert np.log(gappy["ratio"]) == pytest.approx(np.log(whole["ratio"]), abs=0.08)
    assert gappy["high"] / gappy["low"] > whole["high"] / whole["low"]


def test_a_group_without_events_gets_firths_ratio():
    table = followed(size=150)
    table.loc[table["treated"] == 1, "relapse"] = 0
    cohort = followed_cohort(table)
    found = fit_hazard_ratios(cohort)
    low, ratio, high = found.table.loc["treated", ["low", "ratio", "high"]]
    assert found.method == "Firth"
    assert 0 < low < ratio < high < 0.3
    terms = np.random.default_rng(0).exponential(size=(3, 150))
    firth, at = Cox(cohort.follow_up).objective(terms, True), np.array([0.3, -0.5, 0.1])
    np.testing.assert_allclose(firth(at)[1], approx_fprime(at, lambda w: firth(w)[0]), atol=1e-3)


def test_a_finding_that_nobody_at_risk_has_gets_no_ratio():
    table = followed().assign(treated=0)
    table.loc[:4, ["treated", "years", "relapse"]] = 1, 1e-9, 0
    found = c.hazard_ratios(followed_cohort(table))
    assert np.isnan(found.loc["treated", "ratio"])
    expected = oracle(cut(table).drop(columns="treated")).hazard_ratios_["marker"]
    assert found.loc["marker", "ratio"] == pytest.approx(expected, rel=0.01)


def test_each_ratio_refuses_the_other_kind_of_cohort():
    with pytest.raises(c.InputError, match="Use hazard_ratios"):
        c.odds_ratios(followed_cohort(followed()))
    with pytest.raises(c.InputError, match="time= and horizon="):
        c.hazard_ratios(cohort_of(patients()))


def test_the_check_of_proportional_hazards_agrees_with_lifelines():
    table = followed()
    found, short = fit_hazard_ratios(followed_cohort(table)), cut(table)
    theirs = proportional_hazard_test(oracle(short), short, "rank").summary["test_statistic"]
    names = FEATURES[:3]
    np.testing.assert_allclose(
        found.proportionality["chi_squared"][names], theirs[names], atol=1e-3
    )
    assert found.proportionality["freedom"]["smoker"] == 2
    assert "No finding clearly departs from that, allowing for 4 tests" in found.assumption


def test_an_effect_that_fades_is_named():
    table = followed(size=800)
    early = (table["treated"] == 1) & (np.arange(800) % 3 == 0)
    table.loc[early, "years"], table.loc[early, "relapse"] = table["years"][early] / 20, 1
    found = odds.find(followed_cohort(table), PredictorChoices(), 0)
    assert "the ratio of “treated” falls with time (p < 0.001)" in odds.assumption(found)[0].text
    assert "average over the 3 years" in found.ratios.assumption


def test_added_value_is_the_likelihood_ratio_of_cox_models():
    table = followed(size=1500)
    added, short = c.added_value(followed_cohort(table), ["age"], ["marker"]), cut(table)
    bare, full = (oracle(short[[*names, "years", "relapse"]]) for names in (["age"], FEATURES[:2]))
    assert added.chi_squared == pytest.approx(2 * (full.log_likelihood_ - bare.log_likelihood_))
    ill, weights = censoring_weights(table)
    for model, auc in ((bare, added.base_auc), (full, added.full_auc)):
        expected = roc_auc_score(ill, model.predict_partial_hazard(short), sample_weight=weights)
        assert auc.value == pytest.approx(expected, abs=0.005)
    assert added.threshold == round(np.average(ill, weights=weights), 2)
    assert "the AUC at 3 years goes from" in added.sentence
    terms = short[FEATURES[:2]].to_numpy().T
    log_odds = Cox(followed_cohort(table).follow_up).predict(terms, terms, 0.0)
    survival = full.predict_survival_function(short, [3]).iloc[0]
    np.testing.assert_allclose(1 / (1 + np.exp(log_odds)), survival, atol=2e-3)


def test_single_markers_are_weighted_for_censoring():
    table = followed(size=800)
    cohort, (ill, weights) = followed_cohort(table), censoring_weights(table)
    found, short = c.single_markers(cohort), cut(table)
    aucs = [roc_auc_score(ill, table[name], sample_weight=weights) for name in FEATURES[:2]]
    np.testing.assert_allclose(found["auc"][:2], aucs)
    assert c.compare_markers(cohort, "age", "marker").difference.value == pytest.approx(
        aucs[0] - aucs[1]
    )
    curve = marker_roc(cohort, "marker")
    assert np.trapezoid(curve["sensitivity"], curve["false_alarms"]) == pytest.approx(
        aucs[1], abs=0.005
    )
    alarms, hits, cutoffs = roc_curve(ill, table["marker"], sample_weight=weights)
    best = (hits - alarms).argmax()
    assert found["cutoff"]["marker"] == pytest.approx(cutoffs[best], abs=0.02)
    assert found["specificity"]["marker"] == pytest.approx(1 - alarms[best], abs=0.08)
    log_rank = multivariate_logrank_test(short["years"], table["smoker"], short["relapse"])
    assert np.log(found["p"]["smoker"]) == pytest.approx(np.log(log_rank.p_value))


def test_a_sign_of_leaving_early_is_no_sign_of_health():
    table = followed(size=1500)
    leaves = (table["noise"] > 0) & (table["years"] > 0.3)
    table.loc[leaves, ["years", "relapse"]] = 0.3, 0
    cohort = followed_cohort(table, ["age", "marker", "noise"])
    assert c.single_markers(cohort)["p"]["noise"] > 0.05
    assert c.hazard_ratios(cohort)["p"]["noise"] > 0.05
    assert c.added_value(cohort, ["age", "marker"], ["noise"]).p > 0.05


def test_the_fewest_features_and_differences_allow_for_censoring():
    table = followed(size=1500)
    cohort, (ill, weights) = followed_cohort(table, [*FEATURES, "noise"]), censoring_weights(table)
    fewest = c.fewest_features(cohort)
    assert set(fewest.features) == {"age", "marker", "smoker"}
    expected = roc_auc_score(
        ill, oracle(cut(table)).predict_partial_hazard(cut(table)), sample_weight=weights
    )
    assert fewest.curve["auc"][3] == pytest.approx(expected, abs=0.01)
    well = ~ill & (weights > 0)
    rise = np.average(table["age"][ill], weights=weights[ill]) - table["age"][well].mean()
    spread = np.sqrt((table["age"][ill].var() + table["age"][well].var()) / 2)
    assert standardised_differences(cohort)["age"] == pytest.approx(rise / spread, rel=0.03)


def test_the_manuscript_speaks_of_hazards_and_the_horizon():
    cohort = followed_cohort(followed())
    choices = Choices(
        predictors=PredictorChoices(report_markers=True, usual=("age",), new=("marker",))
    )
    methods, blocks = predictors.analyses(cohort, choices)
    text = " ".join([*map(repr, blocks), *methods])
    assert "Hazard ratio of relapse within 3 years" in text
    assert not any(word in text.lower() for word in ("odds", "logistic", "could not be analysed"))
    assert [" 3 years" in paragraph for paragraph in methods] == [True] * 3

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import expit
from scipy.stats import chi2
from statsmodels.imputation.mice import MICE, MICEData

import classifier as c
from classifier.inference import added_value, fit_odds_ratios, odds_ratios
from classifier.inference.pooling import rubin
from tests.inference.tables import FEATURES, FORMULA, THEIR_NAMES, cohort_of, noise, patients

ADJUSTED = ["ratio", "low", "high", "p"]
CRUDE = [f"crude_{name}" for name in ADJUSTED]


def their_table(fit):
    table = np.exp(pd.concat([fit.params, fit.conf_int()], axis=1)).assign(p=fit.pvalues)
    return table.rename({theirs: ours for ours, theirs in THEIR_NAMES.items()}).drop("Intercept")


def assert_agrees(ours, fit, columns=ADJUSTED):
    theirs = their_table(fit)
    np.testing.assert_allclose(ours.loc[theirs.index, columns], theirs, rtol=1e-3, atol=1e-12)


def test_the_coimbra_figures(real_files):
    cohort = c.Cohort.from_table(c.read_table(real_files / "dataR2.xlsx"), "Classification", 2)
    table = odds_ratios(cohort, ["Age", "BMI", "Glucose", "Resistin"])
    assert table[ADJUSTED].round(4).to_numpy().tolist() == [
        [0.9774, 0.9500, 1.0057, 0.1165],
        [0.8740, 0.7967, 0.9588, 0.0044],
        [1.0982, 1.0521, 1.1462, 0.0],
        [1.0693, 1.0072, 1.1352, 0.0282],
    ]
    added = added_value(cohort, ["Age", "BMI", "Glucose"], ["Resistin"])
    assert (round(added.chi_squared, 3), round(added.p, 5)) == (7.070, 0.00784)


@pytest.mark.parametrize("visits", [1, 3])
@pytest.mark.parametrize("gaps", [False, True])
def test_statsmodels_agrees(visits, gaps):
    table = patients(visits, visits=visits)
    if gaps:
        table.loc[::7, "marker"] = table.loc[::11, "smoker"] = np.nan
    result = fit_odds_ratios(cohort_of(table), FEATURES, complete_cases=True)
    table, options = table.dropna(), {"disp": 0}
    if visits > 1:
        groups = {"groups": pd.factorize(table["id"])[0]}
        options |= {"cov_type": "cluster", "cov_kwds": groups, "use_t": True}
    assert_agrees(result.table, smf.logit(FORMULA, table).fit(**options))
    for term in FORMULA.removeprefix("ill ~ ").split(" + "):
        assert_agrees(result.table, smf.logit(f"ill ~ {term}", table).fit(**options), CRUDE)
    said = " ".join(result.explanations)
    assert (result.method, result.rows) == ("maximum likelihood", len(table))
    assert ("clustered" in said, "left out for a missing" in said) == (visits > 1, gaps)


def test_a_long_table_agrees_too():
    table = patients(size=6000)
    assert_agrees(odds_ratios(cohort_of(table), FEATURES), smf.logit(FORMULA, table).fit(disp=0))


def test_steps_references_and_yes_or_no():
    cohort = cohort_of(patients())
    plain = odds_ratios(cohort)
    chosen = odds_ratios(cohort, steps={"AGE": 10}, references={"smoker": "Current", "treated": 1})
    assert plain.loc["treated", ["category", "reference"]].tolist() == ["yes", "no"]
    assert chosen["ratio"]["age"] == pytest.approx(plain["ratio"]["age"] ** 10)
    assert chosen["p"]["age"] == pytest.approx(plain["p"]["age"], rel=1e-3)
    assert chosen["ratio"]["treated"] == pytest.approx(1 / plain["ratio"]["treated"])
    assert chosen["low"]["smoker: never"] == pytest.approx(
        1 / plain["high"]["smoker: current"], 1e-4
    )
    assert odds_ratios(cohort, steps="auto")["step"][["age", "marker"]].tolist() == [5, 0.5]


def with_gaps(table, seed=0):
    """Values are missing more often in the old who are ill, which biases complete cases."""
    random, table = np.random.default_rng(seed), table.copy()
    chance = np.where((table["ill"] == 1) & (table["age"] > 60), 0.6, 0.1)
    for name in ("marker", "smoker", "treated"):
        table[name] = table[name].mask(random.random(len(table)) < chance)
    return table


def test_imputation_recovers_what_complete_cases_lose():
    table = patients(size=5000)
    full = odds_ratios(cohort_of(table))
    cohort = cohort_of(with_gaps(table))
    result = fit_odds_ratios(cohort)
    error = np.log(result.table["high"] / result.table["low"]) / 3.92
    assert (np.log(result.table["ratio"] / full["ratio"]).abs() < 2 * error).all()
    assert (error > np.log(full["high"] / full["low"]) / 3.92).all()
    assert odds_ratios(cohort, complete_cases=True)["high"]["age"] < full["low"]["age"]
    assert (result.imputations, result.rows) == (20, 5000)


@pytest.mark.filterwarnings("ignore")
def test_imputation_agrees_with_statsmodels():
    table = with_gaps(patients(size=800))[["age", "marker", "ill"]]
    data = MICEData(table, rng=np.random.default_rng(0))
    theirs = MICE("ill ~ age + marker", sm.Logit, data, 0, fit_kwds={"disp": 0}).fit(1, 30)
    ours = np.log(odds_ratios(cohort_of(table))[["ratio", "low", "high"]])
    assert (np.abs(ours["ratio"] - theirs.params[1:]) < 0.5 * theirs.bse[1:]).all()
    np.testing.assert_allclose((ours["high"] - ours["low"]) / 3.92, theirs.bse[1:], rtol=0.2)


def test_a_panel_that_is_missing_together_keeps_its_effect():
    table = patients(size=2000)
    table["twin"] = table["marker"] + 0.2 * table["noise"]
    panel = ["marker", "twin"]
    table.loc[table.index % 5 < 3, panel] = np.nan
    imputed, complete = (
        odds_ratios(cohort_of(table), panel, complete_cases=flag)["ratio"].prod()
        for flag in (False, True)
    )
    assert np.log(imputed) == pytest.approx(np.log(complete), rel=0.08)


def test_rubins_rules_by_hand():
    estimates, variances = np.array([[1.0], [2.0], [3.0]]), np.array([[1.0], [2.0], [3.0]])
    assert np.ravel(rubin(estimates, variances, np.inf)) == pytest.approx([2, 10 / 3, 12.5])
    observed = 11 / 13 * 10 * 0.6
    assert rubin(estimates, variances, 10)[2] == pytest.approx(1 / (1 / 12.5 + 1 / observed))


def test_the_order_of_features_does_not_matter():
    cohort = cohort_of(with_gaps(patients()))
    forward, backward = odds_ratios(cohort, FEATURES), odds_ratios(cohort, FEATURES[::-1])
    pd.testing.assert_frame_equal(forward, backward.loc[forward.index], rtol=1e-4)
    assert not forward["ratio"].equals(odds_ratios(cohort, FEATURES, seed=1)["ratio"])


def separated(size=120):
    table = patients(size=size)[["id", "age", "ill"]]
    return table.assign(sign=((table["ill"] == 1) & (table.index % 4 == 0)).astype(int))


def test_firth_against_a_plain_optimiser():
    table = separated()
    result = fit_odds_ratios(cohort_of(table))
    design = np.column_stack([table["sign"], (table["age"] - 60) / 10, np.ones(len(table))])

    def cost(weights):
        risks = expit(design @ weights)
        penalty = np.linalg.slogdet(design.T * risks * (1 - risks) @ design)[1] / 2
        return -np.log(np.where(table["ill"], risks, 1 - risks)).sum() - penalty

    def profile(weight):
        return minimize(lambda rest: cost([weight, *rest]), [0, 0]).fun

    best = minimize_scalar(profile, bounds=(0, 8))
    ends = [
        brentq(lambda weight: 2 * (profile(weight) - best.fun) - 3.8415, best.x, far, xtol=1e-4)
        for far in (-2, 14)
    ]
    sign = result.table.loc["sign"]
    assert result.method == "Firth"
    assert np.log(sign[ADJUSTED[:3]].tolist()) == pytest.approx([best.x, *ends], abs=0.01)
    assert sign["p"] == pytest.approx(chi2.sf(2 * (profile(0) - best.fun), 1), rel=0.01)
    # For one yes or no, Firth's method adds a half to each cell.
    (a, b), (d, e) = pd.crosstab(table["sign"], table["ill"]).to_numpy() + 0.5
    assert sign["crude_ratio"] == pytest.approx(a * e / (b * d), rel=1e-4)


def test_copied_rows_do_not_sharpen_firths_intervals():
    table = separated()
    once, thrice = (odds_ratios(cohort_of(pd.concat([table] * n))) for n in (1, 3))
    assert thrice["low"]["age"] == pytest.approx(once["low"]["age"], abs=0.005)
    assert thrice["low"]["sign"] < 2 * once["low"]["sign"]


def test_firth_with_gaps_keeps_intervals_and_p_in_step():
    table = with_gaps(patients()).assign(sign=separated(300)["sign"])
    result = fit_odds_ratios(cohort_of(table))
    found = result.table
    assert (result.method, result.imputations) == ("Firth", 20)
    assert ((found["low"] < found["ratio"]) & (found["ratio"] < found["high"])).all()
    assert ((found["p"] < 0.05) == ((found["low"] > 1) | (found["high"] < 1))).all()
    assert found["low"]["sign"] > 1


@pytest.mark.parametrize("gaps", [False, True])
def test_collinear_and_constant_terms_are_explained(gaps):
    table = patients().assign(months=lambda t: (12 * t["age"]).round(1), ward=3.0)
    if gaps:
        table.loc[::5, "months"] = np.nan
    result = fit_odds_ratios(cohort_of(table), [*FEATURES, "months", "ward"])
    found = result.table
    assert found.index[found["ratio"].isna()].tolist() == ["age", "months", "ward"]
    assert "follows from “months”" in found["note"]["age"]
    assert "never varies" in found["note"]["ward"]
    assert "“age” and “months” cannot be told apart" in result.cautions[0]
    expected = their_table(smf.logit(FORMULA, table).fit(disp=0)).drop("age")
    np.testing.assert_allclose(found.loc[expected.index, ADJUSTED], expected, rtol=2e-3)


def test_too_few_events_leave_only_crude_ratios():
    result = fit_odds_ratios(cohort_of(noise(0, 40, 50)))
    assert result.table["ratio"].isna().all()
    assert result.table["crude_ratio"].notna().all()
    assert "50 terms would need at least 100 patients" in result.cautions[0]
    assert result.method == ""


def test_a_step_beyond_the_data_is_never_infinite():
    table = patients().assign(marker=lambda t: t["marker"] / 1e5)
    marker = odds_ratios(cohort_of(table)).loc["marker"]
    assert np.isnan(marker["ratio"])
    assert marker["p"] < 0.001
    assert "Try 5e-06" in marker["note"]


@pytest.mark.parametrize("seed", range(30))
def test_small_untidy_tables_give_sound_figures_or_reasons(seed):
    random = np.random.default_rng(seed)
    table = patients(seed, int(random.integers(16, 70)), int(random.integers(1, 3)))
    table["rare"] = random.choice(list("abcd"), len(table), p=[0.85, 0.09, 0.03, 0.03])
    table["sign"] = table["ill"] * random.integers(0, 2, len(table))
    table["twin"] = table["smoker"]
    names = random.choice([*FEATURES, "rare", "sign", "twin"], 3, replace=False).tolist()
    for name in names[1:]:
        table[name] = table[name].mask(random.random(len(table)) < random.choice([0, 0.2, 0.9]))
    found = odds_ratios(cohort_of(table), names, complete_cases=seed % 5 == 0)
    for columns in (ADJUSTED, CRUDE):
        ratio, low, high, p = found[columns].dropna().to_numpy().T
        assert ((low > 0) & (low < ratio) & (ratio < high) & np.isfinite(high)).all()
        assert ((p >= 0) & (p <= 1)).all()
        assert (found["note"][found[columns[0]].isna()] != "").all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"features": ["height"]}, "no column “height”"),
        ({"features": ["id"]}, "“id” is not among the features"),
        ({"features": []}, "No feature is chosen"),
        ({"steps": {"age": 0}}, "above 0"),
        ({"steps": {"smoker": 2}}, "holds categories"),
        ({"steps": 10}, "dictionary"),
        ({"references": {"smoker": "pipe"}}, "“pipe” in “smoker”"),
        ({"references": {"age": 60}}, "holds numbers"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(c.InputError, match=message):
        odds_ratios(cohort_of(patients()), **arguments)

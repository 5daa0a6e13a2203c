import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2, fisher_exact
from sklearn.metrics import roc_auc_score

from classifier.inference import added_value, odds_ratios, single_markers
from tests.inference.tables import FEATURES, FORMULA, cohort_of, noise, patients


def test_one_patient_with_a_rare_finding_proves_nothing():
    first = np.arange(400) == 0
    table = noise(0, 400, 1).assign(
        ill=np.arange(400) < 30,
        flag=first.astype(int),
        years=first * 7.5,
        word=np.where(first, "rare", "usual"),
    )
    found = single_markers(cohort_of(table))["p"]
    exact = fisher_exact(pd.crosstab(first, table["ill"])).pvalue
    assert found[["flag", "years"]].tolist() == pytest.approx([exact] * 2)
    assert found["word"] == pytest.approx(exact, abs=0.015)


def test_rare_mutations_that_mean_nothing_are_not_discovered():
    table = (noise(0, 300, 1500) > 2.4).astype(int).assign(ill=np.arange(300) < 15)
    assert single_markers(cohort_of(table))["fdr"].min() > 0.05


def test_categories_are_also_tested_together():
    table = patients()
    found = odds_ratios(cohort_of(table), FEATURES)
    full, rest = (smf.logit(f, table).fit(disp=0) for f in (FORMULA, FORMULA.rpartition("+")[0]))
    expected = chi2.sf(2 * (full.llf - rest.llf), 2)
    assert found["overall_p"]["smoker: former"] == pytest.approx(expected, rel=1e-4)
    assert found["overall_p"]["age"] == found["p"]["age"]


def test_a_count_never_gets_a_fraction_as_its_step():
    table = patients().assign(births=np.arange(300) // 140 // 2 * 2, weight=lambda t: t["age"])
    steps = odds_ratios(cohort_of(table), ["births", "weight"], steps="auto")["step"]
    assert steps.tolist() == [1, 5]


def with_test(table):
    return cohort_of(table, ["age", "marker"], current_test="today")


def test_todays_test_is_judged_in_its_own_numbers_or_words():
    table = patients().assign(today=lambda t: 50 - t["marker"] - t["noise"])
    found = single_markers(with_test(table), ["today"]).iloc[0]
    assert found["auc"] == pytest.approx(roc_auc_score(table["ill"], -table["today"]))
    assert found["direction"] == "lower"
    assert 48 < found["cutoff"] < 52
    table["today"] = np.where(table["today"] < 50, "abnormal", "normal")
    assert single_markers(with_test(table), ["today"])["flagged"].item() == "abnormal"


def test_value_is_added_to_todays_test_only_where_it_was_done():
    table = patients().assign(today=lambda t: t["marker"] + t["noise"])
    table.loc[::3, "today"] = np.nan
    found = added_value(with_test(table), ["today"], ["age"])
    full, usual = (smf.logit(f, table).fit(disp=0) for f in ("ill ~ today + age", "ill ~ today"))
    assert found.chi_squared == pytest.approx(2 * (full.llf - usual.llf), rel=1e-5)
    assert "leaves out 100 rows without “today”" in found.sentence

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, mannwhitneyu, norm
from sklearn.metrics import roc_auc_score, roc_curve
from statsmodels.stats.multitest import multipletests

import classifier as c
from classifier.data.split import make_folds
from classifier.inference import (
    compare_markers,
    delong,
    marker_roc,
    single_markers,
    standardised_differences,
)
from tests.inference.tables import cohort_of, noise, patients


@pytest.fixture
def table():
    table = patients().assign(age=lambda t: t["age"].round(), marker=lambda t: -t["marker"])
    table.loc[::9, "marker"] = table.loc[::13, "smoker"] = np.nan
    return table


def test_auc_p_and_false_discoveries(table):
    found = single_markers(cohort_of(table))
    for name, side, direction in (("age", 1, "higher"), ("marker", -1, "lower")):
        values, ill = table[[name, "ill"]].dropna().to_numpy().T
        row = found.loc[name]
        assert (row["direction"], row["rows"]) == (direction, len(values))
        assert row["low"] < row["auc"] == pytest.approx(roc_auc_score(ill, side * values))
        test = mannwhitneyu(values[ill == 1], values[ill == 0], use_continuity=False)
        assert np.isclose(row["p"], test.pvalue, atol=0)
        alarms, sensitivity, _ = roc_curve(ill, side * values)
        flagged = side * values >= side * row["cutoff"]
        youden = flagged[ill == 1].mean() - flagged[ill == 0].mean()
        assert youden == pytest.approx((sensitivity - alarms).max())
    counts = pd.crosstab(table["smoker"], table["ill"])
    assert found["p"]["smoker"] == pytest.approx(chi2_contingency(counts).pvalue)
    assert found["flagged"]["smoker"] == "current"
    np.testing.assert_allclose(found["fdr"], multipletests(found["p"], method="fdr_bh")[1])


@pytest.mark.parametrize("wanted", [0.9, 1])
def test_the_cutoff_for_a_sensitivity_is_chosen_inside_the_folds(wanted):
    table = patients()
    cohort, values, ill = cohort_of(table), table["marker"].to_numpy(), table["ill"].to_numpy() == 1

    def cutoff(rows):
        _, sensitivity, thresholds = roc_curve(ill[rows], values[rows], drop_intermediate=False)
        place = np.argmax(sensitivity >= wanted)
        return thresholds[place : place + 2].mean()

    calls = np.empty((4, len(ill)))
    for repeat in range(4):
        for training, held in make_folds(cohort, cohort.usable, 5, repeat):
            calls[repeat, held] = values[held] >= cutoff(training)
    row = single_markers(cohort, sensitivity=wanted).loc["marker"]
    assert row["cutoff"] == pytest.approx(cutoff(cohort.usable))
    assert row["sensitivity"] == pytest.approx(calls[:, ill].mean())
    assert row["specificity"] == pytest.approx(1 - calls[:, ~ill].mean())
    assert row["specificity_low"] < row["specificity"] < row["specificity_high"]


@pytest.mark.parametrize("copies", [1, 3])
def test_noise_is_not_flattered(copies):
    table = noise(0, 80, 1000).assign(id=[f"P{number}" for number in range(80)])
    found = single_markers(cohort_of(pd.concat([table] * copies)))
    assert (found["sensitivity"] + found["specificity"]).mean() == pytest.approx(1, abs=0.02)
    assert 0.03 < (found["p"] < 0.05).mean() < 0.07
    assert 0.03 < (found["low"] > 0.5).mean() < 0.07
    assert found["fdr"].min() > 0.05


def test_many_categories_are_scored_out_of_fold():
    table = patients(size=200, visits=3)
    table["ward"] = np.repeat([f"ward {number % 70}" for number in range(200)], 3)
    ward = single_markers(cohort_of(table, categorical=["ward"])).loc["ward"]
    assert roc_auc_score(table["ill"], table.groupby("ward")["ill"].transform("mean")) > 0.75
    assert ward["low"] < 0.5
    assert ward["p"] > 0.05


def test_yes_or_no_constants_and_empty_columns(table):
    table["sign"] = np.where(table.index % 5 == 0, table["ill"], 1 - table["ill"])
    table["ward"], table["late"] = 1.0, table["age"].where(table["ill"] == 1)
    found = single_markers(cohort_of(table))
    assert found.loc["sign", ["flagged", "cutoff", "direction"]].tolist() == ["no", 0, "lower"]
    assert found["sensitivity"]["sign"] == pytest.approx(
        1 - table["sign"][table["ill"] == 1].mean()
    )
    assert found.loc[["ward", "late"], ["auc", "cutoff", "p", "fdr"]].isna().all(axis=None)
    assert "never varies" in found["note"]["ward"]
    assert "Too few" in found["note"]["late"]


@pytest.mark.parametrize("name", ["age", "marker", "smoker"])
def test_the_area_under_the_curve_is_the_auc(table, name):
    cohort = cohort_of(table)
    points = marker_roc(cohort, name)
    area = np.trapezoid(points["sensitivity"], points["false_alarms"])
    assert area == pytest.approx(single_markers(cohort)["auc"][name], abs=0.005)


def test_delong_against_all_pairs(table):
    known = table.dropna(subset="marker")
    ill = known["ill"].to_numpy() == 1
    wins = [
        (np.sign(scores[ill][:, None] - scores[~ill]) + 1) / 2
        for scores in (-known["marker"].to_numpy(), known["age"].to_numpy())
    ]
    gain = wins[0] - wins[1]
    error = np.sqrt(sum(gain.mean(axis).var(ddof=1) / gain.shape[1 - axis] for axis in (0, 1)))
    for result in (
        compare_markers(cohort_of(table), "marker", "age"),
        delong(-table["marker"], table["age"], table["ill"]),
    ):
        assert (result.first.value, result.rows) == (pytest.approx(wins[0].mean()), len(known))
        assert result.difference.low == pytest.approx(gain.mean() - 1.959964 * error)
        assert result.p == pytest.approx(2 * norm.sf(abs(gain.mean()) / error))


def test_copied_rows_do_not_sharpen_delong(table):
    once, thrice = (
        delong(each["noise"], each["age"], each["ill"], each["id"]).difference
        for each in (table, pd.concat([table] * 3))
    )
    assert thrice.low == pytest.approx(once.low, abs=0.001)
    assert delong(table["age"], 2 * table["age"], table["ill"]).p == 1


def test_standardised_differences(table):
    found = standardised_differences(cohort_of(table), ["marker", "treated", "smoker"])
    by_class = table.groupby("ill")
    marker, share = by_class["marker"], by_class["treated"].mean()
    assert found["marker"] == pytest.approx(marker.mean().diff()[1] / marker.var().mean() ** 0.5)
    assert found["treated"] == pytest.approx(share.diff()[1] / (share * (1 - share)).mean() ** 0.5)
    well, ill = pd.crosstab(table["ill"], table["smoker"], normalize="index").to_numpy()[:, 1:]
    spread = sum(np.diag(shares) - np.outer(shares, shares) for shares in (well, ill)) / 2
    assert found["smoker"] ** 2 == pytest.approx((ill - well) @ np.linalg.solve(spread, ill - well))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda cohort: single_markers(cohort, sensitivity=90), "between 0 and 1"),
        (lambda cohort: single_markers(cohort.narrowed(("age",))), "would flatter"),
        (lambda cohort: compare_markers(cohort, "age", "Age"), "two different"),
        (lambda cohort: marker_roc(cohort, "height"), "no column"),
        (lambda cohort: delong([1, 2], [1, 2], [0, 1, 1]), "one entry for each row"),
        (lambda cohort: delong([1, 2], [1, 2], [1, 2]), "must be 1 or true"),
        (lambda cohort: delong([1, 2], [2, 1], [1, 1]), "at least 2 patients"),
    ],
)
def test_bad_arguments(table, call, message):
    with pytest.raises(c.InputError, match=message):
        call(cohort_of(table))

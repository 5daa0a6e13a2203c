import io

import msgspec
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score

from classifier.blocks import Heading, Table
from classifier.study.choices import Choices
from classifier.study.predictor_choices import PredictorChoices, Trial
from classifier.views import export, markers, markup, odds, predictors
from tests.inference.tables import FEATURES, FORMULA, cohort_of, noise, patients

NONE = PredictorChoices()


def written(cohort, **chosen):
    choices = Choices(predictors=PredictorChoices(**chosen))
    return markup.render(*predictors.analyses(cohort, choices).results)


def test_the_sentence_table_and_spreadsheet_give_statsmodels_ratio():
    table = patients()
    cohort = cohort_of(table, FEATURES, units={"marker": "ng/mL"})
    found = odds.find(cohort, PredictorChoices(steps={"marker": 2}), 0)
    fit = smf.logit(FORMULA, table).fit(disp=0)
    expected = np.exp(2 * np.array([fit.params["marker"], *fit.conf_int().loc["marker"]]))
    text = "{:.2f} ({:.2f} to {:.1f})".format(*expected)
    assert odds.answer(found).startswith("With the others held fixed, 2 of 4 findings are clearly")
    assert f"For “marker”, per 2 ng/mL, the odds are multiplied by {text}." in odds.answer(found)
    cells = next(odds.table(found)).cells
    assert cells["Adjusted odds ratio\n95% interval"]["marker\nper 2 ng/mL"] == text
    sheet = pd.read_csv(io.BytesIO(export.to_csv(odds.spreadsheet(found))), index_col=0)
    assert sheet["Adjusted odds ratio"]["marker"] == pytest.approx(expected[0])


def test_the_answer_does_not_depend_on_the_reference_or_the_order_of_picking():
    table = patients()
    table.loc[::7, "age"] = table.loc[::9, "smoker"] = np.nan
    cohort = cohort_of(table)
    first, second = (
        odds.find(cohort, PredictorChoices(adjusted=names).within(cohort), 0).ratios.table
        for names in (("age", "smoker"), ("smoker", "age"))
    )
    pd.testing.assert_frame_equal(first, second)
    cohort = cohort_of(patients())
    first, second = (
        odds.find(cohort, PredictorChoices(references={"smoker": name}), 0).evidence
        for name in ("never", "current")
    )
    pd.testing.assert_frame_equal(first, second, rtol=1e-4)


@pytest.mark.parametrize("columns", [8, 40, 300])
def test_noise_is_seldom_called_linked(columns):
    answers = [
        odds.answer(odds.find(cohort_of(noise(s, 100, columns)), NONE, 0)) for s in range(12)
    ]
    assert sum(f"none of {columns} findings is clearly" in text for text in answers) >= 10


def test_one_patient_makes_no_finding_clear():
    table = noise(0, 2000, 1).assign(ill=np.arange(2000) < 60, rare=(np.arange(2000) == 0) * 1)
    found = odds.find(cohort_of(table), NONE, 0)
    assert found.ratios.table["p"]["rare"] < 0.01
    assert "none of 2 findings" in odds.answer(found)


def test_a_finding_that_another_explains_is_said_to_be_linked_alone():
    table = patients().assign(echo=lambda t: t["marker"] + t["noise"])
    found = odds.find(cohort_of(table, ["age", "marker", "echo"]), NONE, 0)
    assert "“echo” is linked alone, but not clearly beyond the rest" in odds.answer(found)


def test_too_many_findings_are_not_adjusted_until_some_are_picked():
    cohort = cohort_of(noise(0, 100, 20))
    found = odds.find(cohort, NONE, 0)
    assert odds.answer(found).startswith("Taken one at a time")
    assert "can support about 10 terms" in odds.cautions(found)[0]
    assert not any("Adjusted" in name for name in odds.spreadsheet(found))
    assert odds.find(cohort, PredictorChoices(adjusted=("gene 1", "gene 2")), 0).adjusted


def test_findings_that_repeat_each_other_are_not_adjusted():
    table = noise(0, 400, 6)
    table.iloc[:, 1:5] = table.iloc[:, 1:5] / 10 + table.iloc[:, [0]].to_numpy()
    assert odds.find(cohort_of(table), NONE, 0).unadjusted.startswith("5 of the 6 largely repeat")


def test_a_wide_table_is_screened_and_says_so():
    table = noise(0, 80, 2500)
    table["gene 2400"] += 2 * table["ill"]
    found = odds.find(cohort_of(table), NONE, 0)
    assert "1 of 2,500 findings is clearly linked to “cancer”: “gene 2400”" in odds.answer(found)
    assert "picked from 2,500, these lie too far from 1" in odds.cautions(found)[-1]
    assert odds.plot(found)[0].chart.layout.yaxis.ticktext == ("gene 2400, per 1",)


def test_the_best_marker_is_named_with_a_cutoff_in_its_unit():
    table = patients().assign(marker=lambda t: -t["marker"])
    found = markers.find(cohort_of(table, units={"marker": "g/L"}), None, 0)
    auc = roc_auc_score(table["ill"], -table["marker"])
    assert f"The best is “marker”, with an AUC of {auc:.2f}" in markers.answer(found)
    assert "g/L or less” as positive" in markers.answer(found)
    compared = markers.curves(found, ("noise", "marker"))[1].text
    assert compared.startswith("“marker” does better than “noise”")
    assert "could well be luck" in markers.answer(
        markers.find(cohort_of(noise(0, 60, 500)), None, 0)
    )


def test_a_yes_or_no_test_that_cannot_reach_the_wanted_sensitivity_says_so():
    table = noise(0, 200, 1).assign(test=lambda t: t["ill"] * (np.arange(200) >= 24))
    text = markers.answer(markers.find(cohort_of(table), 0.9, 0))
    assert "“yes” as positive finds 88% of “cancer” and clears 100%" in text
    assert "short of the 90% wanted" in text


def test_a_count_gets_a_whole_cutoff():
    table = patients().assign(nodes=lambda t: t["ill"] * 2 + np.arange(300) % 2)
    assert "“2 or more”" in markers.answer(markers.find(cohort_of(table), None, 0))


def test_the_manuscript_has_what_was_set_up():
    cohort = cohort_of(patients())

    def titles(choices):
        methods, results = predictors.analyses(cohort, choices)
        found = [block.text for block in results if isinstance(block, Heading)]
        assert len(methods) == len(found)
        return found

    assert titles(Choices()) == ["Odds ratios"]
    chosen = PredictorChoices(report_markers=True, usual=("age",), new=("marker",))
    assert titles(Choices(predictors=chosen)) == ["Odds ratios", "Each marker alone", "Added value"]


def test_a_signature_does_not_narrow_the_manuscript():
    cohort = cohort_of(patients())
    whole, narrowed = (
        next(b for b in predictors.analyses(each, Choices()).results if isinstance(b, Table)).cells
        for each in (cohort, cohort.narrowed(("age",)))
    )
    pd.testing.assert_frame_equal(whole, narrowed)


def test_choices_that_no_longer_fit_are_ignored():
    cohort = cohort_of(patients())
    stale = PredictorChoices(
        adjusted=("gone",),
        steps={"gone": 2, "smoker": 2, "treated": 3},
        references={"gone": "a", "age": "old", "smoker": "pipe"},
        markers=("gone",),
        usual=("gone",),
        new=("gone",),
    )
    found = odds.find(cohort, stale.within(cohort), 0)
    pd.testing.assert_frame_equal(found.ratios.table, odds.find(cohort, NONE, 0).ratios.table)
    assert "Added value" not in written(cohort, new=("gone",))


def test_each_set_is_on_record_once_and_survives_saving():
    chosen = PredictorChoices(steps={"age": 5}, usual=())
    for names in (("b", "a"), ("a", "b")):
        chosen = chosen.having_tried(Trial("added value", names, ("c",)))
    assert msgspec.json.decode(msgspec.json.encode(chosen), type=PredictorChoices) == chosen
    assert predictors.feature_sets(Choices(predictors=chosen)) == [
        "The value of adding “a” and “b” to “c”."
    ]


def test_tables_that_allow_little_still_give_a_section():
    table = patients(size=60).assign(empty=np.nan)
    table.loc[:1, "empty"] = 1.0, 2.0
    table.loc[::2, "age"] = table.loc[1::2, "marker"] = np.nan
    cohort = cohort_of(table)
    everything = {"report_markers": True, "markers": ("age", "marker"), "new": ("empty",)}
    text = written(cohort, adjusted=("age", "marker"), complete_cases=True, **everything)
    assert "No finding has an odds ratio" in text
    assert "Too few patients have both" in text

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests

import classifier as c
from classifier.evaluation import difference, findings, ranking
from classifier.evaluation.current import CurrentTest
from classifier.evaluation.wording import current_test_table, verdict, zone_sentence
from classifier.views import markup, performance
from tests.evaluation.made_up import judged

QUICK = c.Settings(epochs=100, trees=20, max_features="sqrt", scaling="standard")


def patients(size=3000, middle=-0.5, seed=0):
    """Who is ill, and their true log odds."""
    random = np.random.default_rng(seed)
    scores = random.normal(middle, 1.8, size)
    return random.random(size) < expit(scores), scores


def said(evaluation):
    return " ".join(verdict(evaluation))


def test_a_model_that_finds_nobody_is_not_ranked_first_for_its_accuracy():
    ill, scores = patients(middle=-5.5)
    result = judged(ill, cutoffs={"careful": logit(ill.mean())}, careful=scores, majority=scores)
    assert result.scores["accuracy"]["majority"] > result.scores["accuracy"]["careful"]
    assert "The recommended model beats the majority in net benefit." in said(result)
    assert "Most cases are missed, at the threshold in use, by the majority." in said(result)
    assert "does more good than treating everyone or nobody" in said(result)


def test_a_recommended_model_that_trails_is_said_to():
    ill, scores = patients()
    blurred = scores + np.random.default_rng(1).normal(0, 2, len(ill))
    assert "trails the sharp in AUC and net benefit" in said(
        judged(ill, blurred=blurred, sharp=scores)
    )


@pytest.mark.parametrize(("size", "words"), [(3000, "It is useless"), (16, "too few to be sure")])
def test_noise_is_called_useless(size, words):
    ill = np.arange(size) % 4 == 0
    sentences = said(judged(ill, model=np.random.default_rng(3).normal(size=size)))
    assert words in sentences
    assert "do more good" not in sentences
    assert "can be believed" not in sentences


@pytest.mark.parametrize(
    ("distort", "words"),
    [
        (lambda z: z, "can be believed"),
        (lambda z: z - 1, "cannot be believed: they are too low"),
        (lambda z: z + 1, "cannot be believed: they are too high"),
        (lambda z: 2 * z + 0.4, "cannot be believed: they are too extreme"),
        (lambda z: z / 2 - 0.1, "cannot be believed: they are too cautious"),
    ],
)
def test_what_is_wrong_with_the_risks_is_named(distort, words):
    ill, scores = patients()
    assert words in findings.trust(judged(ill, model=distort(scores)))


def test_a_bent_curve_is_caught_though_its_slope_and_intercept_are_right():
    random = np.random.default_rng(0)
    scores = random.normal(0, 1.5, 5000)
    ill = random.random(5000) < expit(scores + 0.8 * (np.abs(scores) - 1.1))
    line = sm.Logit(ill, sm.add_constant(scores)).fit(disp=False)
    assert "they are off by" in findings.trust(judged(ill, model=line.fittedvalues))


def test_right_risks_are_not_vouched_for_on_a_few_patients():
    ill, scores = patients(40)
    assert findings.believed(judged(ill, model=scores)).answer == "Unsure"


def test_the_baseline_is_that_of_the_patients_who_are_judged(wdbc):
    study = c.train(c.Cohort.from_table(wdbc[:400]), settings=QUICK)
    rest = wdbc[400:]
    ill, well = (rest[rest["diagnosis"] == name] for name in "MB")
    mostly_ill = study.validate(pd.concat([ill, well[:8]]))
    assert mostly_ill.estimates["commonest"]["accuracy"].basis == "39 of 47"
    only_well = study.validate(well)
    assert "always answering “B” would make no mistake" in said(only_well)
    assert not re.search("better|believed|good", said(only_well))
    advice, cards, *_ = performance.answer(only_well, study)
    assert (advice.tone, cards.items[0][:2]) == ("warning", ("Finds", "Unknown"))


def test_missed_classes_are_named():
    kinds = np.repeat(["common", "distinct", "hidden"], [200, 60, 20])
    values = np.random.default_rng(0).normal(size=(280, 3)) + 9 * (kinds == "distinct")[:, None]
    table = pd.DataFrame(values).add_prefix("x").assign(kind=kinds)
    result = c.cross_validate(c.Cohort.from_table(table, label="kind"), 1, 3, QUICK)
    found = result.confusion("recommended").loc["hidden", "hidden"]
    assert f"It misses most patients with “hidden” (finding {found:.0f} of 20)." in verdict(result)
    assert result.risks().filter(like="recommended").sum(axis=1).to_numpy() == pytest.approx(1)


def test_no_count_is_a_fraction_of_a_patient():
    ill, scores = patients(101)
    result = judged(ill, model=scores + np.random.default_rng(0).normal(size=(4, 101)))
    assert (result.confusion("model") % 1).any(axis=None)
    table = performance.counts(result)[0].blocks[0].cells.map(lambda cell: int(cell.split()[0]))
    assert table.sum(axis=1).tolist() == [(~ill).sum(), ill.sum()]
    basis = result.estimates["model"]["sensitivity"].basis
    assert basis.endswith(f"{table.iloc[1, 1]} of {ill.sum()}")
    assert not re.search(r"\.\d+ (of|found|wrong)", markup.render(performance.measures(result, 1)))


def test_the_middle_zone_counts_who_is_in_it_and_the_errors_left():
    risks = np.array([0.05, 0.05, 0.2, 0.3, 0.55, 0.6, 0.7, 0.9])
    result = judged([0, 1, 1, 0, 0, 1, 0, 1], model=logit(risks))
    assert result.middle_zone(0.1, 0.58) == (8, 3, 1, 1, 2, 2)
    assert zone_sentence(result, 0.1, 0.58) == (
        "3 of 8 patients (38%) have a risk from 10% to 58%, and would be tested further. Among the "
        "other 5, the recommended model misses 1 with “ill” and raises 1 false alarm; without the "
        "zone, 2 and 2."
    )
    for ends in [(0.6, 0.1), (0.1, 50), ("low", 0.5), (np.nan, 0.5)]:
        with pytest.raises(c.InputError, match="the lower first"):
            result.middle_zone(*ends)


def test_each_patients_risk_is_the_mean_over_the_repeats():
    risks = judged([0, 1], model=logit([[0.1, 0.5], [0.3, 0.9]])).risks()
    assert risks["recorded"].tolist() == ["well", "ill"]
    assert risks["recommended_risk"].tolist() == pytest.approx([0.2, 0.7])


@given(st.integers(0, 2**31))
def test_placements_give_each_folds_auc(seed):
    random = np.random.default_rng(seed)
    scores, ill, folds = (
        random.integers(0, 5, 40),
        random.random(40) < 0.3,
        random.integers(0, 4, 40),
    )
    placed = ranking.placements(scores * 1.0, ill, folds)
    for rows in (folds == fold for fold in np.unique(folds)):
        if ill[rows].all() or not ill[rows].any():
            assert np.isnan(placed[rows]).all()
        else:
            auc = roc_auc_score(ill[rows], scores[rows])
            assert [placed[rows & each].mean() for each in (ill, ~ill)] == pytest.approx([auc] * 2)


def test_holms_correction_agrees_with_statsmodels():
    p = np.array([0.04, 0.001, 0.3, 0.02, 0.9])
    assert difference.holm(p) == pytest.approx(multipletests(p, method="holm")[1])


def test_paired_differences_agree_with_their_formulas():
    ill, scores = patients(400)
    other = scores + np.random.default_rng(1).normal(size=400)
    calls = (other > 0.5) * 1
    found = judged(ill, CurrentTest("t", other, calls), model=scores).contest.differences
    wins = (scores[ill, None] > scores[~ill]) * 1.0 - (other[ill, None] > other[~ill])
    delong = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)) ** 0.5
    assert (found["auc"].gain.value, found["auc"].error) == pytest.approx((wins.mean(), delong))
    ours, theirs, size = scores[ill] >= 0, calls[ill] == 1, ill.sum() + 2
    first, second = ((ours & ~theirs).sum() + 1) / size, ((~ours & theirs).sum() + 1) / size
    bonett_price = ((first + second - (first - second) ** 2) / size) ** 0.5
    assert found["sensitivity"] == pytest.approx((ours.mean(), theirs.mean(), bonett_price))
    worth = np.where(ill, 1, -ill.mean() / (~ill).mean())
    benefits = [(worth * flags).mean() for flags in (scores >= 0, calls)]
    assert found["net_benefit"][:2] == pytest.approx(benefits)


def test_rows_without_todays_test_are_left_out_of_both_sides():
    ill, scores = patients(400)
    known = np.arange(400) >= 100
    test = CurrentTest("PSA", np.where(known, ill * 1.0, np.nan), None)
    result = judged(ill, test, model=scores)
    auc = roc_auc_score(ill[known], scores[known])
    assert f"ranks patients better than the model: AUC 1.000 against {auc:.2f}" in said(result)
    assert "on the 300 rows with a result" in said(result)
    assert current_test_table(result).iloc[0, :2].tolist() == [f"{auc:.3f}", "1.000"]
    absent = replace(result, current=test._replace(scores=np.full(400, np.nan)))
    assert "too few results here to be compared" in said(absent)


def test_todays_test_is_judged_on_test_rows_in_folds_and_on_an_external_file(clinic):
    ill = clinic["diagnosis"] == "cancer"
    clinic["scan"] = np.where(ill ^ (clinic.index % 20 == 0), "positive", "negative")
    cohort = c.Cohort.from_table(clinic[:150], "diagnosis", current_test="scan")
    study = c.train(cohort, settings=QUICK)
    for result, table in [
        (study.on_test_rows, clinic),
        (c.cross_validate(cohort, 1, 3, QUICK), clinic),
        (study.validate(clinic[150:]), clinic[150:]),
    ]:
        scans = table.iloc[result.rows].query("diagnosis == 'cancer'")["scan"]
        assert result.contest.estimates["sensitivity"].value == (scans == "positive").mean()
        assert "Today's test: scan" in performance.measures(result, 1).cells
    advice = performance.answer(result, study)[0]
    assert advice.text.startswith("Today's test does better than the model.")
    assert study.validate(clinic[150:].drop(columns="scan")).contest is None


def test_the_schiller_test_finds_more_than_the_model(real_files):
    table = c.read_table(real_files / "risk_factors_cervical_cancer.csv")
    cohort = c.Cohort.from_table(table, "Biopsy", current_test="Schiller")
    result = c.cross_validate(cohort, 1, 5, QUICK)
    assert "Today's test, “Schiller”, finds more (87 of 100" in said(result)


def test_the_users_trade_off_weighs_the_net_benefit(clinic_study):
    study = clinic_study.with_thresholds({"recommended": c.Threshold(false_alarms=9)})
    assert study.on_test_rows.acting_risk == pytest.approx(0.1)
    assert "worth 9 false alarms" in said(study.on_test_rows)


def test_compares_ranking_is_set_beside_the_answer():
    ill, scores = patients(400)
    board = pd.DataFrame({"roc_auc": [0.71, 0.93]}, ["LDA", "Tree"])
    sentence = performance.beside_comparison(judged(ill, model=scores), board, "F1")
    here = roc_auc_score(ill, scores)
    assert f"“LDA” ranks first of 2 (AUC 0.71, against {here:.2f} here)" in sentence
    assert "other pipelines by F1" in sentence


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore:Generating overly")
@given(st.integers(0, 2**31), st.integers(1, 25), st.sampled_from([0, 1, 60]), st.booleans())
def test_any_few_patients_get_an_answer_without_nonsense(wdbc_study, seed, size, spread, in_folds):
    random = np.random.default_rng(seed)
    ill, calls = random.random(size) < random.random(), random.integers(-1, 2, size)
    test = CurrentTest("t", np.where(calls < 0, np.nan, calls), calls if seed % 2 else None)
    first, second = spread * random.normal(size=(2, 1 + seed % 3, size))
    result = judged(ill, test, **{wdbc_study.recommended: first, "other": second})
    if in_folds and 0 < ill.sum() < size:  # cross-validation always has both classes
        result = replace(result, folds=random.integers(0, 3, first.shape))
    advice, cards, beside, *_ = performance.answer(result, wdbc_study)
    blocks = [advice, cards, beside.blocks[-1], performance.measures(result, 1)]
    text = said(result) + markup.render(*blocks, *performance.against_current(result))
    assert not re.search(r"\b(nan|inf)\b", text + zone_sentence(result, 0.2, 0.6))

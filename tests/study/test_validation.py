from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, recall_score, roc_auc_score

import classifier as c
from benchmarks.validation import mistyped, peer_auc, peers
from classifier.compute import unwatched
from classifier.evaluation.wording import verdict
from classifier.kinds import KINDS, descent
from classifier.kinds.training import Trainer
from classifier.study.learning_curve import learning_curve
from classifier.study.mistakes import explain_held_out
from classifier.study.validation import Validation, default_effort

QUICK = c.Settings(epochs=300, trees=40)


def noise(n_patients, n_features, seed, rows_each=1):
    random = np.random.default_rng(seed)
    patients = np.repeat(np.arange(n_patients), rows_each)
    values = random.normal(size=(n_patients, n_features))[patients]
    table = pd.DataFrame(values + random.normal(0, 0.01, values.shape)).add_prefix("x")
    return table.assign(
        id=patients, diagnosis=random.permutation(np.arange(n_patients) % 2)[patients]
    )


@pytest.mark.parametrize("shape", [(100, 2000, 1), (100, 10, 5)])
def test_random_labels_give_chance(shape):
    cohorts = [c.Cohort.from_table(noise(*shape[:2], seed, shape[2])) for seed in range(4)]
    aucs = [c.cross_validate(cohort, 1, 5, QUICK).scores["auc"] for cohort in cohorts]
    assert np.abs(np.mean(aucs, axis=0) - 0.5).max() < 0.09


@pytest.mark.parametrize("n_centres", [3, 4])
def test_a_few_centres_train_or_are_refused_with_the_cause(clinic, n_centres):
    table = clinic.assign(centre=[f"H{row % n_centres}" for row in range(len(clinic))])
    cohort = c.Cohort.from_table(table, group="centre")
    if n_centres == 3:
        with pytest.raises(c.InputError, match="leaves only one to train on"):
            c.train(cohort, settings=QUICK)
    else:
        assert c.train(cohort, settings=QUICK).on_test_rows.scores.loc["equation", "auc"] > 0.6


def test_that_leak_test_would_notice_patients_on_both_sides():
    cohort = c.Cohort.from_table(noise(100, 10, 0, 5), patient_id=None)
    assert c.cross_validate(cohort, 1, 5, QUICK).scores.loc["forest", "auc"] > 0.95


def on_the_best_of_noise(seed):
    """Three of 500 features, picked by all the diagnoses, and passed off as the fewest."""
    cohort = c.Cohort.from_table(noise(80, 500, seed))
    best = cohort.features.corrwith(pd.Series(cohort.labels)).abs().nlargest(3).index
    return cohort.narrowed(tuple(best), by_fewest=True)


def test_the_fewest_features_are_selected_afresh_in_each_fold():
    def mean_auc(cohorts):
        return np.mean([c.cross_validate(each, 1, 5, QUICK).scores["auc"] for each in cohorts])

    cohorts = [on_the_best_of_noise(seed) for seed in range(3)]
    assert mean_auc(cohorts) == pytest.approx(0.5, abs=0.1)
    assert mean_auc(replace(each, candidates=None) for each in cohorts) > 0.7  # the leak avoided


def test_the_luck_of_a_selection_widens_every_interval():
    selected = c.cross_validate(on_the_best_of_noise(0), 1, 5, QUICK)
    wide, plain = (
        each.estimates["logistic"] for each in (selected, replace(selected, selects=False))
    )
    for key in ("auc", "sensitivity", "specificity", "accuracy", "brier"):
        assert wide[key].value == plain[key].value
        assert 1.1 < (wide[key].high - wide[key].low) / (plain[key].high - plain[key].low) < 1.5


def test_a_fold_may_select_fewer_features_than_the_forest_was_to_draw():
    table = noise(90, 6, 0)
    table["x0"] += 4 * table["diagnosis"]
    cohort = c.Cohort.from_table(table, features=[f"x{n}" for n in range(6)])
    cohort, settings = cohort.narrowed(("x0", "x1"), True), replace(QUICK, max_features=2)
    folds = Validation(cohort, 3, settings, 0).fit(1, unwatched)
    explanation = explain_held_out(folds, 0, 0, {}, unwatched)
    models, own = folds.models_without(0, 0, {}, unwatched)
    assert models.design.roles.features == own.roles.features == ("x0",)
    assert explanation.lead["risk"] == pytest.approx(
        folds.evaluate({}).risks()["recommended_risk"][0]
    )


def test_a_held_out_fold_shapes_nothing_that_judges_it(clinic):
    def first_fold(table):
        return (
            Validation(c.Cohort.from_table(table), 4, QUICK, 0).fit(1, lambda _: None).repeats[0][0]
        )

    fold = first_fold(clinic)
    clinic.loc[fold.rows[1:], ["age", "marker"]] *= 50
    changed = first_fold(clinic)
    assert changed.recommended == fold.recommended
    for name, output in changed.outputs.items():
        assert changed.models[name].calibration == fold.models[name].calibration
        assert output.log_odds[0] == fold.outputs[name].log_odds[0]


def test_scores_agree_with_scikit_learn_fold_by_fold(wdbc):
    result = c.cross_validate(c.Cohort.from_table(wdbc), 2, 5, QUICK)
    assert result.scores.index.tolist() == [
        *c.train(c.Cohort.from_table(wdbc), None, QUICK).models,
        "recommended",
    ]
    for name in result.scores.index:
        called, log_odds = result.predictions[name]
        folds = [(repeat, result.folds[repeat] == fold) for repeat in range(2) for fold in range(5)]
        auc = np.mean(
            [roc_auc_score(result.truth[rows], log_odds[repeat, rows, 0]) for repeat, rows in folds]
        )
        assert result.scores.loc[name, "auc"] == pytest.approx(auc, abs=0.001)
        assert result.scores.loc[name, "sensitivity"] == pytest.approx(
            np.mean([recall_score(result.truth, row) for row in called])
        )


def test_mistyped_values_cost_no_more_than_in_scikit_learn(wdbc):
    cohort = c.Cohort.from_table(mistyped(wdbc))
    result = c.cross_validate(cohort, repeats=1)
    for name, peer in peers().items():
        assert result.scores.loc[name, "auc"] > peer_auc(peer, cohort, result) - 0.02


def test_large_tables_get_fewer_folds(wdbc):
    assert default_effort(c.Cohort.from_table(wdbc)) == (10, 5)
    assert default_effort(c.Cohort.from_table(noise(20_000, 30, 0))) == (5, 1)


@pytest.fixture(scope="module")
def large():
    """Models trained on 3,000 patients, and 20,000 others."""
    table = noise(23_000, 6, 0)
    table["diagnosis"] = (
        table["x0"] + table["x1"] + np.random.default_rng(1).logistic(size=len(table)) > 1.5
    ) * 1
    return c.train(c.Cohort.from_table(table), c.SplitPlan(first_rows=3000))


def test_risks_are_calibrated_where_votes_are_not(large):
    scores = large.on_test_rows.scores
    assert scores["calibration_slope"].between(0.85, 1.15).all()
    assert scores["calibration_intercept"].abs().max() < 0.15
    results = large.classify(large.cohort.table)
    assert results["midpoint_votes"].mean() - results["midpoint_risk"].mean() > 0.15


def test_a_wanted_sensitivity_holds_on_new_patients(large):
    careful = large.with_thresholds(dict.fromkeys(large.models, c.Threshold(sensitivity=0.9)))
    assert careful.on_test_rows.scores["sensitivity"].min() > 0.865  # three standard errors
    assert careful.on_test_rows.scores.loc["logistic", "sensitivity"] < 0.935


def test_one_threshold_holds_everywhere(wdbc, wdbc_study):
    study = wdbc_study.with_thresholds({"forest": c.Threshold(risk=0.05)})
    results, test = study.classify(wdbc), study.split.test
    assert ((results["forest_diagnosis"] == "M") == (results["forest_risk"] >= 0.05)).all()
    assert study.on_test_rows.scores.loc["forest", "accuracy"] == accuracy_score(
        wdbc["diagnosis"][test], results["forest_diagnosis"][test]
    )
    changed = (
        results["forest_diagnosis"] != wdbc_study.classify(wdbc)["forest_diagnosis"]
    ).idxmax()
    assert study.explain(wdbc["patient ID"][changed]).verdicts.loc["forest", "diagnosis"] == "M"


def test_the_verdict_follows_the_figures(wdbc):
    cohort = c.Cohort.from_table(wdbc, features=wdbc.columns[2:12])
    study = c.train(cohort, c.SplitPlan(first_rows=338))
    ill = wdbc["diagnosis"][338:] == "M"
    flagged = study.classify(wdbc[338:])["recommended_diagnosis"] == "M"
    first = verdict(study.on_test_rows)[0]
    assert first.startswith(
        f"The recommended model, the risk equation, finds {100 * flagged[ill].mean():.0f} ("
    )
    assert f"“M”, and wrongly alarms {100 * flagged[~ill].mean():.0f} (" in first
    useless = c.cross_validate(c.Cohort.from_table(noise(100, 5, 0)), 1, 5, QUICK)
    assert "useless" in verdict(useless)[1]


def test_external_validation_and_its_subgroups(clinic):
    study, external = (
        c.train(c.Cohort.from_table(clinic[:150])),
        clinic[150:].reset_index(drop=True),
    )
    result = study.validate(external.assign(diagnosis=external["diagnosis"].str.upper()))
    right = study.classify(external)["forest_diagnosis"] == external["diagnosis"]
    assert result.scores.loc["forest", "accuracy"] == right.mean()
    assert set(result.misclassified().query("forest == 1").index) == set(external.index[~right])
    subgroups = result.by_subgroup(external["smoker"], "forest")
    expected = right.groupby(external["smoker"].fillna("(missing)")).mean().to_dict()
    assert {name: each["accuracy"].value for name, each in subgroups.items()} == expected


@pytest.mark.parametrize("dropped", [[], ["patient ID"]])
def test_training_patients_are_no_external_validation(wdbc, wdbc_study, dropped):
    with pytest.raises(c.InputError, match="who trained the models"):
        wdbc_study.validate(wdbc.drop(columns=dropped))


def test_the_sweep_equals_separate_descents(wdbc_study):
    trainer = Trainer(wdbc_study.cohort, wdbc_study.split, 0)
    settings = c.Settings(0.5, 2500, "minmax")
    table, alone = (
        descent.sweep(trainer, settings),
        KINDS["logistic"].fit(trainer, settings, unwatched),
    )
    assert table.loc[0.5, 2500].to_dict() == alone.history_.iloc[-1].to_dict()
    assert (
        table.loc[descent.best_of_sweep(table), "validation_cost"] == table["validation_cost"].min()
    )
    tested = descent.sweep(trainer, settings, on_test_rows=True).loc[0.5, 2500]
    assert tested["test_accuracy"] == alone.score(*trainer.data(trainer.split.test))


def test_the_learning_curve_rises_with_more_patients():
    table = noise(600, 40, 0)
    table["diagnosis"] = (table.iloc[:, :40].sum(axis=1) > 0) * 1
    study = c.train(c.Cohort.from_table(table), settings=QUICK)
    curve = learning_curve(Trainer(study.cohort, study.split, 0), QUICK)
    assert curve.index[-1] == 432  # four fifths of the rows that are not for testing
    assert (curve.iloc[-1] > curve.iloc[0] + 0.05).all()


def test_calibrating_on_part_of_a_long_table_gives_the_risks_of_all_of_it(monkeypatch):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60_000, 3))).add_prefix("x")
    table["diagnosis"] = (table["x0"] + random.logistic(size=len(table)) > 0).astype(int)
    monkeypatch.setattr("classifier.kinds.training.MOST_CALIBRATING", 20_000)
    study = c.train(c.Cohort.from_table(table), settings=c.Settings(trees=2))
    ((learning, held_out),) = study.trainer.inner_folds
    assert len(learning) + len(held_out) == pytest.approx(20_000, abs=2)
    assert np.isin([*learning, *held_out], study.split.learning).all()
    risks = study.classify(table[:500])["logistic_risk"]
    np.testing.assert_allclose(risks, 1 / (1 + np.exp(-table["x0"][:500])), atol=0.04)

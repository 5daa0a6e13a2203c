"""Results follow from the choices, never from their history."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import classifier as c
from classifier.compute import unwatched
from classifier.data.column_choices import ColumnChoices, OpenQuestion
from classifier.data.matching import Answers
from classifier.study import mistakes
from classifier.study.choices import Adopted
from classifier.study.jobs import Jobs
from classifier.study.session import Session
from classifier.study.source import Source

QUICK = c.Settings(epochs=100, trees=10)
CLICKS = [
    ("settings", "learning_rate", [0.01, 0.2, 2.0]),
    ("settings", "epochs", [100, 300]),
    ("settings", "scaling", ["auto", "minmax"]),
    ("settings", "max_features", ["oob", 1, 2]),
    ("plan", "seed", [0, 1]),
    ("columns", "leave_out", [(), ("marker",)]),
]


def session_on(table):
    session = Session(Jobs(unwatched))
    session.source = source = Source("patients.csv", table)
    session.choose(columns=ColumnChoices.suggested(table, source.kinds), settings=QUICK)
    return session


@given(st.lists(st.sampled_from([(*at, x) for *at, values in CLICKS for x in values]), max_size=6))
@settings(max_examples=20, suppress_health_check=list(HealthCheck))
def test_any_order_of_choices_gives_the_study_that_train_gives(clinic, clicks):
    session = session_on(clinic)
    for part, name, value in clicks:
        session.study()
        session.change(part, **{name: value})
    choices = session.choices
    cohort = c.Cohort.from_table(clinic, leave_out=choices.columns.leave_out)
    assert session.study().to_bytes() == c.train(cohort, choices.plan, choices.settings).to_bytes()


def test_a_slider_refits_only_its_own_model(clinic):
    session = session_on(clinic)
    before = session.study().models
    session.change("settings", epochs=200)
    changed = [name for name, model in session.study().models.items() if model is not before[name]]
    assert changed == ["logistic"]


def test_thresholds_end_with_their_disease(clinic):
    session = session_on(clinic)
    session.choose(thresholds={"forest": c.Threshold(risk=0.1)})
    session.change("columns", leave_out=("marker",))
    assert session.study().thresholds["forest"] == c.Threshold(risk=0.1)
    session.change("columns", positive=("healthy",))
    assert "forest" not in session.study().thresholds


def test_a_signature_holds_only_for_the_split_that_it_was_selected_on(clinic):
    session = session_on(clinic)
    session.choose(adopted=Adopted(session.choices.columns, session.choices.plan, ("age",)))
    sizes = []
    for seed in (0, 1, 0):
        session.change("plan", seed=seed)
        sizes.append(len(session.study().design.roles.features))
    assert sizes == [1, 3, 1]


def test_a_test_file_is_read_as_an_external_file_is(clinic):
    session, test = session_on(clinic[:180]), clinic[180:].reset_index(drop=True)
    other = test.assign(
        age=test["age"] * 12, diagnosis=test["diagnosis"].replace("cancer", "malignant")
    )
    session.test_source = Source("test.csv", other.rename(columns=str.upper))
    with pytest.raises(OpenQuestion) as asked:
        session.study()
    assert [each.text.split()[0] for each in asked.value.questions] == ["“age”", "“diagnosis”"]
    given = {"convert": {"age": 1 / 12}, "values": {"diagnosis": {"malignant": "cancer"}}}
    session.choose(test_answers=Answers.given(**given))
    study = session.study()
    pd.testing.assert_frame_equal(study.on_test_rows.scores, study.validate(test).scores)


def test_patients_of_both_files_stay_on_one_side(clinic):
    visits = clinic.assign(id=np.arange(240) // 3 + 1)
    session = session_on(visits[:180])
    session.test_source = Source(
        "test.csv", visits.assign(age=visits["age"] + 1)[150:].reset_index(drop=True)
    )
    cohort, split = session.study().data()
    assert set(cohort.ids[split.test]) == {str(number) for number in range(61, 81)}


def test_files_that_both_count_from_one_are_asked_about(clinic):
    session = session_on(clinic[:180].assign(id=range(1, 181)))
    session.test_source = Source(
        "test.csv", clinic[180:].assign(id=range(1, 61)).reset_index(drop=True)
    )
    with pytest.raises(OpenQuestion, match="other people"):
        session.study()
    session.choose(own_test_ids=True)
    assert session.study().on_test_rows.n_patients == 60


def test_a_mistake_opens_with_the_answers_that_made_it_one(clinic):
    session = session_on(clinic)
    session.choose(folds=3, repeats=3, thresholds={"forest": c.Threshold(risk=0.3)})
    evaluation = session.cross_validation()
    for row in evaluation.misclassified().index[::12]:
        repeat, _ = mistakes.typical_repeat(evaluation, row)
        seen = mistakes.explain_held_out(
            session.folds(), row, repeat, session.choices.thresholds, unwatched
        )
        assert (seen.verdicts["diagnosis"] != seen.recorded).any()
        at = np.searchsorted(evaluation.rows, row)
        for name in seen.verdicts.index:
            called, log_odds = evaluation.predictions[name][:2]
            risk = 1 / (1 + np.exp(-log_odds[repeat, at, 0]))
            assert seen.verdict(name) == (
                evaluation.classes[called[repeat, at]],
                pytest.approx(risk),
            )


def test_the_winner_is_an_ordinary_model_saved_as_its_recipe(clinic):
    cohort = c.Cohort.from_table(clinic)
    comparison = c.compare(cohort, 1, algorithms=["LDA"], resamplers=["random oversampling"])
    study = c.train(cohort, settings=replace(QUICK, winner=comparison.recipe()))
    study = study.with_thresholds({"winner": c.Threshold(risk=0.25)})
    results = study.classify(clinic)
    assert (results["winner_diagnosis"] == "cancer").equals(results["winner_risk"] >= 0.25)
    assert (
        results["models_agree"].tolist()
        == (results.filter(like="_diagnosis").nunique(axis=1) == 1).tolist()
    )
    assert (
        study.explain_values(clinic.iloc[0, 1:-1].dropna()).verdict("winner")[1]
        == results["winner_risk"][0]
    )
    assert study.on_test_rows.scores.loc["winner", "auc"] > 0.7
    opened = c.load(io.BytesIO(c.load(io.BytesIO(study.to_bytes())).to_bytes()))
    assert "winner" not in opened.models
    pd.testing.assert_frame_equal(opened.with_table(clinic).classify(clinic), results)


def test_looking_ahead_fits_a_repeat_that_is_used_only_under_its_own_settings(clinic):
    session, quick = Session(Jobs()), c.Settings(epochs=200, trees=10)
    session.settled = c.Cohort.from_table(clinic)
    session.choose(folds=3, repeats=2, settings=quick)
    session.look_ahead()
    first = session.jobs.latest("first repeat").result()
    assert session.folds().repeats[0][0] is first.repeats[0][0]
    session.change("settings", trees=11)
    assert session.folds_so_far() is None

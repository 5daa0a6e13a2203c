import io
from dataclasses import replace

import numpy as np
import pytest

import classifier as c
from classifier.views import predictors
from classifier.views.document import manuscript
from tests.inference.tables import noise, patients
from tests.pages.test_evaluate_page import first_mistake

VIEW = "predictors view"


def diagnosed(table):
    names = np.where(table["ill"], "malignant", "benign")
    return table.drop(columns="ill").assign(diagnosis=names)


def test_choices_change_the_figures_and_are_saved(user):
    assert "load a table" in user.go("predictors").text
    user.go("data").upload(diagnosed(patients())).go("predictors")
    assert "With the others held fixed" in user.text
    assert "never vs current" in user.set("Which", "smoker").set("Compare its", "current").text
    assert "per 3" in user.set("Which", "age").set("Give its ratio", 3.0).text
    assert "2 of 2 findings" in user.set("Findings to adjust", ["marker", "age"]).text
    user.open(VIEW, "Each marker alone").set("Choose each cutoff", "A wanted sensitivity")
    assert "found 95% of those with the disease" in user.set("Sensitivity wanted", 95).text
    user.open(VIEW, "Added value").set("What you use", ["age"]).set("What is new", ["marker"])
    assert "“marker” helps to tell “malignant” from “benign”, beyond “age”" in user.text
    assert "from a risk of 20%" in user.set("The risk at which", 20.0).text
    saved = c.load(io.BytesIO(user.space.to_bytes())).record.choices
    assert saved.predictors == user.space.choices.predictors
    assert predictors.feature_sets(saved) == [
        "Odds ratios of “age” and “marker”.",
        "The value of adding “marker” to “age”.",
    ]


def test_new_names_keep_the_choices(user):
    user.upload(diagnosed(patients())).go("predictors").set("Findings to adjust", ["smoker", "age"])
    user.set("Which", "smoker").set("Compare its", "current")
    user.go("data").open("Names and units").set("Name the codes", "smoker")
    assert "never vs daily" in user.set("“current” means", "daily").go("predictors").text
    chosen, words = user.space.choices.predictors, user.space.words()
    chosen = chosen.reworded(words, renamed := replace(words, names={"smoker": "Tobacco"}))
    user.space.choose(words=renamed, predictors=chosen)
    assert user.run().widget("Findings to adjust").value == ["age", "Tobacco"]
    assert "never vs daily" in user.text
    assert predictors.feature_sets(user.space.choices) == ["Odds ratios of “Tobacco” and “age”."]


def test_the_fewest_features_are_chosen_without_the_test_rows(user):
    table = patients().join(noise(1, 300, 6).drop(columns="ill"))
    user.upload(diagnosed(table)).go("predictors").open(VIEW, "Fewest features").click("Use th")
    whole = user.space.whole_trainer()
    features = c.fewest_features(whole.cohort, whole.split.learning).features
    assert user.space.study().design.roles.features == features
    methods = predictors.analyses(user.space.study().cohort, user.space.choices).methods
    assert "forward selection" in methods[-1]
    assert f"use a selection of {len(features)} from 11 features" in user.go("data").text
    assert "The models use this selection" in user.go("predictors").text
    assert "of 11 findings" in user.go("predictors").open(VIEW, "Odds ratios").text


@pytest.mark.parametrize("final", [False, True])
def test_a_study_of_the_fewest_features_is_cross_validated_also_once_reopened(new_user, final):
    table = diagnosed(patients().join(noise(1, 300, 6).drop(columns="ill")))
    user = new_user().upload(table).go("predictors").open(VIEW, "Fewest features").click("Use th")
    user.space.choose(repeats=1, final=final)
    figures = user.space.cross_validation().scores
    assert "on all 300 patients" in user.go("evaluate").text
    assert "select their own features" in user.text
    study = c.load(io.BytesIO(user.space.to_bytes(with_patients=True)))
    again = c.cross_validate(study.cohort, 1)
    assert again.scores.equals(figures)
    paper = manuscript(study, again).to_html()
    assert "selected afresh from all candidates" in paper
    assert "There was no cross-validation" not in paper


def test_the_form_starts_from_the_studys_features_whatever_a_fold_selected(user):
    table = diagnosed(patients().join(noise(1, 300, 6).drop(columns="ill")))
    user.upload(table)
    useless = tuple(user.space.trainer().cohort.roles.features[-2:])
    user.space.choose(
        adopted=replace(user.space.choices.in_force, signature=useless, by_fewest=True)
    )
    user.click(label := first_mistake(user.go("evaluate"))).go("patient").click("What if")
    row = user.space.trainer().cohort.ids.tolist().index(label)
    assert user.space.notes["form"] == pytest.approx(table.loc[row, list(useless)].to_dict())


def test_added_value_starts_from_todays_test(user):
    user.upload(diagnosed(patients()))
    user.space.change("columns", current_test="marker")
    user.go("predictors").open(VIEW, "Added value")
    assert "beyond “marker”" in user.set("What is new", ["age"]).text
    assert "today&#x27;s test" in user.open(VIEW, "Each marker alone").text


def test_follow_up_turns_every_tab_to_the_horizon(user):
    user.click("Or one with follow-up").go("predictors")
    assert "Hazard ratios of “relapse within 5 years”" in user.text
    assert "matters equally throughout the 5 years" in user.text
    assert "odds ratio" not in user.text.lower()
    user.set("Findings to adjust", ["grade"])
    saved = c.load(io.BytesIO(user.space.to_bytes())).record.choices
    assert predictors.feature_sets(saved) == ["Hazard ratios of “grade”."]
    assert "AUC at 5 years" in user.open(VIEW, "Each marker alone").text
    assert "AUC at 5 years" in user.open(VIEW, "Added value").set("What is new", ["grade"]).text
    assert "ridge Cox regression" in user.open(VIEW, "Fewest features").text


def test_many_classes_are_sent_to_the_data_page(user):
    table = patients().drop(columns="ill").assign(diagnosis=["eczema", "acne", "lichen"] * 100)
    user.upload(table)
    user.space.change("columns", positive=())
    assert "choose which of them count as the disease" in user.go("predictors").text

import pytest

import classifier as c


@pytest.fixture
def saved(clinic):
    cohort = c.Cohort.from_table(clinic, features=["age", "smoker"])
    study = c.train(cohort, c.SplitPlan(test=0.25, seed=4), c.Settings(0.5, 700, trees=30))
    return study.with_thresholds({"forest": c.Threshold(risk=0.2)})


def test_a_form_with_empty_fields_gives_all_three_diagnoses(user, clinic):
    user.upload(clinic).go("classify").open("classify view", "One patient")
    assert "Risk of" not in user.text
    assert user.set("age", 85.0).text.count("Risk of cancer") == 3
    assert "Missing, so imputed or abstaining: “marker” and “smoker”" in user.text


def test_what_if_starts_from_a_patient_and_shows_the_move(user, clinic):
    user.upload(clinic).go("patient").set("Patient ID", "P0001").click("What if").go("classify")
    assert user.widget("age").value == clinic["age"][1]
    assert "to healthy at" in user.set("age", 35.0).set("smoker", "never").text
    assert "Changing 2 values of patient P0001" in user.text


def test_columns_are_listed_when_extra_and_mapped_when_missing(user, clinic):
    user.upload(clinic).go("classify").upload(
        clinic.rename(columns={"age": "years"}).assign(ward=1)
    )
    assert "no column for “age”" in user.text
    assert not user.app.dataframe
    assert len(user.set("age", "years").app.dataframe[0].value) == 240
    assert "Ignored, as the models do not use it: “ward”" in user.text
    assert "cannot be used" in user.upload(b"").text
    assert len(user.app.dataframe[0].value) == 240


def test_a_model_file_classifies_at_once_and_keeps_its_figures(user, saved, clinic):
    user.go("classify").upload(saved.to_bytes(), "A model file", "models.zip").upload(clinic)
    assert user.app.dataframe[0].value.equals(saved.classify(clinic))
    assert "Random forest finds" in user.go("evaluate").text


@pytest.mark.parametrize("table_first", [False, True])
def test_the_original_table_restores_the_whole_study(user, saved, clinic, monkeypatch, table_first):
    if table_first:
        user.upload(clinic).space.study()
    user.open("Open saved models").upload(saved.to_bytes(), "A model file", "models.zip")
    if not table_first:
        user.upload(clinic)
    assert "the whole study was restored" in user.text
    assert user.go("train").widget("Epochs").value == 700
    assert user.space.study().to_bytes() == saved.to_bytes()
    assert "history_" in vars(user.space.model("logistic"))
    assert not hasattr(user.space.model("forest"), "oob_decision_function_")  # it was not retrained


def test_another_table_is_not_taken_for_the_original(user, saved, clinic):
    user.open("Open saved models").upload(saved.to_bytes(), "A model file", "models.zip")
    assert "not the model file's table" in user.upload(clinic[1:]).text
    assert "the whole study was restored" in user.upload(clinic).text


def test_a_bad_model_file_changes_nothing(example):
    example.go("data").open("Open saved models").upload(
        b"PK\x03\x04 and no more", "A model file", "models.zip"
    )
    assert "cut short, damaged or altered" in example.text
    assert "212 of 569" in example.text

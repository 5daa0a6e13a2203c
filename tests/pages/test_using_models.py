import io

import pytest

import classifier as c
from classifier.data.words import Words


@pytest.fixture
def saved(clinic):
    cohort = c.Cohort.from_table(clinic, features=["age", "smoker"])
    study = c.train(cohort, c.SplitPlan(test=0.25, seed=4), c.Settings(0.5, 700, trees=30))
    return study.with_thresholds({"forest": c.Threshold(risk=0.2)})


def test_a_form_with_empty_fields_gives_every_models_diagnosis(user, clinic):
    user.upload(clinic).go("classify").open("classify view", "One patient")
    assert "Risk of" not in user.text
    assert user.set("age", 85.0).text.count("Risk of cancer") == 4
    assert "averaged over likely values: “marker” and “smoker”" in user.text
    assert "“smoker” would tell most" in user.text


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
    shown, expected = user.app.dataframe[0].value, saved.classify(clinic)
    diagnoses = shown.filter(like="_diagnosis")
    assert diagnoses.shape[1] == len(saved.models)
    assert diagnoses.equals(expected[diagnoses.columns])
    assert (shown["forest_risk"] / 100 - expected["forest_risk"]).abs().max() <= 0.001
    assert '"label": "Risk of cancer"' in user.app.dataframe[0].proto.columns
    assert "the risk equation, finds" in user.go("evaluate").text
    assert len(user.go("data").upload(clinic).go("classify").app.dataframe[0].value) == 240


@pytest.mark.parametrize("table_first", [False, True])
def test_the_original_table_restores_the_whole_study(user, saved, clinic, monkeypatch, table_first):
    if table_first:
        user.upload(clinic).space.study()
    user.open("Open saved models").upload(saved.to_bytes(), "A model file", "models.zip")
    if not table_first:
        user.upload(clinic)
    assert "the whole study was restored" in user.text
    assert user.go("train").widget("Epochs").value == 700
    assert user.space.study().classify(clinic).equals(saved.classify(clinic))
    assert not hasattr(
        user.space.study().models["forest"], "oob_decision_function_"
    )  # not retrained


def test_another_table_is_not_taken_for_the_original(user, saved, clinic):
    user.open("Open saved models").upload(saved.to_bytes(), "A model file", "models.zip")
    assert "not the study file's own table" in user.upload(clinic[1:]).text
    assert "the whole study was restored" in user.upload(clinic).text


def test_a_bad_model_file_changes_nothing(example):
    example.go("data").open("Open saved models").upload(
        b"PK\x03\x04 and no more", "A model file", "models.zip"
    )
    assert "cut short, damaged or altered" in example.text
    assert "212 of 569" in example.text


def test_a_model_file_beside_another_table_replaces_it_on_every_page(user, saved, wdbc):
    user.upload(wdbc).open("Open saved models").upload(saved.to_bytes(), "A model file", "kept.zip")
    assert "212 of 569" in user.text
    assert "kept.zip" in user.click("Replace the study").text
    assert "holds no patients" in user.go("patient").text
    assert user.go("classify").open("classify view", "One patient").widget("smoker")


def test_every_choice_and_result_comes_back_from_one_upload(new_user, clinic):
    first = new_user().upload(clinic[:160])
    first.space.choose(folds=2, repeats=1, settings=c.Settings(trees=10))
    first.go("train").set("Epochs", 300)
    first.go("evaluate").set("Judge", "External file").upload(
        clinic[160:].assign(age=clinic["age"] * 12)
    )
    assert "seems to be in other units" in first.text
    first.widget("Multiply by").set_value(1 / 12)
    external = first.click("Convert").app.main.markdown[-1].value
    first.go("compare").click("Compare").space.jobs.latest("comparison").result()
    first.run().open("Rank differently").set("Rank by", "recall").click("Use the winner")
    board = first.go("compare").text

    second = (
        new_user()
        .open("Open saved models")
        .upload(first.space.to_bytes(True), "A model file", "s.ccstudy")
    )
    assert second.go("train").widget("Epochs").value == 300
    assert "is one of the models" in second.text
    assert (
        external.splitlines()[0]
        in second.go("evaluate").set("Judge", "External file").app.main.markdown[-1].value
    )
    assert (
        board.partition("<table")[2]
        == second.go("compare").open("Rank differently").text.partition("<table")[2]
    )


def test_external_results_survive_reopening_adding_the_table_and_saving(new_user, clinic):
    first = (
        new_user()
        .upload(clinic[:160])
        .go("evaluate")
        .set("Judge", "External file")
        .upload(clinic[160:])
    )
    second = (
        new_user()
        .open("Open saved models")
        .upload(first.space.to_bytes(), "A model file", "s.ccstudy")
    )
    again = c.load(io.BytesIO(second.upload(clinic[:160]).space.to_bytes()))
    assert [each.n_patients for each in again.saved_summaries if "External" in each.title] == [80]


def test_a_renamed_id_column_gets_a_picker_and_a_row_is_no_id(user, clinic):
    user.upload(clinic).go("classify").upload(clinic[104:].rename(columns={"id": "MRN"}))
    assert "Row 1 of the table" in user.text
    assert "Patient P0104" in user.set("Patient ID column", "MRN").text


def test_a_headerless_file_always_shows_its_matching(user, wdbc):
    user.upload(wdbc.to_csv(index=False, header=False).encode()).go("classify")
    user.upload(wdbc.iloc[:30, 2:].to_csv(index=False, header=False).encode())
    assert "matched by position" in user.text
    assert len(user.app.dataframe[0].value) == 30
    user.upload(wdbc.iloc[:30, :1:-1].to_csv(index=False, header=False).encode())
    assert not user.app.dataframe
    assert len(user.click("This matching is right").app.dataframe[0].value) == 30


def test_unticking_cross_validation_takes_it_out_of_the_report(user, clinic):
    user.upload(clinic).space.choose(folds=3, repeats=1)
    assert "3-fold cross-validation" in user.go("report").run().text
    assert "3-fold cross-validation" not in user.set("Cross-validate for", False).text


def test_codes_are_translated_all_at_once_or_not_at_all(user, clinic):
    table = clinic.assign(smoker=(clinic["smoker"] == "current").astype(int))
    user.upload(table).go("classify").upload(table)
    right = user.app.dataframe[0].value
    user.upload(table.assign(smoker=table["smoker"] + 1)).widget("“2” means").set_value("1")
    assert "Say what every code means" in user.click("Translate").text
    assert not user.app.dataframe
    user.widget("“1” means").set_value("0")
    assert user.click("Translate").app.dataframe[0].value.equals(right)


def test_confirming_all_numbers_turns_no_spelling_into_a_gap(user, wdbc):
    table = wdbc.iloc[:, :7].assign(side=["left", "right", "left"] * 189 + ["left"] * 2)
    user.upload(table).go("classify")
    user.upload(table.replace({"left": "L"}).assign(**table.iloc[:, 2:7].mul(1000)))
    assert "“side” holds “L”" in user.click("The numbers in all 5 columns").text
    assert not user.app.dataframe
    assert "never saw counts as not measured" in user.click("Count these cells").text


@pytest.mark.parametrize("with_patients", [False, True])
def test_a_renamed_study_with_a_test_file_comes_back_whole(new_user, clinic, with_patients):
    def add_test_file(user):
        user.open("Training, validation and test patients").set(
            "How to split", "A separate test file"
        )
        return user.upload(clinic[180:], "Test file")

    first = add_test_file(new_user().upload(clinic[:180]))
    first.space.choose(words=Words({"age": "Years"}, values={"diagnosis": {"cancer": "ill"}}))
    before = first.run().space.study().classify(clinic)
    assert first.space.is_ready()
    second = new_user().open("Open saved models")
    second.upload(first.space.to_bytes(with_patients), "A model file", "s.ccstudy")
    if not with_patients:
        assert "also had a separate test file" in second.upload(clinic[:180]).text
        add_test_file(second)
    assert "180 rows train the models and 60 test them" in second.text
    assert second.space.is_saved_split()
    assert second.space.study().classify(clinic).equals(before)

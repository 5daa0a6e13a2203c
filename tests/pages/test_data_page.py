import io

import numpy as np
import pandas as pd
import pytest

from classifier import Cohort
from classifier.ui.panels.overview import whole_table_one

SPLIT = "Training, validation and test patients"


def test_an_unclear_coding_is_asked_before_training(user, clinic):
    user.upload(clinic.replace({"cancer": 2, "healthy": 4}))
    assert "Say which class of “diagnosis” is the disease" in user.text
    assert "not ready yet" in user.go("train").text
    assert "are 2, taken as the disease" in user.go("data").set("Disease class", "2").text


def test_many_classes_can_be_merged_or_kept(user, clinic):
    user.upload(clinic.assign(diagnosis=np.arange(240) % 3))
    assert "160 of 240 are 1 or 2" in user.set("Disease classes", ["1", "2"]).text
    user.set("Keep all 3", True).go("train")
    assert "Feature importance" in user.open("Feature importance: what the forest leans on").charts
    assert "need two groups" in user.open("model", "Logistic regression").text
    assert "names the right class" in user.measures()
    assert "trees for class 2" in user.go("patient").text or "tree for 2" in user.text


def test_text_among_numbers_is_shown_and_decided_on(user, clinic):
    user.upload(clinic.assign(marker=["<0.5", *clinic["marker"][1:]]))
    assert "&lt;0.5" in user.text
    assert "Say what to do with the text" in user.text
    user.set("Some cells of “marker”", "number")
    assert user.space.cohort().features["marker"][0] == 0.5


def test_reading_can_be_overridden_even_after_a_refusal(user, clinic):
    turned = clinic.fillna({"smoker": "never"}).dropna().set_index("id").T.to_csv().encode()
    assert "cannot be used" in user.upload(turned).text
    user.open("Reading options").set("Patients are in columns", True)
    assert "218 rows, 5 columns" in user.text
    assert "are cancer, taken as the disease" in user.text


def test_a_separate_test_file_replaces_the_split(user, clinic):
    user.upload(clinic[:200]).open(SPLIT).set("How to split", "A separate test file")
    assert "no column for “age”" in user.upload(clinic[200:].drop(columns="age"), "Test file").text
    assert "answer the questions at the top" in user.text
    user.upload(clinic[200:].iloc[:, ::-1].rename(columns=str.upper), "Test file")
    assert "200 rows train the models and 40 test them" in user.text
    assert "on 40 patients" in user.go("evaluate").text


def test_files_that_each_number_their_rows_are_not_the_same_patients(user, clinic):
    first, second = (part.assign(id=range(len(part))) for part in (clinic[:200], clinic[200:]))
    user.upload(first).open(SPLIT).set("How to split", "A separate test file").upload(
        second, "Test file"
    )
    assert "200 rows train the models and 40 test them" in user.click("Yes, other people").text
    assert "id" not in user.space.cohort().features


def test_each_row_of_a_repeated_patient_is_shown(user, clinic):
    user.upload(clinic.replace({"P0005": "P0000"})).go("patient")
    assert f"<td>{clinic['marker'][5]}</td>" in user.set("This patient has 2 rows", 1).text


@pytest.mark.parametrize(
    ("spoil", "check"),
    [
        (lambda table: table.replace({"P0005": "P0000"}), "Repeated patients"),
        (lambda table: pd.concat([table, table[:5].assign(id=[*"abcde"])]), "Duplicate rows"),
        (lambda table: table.assign(site="A"), "Constant columns"),
        (lambda table: table.assign(rare=table["age"][:50]), "Mostly missing columns"),
        (lambda table: table.assign(age=[6000] * 3 + [*table["age"][3:]]), "Extreme values"),
        (
            lambda table: table.assign(age=[0] * 30 + [*table["age"][30:]]),
            "Zeros that may mean missing",
        ),
        (
            lambda table: table.assign(
                size=table["marker"] + 400 * (table["diagnosis"] == "cancer")
            ),
            "One feature gives the diagnosis",
        ),
    ],
)
def test_each_check_finds_its_fault_and_one_click_mends_it(user, clinic, spoil, check):
    passed = f"**{check}**: passed"
    assert passed in user.upload(clinic.assign(marker=np.arange(240) * 97 % 240 + 1.5)).text
    user.upload(spoil(clinic.assign(marker=np.arange(240) * 97 % 240 + 1.5)))
    assert passed not in user.click("Replace the study").text
    before = user.space.columns
    user.app.button(key=f"remedy {check}").click()
    assert passed in user.run().text
    next(button for button in user.app.button if str(button.key).startswith("undo")).click()
    assert user.run().space.columns == before


def test_findings_are_named_beside_the_next_step(user, clinic):
    assert "Worth a look" not in user.upload(clinic.dropna()).text
    user.upload(clinic.dropna()[:50].assign(ward=1), name="few.csv").click("Replace the study")
    assert "under **Checks** below: “Constant columns” and “Too few cases”." in user.text


def test_the_summary_agrees_with_pandas(user, clinic):
    user.upload(clinic).open("data view", "Summary by class")
    ill = clinic[clinic["diagnosis"] == "cancer"]
    assert "{1:g} ({0:g} to {2:g})".format(*ill["age"].quantile([0.25, 0.5, 0.75])) in user.text
    current = ill["smoker"].dropna() == "current"
    assert f"{current.sum()} ({current.mean():.0%})" in user.text


@pytest.mark.parametrize(
    ("view", "chart"),
    [
        ("Classes and gaps", "Missing values"),
        ("Distributions", "age, by class"),
        ("Correlations", "Rank correlations"),
    ],
)
def test_each_view_draws_its_chart(user, clinic, view, chart):
    assert chart in user.upload(clinic).open("data view", view).charts


def test_the_preview_leaves_a_column_blank_whose_first_rows_are_missing(user, clinic):
    user.upload(clinic.assign(age=clinic["age"].where(clinic.index > 5)))
    preview = next(each.proto.body for each in user.app.get("html") if "<table" in each.proto.body)
    assert preview.count("<td></td>") >= 4
    assert "nan" not in preview.lower()


def test_all_questions_stand_above_the_table_and_bar_the_way_on(user, clinic):
    ids = [f"S{row // 3}_{row % 3}" for row in range(240)]
    user.upload(
        clinic.drop(columns="diagnosis").assign(
            id=ids, sepsis=np.arange(240) % 2, pe=[0, 0, 1] * 80
        )
    )
    assert "please answer 2 questions" in user.text
    labels = [getattr(node, "label", "") for node in user.app.main]
    assert labels.index("Yes, one patient") < labels.index("Patient ID column")
    assert "See the trained models" not in labels
    assert "please answer 1 question." in user.click("Yes, it is").text
    assert "80 patients in 240 rows" in user.click("Yes, one patient").text


def test_choosing_the_disease_also_confirms_its_column(user, clinic):
    user.upload(clinic.drop(columns="diagnosis").assign(kind=[2, 4] * 120))
    assert "120 of 240 are 4" in user.set("Disease class", "4").text


def test_classes_join_the_healthy_only_when_the_user_agrees(user, clinic):
    user.upload(clinic.assign(diagnosis=["M", "B", "malignant", "pending"] * 60))
    assert "“B” and “malignant” would all count" in user.set("Disease classes", ["M"]).text
    assert "60 of 180 are M" in user.click("Yes, they are without").text
    assert "60 of 120 are M" in user.set("Classes that are no", ["pending", "malignant"]).text
    assert "60 of 180 are M" in user.set("Classes that are no", ["malignant"]).text


def test_a_leak_and_a_code_are_listed_and_can_be_overruled(user, clinic):
    size = clinic["marker"].where(clinic["diagnosis"] == "cancer")
    user.upload(clinic.assign(size=size, age=[999] * 5 + [*clinic["age"][5:]]))
    first = user.space.cohort().roles
    assert "so it is left out" in user.text
    assert "Counted as missing: 999 in “age”" in user.text
    assert "The scores will be too good" in user.click("Use it anyway").text
    assert user.click("It is a real value").space.cohort().features["age"].max() == 999
    assert user.click("Leave it out again").click("It means").space.cohort().roles == first


def test_picking_columns_does_not_erase_those_left_out(user, clinic):
    user.upload(clinic).open("Features").set("Leave out", ["marker"])
    user.set("Use only the columns", True).set("Features", ["age"])
    assert user.space.cohort().roles.features == ("age",)
    assert user.set("Use only the", False).space.cohort().roles.features == ("age", "smoker")


def test_trying_the_id_as_the_diagnosis_loses_nothing(user, clinic):
    first = user.upload(clinic).space.cohort().roles
    user.set("Diagnosis column", "id").set("Diagnosis column", "diagnosis")
    assert user.space.cohort().roles == first


def test_patients_are_included_by_values_and_by_a_range(user, clinic):
    user.upload(clinic).open("Patients to include").set("Include patients by", ["smoker", "age"])
    user.set("Only patients whose", ["never", "current"]).set("“age” at least", 55)
    wanted = clinic["smoker"].isin(["never", "current"]) & (clinic["age"] >= 55)
    assert user.space.cohort().usable.tolist() == np.flatnonzero(wanted).tolist()
    assert len(user.set("Include patients by", []).space.cohort().usable) == 240


def test_table_one_is_downloaded_whole(wdbc):
    wide = pd.concat([wdbc, wdbc.iloc[:, 2:].add_suffix(" again")], axis=1)
    assert whole_table_one(Cohort.from_table(wide))["Feature"].tolist() == list(wide)[2:]


def test_the_user_adds_a_missing_code_beside_those_found(user, clinic):
    user.upload(clinic.assign(age=[999] * 5 + [55.5] * 3 + [*clinic["age"][8:]])).open("Features")
    user.widget("A code for not").set_value(55.5)
    user.widget("In these columns").set_value(["age"])
    assert "55.5 and 999 in “age”" in user.click("Count it as missing").text
    assert user.space.cohort().features["age"].isna().sum() == 8


def test_a_file_that_is_not_unicode_trains_only_once_its_letters_are_confirmed(user, clinic):
    data = clinic.rename(columns={"age": "věk"}).to_csv(index=False).encode("cp1250")
    assert "spelled right: “vìk”" in user.upload(data).text
    assert not user.app.success
    assert "vìk" in user.click("Yes, they are right").space.cohort().features
    user.upload(data).set("If not, the right", "windows-1250").click("Replace the study")
    assert "věk" in user.space.cohort().features


def test_another_sheet_and_an_unusable_file_ask_before_choices_are_lost(user, clinic, wdbc):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        clinic.to_excel(writer, sheet_name="first", index=False)
        wdbc[:80].to_excel(writer, sheet_name="second", index=False)
    user.upload(book.getvalue(), name="book.xlsx").open("More rows, and reading options")
    assert "80 rows" in user.set("Sheet", "second").text  # nothing was chosen yet
    user.set("Sheet", "first").open("Features").set("Leave out", ["age"])
    assert "You would lose what you chose" in user.set("Sheet", "second").text
    user.click("Keep the present").upload(clinic[:3])
    assert "cannot be used" in user.text
    assert "the present one would be closed" in user.text
    assert user.click("Keep the present").space.columns.leave_out == ("age",)


def test_todays_test_stands_beside_the_models_and_is_a_feature_only_on_request(user, clinic):
    smear = np.where(clinic["diagnosis"] == clinic["diagnosis"][0], "positive", "negative")
    smear[::5] = "negative"
    user.upload(clinic.assign(smear=smear)).open("Today's test, to compare with")
    assert "“smear” (today's test)" in user.set("The test or score", "smear").text
    assert "smear" not in user.space.cohort().features
    assert "smear" in user.set("Let the models use it", True).space.cohort().features
    assert "“smear”" in user.go("evaluate").text


def test_a_box_gets_its_value_although_the_run_that_first_sent_it_was_cut_short(user, wdbc):
    box = user.upload(wdbc).widget("Patient ID column").proto
    assert (box.set_value, box.raw_value) == (True, "patient ID")
    assert not user.run().widget("Patient ID column").proto.set_value  # or a drag would be undone

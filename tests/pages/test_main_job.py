import threading

import pytest

from classifier.kinds import KINDS


@pytest.fixture
def fits(monkeypatch):
    names = []
    for kind in KINDS.values():

        def counted(*arguments, name=kind.name, fit=kind.fit):
            names.append(name)
            return fit(*arguments)

        monkeypatch.setattr(kind, "fit", counted)
    return names


@pytest.mark.parametrize("page", ["train", "evaluate", "patient", "classify", "compare", "report"])
def test_a_page_opened_too_early_says_what_to_do(user, page):
    assert "First load a table" in user.go(page).text


def test_a_slider_retrains_only_its_own_model(fits, example):
    assert sorted(fits) == sorted(example.space.study().models)
    fits.clear()
    before = example.charts["Cost by epoch"]
    assert "Previous run" not in before
    example.set("Learning rate", 0.01)
    assert "Previous run" in example.charts["Cost by epoch"]
    example.open("model", "Random forest").set("Trees", 30)
    example.go("patient").go("data").go("train")
    assert fits == ["logistic", "forest"]


def test_the_features_per_question_can_be_set_and_survive_fewer_features(example):
    example.open("model", "Random forest").set("Choose the", False).set("Features per", 25)
    assert "With 25 features drawn" in example.text
    example.go("data").open("Features").set("Use only", True).set(
        "Features", ["mean area", "mean texture"]
    )
    assert "With 2 features drawn" in example.go("train").text


def test_choices_survive_page_switches(example):
    example.set("Epochs", 700).go("patient").set("Patient ID", "9010258").go("data").go("train")
    assert example.widget("Epochs").value == 700
    assert example.go("patient").widget("Patient ID").value == "9010258"


def test_the_train_page_is_blind_to_the_test_rows(new_user, wdbc, wdbc_study):
    spoiled = wdbc.copy()
    spoiled.iloc[wdbc_study.split.test, 2:] *= 3
    users = [
        new_user().upload(table.iloc[:, :8]).go("train").open("Try many learning rates and epochs")
        for table in (wdbc, spoiled)
    ]
    for model in ("Midpoint vote", "Logistic regression", "Random forest"):
        first, second = (user.open("model", model) for user in users)
        assert (first.text, first.charts) == (second.text, second.charts)
    assert first.go("evaluate").text != second.go("evaluate").text


def test_no_old_result_outlives_its_file_or_roles(example, clinic):
    assert "with “malignant”, and" in example.measures()
    assert "with “benign”, and" in example.go("data").set("Disease class", "B").measures()
    example.go("data").upload(clinic).click("Replace the study")
    for page in ("train", "evaluate", "patient"):
        assert "“malignant”" not in example.go(page).text
        assert "mean radius" not in example.text + str(example.charts)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n3,4\n5\n", "Row 4 has 1 cell"),
        (b"age,diagnosis\n50,M\n60,M\n", "only one class"),
        (b"age,diagnosis\n50,M\n60,B\n71,B\n45,B\n", "too few to split"),
    ],
)
def test_a_bad_file_is_explained_and_the_data_stays(example, content, message):
    assert message in example.go("data").upload(content).text
    assert "212 of 569 are malignant" in example.text
    assert "55 of 57" in example.measures("Held-out test rows")


def test_an_unknown_id_offers_near_matches(example):
    example.go("patient").set("Patient ID", "9010285")
    assert "No patient has the ID “9010285”" in example.text
    assert "Recorded diagnosis" in example.click("9010258").text


def test_long_work_shows_progress_and_can_be_cancelled(example, monkeypatch):
    fit, over = KINDS["logistic"].fit, threading.Event()

    def endless(trainer, settings, progress):
        try:
            while not over.wait(0.01):
                progress(0.25)
        finally:
            over.set()

    monkeypatch.setattr(KINDS["logistic"], "fit", endless)
    monkeypatch.setattr("classifier.ui.waiting.QUIET_SECONDS", 0.5)
    assert example.set("Epochs", 900).app.get("progress")[0].proto.value == 25
    assert not example.charts
    assert "Stopped" in example.click("Cancel").text
    assert over.wait(10)
    monkeypatch.setattr(KINDS["logistic"], "fit", fit)
    monkeypatch.setattr("classifier.ui.waiting.QUIET_SECONDS", 100)
    assert "Cost by epoch" in example.click("Start again").charts


def test_users_share_nothing_and_one_changed_cell_counts(new_user, wdbc):
    edited = wdbc.copy()
    edited.iloc[0, 2] = 12.3456
    first, second = new_user().upload(wdbc).go("patient"), new_user().upload(edited).go("patient")
    assert "12.3456" in second.text
    assert "12.3456" not in first.run().text
    assert (
        "12.3456" in first.go("data").upload(edited).click("Replace the study").go("patient").text
    )


def test_a_fault_of_ours_shows_no_traceback_and_no_value(example, monkeypatch):
    monkeypatch.setattr("classifier.views.patient.glance", lambda *_: float("patient secret"))
    example.app.switch_page("pages/patient.py").run()
    assert not example.app.exception
    assert "Your data is still loaded" in example.text
    assert "secret" not in example.text


def test_every_download_has_a_name_of_its_own(monkeypatch):
    from classifier.ui import show

    names = []
    monkeypatch.setattr(
        show.st, "download_button", lambda label, make, name, *_, **__: names.append(name)
    )
    for _ in range(2):
        show.download("Results", "results.csv", bytes)
    assert len(set(names)) == 2


def test_classes_coded_as_numbers_are_not_taken_for_counts(user, clinic):
    user.upload(clinic.replace({"cancer": "1", "healthy": "0"})).go("patient")
    assert "for class 0 and " in user.text
    assert "Risk of the disease: " in user.text
    assert "Says class 1" in user.measures()


def test_train_says_what_a_rare_disease_makes_easy(user, clinic):
    user.upload(clinic.assign(diagnosis=(["cancer"] + ["healthy"] * 7) * 30)).go("train")
    assert "always answering “healthy” gets 87.5% right" in user.text


def test_no_upload_or_click_replaces_a_study_unasked(user, clinic):
    user.upload(clinic).go("train").set("Epochs", 700).go("data")
    assert "Replace “patients.csv” with “Wisconsin" in user.click("Use the example").text
    assert "of 240 are cancer" in user.click("Keep the present study").text
    user.upload(clinic[:200], name="corrected.csv").click("Replace the table, and keep my choices")
    assert "of 200 are cancer" in user.text
    assert user.go("train").widget("Epochs").value == 700


def test_another_decimal_mark_keeps_the_choices(user, clinic):
    user.upload(clinic).open("Training, validation and test patients").set(
        "How to", "The first rows train, the rest test"
    )
    user.set("Training rows", 150).open("More rows, and reading options").set("Decimal mark", ".")
    assert "150 rows train the models" in user.text


def test_a_test_file_is_asked_about_at_the_top_and_changes_no_choice(user, clinic):
    user.upload(clinic[:180]).open("Features").set("Leave out", ["marker"])
    user.open("Training, validation and test patients").set("Seed", 5).set(
        "How to", "A separate test file"
    )
    user.upload(
        clinic[180:].replace("cancer", "malignant").assign(marker="<5"), "Test file", "test.csv"
    )
    assert "holds “malignant”, but the models know only “healthy” and “cancer”" in user.text
    assert not user.app.success
    user.widget("“malignant” means").set_value("cancer")
    assert "180 rows train the models and 60 test them" in user.click("Translate").text
    assert (user.widget("Seed").value, user.widget("Leave out").value) == (5, ["marker"])


def test_the_cards_compare_like_with_like_when_the_first_rows_train(example):
    example.go("data").open("Training, validation and test patients").set(
        "How to", "The first rows train, the rest test"
    )
    assert example.go("train").text.count("right on validation rows") == len(example.space.kinds())
    assert "<strong>100.0%" not in example.text.partition("Random forest")[2][:40]

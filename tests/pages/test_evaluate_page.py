import re

import pytest

VIEW = "evaluation view"


@pytest.fixture
def evaluating(example):
    return example.go("evaluate")


def test_the_cross_validated_answer_comes_first(evaluating):
    assert (
        evaluating.app.markdown[0].value.replace("\\", "").startswith("Recommended: Risk equation.")
    )
    assert "1 × 3-fold cross-validation of these settings on all 569" in evaluating.text
    scores = evaluating.space.cross_validation().scores.loc["recommended"]
    assert f"Finds<strong>{100 * scores['sensitivity']:.0f} of 100" in evaluating.text
    assert f"alarms<strong>{100 - 100 * scores['specificity']:.0f} of 100" in evaluating.text
    assert "Enough patients?<strong>Probably" in evaluating.text
    assert list(evaluating.charts) == ["ROC curve", "Calibration curve"]
    assert "F-measure" not in evaluating.text
    assert "undefined<small>the model flags nobody" in evaluating.open(VIEW, "Measures").text
    evaluating.open(VIEW, "Answer").set("Judge", "Held-out test rows")
    assert "on 57 patients kept out of training" in evaluating.text
    assert "Too few</strong><small>21 with" in evaluating.text


def test_a_test_set_of_the_users_own_comes_first(example):
    example.space.change("plan", first_rows=338)
    assert "on 231 patients kept out of training" in example.go("evaluate").text
    assert not example.space.has_cross_validated()


def test_finishing_trains_on_everyone_and_can_be_undone(evaluating):
    evaluating.set("Judge", "Held-out test rows").click("Finish on all patients")
    assert len(evaluating.space.study().split.test) == 0
    assert evaluating.widget("Judge").options == ["Cross-validation", "External file"]
    assert "on all 569 patients" in evaluating.text
    assert len(evaluating.click("Finished on all").space.study().split.test) == 57


def test_every_chart_is_drawn(evaluating):
    options = evaluating.open(VIEW, "Charts").widget("Which charts").options
    titles = [title for topic in options for title in evaluating.set("Which charts", topic).charts]
    assert [title.split()[0] for title in titles] == [
        "ROC",
        "Precision",
        "Calibration",
        "Decision",
        *["Risk"] * 4,
    ]


def test_subgroups_of_a_number_are_its_quarters(evaluating):
    assert (
        evaluating.open(VIEW, "Subgroups").set("Subgroups of", "mean area").text.count("up to") == 3
    )


def first_mistake(user):
    buttons = user.open(VIEW, "Mistakes").app.main.button
    return next(each.label for each in buttons if str(each.key).startswith("mistake"))


def test_a_mistake_is_one_click_from_its_votes(evaluating):
    evaluating.set("Judge", "Held-out test rows")
    patient = first_mistake(evaluating)
    assert evaluating.click(patient).widget("Patient ID").value == patient


def test_a_threshold_holds_on_every_page(evaluating):
    before = evaluating.text.partition("Finds<strong>")[2][:9]
    evaluating.open(VIEW, "Thresholds").set("Risk equation", "From a risk that I set")
    evaluating.app.slider(key="equation risk").set_value(0.01)
    assert "a risk of 1.0% or more" in evaluating.run().text
    assert evaluating.open(VIEW, "Answer").text.partition("Finds<strong>")[2][:9] != before
    assert "worth 99 false alarms" in evaluating.text
    results = evaluating.space.study().classify(evaluating.space.source.table)
    patient = results.query("0.01 < recommended_risk < 0.05").iloc[0]
    assert patient["recommended_diagnosis"] == "malignant"
    shown = evaluating.go("patient").set("Patient ID", patient["patient"]).text
    assert "a risk of 1.0% or more" in shown


def test_the_sweep_shows_test_rows_only_on_request(example):
    example.space.choose(repeats=1, folds=2)
    example.open("Try many learning rates and epochs")
    assert "Test accuracy" not in example.charts
    rate = example.click("Use the best").widget("Learning rate").value
    assert (
        f"at learning rate {rate:g} and {example.widget('Epochs').value:,} epochs" in example.text
    )
    example.go("evaluate").open(VIEW, "Charts")
    example.open("Many learning rates and epochs, on the test rows")
    assert "Test accuracy" not in example.charts
    assert "Test accuracy" in example.set("My settings are final", True).charts
    assert "Test accuracy" not in example.go("train").set("Epochs", 900).go("evaluate").charts


def test_sample_size_follows_its_assumption(evaluating):
    advised = re.search(r"569 to learn from; ([\d,]+) are advised", evaluating.text)[1]
    assert "There are too few" in evaluating.open(VIEW, "Enough patients?").text
    assert f"{advised} patients; 455 train these models, of 569 in all" in evaluating.text
    assert "Learning curve" in evaluating.charts
    assert "explain 80%" in evaluating.set("Assumed strength", 0.8).text


def test_an_external_file_gets_the_same_views(user, clinic):
    user.upload(clinic[:150]).space.choose(repeats=1, folds=2)
    user.go("evaluate").set("Judge", "External file")
    assert "not external" in user.upload(clinic).text
    user.upload(clinic[150:].rename(columns={"diagnosis": "truth"})).set("diagnosis", "truth")
    assert "on 90 patients from another file" in user.text
    assert "ROC curve" in user.open(VIEW, "Charts").charts
    patient = first_mistake(user)
    assert f"Patient {patient}" in user.click(patient).text
    recorded = clinic.set_index("id")["diagnosis"][patient]
    assert f"</span>{recorded}</strong>" in user.text.partition("Recorded diagnosis")[2]

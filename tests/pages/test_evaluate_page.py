import pytest

VIEW = "evaluation view"


@pytest.fixture
def evaluating(example):
    return example.go("evaluate")


def test_the_verdict_comes_first_and_both_estimates_are_named(evaluating):
    assert evaluating.app.markdown[0].value.startswith("- Midpoint vote finds 86")
    assert "on 57 patients kept out of training" in evaluating.text
    assert "undefined<small>the model flags nobody" in evaluating.text
    evaluating.space.choose(repeats=1, folds=3)
    assert (
        "1 × 3-fold cross-validation of these settings on all 569"
        in evaluating.set("Judge", "Cross-validation").text
    )


def test_every_chart_is_drawn(evaluating):
    options = evaluating.open(VIEW, "Charts").widget("Which charts").options
    titles = [title for topic in options for title in evaluating.set("Which charts", topic).charts]
    assert [title.split()[0] for title in titles] == [
        "ROC",
        "Precision",
        "Calibration,",
        "Decision",
        *["Risk"] * 3,
    ]


def test_subgroups_of_a_number_are_its_quarters(evaluating):
    assert (
        evaluating.open(VIEW, "Subgroups").set("Subgroups of", "mean area").text.count("up to") == 3
    )


def test_a_mistake_is_one_click_from_its_votes(evaluating):
    patient = evaluating.open(VIEW, "Mistakes").app.main.button[0].label
    assert evaluating.click(patient).widget("Patient ID").value == patient


def test_a_threshold_holds_on_every_page(evaluating):
    before = evaluating.text
    evaluating.open(VIEW, "Thresholds").set("Random forest", "From a risk that I set").set(
        "Risk", 0.01
    )
    assert "a risk of 1.0% or more" in evaluating.text
    assert evaluating.app.markdown[0].value not in before
    assert "at your threshold" in evaluating.go("train").text
    results = evaluating.space.study().classify(evaluating.space.source.table)
    patient = results.query("0.01 < forest_risk < 0.05")["patient"].iloc[0]
    assert (
        "Random forest says M at a risk of"
        in evaluating.go("patient").set("Patient ID", patient).text
    )


def test_the_sweep_shows_test_rows_only_on_request(example):
    example.open("Try many learning rates and epochs")
    assert "Test accuracy" not in example.charts
    rate = example.click("Use the best").widget("Learning rate").value
    assert (
        f"at learning rate {rate:g} and {example.widget('Epochs').value:,} epochs" in example.text
    )
    assert not example.go("evaluate").open(VIEW, "Sweep").charts
    assert "Test accuracy" in example.set("My settings are final", True).charts
    assert not example.go("train").set("Epochs", 900).go("evaluate").charts


def test_sample_size_follows_its_assumption(evaluating):
    assert "which is too few" in evaluating.open(VIEW, "Enough patients?").text
    assert "Learning curve" in evaluating.charts
    assert "explains 80%" in evaluating.set("Assumed strength", 0.8).text


def test_an_external_file_gets_the_same_views(user, clinic):
    user.upload(clinic[:150]).go("evaluate").set("Judge", "External file")
    assert "not external" in user.upload(clinic).text
    user.upload(clinic[150:].rename(columns={"diagnosis": "truth"})).set("diagnosis", "truth")
    assert "on 90 patients from another file" in user.text
    assert "ROC curve" in user.open(VIEW, "Charts").charts
    patient = user.open(VIEW, "Mistakes").app.main.button[1].label  # the first is Undo
    assert f"Patient {patient}" in user.click(patient).text
    recorded = clinic.set_index("id")["diagnosis"][patient]
    assert f"</span>{recorded}</strong>" in user.text.partition("Recorded diagnosis")[2]

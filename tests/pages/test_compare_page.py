import numpy as np
import pytest

from classifier.comparison.protocol import QUICK, Protocol
from classifier.data.words import Words
from classifier.ui.panels.comparing import PRESETS
from classifier.ui.panels.ranking import CHARTS
from tests.comparison.test_mlcps import PUBLISHED

VIEW = "comparison view"


@pytest.fixture(autouse=True)
def a_quicker_look(monkeypatch):
    monkeypatch.setitem(
        PRESETS, "Quick look", Protocol(("LDA", "Naive Bayes", "Dummy"), QUICK.resamplers, 3, 2)
    )


def compare(user):
    user.go("compare").click("Compare")
    assert user.go("train").space.jobs.latest("comparison").done.wait(120)
    return user.go("compare")


@pytest.fixture
def compared(example):
    return compare(example)


def test_the_quick_look_includes_our_models_and_draws_every_view(example, monkeypatch):
    monkeypatch.setitem(PRESETS, "Quick look", QUICK)
    compared = compare(example)
    assert "ranks first, with MLcps" in compared.text
    assert list(compared.charts) == ["Ranking by MLcps"]
    assert "Random forest of 100 trees<" in compared.open(VIEW, "Leaderboard").text
    assert "resampling" not in compared.text
    assert "On 455 training rows: roughly" in compared.open("Compare again").text
    assert len(compared.open(VIEW, "Feature signature").charts) == 1
    compared.open(VIEW, "More charts")
    assert len({title for name in CHARTS for title in compared.set("Chart", name).charts}) == 4
    assert compared.go("report").space.start_folds().done.wait(120)
    assert "the comparison" in compared.go("report").text


def test_a_winner_that_is_no_better_than_guessing_is_not_urged(user, clinic):
    shuffled = np.random.default_rng(0).permutation(["cancer", "healthy"] * 120)
    compare(user.upload(clinic.assign(diagnosis=shuffled)))
    assert "No pipeline clearly beats guessing" in user.app.markdown[0].value
    assert user.widget("Use the winner").proto.type == "secondary"


def test_weights_and_metrics_rank_anew_without_refitting(compared):
    job, before = compared.space.jobs.latest("comparison"), compared.app.markdown[0].value
    assert compared.open("Rank differently").set("Recall", 2.0).app.markdown[0].value != before
    assert "ranks first, with Precision" in compared.set("Rank by", "precision").text
    assert compared.space.jobs.latest("comparison") is job


def test_a_finished_comparison_outlasts_a_slip_and_a_rereading(user, clinic):
    first = compare(user.upload(clinic)).space.comparison()
    user.go("data").open("Features").set("Leave out", ["age"])
    assert "ranks first" not in user.go("compare").text
    assert "ranks first" in user.click("Go back to those choices").text
    assert "age" in user.space.cohort().features
    user.space.choose(words=Words({"age": "Age at biopsy"}))
    assert "Age at biopsy" in user.go("compare").open(VIEW, "Feature signature").text
    user.go("data").open("More rows, and reading options").set("Words such as", False)
    assert "You would lose your comparison" in user.text
    assert user.click("Keep the present").space.comparison().folds is first.folds


def test_a_signature_trains_the_models_and_is_tested_honestly(compared):
    signature, split = compared.space.comparison().signature, compared.space.trainer().split
    assert not set(compared.space.comparison().patients[1]) & {*split.test, *split.validation}
    compared.open(VIEW, "Feature signature").click("Train the models").go("evaluate")
    assert compared.space.study().models["forest"].feature_names() == list(signature)
    assert "would flatter them" in compared.set("Judge", "Cross-validation").text
    saved = compared.space.study().to_bytes()
    compared.go("data").open("Training, validation and test patients").set("Seed", 1).go("train")
    assert len(compared.space.study().design.roles.features) == 30
    assert compared.space.comparison() is None
    compared.go("data").open("Open saved models").upload(saved, "A model file", "models.zip")
    compared.click("Replace the study")
    assert "would flatter them" in compared.go("evaluate").set("Judge", "Cross-validation").text


def test_a_signature_from_all_rows_cannot_be_used(example):
    example.go("compare").open("Which rows").set("Use the validation", True)
    assert "has seen the test rows" in compare(example).open(VIEW, "Feature signature").text
    assert example.widget("Train the models").disabled
    assert example.widget("Use the winner").disabled


def test_the_winner_joins_the_classify_page(compared, wdbc):
    results = compared.click("Use the winner").go("classify").upload(wdbc).app.dataframe[0].value
    assert (results["winner_diagnosis"].str[0] == wdbc["diagnosis"].str.lower()).mean() > 0.95
    compared.open("classify view", "One patient").set("mean radius", 25.0)
    assert "Comparison&#x27;s winner<strong>" in compared.text
    assert "Comparison&#x27;s winner" in compared.measures()


def test_a_table_of_metrics_needs_no_patients(user):
    user.go("compare").open("compare view", "A table of metrics").upload(
        (PUBLISHED.T * 100).to_csv().encode()
    )
    assert "“c” ranks first of 3 models, with MLcps 2.714, 99% of the maximum" in user.text
    assert "Radar polygons" in user.charts


def rank(user, text):
    return user.go("compare").open("compare view", "A table of metrics").upload(text.encode())


def test_errors_and_seconds_are_left_out_and_the_page_says_so(user):
    rank(user, ",Model,Acc,Sens,Spec,FPR,TT (Sec)\n0,Coin,.5,.5,.5,.5,9\n1,Good,90,90,90,10,1")
    assert "“Good” ranks first of 2 models, with MLcps 1.052, 81% of the maximum" in user.text
    assert "“FPR”, since lower is better" in user.text
    assert "“TT (Sec)”, since it is a time" in user.text
    assert "Figures above 1 were read as percentages" in user.text
    assert user.widget("Metrics").options == ["Acc", "Sens", "Spec"]


def test_an_unknown_metric_is_asked_about_and_a_new_table_forgets_the_answer(user):
    text = "Model,Acc,F1,Gain\nA,.9,.9,.1\nB,.8,.8,.9"
    assert "Is higher better in “Gain”?" in rank(user, text).text
    assert "ranks first" not in user.text
    assert "“B” ranks first" in user.set("Metrics", ["Acc", "F1", "Gain"]).text
    assert "Is higher better" not in user.text
    assert "Is higher better in “Gain”?" in user.upload(text.replace(".1", ".2").encode()).text


def test_a_lead_that_rests_on_the_order_of_the_axes_is_called_a_tie(user):
    rank(user, "Model,Sensitivity,Specificity,PPV,NPV\nA,.95,.5,.95,.5\nB,.9,.9,.55,.55")
    assert "No model is clearly first: “A” and “B” each lead" in user.text
    assert "ranks first" not in user.text

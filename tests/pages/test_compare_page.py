import pytest

from tests.comparison.test_mlcps import PUBLISHED

VIEW = "comparison view"


def compare(user):
    user.go("compare").click("Compare")
    assert user.go("train").space.comparison_job().done.wait(120)
    return user.go("compare")


@pytest.fixture
def compared(example):
    return compare(example)


def test_the_quick_look_includes_our_models_and_draws_every_view(compared):
    assert "Our ID3 forest + no resampling" in compared.text
    assert "on 455 training rows: roughly" in compared.text
    for view in ("Ranking", "Radar", "Heat map", "Spread", "Nested or plain", "Feature signature"):
        assert len(compared.open(VIEW, view).charts) == 1
    assert "the comparison" in compared.go("report").text


def test_weights_and_metrics_rank_anew_without_refitting(compared):
    job, before = compared.space.comparison_job(), compared.app.markdown[0].value
    assert compared.open("Rank differently").set("Recall", 2.0).app.markdown[0].value != before
    assert "ranks first, with Precision" in compared.set("Rank by", "precision").text
    assert compared.space.comparison_job() is job


def test_a_signature_trains_the_models_and_is_tested_honestly(compared):
    signature, split = compared.space.comparison().signature, compared.space.trainer().split
    assert not set(compared.space.comparison().rows) & {*split.test, *split.validation}
    compared.open(VIEW, "Feature signature").click("Train the three models").go("evaluate")
    assert compared.space.study().models["forest"].feature_names() == list(signature)
    assert "would flatter them" in compared.set("Judge", "Cross-validation").text
    saved = compared.space.study().to_bytes()
    compared.go("data").open("Training, validation and test patients").set("Seed", 1).go("train")
    assert len(compared.space.study().design.roles.features) == 30
    assert compared.space.comparison() is None
    compared.go("data").open("Open saved models").upload(saved, "A model file", "models.zip")
    assert "would flatter them" in compared.go("evaluate").text


def test_a_signature_from_all_rows_cannot_be_used(example):
    example.go("compare").open("Which rows").set("Use the validation", True)
    assert "has seen the test rows" in compare(example).open(VIEW, "Feature signature").text
    assert not [button for button in example.app.button if "Train" in button.label]


def test_the_winner_joins_the_classify_page(compared, wdbc):
    results = compared.click("Use the winner").go("classify").upload(wdbc).app.dataframe[0].value
    assert (results["winner_diagnosis"] == wdbc["diagnosis"]).mean() > 0.95
    assert "winner says" in compared.open("classify view", "One patient").click("Fill empty").text


def test_a_table_of_metrics_needs_no_patients(user):
    user.go("compare").open("compare view", "A table of metrics").upload(
        (PUBLISHED.T * 100).to_csv().encode()
    )
    assert "“c” ranks first of 3 models, with MLcps 2.714, 99% of the maximum" in user.text
    assert "Radar polygons" in user.charts

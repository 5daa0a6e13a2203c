"""The charts of how the models learned."""

import numpy as np
import pandas as pd
import pytest

import classifier as c
from classifier.charts import training as charts
from classifier.charts.tree import draw_tree
from classifier.models.forest.description import describe_tree
from tests.charts.reading import BLUE, VERMILION, bars, cells, colours, points, titles

CLASSES = ("healthy", "cancer")
HISTORY = pd.DataFrame(
    {
        "train_cost": [0.7, 0.4, 0.2],
        "train_accuracy": [0.5, 0.8, 0.9],
        "validation_cost": [0.7, 0.5, 0.6],
        "validation_accuracy": [0.4, 0.7, 0.6],
    }
)


@pytest.mark.parametrize(
    ("measure", "axis"), [("cost", "Cost (lower is better)"), ("accuracy", "Accuracy")]
)
def test_descent_curves_keep_training_validation_and_the_previous_run_apart(measure, axis):
    figure = charts.descent_curve(HISTORY, HISTORY / 2, measure)
    assert titles(figure) == (f"{measure.capitalize()} by epoch", "Epoch", axis)
    training, validation = (HISTORY[f"{part}_{measure}"] for part in ("train", "validation"))
    assert points(figure, "Training") == ([0, 1, 2], pytest.approx(training.tolist()))
    assert points(figure, "Validation") == ([0, 1, 2], pytest.approx(validation.tolist()))
    earlier = [each.y[-1] for each in figure.data if each.name == "Previous run"]
    assert earlier == pytest.approx([training[2] / 2, validation[2] / 2])


def test_a_long_descent_is_thinned_without_losing_its_ends_or_a_zigzag():
    epochs = np.arange(6001)
    history = pd.DataFrame(dict.fromkeys(HISTORY, epochs % 2))
    x, y = points(charts.descent_curve(history, None, "cost"), "Training")
    assert (x[0], x[-1], set(y[-20:])) == (0, 6000, {0, 1})
    assert y == [epoch % 2 for epoch in x]
    assert len(x) < 300


def test_weights_point_toward_the_class_that_high_values_speak_for(ward_study):
    figure = charts.weights(ward_study.models["logistic"], CLASSES)
    assert titles(figure)[:2] == ("Weights", "← toward healthy  |  toward cancer →")
    weights = bars(figure)
    assert list(weights) == ["pressure", "iron", "shoe"]
    # For normal classes, a weight is near the distance between them in standard deviations.
    assert weights == pytest.approx({"pressure": 2.1, "iron": -0.9, "shoe": 0}, abs=0.45)
    assert (colours(figure)["pressure"], colours(figure)["iron"]) == (VERMILION, BLUE)


def test_a_patients_pushes_follow_their_own_values(ward_study):
    patient = ward_study.explain_values({"pressure": 90, "iron": 5, "shoe": 40})
    pushes = bars(charts.pushes("Pushes", patient.contributions, CLASSES))
    assert pushes["pressure"] < -1 < 1 < pushes["iron"]


def test_only_the_largest_pushes_are_drawn_and_the_title_says_so():
    values = pd.Series({f"gene {size}": size * (-1) ** size for size in range(20)})
    figure = charts.pushes("Weights", values, CLASSES)
    assert titles(figure)[0] == "Weights: the largest 15 of 20"
    assert list(bars(figure).items()) == list(values[:4:-1].items())


def test_importance_is_a_share_and_the_telling_feature_leads(ward_study):
    figure = charts.importance(ward_study.models["forest"])
    assert titles(figure)[:2] == ("Feature importance", "Share of the information gained")
    assert list(bars(figure)) == ["pressure", "iron", "shoe"]
    assert sum(bars(figure).values()) == pytest.approx(1)


def test_out_of_bag_charts_show_errors_and_star_the_setting_in_use(ward_study):
    searched, fixed = (
        c.train(ward_study.cohort, settings=c.Settings(trees=30, max_features=m)).models["forest"]
        for m in ("oob", 3)
    )
    by_trees, by_m = charts.error_by_trees(fixed), charts.error_by_features(fixed, searched)
    assert titles(by_trees)[1:] == ("Trees", "Wrong (out-of-bag)")
    assert titles(by_m)[1:] == ("Features drawn for each question", "Wrong (out-of-bag)")
    trees, errors = by_trees.data[0].x, by_trees.data[0].y
    assert trees[-1] == 30
    assert 0.12 < errors[-1] < 0.27  # the best possible rule errs on 15%, and guessing on 30%
    assert points(by_m, "In use: 3") == ([3], pytest.approx([errors[-1]]))
    tried = dict(zip(*points(by_m, "Tried"), strict=True))
    assert tried == pytest.approx(searched.oob_error_by_m_.to_dict() | {3: errors[-1]})


def test_trials_on_small_forests_are_not_passed_off_as_the_forests_error(wdbc_xy):
    forest = c.ID3Forest(quick_search=True).fit(*wdbc_xy)
    figure, wrong = (
        charts.error_by_features(forest, forest),
        forest.oob_decision_function_.argmax(axis=1) != wdbc_xy[1],
    )
    assert points(figure, f"In use: {forest.max_features_}")[1] == pytest.approx([wrong.mean()])
    assert points(figure, "Tried on small forests")[1] == pytest.approx(
        c.ID3Forest(10).fit(*wdbc_xy).oob_error_by_m_.tolist()
    )


def test_the_tally_gives_each_class_its_votes_and_colour(ward_study):
    patient = ward_study.explain_values({"pressure": 170, "iron": 8, "shoe": 40})
    figure = charts.tally(patient.forest_tally)
    assert sum(bars(figure).values()) == pytest.approx(30)
    assert bars(figure)["cancer"] > 25
    assert colours(figure) == {"healthy": BLUE, "cancer": VERMILION}


@pytest.mark.parametrize(("column", "darker"), [("train_cost", "low"), ("test_accuracy", "high")])
def test_the_sweep_has_rates_down_epochs_across_and_the_better_darker(column, darker):
    settings = pd.MultiIndex.from_product([[0.1, 2.0], [100, 300, 900]])
    figure = charts.sweep(pd.DataFrame({column: [1, 2, 3, 4, 5, 6]}, settings), column)
    title = {"train_cost": "Training cost", "test_accuracy": "Test accuracy"}[column]
    assert titles(figure) == (title, "Epochs", "Learning rate")
    assert cells(figure).loc["2.0"].to_dict() == {"100": 4, "300": 5, "900": 6}
    low, high = (int(colour[1:], 16) for _, colour in figure.data[0].colorscale)
    assert ("high" if (high < low) != figure.data[0].reversescale else "low") == darker


def test_the_learning_curve_names_each_model():
    curve = pd.DataFrame(
        {"Random forest": [0.6, 0.9], "Logistic regression": [0.7, 0.8]}, [40, 400]
    )
    figure = charts.learning_curve(curve)
    assert titles(figure) == ("Learning curve", "Training rows", "AUC")
    assert points(figure, "Random forest") == ([40, 400], [0.6, 0.9])
    assert points(figure, "Logistic regression") == ([40, 400], [0.7, 0.8])


def test_a_tree_leads_each_answer_to_its_vote():
    forest = c.ID3Forest(n_estimators=1, max_features=None, bootstrap=False)
    forest.fit(pd.DataFrame({"size": [1, 2, 3, 7, 8]}), [0, 0, 0, 1, 1])
    drawn = draw_tree(describe_tree(forest, 0, 3), CLASSES)
    assert r'0 [label="size?\nhealthy: 3 · cancer: 2"' in drawn
    assert '0 -> 1 [label="≤ 5"]' in drawn
    assert rf'1 [label="Votes healthy\nhealthy: 3", color="{BLUE}"' in drawn
    assert '0 -> 2 [label="> 5"]' in drawn
    assert rf'2 [label="Votes cancer\ncancer: 2", color="{VERMILION}"' in drawn

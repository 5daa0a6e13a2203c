"""The charts of a comparison, on a leaderboard of three."""

import pandas as pd

from classifier.charts import comparison as charts
from tests.charts.reading import bars, cells, colours, named, points, titles, trace

BOARD = pd.DataFrame(
    {
        "accuracy": [0.91, 0.81, 0.51],
        "balanced_accuracy": [0.92, 0.82, 0.52],
        "f1": [0.93, 0.83, 0.53],
        "recall": [0.94, 0.84, 0.54],
        "precision": [0.95, 0.85, 0.55],
        "average_precision": [0.96, 0.86, 0.56],
        "roc_auc": [0.97, 0.87, 0.57],
        "mlcps": [2.4, 1.9, 0.8],
        "plain_mlcps": [2.6, 2.0, 0.9],
        "tied": [True, True, False],
    },
    ["LDA", "SVM", "Dummy"],
)


def marks(figure, name):
    x, y = points(figure, name)
    return sorted(zip(named(figure.layout.yaxis, y), x, strict=True))


def test_the_ranking_stars_the_tied_and_marks_guessing():
    figure = charts.ranking(BOARD["mlcps"], BOARD["tied"], 0.8)
    assert titles(figure)[:2] == ("Ranking by MLcps", "MLcps")
    assert list(bars(figure).items()) == [("★ LDA", 2.4), ("★ SVM", 1.9), ("Dummy", 0.8)]
    assert colours(figure)["★ LDA"] == colours(figure)["★ SVM"] != colours(figure)["Dummy"]
    assert points(figure, "Guessing")[0] == [0.8, 0.8]


def test_the_radar_puts_each_metric_on_its_own_spoke():
    figure = charts.radar(BOARD[["accuracy", "f1", "precision"]])
    polygon, polar = trace(figure, "SVM"), figure.layout.polar
    assert list(polygon.theta) == [0, 120, 240, 0]
    assert list(polygon.r) == [0.81, 0.83, 0.85, 0.81]
    assert named(polar.angularaxis, polygon.theta[:3]) == ["Accuracy", "F1", "Precision (PPV)"]
    assert polar.radialaxis.range == (0, 1)


def test_the_heat_map_has_a_row_for_each_pipeline():
    table = cells(charts.metric_map(BOARD))
    assert table.shape == (3, 7)
    assert table["Recall (sensitivity)"].to_dict() == {"LDA": 0.94, "SVM": 0.84, "Dummy": 0.54}
    assert table.loc["SVM", "Balanced accuracy"] == 0.82


def test_the_spread_puts_each_repeat_beside_its_pipeline():
    repeats = pd.DataFrame({"Dummy": [0.5, 0.6], "LDA": [0.9, 1.0], "SVM": [0.7, 0.8]})
    figure = charts.spread(BOARD, repeats, "f1")
    assert titles(figure)[:2] == ("F1 in each repeat", "F1")
    assert marks(figure, "Tied with the best") == [
        ("LDA", 0.9),
        ("LDA", 1.0),
        ("SVM", 0.7),
        ("SVM", 0.8),
    ]
    assert marks(figure, "Clearly behind") == [("Dummy", 0.5), ("Dummy", 0.6)]


def test_nested_and_plain_scores_keep_their_names():
    figure = charts.nested_and_plain(BOARD)
    assert marks(figure, "Nested") == [("Dummy", 0.8), ("LDA", 2.4), ("SVM", 1.9)]
    assert marks(figure, "Plain") == [("Dummy", 0.9), ("LDA", 2.6), ("SVM", 2.0)]


def test_the_selection_stars_the_signature():
    table = pd.DataFrame({"share_of_folds": [0.9, 0.4], "in_signature": [True, False]}, ["a", "b"])
    figure = charts.selection(table)
    assert titles(figure)[1] == "Share of folds"
    assert bars(figure) == {"★ a": 0.9, "b": 0.4}

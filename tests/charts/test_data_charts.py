"""The charts of a cohort, on ten patients whose figures can be counted by eye."""

import pandas as pd
import pytest

import classifier as c
from classifier.charts import data as charts
from classifier.data import summary
from tests.charts.reading import BLUE, VERMILION, bars, cells, colours, named, points, titles, trace


@pytest.fixture(scope="module")
def cohort():
    table = pd.DataFrame(
        {
            "nodes": [1, 1, 1, 2, 2, 3, 3, 4, 4, 4],
            "reserve": [99.5, 99.5, 99.5, 20.5, 20.5, 3.5, 3.5, 0.5, 0.5, 0.5],
            "weight": [60.5, None, None, 80.5, None, 71.5, 90.5, 55.5, 66.5, 77.5],
            "smoker": ["no", "no", "no", "no", "yes", None, "no", "yes", "yes", "yes"],
            "diagnosis": ["healthy"] * 6 + ["cancer"] * 4,
        }
    )
    return c.Cohort.from_table(
        table, label="diagnosis", positive="cancer", patient_id=None, features=table.columns[:4]
    )


def test_class_balance(cohort):
    figure = charts.class_balance(cohort.class_sizes())
    assert titles(figure)[:2] == ("Rows in each class", "Rows")
    assert bars(figure) == {"healthy": 6, "cancer": 4}
    assert colours(figure) == {"healthy": BLUE, "cancer": VERMILION}


def test_missing_values_come_worst_first(cohort):
    figure = charts.missingness(summary.missing_shares(cohort))
    assert titles(figure)[:2] == ("Missing values", "Share of rows")
    assert list(bars(figure).items()) == [("weight", 0.3), ("smoker", 0.1)]
    many = charts.missingness(pd.Series(0.5, [f"gene {number}" for number in range(25)]))
    assert (titles(many)[0], len(bars(many))) == ("Missing values: the worst 20 of 25", 20)


def test_a_number_is_spread_within_each_class(cohort):
    figure = charts.distribution(summary.distribution(cohort, "nodes", cohort.usable), 2.7)
    assert titles(figure) == ("nodes, by class", "nodes", "Share of the class")
    assert points(figure, "healthy") == ([1, 2, 3, 4], pytest.approx([3 / 6, 2 / 6, 1 / 6, 0]))
    assert points(figure, "cancer") == ([1, 2, 3, 4], pytest.approx([0, 0, 1 / 4, 3 / 4]))
    assert points(figure, "Cutoff 2.7")[0] == [2.7, 2.7]
    assert trace(figure, "cancer").marker.color == VERMILION


def test_a_category_is_spread_among_those_who_have_one(cohort):
    figure = charts.distribution(summary.distribution(cohort, "smoker", cohort.usable))
    for name, smokers in (("healthy", 1 / 5), ("cancer", 3 / 4)):
        x, y = points(figure, name)
        shares = dict(zip(named(figure.layout.xaxis, x), y, strict=True))
        assert shares == pytest.approx({"yes": smokers, "no": 1 - smokers})


def test_correlations_are_of_ranks(cohort):
    figure = charts.correlations(summary.correlations(cohort, ["nodes", "reserve", "smoker"]))
    assert cells(figure).to_dict() == {
        "nodes": {"nodes": 1, "reserve": -1},
        "reserve": {"nodes": -1, "reserve": 1},
    }
    assert (figure.data[0].zmin, figure.data[0].zmax) == (-1, 1)

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier

import classifier as c
from classifier.comparison import score
from classifier.comparison.metrics import METRICS

PUBLISHED = pd.DataFrame(
    [
        [0.506, 0.512, 0.651, 0.505, 0.917, 0.916, 0.512],
        [0.938, 0.902, 0.965, 0.946, 0.986, 0.995, 0.964],
        [0.994, 0.989, 0.997, 0.995, 0.998, 1.0, 0.998],
    ],
    [*"abc"],
    list(METRICS),
)
SCORES = [1.154085, 2.504454, 2.713790]


@pytest.mark.parametrize(
    "table",
    [
        PUBLISHED,
        PUBLISHED * 100,
        PUBLISHED.sort_index(axis=1),
        PUBLISHED.set_axis(range(7), axis=1),
    ],
)
def test_published_scores(table):
    assert c.mlcps(table).tolist() == pytest.approx(SCORES, abs=1e-6)
    assert score.largest_mlcps(table) == pytest.approx(2.736410, abs=1e-6)


@pytest.mark.parametrize("weights", [{"accuracy": 0.75, "F1": 1.25}, [0.75, 1, 1.25, 1, 1, 1, 1]])
def test_published_weighted_scores(weights):
    assert c.mlcps(PUBLISHED, weights).tolist() == pytest.approx(
        [1.168150, 2.507680, 2.714080], abs=1e-6
    )


@given(st.lists(st.floats(0, 1), min_size=3, max_size=12))
def test_it_is_the_area_by_the_shoelace_formula(radii):
    corners = np.array(radii) * np.exp(2j * np.pi * np.arange(len(radii)) / len(radii))
    area = (corners.real @ np.roll(corners.imag, -1) - corners.imag @ np.roll(corners.real, -1)) / 2
    assert c.mlcps(pd.DataFrame([radii]))[0] == pytest.approx(area, abs=1e-12)


def test_a_fitted_search_is_taken(wdbc_xy):
    search = GridSearchCV(
        KNeighborsClassifier(),
        {"n_neighbors": [1, 9]},
        scoring=["roc_auc", "f1", "recall"],
        refit=False,
    ).fit(*wdbc_xy)
    a, b, d = (search.cv_results_[f"mean_test_{name}"][1] for name in search.scoring)
    assert c.mlcps(search)["n_neighbors=9"] == pytest.approx(3**0.5 / 4 * (a * b + b * d + d * a))


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    "spell", [str, "{:.1%}".format, lambda value: f"{100 * value:.1f}".replace(".", ",")]
)
def test_an_upload_in_either_orientation_and_any_spelling(turned, spell):
    cells = PUBLISHED.rename(columns=METRICS).map(spell)
    table = c.read_table(
        io.BytesIO((cells.T if turned else cells).to_csv(sep="\t").encode()), header=True
    )
    metrics = score.metrics_of_upload(table, score.has_models_in_columns(table))
    assert c.mlcps(metrics).to_dict() == pytest.approx(
        dict(zip("abc", SCORES, strict=True)), abs=1e-6
    )


@pytest.mark.parametrize(
    ("table", "weights", "message"),
    [
        (PUBLISHED.iloc[:, :2], None, "at least 3 metrics"),
        (PUBLISHED.assign(f1=[0.5, -0.1, 0.5]), None, "“f1” of “b” is -0.1. Give"),
        (PUBLISHED.assign(f1=[0.5, 0.1, None]), None, "“f1” of “c” is missing"),
        (PUBLISHED.reset_index(), None, "holds text"),
        (PUBLISHED, {"speed": 2}, "no metric “speed”"),
        (PUBLISHED, [1, -1, 1, 1, 1, 1, 1], "none of them negative"),
    ],
)
def test_bad_metrics_are_explained(table, weights, message):
    with pytest.raises(c.InputError, match=message):
        c.mlcps(table, weights)

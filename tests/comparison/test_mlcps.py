import io
from itertools import permutations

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
        PUBLISHED.set_axis([f"metric {number}" for number in range(7)], axis=1),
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
    assert c.mlcps(table).to_dict() == pytest.approx(
        dict(zip("abc", SCORES, strict=True)), abs=1e-6
    )


@pytest.mark.parametrize(
    ("table", "weights", "message"),
    [
        (PUBLISHED.iloc[:, :2], None, "at least 3 metrics"),
        (PUBLISHED.assign(f1=[0.5, -0.1, 0.5]), None, "“f1” of “b” is -0.1. Give"),
        (PUBLISHED.assign(f1=[0.5, 0.1, None]), None, "“f1” of “c” is missing"),
        (PUBLISHED.assign(f1=["0.5", "good", "0.5"]), None, "“f1” of “b” is missing, or is no"),
        (PUBLISHED.assign(f1=["50%", "150%", "5%"]), None, "“f1” of “b” is 150"),
        (PUBLISHED.assign(f1=[0.5, 1.2, 0.9]), None, "“b” is 1.2, which could be a fraction or"),
        ((100 * PUBLISHED).assign(f1=[0.8, 96, 99]), None, "“a” is 0.8, which could be"),
        (PUBLISHED.assign(model="same"), None, "“same”.* appears twice"),
        (PUBLISHED.astype(str).reset_index(drop=True), None, "No column names the models"),
        (PUBLISHED, {"speed": 2}, "no metric “speed”"),
        (PUBLISHED, [1, -1, 1, 1, 1, 1, 1], "none of them negative"),
    ],
)
def test_bad_metrics_are_explained(table, weights, message):
    with pytest.raises(c.InputError, match=message):
        c.mlcps(table, weights)


def triangle(a, b, d):
    return pytest.approx(3**0.5 / 4 * (a * b + b * d + d * a))


def read(text):
    return c.read_table(io.BytesIO(text.encode()), header=True)


@pytest.mark.parametrize(
    "text",
    [
        "Model,Accuracy,F1,Recall\nA,0.95,0.9,0.8\nB,71,65,60",
        "Model,Accuracy,F1,AUC\nA,95,90,0.8\nB,71,65,0.6",
        "Model,Accuracy,F1,AUC\nA,0.95,0.9,0.8\nB,71,65,0.6",
        "Model,Accuracy,F1,Recall\nA,95%,0.9,80 %\nB,0.71,65%,60%",
        ",Model,Accuracy,F1,Recall\n0,A,0.95,0.9,0.8\n1,B,0.71,0.65,0.6",
        "No.,Model,Accuracy,F1,Recall\n2,A,95,90,80\n1,B,71,65,60",
        ",Model,Accuracy,F1,Prec.\nlr,A,0.95,0.9,0.8\nrf,B,0.71,0.65,0.6",
        "Accuracy,F1,Recall,Classifier\n95,90,80,A\n71,65,60,B",
        "Model,Acc (mean ± SD),F1,AUC (95% CI)\nA,0.95 ± 0.02,0.9*,0.8 (0.7-0.9)\n"
        "B,0.71+/-0.1,.65,0.6 [0.5 to 0.7]",
        "Model;Accuracy;F1;Recall\nA;95,0 ± 2,1;90% (85–95);0,8\nB;71,0 ± 3,0;65% (60–70);0,6",
        ",Metric,A,B\n0,Accuracy,0.95,71\n1,F1,0.9,65\n2,Recall,0.8,60",
    ],
)
@pytest.mark.parametrize("reader", ["ours", "pandas"])
def test_a_table_as_it_is_printed_scores_as_a_clean_one(text, reader):
    separator = ";" if ";" in text else ","
    table = read(text) if reader == "ours" else pd.read_csv(io.StringIO(text), sep=separator)
    assert c.mlcps(table).to_dict() == {
        "A": triangle(0.95, 0.9, 0.8),
        "B": triangle(0.71, 0.65, 0.6),
    }


@given(st.lists(st.booleans(), min_size=3, max_size=3), st.permutations(list(METRICS)))
def test_neither_a_rows_scale_nor_the_order_of_columns_matters(in_per_cent, order):
    table = PUBLISHED.mul(np.where(in_per_cent, 100, 1), axis=0)[order]
    assert c.mlcps(table).tolist() == pytest.approx(SCORES, abs=1e-6)


@pytest.mark.parametrize("names", [["Sensitivity", "Specificity", "PPV", "NPV"], [*"wxyz"]])
def test_other_metrics_have_one_order_too_and_its_effect_is_found(names):
    rows = [[0.95, 0.5, 0.95, 0.5], [0.9, 0.9, 0.55, 0.55], [0.9, 0.5, 0.55, 0.5]]
    table = pd.DataFrame(rows, [*"ABC"], names)
    assert len({tuple(c.mlcps(table[list(order)])) for order in permutations(names)}) == 1
    assert list(score.first_in_some_order(table)) == ["A", "B"]
    assert list(score.first_in_some_order(table.drop("B"))) == ["A"]


@pytest.mark.parametrize(
    "name",
    ["FPR", "False negative rate", "RMSE", "log_loss", "Brier score", "ErrorRate", "TT (Sec)",
     "fit_time", "AUC (SD)", "std_test_f1", "N", "Unnamed: 0", "MLcps", "1 - Specificity"],
)  # fmt: skip
def test_errors_times_and_counts_never_count_as_good(name):
    with pytest.raises(c.InputError, match="cannot count toward MLcps"):
        c.mlcps(PUBLISHED.assign(**{name: 0.3}))


def test_scores_with_like_names_are_taken_and_weighed_apart():
    table = pd.DataFrame({"Macro F1": [0.5], "Weighted F1": [0.6], "1 − Brier": [1 + 1e-15]})
    assert c.mlcps(table, {"Macro F1": 2})[0] == triangle(1, 0.6, 1)


def test_models_are_named_by_number_or_by_all_that_tells_them_apart():
    scores = "0.9,0.8,0.7"
    assert list(c.mlcps(read(f"Model,Acc,F1,AUC\n3NN,{scores}\n5NN,{scores}")).index) == [
        "3NN",
        "5NN",
    ]
    twice = read(f"Model,Data,Acc,F1,AUC\nSVM,CT,{scores}\nSVM,MRI,{scores}")
    assert list(c.mlcps(twice).index) == ["SVM, CT", "SVM, MRI"]
    assert list(c.mlcps(read(f"Model,Acc,F1,AUC\n7,{scores}\n9,{scores}")).index) == ["7", "9"]

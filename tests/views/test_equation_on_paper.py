"""A reader with only the printed text gets the model's risks."""

import math
import re
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest

import classifier as c
from classifier.blocks import Figure, Paragraph, Table
from classifier.views.calculator import calculator
from classifier.views.equation import nomogram, nomogram_sheet, printed
from tests.conftest import ROOT
from tests.views.unlike_tables import TABLES, clinic, diagnosed, patients, study_of, train

SMALL = ["clinic", "curved", "coded", "followed"]


def risks(study, new):
    return study.classify(new, confirm=list(new))["equation_risk"].to_numpy()


def tables(blocks):
    return [block.cells for block in blocks if isinstance(block, Table)]


def words(blocks):
    return " ".join(block.text for block in blocks if isinstance(block, Paragraph))


def by_hand(text, table, patient):
    score = 0
    for name, (value, adds) in table.replace("−", "-", regex=True).iterrows():
        if name == "Intercept" or value == patient[name]:
            score += float(adds)
        elif limits := re.search(r"held within (\S+) and (\S+)", value):
            held = min(max(patient[name], float(limits[1])), float(limits[2]))
            x = eval(re.match("x = ([^,]+)", value)[1], {"ln": math.log, "value": held})
            formula = re.sub(r"\(([^)]+)\)₊³", r"max(\1, 0) ** 3", adds).replace("×", "*")
            score += eval(formula, {"x": x})
    formula = re.search(r" is (1 .+?)\. The score", text)[1].replace("−", "-")
    return eval(formula, {"exp": math.exp, "score": score})


@pytest.mark.parametrize("name", TABLES)
def test_the_printed_equation_gives_the_models_risks(name):
    study = study_of(name)
    new, (table,) = patients(study, 40), tables(printed(study))
    found = [by_hand(printed(study)[0].text, table, patient) for patient in new.to_dict("records")]
    assert found == pytest.approx(risks(study, new), abs=0.0003)


def pairs(text):
    return dict(each.split("\u00a0→\u00a0") for each in text.replace("−", "-").split("; "))


def points_of(listed, values):
    if values.dtype.kind not in "if":
        return values.map(listed).astype(float).to_numpy()
    return np.interp(values, [*map(float, listed)], [*map(float, listed.values())])


def read_off(blocks, new, rounding):
    chart, totals = tables(blocks)
    total = sum(
        rounding(points_of(pairs(text), new[name])) for name, text in chart.iloc[:, 0].items()
    )
    listed = {total: risk.rstrip("%") for total, risk in pairs(totals.iloc[0, 0]).items()}
    return total, points_of(listed, pd.Series(total)) / 100


@pytest.mark.parametrize("rounding", [np.round, np.asarray])
@pytest.mark.parametrize("name", SMALL)
def test_a_risk_read_off_the_points_is_within_the_stated_error(name, rounding):
    study = study_of(name)
    blocks, new = nomogram(study), patients(study, 5000)
    stated = float(re.search(r"at most ([\d.]+) percentage points", words(blocks))[1]) / 100
    worst = np.abs(read_off(blocks, new, rounding)[1] - risks(study, new)).max()
    assert stated / 4 < worst <= stated < 0.08


def test_the_stated_total_parts_the_diagnoses():
    study = study_of("clinic")
    blocks, new = nomogram(study), patients(study, 2000)
    stated = int(re.search(r"reached at (\d+) points", words(blocks))[1])
    total = read_off(blocks, new, np.asarray)[0]
    flagged = study.classify(new, confirm=list(new))["equation_diagnosis"] == "cancer"
    assert stated - 3 < total[flagged].min() and total[~flagged].max() < stated + 3  # noqa: PT018


def drawn(blocks):
    """By the name of each axis, its labels with their places across and down."""
    (figure,) = (block.chart for block in blocks if isinstance(block, Figure))
    assert {trace.type for trace in figure.data} == {"scatter"}
    return {
        stroke.name: list(zip(labels.text, labels.x, labels.y, strict=True))
        for stroke, labels in zip(figure.data[1::3], figure.data[2::3], strict=True)
    }


def test_the_drawing_has_the_charts_points_and_a_line_for_each_way_of_a_curve():
    blocks = nomogram(study_of("curved"))
    axes = drawn(blocks)
    for name, text in tables(blocks)[0].iloc[:, 0].items():
        for label, place, _ in axes[name]:
            assert place == pytest.approx(float(pairs(text)[label.replace("−", "-")]), abs=2)
    lines = {}
    for label, place, height in sorted(axes["sodium"], key=lambda each: float(each[0])):
        lines.setdefault(height, []).append((place, label))
    falling, rising = (lines[height] for height in sorted(lines, reverse=True)[:2])
    assert falling == sorted(falling, reverse=True)
    assert rising == sorted(rising)
    assert min(len(falling), len(rising)) >= 3


@pytest.mark.parametrize("name", SMALL)
def test_the_drawn_risks_lie_under_their_totals_and_no_labels_overlap(name):
    blocks = nomogram(study_of(name))
    *_, totals, marks = (axes := drawn(blocks)).values()
    listed = pairs(tables(blocks)[1].iloc[0, 0])
    for label, place, _ in marks:
        total = np.interp(place, [x for _, x, _ in totals], [float(text) for text, *_ in totals])
        risk = np.interp(total, [*map(float, listed)], [float(x[:-1]) for x in listed.values()])
        assert risk == pytest.approx(float(label[:-1]), abs=1)
    for one, other in combinations([label for axis in axes.values() for label in axis], 2):
        apart = abs(one[1] - other[1]) >= 0.65 * (len(one[0]) + len(other[0]))
        assert apart or abs(one[2] - other[2]) >= 11
    assert all(a[1] < b[1] for a, b in pairwise(totals))


def test_units_are_printed():
    study = train(clinic(np.random.default_rng(3))[0], units={"marker": "µg/L"})
    assert "marker (µg/L)" in tables(printed(study))[0].index
    assert "marker (µg/L)" in drawn(nomogram(study))
    assert ">marker (µg/L)</label>" in calculator(study)


def test_too_many_features_are_said_with_the_remedy():
    assert re.search("30 features.*does not fit.*Predictors", words(nomogram(study_of("example"))))
    with pytest.raises(c.InputError, match="does not fit on a page"):
        nomogram_sheet(study_of("example"))
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 301))).add_prefix("gene ")
    study = train(diagnosed(table, table["gene 0"], random))
    assert "301 features, the equation is too long to print" in words(printed(study))
    with pytest.raises(c.InputError, match="at most 60 fields.*301 features.*Predictors"):
        calculator(study)


def test_a_study_without_an_equation_is_told_how_to_get_one():
    table, _ = clinic(np.random.default_rng(0), 150)
    many = train(table.assign(diagnosis=["colon", "lung", "skin"] * 50), positive=[])
    old = c.load(ROOT / "tests/study/format_1/model.zip")
    for study, remedy in [(many, "which of them are the disease"), (old, "original table")]:
        assert remedy in words(printed(study))
        assert remedy in words(nomogram(study))
        with pytest.raises(c.InputError, match=remedy):
            calculator(study)

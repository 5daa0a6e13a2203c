"""New cells are read in the model's terms, and a file that does not fit stops."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import classifier as c

QUICK = c.Settings(epochs=300, trees=20, max_features="sqrt")
CELLS = {
    "CRP": ["3.5", "48", "", "?", ">100", "12 mg/L", "unknown", "-"],
    "HPV": ["+", "-", "", "−"],
    "genotype": ["AA", "Aa", "aa", "ND", ""],
    "risk": ["Low", "low ", "HIGH", "Low risk", "-"],
    "smoker": ["0", "1", "1.0", "yes", ""],
    "blasts": ["45%", "8", "8 %", "<5%", ""],
}


def read(table, **options):
    return c.read_table(io.BytesIO(table.to_csv(index=False, **options).encode()))


def patients(size, seed, prevalence=0.3):
    random = np.random.default_rng(seed)
    ill = random.random(size) < prevalence

    def often_if_ill(telling, others):
        return np.where(random.random(size) < 0.2 + 0.5 * ill, telling, random.choice(others, size))

    return pd.DataFrame(
        {
            "id": [f"P{seed}-{number}x" for number in range(size)],
            "CRP": np.exp(random.normal(1 + 2.5 * ill, 1)).round(2),
            "age": random.normal(55, 9, size).round(),
            "weight": random.normal(75, 12, size).round(1),
            "HPV": often_if_ill("+", ["-"]),
            "genotype": often_if_ill("aa", ["AA", "Aa"]),
            "risk": often_if_ill("High", ["Low"]),
            "smoker": often_if_ill(1, [0]),
            "blasts": [f"{x:.0f}%" for x in random.uniform(6, 40, size) + 30 * ill],
            "diagnosis": np.where(ill, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def study():
    table = patients(600, 0)
    table.loc[0, "blasts"] = "<5%"
    cohort = c.Cohort.from_table(read(table), odd_cells={"blasts": "number"}, visit_in_id=False)
    return c.train(cohort, settings=QUICK)


@pytest.fixture
def new():
    return patients(200, 1)


@given(st.lists(st.tuples(*map(st.sampled_from, CELLS.values())), min_size=2, max_size=4))
@settings(max_examples=25, suppress_health_check=list(HealthCheck))
def test_a_row_gets_the_same_answer_in_any_file(request, rows):
    study = request.getfixturevalue("study")  # as an argument, Hypothesis would print it all
    table = pd.DataFrame(rows, columns=list(CELLS)).assign(age=60, weight=70.5)
    together = study.classify(read(table))
    for row in range(len(table)):
        alone = study.classify(read(table[row : row + 1])).set_axis([row])
        pd.testing.assert_frame_equal(alone, together[row : row + 1], check_exact=True)


def test_rows_with_gaps_get_the_same_answer_in_a_long_file(study, new):
    holes = new.mask(np.random.default_rng(0).random(new.shape) < 0.2)
    rows = np.random.default_rng(1).integers(200, size=9000)
    pd.testing.assert_frame_equal(
        study.classify(holes.take(rows)), study.classify(holes).take(rows), check_exact=True
    )


def test_the_form_a_file_and_validation_agree(study, new):
    new = new.assign(age=new["age"].where(new.index % 3 > 0))
    results, evaluation = study.classify(new), study.validate(new)
    for model in study.models:
        typed = study.explain_values(new.iloc[0, 1:-1].dropna()).verdict(model)
        assert typed == (results[f"{model}_diagnosis"][0], results[f"{model}_risk"][0])
        right = (results[f"{model}_diagnosis"] == new["diagnosis"]).mean()
        assert evaluation.scores.loc[model, "accuracy"] == pytest.approx(right)


def test_per_cent_is_one_scale(study, new):
    cells = study.match(new[:4].assign(blasts=["8%", "8", "8 %", "<8%"])).features["blasts"]
    assert cells.tolist() == [8] * 4
    fractions = new.assign(blasts=np.linspace(0.05, 0.9, 200))
    other = c.train(c.Cohort.from_table(fractions, visit_in_id=False), settings=QUICK)
    assert (
        other.match(new[:2].assign(blasts=["8%", "0.08"])).features["blasts"].tolist() == [0.08] * 2
    )


def test_a_cell_in_doubt_holds_up_its_own_row_until_it_is_answered(study, new):
    table = new.astype({"CRP": object})
    table.loc[:2, "CRP"] = [100, ">100", "100 mg/L"]
    table.loc[3, "risk"] = "Lwo"
    results = study.classify(table)
    assert results["forest_diagnosis"].isna().tolist() == [False, True, True, True] + [False] * 196
    assert results["notes"][1] == "No diagnosis until this is settled. Not a plain number: “CRP”."
    answers = {"odd_cells": {"CRP": "number"}, "values": {"risk": {"lwo": "Low"}}}
    clean = new.assign(CRP=[100] * 3 + [*new["CRP"][3:]], risk=table["risk"].replace("Lwo", "Low"))
    pd.testing.assert_frame_equal(study.classify(table, **answers), study.classify(clean))
    with pytest.raises(c.InputError, match="“>100”.*patient row 2.*odd_cells"):
        study.validate(table)


def test_a_true_extreme_never_becomes_ordinary(new):
    cohort = c.Cohort.from_table(new, valid_ranges={"CRP": (0, 200)}, visit_in_id=False)
    study, one = c.train(cohort, settings=QUICK), new[:1].assign(CRP=1000)
    assert study.classify(one)["logistic_risk"].isna().all()
    assert study.classify(one, confirm="CRP")["logistic_risk"][0] > 0.9


@pytest.mark.parametrize(
    ("change", "message", "answer"),
    [
        ({"CRP": lambda t: t["CRP"] / 10}, "“CRP”.*other units.*convert", {"convert": {"CRP": 10}}),
        ({"CRP": lambda t: t["CRP"] * 10}, "“CRP”.*other units", {"convert": {"CRP": 0.1}}),
        (
            {"weight": lambda t: t["weight"] * 2.2},
            "“weight”.*units",
            {"convert": {"weight": 1 / 2.2}},
        ),
        ({"age": lambda t: t["age"] + 1900}, "“age”.*units", {"convert": {"age": (1, -1900)}}),
        (
            {"smoker": lambda t: t["smoker"] + 1},
            "other codes.*values",
            {"values": {"smoker": {1: 0, 2: 1}}},
        ),
        (
            {"smoker": lambda t: t["smoker"].map({0: "no", 1: "yes"})},
            "“no” and “yes”.*0 to 1",
            {"values": {"smoker": {"no": 0, "yes": 1}}},
        ),
        (
            {"risk": lambda t: t["risk"].replace("Low", "Low risk")},
            "“Low risk”.*never saw.*“High” and “Low”",
            {"values": {"risk": {"Low risk": "Low"}}},
        ),
    ],
)
def test_a_file_that_does_not_fit_stops_until_it_is_answered(study, new, change, message, answer):
    other = new.assign(**change)
    for use in (study.classify, study.validate):
        with pytest.raises(c.InputError, match=message):
            use(other)
    pd.testing.assert_frame_equal(study.classify(other, **answer), study.classify(new))
    unmeasured = dict.fromkeys(change)
    pd.testing.assert_frame_equal(
        study.classify(other, unmeasured), study.classify(new, unmeasured)
    )


@pytest.mark.parametrize("size", [5, 40, 2000])
@pytest.mark.parametrize("prevalence", [0, 0.6, 1])
def test_a_sicker_or_older_population_passes(study, size, prevalence):
    table = patients(size, size, prevalence)
    assert study.match(table.assign(age=table["age"] + 20, CRP=table["CRP"] * 1.5)).questions == []


def test_each_class_of_the_example_passes_alone(wdbc, wdbc_study):
    for _, rows in wdbc.groupby("diagnosis"):
        assert wdbc_study.match(rows).questions == []


def test_a_headerless_file_that_fits_two_ways_is_asked_about():
    random = np.random.default_rng(0)
    ill = random.random(300) < 0.4
    scores = (random.integers(1, 6, (300, 5)) + ill[:, None] * [1, 2, 3, 4, 5]).clip(max=10)
    table = pd.DataFrame(scores.clip(max=6))
    table.insert(0, "id", random.permutation(300) * 37 + 1_000_000)
    table = read(table.assign(label=np.where(ill, 4, 2)), header=False)
    study = c.train(c.Cohort.from_table(table, -1, 4), settings=QUICK)
    expected = study.classify(table)["forest_risk"]
    for columns in (table.columns[1:], table.columns[::-1], table.columns[5:0:-1]):
        other = read(table[columns], header=False)
        with pytest.raises(c.InputError, match="no header.*order"):
            study.classify(other)
        assert tuple(columns) in study.match(other).orders
        pd.testing.assert_series_equal(
            study.classify(other, order=columns)["forest_risk"], expected
        )


def test_columns_really_named_by_number_match_by_name(clinic):
    table = clinic.rename(columns={"age": "column 2", "marker": "column 1"}).drop(columns="smoker")
    study = c.train(c.Cohort.from_table(table), settings=QUICK)
    results = study.classify(table[["column 1", "column 2"]])
    pd.testing.assert_frame_equal(results, study.classify(table).drop(columns="patient"))


def test_an_id_column_under_another_name_can_be_named(study, new):
    other = new.rename(columns={"id": "MRN"})
    assert "patient" not in study.classify(other)
    assert study.classify(other, patient_id="MRN")["patient"].tolist() == new["id"].tolist()


def test_a_reopened_model_refuses_its_training_patients(study, new):
    opened, table = c.load(io.BytesIO(study.to_bytes())), study.cohort.table
    some = table.sample(80, random_state=0).drop(columns="id").iloc[:, ::-1]
    for own in (table, some, pd.concat([table, new])):
        with pytest.raises(c.InputError, match="not external"):
            opened.validate(own)
    assert opened.validate(new).n_patients == 200
    assert opened.validate(table.take(study.split.test)).n_patients == len(study.split.test)


def test_external_rows_without_values_are_not_judged_and_are_counted(study, new):
    table = new.copy()
    table[table.columns[1:-1]] = table.iloc[7:, 1:-1]
    evaluation = study.validate(table)
    assert evaluation.remarks == ("Not judged, as there is no usable value: 7 rows.",)
    pd.testing.assert_frame_equal(evaluation.scores, study.validate(new[7:]).scores)


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ({"columns": {"agee": None}}, "no column “agee”"),
        ({"convert": {"age": 0}}, "factor other than 0"),
        ({"convert": {"risk": 2}}, "no numbers to convert"),
        ({"values": {"risk": "Low"}}, "Give a dict"),
        ({"odd_cells": {"CRP": "guess"}}, "“number” or “missing”"),
        ({"unit": {}}, "no argument “unit”"),
    ],
)
def test_a_wrong_answer_is_refused(study, new, answers, message):
    with pytest.raises(c.InputError, match=message):
        study.classify(new, **answers)

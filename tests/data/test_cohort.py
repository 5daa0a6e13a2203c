import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier import Cohort, InputError
from classifier.data.columns import Kind, column_kinds
from classifier.data.split import SplitPlan, make_folds, make_split
from classifier.data.suggest import suggest_positive

RANDOM = np.random.default_rng(0)


def test_the_example_needs_no_keyword(wdbc):
    cohort = Cohort.from_table(wdbc)
    assert "212 of 569 are M, taken as the disease" in cohort.describe()
    assert cohort.roles.patient_id == "patient ID"
    pd.testing.assert_frame_equal(cohort.features, wdbc.iloc[:, 2:])


@pytest.mark.parametrize(
    ("classes", "column", "disease"),
    [
        ("B M", "x", "M"), ("0 1", "death", "1"), ("No Yes", "x", "Yes"),
        ("False True", "x", "True"),
        ("benign malignant", "x", "malignant"), ("ckd notckd", "x", "ckd"),
        ("no-recurrence recurrence", "x", "recurrence"), ("AML control", "x", "AML"),
        ("abnormal normal", "x", "abnormal"), ("healthy unhealthy", "x", "unhealthy"),
        ("tested_negative tested_positive", "x", "tested_positive"),
        ("1 2", "x", None), ("2 4", "x", None), ("ALL AML", "x", None), ("F M", "x", None),
        ("0 1", "survived", None), ("no yes", "is_benign", None), ("benign normal", "x", None),
    ],
)  # fmt: skip
def test_only_meaning_settles_the_disease(classes, column, disease):
    assert suggest_positive(classes.split(), column) == disease
    assert suggest_positive(classes.split()[::-1], column) == disease


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("Unnamed: 0", range(60), Kind.ROW_NUMBER),
        ("x", RANDOM.permutation(60) + 1, Kind.ROW_NUMBER),
        ("column 2", RANDOM.integers(10**5, 10**7, 60), Kind.IDENTIFIER),
        ("MRN", RANDOM.integers(1, 30, 60), Kind.IDENTIFIER),
        ("x", [f"TCGA-{number}" for number in range(60)], Kind.IDENTIFIER),
        ("platelets", RANDOM.integers(10**5, 10**6, 60), Kind.NUMBER),
        ("number of births", RANDOM.integers(0, 6, 60), Kind.NUMBER),
        ("x", ["1.5", "2", "<0.5"] * 20, Kind.MIXED),
        ("x", [f"{size} mm" for size in range(20)] * 3, Kind.MIXED),
        ("x", ["10-14", "15-19", "5-9"] * 20, Kind.CATEGORY),
        ("x", ["2024-01-31", "2024-02-01T10:30:00"] * 30, Kind.DATE),
        ("x", ["31.01.2024", "1/2/24", "3 March 2024", "Jan 5, 2024", "04-Feb-24"] * 12, Kind.DATE),
        ("x", [20240131, 20231201] * 30, Kind.DATE),
        ("birth date", [21321, 25400] * 30, Kind.DATE),
        ("x", [45321, 45400] * 30, Kind.DATE),
        ("x", pd.date_range("2024", periods=60), Kind.DATE),
        ("x", [f"seen again after {days} days" for days in range(60)], Kind.TEXT),
        ("x", [np.nan] * 60, Kind.EMPTY),
    ],
)
def test_column_kinds(name, values, kind):
    assert column_kinds(pd.DataFrame({"age": RANDOM.normal(size=60), name: values}))[name] == kind


def test_identifiers_dates_and_notes_are_listed_and_never_features(clinic):
    table = clinic.assign(
        seen="2024-01-31", row=range(240), note=[f"note no {n}" for n in range(240)]
    )
    cohort = Cohort.from_table(table, patient_id=None)
    assert list(cohort.features) == ["age", "marker", "smoker"]
    assert cohort.left_out == {
        "id": "holds identifiers", "seen": "holds dates", "row": "holds row numbers",
        "note": "holds free text",
    }  # fmt: skip


def test_classes_can_be_merged_or_kept_apart(clinic):
    table = clinic.assign(diagnosis=np.arange(240) % 3 * 1.0)
    assert Cohort.from_table(table).classes.names == ("0", "1", "2")
    merged = Cohort.from_table(table, positive=[1, "2"])
    assert merged.class_sizes().to_dict() == {"0": 80, "1 or 2": 160}


def test_the_user_decides_on_odd_cells(clinic):
    table = clinic.assign(marker=["<0.5", "12 mm", "clotted", *["1.5"] * 237])
    with pytest.raises(InputError, match="“marker”.*“<0.5”, “12 mm” and “clotted”.*row 1"):
        Cohort.from_table(table)
    for rule, values in {"number": [0.5, 12, np.nan, 1.5], "missing": [np.nan] * 3 + [1.5]}.items():
        features = Cohort.from_table(table, odd_cells={"marker": rule}).features
        np.testing.assert_array_equal(features["marker"][:4], values)
    assert Cohort.from_table(table, categorical=["marker"]).features["marker"].nunique() == 4


def test_codes_zeros_and_ranges(clinic):
    table = clinic.assign(pain=np.arange(240) % 4, glucose=[0, 90, 9000] * 80)
    features = Cohort.from_table(
        table, categorical=["pain"], zero_is_missing=["glucose"], valid_ranges={"glucose": (0, 900)}
    ).features
    assert list(features["pain"].cat.categories) == ["0", "1", "2", "3"]
    np.testing.assert_array_equal(features["glucose"][:3], [np.nan, 90, np.nan])
    assert table["glucose"][:3].tolist() == [0, 90, 9000]


def test_rows_without_a_diagnosis_are_counted_and_never_split(clinic):
    clinic.loc[:9, "diagnosis"] = None
    cohort = Cohort.from_table(clinic)
    split = make_split(cohort, SplitPlan())
    assert "No diagnosis is recorded in 10 rows" in cohort.describe()
    assert sorted([*split.train, *split.validation, *split.test]) == list(range(10, 240))


@pytest.mark.parametrize(
    ("change", "arguments", "message"),
    [
        ({}, {"label": "outcome"}, "no column “outcome”. Choose from “id”"),
        ({}, {"positive": "ill"}, "No row of “diagnosis” is “ill”. Choose"),
        ({}, {"positive": ["cancer", "healthy"]}, "Every class"),
        ({}, {"label": "marker"}, "“marker” has 1.. different values"),
        ({}, {"features": ["age", "diagnosis"]}, "“diagnosis” is the diagnosis. Remove"),
        ({}, {"features": []}, "No column is left"),
        ({"diagnosis": "cancer"}, {}, "only one class, “cancer”. Choose another column, or add"),
        ({"diagnosis": [1, 2] * 120}, {}, "“1” and “2”.*Name that class as positive"),
        ({"outcome": ["benign", "malignant"] * 120}, {}, "not clear which column"),
        ({"age": [1, np.inf] * 120}, {}, "row 2, column “age”, is infinite"),
        ({"diagnosis": ["cancer"] * 2 + ["healthy"] * 238}, {}, "“cancer”.*only 2 patients.*Add"),
    ],
)
def test_what_cannot_be_used_is_explained(clinic, change, arguments, message):
    with pytest.raises(InputError, match=message):
        make_split(Cohort.from_table(clinic.assign(**change), **arguments), SplitPlan())


def test_the_default_split_is_stratified_8_1_1(wdbc):
    cohort = Cohort.from_table(wdbc)
    split = make_split(cohort, SplitPlan())
    parts = [split.train, split.validation, split.test]
    assert [(len(rows), cohort.labels[rows].sum()) for rows in parts] == [
        (455, 170),
        (57, 21),
        (57, 21),
    ]
    assert set(make_split(cohort, SplitPlan(seed=1)).test) != set(split.test)


@given(st.integers(0, 2**31), st.sampled_from([None, 100]), st.booleans())
def test_no_patient_sits_on_two_sides(seed, first_rows, by_family):
    random = np.random.default_rng(seed)
    people = random.integers(150, size=200)
    table = pd.DataFrame(
        {
            "id": [random.choice(["p", "P", " p"]) + str(person) for person in people],
            "family": random.integers(2000, size=200),
            "x": random.normal(size=200),
            "diagnosis": random.integers(2, size=200),
        }
    )
    cohort = Cohort.from_table(table, group="family" if by_family else None)
    split = make_split(cohort, SplitPlan(seed=seed, first_rows=first_rows))
    held_out = [rows for _, rows in make_folds(cohort, cohort.usable, 5, seed)]
    for parts in ([split.train, split.validation, split.test], held_out):
        assert sorted(np.concatenate(parts)) == list(range(200))
        for unit in [people, table["family"].to_numpy()][: 1 + by_family]:
            assert sum(len(set(unit[rows])) for rows in parts) == len(set(unit))


def test_a_patient_entered_twice_without_an_id_stays_together(wdbc):
    cohort = Cohort.from_table(pd.concat([wdbc, wdbc]).drop(columns="patient ID"))
    np.testing.assert_array_equal(cohort.groups[:569], cohort.groups[569:])


def test_patients_who_merely_answer_alike_stay_apart(clinic):
    assert len(set(Cohort.from_table(clinic[["smoker", "diagnosis"]]).groups)) == 240


def test_first_rows_train_and_a_straddling_patient_is_reported(wdbc):
    split = make_split(Cohort.from_table(wdbc), SplitPlan(first_rows=338))
    assert (split.learning.tolist(), split.test.tolist()) == (
        list(range(338)),
        list(range(338, 569)),
    )
    again = wdbc.replace({"patient ID": {"9010258": "842302"}})
    assert (
        "1 later row joined"
        in make_split(Cohort.from_table(again), SplitPlan(first_rows=338)).describe()
    )

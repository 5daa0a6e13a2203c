import math

import msgspec
import numpy as np
import pandas as pd
import pytest

import classifier as c
from classifier.data.codes import codes_among
from classifier.data.column_choices import ColumnChoices, OpenQuestion
from classifier.data.columns import Kind, column_kinds
from classifier.data.roles import Roles
from classifier.data.split import make_split
from classifier.data.suggest import suggest_positive
from classifier.views.cohort import participants, preparation

AGES = list(range(30, 86))


@pytest.mark.parametrize(
    "columns",
    [
        {"smoking": ["Smoker", "Non-smoker"], "sepsis": [0, 1]},
        {"marital_status": [0, 1], "stroke": [0, 1]},
        {"Rezidiv": ["ja", "nein"], "Raucher": ["ja", "nein"]},
        {"ecg": ["normal", "abnormal"], "infarct": [0, 1]},
        {"risk class": [0, 1], "sepsis": [0, 1]},
        {"prior_cancer": [0, 1], "sepsis": [0, 1]},
        {"History (choice=Asthma)": ["Checked", "Unchecked"], "sepsis": ["No", "Yes"]},
        {"smoker": ["yes", "no"]},
    ],
)
def test_an_unsure_diagnosis_column_is_asked(clinic, columns):
    table = clinic[["id", "age"]].assign(**{name: pair * 120 for name, pair in columns.items()})
    with pytest.raises(OpenQuestion, match="Name it as label"):
        c.Cohort.from_table(table)


def test_the_diagnosis_is_found_after_many_columns_of_words():
    genotypes = np.random.default_rng(0).choice(["AA", "AG"], (20, 250))
    table = pd.DataFrame(genotypes).add_prefix("rs").assign(diagnosis=[0, 1] * 10)
    assert c.Cohort.from_table(table).roles.label == "diagnosis"


@pytest.mark.parametrize(
    "good", ["Favourable", "Stable", "Recovered", "Remission", "Living", "Responder", "gesund"]
)
def test_a_good_outcome_is_never_taken_for_the_disease(good):
    assert suggest_positive(["no", "yes"], good) is None
    for other in (f"Un{good.lower()}", f"Not {good.lower()}", f"Non-{good}", "control"):
        assert suggest_positive([good, other], "outcome") != good


@pytest.mark.parametrize("word", ["Pending", "unknown", "awaiting histology", "TBC", "not done"])
def test_pending_is_no_diagnosis(clinic, word):
    clinic.loc[:19, "diagnosis"] = word
    for cohort in (c.Cohort.from_table(clinic), c.Cohort.from_table(clinic, positive="cancer")):
        assert cohort.classes.names == ("healthy", "cancer")
        assert cohort.usable.tolist() == list(range(20, 240))
        assert f"“{word}” counted as no diagnosis in 20 rows" in cohort.describe()
    kept = c.Cohort.from_table(clinic, positive="cancer", negative=["healthy", word])
    assert len(kept.usable) == 240


def test_a_code_is_no_diagnosis(clinic):
    cohort = c.Cohort.from_table(clinic.assign(diagnosis=[0, 1, 0, 1, 0, 999] * 40))
    assert (cohort.classes.names, len(cohort.usable)) == (("0", "1"), 200)


def test_any_class_can_be_set_aside_in_this_table_and_others(clinic):
    clinic.loc[:9, "diagnosis"], clinic.loc[10:14, "diagnosis"] = "borderline", "pending"
    cohort = c.Cohort.from_table(clinic, no_diagnosis=["Borderline"])
    assert len(cohort.usable) == 225
    other = pd.Series(["Cancer", "borderline", "unknown", None, "healthy"])
    assert cohort.classes.encode(other).tolist() == [1, -1, -1, -1, 0]
    with pytest.raises(c.InputError, match="“malignant”"):
        cohort.classes.encode(pd.Series(["malignant"]))


@pytest.mark.parametrize(
    "classes", ["M B malignant benign", "malignant benign malignnat benign", "yes no maybe no"]
)
def test_no_class_joins_the_healthy_unseen(clinic, classes):
    disease, *rest = classes.split()
    table = clinic.assign(diagnosis=classes.split() * 60)
    with pytest.raises(OpenQuestion, match="without the disease.*negative"):
        c.Cohort.from_table(table, positive=disease)
    cohort = c.Cohort.from_table(table, positive=disease, negative=rest)
    assert "count as without the disease" in cohort.describe()


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*AGES, 999], (999,)), ([*AGES, 888, 888, 999, -9], (-9, 888, 999)),
        ([*AGES, *[99] * 8], (99,)), ([0, 1, 2, 9, 9, 9], (9,)), ([0, 1, -9], (-9,)),
        ([0.5, 1.2, 3.1, 7, -1, -1], (-1,)), ([-3.5, 0.2, 4, -999], (-999,)),
        ([*range(10), 99, 99], (99,)),
        ([*AGES, 99], ()), ([*AGES, 88], ()), ([*range(90, 97), *[97, 98, 99] * 30], ()),
        ([-1, 0, 1] * 9, ()), ([*range(-9, 9)], ()), ([*range(10)] * 3, ()),
        ([2, 40, 310, 640, 999], ()), ([5, 999, 1400], ()), ([-1, 0, 1, 2, 3] * 9, ()),
    ],
)  # fmt: skip
def test_only_a_number_that_stands_apart_is_a_code(values, codes):
    assert codes_among(np.array(values, float)) == codes


def test_missing_codes_are_found_listed_and_reversible(clinic):
    clinic.loc[:5, "age"] = 999
    cohort = c.Cohort.from_table(clinic)
    assert cohort.features["age"].isna().tolist() == [True] * 6 + [False] * 234
    assert "Codes counted as missing: 999 in “age”." in preparation(cohort)
    for arguments in ({"missing_codes": {"age": []}}, {"find_missing": False}):
        assert c.Cohort.from_table(clinic, **arguments).features["age"].max() == 999


def test_per_cents_are_numbers():
    table = pd.DataFrame({"plain": ["45%", "7.5 %", "12"] * 9, "bounded": ["45%", "7%", "<5%"] * 9})
    assert column_kinds(table) == {"plain": Kind.NUMBER, "bounded": Kind.MIXED}


def test_patients_are_left_out_by_a_columns_values_and_counted(clinic):
    cohort = c.Cohort.from_table(
        clinic, include={"smoker": ["Never", "former"]}, include_ranges={"age": (50, math.inf)}
    )
    by_habit = clinic["smoker"].isin(["never", "former"])
    young = by_habit & (clinic["age"] < 50)
    assert cohort.usable.tolist() == np.flatnonzero(by_habit & ~young).tolist()
    assert list(cohort.set_aside.values()) == [(~by_habit).sum(), young.sum()]
    assert f"“age” is missing or under 50 in {young.sum()} rows" in participants(cohort, [])[0]


def test_all_questions_are_asked_at_once(clinic):
    table = clinic.drop(columns="diagnosis").assign(
        id=[f"S{row // 3}_{row % 3}" for row in range(240)],
        marker=["<0.5", *["1.5", "2"] * 119, "3"],
        kind=[1, 2] * 120,
    )
    kinds = column_kinds(table)
    with pytest.raises(OpenQuestion) as asked:
        ColumnChoices.suggested(table, kinds).settle(table, kinds)
    arguments = [question.argument for question in asked.value.questions]
    assert arguments == ["label", "positive", "visit_in_id", "odd_cells"]


def test_saved_roles_and_drafts_give_the_same_cohort(clinic):
    table = clinic.assign(
        id=[f"S{row // 3}_{row % 3}" for row in range(240)],
        age=clinic["age"].where(clinic.index % 30 > 0, 999),
        copy=clinic["diagnosis"] == "cancer",
        diagnosis=clinic["diagnosis"].where(clinic.index % 25 > 0, "pending"),
    )
    first = c.Cohort.from_table(
        table, visit_in_id=True, include_ranges={"age": (45, math.inf)}, first_row_only=True
    )
    kinds = column_kinds(table)
    roles = msgspec.json.decode(msgspec.json.encode(first.roles), type=Roles)
    draft = msgspec.json.decode(
        msgspec.json.encode(ColumnChoices.of(roles, kinds)), type=ColumnChoices
    )
    assert draft == ColumnChoices.of(first.roles, kinds)
    for again in (c.Cohort.from_roles(table, roles), draft.settle(table, kinds)):
        assert (again.roles, again.left_out) == (first.roles, first.left_out)
        for part in ("labels", "patients", "groups", "usable", "features"):
            assert pd.DataFrame(getattr(again, part)).equals(pd.DataFrame(getattr(first, part)))


def test_older_roles_are_rebuilt_without_a_new_guess(clinic):
    table = clinic.assign(copy=clinic["diagnosis"] == "cancer")
    table.loc[:5, ["age", "diagnosis"]] = [999, "pending"]
    roles = Roles(label="diagnosis", positive=("cancer",), features=("age", "copy"))
    kinds = column_kinds(table)
    for cohort in (
        c.Cohort.from_roles(table, roles),
        ColumnChoices.of(roles, kinds).settle(table, kinds),
    ):
        assert cohort.classes.names == ("healthy or pending", "cancer")
        assert (list(cohort.features), cohort.features["age"].max()) == (["age", "copy"], 999)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"valid_ranges": {"age": ends}}, "the lower first")
          for ends in [(0, None), (0, np.nan), (9, 1), 5, (1, 2, 3)]),
        ({"features": "age"}, "list of columns"), ({"feature": ["age"]}, "no argument “feature”"),
        ({"missing_codes": [999]}, "dict"), ({"missing_codes": {"age": ["x"]}}, "Give numbers"),
        ({"no_diagnosis": ["bordeline"]}, "No row of"), ({"label": ["age"]}, "no column"),
        ({"include": {"smoker": ["nevr"]}}, "No row of"), ({"fill_ids": "no"}, "True or False"),
        ({"include_ranges": {"age": (500, 600)}}, "No patient is left"),
        ({"include": {"diagnosis": "cancer"}}, "only one class"),
        ({"positive": "cancer", "no_diagnosis": "cancer"}, "two of"),
    ],
)  # fmt: skip
def test_bad_arguments_are_explained(clinic, arguments, message):
    with pytest.raises(c.InputError, match=message):
        c.Cohort.from_table(clinic, **arguments)


def test_a_plan_takes_whole_numbers_however_they_come():
    for bad in ({"seed": -1}, {"seed": None}, {"seed": 2**32}, {"first_rows": 4.5}, {"test": "a"}):
        with pytest.raises(c.InputError, match=next(iter(bad))):
            c.SplitPlan(**bad)
    plan = c.SplitPlan(seed=np.int64(3), first_rows=48.0)
    assert (type(plan.seed), type(plan.first_rows), plan.first_rows) == (int, int, 48)


def test_later_rows_of_one_class_are_no_test_unless_they_are_a_file(clinic):
    cohort = c.Cohort.from_table(clinic.sort_values("diagnosis"))
    with pytest.raises(c.InputError, match="every patient is “healthy”"):
        make_split(cohort, c.SplitPlan(first_rows=200))
    assert len(make_split(cohort, c.SplitPlan(first_rows=200, test_file=True)).test) == 40


def test_long_class_names_stay_apart(clinic):
    names = ["x" * 90 + letter for letter in "abcd"]
    cohort = c.Cohort.from_table(clinic.assign(diagnosis=names * 60), "diagnosis", names[:2])
    assert len(set(cohort.classes.names)) == 2


def test_reprs_are_one_line_without_patients(clinic):
    cohort = c.Cohort.from_table(clinic)
    assert repr(cohort) == "<Cohort: 240 of 240 rows, 3 features, 2 classes of 'diagnosis'>"
    assert (
        repr(make_split(cohort, c.SplitPlan())) == "<Split: 192 train, 24 validation, 24 test rows>"
    )

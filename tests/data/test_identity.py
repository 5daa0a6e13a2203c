from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import classifier as c
from classifier.data.identity import person_keys


def visits(people=40, most=4, seed=0, spread=0.1):
    """Rows that resemble their patient's others, with each row's patient and visit."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), random.integers(1, most + 1, people))
    values = random.normal(size=(people, 5))[person] + spread * random.normal(size=(len(person), 5))
    table = pd.DataFrame(values.round(2), columns=[*"abcde"]).assign(
        pulse=random.integers(50, 110, people)[person],
        diagnosis=random.choice(["no", "yes"], people)[person],
    )
    return table, person, pd.Series(person).groupby(person).cumcount().to_numpy() + 1


def same_partition(first, second):
    return len(set(first)) == len(set(second)) == len(set(zip(first, second, strict=True)))


CODES = np.random.default_rng(3).permutation(800) + 100


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("place", [0, 3])
@pytest.mark.parametrize(
    "spell",
    [
        lambda person: person + 1,
        lambda person: CODES[person],
        lambda person: CODES[person] * 7919,
        lambda person: [f"K{code}" for code in CODES[person]],
        lambda person: ["".join("abcdefghij"[int(d)] for d in str(code)) for code in CODES[person]],
    ],
)
def test_an_id_under_an_unknown_name_is_found_by_its_values(spell, place, shuffled):
    table, person, _ = visits()
    table.insert(place, "zq", spell(person))
    order = np.random.default_rng(0).permutation(len(table)) if shuffled else np.arange(len(table))
    cohort = c.Cohort.from_table(table.iloc[order])
    assert (cohort.roles.patient_id, list(cohort.features)) == ("zq", [*"abcde", "pulse"])
    assert same_partition(cohort.groups, person[order])


def test_an_id_is_found_where_only_the_diagnosis_repeats():
    table, person, _ = visits(100, spread=30)
    table = table.drop(columns="pulse").assign(zq=person + 1001).sample(frac=1, random_state=0)
    assert c.Cohort.from_table(table).roles.patient_id == "zq"


@pytest.mark.parametrize("seed", range(6))
def test_no_measurement_is_taken_for_an_id(seed):
    random = np.random.default_rng(seed)
    size = [40, 150, 600][seed % 3]
    level = random.normal(size=size)
    table = pd.DataFrame(
        {
            f"m{at}": (100 + 9 * at * (level + random.normal(0, 0.1, size))).round()
            for at in (1, 2, 9)
        }
    ).assign(band=lambda table: table["m1"] // 10, diagnosis=level + random.normal(size=size) > 0)
    table = table.sort_values("diagnosis" if seed % 2 else "m2")
    cohort = c.Cohort.from_table(table)
    assert (cohort.roles.patient_id, cohort.left_out) == (None, {})


@pytest.mark.parametrize("name", ["birth_weight", "bw"])
def test_a_leading_measurement_whose_values_all_differ_is_a_feature(name):
    weights = np.random.default_rng(0).permutation(3000)[:60] + 1500
    table = pd.DataFrame({name: weights, "diagnosis": np.arange(60) % 2})
    assert list(c.Cohort.from_table(table).features) == [name]


@pytest.mark.parametrize("other", ["provider_id", "lab_id"])
def test_of_several_ids_the_persons_is_taken(other):
    table, person, _ = visits(100)
    others = {other: CODES[: len(table)] % 40, "sample_id": range(len(table))}
    cohort = c.Cohort.from_table(table.assign(**others, record_id=person + 1001))
    assert cohort.roles.patient_id == "record_id"
    assert same_partition(cohort.groups, person)
    by_sample = c.Cohort.from_table(cohort.table, patient_id="sample_id")
    assert by_sample.roles.other_ids == ("record_id",)
    assert same_partition(by_sample.patients, person)


@pytest.mark.parametrize("people", [12, 200])
def test_an_id_on_the_first_row_only_holds_for_the_rest(people):
    table, person, visit = visits(people)
    table["patient_id"] = np.where(visit == 1, np.char.add("P", person.astype(str)), None)
    try:
        cohort = c.Cohort.from_table(table)
    except c.InputError as error:
        assert people < 20 and "fill_ids" in str(error)  # noqa: PT017, PT018
        cohort = c.Cohort.from_table(table, fill_ids=True)
    assert same_partition(cohort.groups, person)
    assert cohort.ids.tolist() == [f"P{each}" for each in person]
    assert len(set(c.Cohort.from_table(table, fill_ids=False).groups)) == len(table)


def test_patients_who_lack_an_id_are_not_joined_to_their_neighbours(clinic):
    few = clinic.assign(id=clinic["id"].where(clinic.index % 20 != 5))
    assert len(set(c.Cohort.from_table(few).groups)) == 240
    with pytest.raises(c.InputError, match="patient above it.*fill_ids"):
        c.Cohort.from_table(clinic.assign(id=clinic["id"].where(clinic.index % 2 == 0)))


@pytest.mark.parametrize(
    "spelling",
    ["S{:02}_{}", "P-{:03}-V{}", "S{}v{}", "{}.{}", "V{1}_S{0}", "S{}_2020-0{}-01",
     "1{:03}0{}", "S{}_2020-01-0{}", "TCGA-A1-{:04}-0{}A-11R"],
)  # fmt: skip
def test_person_and_visit_in_one_id_are_asked_about(spelling):
    table, person, visit = visits()
    table["sample id"] = [spelling.format(*pair) for pair in zip(person + 1, visit, strict=True)]
    with pytest.raises(c.InputError, match="one patient.*visit_in_id"):
        c.Cohort.from_table(table)
    cohort = c.Cohort.from_table(table, visit_in_id=True)
    assert same_partition(cohort.groups, person)
    assert len(set(c.Cohort.from_table(table, visit_in_id=False).groups)) == len(table)
    assert same_partition(person_keys(table[::-1], cohort.roles), person[::-1])


@pytest.mark.parametrize("spelling", ["P_{2:03}", "0{0}-{1:03}", "202{0}/{1}"])
def test_ids_of_a_centre_and_a_number_raise_no_question(clinic, spelling):
    ids = [spelling.format(row // 40, row % 40, row) for row in range(240)]
    assert len(set(c.Cohort.from_table(clinic.assign(id=ids)).groups)) == 240


def test_rows_that_say_nothing_or_little_join_no_patients():
    table, person, visit = visits()
    table = table.assign(mrn=person, sex=person % 2.0)
    table.loc[visit == 2, [*"abcde", "pulse"]] = np.nan
    table.loc[visit == 3, [*"abcde", "pulse", "sex"]] = np.nan
    cohort = c.Cohort.from_table(table)
    assert same_partition(cohort.groups, person)
    assert cohort.usable.tolist() == np.flatnonzero(visit != 3).tolist()
    assert cohort.set_aside == {"no feature is recorded": (visit == 3).sum()}
    saved_before = c.Cohort.from_roles(table, replace(cohort.roles, use_empty_rows=True))
    assert len(saved_before.usable) == len(table)
    assert len(set(saved_before.groups)) < 40

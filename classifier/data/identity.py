"""Who each row is: the ID column, and how to read the person from it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from classifier.data import patients, vocabulary
from classifier.data.arrays import Integers
from classifier.data.cells import as_text
from classifier.data.columns import Kind, measured
from classifier.data.likeness import MOST_ROWS_EACH, keys_of, likeness, likeness_by, lowest
from classifier.data.roles import Rules

_PART, _BREAK = r"[^-_./:# ]+", r"[-_./:# ]+"
# Where an ID may hold the visit. The first group is the person. Model files hold only the names.
VISIT_PLACES = {
    "last part": rf"^(.+?){_BREAK}{_PART}$",
    "last letters": r"^(.*[0-9])[A-Za-z]+[0-9]*$",
    "parts after the first": rf"^({_PART}){_BREAK}.*$",
    "parts after the second": rf"^({_PART}{_BREAK}{_PART}){_BREAK}.*$",
    "parts after the third": rf"^({_PART}{_BREAK}{_PART}{_BREAK}{_PART}){_BREAK}.*$",
    "first part": rf"^{_PART}{_BREAK}(.+)$",
    "last digit": r"^(.*[0-9])[0-9]$",
}


class VisitInId(NamedTuple):
    """A key of `VISIT_PLACES`, and two IDs that would be one person."""

    place: str
    examples: tuple[str, ...]


def person_keys(table: pd.DataFrame, rules: Rules) -> pd.Series:
    """The person of each row as text, in this table or any other with the same ID column.

    An ID on a patient's first row alone is filled down, and the visit is cut off, where `rules`
    say so. The key is missing where the row has no ID, or the table no such column.

    Example: "S01_1", "S01_2" and "s02_1" give "s01", "s01" and "s02".
    """
    if rules.patient_id not in table:
        return pd.Series(index=table.index, dtype="str")
    ids = as_text(table[rules.patient_id]).replace("", np.nan)
    if rules.fill_ids:
        ids = ids.ffill()
    if rules.visit_in_id in VISIT_PLACES:
        ids = _without_visit(ids, str(rules.visit_in_id))
    return ids.str.lower()


def person_codes(table: pd.DataFrame, rules: Rules) -> Integers:
    """A code for the person of each row, by all the ID columns that the table has."""
    codings = [patients.same_value(table[name]) for name in rules.other_ids or () if name in table]
    if rules.patient_id in table:
        as_typed = not (rules.fill_ids or rules.visit_in_id)  # numbers are then not made text
        keys = table[rules.patient_id] if as_typed else person_keys(table, rules)
        codings.insert(0, patients.same_value(keys))
    return patients.linked(len(table), codings)


def suggest_patient_id(
    table: pd.DataFrame, kinds: dict[str, Kind], label: str | None = None
) -> str | None:
    """Of several identifiers, the one that shows repeated patients best; else the person's."""
    names = [
        name
        for name, kind in kinds.items()
        if kind in (Kind.IDENTIFIER, Kind.ROW_NUMBER)
        and name != label
        and not vocabulary.names_institution(name)
    ]
    ranks = {}
    for name in names[:50]:
        distinct, personal = table[name].nunique(), vocabulary.names_patient(name)
        repeats = distinct < table[name].count()
        alike = _strength(table, kinds, name) if repeats else 0
        named = personal or vocabulary.words(name) == "id"
        if distinct > len(table) / 20 + 5 or distinct == len(table) or named or alike:
            is_count = kinds[name] == Kind.ROW_NUMBER
            ranks[name] = (not (personal and repeats), -alike, not personal, is_count, distinct)
    return min(ranks, key=ranks.__getitem__, default=None)


def suggest_other_ids(table: pd.DataFrame, kinds: dict[str, Kind], rules: Rules) -> tuple[str, ...]:
    """Further identifiers that show rows of different IDs to be one person."""
    names = [
        name
        for name, kind in kinds.items()
        if kind == Kind.IDENTIFIER
        and name not in (rules.patient_id, rules.group)
        and not vocabulary.names_institution(name)
    ]
    found = []
    for name in names[:50]:
        known = table[name].count()
        if not known / MOST_ROWS_EACH < table[name].nunique() < known:
            continue
        if vocabulary.names_patient(name) or _strength(table, kinds, name):
            people = person_codes(table, rules)
            joined = patients.linked(len(table), [people, patients.same_value(table[name])])
            if people.max() / 10 < joined.max() < people.max():  # not by chaining everybody
                found.append(name)
    return tuple(found)


def ids_need_filling(table: pd.DataFrame, kinds: dict[str, Kind], name: str) -> bool | None:
    """Whether a row without an ID belongs to the patient above it. None if that is unclear."""
    gaps = table[name].isna().to_numpy()
    if gaps.all() or not gaps.any():
        return False
    rows = np.arange(gaps.argmin(), len(gaps))
    continues = gaps[rows[1:]]
    found = likeness(table, [each for each in measured(kinds) if each != name], rows, continues)
    if found.strength:
        return True
    blocks = np.count_nonzero(np.diff(continues.astype(int), prepend=0) == 1)
    return None if found.hinted or (gaps.mean() >= 0.3 and blocks >= 3 and not gaps[0]) else False


def find_visit_in_id(table: pd.DataFrame, kinds: dict[str, Kind], name: str) -> VisitInId | None:
    """How the IDs could be a person and a visit, if many of them look so."""
    column = keys_of(table[name]).dropna()
    ids = as_text(pd.concat([lowest(column), column.iloc[:2000]])).drop_duplicates()
    found = {}
    for place in VISIT_PLACES:
        people = _without_visit(ids, place)
        sizes = people.value_counts()
        if not 5 <= len(sizes) < len(ids) or sizes.iloc[0] > MOST_ROWS_EACH:
            continue
        visits = {whole.replace(person, "", 1) for whole, person in zip(ids, people, strict=True)}
        if place == "last digit" and len(visits) >= 10:
            continue  # any running number ends in all ten
        # Many people with few visits; a centre's number and a patient's are the other way round.
        by_look = len(visits) <= min(len(sizes), 12) and len(sizes) < 0.95 * len(ids)
        alike = likeness_by(table, measured(kinds), people)
        if alike.hinted or (by_look and place not in ("first part", "last digit")):
            examples = ids[people == sizes.index[0]].tolist()[:2]
            found[VisitInId(place, tuple(examples))] = (alike.strength, len(sizes))
    strongest = max((strength for strength, _ in found.values()), default=0)
    if not strongest:
        return max(found, key=found.__getitem__, default=None)
    convincing = [each for each in found if found[each][0] > 0.8 * strongest]
    return min(convincing, key=lambda each: found[each][1])  # the coarsest leaks least


def _without_visit(ids: pd.Series, place: str) -> pd.Series:
    return ids.str.replace(VISIT_PLACES[place], r"\1", regex=True)


def _strength(table: pd.DataFrame, kinds: dict[str, Kind], name: str) -> float:
    return likeness_by(table, measured(kinds), keys_of(table[name].reset_index(drop=True))).strength

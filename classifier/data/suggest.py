"""Suggestions for the diagnosis column, the disease class and the patient ID."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from classifier.data import vocabulary
from classifier.data.columns import SAMPLE_ROWS, Kind
from classifier.data.spelling import merge_spellings

MAX_CLASSES = 30


class Suggestion(NamedTuple):
    """`sure` is False where another column would do about as well."""

    column: str | None
    sure: bool


def class_counts(column: pd.Series) -> pd.Series:
    """The number of rows in each class, numbers in their order and then text in its."""
    counts = merge_spellings(column).value_counts()
    numbers = pd.to_numeric(counts.index.to_series(), errors="coerce").to_numpy(float)
    names = np.array([name.casefold() for name in counts.index], str)
    return counts.iloc[np.lexsort([names, numbers])]


def suggest_label(table: pd.DataFrame, kinds: dict[str, Kind]) -> Suggestion:
    """Judge by the column's name, its classes' names and its place, in that order."""
    names = [
        name for name, kind in kinds.items() if kind in (Kind.NUMBER, Kind.CATEGORY, Kind.MIXED)
    ]
    likeness = {name: vocabulary.diagnosis_likeness(name) for name in names}
    if len(names) > 200:  # a wide table's measurements cannot be the diagnosis
        ends = {*names[:5], *names[-5:]}
        names = [n for n in names if n in ends or likeness[n] or kinds[n] == Kind.CATEGORY][:200]
    sample = table.iloc[:: len(table) // SAMPLE_ROWS + 1]
    scores = {}
    for name in names:
        distinct = sample[name].dropna().unique()
        if 2 <= len(distinct) <= (MAX_CLASSES if likeness[name] else min(10, len(sample) / 2)):
            telling = len(distinct) == 2 and vocabulary.disease_by_name([str(v) for v in distinct])
            place = 1 if name == names[-1] else 0.5 if name == names[0] else 0
            scores[name] = 2 * likeness[name] + 2.5 * bool(telling) + place
        elif len(distinct) == 1 and likeness[name] == 2:
            scores[name] = 3.5  # so that the error is about its one class
    ranked = sorted(scores, key=lambda name: -scores[name])
    if len(ranked) < 2:
        return Suggestion(next(iter(ranked), None), bool(ranked))
    best, second = scores[ranked[0]], scores[ranked[1]]
    return Suggestion(ranked[0], best >= 2 and best - second > 1)


def suggest_positive(classes: list[str], label: str) -> str | None:
    """The disease, where the names of two classes settle it. Order and rarity never do."""
    if len(classes) != 2:
        return None
    return vocabulary.disease_by_name(classes) or vocabulary.disease_by_answer(classes, label)


def suggest_patient_id(
    table: pd.DataFrame, kinds: dict[str, Kind], label: str | None
) -> str | None:
    """Of several identifiers, the person's; failing that the coarsest, which leaks least."""
    ranks = {}
    for name, kind in kinds.items():
        if kind in (Kind.IDENTIFIER, Kind.ROW_NUMBER) and name != label:
            distinct, personal = table[name].nunique(), vocabulary.names_patient(name)
            named_alone = vocabulary.words(name) == "id"
            if distinct > len(table) / 20 + 5 or distinct == len(table) or personal or named_alone:
                ranks[name] = (not personal, kind == Kind.ROW_NUMBER, distinct)
    return min(ranks, key=ranks.__getitem__, default=None)

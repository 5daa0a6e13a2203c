"""Suggestions for the diagnosis column and the disease class."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from classifier.data import vocabulary
from classifier.data.cells import cell_text, match_key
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
        likely = sorted(names, key=lambda n: (n not in ends, -likeness[n], kinds[n] == Kind.NUMBER))
        kept = {n for n in likely[:200] if n in ends or likeness[n] or kinds[n] == Kind.CATEGORY}
        names = [name for name in names if name in kept]
    sample = table.iloc[:: len(table) // SAMPLE_ROWS + 1]
    last = next((name for name in reversed(kinds) if kinds[name] != Kind.EMPTY), None)
    scores = {}
    for name in names:
        distinct = sample[name].dropna().unique()
        if len(distinct) > MAX_CLASSES:
            continue
        spellings = {match_key(value): cell_text(value) for value in distinct}
        classes = [text for text in spellings.values() if not vocabulary.names_no_diagnosis(text)]
        if 2 <= len(classes) <= (MAX_CLASSES if likeness[name] else min(10, len(sample) / 2)):
            place = 1 if name == last else 0.5 if name == names[0] else 0
            scores[name] = vocabulary.diagnosis_evidence(name, classes) + place
        elif len(classes) == 1 and likeness[name] == 2:  # so that the error is about its one class
            scores[name] = vocabulary.diagnosis_evidence(name, classes) - 0.5
    ranked = sorted(scores, key=lambda name: -scores[name])
    if len(ranked) < 2:
        return Suggestion(next(iter(ranked), None), bool(ranked) and scores[ranked[0]] >= 1)
    best, second = scores[ranked[0]], scores[ranked[1]]
    return Suggestion(ranked[0], best > 2 and best - second > 1)


def suggest_positive(classes: list[str], label: str) -> str | None:
    """The disease, where the names of two classes settle it. Order and rarity never do."""
    if len(classes) != 2:
        return None
    return vocabulary.disease_by_name(classes) or vocabulary.disease_by_answer(classes, label)

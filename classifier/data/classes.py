"""The classes of a diagnosis column, and which of them are the disease."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classifier.data.cells import distinct_texts, match_key
from classifier.data.patients import Integers
from classifier.data.suggest import (
    MAX_CLASSES,
    class_counts,
    suggest_positive,
)
from classifier.errors import InputError
from classifier.phrases import quoted, shorten


@dataclass(frozen=True)
class Classes:
    """With two groups, `names[1]` is the disease. `members` are the recorded values in each."""

    members: tuple[tuple[str, ...], ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(
            values[0] if len(values) == 1 else shorten(f"{', '.join(values[:-1])} or {values[-1]}")
            for values in self.members
        )

    @property
    def two_groups(self) -> bool:
        return len(self.members) == 2

    def encode(self, column: pd.Series) -> Integers:
        """Each row's class, or -1 where none is recorded."""
        exact = {value: code for code, values in enumerate(self.members) for value in values}
        known = {match_key(value): code for value, code in exact.items()}
        codes, texts = distinct_texts(column)
        if unknown := [text for text in texts if match_key(text) not in known]:
            raise InputError(
                f"Column {quoted([column.name])} holds {quoted(unknown)}, but the models know "
                f"only {quoted(exact, 12)}. Spell the diagnoses as in the training file."
            )
        return np.array([*(exact.get(text, known[match_key(text)]) for text in texts), -1])[codes]


def recorded_classes(column: pd.Series) -> pd.Series:
    """The rows in each class of a column that can serve as the diagnosis."""
    name = quoted([column.name])
    if (size := column.nunique()) > MAX_CLASSES * 10 or len(
        counts := class_counts(column)
    ) > MAX_CLASSES:
        raise InputError(
            f"Column {name} has {size:,} different values, and a diagnosis can have at most "
            f"{MAX_CLASSES}. Choose the column that holds the diagnosis."
        )
    if len(counts) < 2:
        holds = f"only one class, {quoted(counts.index)}" if len(counts) else "no diagnosis"
        raise InputError(
            f"Column {name} holds {holds}. Choose another column, or add patients with and "
            "without the disease."
        )
    return counts


def settle_classes(column: pd.Series, positive: Any) -> Classes:
    values = recorded_classes(column).index.tolist()
    if positive is None or (pd.api.types.is_list_like(positive) and not len(positive)):
        if len(values) > 2:
            return Classes(tuple((value,) for value in values))
        positive = suggest_positive(values, str(column.name))
        if positive is None:
            raise InputError(
                f"Column {quoted([column.name])} holds {quoted(values)}, which does not say which "
                "is the disease. Name that class as positive."
            )
    wanted = list(positive) if pd.api.types.is_list_like(positive) else [positive]
    keys = {match_key(value) for value in wanted}
    if unknown := [value for value in wanted if match_key(value) not in map(match_key, values)]:
        raise InputError(
            f"No row of {quoted([column.name])} is {quoted(unknown)}. "
            f"Choose the disease from {quoted(values, 12)}."
        )
    diseased = tuple(value for value in values if match_key(value) in keys)
    if len(diseased) == len(values):
        raise InputError("Every class is marked as the disease. Leave at least one unmarked.")
    return Classes((tuple(value for value in values if value not in diseased), diseased))

"""The classes of a diagnosis column, and which of them are the disease."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classifier.data import vocabulary
from classifier.data.arrays import Integers
from classifier.data.cells import distinct_texts, match_key
from classifier.data.events import event_name, names_loss
from classifier.data.suggest import MAX_CLASSES, class_counts
from classifier.errors import InputError
from classifier.phrases import as_class, quoted, shorten


@dataclass(frozen=True)
class Classes:
    """With two groups, `names[1]` is the disease. `members` are the recorded values in each.

    `set_aside` are the recorded values that belong to no class, such as "pending".
    With a horizon, the classes are named for the `event` and the time `within` which it comes.
    `encode` knows no time: `Roles.follow_up` then gives each row's class.
    """

    members: tuple[tuple[str, ...], ...]
    set_aside: tuple[str, ...] = ()
    event: str = ""
    within: str = ""

    @classmethod
    def of(cls, values: list[str], positive: tuple[str, ...], others: list[str]) -> "Classes":
        """The `values` as two groups, or with no `positive` each apart; `others` are set aside."""
        if not positive:
            return cls(tuple((value,) for value in values), tuple(others))
        diseased = among(values, positive)
        healthy = tuple(value for value in values if value not in diseased)
        if not healthy:
            raise InputError("Every class is marked as the disease. Leave at least one unmarked.")
        return cls((healthy, diseased), tuple(others))

    def by_horizon(self, label: str, within: str) -> "Classes":
        """The two groups as the event of the column `label`, `within` a time such as "5 years"."""
        return replace(self, event=event_name(label, self.members[1]), within=within)

    @cached_property
    def names(self) -> tuple[str, ...]:
        if self.within:
            return f"no {self.event} within {self.within}", f"{self.event} within {self.within}"
        whole = tuple(
            values[0] if len(values) == 1 else f"{', '.join(values[:-1])} or {values[-1]}"
            for values in self.members
        )
        short = tuple(
            name if len(values) == 1 else shorten(name)
            for name, values in zip(whole, self.members, strict=True)
        )
        return short if len(set(short)) == len(short) else whole

    @property
    def two_groups(self) -> bool:
        return len(self.members) == 2

    def encode(self, column: pd.Series) -> Integers:
        """Each row's class, or -1 where none is recorded, or it is set aside or pending."""
        exact = {value: code for code, values in enumerate(self.members) for value in values}
        codes, texts = distinct_texts(column)
        aside = [*self.set_aside, *filter(vocabulary.names_no_diagnosis, texts)]
        known = {match_key(value): -1 for value in aside}
        if self.within:
            known |= {match_key(text): 0 for text in texts if names_loss(text)}
            known |= {match_key(value): -1 for value in self.set_aside}
        known |= {match_key(value): code for value, code in exact.items()}
        if unknown := [text for text in texts if match_key(text) not in known]:
            raise InputError(
                f"Column {quoted([column.name])} holds {quoted(unknown)}, but the models know "
                f"only {quoted(exact, 12)}. Spell the diagnoses as in the training file."
            )
        return np.array([*(exact.get(text, known[match_key(text)]) for text in texts), -1])[codes]


def disease_name(classes: Sequence[str], label: str = "", quote: bool = False) -> str:
    """What a risk is of. A bare "yes" or "1" says nothing, so its column's name stands in."""
    if not vocabulary.are_answers(classes):
        return quoted(classes[1:2]) if quote else as_class(classes[1])
    if not label or vocabulary.names_any_outcome(label):
        return "the disease"
    name = shorten(label, 60)
    if vocabulary.disease_by_answer(list(classes), label) != classes[1]:
        name += f" = {classes[1]}"
    return quoted([name]) if quote else name


def with_class(classes: Sequence[str], label: int, length: int = 80) -> str:
    """As in "8 patients with “benign”", but never "with “no”"."""
    if vocabulary.are_answers(classes):
        return f"{'with' if label else 'without'} the disease"
    return f"with {quoted([shorten(classes[label], length)])}"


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
    return counts


def require_two(label: str, values: list[str], others: list[str]) -> None:
    """Refuse a diagnosis with fewer than two classes, once `others` are set aside."""
    if len(values) < 2:
        holds = f"only one class, {quoted(values)}" if values else "no diagnosis"
        aside = f", apart from {quoted(others)}, set aside" if others else ""
        raise InputError(
            f"Column {quoted([label])} holds {holds}{aside}. Choose another column, or add "
            "patients with and without the disease."
        )


def among(values: Iterable[str], wanted: Iterable[Any]) -> tuple[str, ...]:
    """The values that are wanted, however those are spelt."""
    keys = {match_key(value) for value in wanted}
    return tuple(value for value in values if match_key(value) in keys)

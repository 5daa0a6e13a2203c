"""What each column is for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from classifier.data.arrays import Floats, Integers, Mask
from classifier.data.cells import match_key
from classifier.data.classes import Classes
from classifier.data.current import CurrentScale
from classifier.data.follow_up import FollowUp, Horizon, read_follow_up
from classifier.errors import InputError
from classifier.phrases import quoted

ODD_CELL_CHOICES = ("number", "missing")


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What a `ColumnChoices` and `Roles` share. docs/columns.md explains each field.

    `fill_ids`, `visit_in_id` and `other_ids` are None in choices that leave them to the table.
    """

    patient_id: str | None = None
    fill_ids: bool | None = None
    visit_in_id: str | bool | None = None
    other_ids: tuple[str, ...] | None = None
    group: str | None = None
    current_test: str | None = None
    no_diagnosis: tuple[str, ...] = ()
    include: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    include_ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    categorical: tuple[str, ...] = ()
    zero_is_missing: tuple[str, ...] = ()
    odd_cells: Mapping[str, str] = field(default_factory=dict)
    valid_ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    missing_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    drop_duplicates: bool = False
    first_row_only: bool = False

    def rules(self) -> dict[str, Any]:
        """The shared fields, by name."""
        return {each.name: getattr(self, each.name) for each in fields(Rules)}


@dataclass(frozen=True, kw_only=True)
class Roles(Rules):
    """What each column is for, all settled: with its table, it gives one cohort and no question.

    No `positive` keeps all classes apart. Model files hold this, so each default is what a file
    without the field meant; `use_empty_rows` is true in such files alone.
    """

    label: str
    positive: tuple[str, ...]
    features: tuple[str, ...]
    use_empty_rows: bool = True
    current_scale: CurrentScale | None = None
    horizon: Horizon | None = None

    def follow_up(
        self, table: pd.DataFrame, classes: Classes, needed: Mask | None = None
    ) -> FollowUp | None:
        """The follow-up in this table or another. None without a horizon.

        A bad time raises an InputError, if its row has an outcome and is among the `needed`.
        """
        if not self.horizon:
            return None
        codes = self.missing_codes.get(self.horizon.columns[0], ())
        return read_follow_up(table, self.horizon, classes.encode(table[self.label]), codes, needed)

    def current_scores(self, table: pd.DataFrame) -> Floats:
        """Today's test in this table or another, as `Cohort.current_scores` gives it."""
        name = self.current_test
        if not (self.current_scale and name and name in table):
            return np.full(len(table), np.nan)
        return self.current_scale.scores(table[name], self.missing_codes.get(name, ()))

    def current_calls(self, table: pd.DataFrame) -> Integers | None:
        if not (self.current_scale and self.current_test in table):
            return None
        return self.current_scale.calls(table[self.current_test])


def find_columns(table: pd.DataFrame, wanted: Iterable[Any]) -> tuple[str, ...]:
    """Columns by name, in any letter case, or failing that by position from 0."""
    names = table.columns.tolist()
    known = set(names)
    return tuple(
        name if isinstance(name, str) and name in known else _find_column(names, name)
        for name in wanted
    )


def _find_column(names: list[str], wanted: Any) -> str:
    similar = [name for name in names if match_key(name) == match_key(wanted)]
    if len(similar) == 1:
        return similar[0]
    if isinstance(wanted, int | np.integer) and -len(names) <= wanted < len(names):
        return names[wanted]
    raise InputError(f"There is no column {quoted([wanted])}. Choose from {quoted(names, 12)}.")

"""What each column is for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from classifier.data.cells import match_key
from classifier.errors import InputError
from classifier.phrases import quoted

ODD_CELL_CHOICES = ("number", "missing")


@dataclass(frozen=True)
class Roles:
    """The arguments of `Cohort.from_table`, all settled. No `positive` keeps all classes apart."""

    label: str
    positive: tuple[str, ...]
    patient_id: str | None
    group: str | None
    features: tuple[str, ...]
    categorical: tuple[str, ...]
    zero_is_missing: tuple[str, ...]
    odd_cells: Mapping[str, str]
    valid_ranges: Mapping[str, tuple[float, float]]
    drop_duplicates: bool
    first_row_only: bool
    missing_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)


def find_columns(table: pd.DataFrame, wanted: Iterable[Any]) -> tuple[str, ...]:
    """Columns by name, in any letter case, or failing that by position from 0."""
    names = table.columns.tolist()
    known = set(names)
    return tuple(name if name in known else _find_column(names, name) for name in wanted)


def _find_column(names: list[str], wanted: Any) -> str:
    similar = [name for name in names if match_key(name) == match_key(wanted)]
    if len(similar) == 1:
        return similar[0]
    if isinstance(wanted, int | np.integer) and -len(names) <= wanted < len(names):
        return names[wanted]
    raise InputError(f"There is no column {quoted([wanted])}. Choose from {quoted(names, 12)}.")

"""What each column is for, and preparing the features of any table accordingly."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from classifier.data.cells import distinct_texts, match_key, numeric_columns
from classifier.data.spelling import MISSING, merge_spellings, number_within, parse_numbers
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


class Prepared(NamedTuple):
    """`unreadable` marks, by column, the text that had to count as missing without a rule."""

    features: pd.DataFrame
    unreadable: dict[str, NDArray[np.bool_]]


def prepare_features(table: pd.DataFrame, roles: Roles) -> Prepared:
    """Floats and categories, cell by cell: nothing is learned from other rows."""
    chosen = table[list(roles.features)]
    categorical = {
        name: merge_spellings(chosen[name]).astype("category") for name in roles.categorical
    }
    continuous = chosen.drop(columns=list(categorical))
    is_text = ~numeric_columns(continuous)
    if is_text.any():
        values = np.empty(continuous.shape, order="F")
        values[:, ~is_text] = continuous.iloc[:, ~is_text].to_numpy(float, na_value=np.nan)
    else:
        edited = bool(roles.zero_is_missing or roles.valid_ranges)
        values = continuous.to_numpy(float, na_value=np.nan, copy=edited)
    unreadable = {}
    for position in np.flatnonzero(is_text).tolist():
        name = continuous.columns[position]
        values[:, position], odd = _numbers(continuous[name], roles.odd_cells.get(name))
        if name not in roles.odd_cells and odd.any():
            unreadable[name] = odd
    _refuse_infinities(values, continuous.columns)
    for name in {*roles.zero_is_missing, *roles.valid_ranges} & {*continuous.columns}:
        column = values[:, continuous.columns.get_loc(name)]
        low, high = roles.valid_ranges.get(name, (-np.inf, np.inf))
        column[
            (column < low) | (column > high) | ((column == 0) & (name in roles.zero_is_missing))
        ] = np.nan
    features = pd.DataFrame(values, chosen.index, continuous.columns, copy=False)
    if categorical:
        features = pd.concat([features, pd.DataFrame(categorical)], axis=1)[list(roles.features)]
    return Prepared(features, unreadable)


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


def _numbers(column: pd.Series, rule: str | None) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    codes, texts = distinct_texts(column)
    values = parse_numbers(pa.array(texts, pa.string()), ".")
    odd = np.zeros(len(texts) + 1, bool)
    for code in np.flatnonzero(np.isnan(values)):
        odd[code] = match_key(texts[code]) not in MISSING
        values[code] = number_within(texts[code]) if rule == "number" else np.nan
    return np.append(values, np.nan)[codes], odd[codes]


def _refuse_infinities(values: NDArray[np.float64], names: pd.Index) -> None:
    if (infinite := np.isinf(values)).any():
        row, column = np.argwhere(infinite)[0]
        raise InputError(
            f"Patient row {row + 1:,}, column {quoted([names[column]])}, is infinite. "
            "Enter the real value, or leave the cell empty."
        )

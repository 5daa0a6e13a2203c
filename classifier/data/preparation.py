"""From the cells of a table to the numbers and categories that the models see."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from classifier.data.cells import distinct_texts, match_key, numeric_columns
from classifier.data.roles import Roles
from classifier.data.spelling import MISSING, merge_spellings, number_within, parse_numbers
from classifier.errors import InputError
from classifier.phrases import quoted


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
        edited = bool(roles.zero_is_missing or roles.valid_ranges or roles.missing_codes)
        values = continuous.to_numpy(float, na_value=np.nan, copy=edited)
    unreadable = {}
    for position in np.flatnonzero(is_text).tolist():
        name = continuous.columns[position]
        values[:, position], odd = _numbers(continuous[name], roles.odd_cells.get(name))
        if name not in roles.odd_cells and odd.any():
            unreadable[name] = odd
    _refuse_infinities(values, continuous.columns)
    for name in {*roles.zero_is_missing, *roles.valid_ranges, *roles.missing_codes} & {
        *continuous.columns
    }:
        column = values[:, continuous.columns.get_loc(name)]
        low, high = roles.valid_ranges.get(name, (-np.inf, np.inf))
        codes = [*roles.missing_codes.get(name, ()), *[0] * (name in roles.zero_is_missing)]
        column[(column < low) | (column > high) | np.isin(column, codes)] = np.nan
    features = pd.DataFrame(values, chosen.index, continuous.columns, copy=False)
    if categorical:
        features = pd.concat([features, pd.DataFrame(categorical)], axis=1)[list(roles.features)]
    return Prepared(features, unreadable)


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

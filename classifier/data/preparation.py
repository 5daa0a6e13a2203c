"""From the cells of a table to the numbers and categories that the models see."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from classifier.data.arrays import Floats, Mask
from classifier.data.cells import cell_text, distinct_texts, from_codes, match_key, numeric_columns
from classifier.data.profile import Profile, is_in_per_cent
from classifier.data.roles import Roles
from classifier.data.spelling import (
    MISSING,
    MISSING_WORDS,
    category_keys,
    merge_spellings,
    number_within,
    parse_numbers,
)
from classifier.errors import InputError
from classifier.phrases import quoted

LARGEST = 1e140
_SHORT_NUMBER = re.compile(r"-?[0-9]{1,12}(\.[0-9]*)?")
_DASHES = str.maketrans("−–—", "---")


class Prepared(NamedTuple):
    """`unread` marks, by column, the text among numbers that gave no number."""

    features: pd.DataFrame
    unread: dict[str, Mask]


def prepare_features(table: pd.DataFrame, roles: Roles, known: Profile | None = None) -> Prepared:
    """Floats and categories. With the profile of a trained model, each cell is read on its own."""
    chosen = table[list(roles.features)]
    categorical = {
        name: _categories(chosen[name], gap_codes_of(roles, name), known)
        for name in roles.categorical
    }
    continuous = chosen.drop(columns=list(categorical))
    is_text = ~numeric_columns(continuous)
    edited = {*roles.zero_is_missing, *roles.valid_ranges, *roles.missing_codes}
    if is_text.any():
        values = np.empty(continuous.shape, order="F")
        values[:, ~is_text] = continuous.iloc[:, ~is_text].to_numpy(float, na_value=np.nan)
    else:
        values = continuous.to_numpy(float, na_value=np.nan, copy=bool(edited))
    unread = {}
    for position in np.flatnonzero(is_text).tolist():
        name = continuous.columns[position]
        values[:, position], odd = _numbers(continuous[name], roles.odd_cells.get(name), known)
        if odd.any():
            unread[name] = odd
    _refuse_the_boundless(values, continuous.columns)
    for name in edited.intersection(continuous.columns):
        column = values[:, continuous.columns.get_loc(name)]
        low, high = roles.valid_ranges.get(name, (-np.inf, np.inf))
        column[(column < low) | (column > high) | np.isin(column, gap_codes_of(roles, name))] = (
            np.nan
        )
    features = pd.DataFrame(values, chosen.index, continuous.columns, copy=False)
    if categorical:
        features = pd.concat([features, pd.DataFrame(categorical)], axis=1)[list(roles.features)]
    return Prepared(features, unread)


def gap_codes_of(roles: Roles, name: str) -> tuple[float, ...]:
    codes = tuple(roles.missing_codes.get(name, ()))
    return (*codes, 0) if name in roles.zero_is_missing else codes


def _means_missing(text: str) -> bool:
    key = match_key(text)
    return key in MISSING or key in MISSING_WORDS


def _categories(
    column: pd.Series, gap_codes: tuple[float, ...], known: Profile | None
) -> pd.Series:
    if known is None:
        spelled = merge_spellings(column)
    else:
        spelled = _in_known_spellings(column, known.spellings(str(column.name)))
    if gap_codes:
        spelled = spelled.mask(spelled.isin([cell_text(code) for code in gap_codes]))
    return spelled.astype("category")


def _in_known_spellings(column: pd.Series, known: Sequence[str]) -> pd.Series:
    """The closest reading of a cell wins: as it is, in another case, or as the same number."""
    codes, texts = distinct_texts(column)
    readings = [dict(zip(known, known, strict=True))]
    readings.append(dict(zip(map(_plain, category_keys(list(known))), known, strict=True)))
    folded = [match_key(name) for name in known]
    if len(set(folded)) == len(folded):  # so case tells none of them apart
        readings.append(dict(zip(folded, known, strict=True)))
    respelled = []
    for text in texts:
        keys = text, _plain(category_keys([text])[0]), match_key(text)
        found = (each[key] for each, key in zip(readings, keys, strict=False) if key in each)
        respelled.append(next(found, None if _means_missing(text) else text))
    return from_codes(codes, respelled, column)  # type: ignore[arg-type]


def _plain(key: str) -> str:
    key = key.translate(_DASHES)
    return str(float(key)) if _SHORT_NUMBER.fullmatch(key) else key  # 1.0 is 1


def _numbers(column: pd.Series, rule: str | None, known: Profile | None) -> tuple[Floats, Mask]:
    codes, texts = distinct_texts(column)
    per_cent = np.array([text.endswith("%") for text in texts], bool)
    values = parse_numbers(pa.array([text.rstrip("% ") for text in texts], pa.string()), ".")
    unread = np.zeros(len(texts) + 1, bool)
    for code in np.flatnonzero(np.isnan(values)):
        values[code] = number_within(texts[code]) if rule == "number" else np.nan
        unread[code] = np.isnan(values[code]) and not _means_missing(texts[code])
    if per_cent.any():
        plain = values[~per_cent & ~np.isnan(values)]
        if known is None:
            as_fractions = len(plain) and np.abs(plain).max() <= 1 and not is_in_per_cent(column)
        else:
            as_fractions = known.holds_fractions(str(column.name))
        values[per_cent] /= 100 if as_fractions else 1
    return np.append(values, np.nan)[codes], unread[codes]


def _refuse_the_boundless(values: Floats, names: pd.Index) -> None:
    """Squares of larger numbers would overflow."""
    ends = (each.reduce(values, axis=None, initial=0) for each in (np.fmin, np.fmax))
    if max(map(abs, ends)) > LARGEST:
        row, column = np.argwhere(np.abs(values) > LARGEST)[0]
        raise InputError(
            f"Patient row {row + 1:,}, column {quoted([names[column]])}, is infinite, or too large "
            "to be a measurement. Enter the real value, or leave the cell empty."
        )

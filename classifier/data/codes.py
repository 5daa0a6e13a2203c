"""Numbers that stand for "not known", such as an age of 999."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.data.cells import distinct_texts, numeric_columns
from classifier.data.columns import Kind
from classifier.data.spelling import number_within
from classifier.phrases import listed, quoted

_REPEATED_DIGITS = [int(digit * length) for digit in "789" for length in range(2, 8)]
_HIGH = [*_REPEATED_DIGITS, 97, 98, 997, 998, 9997, 9998, 99.9, 99.99, 999.9, 999.99, 9999.9]
CODES = np.array([9, -1, -7, -8, -9, *_HIGH, *(-code for code in _HIGH)], float)
_CELLS_AT_ONCE = 1_000_000


def find_missing_codes(table: pd.DataFrame, kinds: dict[str, Kind]) -> dict[str, tuple[float, ...]]:
    """By column of numbers, the customary codes that lie well apart from all its other values."""
    wanted = np.array([kind in (Kind.NUMBER, Kind.MIXED) for kind in kinds.values()])
    numeric = numeric_columns(table)
    suspects, plain = np.flatnonzero(wanted & ~numeric).tolist(), np.flatnonzero(wanted & numeric)
    step = _CELLS_AT_ONCE // len(table) + 1
    for places in (plain[start : start + step] for start in range(0, len(plain), step)):
        values = table.iloc[:, places].to_numpy(float, na_value=np.nan)
        ends = np.isin([np.fmin.reduce(values), np.fmax.reduce(values)], CODES)
        suspects += places[ends.any(axis=0)].tolist()
    # Among thousands of columns of counts, some end in a lone 9 or 99 by chance.
    least = 999 if len(plain) > 200 else 0
    found = {
        table.columns[place]: codes_among(as_numbers(table.iloc[:, place]), least)
        for place in sorted(suspects)
    }
    return {name: codes for name, codes in found.items() if codes}


def codes_among(values: NDArray[np.float64], least: float = 0) -> tuple[float, ...]:
    """The codes among one column's values. A positive one must be `least` or more."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    customary = np.isin(distinct, CODES) & ((distinct < 0) | (distinct >= least))
    if (~customary).sum() < 2:
        return ()
    # Codes lie at the ends. Working outwards, one that is too near to be a code is a value.
    low, high = np.flatnonzero(~customary)[[0, -1]]
    while high + 1 < len(distinct) and not _stands_apart(distinct, counts, low, high, high + 1):
        high += 1
    while low > 0 and not _stands_apart(distinct, counts, low, high, low - 1):
        low -= 1
    return tuple(np.r_[distinct[:low], distinct[high + 1 :]].tolist())


def as_numbers(column: pd.Series) -> NDArray[np.float64]:
    """The number in each cell, or NaN."""
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan)
    codes, texts = distinct_texts(column)
    return np.array([*map(number_within, texts), np.nan])[codes]


def describe_codes(codes: Mapping[str, tuple[float, ...]], most: int = 5) -> str:
    """As in: 999 in “age”; -9 and -8 in “pain”."""
    columns: dict[tuple[float, ...], list[str]] = {}
    for name, values in codes.items():
        columns.setdefault(values, []).append(name)
    return "; ".join(
        f"{listed([f'{value:.10g}' for value in values])} in {quoted(names, most)}"
        for values, names in columns.items()
        if values
    )


def _stands_apart(
    distinct: NDArray[np.float64], counts: NDArray[np.intp], low: int, high: int, at: int
) -> bool:
    """Whether `distinct[at]` is a code, beside the values from `low` to `high`."""
    code, times, others = float(distinct[at]), counts[at], distinct[low : high + 1]
    least, greatest = float(others[0]), float(others[-1])
    gap = max(code - greatest, least - code) / (greatest - least)
    if code == 9:
        return bool(times >= 3 and gap >= 1.5 and (others % 1 == 0).all())
    if code < 0 <= least:  # a sign that nothing else has; but -1 may end a scale such as -1 to 3
        graded = least == 0 and (others % 1 == 0).all() and len(others) <= 10
        return bool(code != -1 or (len(others) > 2 and not graded and times >= 2))
    heaped = times >= max(3, 2 * counts[low : high + 1].mean()) and len(others) > 10
    return bool(gap > (0.2 if heaped else 1 if times > 1 else 4))

"""What each column of a table is: a measurement, a category, or nothing to predict from."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.data import vocabulary
from classifier.data.cells import as_text, numeric_columns
from classifier.data.likeness import hidden_identifier
from classifier.data.spelling import DATE, DRESSED_NUMBER, NUMBER

SAMPLE_ROWS = 2000
_PLAIN_NUMBER = re.compile(rf"({NUMBER.pattern})( ?%)?")


class Kind(StrEnum):
    """The values complete the sentence "This column holds ..."."""

    NUMBER = "numbers"
    CATEGORY = "categories"
    MIXED = "numbers and some text"
    IDENTIFIER = "identifiers"
    ROW_NUMBER = "row numbers"
    DATE = "dates"
    TEXT = "free text"
    BOOKKEEPING = "REDCap's bookkeeping"
    EMPTY = "nothing"


PREDICTIVE = (Kind.NUMBER, Kind.CATEGORY, Kind.MIXED)


def column_kinds(table: pd.DataFrame) -> dict[str, Kind]:
    """The kind of each column. Which column is the diagnosis plays no part in it."""
    kinds = _kinds_one_by_one(table)
    kinds |= {name: Kind.BOOKKEEPING for name in kinds if vocabulary.names_bookkeeping(name)}
    known = [name for name, kind in kinds.items() if kind == Kind.IDENTIFIER]
    plain = [name for name, kind in kinds.items() if kind in (Kind.NUMBER, Kind.CATEGORY)]
    texts = [name for name, kind in kinds.items() if kind == Kind.TEXT]
    if hidden := hidden_identifier(table, plain + texts, known, plain):
        kinds[hidden] = Kind.IDENTIFIER
    return kinds


def measured(kinds: dict[str, Kind]) -> list[str]:
    """The columns that can be features."""
    return [name for name, kind in kinds.items() if kind in PREDICTIVE]


def _kinds_one_by_one(table: pd.DataFrame) -> dict[str, Kind]:
    numeric = numeric_columns(table)
    top = table.iloc[:SAMPLE_ROWS].iloc[:, numeric].to_numpy(float, na_value=np.nan)
    fractional = (top > np.floor(top)).any(axis=0)
    # Only whole numbers that are large or many can be identifiers or dates.
    plain = fractional | (np.fmax.reduce(top, initial=0) < min(len(top) - 1, 1000))
    plain &= ~np.isnan(top).all(axis=0)
    tops = iter(zip(top.T, plain, strict=True))
    kinds = {}
    for position, name in enumerate(table.columns.tolist()):
        if not numeric[position]:
            kinds[name] = _text_kind(table.iloc[:, position])
            continue
        values, is_plain = next(tops)
        if vocabulary.names_identifier(name):
            kinds[name] = Kind.IDENTIFIER
        elif np.isnan(values[0]) and table.iloc[:, position].isna().all():
            kinds[name] = Kind.EMPTY
        elif is_plain and position and not vocabulary.may_name_identifier(name):
            kinds[name] = Kind.NUMBER
        else:
            kinds[name] = _number_kind(table, position, values[~np.isnan(values)])
    return kinds


def has_header(names: Sequence[str]) -> bool:
    """False for the names that the reader, or pandas, makes up for a file without any."""
    return not all(
        name in (f"column {position + 1}", str(position)) for position, name in enumerate(names)
    )


def is_unnamed(name: Any) -> bool:
    return str(name).removeprefix("column ").isdigit()


def odd_cells(column: pd.Series) -> pd.Series:
    """The cells that hold text, in a column of numbers."""
    texts = as_text(column).dropna()
    return texts[~texts.str.fullmatch(_PLAIN_NUMBER.pattern)]


def _number_kind(table: pd.DataFrame, position: int, top: NDArray[np.float64]) -> Kind:
    name = table.columns[position]
    if len(top) < 2 or (top != np.floor(top)).any() or np.isinf(top).any():
        return Kind.NUMBER
    steps = np.diff(np.sort(top))
    distinct = (np.count_nonzero(steps) + 1) / len(top)
    leads = position == 0
    if (vocabulary.names_date(name) and top.min() > 10_000) or _are_dates(top):
        return Kind.DATE
    if vocabulary.names_measurement(name):
        return Kind.NUMBER
    counts_up = len(top) >= 20 and (np.diff(top) > 0).all()
    if counts_up or ((steps == 1).all() and (len(top) >= 12 or leads) and top.min() <= 1):
        return Kind.ROW_NUMBER
    if vocabulary.may_name_identifier(name) and (distinct > 0.5 or distinct * len(top) > 20):
        return Kind.IDENTIFIER
    if (steps == 1).all() and len(top) >= 20:
        return Kind.ROW_NUMBER
    # Without a telling name only the look is left. Counts in a wide table share that look.
    may_be = leads or (is_unnamed(name) and table.shape[1] < 200)
    long = np.median(top) >= 10_000 and (distinct > 0.9 or (is_unnamed(name) and leads))
    shuffled_index = leads and len(top) >= 50 and distinct == 1 and np.ptp(top) < 3 * len(table)
    return (
        Kind.IDENTIFIER if (may_be and long and len(top) >= 10) or shuffled_index else Kind.NUMBER
    )


def _are_dates(values: NDArray[np.float64]) -> bool:
    """Whether all look like 20240131, or like Excel's day numbers for 2000 to 2035."""
    if len(values) >= 10 and 36_526 <= values.min() < values.max() <= 49_674:
        return True
    if not 1900_00_00 < values[0] < 2100_00_00:
        return False
    year, month, day = values // 10_000, values // 100 % 100, values % 100
    return bool(((abs(year - 2000) < 100) & (abs(month - 6.5) < 6) & (abs(day - 16) < 16)).all())


def _text_kind(column: pd.Series) -> Kind:
    if column.dtype.kind in "mM":
        return Kind.DATE
    known = column.dropna()
    if known.empty:
        return Kind.EMPTY
    if vocabulary.names_identifier(column.name):
        return Kind.IDENTIFIER
    counts = as_text(known.iloc[:: len(known) // SAMPLE_ROWS + 1]).value_counts()
    size, texts = counts.sum(), counts.index.tolist()

    def share(test: Any) -> float:
        return float(counts[[bool(test(text)) for text in texts]].sum() / size)

    if "-" in texts and len(texts) <= 8:  # the reader keeps it only where it is a test's result
        return Kind.CATEGORY
    if share(DATE.fullmatch) > 0.6:
        return Kind.DATE
    varied = len(counts) > size / 2 and len(counts) >= 8
    if vocabulary.may_name_identifier(column.name) and (varied or len(counts) > 20):
        return Kind.IDENTIFIER
    numbers = share(_PLAIN_NUMBER.fullmatch)
    if share(lambda text: text.isdigit() and (len(text) > 15 or text[0] == "0" != text)) > 0.02:
        return Kind.IDENTIFIER if varied or len(counts) > 50 else Kind.CATEGORY
    if numbers == 1 and odd_cells(known).empty:
        return Kind.NUMBER
    dressed = share(DRESSED_NUMBER.fullmatch)
    if numbers >= 0.5 or (dressed > 0.8 and len(counts) > 10):
        return Kind.MIXED
    worded = share(lambda text: " " in text) > 0.3
    if varied and (len(counts) > 20 or len(counts) == size or worded):
        return Kind.TEXT if worded or share(str.isalpha) > 0.5 else Kind.IDENTIFIER
    if share(lambda text: text.count(" ") >= 5) > 0.5 and len(counts) > 20:
        return Kind.TEXT
    coded = len(counts) > 20 and len({len(text) for text in texts}) <= 2 and not worded
    return Kind.IDENTIFIER if coded and is_unnamed(column.name) else Kind.CATEGORY

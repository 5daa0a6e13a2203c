"""Cells as text, so that 4, 4.0 and "4" name the same class, category or patient."""

from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def cell_text(value: Any) -> str:
    """A cell as a person would write it."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value).strip()


def match_key(value: Any) -> str:
    """What two spellings of one name share: case, stray spaces and a full stop do not count."""
    key = " ".join(normalize("NFKC", cell_text(value)).split()).casefold()
    return key.removesuffix(".") if key[-2:-1].isalpha() else key


def distinct_texts(column: pd.Series) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's index into the column's distinct texts (-1 where missing), and those texts."""
    codes, values = pd.factorize(column)
    texts = np.array([cell_text(value) for value in values.tolist()], dtype=object)
    merged, distinct = pd.factorize(texts)
    return np.append(merged, -1)[codes], list(distinct)


def as_text(column: pd.Series) -> pd.Series:
    """The column as text. Missing cells stay missing."""
    if column.dtype == "str":
        return column.str.strip()
    if column.dtype.kind in "iu":
        return column.astype("int64[pyarrow]").astype("str")
    return from_codes(*distinct_texts(column), column)


def from_codes(codes: NDArray[np.intp], texts: list[str], like: pd.Series) -> pd.Series:
    """The inverse of `distinct_texts`, with the index and name of `like`."""
    cells = pd.array(texts, dtype="str").take(codes, allow_fill=True)
    return pd.Series(cells, index=like.index, name=like.name)


def numeric_columns(table: pd.DataFrame) -> NDArray[np.bool_]:
    """Which columns hold numbers."""
    return np.array([dtype.kind in "biuf" for dtype in table.dtypes], dtype=bool)

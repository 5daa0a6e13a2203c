"""Turning a table into a matrix of numbers, in which a category is its index in a list."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.data.cells import cell_text, numeric_columns
from classifier.errors import InputError
from classifier.phrases import quoted

Categories = dict[int, list[str]]

# With one code for every other category and one for missing, a category fits in a byte.
MAX_CATEGORIES = 254


def encode_frame(
    table: pd.DataFrame, categories: Categories | None
) -> tuple[NDArray[np.float64], Categories]:
    """The matrix, and the categories of each column that has them: found here, unless given."""
    columns = (
        np.flatnonzero(~numeric_columns(table)).tolist() if categories is None else [*categories]
    )
    if columns and categories is None and any(dtype == np.object_ for dtype in table.dtypes):
        columns = np.flatnonzero(~numeric_columns(table.infer_objects())).tolist()
    if not columns:
        return _numbers(table), {}
    values, found = np.empty(table.shape, order="F"), {}
    continuous = np.delete(np.arange(table.shape[1]), columns)
    values[:, continuous] = _numbers(table.iloc[:, continuous])
    for column, (codes, texts) in zip(columns, _texts(table.iloc[:, columns]), strict=True):
        known = _commonest(codes, texts) if categories is None else categories[column]
        position = {text: code for code, text in enumerate(known)}
        translated = [position.get(text, len(known)) for text in texts]
        values[:, column], found[column] = np.array([*translated, np.nan])[codes], known
    return values, found


def forget_unused(values: NDArray[np.float64], categories: Categories) -> Categories:
    """The categories that occur in `values`, whose codes are renumbered in place to match."""
    found = {}
    for column, known in categories.items():
        codes = np.nan_to_num(values[:, column], nan=len(known) + 1).astype(np.intp)
        used = np.bincount(codes, minlength=len(known))[: len(known)] > 0
        found[column] = [text for text, occurs in zip(known, used, strict=True) if occurs]
        values[:, column] = np.append(used.cumsum() - 1, [used.sum(), np.nan])[codes]
    return found


def _texts(table: pd.DataFrame) -> Iterator[tuple[NDArray[np.integer], list[str]]]:
    """For each column, every row's index into some texts (-1 where missing), and those texts.

    They may repeat or go unused: tidying them up would take most of the time on a wide table.
    """
    for _, column in table.items():
        cells = column.array
        if isinstance(cells, pd.Categorical) and len(cells.categories) <= MAX_CATEGORIES:
            codes, distinct = cells.codes, cells.categories
        else:
            codes, distinct = cells.factorize()
        yield codes, [cell_text(value) for value in distinct.tolist()]


def _commonest(codes: NDArray[np.integer], texts: list[str]) -> list[str]:
    """In alphabetical order. Among equally common texts, those met first are kept."""
    sizes = np.bincount(codes.astype(np.intp) + 1).tolist()
    counts: Counter[str] = Counter()
    for code in pd.unique(codes[codes >= 0]).tolist():
        counts[texts[code]] += sizes[code + 1]
    return sorted((text for text, _ in counts.most_common(MAX_CATEGORIES)), key=str.casefold)


def _numbers(table: pd.DataFrame) -> NDArray[np.float64]:
    try:
        return table.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        names = quoted(table.columns[~numeric_columns(table)])
        raise InputError(
            f"Found text in {names}, where the model was trained on numbers. "
            "Replace the text with a number, or leave the cell empty."
        ) from None

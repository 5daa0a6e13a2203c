"""Features as one matrix of numbers, which is far quicker to pass around than a DataFrame."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from classifier.data.arrays import Floats, Integers
from classifier.data.cells import cell_text, numeric_columns
from classifier.errors import InputError
from classifier.phrases import quoted

_FEW_CATEGORIES = 256  # of more, only those in use are turned into text


@dataclass(frozen=True, eq=False, repr=False)
class FeatureMatrix:
    """A table in which a category is its index in a list, and a missing cell is NaN.

    values : (rows, features)
    categories : by the position of each categorical column, its distinct texts; some may be unused

    Example
    -------
    >>> matrix = FeatureMatrix.of(pd.DataFrame({"age": [61, 47], "side": ["left", None]}))
    >>> matrix.values.tolist(), matrix.categories
    ([[61.0, 0.0], [47.0, nan]], {1: ['left']})
    """

    values: Floats
    columns: pd.Index
    categories: Mapping[int, Sequence[str]]

    @classmethod
    def of(cls, table: "Features", categorical: Collection[int] | None = None) -> "FeatureMatrix":
        """`categorical` are positions; by default, those of the columns that hold no numbers."""
        if isinstance(table, FeatureMatrix):
            return table
        coded = _not_numeric(table) if categorical is None else list(categorical)
        if not coded:
            return cls(_numbers(table), table.columns, {})
        values, categories = np.empty(table.shape, order="F"), {}
        continuous = np.delete(np.arange(table.shape[1]), coded)
        values[:, continuous] = _numbers(table.iloc[:, continuous])
        for column, (_, cells) in zip(coded, table.iloc[:, coded].items(), strict=True):
            values[:, column], categories[column] = _codes(cells)
        return cls(values, table.columns, categories)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Integers) -> "FeatureMatrix":
        """The rows at these positions."""
        return replace(self, values=self.values.T.take(rows, axis=1).T)

    def to_frame(self) -> pd.DataFrame:
        """The same as floats and categoricals."""
        table = pd.DataFrame(self.values, None, self.columns, copy=False)
        if not self.categories:
            return table
        named = {
            self.columns[column]: pd.Categorical.from_codes(
                codes, pd.Index(list(known), dtype="str")
            )
            for (column, known), codes in zip(self.categories.items(), self.codes, strict=True)
        }
        both = pd.concat([table.drop(columns=list(named)), pd.DataFrame(named)], axis=1)
        return both[self.columns]

    @cached_property
    def codes(self) -> Integers:
        """Shape (categorical columns, rows), with -1 for a missing cell."""
        return np.fmax(self.values.T[list(self.categories)], -1).astype(np.intp)

    def in_terms_of(self, categories: Mapping[int, Sequence[str]], keeps_others: bool) -> Floats:
        """`values`, with the codes of other lists.

        A category that they lack is missing, or with `keeps_others` one past the list's end.
        """
        if categories == self.categories:
            return self.values
        values = self.values.copy("F")
        for (column, texts), codes in zip(self.categories.items(), self.codes, strict=True):
            if texts != (known := categories[column]):
                places = dict(zip(known, range(len(known)), strict=True))
                other = len(known) if keeps_others else np.nan
                translated = [places.get(text, other) for text in texts]
                values[:, column] = np.array([*translated, np.nan])[codes]
        return values


Features = pd.DataFrame | FeatureMatrix


def _not_numeric(table: pd.DataFrame) -> list[int]:
    numeric = numeric_columns(table)
    if not numeric.all() and any(dtype == np.object_ for dtype in table.dtypes):
        numeric = numeric_columns(table.infer_objects())
    return np.flatnonzero(~numeric).tolist()


def _codes(column: pd.Series) -> tuple[Floats, list[str]]:
    cells = column.array
    if isinstance(cells, pd.Categorical):
        if len(cells.categories) > _FEW_CATEGORIES:
            cells = cells.remove_unused_categories()
        codes, distinct = cells.codes, cells.categories.tolist()
    else:
        codes, found = cells.factorize()
        distinct = found.tolist()
    places: dict[str, int] = {}  # 4 and "4" are one category
    merged = [places.setdefault(cell_text(value), len(places)) for value in distinct]
    return np.array([*merged, np.nan])[codes], list(places)


def _numbers(table: pd.DataFrame) -> Floats:
    try:
        return table.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        names = quoted(table.columns[~numeric_columns(table)])
        raise InputError(
            f"Found text in {names}, where the model was trained on numbers. "
            "Replace the text with a number, or leave the cell empty."
        ) from None

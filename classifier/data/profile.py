"""What the training rows look like, kept without any row, to judge new patients against."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from classifier.data.arrays import Floats, Integers
from classifier.data.cells import numeric_columns

if TYPE_CHECKING:
    from classifier.data.cohort import Cohort

SAMPLE_ROWS = 5000
SIZE_CENTILES = [0.1, 0.5, 0.9]


@dataclass(frozen=True, repr=False)
class Profile:
    """The features as the training rows hold them.

    ranges : the least value, the 5th, 50th and 95th centiles, and the greatest
    categories : those of the training rows
    rare : further categories of the table, which are spelled right though no model has met them
    per_cent : the columns that were written in per cent
    sizes : three `log_sizes` centiles each: of all rows, the lowest of any class, and the highest
    yes_no : the columns of numbers that hold only 1 and 0
    """

    ranges: dict[str, tuple[float, float, float, float, float]]
    categories: dict[str, tuple[str, ...]]
    rare: dict[str, tuple[str, ...]] = field(default_factory=dict)
    per_cent: tuple[str, ...] = ()
    sizes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    yes_no: tuple[str, ...] = ()

    @classmethod
    def of(cls, cohort: "Cohort", rows: Integers) -> "Profile":
        features = cohort.features
        training, numeric = features.take(rows), numeric_columns(features)
        values, names = training.iloc[:, numeric].to_numpy(float), features.columns[numeric]
        sample = slice(None, None, len(values) // SAMPLE_ROWS + 1)
        middle = centiles(values[sample], [0.05, 0.5, 0.95])
        least, greatest = np.fmin.reduce(values), np.fmax.reduce(values)
        summaries = np.array([least, *np.where(np.isnan(middle), least, middle), greatest])
        categories, rare = {}, {}
        for name in features.columns[~numeric]:
            spelled, codes = features[name].cat.categories, training[name].cat.codes.to_numpy()
            seen = np.bincount(codes + np.intp(1), minlength=len(spelled) + 1)[1:] > 0
            categories[name] = tuple(spelled[seen])
            if not seen.all():
                rare[name] = tuple(spelled[~seen])
        typed = names.intersection(cohort.table.columns[~numeric_columns(cohort.table)])
        per_cent = tuple(name for name in typed if is_in_per_cent(cohort.table[name]))
        sizes = _sizes_by_class(values[sample], cohort.labels[rows][sample])
        return cls(
            _by_name(names, summaries),
            categories,
            rare,
            per_cent,
            _by_name(names, sizes),
            yes_no_columns(training),
        )

    @cached_property
    def range_table(self) -> pd.DataFrame:
        """`ranges`, with a row for each feature."""
        return pd.DataFrame(np.reshape(list(self.ranges.values()), (-1, 5)), list(self.ranges))

    def spellings(self, name: str) -> tuple[str, ...]:
        """Every category that the training table has in a column."""
        return self.categories[name] + self.rare.get(name, ())

    def holds_fractions(self, name: str) -> bool:
        """Whether 8% would have been written 0.08 in a column."""
        in_training = self.ranges.get(name, (np.inf,))
        return name not in self.per_cent and max(map(abs, in_training)) <= 1


def yes_no_columns(features: pd.DataFrame) -> tuple[str, ...]:
    """The prepared features that hold 1 and 0, and no other number."""
    found = features.iloc[:, numeric_columns(features)]
    for rows in (slice(100), slice(None)):  # the first rows rule most columns out
        values = found.iloc[rows].to_numpy(float)
        found = found.iloc[:, ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)]
    return tuple(found.columns[(found == 0).any() & (found == 1).any()])


def is_in_per_cent(column: pd.Series) -> bool:
    """Whether most cells end in a per cent sign."""
    return bool(column.dropna().astype("str").str.rstrip().str.endswith("%").mean() > 0.5)


def log_sizes(values: Floats) -> Floats:
    """What a change of units shifts alike in every cell. A zero has no size."""
    return np.log(np.where(values == 0, np.nan, np.abs(values)))


def _sizes_by_class(values: Floats, labels: Integers) -> Floats:
    logs = log_sizes(values)
    classes = [centiles(logs[labels == label], SIZE_CENTILES) for label in np.unique(labels)]
    return np.vstack(
        [centiles(logs, SIZE_CENTILES), np.fmin.reduce(classes), np.fmax.reduce(classes)]
    ).round(2)


def _by_name(names: pd.Index, figures: Floats) -> dict[str, Any]:
    known = np.flatnonzero(~np.isnan(figures).any(axis=0))
    return dict(zip(names[known].tolist(), map(tuple, figures.T[known].tolist()), strict=True))


def centiles(values: np.ndarray, shares: list[float]) -> np.ndarray:
    """`np.nanquantile` down the columns, without its loop over them. Shape (shares, columns)."""
    if not len(values):
        return np.full((len(shares), values.shape[1]), np.nan)
    ordered, columns = np.sort(values, axis=0), np.arange(values.shape[1])  # NaN sorts last
    places = np.multiply.outer(shares, np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0))
    below, above = (
        ordered[np.floor(places).astype(int), columns],
        ordered[np.ceil(places).astype(int), columns],
    )
    return np.where(below == above, below, below * (1 - places % 1) + above * (places % 1))


def fingerprint(table: pd.DataFrame) -> str:
    """A hash of every name and cell, whichever way the file was saved."""
    digest, numeric = hashlib.sha256(), numeric_columns(table)
    digest.update("\0".join([str(table.shape), *map(str, table.columns.tolist())]).encode())
    numbers = table.iloc[:, numeric].to_numpy("<f8", na_value=np.nan).T
    for column in numbers:
        digest.update(np.where(np.isnan(column), np.nan, column).tobytes())  # one kind of NaN
    for position in np.flatnonzero(~numeric).tolist():
        digest.update("\0".join(table.iloc[:, position].astype("str").fillna("").tolist()).encode())
    return digest.hexdigest()

"""What the training rows look like, kept without any row, to judge new patients against."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from classifier.data.cells import numeric_columns
from classifier.data.patients import Integers

SAMPLE_ROWS = 5000


@dataclass(frozen=True)
class Profile:
    """`ranges` holds the least value, the 5th, 50th and 95th centiles, and the greatest."""

    ranges: dict[str, tuple[float, float, float, float, float]]
    categories: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, features: pd.DataFrame, rows: Integers) -> "Profile":
        training, numeric = features.take(rows), numeric_columns(features)
        values = training.iloc[:, numeric].to_numpy(float)
        middle = centiles(values[:: len(values) // SAMPLE_ROWS + 1], [0.05, 0.5, 0.95])
        least, greatest = np.fmin.reduce(values), np.fmax.reduce(values)
        summaries = np.array([least, *np.where(np.isnan(middle), least, middle), greatest]).T
        ranges = zip(features.columns[numeric].tolist(), summaries.tolist(), strict=True)
        categories = {
            name: tuple(training[name].cat.remove_unused_categories().cat.categories)
            for name in features.columns[~numeric]
        }
        return cls({name: tuple(each) for name, each in ranges if each[0] == each[0]}, categories)

    def of_only(self, features: tuple[str, ...]) -> "Profile":
        ranges = {name: self.ranges[name] for name in features if name in self.ranges}
        return Profile(
            ranges, {name: self.categories[name] for name in features if name in self.categories}
        )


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

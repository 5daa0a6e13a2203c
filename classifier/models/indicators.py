"""The 0/1 terms of categorical features, handled as codes into a table of weights."""

import numpy as np
from numpy.typing import NDArray

from classifier.data.arrays import Floats, Integers


class Indicators:
    """One term a category, column after column. The term of a row without one is its `fill`.

    A table has a slot for each term, and then one for each column's missing or unseen cells.

    columns : (columns,), their places in the encoded matrix.
    owners : (terms,), each term's index in `columns`.
    """

    def __init__(self, category_counts: dict[int, int]) -> None:
        self.columns = np.array(list(category_counts), np.intp)
        self.sizes = np.array(list(category_counts.values()), np.intp)
        self.owners: Integers = np.repeat(np.arange(len(self.sizes)), self.sizes)
        self._blanks = len(self.owners) + np.arange(len(self.sizes))

    def slots(self, values: Floats) -> NDArray[np.uint32]:
        """Each cell's slot, shape (rows, columns)."""
        codes, starts = values[:, self.columns], self.sizes.cumsum() - self.sizes
        return np.where(codes < self.sizes, codes + starts, self._blanks).astype(np.uint32, "C")

    def describe(self, slots: NDArray[np.uint32], weights: Floats | None) -> tuple[Floats, Floats]:
        """Each term's mean and standard deviation, with that mean as its fill."""
        by_cell = None if weights is None else np.repeat(weights, slots.shape[1])
        n_terms, whole = len(self.owners), len(slots) if weights is None else weights.sum()
        counts = np.bincount(slots.ravel(), by_cell, n_terms)[:n_terms]
        known = np.bincount(self.owners, counts)[self.owners]
        means = counts / known
        return means, np.sqrt(means * (1 - means) * known / whole)

    def table(self, weights: Floats, fills: Floats, offsets: Floats) -> Floats:
        """For each slot, its column's sum of `weights * (terms - offsets)`."""
        base = np.bincount(self.owners, weights * offsets, len(self.sizes))
        blank = np.bincount(self.owners, weights * fills, len(self.sizes))
        return np.append(weights - base[self.owners], blank - base)

    def written_out(self, slots: NDArray[np.uint32], fills: Floats, chosen: Integers) -> Floats:
        """The `chosen` terms as a matrix, shape (rows, chosen)."""
        cells = slots[:, self.owners[chosen]]
        return np.where(cells < len(self.owners), cells == chosen, fills[chosen])

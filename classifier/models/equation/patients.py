"""Counting patients where rows repeat them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from classifier.compute import spans
from classifier.data.arrays import Floats, Integers
from classifier.errors import InputError


class Patients:
    """of_rows : (rows,), each row's patient. sizes : (patients,), how many rows each has."""

    def __init__(self, groups: Any, n_rows: int) -> None:
        self.of_rows: Integers = np.arange(n_rows)
        if groups is not None:
            if len(groups) != n_rows:
                raise InputError(
                    f"X has {n_rows} rows and groups has {len(groups)}. Name one patient a row."
                )
            self.of_rows = pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
        self.sizes = np.bincount(self.of_rows)

    def __len__(self) -> int:
        return len(self.sizes)

    def row_weights(self, labels: Integers) -> Floats:
        """One over the design effect: rows that always share a diagnosis count as one together."""
        repeats = len(labels) - len(self)
        if not repeats:
            return np.ones(len(labels))
        cases = np.bincount(self.of_rows, labels)
        within = (cases - cases**2 / self.sizes).sum() / repeats
        correlation = max(1 - within / labels.var(), 0) if within else 1.0
        return 1 / (1 + (self.sizes[self.of_rows] - 1) * correlation)

    def batches(self, most_rows: int) -> Iterator[Integers]:
        """Every patient's rows, in arrays (patients, rows) of patients who have equally many."""
        order, starts = np.argsort(self.of_rows, kind="stable"), self.sizes.cumsum() - self.sizes
        for size in np.unique(self.sizes).tolist():
            firsts = starts[self.sizes == size]
            for span in spans(len(firsts), most_rows // size + 1):
                yield order[firsts[span, np.newaxis] + np.arange(size)]

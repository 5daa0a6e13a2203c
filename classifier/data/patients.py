"""Which rows belong to one patient, and so to one side of every split."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from classifier.data.arrays import Integers
from classifier.data.cells import numeric_columns


def same_value(column: pd.Series) -> Integers:
    """A code for each value, whatever its letter case. Each missing cell gets its own."""
    if column.dtype.kind not in "biuf":
        column = column.astype("str").str.strip().str.lower()
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)


def same_row(features: pd.DataFrame) -> Integers:
    """A code for each distinct row of prepared features."""
    numeric = numeric_columns(features)
    numbers = features.iloc[:, numeric].to_numpy(float).T
    categories = [features[name].cat.codes for name in features.columns[~numeric]]
    digest = np.zeros(len(features), np.uint64)
    for column in [*numbers, *categories]:
        digest ^= np.asarray(column, float).view(np.uint64)
        digest *= np.uint64(0x9E3779B97F4A7C15)
        digest ^= digest >> np.uint64(29)
    return pd.factorize(digest)[0]


def copies_are_no_accident(features: pd.DataFrame, rows: Integers) -> bool:
    """Whether rows repeat, although the measurements are too fine for two people to share."""
    if rows.max() + 1 == len(rows):
        return False
    sample = features.iloc[np.unique(rows, return_index=True)[1][:2000], :200]
    expected_pairs = len(rows) ** 2 / 2
    for _, column in sample.items():
        expected_pairs *= float((column.value_counts(normalize=True, dropna=False) ** 2).sum())
    return expected_pairs < 0.001


def copies(features: pd.DataFrame, rows: Integers) -> Integers:
    """A code that joins identical rows, where what is known of them is too much for chance."""
    own = np.arange(len(rows))
    if not copies_are_no_accident(features, rows):
        return own
    repeated = np.flatnonzero(np.bincount(rows)[rows] > 1)
    sample = features.iloc[np.unique(rows, return_index=True)[1][:2000], :200]
    chances = [
        (column.value_counts(normalize=True) ** 2).sum() or 1 for _, column in sample.items()
    ]
    known = features.iloc[repeated, :200].notna().to_numpy()
    expected_pairs = len(rows) ** 2 / 2 * np.exp(known @ np.log(chances))
    # With gaps, a looser bound: it has only to tell a record from a row that says next to nothing.
    telling = repeated[known.all(axis=1) | (expected_pairs < 0.1)]
    own[telling] = len(rows) + rows[telling]
    return pd.factorize(own)[0]


def linked(n_rows: int, codings: list[Integers]) -> Integers:
    """A code for each set of rows that any of the codings joins."""
    joining = [codes for codes in codings if codes.max() + 1 < n_rows]
    if len(joining) < 2:
        return joining[0] if joining else np.arange(n_rows)
    firsts = np.concatenate([np.unique(codes, return_index=True)[1][codes] for codes in joining])
    rows = np.tile(np.arange(n_rows), len(joining))
    links = coo_array((np.ones(len(rows), bool), (rows, firsts)), shape=(n_rows, n_rows))
    return connected_components(links, directed=False)[1].astype(np.intp)

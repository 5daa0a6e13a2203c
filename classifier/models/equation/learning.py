"""Choosing an equation's terms from the training features, without looking at the outcome."""

import numpy as np
from numpy.typing import NDArray

from classifier.compute import map_on_threads, spans, thread_count
from classifier.data.arrays import Floats
from classifier.models.equation.splines import blank, describe
from classifier.models.equation.terms import Indices, Terms

# A term that rested on fewer patients would say little, and would give their other values away.
FEWEST_PATIENTS = 3
FEWEST_GAPS = 5
MOST_CURVES = 500  # numeric columns; with more, every one is a line
MOST_DENSE_CODES = 16  # in one column
MOST_DENSE_INDICATORS = 1000  # in all columns, unless the table has fewer rows than this
CELLS_PER_TASK = 30_000


def learn_terms(values: Floats, category_counts: dict[int, int], n_patients: int) -> Terms:
    """The terms of an encoded table, in which `category_counts` names the categorical columns."""
    n_rows, n_features = values.shape
    rows_each = n_rows / n_patients
    axes, shapes, sizes = _learn_numbers(values, list(category_counts), rows_each)
    code_starts = find_code_starts(category_counts, n_features)
    counts, missing = _count(values, code_starts), np.count_nonzero(np.isnan(values), axis=0)
    owners = np.repeat(np.arange(n_features), np.diff(code_starts))
    places = _pool_rare(counts, owners, FEWEST_PATIENTS * rows_each, sizes)
    is_category, looked_up = np.diff(code_starts) > 0, sizes > MOST_DENSE_CODES
    if min(n_rows, sizes[is_category & ~looked_up].sum()) > MOST_DENSE_INDICATORS:
        looked_up = is_category
    has_gap = np.minimum(missing, n_rows - missing) >= FEWEST_GAPS * rows_each
    terms = lay_out(axes, shapes, sizes, looked_up, has_gap, code_starts, places)

    used = places >= 0
    known = np.bincount(owners[used], counts[used], n_features)
    np.add.at(terms.shares, terms.code_terms[used], counts[used] / known[owners[used]])
    terms.shares[terms.gaps[has_gap]] = missing[has_gap] / n_rows
    return terms


def find_code_starts(category_counts: dict[int, int], n_features: int) -> Indices:
    """Where each feature's codes start. A categorical one has a last code for any other."""
    n_codes = np.zeros(n_features, np.int64)
    n_codes[list(category_counts)] = [count + 1 for count in category_counts.values()]
    return np.append(0, n_codes.cumsum())


def lay_out(
    axes: Floats,
    shapes: Floats,
    sizes: Indices,
    looked_up: NDArray[np.bool_],
    has_gap: NDArray[np.bool_],
    code_starts: Indices,
    places: Indices,
) -> Terms:
    """Number the terms: dense ones, gaps, then those looked up. The shares are left at zero.

    `places` holds each code's term within its column, or -1.
    """
    dense, others = np.where(looked_up, 0, sizes), np.where(looked_up, sizes, 0)
    n_dense = int(dense.sum() + has_gap.sum())
    firsts = np.where(looked_up, n_dense + others.cumsum(), dense.cumsum()) - sizes
    gaps = np.where(has_gap, dense.sum() + has_gap.cumsum() - 1, -1)
    code_terms = np.where(places < 0, -1, np.repeat(firsts, np.diff(code_starts)) + places)
    shares = np.zeros(n_dense + others.sum())
    return Terms(axes, shapes, firsts, sizes, gaps, code_starts, code_terms, shares, n_dense)


def _learn_numbers(
    values: Floats, categorical: list[int], rows_each: float
) -> tuple[Floats, Floats, Indices]:
    n_rows, n_features = values.shape
    axes, shapes, sizes = blank(n_features)
    numbers = np.delete(np.arange(n_features), categorical)
    fewest_beyond, curved = int((FEWEST_PATIENTS - 1) * rows_each), len(numbers) <= MOST_CURVES

    def learn(span: slice) -> None:
        ordered, own = np.ascontiguousarray(values.T[numbers[span]]), numbers[span]
        ordered.sort()  # NaN sorts last
        axes[own], shapes[own], sizes[own] = describe(ordered, fewest_beyond, curved)

    map_on_threads(learn, spans(len(numbers), CELLS_PER_TASK // n_rows + 1), thread_count(-1))
    return axes, shapes, sizes


def _count(values: Floats, code_starts: Indices) -> Indices:
    """The rows that have each code."""
    categorical = np.flatnonzero(np.diff(code_starts))
    counts = np.zeros(code_starts[-1], np.int64)
    for span in spans(len(categorical), CELLS_PER_TASK // len(values) + 1):
        codes = values.T[categorical[span]] + code_starts[categorical[span], np.newaxis]
        counts += np.bincount(codes[~np.isnan(codes)].astype(np.intp), minlength=len(counts))
    return counts


def _pool_rare(counts: Indices, owners: Indices, fewest: float, sizes: Indices) -> Indices:
    """Each code's term within its column, or -1. Rare codes share one. Adds to `sizes`."""
    common = counts >= fewest
    n_common = np.bincount(owners[common], minlength=len(sizes))
    pooled = np.bincount(owners, counts * ~common, len(sizes)) >= fewest
    varies = n_common + pooled >= 2
    sizes += (n_common + pooled) * varies
    own = common.cumsum() - 1 - (n_common.cumsum() - n_common)[owners]
    shared = np.where(pooled[owners] & (counts > 0), n_common[owners], -1)
    return np.where(varies[owners], np.where(common, own, shared), -1)

"""From values to at most 256 bins a column, and from cuts between bins back to thresholds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.compute import kernel, map_on_threads, spans
from classifier.models.base import Floats
from classifier.models.forest.trees import Trees

BINS = 256
CELLS_PER_TASK = 20_000
index = np.uintp  # an unsigned index spares numba's check for a negative one


class Binned(NamedTuple):
    """bins : (features, rows). fills : (features,), what stands in for a missing cell."""

    bins: NDArray[np.uint8]
    fills: Floats


def bin_columns(values: Floats, category_counts: dict[int, int], threads: int) -> Binned:
    """Bin every column. Missing is the median's bin, or a category of its own."""
    n_rows, n_features = values.shape
    binned = Binned(np.empty((n_features, n_rows), np.uint8), np.empty(n_features))

    def bin_span(span: slice) -> None:
        columns = values[:, span].T.copy()
        _bin_sorted(columns, np.sort(columns), binned.bins[span], binned.fills[span])

    map_on_threads(bin_span, spans(n_features, CELLS_PER_TASK // n_rows + 1), threads)
    for column, count in category_counts.items():
        binned.fills[column] = count + 1
        binned.bins[column] = np.nan_to_num(values[:, column], nan=count + 1)
    return binned


def fill_missing(values: Floats, fills: Floats) -> Floats:
    """`values` with no NaN. Copies only if there is one."""
    missing = np.isnan(values)
    return np.where(missing, fills, values) if missing.any() else values


@kernel()
def _bin_sorted(columns: Floats, ordered: Floats, bins: NDArray[np.uint8], fills: Floats) -> None:
    tops = np.empty(BINS)
    for column in range(len(columns)):
        known = ordered[column, : np.searchsorted(ordered[column], np.inf)]  # NaN sorts last
        size = len(known)
        fill = known[(size - 1) // 2] / 2 + known[size // 2] / 2 if size else 0.0
        fills[column] = fill
        _find_bin_tops(known, tops)
        values, found = columns[column], bins[column]
        for row in range(len(values)):
            values[row] = fill if np.isnan(values[row]) else values[row]
            found[row] = 0
        # Binary searches of all rows in step, so that none waits for its own last comparison.
        for step in (128, 64, 32, 16, 8, 4, 2, 1):
            for row in range(len(values)):
                found[row] += step * (tops[found[row] + index(step - 1)] < values[row])


@kernel()
def _find_bin_tops(known: Floats, tops: Floats) -> None:
    """One bin a distinct value where they fit; otherwise bins of about equal counts."""
    size = len(known)
    distinct = 1
    for position in range(1, size):
        distinct += known[position] != known[position - 1]
    tops[:] = np.inf
    used = 0
    target = 0
    for position in range(1, size):
        if position >= target and known[position] != known[position - 1]:
            tops[used] = known[position - 1]
            used += 1
            if used == BINS - 1:
                break
            if distinct > BINS:  # share out what is left, so a common value wastes no bins
                target = position + (size - position) // (BINS - used)


@kernel()
def place_thresholds(trees: Trees, values: Floats, bins: NDArray[np.uint8]) -> None:
    """Put each threshold halfway between the values of the bins on its two sides.

    The bins' edges are not kept for this, because on a wide table they outweigh the forest.
    """
    nodes = trees.nodes
    latest = np.full(len(bins), -1, np.int64)  # a linked list of the splits on each feature
    earlier = np.empty(len(nodes), np.int32)
    sides = np.empty((len(nodes), 2), np.uint8)
    for tree in range(len(trees.roots) - 1):
        for node in range(trees.roots[tree], trees.roots[tree + 1]):
            if np.isfinite(nodes[node]["threshold"]):
                child, feature = trees.roots[tree] + nodes[node]["child"], nodes[node]["feature"]
                sides[node, 0], sides[node, 1] = trees.codes[child], trees.codes[child + 1]
                earlier[node] = latest[feature]
                latest[feature] = node
    lowest, highest = np.empty(BINS), np.empty(BINS)
    for feature in np.flatnonzero(latest >= 0):
        lowest[:], highest[:] = np.inf, -np.inf
        for row in range(len(values)):
            found, value = bins[feature, row], values[row, feature]
            lowest[found], highest[found] = min(lowest[found], value), max(highest[found], value)
        node = latest[feature]
        while node >= 0:
            below, above = highest[sides[node, 0]], lowest[sides[node, 1]]
            middle = below / 2 + above / 2
            nodes[node]["threshold"] = middle if middle < above else below
            node = earlier[node]

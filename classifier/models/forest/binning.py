"""From values to at most 256 bins a column, and from cuts between bins back to thresholds."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from classifier.compute import kernel, map_on_threads, spans
from classifier.data.arrays import Floats
from classifier.models.forest.trees import Bytes, Trees, Words

BINS = 256
CELLS_PER_TASK = 20_000


class Binned(NamedTuple):
    """bins : (features, rows). fills : (features,), what stands in for a missing cell."""

    bins: Bytes
    fills: Floats


def bin_columns(values: Floats, category_counts: dict[int, int], threads: int) -> Binned:
    """Bin every column. Missing is the median's bin, or a category of its own."""
    n_rows, n_features = values.shape
    binned = Binned(np.empty((n_features, n_rows), np.uint8), np.empty(n_features))
    row_mask = np.uint64(2 ** n_rows.bit_length() - 1)

    def bin_span(span: slice) -> None:
        columns = values[:, span].T.copy()
        rest = row_mask, columns, binned.bins[span], binned.fills[span]
        if not _bin_sorted(_sorted_keys(columns, row_mask), *rest):
            # Some values differ in just the bits that the keys give up. Their ranks do not.
            ranks = np.ascontiguousarray(pd.DataFrame(columns).rank(axis=1, method="dense"))
            _bin_sorted(_sorted_keys(ranks, row_mask), *rest)

    map_on_threads(bin_span, spans(n_features, CELLS_PER_TASK // n_rows + 1), threads)
    for column, count in category_counts.items():
        binned.fills[column] = count + 1
        binned.bins[column] = np.nan_to_num(values[:, column], nan=count + 1)
    return binned


def fill_missing(values: Floats, fills: Floats) -> Floats:
    """`values` with no NaN. Copies only if there is one."""
    missing = np.isnan(values)
    return np.where(missing, fills, values) if missing.any() else values


def _sorted_keys(columns: Floats, row_mask: Any) -> Floats:
    """Each value with its row in its last bits: far faster to sort than an argsort or a search."""
    keys = (columns + 0.0).view(np.uint64)  # adding makes -0 and 0 alike
    keys &= ~row_mask
    keys |= np.arange(keys.shape[1], dtype=np.uint64)
    ordered = keys.view(np.float64)
    ordered.sort()
    return ordered


@kernel()
def _bin_sorted(keys: Floats, row_mask: Any, columns: Floats, bins: Bytes, fills: Floats) -> bool:
    """Returns whether the keys told apart all the values that should have bins of their own."""
    words, exact = keys.view(np.uint64), True
    for column in range(len(keys)):
        size = np.searchsorted(keys[column], np.inf)  # NaN sorts last
        known, values, found = words[column, :size], columns[column], bins[column]
        found[:], fills[column] = 0, 0.0
        if size:
            exact &= _number_sections(known, row_mask, values, found)
            lower, upper = known[(size - 1) // 2] & row_mask, known[size // 2] & row_mask
            fills[column] = values[lower] / 2 + values[upper] / 2
            for row in range(len(values) if size < len(values) else 0):
                found[row] = found[upper] if np.isnan(values[row]) else found[row]
    return exact


@kernel(allocates=False)
def _number_sections(known: Words, row_mask: Any, values: Floats, found: Bytes) -> bool:
    """One bin a distinct value where they fit; otherwise bins of about equal counts."""
    size, later = len(known), known[1:]
    distinct = 1
    for position in range(size - 1):
        distinct += known[position] ^ later[position] > row_mask
    used, target, exact = 0, 0, True
    for position in range(size - 1):
        is_new, row = known[position] ^ later[position] > row_mask, later[position] & row_mask
        if distinct <= BINS:
            used += is_new
            exact &= is_new | (values[row] == values[known[position] & row_mask])
        elif position >= target and is_new and used < BINS - 1:
            used += 1  # share out what is left, so that a common value wastes no bins
            target = position + (size - position - 1) // (BINS - used)
        found[row] = used
    return exact


@kernel()
def place_thresholds(trees: Trees, values: Floats, bins: Bytes) -> None:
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

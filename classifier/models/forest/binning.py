"""From values to at most 256 bins a column, and from cuts between bins back to thresholds."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.compute import kernel, kernel_part, map_on_threads, spans
from classifier.data.arrays import Floats, Integers
from classifier.models.forest.trees import Bytes, Trees, Words

BINS = 256
EXPONENT = np.uint64(0x7FF << 52)  # all set in a NaN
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


def _sorted_keys(columns: Floats, row_mask: Any) -> Words:
    """Each value with its row in its last bits: far faster to sort than an argsort or a search."""
    keys = (columns + 0.0).view(np.uint64)  # adding makes -0 and 0 alike
    keys &= ~row_mask
    keys |= np.arange(keys.shape[1], dtype=np.uint64)
    keys.view(np.float64).sort()
    return keys


@kernel(allocates=False)
def _bin_sorted(keys: Words, row_mask: Any, columns: Floats, bins: Bytes, fills: Floats) -> bool:
    """Returns whether the keys told apart all the values that should have bins of their own."""
    exact = True
    for column in range(len(keys)):
        values, found, size = columns[column], bins[column], keys.shape[1]
        while size and keys[column, size - 1] & EXPONENT == EXPONENT:  # NaN sorts last
            size -= 1
        fills[column] = middle = 0
        if size:
            known = keys[column, :size]
            exact &= _number_sections(known, row_mask, values, found)
            lower, upper = known[(size - 1) // 2] & row_mask, known[size // 2] & row_mask
            fills[column], middle = values[lower] / 2 + values[upper] / 2, found[upper]
        for row in range(len(values) if size < len(values) else 0):
            found[row] = middle if np.isnan(values[row]) else found[row]
    return exact


@kernel_part()
def _number_sections(known: Words, row_mask: Any, values: Floats, found: Bytes) -> bool:
    """One bin a distinct value where they fit; otherwise bins of about equal counts."""
    size, later = len(known), known[1:]
    distinct = 1
    for position in range(size - 1):
        distinct += known[position] ^ later[position] > row_mask
    used, target, exact = 0, 0, True
    found[known[0] & row_mask] = 0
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


def place_thresholds(trees: Trees, values: Floats, bins: Bytes) -> None:
    """Put each threshold halfway between the values of the bins on its two sides.

    The bins' edges are not kept for this, because on a wide table they outweigh the forest.
    """
    size, edges = len(trees.nodes), np.empty((2, BINS))
    links = np.full(len(bins), -1, np.int32), np.empty(size, np.int32)
    sides = np.empty((size, 2), np.uint8)
    # Flat and read-only, so that one compilation serves every table.
    steps = (1, len(values)) if values.flags.f_contiguous else (len(bins), 1)
    cells = values.ravel("F" if values.flags.f_contiguous else "C")
    cells.flags.writeable = False
    _place(trees.nodes, trees.codes, trees.roots, cells, steps, bins, *links, sides, edges)


@kernel(allocates=False)
def _place(
    nodes: NDArray[np.void],
    codes: Bytes,
    roots: Integers,
    cells: Floats,
    steps: tuple[int, int],
    bins: Bytes,
    latest: NDArray[np.int32],
    earlier: NDArray[np.int32],
    sides: Bytes,
    edges: Floats,
) -> None:
    """`latest` and `earlier` become a linked list of the splits on each feature."""
    for tree in range(len(roots) - 1):
        for node in range(roots[tree], roots[tree + 1]):
            split = nodes[node]
            if split.threshold < np.inf:
                child = roots[tree] + split.child
                sides[node, 0], sides[node, 1] = codes[child], codes[child + 1]
                earlier[node] = latest[split.feature]
                latest[split.feature] = node
    for feature in range(len(bins)):
        node = latest[feature]
        if node < 0:
            continue
        for found in range(BINS):
            edges[0, found], edges[1, found] = np.inf, -np.inf
        for row in range(bins.shape[1]):
            found, value = bins[feature, row], cells[np.uintp(row * steps[0] + feature * steps[1])]
            edges[0, found] = min(edges[0, found], value)
            edges[1, found] = max(edges[1, found], value)
        while node >= 0:
            below, above = edges[1, sides[node, 0]], edges[0, sides[node, 1]]
            middle = below / 2 + above / 2
            nodes[node].threshold = middle if middle < above else below
            node = earlier[node]

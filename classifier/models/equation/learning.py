"""Choosing an equation's terms from the training features, without looking at the outcome."""

import numpy as np
from numpy.typing import NDArray

from classifier.compute import kernel, kernel_part, map_on_threads, spans, thread_count
from classifier.data.arrays import Floats
from classifier.models.equation.terms import (
    FIRST_KNOT,
    HIGH,
    KNOTS,
    LOW,
    NOT_LOGGED,
    ORIGIN,
    PIECES,
    SHAPES,
    SHIFT,
    SPAN,
    Indices,
    Terms,
)

# A term that rested on fewer patients would say little, and would give their other values away.
FEWEST_PATIENTS = 3
FEWEST_GAPS = 5
KNOT_CENTILES = (0.05, 0.35, 0.65, 0.95)
CLOSEST_KNOTS = 0.01
LARGEST = 1e300  # differences of larger numbers could overflow
MOST_CURVES = 500  # numeric columns; with more, every one is a line
MOST_DENSE_CODES = 16  # in one column
MOST_DENSE_INDICATORS = 1000  # in all columns, unless the table has fewer rows than this
CELLS_PER_SORT = 1_000_000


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
    axes, shapes = (
        np.zeros((n_features, FIRST_KNOT + KNOTS)),
        np.zeros((n_features, SHAPES, PIECES)),
    )
    axes[:, SHIFT], axes[:, SPAN] = NOT_LOGGED, 1.0
    sizes, numbers = np.zeros(n_features, np.int64), np.delete(np.arange(n_features), categorical)
    most = SHAPES if len(numbers) <= MOST_CURVES else 1

    def describe(span: slice) -> None:
        ordered = np.ascontiguousarray(values.T[numbers[span]])
        ordered.sort()  # NaN sorts last
        work = np.empty((most, n_rows))
        _describe(ordered, numbers[span], rows_each, work, axes, shapes, sizes)

    map_on_threads(describe, spans(len(numbers), CELLS_PER_SORT // n_rows + 1), thread_count(-1))
    return axes, shapes, sizes


def _count(values: Floats, code_starts: Indices) -> Indices:
    """The rows that have each code."""
    categorical = np.flatnonzero(np.diff(code_starts))
    counts = np.zeros(code_starts[-1], np.int64)
    for span in spans(len(categorical), CELLS_PER_SORT // len(values) + 1):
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


@kernel(allocates=False)
def _describe(
    ordered: Floats,
    features: Indices,
    rows_each: float,
    work: Floats,
    axes: Floats,
    shapes: Floats,
    sizes: Indices,
) -> None:
    """Fill in the axes, shapes and sizes of `features`, whose sorted values are overwritten.

    `work` has a line for each shape that is wanted.
    """
    for place in range(len(features)):
        feature, size = features[place], ordered.shape[1]
        while size and np.isnan(ordered[place, size - 1]):
            size -= 1
        known, axis = ordered[place, :size], axes[feature]
        if size and _hold_within_limits(known, rows_each, axis):
            two_valued = _move_to_positions(known, axis)
            knots, own = axis[FIRST_KNOT:], shapes[feature, : len(work)]
            if two_valued:  # scaled as if half had each, or a rare yes would escape the penalty
                own[0, 0], own[0, 1], sizes[feature] = -2 * _mean(known), 2.0, 1
            else:
                _place_knots(known, knots)
                sizes[feature] = _orthonormal(known, knots, own, work)


@kernel_part()
def _mean(values: Floats) -> float:
    total = 0.0
    for value in values:
        total += value
    return total / len(values)


@kernel_part()
def _hold_within_limits(known: Floats, rows_each: float, axis: Floats) -> bool:
    """Limit sorted values to their 1st and 99th centiles. Returns whether they still vary."""
    last = len(known) - 1
    fewest = min(int((FEWEST_PATIENTS - 1) * rows_each), len(known) // 10)
    beyond = max(len(known) // 100, fewest)
    if known[beyond] == known[last - beyond]:
        beyond = fewest  # a rare finding is still a finding
    low, high = max(known[beyond], -LARGEST), min(known[last - beyond], LARGEST)
    if not high > low:
        return False
    axis[LOW], axis[HIGH] = low, high
    for row in range(len(known)):
        known[row] = min(max(known[row], low), high)
    return True


@kernel_part()
def _move_to_positions(known: Floats, axis: Floats) -> bool:
    """Map sorted values to 0..1, by their log if skewed. Returns whether there are only two."""
    low, high = axis[LOW], axis[HIGH]
    mean = second = third = 0.0
    zeros = between = 0
    for value in known:
        mean += (value - low) / (high - low) / len(known)
        zeros += value == 0
        between += low < value < high
    for value in known:
        offset = (value - low) / (high - low) - mean
        second += offset * offset / len(known)
        third += offset * offset * offset / len(known)
    if between and low >= 0 and third > second * np.sqrt(second):
        shift = known[zeros + (len(known) - zeros) // 4] if zeros else 0.0
        if np.log(high + shift) - np.log(low + shift) > 1e-6:  # else rounding would take over
            axis[SHIFT] = shift
            for row in range(len(known)):
                known[row] = np.log(known[row] + shift)
    axis[ORIGIN], axis[SPAN] = known[0], known[-1] - known[0]
    for row in range(len(known)):
        known[row] = (known[row] - axis[ORIGIN]) / axis[SPAN]
    return not between


@kernel_part()
def _place_knots(positions: Floats, knots: Floats) -> None:
    """At the usual centiles or, where ties bring those together, at those shares of the range."""
    apart = True
    for knot in range(KNOTS):
        knots[knot] = positions[int(KNOT_CENTILES[knot] * len(positions))]
        apart &= knot == 0 or knots[knot] - knots[knot - 1] >= CLOSEST_KNOTS
    for knot in range(0 if apart else KNOTS):
        knots[knot] = KNOT_CENTILES[knot]


@kernel_part(fastmath={"reassoc", "contract"})
def _orthonormal(positions: Floats, knots: Floats, shapes: Floats, work: Floats) -> int:
    """A line and a restricted cubic spline's bends: centred, uncorrelated and of variance 1.

    Returns how many of `shapes` the values can tell apart.
    """
    size = len(positions)
    for shape in range(len(shapes)):
        weights, term = shapes[shape], work[shape, :size]
        if shape == 0:
            weights[1] = 1.0
        else:  # the last two knots cancel the square and the cube, so that the tail is straight
            own, width = knots[shape - 1], knots[3] - knots[2]
            weights[1 + shape] = 1.0
            weights[4], weights[5] = (own - knots[3]) / width, (knots[2] - own) / width
        for row in range(size):
            term[row] = weights[1] * positions[row]
            for knot in range(KNOTS):
                beyond = max(positions[row] - knots[knot], 0.0)
                term[row] += weights[2 + knot] * beyond * beyond * beyond
        weights[0] = -_mean(term)
        for row in range(size):
            term[row] += weights[0]
        for earlier in range(shape + 1):  # the last round measures the term against itself
            overlap = 0.0
            for row in range(size):
                overlap += term[row] * work[earlier, row] / size
            if earlier < shape:
                for row in range(size):
                    term[row] -= overlap * work[earlier, row]
                for piece in range(PIECES):
                    weights[piece] -= overlap * shapes[earlier, piece]
        if overlap < 1e-12:
            for piece in range(PIECES):
                weights[piece] = 0.0
            return shape
        for row in range(size):
            term[row] /= np.sqrt(overlap)
        for piece in range(PIECES):
            weights[piece] /= np.sqrt(overlap)
    return len(shapes)

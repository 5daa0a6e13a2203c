"""The limits, scale and splines of numeric features, from their sorted values.

Each array has a line for each feature. `ordered` is (features, rows), with the gaps last.
"""

import numpy as np
from numpy.typing import NDArray

from classifier.data.arrays import Floats, Mask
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
)

KNOT_CENTILES = np.array([0.05, 0.35, 0.65, 0.95])
CLOSEST_KNOTS = 0.01
LARGEST = 1e300  # differences of larger numbers could overflow

Gaps = tuple[NDArray[np.intp], ...]
_NO_GAPS: Gaps = (np.empty(0, np.intp),) * 2


def blank(n_features: int) -> tuple[Floats, Floats, Indices]:
    """The axes, shapes and sizes of features that have no numeric term."""
    axes = np.zeros((n_features, FIRST_KNOT + KNOTS))
    axes[:, SHIFT], axes[:, SPAN] = NOT_LOGGED, 1.0
    return axes, np.zeros((n_features, SHAPES, PIECES)), np.zeros(n_features, np.int64)


def describe(ordered: Floats, fewest_beyond: int, curved: bool) -> tuple[Floats, Floats, Indices]:
    """The axes, shapes and sizes, as in `Terms`. At least `fewest_beyond` rows lie past a limit."""
    axes, shapes, sizes = blank(len(ordered))
    counts = ordered.shape[1] - np.count_nonzero(np.isnan(ordered), axis=1)
    low, high = _limits(ordered, counts, fewest_beyond)
    varies = np.flatnonzero(high > low)
    counts, low, high, own = counts[varies], low[varies], high[varies], axes[varies]
    held = ordered[varies].clip(low[:, np.newaxis], high[:, np.newaxis])
    gaps = np.nonzero(np.isnan(held)) if (counts < held.shape[1]).any() else _NO_GAPS
    between = np.logical_or.reduce((held > low[:, np.newaxis]) & (held < high[:, np.newaxis]), 1)
    own[:, LOW], own[:, HIGH] = low, high
    positions = _positions(held, counts, gaps, between, own)
    own[between, FIRST_KNOT:] = _knots(positions, counts)[between]
    found = _orthonormal(positions, counts, gaps, own[:, FIRST_KNOT:], between, curved)
    axes[varies], shapes[varies], sizes[varies] = own, found, found.any(axis=2).sum(axis=1)
    return axes, shapes, sizes


def _at(ordered: Floats, places: Indices) -> Floats:
    return ordered[np.arange(len(ordered)), places]


def _limits(ordered: Floats, counts: Indices, fewest_beyond: int) -> tuple[Floats, Floats]:
    """The 1st and 99th centiles, or values further out where those are equal."""
    fewest, last = np.minimum(fewest_beyond, counts // 10), counts - 1
    beyond = np.maximum(counts // 100, fewest)
    is_rare = _at(ordered, beyond) == _at(ordered, last - beyond)
    beyond[is_rare] = fewest[is_rare]  # a rare finding is still a finding
    low, high = _at(ordered, beyond), _at(ordered, last - beyond)
    return np.maximum(low, -LARGEST), np.minimum(high, LARGEST)


def _centre(terms: Floats, counts: Indices, gaps: Gaps) -> Floats:
    """Take out each line's mean, which is returned, and leave zeros in the gaps."""
    terms[gaps] = 0.0
    means = terms.sum(axis=1) / counts
    terms -= means[:, np.newaxis]
    terms[gaps] = 0.0
    return means


def _positions(held: Floats, counts: Indices, gaps: Gaps, between: Mask, axes: Floats) -> Floats:
    """Map the values to 0..1, by their log if skewed, and note in `axes` how."""
    low, high = axes[:, LOW], axes[:, HIGH]
    offsets = (held - low[:, np.newaxis]) / (high - low)[:, np.newaxis]
    _centre(offsets, counts, gaps)
    squares = offsets * offsets
    second, third = squares.sum(axis=1) / counts, np.vecdot(squares, offsets) / counts
    skewed = np.flatnonzero(between & (low >= 0) & (third > second * np.sqrt(second)))
    if len(skewed):
        zeros = np.count_nonzero(held[skewed] == 0, axis=1)
        shifts = np.where(zeros, held[skewed, zeros + (counts[skewed] - zeros) // 4], 0.0)
        wide = np.log(high[skewed] + shifts) - np.log(low[skewed] + shifts) > 1e-6
        logged, shifts = skewed[wide], shifts[wide]  # in the others, rounding would take over
        axes[logged, SHIFT], held[logged] = shifts, np.log(held[logged] + shifts[:, np.newaxis])
    axes[:, ORIGIN], axes[:, SPAN] = held[:, 0], _at(held, counts - 1) - held[:, 0]
    held -= axes[:, ORIGIN, np.newaxis]
    held /= axes[:, SPAN, np.newaxis]
    return held


def _knots(positions: Floats, counts: Indices) -> Floats:
    """At the usual centiles or, where ties bring those together, at those shares of the range."""
    places = (counts[:, np.newaxis] * KNOT_CENTILES).astype(np.intp)
    knots = positions[np.arange(len(counts))[:, np.newaxis], places]
    knots[(np.diff(knots) < CLOSEST_KNOTS).any(axis=1)] = KNOT_CENTILES
    return knots


def _orthonormal(
    positions: Floats, counts: Indices, gaps: Gaps, knots: Floats, between: Mask, curved: bool
) -> Floats:
    """A line and a restricted cubic spline's bends: centred, uncorrelated and of variance 1.

    The shapes that the values cannot tell apart stay zero.
    """
    shapes, terms = np.zeros((len(counts), SHAPES, PIECES)), [positions]
    shapes[:, 0, 1] = 1.0
    if curved:  # the last two knots cancel the square and the cube, so that the tail is straight
        width = np.where(between, knots[:, 3] - knots[:, 2], 1.0)[:, np.newaxis]
        shapes[:, 1, 2] = shapes[:, 2, 3] = 1.0
        shapes[:, 1:, 4] = (knots[:, :2] - knots[:, 3:]) / width
        shapes[:, 1:, 5] = (knots[:, 2:3] - knots[:, :2]) / width
        beyond = positions[:, np.newaxis] - knots[..., np.newaxis]
        np.maximum(beyond, 0.0, out=beyond)
        beyond *= beyond * beyond
        terms += list((shapes[:, 1:, 2:] @ beyond).swapaxes(0, 1))
    distinct = np.ones(len(counts), bool)
    for shape, term in enumerate(terms):
        shapes[:, shape, 0] = -_centre(term, counts, gaps)
        for earlier in range(shape):
            overlaps = (np.vecdot(term, terms[earlier]) / counts)[:, np.newaxis]
            term -= overlaps * terms[earlier]
            shapes[:, shape] -= overlaps * shapes[:, earlier]
        variances = np.vecdot(term, term) / counts
        if shape == 0:  # two values are scaled as if half had each, or a rare yes would go free
            variances[~between] = 0.25
        distinct &= variances >= 1e-12
        scales = (distinct / np.sqrt(np.maximum(variances, 1e-12)))[:, np.newaxis]
        term *= scales
        shapes[:, shape] *= scales
        distinct &= between
    return shapes

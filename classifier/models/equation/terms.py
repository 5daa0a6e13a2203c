"""The terms of an additive equation, and the kernels that evaluate them. No outcome enters here.

A number is held within its limits, perhaps logged, and mapped to a position u from 0 to 1. Each
of its terms is a combination of six pieces: 1, u, and max(u - knot, 0)³ for four knots. A
category picks one term of its column. Every term averages zero over the training rows, and is
zero where its feature is missing, except the gap's own.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.compute import kernel, spans
from classifier.data.arrays import Floats

Indices = NDArray[np.int64]

KNOTS = 4
PIECES = 2 + KNOTS
SHAPES = 3  # a line and two bends
LOW, HIGH, SHIFT, ORIGIN, SPAN, FIRST_KNOT = range(6)
NOT_LOGGED = -1.0
CELLS_PER_BLOCK = 200_000
FEWEST_ROWS_PER_BLOCK = 256


class Formula(NamedTuple):
    """Weighted terms summed up by feature: all that a calculator needs, with the intercept.

    axes, code_starts : as in `Terms`
    pieces : (features, PIECES), the weight of each piece of a number.
    by_code : (codes,), the effect of each category.
    if_missing : (features,)
    """

    axes: Floats
    code_starts: Indices
    pieces: Floats
    by_code: Floats
    if_missing: Floats

    def scores(self, values: Floats, intercept: float = 0.0) -> Floats:
        """Each row's sum. Its order is fixed, so no other row can change the last bit."""
        scores = np.empty(len(values))
        for span in blocks(*values.shape):
            _add_up(self, as_rows(values[span]), intercept, scores[span])
        return scores

    def effects(self, values: Floats) -> Floats:
        """Each feature's part of each row's sum."""
        return _effects(self, as_rows(values))


class Terms(NamedTuple):
    """How the features of an encoded table become terms.

    The first `n_dense` terms are the columns of `matrix`. The others belong to columns with many
    categories, and are looked up by `places`, so that their cost follows the cells.

    axes : (features, 9)
        LOW and HIGH limit a number x. t is log(x + SHIFT), or x where SHIFT is NOT_LOGGED, and
        u is (t - ORIGIN) / SPAN. The knots follow, in units of u: all 0 if x has two values.
    shapes : (features, SHAPES, PIECES), a number's terms as combinations of the pieces.
    firsts, sizes : (features,), where a feature's terms start and how many they are, without a gap.
    gaps : (features,), the term for being missing, or -1.
    code_starts : (features + 1,), where a feature's codes start. A number has none.
    code_terms : (codes,), each code's term. -1 counts as the average patient.
    shares : (terms,), what is taken from an indicator to centre it.
    """

    axes: Floats
    shapes: Floats
    firsts: Indices
    sizes: Indices
    gaps: Indices
    code_starts: Indices
    code_terms: Indices
    shares: Floats
    n_dense: int

    def matrix(self, values: Floats) -> Floats:
        """The dense terms of each row, shape (rows, n_dense)."""
        out = np.zeros((len(values), self.n_dense))
        _write_rows(self, as_rows(values), out)
        return out

    def looked_up(self) -> Indices:
        """The features whose terms are not in `matrix`."""
        return np.flatnonzero((self.firsts >= self.n_dense) & (self.sizes > 0))

    def span(self, feature: int) -> slice:
        """Where a feature's terms lie, without its gap."""
        return slice(self.firsts[feature], self.firsts[feature] + self.sizes[feature])

    def places(self, feature: int, codes: Floats) -> NDArray[np.uint8]:
        """Each code's term within `span(feature)`. One past the end stands for none."""
        terms = self.code_terms[self.code_starts[feature] : self.code_starts[feature + 1]]
        places = np.where(terms < 0, self.sizes[feature], terms - self.firsts[feature])
        places = np.append(places, self.sizes[feature]).astype(np.uint8)
        return places[np.where(codes < len(terms), codes, len(terms)).astype(np.intp)]

    def features(self) -> Indices:
        """The feature that each term comes from."""
        features, order = np.empty(len(self.shares), np.int64), np.argsort(self.firsts)
        is_gap = np.zeros(len(features), bool)
        is_gap[self.gaps[self.gaps >= 0]] = True
        features[~is_gap] = np.repeat(order, self.sizes[order])
        features[self.gaps[self.gaps >= 0]] = np.flatnonzero(self.gaps >= 0)
        return features

    def bends(self) -> NDArray[np.bool_]:
        """Which terms are the nonlinear part of a spline."""
        bends, is_number = np.zeros(len(self.shares), bool), np.diff(self.code_starts) == 0
        for shape in range(1, SHAPES):
            bends[self.firsts[is_number & (self.sizes > shape)] + shape] = True
        return bends

    def landmarks(self, feature: int, count: int) -> Floats:
        """Values of a number to draw its curve through: `count` of them, unless it has two."""
        axis = self.axes[feature]
        if not axis[FIRST_KNOT:].any():
            return axis[[LOW, HIGH]] if self.sizes[feature] else np.empty(0)
        points = axis[ORIGIN] + axis[SPAN] * np.linspace(0, 1, count)
        points = np.exp(points) - axis[SHIFT] if axis[SHIFT] >= 0 else points
        points[[0, -1]] = axis[[LOW, HIGH]]
        return points

    def formula(self, weights: Floats) -> Formula:
        """The sum of the terms, each times its weight."""
        return Formula(self.axes, self.code_starts, *_collapse(self, weights))


def as_rows(values: Floats) -> Floats:
    """`values` in the one layout that the kernels are compiled for. Copies only if it must."""
    return np.require(values, np.float64, ["C", "W"])


def blocks(n_rows: int, width: int) -> list[slice]:
    """Spans of rows whose `width` numbers each fit in the processor's cache."""
    return spans(n_rows, max(CELLS_PER_BLOCK // (width + 1), FEWEST_ROWS_PER_BLOCK))


@kernel(allocates=False, forceinline=True)
def _position(axes: Floats, feature: int, value: float) -> float:
    held = min(max(value, axes[feature, LOW]), axes[feature, HIGH])
    if axes[feature, SHIFT] >= 0:
        held = np.log(held + axes[feature, SHIFT])
    return (held - axes[feature, ORIGIN]) / axes[feature, SPAN]


@kernel(allocates=False, forceinline=True)
def _combine(axes: Floats, feature: int, position: float, weights: Floats) -> float:
    total = weights[0] + weights[1] * position
    for knot in range(KNOTS):
        beyond = max(position - axes[feature, FIRST_KNOT + knot], 0.0)
        total += weights[2 + knot] * (beyond * beyond * beyond)
    return total


@kernel(allocates=False, forceinline=True)
def _code(code_starts: Indices, feature: int, value: float) -> int:
    """Where a category lies among all codes. Anything unknown is the feature's last."""
    last = code_starts[feature + 1] - 1
    if 0 <= value < last - code_starts[feature]:
        return code_starts[feature] + int(value)
    return last


@kernel(allocates=False, forceinline=True)
def _effect(formula: Formula, feature: int, value: float) -> float:
    if np.isnan(value):
        return formula.if_missing[feature]
    if formula.code_starts[feature + 1] > formula.code_starts[feature]:
        return formula.by_code[_code(formula.code_starts, feature, value)]
    position = _position(formula.axes, feature, value)
    return _combine(formula.axes, feature, position, formula.pieces[feature])


@kernel(allocates=False)
def _add_up(formula: Formula, values: Floats, intercept: float, scores: Floats) -> None:
    for row in range(len(values)):
        total = intercept
        for feature in range(values.shape[1]):
            total += _effect(formula, feature, values[row, feature])
        scores[row] = total


@kernel()
def _effects(formula: Formula, values: Floats) -> Floats:
    found = np.empty(values.shape)
    for row in range(len(values)):
        for feature in range(values.shape[1]):
            found[row, feature] = _effect(formula, feature, values[row, feature])
    return found


@kernel(allocates=False, forceinline=True)
def _write_terms(terms: Terms, feature: int, value: float, out: Floats) -> None:
    """Write one feature's dense terms into `out`, which holds zeros."""
    first, size, gap = terms.firsts[feature], terms.sizes[feature], terms.gaps[feature]
    if gap >= 0:
        out[gap] = np.isnan(value) - terms.shares[gap]
    if np.isnan(value) or first >= terms.n_dense:
        return
    if terms.code_starts[feature + 1] == terms.code_starts[feature]:
        position = _position(terms.axes, feature, value)
        for shape in range(size):
            weights = terms.shapes[feature, shape]
            out[first + shape] = _combine(terms.axes, feature, position, weights)
        return
    chosen = terms.code_terms[_code(terms.code_starts, feature, value)]
    if chosen >= 0:
        for term in range(first, first + size):
            out[term] = (term == chosen) - terms.shares[term]


@kernel(allocates=False)
def _write_rows(terms: Terms, values: Floats, out: Floats) -> None:
    for row in range(len(values)):
        for feature in range(values.shape[1]):
            _write_terms(terms, feature, values[row, feature], out[row])


@kernel()
def _collapse(terms: Terms, weights: Floats) -> tuple[Floats, Floats, Floats]:
    pieces, if_missing = np.zeros((len(terms.sizes), PIECES)), np.zeros(len(terms.sizes))
    by_code = np.zeros(len(terms.code_terms))
    for feature in range(len(pieces)):
        first, size, gap = terms.firsts[feature], terms.sizes[feature], terms.gaps[feature]
        start, stop = terms.code_starts[feature], terms.code_starts[feature + 1]
        if_known = average = 0.0
        if gap >= 0:
            if_known = -terms.shares[gap] * weights[gap]
            if_missing[feature] = if_known + weights[gap]
        if start == stop:
            pieces[feature, 0] = if_known
            for shape in range(size):
                for piece in range(PIECES):
                    part = terms.shapes[feature, shape, piece]
                    pieces[feature, piece] += weights[first + shape] * part
        for term in range(first, first + size):
            average += terms.shares[term] * weights[term]
        for code in range(start, stop):
            term = terms.code_terms[code]
            by_code[code] = if_known + (weights[term] - average if term >= 0 else 0.0)
    return pieces, by_code, if_missing

"""The terms of an additive equation, and the kernels that evaluate them. No outcome enters here.

A number is held within its limits, perhaps logged, and mapped to a position u from 0 to 1. Each
of its terms is a combination of six pieces: 1, u, and max(u - knot, 0)³ for four knots. A
category picks one term of its column. Every term averages zero over the training rows, and is
zero where its feature is missing, except the gap's own.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from classifier.compute import kernel, kernel_part, map_on_threads, spans, thread_count
from classifier.data.arrays import Floats

Indices = NDArray[np.int64]
Result = TypeVar("Result")

KNOTS = 4
PIECES = 2 + KNOTS
SHAPES = 3  # a line and two bends
LOW, HIGH, SHIFT, ORIGIN, SPAN, FIRST_KNOT = range(6)
NOT_LOGGED = -1.0
CELLS_PER_BLOCK = 200_000
FEWEST_ROWS_PER_BLOCK = 256


class Formula(NamedTuple):
    """Weighted terms summed up by feature: all that a calculator needs, with the intercept.

    It has a part for each feature, unless it is a `Terms.basis`.

    axes : as in `Terms`
    code_starts : (parts + 1,), as in `Terms`
    pieces : (parts, PIECES), the weight of each piece of a number.
    by_code : (codes,), the effect of each category.
    if_missing : (parts,)
    sources : (parts,), the feature of each.
    """

    axes: Floats
    code_starts: Indices
    pieces: Floats
    by_code: Floats
    if_missing: Floats
    sources: Indices

    def scores(self, values: Floats, intercept: float = 0.0) -> Floats:
        """Each row's sum. Its order is fixed, so no other row can change the last bit."""
        scores = np.full((1, len(values)), intercept)

        def add_up(span: slice) -> None:
            scores[:, span] = self._added_to(scores[:, span].copy(), values[span])

        for_blocks(add_up, *values.shape)
        return scores[0]

    def effects(self, values: Floats) -> Floats:
        """The parts of each row's sum, shape (rows, parts)."""
        return self._added_to(np.zeros((len(self.sources), len(values))), values).T

    def _added_to(self, sums: Floats, values: Floats) -> Floats:
        _add_effects(*self, _columns(values), np.empty(len(values)), sums)
        return sums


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
        """The dense terms of each row, shape (rows, n_dense), stored term by term."""
        return self.basis().effects(values)

    def basis(self) -> Formula:
        """The formula that has a part for each dense term, whose `effects` are the `matrix`."""
        terms, sources = np.arange(self.n_dense), self.features()[: self.n_dense]
        is_gap, shares = self.gaps[sources] == terms, self.shares[: self.n_dense]
        pieces = self.shapes[sources, (terms - self.firsts[sources]).clip(0, SHAPES - 1)]
        pieces[is_gap] = 0.0
        pieces[is_gap, 0] = -shares[is_gap]
        n_codes = np.diff(self.code_starts)[sources]
        starts, owners = np.append(0, n_codes.cumsum()), np.repeat(terms, n_codes)
        codes = np.arange(starts[-1]) + (self.code_starts[sources] - starts[:-1])[owners]
        chosen = self.code_terms[codes]
        by_code = np.where(is_gap[owners] | (chosen >= 0), (chosen == owners) - shares[owners], 0.0)
        return Formula(self.axes, starts, pieces, by_code, is_gap * (1 - shares), sources)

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
        n_codes, has_gap = np.diff(self.code_starts), self.gaps >= 0
        padded = np.append(weights, 0.0)  # where term -1 looks
        if_known = -np.append(self.shares, 0.0)[self.gaps] * padded[self.gaps]
        pieces = np.zeros((len(self.sizes), PIECES))
        pieces[:, 0] = np.where(n_codes, 0.0, if_known)
        for shape in range(SHAPES):
            terms = np.where((n_codes == 0) & (self.sizes > shape), self.firsts + shape, -1)
            pieces += padded[terms, np.newaxis] * self.shapes[:, shape]
        by_code = np.repeat(if_known, n_codes)
        if len(by_code):
            parts = np.append(self.shares * weights, 0.0)
            parts[self.gaps[has_gap]] = 0.0
            averages = np.bincount(self.features(), parts[:-1], len(self.sizes))
            centred = padded[self.code_terms] - np.repeat(averages, n_codes)
            by_code += np.where(self.code_terms < 0, 0.0, centred)
        if_missing, sources = if_known + padded[self.gaps], np.arange(len(self.sizes))
        return Formula(self.axes, self.code_starts, pieces, by_code, if_missing, sources)


def blocks(n_rows: int, width: int, fewest_rows: int = 0) -> list[slice]:
    """Spans of rows whose `width` numbers each fit in the processor's cache."""
    return spans(n_rows, max(CELLS_PER_BLOCK // (width + 1), FEWEST_ROWS_PER_BLOCK, fewest_rows))


def for_blocks(work: Callable[[slice], Result], n_rows: int, width: int) -> list[Result]:
    """The result of `work` for each of the `blocks`, on all cores. Their number changes nothing."""
    return map_on_threads(work, blocks(n_rows, width), thread_count(-1))


def _columns(values: Floats) -> Floats:
    """The kernels take a feature at a time, so that their loops over rows are vectorised."""
    return np.require(values.T, np.float64, ["C", "W"])


@kernel_part()
def _find_positions(axis: Floats, values: Floats, positions: Floats) -> None:
    low, high, shift, origin, span = axis[LOW], axis[HIGH], axis[SHIFT], axis[ORIGIN], axis[SPAN]
    for row in range(len(values)):
        positions[row] = min(max(values[row], low), high)
    for row in range(len(values) if shift >= 0 else 0):
        positions[row] = np.log(positions[row] + shift)
    for row in range(len(values)):
        positions[row] = (positions[row] - origin) / span


@kernel_part(forceinline=True)
def _cube_beyond(position: float, knot: float) -> float:
    beyond = max(position - knot, 0.0)
    return beyond * beyond * beyond


@kernel_part()
def _add_spline(
    axis: Floats, pieces: Floats, if_missing: float, values: Floats, positions: Floats, out: Floats
) -> None:
    level, slope, a, b, c, d = pieces[0], pieces[1], pieces[2], pieces[3], pieces[4], pieces[5]
    at_a, at_b, at_c, at_d = axis[-4], axis[-3], axis[-2], axis[-1]
    for row in range(len(values)):
        u = positions[row]
        total = level + slope * u + a * _cube_beyond(u, at_a) + b * _cube_beyond(u, at_b)
        total = total + c * _cube_beyond(u, at_c) + d * _cube_beyond(u, at_d)
        out[row] += if_missing if np.isnan(values[row]) else total


@kernel_part(forceinline=True)
def _code(start: int, stop: int, value: float) -> int:
    """Where a category lies among all codes. Anything unknown is its feature's last."""
    return start + np.intp(value) if 0 <= value < stop - 1 - start else stop - 1  # type: ignore[return-value]


@kernel(allocates=False)
def _add_effects(
    axes: Floats,
    code_starts: Indices,
    pieces: Floats,
    by_code: Floats,
    if_missing: Floats,
    sources: Indices,
    columns: Floats,
    positions: Floats,
    sums: Floats,
) -> None:
    """Add each part's effects to its own line of `sums`, or to the only one."""
    for part in range(len(sources)):
        feature, start, stop = sources[part], code_starts[part], code_starts[part + 1]
        values, out, gap = columns[feature], sums[part % len(sums)], if_missing[part]
        if start == stop:
            if part == 0 or feature != sources[part - 1]:
                _find_positions(axes[feature], values, positions)
            _add_spline(axes[feature], pieces[part], gap, values, positions, out)
            continue
        for row in range(len(values)):
            out[row] += gap if np.isnan(values[row]) else by_code[_code(start, stop, values[row])]

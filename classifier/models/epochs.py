"""The descent's kernels: one epoch at a time, or many in one leap.

Rows are stored in tiles small enough to stay in the fastest cache between the forward and the
backward pass, so an epoch reads the table once. A column of many categories is not written out as
indicators: each cell is a slot in a table. Weights hold one entry for each column of the tiles, and
then the coded terms.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.compute import kernel, kernel_part
from classifier.data.arrays import Floats, Integers

TILE = 128  # rows
REORDER = {"reassoc", "contract"}  # lets sums vectorise, without assuming away NaN
LEAP_ERROR = 2e-3  # in the scaled weights, at most, for one leap
SHORTEST_LEAP = 6  # epochs
UNSTEADY = 1.5  # of the curvature times the rate. From 2, the epochs zigzag.


class Coding(NamedTuple):
    """For each coded term: its column among the coded ones, and how it is filled and scaled."""

    owners: Integers
    fills: Floats
    offsets: Floats
    scales: Floats


class Tiles(NamedTuple):
    """cells, slots : (tiles, columns * TILE), column by column. signs : (tiles, TILE).

    The first column is the intercept's ones. A sign is 1 for disease, -1 for healthy, and 0 for
    the padding of the last tile. `counts` is like `signs` and averages 1 a row, or has no tiles.
    """

    cells: NDArray[Any]
    slots: NDArray[np.uint32]
    signs: NDArray[Any]
    counts: Floats
    n_rows: int


class Descent(NamedTuple):
    """What stays the same from epoch to epoch, and room to work in.

    scores : (TILE,). gradient : (columns,). bases : (coded columns,). table, by_slot : (slots,).
    """

    training: Tiles
    validation: Tiles
    coding: Coding
    rate: float
    l2: float
    scores: NDArray[Any]
    gradient: Floats
    bases: Floats
    table: Floats
    by_slot: Floats


@kernel_part(fastmath={"contract"}, forceinline=True)
def _exp_of_negative(size: float) -> float:
    """exp(-size) to about 1e-14, in arithmetic that vectorises where a library call would not."""
    x = (size if size < 40.0 else 40.0) * (-1 / 64)
    series = 1 / 720 + x * (1 / 5040 + x * (1 / 40320))
    series = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * series)))))
    for _ in range(6):
        series *= series
    return series


@kernel_part(fastmath={"contract"}, forceinline=True)
def _log_of_one_plus(odds: float) -> float:
    """Likewise log(1 + odds), for odds from 0 to 1."""
    ratio, series = odds / (2.0 + odds), 0.0
    for power in range(27, 0, -2):
        series = series * (ratio * ratio) + 2 / power
    return ratio * series


@kernel_part(fastmath=REORDER)
def _weighted_measures(
    scores: NDArray[Any], signs: NDArray[Any], counts: Floats
) -> tuple[float, float]:
    """One tile's summed cost and right answers, where rows count unequally."""
    cost = right = 0.0
    for row in range(TILE):
        sign, score = signs[row], scores[row]
        margin = sign * score
        loss = _log_of_one_plus(_exp_of_negative(abs(score))) - (margin if margin < 0.0 else 0.0)
        cost += counts[row] * loss
        right += counts[row] if (sign if score >= 0.0 else -sign) > 0.0 else 0.0
    return cost, right


@kernel_part(fastmath=REORDER)
def _sweep(
    weights: Floats,
    table: Floats,
    tiles: Tiles,
    scores: NDArray[Any],
    gradient: Floats,
    by_slot: Floats,
    learn: bool,
) -> tuple[float, float]:
    """Mean cost and accuracy. With `learn`, also adds the summed gradient to `gradient`, and
    the errors of the rows that have each slot of `table` to `by_slot`.
    """
    cost = right = weighted_cost = weighted_right = 0.0
    is_weighted = len(tiles.counts) > 0
    narrow = scores.dtype.type
    for tile in range(len(tiles.cells)):
        cells, slots, signs = tiles.cells[tile], tiles.slots[tile], tiles.signs[tile]
        for row in range(TILE):
            scores[row] = 0.0
        for start in range(0, len(slots), TILE):
            own = slots[start : start + TILE]
            for row in range(TILE):
                scores[row] += table[own[row]]
        for column in range(0, len(gradient), 4):
            four = cells[column * TILE : (column + 4) * TILE]
            a, b = narrow(weights[column]), narrow(weights[column + 1])
            c, d = narrow(weights[column + 2]), narrow(weights[column + 3])
            for row in range(TILE):
                scores[row] += (
                    a * four[row]
                    + b * four[TILE + row]
                    + c * four[2 * TILE + row]
                    + d * four[3 * TILE + row]
                )
        if is_weighted:
            measures = _weighted_measures(scores, signs, tiles.counts[tile])
            weighted_cost, weighted_right = (
                weighted_cost + measures[0],
                weighted_right + measures[1],
            )
        # The cost of a row is log(1 + odds) - min(margin, 0). One log serves a tile's product.
        product = 1.0
        for row in range(TILE):
            sign, score = signs[row], scores[row]
            margin = sign * score
            odds = _exp_of_negative(abs(score))
            product *= 1.0 + odds * sign * sign
            cost -= margin if margin < 0.0 else 0.0
            right += 1.0 if (sign if score >= 0.0 else -sign) > 0.0 else 0.0
            scores[row] = -sign * (1.0 if margin < 0.0 else odds) / (1.0 + odds)  # now p - y
        cost += np.log(product)
        for row in range(TILE if is_weighted else 0):
            scores[row] *= tiles.counts[tile, row]
        for column in range(0, len(gradient) if learn else 0, 4):
            four = cells[column * TILE : (column + 4) * TILE]
            a = b = c = d = narrow(0)
            for row in range(TILE):
                a += scores[row] * four[row]
                b += scores[row] * four[TILE + row]
                c += scores[row] * four[2 * TILE + row]
                d += scores[row] * four[3 * TILE + row]
            gradient[column] += a
            gradient[column + 1] += b
            gradient[column + 2] += c
            gradient[column + 3] += d
        for start in range(0, len(slots) if learn else 0, TILE):
            own = slots[start : start + TILE]
            for row in range(TILE):
                by_slot[own[row]] += scores[row]
    if is_weighted:
        cost, right = weighted_cost, weighted_right
    return cost / tiles.n_rows, right / tiles.n_rows


@kernel_part()
def _step(descent: Descent, weights: Floats, change: Floats, curves: Floats) -> None:
    """The `change` that one epoch makes to `weights`, and their four measures if there is room."""
    training, coding, rate, scores = descent.training, descent.coding, descent.rate, descent.scores
    gradient, bases, table, by_slot = (
        descent.gradient,
        descent.bases,
        descent.table,
        descent.by_slot,
    )
    first, n_coded = len(gradient), len(coding.owners)
    for column in range(first):
        gradient[column] = 0.0
    # What each slot adds to a score, as `Indicators.table` gives it once the descent is over.
    for owner in range(len(bases)):
        bases[owner] = table[n_coded + owner] = by_slot[n_coded + owner] = 0.0
    for term in range(n_coded):
        owner, weight = coding.owners[term], weights[first + term] / coding.scales[term]
        table[term], by_slot[term] = weight, 0.0
        bases[owner] += weight * coding.offsets[term]
        table[n_coded + owner] += weight * (coding.fills[term] - coding.offsets[term])
    for term in range(n_coded):
        table[term] -= bases[coding.owners[term]]
    for part in range(2 if len(curves) else 1):
        tiles = descent.validation if part else training
        cost, right = _sweep(weights, table, tiles, scores, gradient, by_slot, part == 0)
        if len(curves):
            curves[2 * part], curves[2 * part + 1] = cost, right
    for place in range(len(weights)):
        if place < first:
            slope = gradient[place]
        else:
            term = place - first
            errors = by_slot[term] + coding.fills[term] * by_slot[n_coded + coding.owners[term]]
            slope = (errors - coding.offsets[term] * gradient[0]) / coding.scales[term]
        # Dividing by the penalty has the same optimum as subtracting it, and cannot overshoot.
        penalty = rate * descent.l2 if place else 0.0
        change[place] = -(rate / training.n_rows * slope + penalty * weights[place]) / (1 + penalty)


@kernel(allocates=False)
def run_epochs(
    descent: Descent, weights: Floats, change: Floats, history: Floats, start: int, stop: int
) -> None:
    """Measure the epochs from `start` to before `stop`, and step on from each but the very last."""
    for epoch in range(start, stop):
        _step(descent, weights, change, history[epoch])
        for place in range(len(weights) if epoch < len(history) - 1 else 0):
            weights[place] += change[place]


@kernel(allocates=False)
def run_leaps(
    descent: Descent, state: Floats, history: Floats, epoch: int, length: float, passes: int
) -> tuple[int, float]:
    """Go on from `epoch` for about so many passes over the rows, measuring where leaps end.

    `state` has six rows: the weights, the direction of greatest curvature, and room to work in.
    `length` is that of the next leap to try. Returns it anew, after the epoch that was reached.
    """
    weights, stiffest, change, ahead, next_change = state[0], state[1], state[2], state[3], state[4]
    last, unmeasured = len(history) - 1, history[0, :0]
    _step(descent, weights, change, history[epoch])
    while epoch < last and passes > 0:
        # One round of power iteration: the direction carries over, and changes slowly.
        for place in range(len(weights)):
            ahead[place] = weights[place] + 0.01 * stiffest[place]
        _step(descent, ahead, next_change, unmeasured)
        size = 1e-60
        for place in range(len(weights)):
            size += (change[place] - next_change[place]) ** 2
        for place in range(len(weights)):
            stiffest[place] = (change[place] - next_change[place]) / np.sqrt(size)
        curvature, span = np.sqrt(size) / 0.01, min(int(length), last - epoch)

        if span < SHORTEST_LEAP or not curvature < UNSTEADY:
            for _ in range(min(SHORTEST_LEAP, last - epoch)):
                for place in range(len(weights)):
                    weights[place] += change[place]
                epoch, passes = epoch + 1, passes - 1
                _step(descent, weights, change, history[epoch])
            length = min(1.5 * length, SHORTEST_LEAP)
            continue
        stages = 2
        while (stages - 1) * (stages + 2) < 2.5 * curvature * span:
            stages += 1
        _leap(descent, state, span, stages, unmeasured)
        _step(descent, ahead, next_change, history[epoch + span])
        error, passes = 1e-60, passes - stages - 1
        for place in range(len(weights)):  # against the trapezoid rule
            summed = ((span + 1) * change[place] + (span - 1) * next_change[place]) / 2
            error += (ahead[place] - weights[place] - summed) ** 2
        room = LEAP_ERROR / np.sqrt(error)
        if room >= 1:
            for place in range(len(weights)):
                weights[place], change[place] = ahead[place], next_change[place]
            epoch += span
        else:
            history[epoch + span, 0] = np.nan
        length = span * (min(0.85 * room ** (1 / 3), 2.0) if room > 0.01 else 0.2)
    return epoch, length


@kernel_part()
def _leap(descent: Descent, state: Floats, span: int, stages: int, unmeasured: Floats) -> None:
    """Where `span` epochs lead, to second order, from far fewer passes over the rows.

    The stages follow Legendre's recurrence, as in Runge-Kutta-Legendre methods, so that their
    number need only grow with the root of `span`.
    """
    weights, change, ahead, slope, before = state[0], state[2], state[3], state[4], state[5]
    stride = 4 * (span - 1) / ((stages - 1) * (stages + 2))
    for place in range(len(weights)):
        before[place], ahead[place] = weights[place], weights[place] + stride * change[place]
    for stage in range(2, stages + 1):
        _step(descent, ahead, slope, unmeasured)
        for place in range(len(weights)):
            moved = (2 * stage - 1) * (ahead[place] + stride * slope[place])
            before[place], ahead[place] = (
                ahead[place],
                (moved - (stage - 1) * before[place]) / stage,
            )
    share = 2 * span / (stride * stages * (stages + 1))
    for place in range(len(weights)):
        ahead[place] = weights[place] + share * (ahead[place] - weights[place])

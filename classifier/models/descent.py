"""Full-batch gradient descent on the cross-entropy, recording cost and accuracy as it goes.

Rows are stored in tiles small enough to stay in the fastest cache between the forward and the
backward pass, so an epoch reads the table once. Reading is what limits a large table, so its
cells are kept in single precision, while sums across tiles stay double. Inputs must be finite.
A column of many categories is not written out as indicators: each cell is a slot in a table.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.compute import Progress, kernel, spans
from classifier.data.arrays import Floats, Integers

TILE = 128  # rows
CELLS_PER_CALL = 100_000_000  # progress is reported, and can cancel, between calls
LARGE_TABLE = 500_000  # cells
REORDER = {"reassoc", "contract"}  # lets sums vectorise, without assuming away NaN


class Rows(NamedTuple):
    """terms : (rows, terms), scaled. slots : (rows, coded columns), as in `Indicators`.

    counts : (rows,), how much each row counts, or None for all alike.
    """

    terms: Floats
    slots: NDArray[np.uint32]
    labels: Integers
    counts: Floats | None = None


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


def descend(
    weights: Floats,
    training: Rows,
    validation: Rows,
    coding: Coding,
    rate: float,
    l2: float,
    epochs: int,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """Descend from `weights`, which hold the intercept, the written terms, then the coded ones.

    Returns the final weights and the history, shape (epochs + 1, 4): cost and accuracy on the
    training rows, then on the validation rows.
    """
    n_rows, n_columns = training.terms.shape
    if n_columns > 2 * n_rows + 100 and epochs > n_rows:
        return _descend_in_span(weights, training, validation, coding, rate, l2, epochs, progress)
    precision = np.float32 if training.terms.size > LARGE_TABLE else np.float64
    train, validate = _tile(*training, precision), _tile(*validation, precision)
    padded = np.zeros(train.cells.shape[1] // TILE)
    padded[: n_columns + 1], coded = weights[: n_columns + 1], weights[n_columns + 1 :].copy()
    work = sum(tiles.cells.size + 8 * tiles.slots.size for tiles in (train, validate))
    history = np.empty((epochs + 1, 4))
    for span in spans(epochs + 1, CELLS_PER_CALL // work + 1):
        steps_left = epochs - span.start
        _run_epochs(padded, coded, train, validate, coding, rate, l2, history[span], steps_left)
        progress(span.stop / (epochs + 1))
    return np.append(padded[: n_columns + 1], coded), history


def _descend_in_span(
    weights: Floats,
    training: Rows,
    validation: Rows,
    *settings: Any,
) -> tuple[Floats, Floats]:
    """The same descent on a wide table, in as many columns as it has rows.

    Every step is a sum of training rows, so the weights move only within their span. One more
    column carries the part of the starting weights that lies outside it.
    """
    intercept, written, coded = np.split(weights, [1, 1 + training.terms.shape[1]])
    basis, triangle = np.linalg.qr(training.terms.T)
    inside = written @ basis
    basis = np.column_stack([basis, written - basis @ inside])
    narrow = np.column_stack([triangle.T, np.zeros(len(triangle))])
    found, history = descend(
        np.concatenate([intercept, inside, [1.0], coded]),
        training._replace(terms=narrow),
        validation._replace(terms=validation.terms @ basis),
        *settings,
    )
    intercept, inside, coded = np.split(found, [1, 1 + narrow.shape[1]])
    return np.concatenate([intercept, basis @ inside, coded]), history


def _tile(
    values: Floats,
    slots: NDArray[np.uint32],
    labels: Integers,
    counts: Floats | None,
    precision: type,
) -> Tiles:
    n_rows, n_tiles = len(values), -(-len(values) // TILE)
    n_columns = -(-(values.shape[1] + 1) // 4) * 4  # the passes take four columns at a time
    # Start on a cache line, or every other vector would straddle two.
    buffer = np.zeros(n_tiles * n_columns * TILE + 64, precision)
    cells = buffer[-buffer.ctypes.data % 64 // buffer.itemsize :][: len(buffer) - 64]
    cells = cells.reshape(n_tiles, n_columns, TILE)
    cells[:, 0] = 1
    for row in range(TILE):
        rows = values[row::TILE]
        cells[: len(rows), 1 : values.shape[1] + 1, row] = rows
    signs: NDArray[Any] = np.zeros(n_tiles * TILE, precision)
    signs[:n_rows] = 2 * labels - 1
    shares = np.zeros((0 if counts is None else n_tiles, TILE))
    if counts is not None:
        shares.flat[:n_rows] = counts / counts.mean()
    padded = np.zeros((n_tiles * TILE, slots.shape[1]), np.uint32)
    padded[:n_rows] = slots
    turned = padded.reshape(n_tiles, TILE, slots.shape[1]).transpose(0, 2, 1).copy()
    return Tiles(
        cells.reshape(n_tiles, n_columns * TILE),
        turned.reshape(n_tiles, slots.shape[1] * TILE),
        signs.reshape(n_tiles, TILE),
        shares,
        n_rows,
    )


@kernel(fastmath={"contract"}, forceinline=True)
def _exp_of_negative(size: float) -> float:
    """exp(-size) to about 1e-14, in arithmetic that vectorises where a library call would not."""
    x = (size if size < 40.0 else 40.0) * (-1 / 64)
    series = 1 / 720 + x * (1 / 5040 + x * (1 / 40320))
    series = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * series)))))
    for _ in range(6):
        series *= series
    return series


@kernel(fastmath={"contract"}, forceinline=True)
def _log_of_one_plus(odds: float) -> float:
    """Likewise log(1 + odds), for odds from 0 to 1."""
    ratio, series = odds / (2.0 + odds), 0.0
    for power in range(27, 0, -2):
        series = series * (ratio * ratio) + 2 / power
    return ratio * series


@kernel(allocates=False, fastmath=REORDER)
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


@kernel(allocates=False, fastmath=REORDER)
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
        for column in range(0, len(weights), 4):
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
        for column in range(0, len(weights) if learn else 0, 4):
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


@kernel(allocates=False)
def _fill_table(coded: Floats, coding: Coding, bases: Floats, table: Floats) -> None:
    """What each slot adds to a score, as `Indicators.table` gives it once the descent is over."""
    blanks = table[len(coded) :]
    bases[:], blanks[:] = 0.0, 0.0
    for term, owner in enumerate(coding.owners):
        table[term] = coded[term] / coding.scales[term]
        bases[owner] += table[term] * coding.offsets[term]
        blanks[owner] += table[term] * (coding.fills[term] - coding.offsets[term])
    for term, owner in enumerate(coding.owners):
        table[term] -= bases[owner]


@kernel()
def _run_epochs(
    weights: Floats,
    coded: Floats,
    training: Tiles,
    validation: Tiles,
    coding: Coding,
    rate: float,
    l2: float,
    history: Floats,
    steps_left: int,
) -> None:
    scores, gradient = np.empty(TILE, training.cells.dtype), np.empty(len(weights))
    bases = np.empty(training.slots.shape[1] // TILE)
    table, by_slot = np.empty(len(coded) + len(bases)), np.empty(len(coded) + len(bases))
    for epoch in range(len(history)):
        gradient[:] = 0.0
        if len(coded):
            by_slot[:] = 0.0
            _fill_table(coded, coding, bases, table)
        history[epoch, 0], history[epoch, 1] = _sweep(
            weights, table, training, scores, gradient, by_slot, True
        )
        history[epoch, 2], history[epoch, 3] = _sweep(
            weights, table, validation, scores, gradient, by_slot, False
        )
        for column in range(len(weights) if epoch < steps_left else 0):
            weights[column] -= rate / training.n_rows * gradient[column]
            if column:  # Dividing has the same optimum as subtracting, and cannot overshoot.
                weights[column] /= 1.0 + rate * l2
        for term in range(len(coded) if epoch < steps_left else 0):
            errors = by_slot[term] + coding.fills[term] * by_slot[len(coded) + coding.owners[term]]
            slope = (errors - coding.offsets[term] * gradient[0]) / coding.scales[term]
            coded[term] = (coded[term] - rate / training.n_rows * slope) / (1.0 + rate * l2)

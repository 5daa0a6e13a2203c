"""Full-batch gradient descent on the cross-entropy, recording cost and accuracy as it goes.

Rows are stored in tiles small enough to stay in the fastest cache between the forward and the
backward pass, so an epoch reads the table once. Reading is what limits a large table, so its
cells are kept in single precision, while sums across tiles stay double. Inputs must be finite.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.compute import Progress, kernel, spans
from classifier.models.base import Floats, Integers

TILE = 128  # rows
CELLS_PER_CALL = 100_000_000  # progress is reported, and can cancel, between calls
LARGE_TABLE = 500_000  # cells
REORDER = {"reassoc", "contract"}  # lets sums vectorise, without assuming away NaN


class Tiles(NamedTuple):
    """cells : (tiles, columns * TILE), column by column. signs : (tiles, TILE).

    The first column is the intercept's ones. A sign is 1 for disease, -1 for healthy, and 0 for
    the padding of the last tile.
    """

    cells: NDArray[Any]
    signs: NDArray[Any]
    n_rows: int


def descend(
    weights: Floats,
    training: tuple[Floats, Integers],
    validation: tuple[Floats, Integers],
    rate: float,
    l2: float,
    epochs: int,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """Descend from `weights`, whose first entry is the intercept.

    Returns the final weights and the history, shape (epochs + 1, 4): cost and accuracy on the
    training rows, then on the validation rows.
    """
    n_rows, n_columns = training[0].shape
    if n_columns > 2 * n_rows + 100 and epochs > n_rows:
        return _descend_in_span(weights, training, validation, rate, l2, epochs, progress)
    precision = np.float32 if training[0].size > LARGE_TABLE else np.float64
    train, validate = _tile(*training, precision), _tile(*validation, precision)
    padded = np.zeros(train.cells.shape[1] // TILE)
    padded[: len(weights)] = weights
    history = np.empty((epochs + 1, 4))
    for span in spans(epochs + 1, CELLS_PER_CALL // (train.cells.size + validate.cells.size) + 1):
        _run_epochs(padded, train, validate, rate, l2, history[span], epochs - span.start)
        progress(span.stop / (epochs + 1))
    return padded[: len(weights)], history


def _descend_in_span(
    weights: Floats,
    training: tuple[Floats, Integers],
    validation: tuple[Floats, Integers],
    *settings: Any,
) -> tuple[Floats, Floats]:
    """The same descent on a wide table, in as many columns as it has rows.

    Every step is a sum of training rows, so the weights move only within their span. One more
    column carries the part of the starting weights that lies outside it.
    """
    basis, triangle = np.linalg.qr(training[0].T)
    inside = weights[1:] @ basis
    basis = np.column_stack([basis, weights[1:] - basis @ inside])
    narrow = np.column_stack([triangle.T, np.zeros(len(triangle))])
    start = np.concatenate([weights[:1], inside, [1.0]])
    found, history = descend(
        start, (narrow, training[1]), (validation[0] @ basis, validation[1]), *settings
    )
    return np.append(found[0], basis @ found[1:]), history


def _tile(values: Floats, labels: Integers, precision: type) -> Tiles:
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
    return Tiles(cells.reshape(n_tiles, n_columns * TILE), signs.reshape(n_tiles, TILE), n_rows)


@kernel(fastmath={"contract"}, forceinline=True)
def _exp_of_negative(size: float) -> float:
    """exp(-size) to about 1e-14, in arithmetic that vectorises where a library call would not."""
    x = (size if size < 40.0 else 40.0) * (-1 / 64)
    series = 1 / 720 + x * (1 / 5040 + x * (1 / 40320))
    series = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * series)))))
    for _ in range(6):
        series *= series
    return series


@kernel(allocates=False, fastmath=REORDER)
def _sweep(
    weights: Floats, tiles: Tiles, scores: NDArray[Any], gradient: Floats, learn: bool
) -> tuple[float, float]:
    """Mean cost and accuracy. With `learn`, also adds the summed gradient to `gradient`."""
    cost = right = 0.0
    narrow = scores.dtype.type
    for tile in range(len(tiles.cells)):
        cells, signs = tiles.cells[tile], tiles.signs[tile]
        for row in range(TILE):
            scores[row] = 0.0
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
    return cost / tiles.n_rows, right / tiles.n_rows


@kernel()
def _run_epochs(
    weights: Floats,
    training: Tiles,
    validation: Tiles,
    rate: float,
    l2: float,
    history: Floats,
    steps_left: int,
) -> None:
    scores, gradient = np.empty(TILE, training.cells.dtype), np.empty(len(weights))
    for epoch in range(len(history)):
        gradient[:] = 0.0
        history[epoch, 0], history[epoch, 1] = _sweep(weights, training, scores, gradient, True)
        history[epoch, 2], history[epoch, 3] = _sweep(weights, validation, scores, gradient, False)
        for column in range(len(weights) if epoch < steps_left else 0):
            weights[column] -= rate / training.n_rows * gradient[column]
            if column:  # Dividing has the same optimum as subtracting, and cannot overshoot.
                weights[column] /= 1.0 + rate * l2

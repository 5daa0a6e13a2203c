"""Full-batch gradient descent on the cross-entropy, recording cost and accuracy as it goes.

Reading is what limits a large table, so its cells are kept in single precision, while sums across
tiles stay double. Inputs must be finite.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifier.compute import Progress, spans
from classifier.data.arrays import Floats, Integers
from classifier.models.epochs import (
    SHORTEST_LEAP,
    TILE,
    Coding,
    Descent,
    Tiles,
    run_epochs,
    run_leaps,
)

CELLS_PER_CALL = 100_000_000  # progress is reported, and can cancel, between calls
LARGE_TABLE = 500_000  # cells


class Rows(NamedTuple):
    """terms : (rows, terms), scaled. slots : (rows, coded columns), as in `Indicators`.

    counts : (rows,), how much each row counts, or None for all alike.
    """

    terms: Floats
    slots: NDArray[np.uint32]
    labels: Integers
    counts: Floats | None = None


def descend(
    weights: Floats,
    training: Rows,
    validation: Rows,
    coding: Coding,
    rate: float,
    l2: float,
    epochs: int,
    leaps: bool,
    progress: Progress,
) -> tuple[Floats, Floats]:
    """Descend from `weights`, which hold the intercept, the written terms, then the coded ones.

    Returns the final weights and the history, shape (epochs + 1, 4): cost and accuracy on the
    training rows, then on the validation rows. With `leaps`, both are close rather than exact.
    """
    n_rows, n_columns = training.terms.shape
    if n_columns > 2 * n_rows + 100 and epochs > n_rows:
        settings = coding, rate, l2, epochs, leaps, progress
        return _descend_in_span(weights, training, validation, *settings)
    precision = np.float32 if leaps or training.terms.size > LARGE_TABLE else np.float64
    train, validate = _tile(*training, precision), _tile(*validation, precision)
    width, n_coded = train.cells.shape[1] // TILE, training.slots.shape[1]
    room = np.empty(width), np.empty(n_coded), *np.empty((2, len(coding.owners) + n_coded))
    descent = Descent(train, validate, coding, rate, l2, np.empty(TILE, precision), *room)
    used = np.r_[: n_columns + 1, width : width + len(coding.owners)]
    padded = np.zeros(width + len(coding.owners))
    padded[used] = weights
    work = sum(tiles.cells.size + 8 * tiles.slots.size for tiles in (train, validate))
    history = np.full((epochs + 1, 4), np.nan)
    (_by_leaps if leaps else _by_epochs)(
        descent, padded, history, CELLS_PER_CALL // work + 1, progress
    )
    return padded[used], history


def _by_epochs(
    descent: Descent, weights: Floats, history: Floats, passes: int, progress: Progress
) -> None:
    for span in spans(len(history), passes):
        run_epochs(descent, weights, np.empty_like(weights), history, span.start, span.stop)
        progress(span.stop / len(history))


def _by_leaps(
    descent: Descent, weights: Floats, history: Floats, passes: int, progress: Progress
) -> None:
    """The epochs that were leapt over get their measures by interpolation."""
    state, epoch, length, share = np.zeros((6, len(weights))), 0, SHORTEST_LEAP / 3, 0.0
    state[0], state[1] = weights, len(weights) ** -0.5
    while share < 1:
        epoch, length = run_leaps(descent, state, history, epoch, length, max(passes, 30))
        progress(share := np.sqrt((epoch + 1) / len(history)))
    weights[:], ages = state[0], np.log(np.arange(len(history)) + 1)
    measured = np.flatnonzero(~np.isnan(history[:, 0]))
    for curve in history.T[: 4 if descent.validation.n_rows else 2]:
        curve[:] = np.interp(ages, ages[measured], curve[measured])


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
    by_row, whole = cells[:, 1 : values.shape[1] + 1].transpose(0, 2, 1), n_rows // TILE
    by_row[:whole] = values[: whole * TILE].reshape(by_row[:whole].shape)
    by_row[whole:, : n_rows % TILE] = values[whole * TILE :]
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

"""A linear SVM with C = 1 that can start from the solution for slightly different features.

It is the dual problem of libsvm, solved by sequential minimal optimisation on a small working set
of the rows nearest to the margin.
"""

import numpy as np

from classifier.compute import kernel
from classifier.data.arrays import Floats, Integers

TOLERANCE = 1e-6
MOST_ROUNDS = 2000
MOST_STEPS = 20_000


@kernel()
def solve_svm(values: Floats, signs: Floats, pulls: Floats) -> tuple[Floats, float]:
    """The weights and the intercept. `pulls`, each row's multiplier times its sign, is updated."""
    n_rows, n_features = values.shape
    lowest, highest = np.minimum(signs, 0.0), np.maximum(signs, 0.0)
    weights = pulls @ values
    for _ in range(MOST_ROUNDS):
        errors = signs - values @ weights  # the intercept that would put each row on the margin
        rising = np.where(pulls < highest, errors, -np.inf)
        falling = np.where(pulls > lowest, errors, np.inf)
        gap = rising.max() - falling.min()
        if gap < TOLERANCE:
            break
        rows = _working_set(rising, falling, min(n_features + 12, 128))
        chosen, moved = values[rows], pulls[rows]
        enough = TOLERANCE / 2 if len(rows) == n_rows else max(TOLERANCE / 2, gap / 1000)
        _optimise(chosen @ chosen.T, errors[rows], moved, lowest[rows], highest[rows], enough)
        weights += (moved - pulls[rows]) @ chosen
        pulls[rows] = moved
    free = (pulls > lowest) & (pulls < highest)
    return weights, errors[free].mean() if free.any() else (rising.max() + falling.min()) / 2


@kernel()
def _working_set(rising: Floats, falling: Floats, size: int) -> Integers:
    """The `size` rows that most want to rise, and as many that most want to fall."""
    if 2 * size >= len(rising):
        return np.arange(len(rising))
    wanted = np.zeros(len(rising), np.bool_)
    for urges in (-rising, falling):
        limit, n_tied = np.partition(urges, size)[size], 0
        for row in range(len(urges)):
            tied = urges[row] == limit and limit < np.inf and n_tied < size
            wanted[row] |= urges[row] < limit or tied
            n_tied += tied
    return np.flatnonzero(wanted)


@kernel(allocates=False)
def _optimise(
    products: Floats, errors: Floats, pulls: Floats, lowest: Floats, highest: Floats, enough: float
) -> None:
    """Move one pair at a time: the row that most wants to rise, and the partner that gains most."""
    for _ in range(MOST_STEPS):
        up, top = 0, -np.inf
        for row in range(len(errors)):
            urge = errors[row] if pulls[row] < highest[row] else -np.inf
            up, top = (row, urge) if urge > top else (up, top)
        down, best, gap = 0, 0.0, 0.0
        for row in range(len(errors)):
            lead = max(top - errors[row], 0.0) if pulls[row] > lowest[row] else 0.0
            gain = lead * lead / _curvature(products, up, row)
            down, best = (row, gain) if gain > best else (down, best)
            gap = max(gap, lead)
        if gap < enough:
            return
        room_up, room_down = highest[up] - pulls[up], pulls[down] - lowest[down]
        step = min((top - errors[down]) / _curvature(products, up, down), room_up, room_down)
        pulls[up] = highest[up] if step == room_up else pulls[up] + step
        pulls[down] = lowest[down] if step == room_down else pulls[down] - step
        for row in range(len(errors)):
            errors[row] -= step * (products[up, row] - products[down, row])


@kernel(allocates=False, forceinline=True)
def _curvature(products: Floats, first: int, second: int) -> float:
    return max(
        products[first, first] + products[second, second] - 2 * products[first, second], 1e-12
    )

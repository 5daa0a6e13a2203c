"""A linear SVM with C = 1 that can start from the solution for slightly different features.

It is the dual problem of libsvm, solved by sequential minimal optimisation on a small working set
of the rows nearest to the margin. Once that has found the rows that lie on the margin, it would
creep towards their solution, so a Newton step goes straight there.
"""

import numpy as np

from classifier.compute import kernel, kernel_part
from classifier.data.arrays import Floats, Integers

TOLERANCE = 1e-6
MOST_ROUNDS = 20_000
MOST_STEPS = 20_000
MOST_FREE = 512
RIDGE = 1e-9  # more rows may be free than the margin has room for


def solve_svm(values: Floats, signs: Floats, pulls: Floats) -> tuple[Floats, float]:
    """The weights and the intercept. `pulls`, each row's multiplier times its sign, is updated."""
    lowest, highest = np.minimum(signs, 0.0), np.maximum(signs, 0.0)
    weights = pulls @ values
    for _ in range(MOST_ROUNDS):
        errors = signs - values @ weights  # the intercept that would put each row on the margin
        rising = np.where(pulls < highest, errors, -np.inf)
        falling = np.where(pulls > lowest, errors, np.inf)
        top, bottom = rising.max(), falling.min()
        if top - bottom < TOLERANCE:
            break
        rows = _working_set(rising, falling, min(len(weights) + 12, 128))
        chosen, moved = values[rows], pulls[rows]
        enough = max(TOLERANCE / 2, 0 if len(rows) == len(values) else (top - bottom) / 1000)
        room = np.empty((len(rows), len(rows) + 1)), np.empty(len(rows), np.intp)
        bounds = lowest[rows], highest[rows]
        _optimise(chosen @ chosen.T, errors[rows], moved, *bounds, enough, *room)
        weights += (moved - pulls[rows]) @ chosen
        pulls[rows] = moved
    on_margin = errors[rising == falling]
    return weights, on_margin.sum() / len(on_margin) if len(on_margin) else (top + bottom) / 2


def _working_set(rising: Floats, falling: Floats, size: int) -> Integers:
    """The `size` rows that most want to rise, as many that most want to fall, and the free rows.

    Without those, each round would push them off the margin, and the next would undo that.
    """
    if 2 * size >= len(rising):
        return np.arange(len(rising))
    wanted = np.zeros(len(rising), bool)
    wanted[(rising == falling).nonzero()[0][:MOST_FREE]] = True
    wanted[rising.argpartition(-size)[-size:]] = wanted[falling.argpartition(size)[:size]] = True
    return wanted.nonzero()[0]


@kernel(allocates=False)
def _optimise(
    products: Floats,
    errors: Floats,
    pulls: Floats,
    lowest: Floats,
    highest: Floats,
    enough: float,
    system: Floats,
    free: Integers,
) -> None:
    """Move one pair at a time: the row that most wants to rise, and the partner that gains most."""
    patience = 10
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
        patience -= 1
        if not patience:  # the next Newton step is due when the pairs have cost as much
            n_free = _newton_step(products, errors, pulls, lowest, highest, system, free)
            patience = 5 + n_free**3 // (16 * len(errors))


@kernel_part()
def _newton_step(
    products: Floats,
    errors: Floats,
    pulls: Floats,
    lowest: Floats,
    highest: Floats,
    system: Floats,
    free: Integers,
) -> int:
    """Move all rows between their bounds to the margin, or until one meets a bound. Count them."""
    n_free = 0
    for row in range(len(pulls)):
        free[n_free] = row
        n_free += lowest[row] < pulls[row] < highest[row]
    if n_free < 3:
        return n_free
    size, last = n_free - 1, free[n_free - 1]  # which moves so that the pulls still add up to 0
    for i in range(size):
        row, shared = free[i], products[last, last] - products[free[i], last]
        for j in range(i, size):
            system[i, j] = products[row, free[j]] - products[last, free[j]] + shared
        system[i, i] += RIDGE * (1 + system[i, i])
        system[i, size] = errors[row] - errors[last]
    _solve(system, size)
    moves, share = system[:n_free, size], 1.0
    moves[size] = 0.0
    for i in range(size):
        moves[size] -= moves[i]
    for i in range(n_free):
        bound = highest[free[i]] if moves[i] > 0 else lowest[free[i]]
        share = min(share, abs((bound - pulls[free[i]]) / moves[i]))
    for i in range(n_free):
        row, move = free[i], share * moves[i]
        bound = highest[row] if move > 0 else lowest[row]
        pulls[row] = bound if abs(bound - pulls[row] - move) < 1e-14 else pulls[row] + move
        for other in range(len(errors)):
            errors[other] -= move * products[row, other]
    return n_free


@kernel_part()
def _solve(system: Floats, size: int) -> None:
    """Given a positive definite matrix's upper half, turn the column after it into the solution."""
    for i in range(size):
        for below in range(i + 1, size):
            factor = system[i, below] / system[i, i]
            changed, pivot = system[below, below : size + 1], system[i, below : size + 1]
            for j in range(len(changed)):
                changed[j] -= factor * pivot[j]
    for i in range(size - 1, -1, -1):
        for j in range(i + 1, size):
            system[i, size] -= system[i, j] * system[j, size]
        system[i, size] /= system[i, i]


@kernel_part(forceinline=True)
def _curvature(products: Floats, first: int, second: int) -> float:
    return max(
        products[first, first] + products[second, second] - 2 * products[first, second], 1e-12
    )

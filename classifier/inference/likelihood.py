"""Maxima of a log likelihood, also with weights held fixed, and the intervals that they give."""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from classifier.data.arrays import Floats
from classifier.inference.family import Fit, Objective

MANY_ROWS = 5000  # from here on, costly checks of a likelihood's shape are made only at need


class Peak(NamedTuple):
    weights: Floats
    value: float
    gradient: Floats
    covariance: Floats


def newton(
    shape: Callable[[Floats], tuple[float, Floats, Floats]],
    design: Floats,
    penalties: Floats,
    start: Floats,
) -> tuple[Floats, Floats, float, bool]:
    """The weights, the information, the maximum, and whether finite weights reach it.

    shape : from weights to the log likelihood, its gradient and the information
    penalties : each weight's ridge
    """
    weights, value = start, -np.inf
    step: Floats = np.zeros(len(design))
    for _ in range(200):
        trial = weights + step
        reached, gradient, curvature = shape(trial)
        reached -= float(penalties @ trial**2) / 2
        if reached < value - 1e-12 * abs(value):
            step /= 2
            continue
        weights, value, information = trial, reached, curvature
        information.flat[:: len(design) + 1] += penalties + 1e-12
        gradient -= penalties * weights
        step = np.asarray(np.linalg.solve(information, gradient), float)
        if gradient @ step < (1e-4 if penalties.any() else 1e-9):
            break
    # Under separation the gain dies away, while some row's score still moves by 1 a step.
    finite = bool(penalties.any() or np.abs(step @ design).max() < 0.1)
    return weights + step, information, value, finite


def climb(objective: Objective, start: Floats, covariance: Floats, tolerance: float) -> Peak:
    """The nearest maximum, by BFGS.

    `covariance` is a guess at the inverse curvature. A weight whose row is zero never moves,
    which SciPy's BFGS does not allow.
    """
    weights, (value, gradient) = start, objective(start)
    for _ in range(500):
        step = covariance @ gradient
        if gradient @ step < tolerance:
            break
        for _ in range(40):
            reached, next_gradient = objective(weights + step)
            if reached > value + 1e-4 * (gradient @ step):
                break
            step = step / 3
        else:
            break
        change = gradient - next_gradient
        if (bend := change @ step) > 0:
            pull = covariance @ change
            cross = np.outer(step, (1 + change @ pull / bend) / 2 * step - pull) / bend
            covariance = covariance + cross + cross.T
        weights, value, gradient = weights + step, reached, next_gradient
    return Peak(weights, value, gradient, covariance)


def highest_peak(objective: Objective, fit: Fit) -> Floats:
    """The best weights that are reached by way of switching off one after the other.

    With very rare categories, Firth's likelihood can have several peaks.
    """
    for place in range(len(fit.weights)):
        other = without(objective, fit, [place], tolerance=1e-2)
        if other.log_likelihood > fit.log_likelihood:
            weights, value, *_ = climb(objective, other.weights, fit.covariance, 1e-6)
            fit = fit._replace(weights=weights, log_likelihood=value)
    return fit.weights


def without(
    objective: Objective, fit: Fit, held: Sequence[int], at: float = 0.0, tolerance: float = 1e-8
) -> Fit:
    """The best fit in which the `held` weights are fixed, by default at no effect."""
    pull, covariance = _holding(fit.covariance, held)
    slid, bare = fit.weights + pull @ (at - fit.weights[held]), np.zeros(len(fit.weights))
    slid[held] = bare[held] = at
    start = max(slid, bare, key=lambda weights: objective(weights)[0])
    weights, value, *_ = climb(objective, start, covariance, tolerance)
    return Fit(weights, covariance, value, fit.penalised)


def profile_reach(objective: Objective, fit: Fit, place: int, root: float) -> float:
    """How far a weight can move until the root of the likelihood ratio is `root`, with its sign."""
    pull, covariance = _holding(fit.covariance, [place])
    side, wanted = np.sign(root), abs(root)
    path = side * pull[:, 0]
    near, far, reach = 0.0, np.inf, wanted * sqrt(fit.covariance[place, place])
    for _ in range(40):
        start = fit.weights + reach * path
        weights, value, gradient, covariance = climb(objective, start, covariance, 3e-4)
        found = sqrt(2 * max(fit.log_likelihood - value, 0))
        near, far = (reach, far) if found < wanted else (near, reach)
        slope = -side * gradient[place] / found if 0 < found < np.inf else 0.0
        guess = reach + (wanted - found) / slope if slope > 0 else np.inf
        if abs(wanted - found) < 0.02:
            return side * (guess if slope > 0 else reach)
        path = (weights - fit.weights) / reach
        reach = guess if near < guess < min(far, 3 * reach) else min((near + far) / 2, 3 * reach)
    return side * reach


def is_quadratic(plain: Objective, fit: Fit, place: int) -> bool:
    """Whether the likelihood falls within 2% of what Wald's interval assumes, on both sides."""
    step = 2 * fit.covariance[place] / sqrt(fit.covariance[place, place])
    value, gradient = plain(fit.weights)
    falls = (value + gradient @ move - plain(fit.weights + move)[0] for move in (step, -step))
    return all(abs(fall / 2 - 1) < 0.02 for fall in falls)


def inverse(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.inv(matrix), float)


def _holding(covariance: Floats, held: Sequence[int]) -> tuple[Floats, Floats]:
    """How the weights follow the held ones, and their covariance once those are fixed."""
    pull = covariance[:, held] @ inverse(covariance[np.ix_(held, held)])
    rest = covariance - pull @ covariance[held]
    rest[held] = rest[:, held] = 0
    return pull, rest

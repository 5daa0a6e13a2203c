"""Logistic regression on one score: it both makes a risk and checks one."""

import numpy as np
from scipy.special import expit

from classifier.data.arrays import Floats


def fit_logistic(
    terms: Floats, targets: Floats, offset: Floats | float = 0.0
) -> tuple[Floats, Floats]:
    """Newton's method for a few `terms`, shape (terms, rows). Returns weights and information."""
    weights = np.zeros(len(terms))
    scores = weights @ terms + offset
    cost = _cost(scores, targets)
    for _ in range(100):
        risks = expit(scores)
        information = (terms * (risks * (1 - risks))) @ terms.T + 1e-12 * np.eye(len(terms))
        step = np.linalg.solve(information, terms @ (targets - risks))
        if np.abs(step).max() < 1e-8:
            break
        for _ in range(60):  # halve a step that overshoots
            scores = (weights + step) @ terms + offset
            if (next_cost := _cost(scores, targets)) <= cost * (1 + 1e-12):
                break
            step /= 2
        weights, cost = weights + step, next_cost
    return weights, information


def fit_platt(scores: Floats, diseased: Floats) -> tuple[float, float]:
    """The intercept and slope that turn scores into log odds.

    Platt's softened targets keep the fit finite where the scores separate the classes. A score
    that points the wrong way is no evidence, so it gives everyone the prevalence.
    """
    n_diseased = diseased.sum()
    n_healthy = len(diseased) - n_diseased
    targets = np.where(diseased, (n_diseased + 1) / (n_diseased + 2), 1 / (n_healthy + 2))
    if len(scores) and np.ptp(scores) > 1e-9:
        intercept, slope = fit_logistic(np.array([np.ones(len(scores)), scores]), targets)[0]
        if slope > 1e-6:
            return float(intercept), float(slope)
    return float(np.log((n_diseased + 1) / (n_healthy + 1))), 1e-6  # still ranks as the scores do


def _cost(scores: Floats, targets: Floats) -> float:
    softplus = np.log1p(np.exp(-np.abs(scores))) + np.maximum(scores, 0)
    return float(softplus.sum() - targets @ scores)

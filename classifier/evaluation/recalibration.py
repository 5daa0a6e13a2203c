"""Logistic regression on one score: it both makes a risk and checks one."""

import numpy as np
from scipy.special import expit

from classifier.data.arrays import Floats

FLATTEST = 0.02  # log odds for a standard deviation of the score


def fit_logistic(
    terms: Floats, targets: Floats, offset: Floats | float = 0.0, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """Newton's method for a few `terms`, shape (terms, rows). Returns coefficients and information.

    A row whose entry in `weights` is 2 counts as two rows.
    """
    found, weighted = np.zeros(len(terms)), terms if weights is None else terms * weights
    scores = found @ terms + offset
    cost, least = _cost(scores, targets, weights), 1e-12 * np.eye(len(terms))
    for _ in range(100):
        risks = expit(scores)
        information = (weighted * (risks * (1 - risks))) @ terms.T + least
        step = np.linalg.solve(information, weighted @ (targets - risks))
        if np.abs(step).max() < 1e-8:
            break
        for _ in range(60):  # halve a step that overshoots
            scores = (found + step) @ terms + offset
            if (next_cost := _cost(scores, targets, weights)) <= cost * (1 + 1e-12):
                break
            step /= 2
        found, cost = found + step, next_cost
    return found, information


def fit_platt(
    scores: Floats, diseased: Floats, weights: Floats | None = None
) -> tuple[float, float]:
    """The intercept and slope that turn scores into log odds. Rows of weight zero are not read.

    Platt's softened targets keep the fit finite where the scores separate the classes. A score
    that points the wrong way is no evidence, so its risks all but equal the prevalence. They lie
    to both sides of it, or a threshold at the prevalence would flag everyone.
    """
    if weights is None or (weights == 1).all():
        weights, whole, n_diseased = None, len(diseased), diseased.sum()
    else:
        used = weights > 0
        scores, diseased, weights = scores[used], diseased[used], weights[used]
        whole, n_diseased = weights.sum(), weights @ diseased
    n_healthy = whole - n_diseased
    targets = np.where(diseased, (n_diseased + 1) / (n_diseased + 2), 1 / (n_healthy + 2))
    if not (n_diseased and n_healthy):
        return float(np.log((n_diseased + 1) / (n_healthy + 1))), 1e-6
    average = float(np.log(n_diseased / n_healthy))
    if np.ptp(scores) <= 1e-9:
        return average, 1e-6
    terms = np.array([np.ones(len(scores)), scores])
    intercept, slope = fit_logistic(terms, targets, weights=weights)[0]
    if slope < (least := FLATTEST / scores.std()):
        intercept, slope = average - least * np.average(scores, weights=weights), least
    return float(intercept), float(slope)


def _cost(scores: Floats, targets: Floats, weights: Floats | None) -> float:
    softplus = np.log1p(np.exp(-np.abs(scores))) + np.maximum(scores, 0)
    if weights is None:
        return float(softplus.sum() - targets @ scores)
    return float(weights @ (softplus - targets * scores))

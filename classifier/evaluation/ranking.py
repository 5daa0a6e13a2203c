"""AUCs as means of placements: their interval, and DeLong's error of a difference."""

from math import nan, sqrt

import numpy as np
from scipy.optimize import brentq

from classifier.data.arrays import Floats, Integers, Mask
from classifier.evaluation.intervals import Z


def placements(
    scores: Floats, diseased: Mask, folds: Integers | None = None, weights: Floats | float = 1.0
) -> Floats:
    """For each row, the share of the other class in its fold that it is rightly ordered against.

    Either class's mean, by the same `weights`, is the AUC. A fold that lacks a class gives NaN.
    """
    if not len(scores):
        return np.empty(0)
    folds = np.zeros(len(scores), np.intp) if folds is None else folds
    levels = np.unique(scores, return_inverse=True)[1]
    if folds.any():
        levels = np.unique(folds * len(scores) + levels, return_inverse=True)[1]

    def share_below(members: Mask) -> Floats:
        tied, sizes = (np.bincount(each, members * weights) for each in (levels, folds))
        below = (tied.cumsum() - tied / 2)[levels] - (sizes.cumsum() - sizes)[folds]
        return below / np.where(sizes, sizes, nan)[folds]

    return np.where(diseased, share_below(~diseased), 1 - share_below(diseased))


def fold_placements(
    scores: Floats, folds: Integers, diseased: Mask, weights: Floats | float = 1.0
) -> Floats:
    """Placements within each fold, which has a model of its own, averaged over the repeats."""
    placed = np.array(
        [
            placements(each, diseased, numbers, weights)
            for each, numbers in zip(scores, folds, strict=True)
        ]
    )
    counts = (~np.isnan(placed)).sum(axis=0)
    return np.nansum(placed, axis=0) / np.where(counts, counts, nan)


def auc_interval(
    value: float, n_diseased: float, n_healthy: float, widening: float = 1.0
) -> tuple[float, float]:
    """Newcombe's score interval, which unlike DeLong's keeps its width at an AUC of 1."""

    def beyond(true: float) -> float:
        others = ((n_diseased + n_healthy) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return (value - true) ** 2 - widening * Z**2 * true * (1 - true) * (1 + others) / (
            n_diseased * n_healthy
        )

    inside = min(max(value, 1e-13), 1 - 1e-13)
    return (
        brentq(beyond, 0, inside) if value else 0.0,
        brentq(beyond, inside, 1) if value < 1 else 1.0,
    )


def influences(
    gains: Floats, diseased: Mask, patients: Integers, weights: Floats | None = None
) -> Floats | None:
    """Each row's part in the error of a difference of AUCs, from the differences of placements.

    Summed by patient, their squares add up to DeLong's variance, or Obuchowski's for repeated
    patients. Rows with a NaN have no part. None unless each class has two patients.
    """
    parts = np.zeros(len(gains))
    weights = np.ones(len(gains)) if weights is None else weights
    counted = ~np.isnan(gains) & (weights > 0)
    for members in (diseased & counted, ~diseased & counted):
        if (size := np.count_nonzero(np.bincount(patients[members]))) < 2:
            return None
        shares = weights[members] / weights[members].sum()
        centred = gains[members] - np.average(gains[members], weights=weights[members])
        parts[members] = centred * shares * sqrt(size / (size - 1))
    return parts

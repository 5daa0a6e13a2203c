"""What refitting in each fold adds to the error of a cross-validated figure.

A patient who is judged in one fold trains the models of all others, so the folds' errors go
together. And the model that is finally used is not the folds' average. The constants were set by
simulation, and `benchmarks/coverage.py` checks them.
"""

from dataclasses import replace
from math import hypot, sqrt

import numpy as np

from classifier.data.arrays import Floats, Integers
from classifier.evaluation.intervals import Estimate, Z

ON_NOISE = 2.0
# In standard errors of the AUC above chance: what noise reaches, and halfway to a settled model.
BY_LUCK, HALFWAY = 2.0, 5.0
# Measures of the risks themselves also vary with the final model's own calibration.
LEAST_FOR_RISKS, FOR_INTERCEPT = 1.5, 1.25
# With more widening, the final model's calibration slope can lie anywhere.
MOST_FOR_SLOPE = 1.7
# The final model's selection of features may be luckier than the folds', or less so.
FOR_SELECTION = 1.6


def widening(auc: float, n_diseased: float, n_healthy: float) -> float:
    """The factor on a variance that was computed as if the models were fixed.

    On noise, two patients sway each other's predictions alike, which doubles the variance. The
    clearer the signal, the less any patient sways the model, and the nearer the factor is to 1.
    """
    if not auc > 0.5:
        return ON_NOISE
    error = sqrt((n_diseased + n_healthy + 1) / (12 * n_diseased * n_healthy))
    signal = max((auc - 0.5) / error - BY_LUCK, 0) / (HALFWAY - BY_LUCK)
    return 1 + (ON_NOISE - 1) / (1 + signal**2)


def drift(terms: Floats, classes: Integers, patients: Integers, folds: Integers) -> float:
    """The standard deviation, from one fitted model to the next, of the mean of `terms`.

    `terms` and `folds` are (repeats, rows). A model whose threshold falls elsewhere moves all of
    its fold's patients together, so this is the root of the covariance of two patients in a fold.
    """
    n_repeats, n_folds = len(folds), folds.max() + 1
    if n_repeats > 1:
        residuals = (terms - terms.mean(axis=0)) * n_repeats / (n_repeats - 1)
    else:
        means = np.bincount(classes, terms[0]) / np.bincount(classes).clip(min=1)
        residuals = terms - means[classes]
    members, first, sizes = np.unique(patients, return_index=True, return_counts=True)
    totals = np.concatenate([np.bincount(patients, each)[members] for each in residuals])
    models = (folds[:, first] + n_folds * np.arange(n_repeats)[:, np.newaxis]).ravel()
    sizes = np.tile(sizes, n_repeats)
    pairs = (np.bincount(models, sizes) ** 2).sum() - sizes @ sizes
    squares = np.bincount(models, totals**2)
    products = (np.bincount(models, totals) ** 2 - squares).sum()
    # A single repeat cannot tell a fold's patients from its model, unless the shift is plain.
    by_chance = 0.0 if n_repeats > 1 else 3 * sqrt(2 * squares @ squares)
    return sqrt(products / pairs) if pairs and products > by_chance else 0.0


def with_drift(share: Estimate, deviation: float) -> Estimate:
    """A share whose interval also allows for that."""
    below, above = (hypot(end - share.value, Z * deviation) for end in (share.low, share.high))
    return replace(share, low=max(share.value - below, 0.0), high=min(share.value + above, 1.0))

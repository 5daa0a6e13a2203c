"""DeLong's test of two AUCs on the same patients."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from classifier.data.arrays import Floats, Integers
from classifier.errors import InputError
from classifier.evaluation import ranking, refitting
from classifier.evaluation.intervals import Estimate, effective_size
from classifier.inference.outcome import Outcome
from classifier.inference.sample import renumbered


@dataclass(frozen=True)
class AucComparison:
    """Two AUCs on the same `rows`. `difference` is the first less the second."""

    first: Estimate
    second: Estimate
    difference: Estimate
    p: float
    rows: int


def delong(
    first: ArrayLike, second: ArrayLike, diseased: ArrayLike, patients: ArrayLike | None = None
) -> AucComparison:
    """DeLong's paired test of two fixed scores, on the rows that have both.

    first, second : a score for each row; higher must mean disease
    diseased : true or 1 for a row with the disease
    patients : an ID for each row, if patients repeat (Obuchowski's extension)

    It is not valid for nested models that were fitted to these rows: see `added_value`.

    Example: `delong(risks, table["PSA"], table["cancer"]).difference.low`
    """
    try:
        scores, truth = np.array([first, second], float), np.asarray(diseased, float)
    except (TypeError, ValueError):
        raise InputError("The scores and diagnoses must be numbers, one for each row.") from None
    ids = np.arange(truth.size) if patients is None else np.asarray(patients)
    if not (truth.ndim == 1 and scores.shape[1:] == truth.shape == ids.shape):
        raise InputError("The scores, diagnoses and patients must have one entry for each row.")
    if not np.isin(truth, (0, 1)).all():
        raise InputError("Each diagnosis must be 1 or true for the disease, and else 0 or false.")
    codes = pd.factorize(ids)[0]
    codes = np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)
    known = ~np.isnan(scores).any(axis=0)
    ill = truth[known] == 1
    placed = [ranking.placements(each[known], ill) for each in scores]
    return compare_placements(placed[0], placed[1], Outcome(ill), codes[known])


def fold_placements(scores: Floats, folds: Integers, outcome: Outcome) -> Floats:
    """Placements within the folds, against rows that count by their weights. NaN if censored."""
    placed = ranking.fold_placements(scores, folds, outcome.diseased, outcome.weights)
    return np.where(outcome.known, placed, nan)


def auc_of(
    placed: Floats, outcome: Outcome, patients: Integers, refitted: bool = False
) -> Estimate:
    """The AUC, with the same interval as a model's."""
    ill, well = (members & ~np.isnan(placed) for members in (outcome.diseased, outcome.well))
    if not ill.any():
        return Estimate(basis="too few patients of one class have a value")
    value = float(np.average(placed[ill], weights=outcome.weights[ill]).clip(0, 1))
    cases, others = (effective_size(members * outcome.weights, patients) for members in (ill, well))
    widening = refitting.widening(value, cases, others) if refitted else 1.0
    low, high = ranking.auc_interval(value, cases, others, widening)
    return Estimate(value, low, high, f"{ill.sum():,} with, {well.sum():,} without")


def compare_placements(
    first: Floats, second: Floats, outcome: Outcome, patients: Integers, refitted: bool = False
) -> AucComparison:
    """The comparison of two scores, from their placements. Models in folds are `refitted`."""
    known = ~np.isnan(first + second)
    first, second = np.where(known, [first, second], nan)
    gains, ill, weights = first - second, known & outcome.diseased, outcome.weights
    if (parts := ranking.influences(gains, outcome.diseased, patients, weights)) is None:
        raise InputError(
            "Comparing two AUCs needs at least 2 patients with the disease and 2 without, "
            "who have both values. Choose others, or add patients."
        )
    totals = np.bincount(renumbered(patients[known]), parts[known])
    freedom = len(totals) - 1 if len(totals) < known.sum() else np.inf
    value, error = float(np.average(gains[ill], weights=weights[ill])), sqrt(totals @ totals)
    error *= sqrt(refitting.ON_NOISE) if refitted else 1
    aucs = auc_of(first, outcome, patients, refitted), auc_of(second, outcome, patients, refitted)
    if error > 1e-12:
        reach, p = error * float(stdtrit(freedom, 0.975)), 2 * stdtr(freedom, -abs(value) / error)
    else:  # every patient gains the same, which leaves nothing to judge a difference by
        reach, p = (0.0, 1.0) if abs(value) < 1e-12 else (nan, nan)
    difference = Estimate(value, value - reach, value + reach, aucs[0].basis)
    return AucComparison(*aucs, difference, float(p), int((known | ~outcome.known).sum()))

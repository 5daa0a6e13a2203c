"""DeLong's test of two AUCs on the same patients."""

from dataclasses import dataclass
from math import nan, sqrt

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from classifier.data.arrays import Floats, Integers
from classifier.errors import InputError
from classifier.evaluation.intervals import Estimate, effective_size
from classifier.evaluation.ranking import auc_interval, influences
from classifier.evaluation.ranking import fold_placements as fold_placements
from classifier.evaluation.ranking import placements as placements
from classifier.inference.sample import Mask, renumbered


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
    placed = [placements(each[known], ill) for each in scores]
    return compare_placements(placed[0], placed[1], ill, codes[known])


def auc_of(placed: Floats, diseased: Mask, patients: Integers) -> Estimate:
    """The AUC, with the same interval as a model's."""
    ill, well = (members & ~np.isnan(placed) for members in (diseased, ~diseased))
    if not ill.any():
        return Estimate(basis="too few patients of one class have a value")
    value = float(placed[ill].mean().clip(0, 1))
    sizes = (effective_size(members.astype(float), patients) for members in (ill, well))
    return Estimate(
        value, *auc_interval(value, *sizes), f"{ill.sum():,} with, {well.sum():,} without"
    )


def compare_placements(
    first: Floats, second: Floats, diseased: Mask, patients: Integers
) -> AucComparison:
    """The comparison of two scores, from their placements."""
    known = ~np.isnan(first + second)
    first, second, diseased = first[known], second[known], diseased[known]
    patients, gains = renumbered(patients[known]), first - second
    if (parts := influences(gains, diseased, patients)) is None:
        raise InputError(
            "Comparing two AUCs needs at least 2 patients with the disease and 2 without, "
            "who have both values. Choose others, or add patients."
        )
    totals = np.bincount(patients, parts)
    freedom = len(totals) - 1 if len(totals) < len(gains) else np.inf
    value, error = float(gains[diseased].mean()), sqrt(totals @ totals)
    aucs = auc_of(first, diseased, patients), auc_of(second, diseased, patients)
    if error > 1e-12:
        reach, p = error * float(stdtrit(freedom, 0.975)), 2 * stdtr(freedom, -abs(value) / error)
    else:  # every patient gains the same, which leaves nothing to judge a difference by
        reach, p = (0.0, 1.0) if abs(value) < 1e-12 else (nan, nan)
    difference = Estimate(value, value - reach, value + reach, aucs[0].basis)
    return AucComparison(*aucs, difference, float(p), len(gains))

"""How far apart the two classes lie in each feature, for Table 1."""

from collections.abc import Iterable
from math import nan, sqrt
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from classifier.data.arrays import Floats
from classifier.data.cohort import Cohort
from classifier.inference.outcome import Outcome
from classifier.inference.sample import Sample


class _Class(NamedTuple):
    values: Floats
    weights: Floats


def standardised_differences(cohort: Cohort, features: Iterable[Any] | None = None) -> pd.Series:
    """For each feature, the diseased less the healthy, in standard deviations.

    Categories get one figure, with no sign (Yang and Dalton's). It is NaN where a class has under
    two values, or where the classes differ but neither varies. With follow-up, the others stand
    in for the censored by their weights.

    Example: `standardised_differences(cohort, ["age", "smoker"]).abs() > 0.1`
    """
    sample = Sample.of(cohort, features)
    outcome, differences = Outcome.of(cohort, sample), []
    for name, values, gaps in zip(sample.names, sample.values, sample.gaps, strict=True):
        ill, well = (
            _Class(values[rows & ~gaps], outcome.weights[rows & ~gaps])
            for rows in (outcome.diseased, outcome.well)
        )
        if min(len(ill.values), len(well.values)) < 2:
            differences.append(nan)
        elif name in sample.categories:
            differences.append(_of_categories(ill, well, len(sample.categories[name])))
        else:
            differences.append(_of_numbers(ill, well))
    index = pd.Index(sample.names, name="feature")
    return pd.Series(differences, index, float, "standardised difference")


def _of_numbers(ill: _Class, well: _Class) -> float:
    if not (np.ptp(ill.values) or np.ptp(well.values)):
        return 0.0 if ill.values[0] == well.values[0] else nan
    is_share = all(np.isin(part.values, (0, 1)).all() for part in (ill, well))
    means = [np.average(values, weights=weights) for values, weights in (ill, well)]
    variances = [np.cov(values, aweights=weights, bias=is_share) for values, weights in (ill, well)]
    return float((means[0] - means[1]) / sqrt(np.mean(variances)))


def _of_categories(ill: _Class, well: _Class, n_categories: int) -> float:
    """The Mahalanobis distance between the two classes' shares, in closed form."""
    first, second = (
        np.bincount(values.astype(np.intp), weights, n_categories) / weights.sum()
        for values, weights in (ill, well)
    )
    if not (first * second).any():
        return nan
    mean = (first + second) / 2
    apart = ((first - second)[mean > 0] ** 2 / mean[mean > 0]).sum()
    return sqrt(apart / (1 - apart / 4))

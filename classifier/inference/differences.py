"""How far apart the two classes lie in each feature, for Table 1."""

from collections.abc import Iterable
from math import nan, sqrt
from typing import Any

import numpy as np
import pandas as pd

from classifier.data.arrays import Floats
from classifier.data.cohort import Cohort
from classifier.inference.sample import Sample, diseased_in


def standardised_differences(cohort: Cohort, features: Iterable[Any] | None = None) -> pd.Series:
    """For each feature, the diseased less the healthy, in standard deviations.

    Categories get one figure, with no sign (Yang and Dalton's). It is NaN where a class has under
    two values, or where the classes differ but neither varies.

    Example: `standardised_differences(cohort, ["age", "smoker"]).abs() > 0.1`
    """
    sample = Sample.of(cohort, features)
    diseased, differences = diseased_in(cohort, sample), []
    for name, values, gaps in zip(sample.names, sample.values, sample.gaps, strict=True):
        ill, well = values[diseased & ~gaps], values[~diseased & ~gaps]
        if min(len(ill), len(well)) < 2:
            differences.append(nan)
        elif name in sample.categories:
            differences.append(_of_categories(ill, well, len(sample.categories[name])))
        else:
            differences.append(_of_numbers(ill, well))
    index = pd.Index(sample.names, name="feature")
    return pd.Series(differences, index, float, "standardised difference")


def _of_numbers(ill: Floats, well: Floats) -> float:
    if ill.min() == ill.max() and well.min() == well.max():
        return 0.0 if ill[0] == well[0] else nan
    is_share = all(((part == 0) | (part == 1)).all() for part in (ill, well))
    variances = (part.var(ddof=0 if is_share else 1) for part in (ill, well))
    return float((ill.mean() - well.mean()) / sqrt(sum(variances) / 2))


def _of_categories(ill: Floats, well: Floats, n_categories: int) -> float:
    """The Mahalanobis distance between the two classes' shares, in closed form."""
    first, second = (
        np.bincount(part.astype(np.intp), minlength=n_categories) / len(part)
        for part in (ill, well)
    )
    if not (first * second).any():
        return nan
    mean = (first + second) / 2
    apart = ((first - second)[mean > 0] ** 2 / mean[mean > 0]).sum()
    return sqrt(apart / (1 - apart / 4))

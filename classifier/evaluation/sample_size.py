"""Riley's minimum sample size for a prediction model (doi:10.1002/sim.7992)."""

from math import ceil, exp, log
from typing import NamedTuple

import numpy as np
from scipy.special import log_expit

from classifier.errors import InputError
from classifier.evaluation.outcomes import Outcomes

# Riley's advice where no earlier study says how much of the outcome can be explained.
CAUTIOUS_SHARE = 0.15
# The usual least number of patients in each class, to judge a model by.
TO_JUDGE = 100


class SampleSize(NamedTuple):
    """The patients needed for each of three aims. The largest is the minimum."""

    little_overfitting: int
    little_optimism: int
    precise_prevalence: int


def largest_r_squared(prevalence: float) -> float:
    """The Cox-Snell R² of a perfect model."""
    return 1 - exp(2 * (prevalence * log(prevalence) + (1 - prevalence) * log(1 - prevalence)))


def explained_share(outcomes: Outcomes) -> float:
    """Nagelkerke's R² of the risks, which is negative where they are worse than none."""
    largest = largest_r_squared(outcomes.prevalence)
    loss = -outcomes.mean(log_expit(np.where(outcomes.diseased, 1, -1) * outcomes.log_odds))
    return (1 - (1 - largest) * exp(2 * min(loss, 10))) / largest


def minimum_sample_size(parameters: int, prevalence: float, r_squared: float) -> SampleSize:
    """`r_squared` is the Cox-Snell R² that the model is assumed to reach."""
    if not (0 < prevalence < 1 and 0 < r_squared < largest_r_squared(prevalence)):
        raise InputError("Give a prevalence between 0 and 1, and an R² that it allows.")

    def needed(shrinkage: float) -> int:
        return ceil(parameters / ((shrinkage - 1) * log(1 - r_squared / shrinkage)))

    return SampleSize(
        needed(0.9),
        needed(r_squared / (r_squared + 0.05 * largest_r_squared(prevalence))),
        ceil((1.96 / 0.05) ** 2 * prevalence * (1 - prevalence)),
    )

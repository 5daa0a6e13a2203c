"""95% intervals that count patients, however many rows or predictions each of them has."""

from dataclasses import dataclass
from math import isnan, nan, sqrt

import numpy as np

from classifier.data.arrays import Floats, Integers

Z = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    """A figure and its interval. `basis` gives its counts, or why it is undefined (NaN)."""

    value: float = nan
    low: float = nan
    high: float = nan
    basis: str = ""

    @property
    def defined(self) -> bool:
        return not isnan(self.value)

    @property
    def rest(self) -> "Estimate":
        """What a share leaves of the whole."""
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)


def wilson(share: float, size: float, basis: str = "") -> Estimate:
    """Wilson's score interval for a share of `size` patients."""
    centre = share + Z**2 / (2 * size)
    reach = Z * sqrt(share * (1 - share) / size + (Z / (2 * size)) ** 2)
    low, high = ((centre + side * reach) / (1 + Z**2 / size) for side in (-1, 1))
    return Estimate(share, min(max(low, 0.0), share), max(min(high, 1.0), share), basis)


def effective_size(weights: Floats, patients: Integers) -> float:
    """How many independent patients the weighted rows are worth, if a patient's rows are alike.

    This is Kish's effective sample size, and never more than the rows' total weight.
    """
    totals = np.bincount(patients, weights)
    return float(min(totals.sum(), totals.sum() ** 2 / (totals @ totals))) if totals.any() else 0.0


def patient_error(influences: Floats, patients: Integers) -> float:
    """The standard error of a sum of centred terms, one a row, that are independent by patient."""
    totals = np.bincount(patients, influences)
    size = np.count_nonzero(np.bincount(patients))
    return sqrt(totals @ totals * size / max(size - 1, 1))


def count_text(count: float, weighted: bool = False) -> str:
    """A count of patients. A mean over repeats is rounded, and says so, as does a weighted one."""
    is_exact = abs(count - round(count)) < 1e-6 and not weighted
    return f"{count:,.0f}" if is_exact else f"about {count:,.0f}"

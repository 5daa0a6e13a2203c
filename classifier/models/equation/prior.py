"""How large the weights are expected to be, learned from the evidence. No likelihood enters here.

A ridge penalty is one over a prior variance. Lines share one scale and bends another, and each
feature departs from those by a factor of its own, which makes the prior a Student's t: a strong
feature is shrunk little, and does not loosen the penalty on the weak ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from classifier.data.arrays import Floats
from classifier.models.equation.standouts import Standouts, Verdicts
from classifier.models.equation.terms import Terms

DEGREES_OF_FREEDOM = 4.0
# A scale's square root is half-normal, with these variances: for lines, then for bends.
WIDEST = np.array([1.0, 1 / 16])
FEW_LINES = 50  # among so few, the t alone lets a strong one stand out
LEAST_EVIDENCE = -0.35  # a log Bayes factor, which noise seldom reaches on a wide table
FLATTEST = 0.1  # the curvature in the tails of a t is negative
CODE_VARIANCES = np.geomspace(1e-10, 30, 120)


class Prior:
    """The prior variances of the dense terms."""

    def __init__(self, terms: Terms) -> None:
        features, bends = terms.features()[: terms.n_dense], terms.bends()[: terms.n_dense]
        is_gap = terms.gaps[features] == np.arange(terms.n_dense)
        _, first, self._groups = np.unique(
            3 * features + bends + 2 * is_gap, return_index=True, return_inverse=True
        )
        self._kinds = bends[first].astype(np.intp)
        # Indicators are to explain as much as a standardised number, were they equally common.
        sizes, is_category = terms.sizes[features], np.diff(terms.code_starts)[features] > 0
        self._breadths = np.where(is_category, sizes / np.maximum(sizes - 1, 1), 1.0)
        self._breadths[is_gap] = 4.0
        self._scales = 2 * WIDEST / max(len(first), 2)
        self._factors = np.ones(len(first))
        self._counts: NDArray[Any] = np.zeros(len(first))
        self._lines = np.flatnonzero(~bends)
        self._standouts: Standouts | None = None

    def variances(self) -> Floats:
        """One for each dense term."""
        variances = self._ordinary()
        if self._standouts:
            variances[self._lines] += self._standouts.extra
        return variances

    def admit_standouts(self) -> bool:
        """From now on let a few terms stand out, if the last update saw any sign that some do."""
        if len(self._lines) <= FEW_LINES or self._verdicts().weigh()[0] < LEAST_EVIDENCE:
            return False
        self._standouts = Standouts(len(self._lines))
        self._standouts.update(self._verdicts())
        return True

    def _verdicts(self) -> Verdicts:
        return Verdicts.of(*(each[self._lines] for each in self._latest))

    def _ordinary(self) -> Floats:
        return (self._scales[self._kinds] * self._factors)[self._groups] * self._breadths

    def loosened(self, weights: Floats, variances: Floats) -> Floats:
        """The variances that match the prior's curvature at `weights`.

        A large weight widens its own prior, so it follows the data more freely than `variances`
        say. Held-out scores and intervals that ignored this would flatter the fit.
        """
        freedom = (DEGREES_OF_FREEDOM + self._counts)[self._groups]
        ordinary = np.minimum(self._ordinary(), variances) if self._standouts else variances
        flatness = np.maximum(1 - 2 * ordinary * (weights / variances) ** 2 / freedom, FLATTEST)
        loose = variances + ordinary * (1 / flatness - 1)
        if self._standouts:
            loose[self._lines] += self._standouts.doubt
        return loose

    def update(self, weights: Floats, determined: Floats, variances: Floats) -> None:
        """One of MacKay's steps towards the most probable variances, on the log scale.

        `determined` is the share of each term's prior `variances` that the data have removed.
        """
        kinds, size = self._kinds, len(self._kinds)
        ordinary = self._ordinary() if self._standouts else variances
        self._latest = weights, determined, variances, ordinary
        if self._standouts:  # the scales answer only for their own part of each weight
            parts = ordinary / variances
            self._standouts.update(self._verdicts())
            weights, determined = weights * parts, determined * parts
        squares = np.bincount(self._groups, weights * weights / self._breadths, size)
        counts = self._counts = np.bincount(self._groups, determined, size)
        observed = np.bincount(kinds, squares / self._factors, 2) + self._scales
        self._scales = observed / (np.bincount(kinds, counts, 2) + self._scales / WIDEST)
        observed = DEGREES_OF_FREEDOM + squares / self._scales[kinds]
        self._factors = observed / (DEGREES_OF_FREEDOM + counts)


def shrink_codes(information: Floats, totals: Floats, n_columns: int) -> tuple[Floats, float]:
    """The weights of a column of many categories, and their prior variance.

    Each category's unshrunk effect is `totals / information`. So many of them can choose a
    variance of their own, which is how an irrelevant column comes to count for nearly nothing.
    Its root is half-Cauchy, and the narrower the more such columns there are to get lucky.
    """
    variances = CODE_VARIANCES[:, np.newaxis]
    kept = 1 / (1 + variances * information)
    precisions = kept @ information
    means = kept @ totals / precisions
    misfits = (kept * (totals - means[:, np.newaxis] * information) ** 2) @ (1 / information)
    evidence = np.log(kept).sum(axis=1) - np.log(precisions) - misfits
    belief = (evidence + np.log(CODE_VARIANCES)) / 2 - np.log1p(CODE_VARIANCES * n_columns**2)
    chances = np.exp(belief - belief.max())
    variance = float(chances @ CODE_VARIANCES / chances.sum())
    kept = 1 / (1 + variance * information)
    mean = kept @ totals / (kept @ information)
    return variance * kept * (totals - mean * information), variance

"""One model's predictions of one disease, beside what really happened."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from classifier.data.arrays import Floats, Integers, Mask
from classifier.data.follow_up import FollowUp
from classifier.evaluation import censoring, refitting
from classifier.evaluation.intervals import effective_size
from classifier.evaluation.ranking import fold_placements


@dataclass(frozen=True, eq=False)
class Outcomes:
    """diseased, patients : (rows,). flagged, log_odds, folds : (repeats, rows).

    widening : by how much refitting in each fold multiplies the variance of a measure
    follow_up : of these rows. The censored are not `diseased`, so count rows only by `weights`.
    selection : by how much selecting features in each fold multiplies every variance
    """

    diseased: Mask
    patients: Integers
    flagged: Mask
    log_odds: Floats
    folds: Integers
    widening: float = 1.0
    follow_up: FollowUp | None = None
    selection: float = 1.0

    @cached_property
    def weights(self) -> Floats:
        """How many rows each stands for: 0 if it is censored, and 1 if no row is."""
        return self.follow_up.weights() if self.follow_up else np.ones(len(self.diseased))

    @cached_property
    def healthy(self) -> Mask:
        """Who is known to be without the disease."""
        return ~self.diseased & (self.weights > 0)

    @property
    def states(self) -> Integers:
        """0 for the healthy, 1 for the diseased, and 2 for the censored."""
        return self.follow_up.states if self.follow_up else self.diseased.astype(np.intp)

    @property
    def is_censored(self) -> bool:
        return not self.weights.all()

    @property
    def prevalence(self) -> float:
        """The share with the disease. With follow-up, this is the Kaplan-Meier risk."""
        return self.mean(self.diseased)

    @cached_property
    def risks(self) -> Floats:
        return expit(self.log_odds)

    @cached_property
    def placements(self) -> Floats:
        return fold_placements(self.log_odds, self.folds, self.diseased, self.weights)

    @property
    def auc(self) -> float:
        """NaN where no fold holds both classes."""
        rows = self.diseased & ~np.isnan(self.placements)
        return min(max(self.mean(self.placements, rows), 0.0), 1.0) if rows.any() else np.nan

    def mean(self, values: Floats | Mask, among: Mask | slice = slice(None)) -> float:
        """The weighted mean over some rows, and over the repeats if `values` has any."""
        weights = self.weights[among]
        return float(np.mean((values[..., among] * weights).sum(axis=-1)) / weights.sum())

    def only(self, rows: Integers) -> "Outcomes":
        """The outcomes of some rows, weighted by their own censoring."""
        return Outcomes(
            self.diseased[rows],
            np.unique(self.patients[rows], return_inverse=True)[1],
            self.flagged[:, rows],
            self.log_odds[:, rows],
            self.folds[:, rows],
            self.widening,
            self.follow_up.take(rows) if self.follow_up else None,
            self.selection,
        )

    def independent(self, rows: Mask | Floats) -> float:
        """How many independent patients these rows are worth."""
        return effective_size(rows * self.weights, self.patients) / self.selection

    def size(self, rows: Mask | Floats) -> float:
        """How many they are worth to a share. Repeats average out most of what refitting adds."""
        return self.independent(rows) / (1 + (self.widening - 1) / len(self.folds) ** 2)

    def influences(self, residuals: Floats) -> Floats:
        """Each row's part in the error of the weighted sum of `residuals`: (repeats, rows)."""
        terms = np.atleast_2d(residuals * self.weights)
        return censoring.influences(terms, self.follow_up) if self.follow_up else terms

    def efficiency(self, residuals: Floats, among: Floats | float = 1.0) -> float:
        """The factor on the size of the rows `among`, for a mean that leaves these `residuals`.

        The size alone takes the weights for fixed, and for unrelated to the outcome.
        """
        if not self.is_censored:
            return 1.0
        weights = self.weights * among
        assumed = (self.weights * residuals**2).sum() * (weights @ self.weights) / weights.sum()
        actual = (self.influences(residuals) ** 2).sum()
        return float(assumed / actual) if actual > 1e-9 else 1.0

    def refitted(self, selects: bool = False) -> "Outcomes":
        """The same, with the widening that cross-validation calls for."""
        sizes = self.independent(self.diseased), self.independent(self.healthy)
        selection = refitting.FOR_SELECTION if selects else 1.0
        return replace(self, widening=refitting.widening(self.auc, *sizes), selection=selection)

    @property
    def risk_widening(self) -> float:
        """The widening for measures of the risks themselves."""
        return max(self.widening, refitting.LEAST_FOR_RISKS) if self.widening > 1 else 1.0

    @property
    def level_widening(self) -> float:
        """The widening for measures of the mean risk, which refitting moves less."""
        return min(self.risk_widening, refitting.FOR_INTERCEPT)

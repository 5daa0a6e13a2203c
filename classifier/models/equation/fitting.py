"""The penalised logistic fit: Newton steps, with the penalties tuned along the way."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from classifier.compute import Progress
from classifier.models.base import Floats, Integers
from classifier.models.equation.patients import Patients
from classifier.models.equation.prior import Prior, shrink_codes
from classifier.models.equation.ridge import ByRows, ByTerms, Design
from classifier.models.equation.terms import CELLS_PER_BLOCK, Terms
from classifier.models.equation.uncertainty import Uncertainty, few_factors

MOST_STEPS = 50
MOST_HALVINGS = 10
TOLERANCE = 0.01  # of a score, or of 1 where that is more
LEAST_INFORMATION = 1e-8


class Fit(NamedTuple):
    """held_out_scores : (rows,), what each row would score had its patient been left out."""

    intercept: float
    weights: Floats
    uncertainty: Uncertainty
    held_out_scores: Floats


class _Point(NamedTuple):
    intercept: float
    weights: Floats
    scores: Floats


@dataclass
class _Column:
    """A column of many categories, fitted in turn with the rest. `places` is as in `Terms`."""

    span: slice
    places: NDArray[np.uint8]
    shares: Floats

    def sums(self, by_row: Floats) -> Floats:
        return np.bincount(self.places, by_row, len(self.shares) + 1)[:-1]

    def effects(self, weights: Floats) -> Floats:
        return np.append(weights - self.shares @ weights, 0.0)[self.places]


def fit_logistic(
    terms: Terms, values: Floats, labels: Integers, patients: Patients, progress: Progress
) -> Fit:
    """The most probable weights of `terms`, how sure they are, and the held-out scores."""
    fitter = _Fitter(terms, values, labels, patients.row_weights(labels))
    for step in range(MOST_STEPS):
        progress(0.9 * (1 - 0.8**step))
        if fitter.step():
            break
    shifts, spread = fitter.leave_out(patients)
    uncertainty = fitter.uncertainty(patients, spread)
    progress(1.0)
    intercept, weights, scores = fitter.point
    return Fit(intercept, weights, uncertainty, scores - shifts)


class _Fitter:
    def __init__(self, terms: Terms, values: Floats, labels: Integers, counts: Floats) -> None:
        self.design, self.prior = Design(terms, values), Prior(terms)
        self.signs, self.counts, self.dense = 2.0 * labels - 1, counts, slice(terms.n_dense)
        self.columns = [
            _Column(span, terms.places(feature, values[:, feature]), terms.shares[span])
            for feature in terms.looked_up()
            for span in [terms.span(feature)]
        ]
        self.variances = np.ones(len(terms.shares))
        start = float(np.log(counts @ labels / (counts @ (1 - labels))))
        self.point = _Point(start, np.zeros(len(terms.shares)), np.full(len(labels), start))
        # On a long table, tuning costs nothing beside a pass over the rows.
        self.tunings = min(1 + len(labels) // (50 * terms.n_dense + 1), 10)

    def step(self) -> bool:
        """Improve the weights and the penalties. Returns whether the scores have settled."""
        old = self.point
        wrong = expit(-self.signs * old.scores)
        self.information = self.counts * np.maximum(wrong * (1 - wrong), LEAST_INFORMATION)
        self.residuals = self.counts * self.signs * wrong
        new, before = self._propose(), self._cost(old)
        for _ in range(MOST_HALVINGS):
            if self._cost(new) <= before:
                break
            new = _Point(*((one + other) / 2 for one, other in zip(old, new, strict=True)))  # type: ignore[operator, arg-type]
        self.point = new
        self.residuals -= self.information * (new.scores - old.scores)
        moved = np.abs(new.scores - old.scores) / np.maximum(np.abs(new.scores), 1)
        return bool(moved.max() < TOLERANCE)

    def _propose(self) -> _Point:
        """The optimum of the cost's quadratic approximation, one block of terms after another."""
        information, weights = self.information, self.point.weights.copy()
        totals = information * self.point.scores + self.residuals
        looked_up = sum(column.effects(weights[column.span]) for column in self.columns)
        rest = totals - information * looked_up
        self.ridge = (ByRows if self.design.is_wide else ByTerms)(self.design, information, rest)
        for _ in range(self.tunings):
            self.variances[self.dense] = self.prior.variances()
            weights[self.dense], determined = self.ridge.solve(self.variances[self.dense])
            self.prior.update(weights[self.dense], determined)
        intercept = float(rest.sum() / information.sum() - self.ridge.centre @ weights[self.dense])
        scores = self.design.times(weights[self.dense]) + (intercept + looked_up)
        for column in self.columns:
            scores -= column.effects(weights[column.span])
            weights[column.span], self.variances[column.span] = shrink_codes(
                column.sums(information), column.sums(totals - information * scores)
            )
            scores += column.effects(weights[column.span])
        return _Point(intercept, weights, scores)

    def _cost(self, point: _Point) -> float:
        margins = self.signs * point.scores
        losses = np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)
        return float(self.counts @ losses + point.weights**2 @ (0.5 / self.variances))

    def _precisions(self, column: _Column) -> Floats:
        return column.sums(self.information) + 1 / self.variances[column.span]

    def leave_out(self, patients: Patients) -> tuple[Floats, float]:
        """How far each score owes to its own patient: one Newton step back, with no refit.

        Also gives the mean variance of a patient's dense score when left out. The intercept stays,
        as in stratified folds; otherwise every case would lower the prevalence that it is given.
        """
        roots, shifts = np.sqrt(self.information), np.empty(len(self.signs))
        pulls, spread = self.residuals / roots, 0.0
        width = min(self.design.terms.n_dense, len(roots))
        for rows in patients.batches(max(CELLS_PER_BLOCK // (width + 1), 256)):
            root = self.ridge.hat_root(rows.ravel()).reshape(*rows.shape, width)
            shifts[rows] = _without_own(root, pulls[rows]) / roots[rows]
            leverages = np.einsum("ijk,ijk->i", root, root)
            spread += (leverages / np.maximum(1 - leverages, 1e-3)).sum()
        for column in self.columns:
            cells, pairs = pd.factorize(patients.of_rows * 256 + column.places)
            precisions = np.append(self._precisions(column), np.inf)[pairs % 256]
            others = precisions - np.bincount(cells, self.information)
            shifts += (np.bincount(cells, self.residuals) / others)[cells]
        return shifts, spread

    def uncertainty(self, patients: Patients, spread: float) -> Uncertainty:
        """Laplace's approximation, or a summary of it where it would give the rows away."""
        design, centre = self.design, self.ridge.centre
        variances = np.zeros(len(self.variances))
        for column in self.columns:
            variances[column.span] = 1 / self._precisions(column)
        if isinstance(self.ridge, ByTerms) and (len(centre) < len(patients) or not design.is_kept):
            factors, signs = self.ridge.root, np.ones(len(centre))
        else:
            weighted = design.rows(slice(None)) - centre
            weighted *= np.sqrt(self.information)[:, np.newaxis]
            variances[self.dense], factors, signs = few_factors(
                weighted, self.variances[self.dense], patients, spread
            )
        floor = 1 / float(self.information.sum())
        return Uncertainty(floor, centre, variances, np.ascontiguousarray(factors), signs)


def _without_own(root: Floats, pulls: Floats) -> Floats:
    """H (I - H)⁻¹ pulls for each patient's block H = root @ root.T of the hat matrix."""
    turned, pulls = root.transpose(0, 2, 1), pulls[..., np.newaxis]
    if root.shape[1] > root.shape[2]:
        rest = np.eye(root.shape[2]) - turned @ root
        return (root @ np.linalg.solve(rest, turned @ pulls))[..., 0]
    hat = root @ turned
    return np.linalg.solve(np.eye(root.shape[1]) - hat, hat @ pulls)[..., 0]

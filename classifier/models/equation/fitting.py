"""The penalised fit: Newton steps, with the penalties tuned along the way."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.compute import Progress, stage
from classifier.data.arrays import Floats
from classifier.models.equation.likelihoods import Likelihood
from classifier.models.equation.patients import Patients
from classifier.models.equation.prior import Prior, shrink_codes
from classifier.models.equation.ridge import ByRows, ByTerms, Design, Shortcut
from classifier.models.equation.stretching import find_stretch
from classifier.models.equation.terms import CELLS_PER_BLOCK, Terms
from classifier.models.equation.uncertainty import Uncertainty, few_factors

MOST_STEPS = 50
MOST_HALVINGS = 10
LONGEST_STEP = 4.0  # in a score's units, or as much as the score itself
LONG_TABLE, REHEARSAL = 30_000, 8  # rows; and one in how many a rehearsal takes
MARGIN = 7.0  # of log likelihood, which standouts gain on one table of noise in a hundred
TOLERANCE = 0.01  # of a score, or of 1 where that is more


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

    def towards(self, other: "_Point", length: float) -> "_Point":
        return _Point(
            self.intercept + length * (other.intercept - self.intercept),
            self.weights + length * (other.weights - self.weights),
            self.scores + length * (other.scores - self.scores),
        )


@dataclass
class _Column:
    """A column of many categories, fitted in turn with the rest. `places` is as in `Terms`."""

    span: slice
    places: NDArray[np.uint8]
    shares: Floats

    def sums(self, by_row: Floats) -> Floats:
        return np.bincount(self.places, by_row, len(self.shares) + 1)[:-1].astype(float)

    def effects(self, weights: Floats) -> Floats:
        return np.append(weights - self.shares @ weights, 0.0)[self.places]


def fit_equation(
    terms: Terms, values: Floats, likelihood: Likelihood, patients: Patients, progress: Progress
) -> Fit:
    """The most probable weights of `terms`, how sure they are, and the held-out scores."""
    fitter = _Fitter(terms, values, likelihood)
    fit = _fit(fitter, patients, stage(progress, 0, 0.6))
    if fitter.prior.admit_standouts():
        sparse = _fit(fitter, patients, stage(progress, 0.6, 1))
        # Choosing the standouts flatters their held-out scores, so they must win by a margin.
        if likelihood.cost(sparse.held_out_scores) + MARGIN < likelihood.cost(fit.held_out_scores):
            fit = sparse
    progress(1.0)
    return fit


def _fit(fitter: "_Fitter", patients: Patients, progress: Progress) -> Fit:
    fitter.converge(progress)
    fitter.settle()
    shifts, spread = fitter.leave_out(patients)
    uncertainty = fitter.uncertainty(patients, spread)
    intercept, weights, scores = fitter.point
    fit = Fit(intercept, weights, uncertainty, scores - shifts)
    if fitter.design.terms.n_dense < len(patients):
        return fit
    stretch = find_stretch(fit.held_out_scores - intercept, fitter.likelihood)
    return _stretched(fit, *stretch) if stretch else fit


def _stretched(fit: Fit, factor: float, intercept: float) -> Fit:
    """The factor is itself unsure: the intervals reach back to where the scores were."""
    old = fit.uncertainty
    doubt = fit.weights[: len(old.centre)] * (factor - 1) / 2
    uncertainty = old._replace(
        factors=np.vstack([old.factors, doubt]), signs=np.append(old.signs, 1)
    )
    held_out = intercept + factor * (fit.held_out_scores - fit.intercept)
    return Fit(intercept, factor * fit.weights, uncertainty, held_out)


class _Fitter:
    def __init__(self, terms: Terms, values: Floats, likelihood: Likelihood) -> None:
        self.design, self.prior = Design(terms, values), Prior(terms)
        self.likelihood, self.dense = likelihood, slice(terms.n_dense)
        self.columns = [
            _Column(span, terms.places(feature, values[:, feature]), terms.shares[span])
            for feature in terms.looked_up()
            for span in [terms.span(feature)]
        ]
        self.shortcut = Shortcut()
        self.variances = np.ones(len(terms.shares))
        start = likelihood.start()
        self.point = _Point(start, np.zeros(len(terms.shares)), np.full(len(values), start))
        # On a long table, tuning costs nothing beside a pass over the rows.
        self.tunings = min(1 + len(values) // (50 * terms.n_dense + 1), 10)

    def converge(self, progress: Progress) -> None:
        if not self.point.weights.any():
            self._rehearse(stage(progress, 0, 0.2))
        self.loss = self.likelihood.cost(self.point.scores)
        for step in range(MOST_STEPS):
            progress(0.9 - 0.7 * 0.8**step)
            if self.step():
                return

    def _rehearse(self, progress: Progress) -> None:
        """Start a long table from the fit to a sample of it, which saves most passes over it."""
        terms, values = self.design.terms, self.design.values
        if len(values) < max(LONG_TABLE, 20 * REHEARSAL * terms.n_dense):
            return
        rows = np.flatnonzero(np.random.default_rng(0).random(len(values)) < 1 / REHEARSAL)
        if (likelihood := self.likelihood.of_rows(rows)) is None:
            return
        small = _Fitter(terms, values[rows], likelihood)
        small.converge(progress)
        intercept, weights, _ = small.point
        scores = terms.formula(weights).scores(values, intercept)
        if self.likelihood.cost(self.point.scores) > self.likelihood.cost(scores):
            self.point, self.prior = _Point(intercept, weights, scores), small.prior

    def step(self) -> bool:
        """Improve the weights and the penalties. Returns whether the scores have settled."""
        old = self.point
        self.information, self.residuals = self.likelihood.slopes(old.scores)
        target, before = self._propose(), self.loss + self._penalty(old)
        moves = np.abs(target.scores - old.scores)
        # Far from the optimum, a rare finding would be sent to where the cost has no curvature.
        length = 1 / max((moves / np.maximum(np.abs(old.scores), LONGEST_STEP)).max(), 1)
        for _ in range(MOST_HALVINGS):
            self.point = old.towards(target, length)
            self.loss = self.likelihood.cost(self.point.scores)
            if self.loss + self._penalty(self.point) <= before * (1 + 1e-6):
                break
            length /= 2
        self.residuals -= self.information * (self.point.scores - old.scores)
        return bool((moves < TOLERANCE * np.maximum(np.abs(old.scores), 1)).all())

    def _propose(self) -> _Point:
        """The optimum of the cost's quadratic approximation, one block of terms after another."""
        information, weights = self.information, self.point.weights.copy()
        totals = information * self.point.scores + self.residuals
        looked_up = sum(column.effects(weights[column.span]) for column in self.columns)
        rest = totals - information * looked_up
        self.ridge = (ByRows if self.design.is_wide else ByTerms)(self.design, information, rest)
        if isinstance(self.ridge, ByTerms):  # on a wide table, the prior outweighs any drift
            drifts = self.likelihood.drifts(self.point.scores)
            if drifts is not None:
                self.ridge.allow_for(drifts, weights[self.dense])
        solve = self.ridge.solve
        if isinstance(self.ridge, ByRows):
            solve = partial(self.shortcut.solve, self.ridge)
        for _ in range(self.tunings):
            self.variances[self.dense] = variances = self.prior.variances()
            weights[self.dense], determined = solve(variances)
            self.prior.update(weights[self.dense], determined, variances)
        intercept = float(rest.sum() / information.sum() - self.ridge.centre @ weights[self.dense])
        scores = self.design.times(weights[self.dense]) + (intercept + looked_up)
        for column in self.columns:
            scores -= column.effects(weights[column.span])
            weights[column.span], self.variances[column.span] = shrink_codes(
                column.sums(information),
                column.sums(totals - information * scores),
                len(self.columns),
            )
            scores += column.effects(weights[column.span])
        return _Point(intercept, weights, scores)

    def _penalty(self, point: _Point) -> float:
        return float(point.weights**2 @ (0.5 / self.variances))

    def settle(self) -> None:
        """Prepare for `leave_out` and `uncertainty`, once the weights have settled."""
        dense, (intercept, weights, scores) = self.dense, self.point
        self.anchor = self.likelihood.anchor(scores)
        if self.anchor is not None:  # the steps have left the intercept to the baseline
            rise = self.likelihood.best_intercept(scores)
            self.point = _Point(intercept + rise, weights, scores + rise)
        self.variances[dense] = self.prior.loosened(
            self.point.weights[dense], self.variances[dense]
        )
        self.ridge.solve(self.variances[dense])

    def _precisions(self, column: _Column) -> Floats:
        return column.sums(self.information) + 1 / self.variances[column.span]

    def leave_out(self, patients: Patients) -> tuple[Floats, float]:
        """How far each score owes to its own patient: one Newton step back, with no refit.

        Also gives the mean variance of a patient's dense score when left out. The average score
        stays, as in stratified folds, or every case would lower the prevalence that it is given.
        """
        roots = np.sqrt(self.information)
        pulls = self.residuals / roots
        intercepts = roots / np.sqrt(self.information.sum() * (1 + 1e-6))  # safe for one patient
        width = min(self.design.terms.n_dense, len(roots))
        if len(patients) == len(roots):
            leverages = self.ridge.leverages()
            shifts = leverages * pulls / (1 - leverages - intercepts**2) / roots
        else:
            shifts, by_batch = np.empty(len(roots)), []
            for rows in patients.batches(max(CELLS_PER_BLOCK // (width + 1), 256)):
                root = self.ridge.hat_root(rows.ravel()).reshape(*rows.shape, width)
                shifts[rows] = _without_own(root, intercepts[rows], pulls[rows]) / roots[rows]
                by_batch.append(np.einsum("ijk,ijk->i", root, root))
            leverages = np.concatenate(by_batch)
        spread = float((leverages / np.maximum(1 - leverages, 1e-3)).sum())
        for column in self.columns:
            cells, pairs = pd.factorize(patients.of_rows * 256 + column.places)
            precisions = np.append(self._precisions(column), np.inf)[pairs % 256]
            others = precisions - np.bincount(cells, self.information)
            shifts += (np.bincount(cells, self.residuals) / others)[cells]
        return shifts, spread

    def uncertainty(self, patients: Patients, spread: float) -> Uncertainty:
        """Laplace's approximation, or a summary of it where it would give the rows away."""
        design, centre, floor = self.design, self.ridge.centre, 1 / self.information.sum()
        if self.anchor is not None:
            centre, floor = design.mixed(self.anchor[0]), self.anchor[1]
        variances = np.zeros(len(self.variances))
        for column in self.columns:
            variances[column.span] = 1 / self._precisions(column)
        if isinstance(self.ridge, ByTerms) and (len(centre) < len(patients) or not design.is_kept):
            dense = Uncertainty(
                0.0, centre, variances[self.dense], self.ridge.root, np.ones(len(centre))
            )
        else:
            weighted = design.rows(slice(None)) - self.ridge.centre
            roots = np.sqrt(self.information)
            weighted *= roots[:, np.newaxis]
            pulls = self.residuals / roots
            dense = few_factors(
                weighted, pulls, centre, self.variances[self.dense], patients, spread
            )
        variances[self.dense] = dense.variances
        floor, factors = dense.floor + floor, np.ascontiguousarray(dense.factors)
        return dense._replace(floor=float(floor), variances=variances, factors=factors)


def _without_own(root: Floats, intercepts: Floats, pulls: Floats) -> Floats:
    """root rootᵀ (I - H)⁻¹ pulls for each patient, whose block H of the hat matrix is
    root rootᵀ + intercepts interceptsᵀ.
    """
    whole, pulls = np.dstack([root, intercepts]), pulls[..., np.newaxis]
    turned = whole.transpose(0, 2, 1)
    if whole.shape[1] > whole.shape[2]:
        changes = np.linalg.solve(np.eye(whole.shape[2]) - turned @ whole, turned @ pulls)
    else:
        changes = turned @ np.linalg.solve(np.eye(whole.shape[1]) - whole @ turned, pulls)
    return (root @ changes[:, :-1])[..., 0]

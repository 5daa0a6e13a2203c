"""Logistic regression by Newton's method: plain, ridge, or with Firth's penalty."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from classifier.data.arrays import Floats
from classifier.inference.family import Fit, Objective
from classifier.inference.likelihood import climb, inverse, newton
from classifier.inference.sample import Mask
from classifier.phrases import quoted


@dataclass(frozen=True, eq=False)
class Logistic:
    """The `Family` of a diagnosis. `classes` names the healthy, then the diseased."""

    diseased: Mask
    classes: tuple[str, ...]
    name: str = "Logistic regression"

    def only(self, rows: Mask) -> "Logistic":
        return replace(self, diseased=self.diseased[rows])

    def outcome_terms(self) -> Floats:
        return self.diseased[None].astype(float)

    def residuals(self) -> Floats:
        return np.asarray(self.diseased - self.diseased.mean())

    def events(self) -> tuple[Mask, str]:
        rarer = int(2 * self.diseased.sum() <= len(self.diseased))
        return self.diseased == rarer, f"in class {quoted([self.classes[rarer]])}"

    def fit(self, terms: Floats, penalised: bool, start: Floats | None = None) -> Fit | None:
        design = with_intercept(terms)
        if not penalised:
            weights, information, value, finite = _newton(design, self.diseased, 0.0, start)
            return Fit(weights, inverse(information), value, False) if finite else None
        objective = partial(_firth, design, self.diseased)
        if start is None or np.isinf(objective(start)[0]):
            start = _newton(design, self.diseased, 1.0)[0]  # a ridge fit is finite, and near
        weights, value, *_ = climb(objective, start, self._covariance(design, start), 1e-12)
        return Fit(weights, self._covariance(design, weights), value, True)

    def predict(self, terms: Floats, others: Floats, ridge: float) -> Floats:
        weights = _newton(with_intercept(terms), self.diseased, ridge)[0]
        return np.asarray(weights[:-1] @ others + weights[-1])

    def _covariance(self, design: Floats, weights: Floats) -> Floats:
        return inverse(_information(design, _rows(weights @ design, self.diseased)[2]))

    def objective(self, terms: Floats, penalised: bool) -> Objective:
        return partial(_firth if penalised else _plain, with_intercept(terms), self.diseased)

    def scores(self, terms: Floats, fit: Fit) -> Floats:
        design = with_intercept(terms)
        design *= self.diseased - _rows(fit.weights @ design, self.diseased)[1]
        return design


def with_intercept(terms: Floats) -> Floats:
    return np.vstack([terms, np.ones(terms.shape[1])])


def _newton(
    design: Floats, diseased: Mask, ridge: float, start: Floats | None = None
) -> tuple[Floats, Floats, float, bool]:
    """The last row of `design` is the intercept, which the ridge spares."""

    def shape(weights: Floats) -> tuple[float, Floats, Floats]:
        value, risks, variances = _rows(weights @ design, diseased)
        return value, design @ (diseased - risks), _information(design, variances)

    penalties = np.append(np.full(len(design) - 1, ridge), 0.0)
    start = _first_guess(design, diseased) if start is None else start
    return newton(shape, design, penalties, start)


def _first_guess(design: Floats, diseased: Mask) -> Floats:
    """On a long table, a fit to every tenth row spares about half of the steps."""
    some = diseased[::10]
    if min(some.sum(), (~some).sum()) < max(200, 10 * len(design)):
        return np.zeros(len(design))
    return _newton(np.ascontiguousarray(design[:, ::10]), some, 1.0)[0]


def _rows(log_odds: Floats, diseased: Mask) -> tuple[float, Floats, Floats]:
    """The log likelihood, and each row's risk and variance."""
    odds = np.exp(-np.abs(log_odds))
    likelier = 1 / (1 + odds)
    rarer, positive = odds * likelier, log_odds > 0
    value = np.log(likelier).sum() + log_odds @ np.subtract(diseased, positive, dtype=float)
    return float(value), np.where(positive, likelier, rarer), likelier * rarer


def _information(design: Floats, variances: Floats) -> Floats:
    weighted = design * np.sqrt(variances)
    return weighted @ weighted.T


def _plain(design: Floats, diseased: Mask, weights: Floats) -> tuple[float, Floats]:
    value, risks, _ = _rows(weights @ design, diseased)
    return value, design @ (diseased - risks)


def _firth(design: Floats, diseased: Mask, weights: Floats) -> tuple[float, Floats]:
    value, risks, variances = _rows(weights @ design, diseased)
    try:
        root = np.linalg.cholesky(_information(design, variances))
    except np.linalg.LinAlgError:  # so far out that no row has any variance left
        return -np.inf, np.zeros(len(weights))
    whitened = np.linalg.inv(root) @ design
    leverages = np.einsum("ij,ij->j", whitened, whitened) * variances
    gradient = design @ (diseased - risks + leverages * (0.5 - risks))
    return value + np.log(root.diagonal()).sum(), gradient

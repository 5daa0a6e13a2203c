"""Cox regression by Newton's method: plain, ridge, or with Firth's penalty."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from classifier.data.arrays import Floats, Mask
from classifier.data.follow_up import FollowUp
from classifier.inference.family import Fit, Objective
from classifier.inference.likelihood import climb, inverse, newton
from classifier.models.cox import PartialLikelihood, RiskSets

# A term that varies only among those who left before the first event has no information at all.
LEAST_INFORMATION = 1e-9


@dataclass(frozen=True, eq=False)
class Cox:
    """The `Family` of the time to an event, with follow-up cut at the horizon."""

    follow_up: FollowUp
    name: str = "Cox regression"

    @cached_property
    def sets(self) -> RiskSets:
        return RiskSets(np.minimum(self.follow_up.times, self.follow_up.horizon), self.events()[0])

    def only(self, rows: Mask) -> "Cox":
        return self if rows.all() else replace(self, follow_up=self.follow_up.take(rows))

    def outcome_terms(self) -> Floats:
        """The event and the Nelson-Aalen hazard, as White and Royston advise."""
        events = self.sets.events
        terms = np.array([events, events - self.residuals()])
        return terms[terms.std(axis=1) > 1e-9]

    def residuals(self) -> Floats:
        return self.sets.at(np.zeros(len(self.sets.times))).residuals()

    def events(self) -> tuple[Mask, str]:
        return self.follow_up.labels == 1, f"with the event within {self.follow_up.text}"

    def fit(self, terms: Floats, penalised: bool, start: Floats | None = None) -> Fit | None:
        if not penalised:
            weights, information, value, finite = self._newton(terms, 0.0, start)
            return Fit(weights, inverse(_steadied(information)), value, False) if finite else None
        objective = partial(self._firth, terms)
        if start is None or np.isinf(objective(start)[0]):
            start = self._newton(terms, 1.0)[0]
        weights, value, *_ = climb(objective, start, self._covariance(terms, start), 1e-12)
        return Fit(weights, self._covariance(terms, weights), value, True)

    def predict(self, terms: Floats, others: Floats, ridge: float) -> Floats:
        weights = self._newton(terms, ridge)[0]
        fitted = self.sets.at(weights @ terms)
        hazards = fitted.steps.sum() * np.exp((weights @ others - fitted.highest).clip(-300, 300))
        return np.asarray(hazards + np.log(-np.expm1(-hazards)))

    def objective(self, terms: Floats, penalised: bool) -> Objective:
        return partial(self._firth if penalised else self._plain, terms)

    def scores(self, terms: Floats, fit: Fit) -> Floats:
        return self.sets.at(fit.weights @ terms).score_residuals(terms.T).T

    def _newton(
        self, terms: Floats, ridge: float, start: Floats | None = None
    ) -> tuple[Floats, Floats, float, bool]:
        def shape(weights: Floats) -> tuple[float, Floats, Floats]:
            fitted = self.sets.at(weights @ terms)
            return fitted.value, fitted.gradient(terms.T), fitted.information(terms.T)

        start = np.zeros(len(terms)) if start is None else start
        return newton(shape, terms, np.full(len(terms), ridge), start)

    def _covariance(self, terms: Floats, weights: Floats) -> Floats:
        return inverse(_steadied(self.sets.at(weights @ terms).information(terms.T)))

    def _plain(self, terms: Floats, weights: Floats) -> tuple[float, Floats]:
        fitted = self.sets.at(weights @ terms)
        return fitted.value, fitted.gradient(terms.T)

    def _firth(self, terms: Floats, weights: Floats) -> tuple[float, Floats]:
        fitted = self.sets.at(weights @ terms)
        try:
            root = np.linalg.cholesky(_steadied(fitted.information(terms.T)))
        except np.linalg.LinAlgError:  # so far out that one patient is all of each risk set
            return -np.inf, np.zeros(len(weights))
        skews = root @ _skews(fitted, (np.linalg.inv(root) @ terms).T)
        return fitted.value + np.log(root.diagonal()).sum(), fitted.gradient(terms.T) + skews / 2


def _steadied(information: Floats) -> Floats:
    return information + LEAST_INFORMATION * np.eye(len(information))


def _skews(fitted: PartialLikelihood, whitened: Floats) -> Floats:
    """The slope of the log determinant of the information: third moments of the risk sets."""
    means, squares = fitted.means(whitened), (whitened**2).sum(axis=1)
    met = fitted.sets.by_row(means * fitted.steps[:, None])
    by_row = fitted.expected() * squares - 2 * fitted.hazards * (met * whitened).sum(axis=1)
    by_event = 2 * (means**2).sum(axis=1) - fitted.means(squares[:, None])[:, 0]
    return np.asarray(by_row @ whitened + by_event @ means)

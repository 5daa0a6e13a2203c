"""What an equation is fitted to: a diagnosis, or the time to an event."""

from typing import Protocol

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from classifier.data.arrays import Floats, Integers
from classifier.models.cox import RiskSets

LEAST_INFORMATION = 1e-8
PERIODS = 8


class Likelihood(Protocol):
    """start : the score of every row before any term is weighted."""

    start: float

    def cost(self, scores: Floats) -> float:
        """Minus the log likelihood."""

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each row's information, and its residual."""

    def best_intercept(self, offsets: Floats) -> float:
        """What to add to `offsets` to make them scores."""

    def drifts(self, scores: Floats) -> Floats | None:
        """Contrasts of rows, shape (contrasts, rows), whose information a baseline uses up."""

    def anchor(self, scores: Floats) -> tuple[Floats, float] | None:
        """The mix of rows whose score is surest, and its variance, unless by information."""


class Logistic:
    """The `Likelihood` of a diagnosis, whose scores are log odds."""

    def __init__(self, labels: Integers, counts: Floats) -> None:
        self.labels, self.signs, self.counts = labels, 2.0 * labels - 1, counts
        self.start = float(np.log(counts @ labels / (counts @ (1 - labels))))

    def cost(self, scores: Floats) -> float:
        margins = self.signs * scores
        return float(self.counts @ (np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)))

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        wrong = expit(-self.signs * scores)
        information = self.counts * np.maximum(wrong * (1 - wrong), LEAST_INFORMATION)
        return information, self.counts * self.signs * wrong

    def best_intercept(self, offsets: Floats) -> float:
        def excess(intercept: float) -> float:
            return float(self.counts @ (expit(intercept + offsets) - self.labels))

        reach = np.abs(offsets).max() + 30
        return float(brentq(excess, -reach, reach, xtol=1e-4))

    def drifts(self, scores: Floats) -> None:
        return None

    def anchor(self, scores: Floats) -> None:
        return None


class Cox:
    """The `Likelihood` of follow-up, whose scores are log cumulative hazards by its end."""

    def __init__(self, sets: RiskSets) -> None:
        self.sets = sets
        self.start = self.best_intercept(np.zeros(len(sets.times)))
        # Periods of about equally many events, which keep tied ones together.
        before = np.searchsorted(sets.event_times, sets.event_times)
        self._firsts = np.unique(before[np.arange(PERIODS) * len(before) // PERIODS])

    def cost(self, scores: Floats) -> float:
        return -self.sets.at(scores).value

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        sets = self.sets
        expected = sets.at(scores).expected()
        return np.maximum(expected, LEAST_INFORMATION), sets.counts * sets.events - expected

    def best_intercept(self, offsets: Floats) -> float:
        fit = self.sets.at(offsets)
        return float(np.log(fit.steps.sum()) - fit.highest)

    def drifts(self, scores: Floats) -> Floats:
        """Those at high risk leave early, so each period has another average patient.

        The change within a period is left out, which spares a product of events × terms².
        """
        fit = self.sets.at(scores)
        reached = np.append(0, fit.steps.cumsum())[self._firsts, np.newaxis]
        beyond = np.maximum(self.sets.by_row(fit.steps) - reached, 0)
        beyond[:-1] -= beyond[1:]
        expected = np.multiply(beyond, fit.hazards, out=beyond)
        return expected / np.sqrt(np.add.reduceat(self.sets.event_counts, self._firsts))[:, None]

    def anchor(self, scores: Floats) -> tuple[Floats, float]:
        fit = self.sets.at(scores)
        shares = fit.steps / fit.steps.sum()
        mix = fit.hazards * self.sets.by_row(shares / fit.totals)
        return mix, float(shares**2 @ (1 / self.sets.event_counts))

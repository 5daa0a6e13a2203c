"""What an equation is fitted to: a diagnosis, or the time to an event."""

from typing import Protocol

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from classifier.data.arrays import Floats, Integers
from classifier.models.cox import PartialLikelihood, RiskSets

LEAST_INFORMATION = 1e-8
PERIODS = 8
FEWEST_EVENTS = 100


class Likelihood(Protocol):
    """All that the fit needs to know of the outcome."""

    def of_rows(self, rows: Integers) -> "Likelihood | None":
        """The likelihood of some rows alone, or None if they hold too few of either outcome."""

    def start(self) -> float:
        """The score of every row before any term is weighted."""

    def cost(self, scores: Floats) -> float:
        """Minus the log likelihood."""

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each row's information, and its residual."""

    def best_intercept(self, offsets: Floats) -> float:
        """What to add to `offsets` to make them scores."""

    def drifts(self, scores: Floats) -> Floats | None:
        """Contrasts of rows, shape (contrasts, rows), whose information a baseline uses up."""

    def anchor(self, scores: Floats) -> tuple[Floats, float] | None:
        """The mix of rows whose score is surest, and its variance, if a baseline sets them."""


class Logistic:
    """The `Likelihood` of a diagnosis, whose scores are log odds."""

    def __init__(self, labels: Integers, counts: Floats) -> None:
        self.labels, self.signs, self.counts = labels, 2.0 * labels - 1, counts

    def of_rows(self, rows: Integers) -> "Logistic | None":
        if np.bincount(self.labels[rows], minlength=2).min() < FEWEST_EVENTS:
            return None
        return Logistic(self.labels[rows], self.counts[rows])

    def start(self) -> float:
        return float(np.log(self.counts @ self.labels / (self.counts @ (1 - self.labels))))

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
        self._latest: tuple[Floats, PartialLikelihood] | None = None
        # Periods of about equally many events, which keep tied ones together.
        before = np.searchsorted(sets.event_times, sets.event_times)
        self._firsts = np.unique(before[np.arange(PERIODS) * len(before) // PERIODS])

    def of_rows(self, rows: Integers) -> "Cox | None":
        sets = self.sets
        if sets.events[rows].sum() < FEWEST_EVENTS:
            return None
        return Cox(RiskSets(sets.times[rows], sets.events[rows], sets.counts[rows]))

    def start(self) -> float:
        return self.best_intercept(np.zeros(len(self.sets.times)))

    def cost(self, scores: Floats) -> float:
        return -self._at(scores).value

    def slopes(self, scores: Floats) -> tuple[Floats, Floats]:
        sets, expected = self.sets, self._at(scores).expected()
        return np.maximum(expected, LEAST_INFORMATION), sets.counts * sets.events - expected

    def best_intercept(self, offsets: Floats) -> float:
        fit = self._at(offsets)
        return float(np.log(fit.steps.sum()) - fit.highest)

    def drifts(self, scores: Floats) -> Floats:
        """Those at high risk leave early, so each period has another average patient.

        The change within a period is left out, which spares a product of events × terms².
        """
        fit = self._at(scores)
        lengths = np.add.reduceat(fit.steps, self._firsts)[:, np.newaxis]
        sizes = np.add.reduceat(self.sets.event_counts, self._firsts)[:, np.newaxis]
        drifts = fit.exposures - (lengths.cumsum(axis=0) - lengths)
        drifts.clip(0, lengths, out=drifts)
        drifts *= fit.hazards
        drifts *= sizes**-0.5
        return drifts

    def anchor(self, scores: Floats) -> tuple[Floats, float]:
        fit = self._at(scores)
        shares = fit.steps / fit.steps.sum()
        mix = fit.hazards * self.sets.by_row(shares / fit.totals)
        return mix, float(shares**2 @ (1 / self.sets.event_counts))

    def _at(self, scores: Floats) -> PartialLikelihood:
        """A step asks about the same scores several times, and never writes to them."""
        if self._latest is None or self._latest[0] is not scores:
            self._latest = scores, self.sets.at(scores)
        return self._latest[1]

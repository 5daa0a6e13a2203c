"""Cox's partial likelihood, with Efron's ties. No penalty and no choice of terms enters here."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from classifier.data.arrays import Floats, Integers

LOWEST_SCORE = -300.0  # below the highest, so that a hazard can be squared


class RiskSets:
    """Who was still at risk at each event. Rows may come in any order.

    Of d events at one time, the k-th (from 0) sees 1 - k/d of each of those d patients.

    Parameters
    ----------
    times, events : (rows,)
    counts : (rows,), how much each row counts, above zero. By default 1.

    Attributes
    ----------
    event_rows, event_times : (events,), in order of time, like everything given by event.

    Examples
    --------
    >>> fit = RiskSets(times, events).at(terms @ weights)
    >>> weights += np.linalg.solve(fit.information(terms), fit.gradient(terms))
    """

    def __init__(self, times: Floats, events: NDArray[Any], counts: Floats | None = None) -> None:
        self.times, self.events = times, np.asarray(events, bool)
        self.counts = np.ones(len(times)) if counts is None else counts
        # Latest first, and events after those censored then, so a risk set is a leading run.
        self._order = np.lexsort((self.events, -times))
        self._places = np.empty_like(self._order)
        self._places[self._order] = np.arange(len(times))
        places = np.flatnonzero(self.events[self._order])[::-1]
        self.event_rows = self._order[places]
        self.event_times = times[self.event_rows]
        firsts, tie, sizes = _ties(self.event_times)
        gone = (np.arange(len(places)) - firsts[tie]) / sizes[tie]
        last = places[firsts[tie]]
        ends = np.column_stack([np.maximum(last - sizes[tie], 0), last])
        parts = np.column_stack([gone * (last >= sizes[tie]), 1 - gone])
        starts = np.arange(0, ends.size + 1, 2)
        self._runs = csr_array((parts.ravel(), ends.ravel(), starts), (len(places), len(times)))
        self._runs_by_row = self._runs.T
        self.event_counts = (np.bincount(tie, self.counts[self.event_rows]) / sizes)[tie]

    def by_event(self, by_row: Floats) -> Floats:
        """For each event, the sum over the rows at risk."""
        return self._runs @ by_row[self._order].cumsum(axis=0)

    def by_row(self, by_event: Floats) -> Floats:
        """For each row, the sum over the events at which it was at risk."""
        return (self._runs_by_row @ by_event)[::-1].cumsum(axis=0)[::-1][self._places]

    def at(self, scores: Floats) -> "PartialLikelihood":
        """The likelihood of these log relative hazards."""
        return PartialLikelihood(self, scores)


class PartialLikelihood:
    """The likelihood at one score a row. `terms` has shape (rows, terms) throughout.

    value : the log likelihood.
    hazards : (rows,), each row's count times its hazard, relative to a score of `highest`.
    steps : (events,), the rises of the cumulative hazard of a score of `highest`.
    """

    def __init__(self, sets: RiskSets, scores: Floats) -> None:
        self.sets, self.highest = sets, float(scores.max())
        lowered = np.maximum(scores - self.highest, LOWEST_SCORE)
        self.hazards = sets.counts * np.exp(lowered)
        self.totals = sets.by_event(self.hazards)
        self.steps = sets.event_counts / self.totals
        own = sets.counts[sets.event_rows] @ lowered[sets.event_rows]
        self.value = float(own - sets.event_counts @ np.log(self.totals))

    @cached_property
    def exposures(self) -> Floats:
        """The sum of the `steps` that each row was at risk for."""
        return self.sets.by_row(self.steps)

    def expected(self) -> Floats:
        """How many events each row should have had during its follow-up."""
        return self.hazards * self.exposures

    def residuals(self) -> Floats:
        """Each row's events less those expected: the slope of `value` in its score."""
        return self.sets.counts * self.sets.events - self.expected()

    def means(self, terms: Floats) -> Floats:
        """The terms to expect of the patient who has each event, shape (events, terms)."""
        sums = self.sets.by_event(terms * self.hazards[:, np.newaxis])
        return sums / self.totals[:, np.newaxis]

    def gradient(self, terms: Floats) -> Floats:
        """The slope of `value` in the weight of each term."""
        return self.residuals() @ terms

    def information(self, terms: Floats) -> Floats:
        """Minus the second derivatives of `value`, shape (terms, terms)."""
        terms = terms - terms.mean(axis=0)  # or a large mean would cancel the digits away
        rows = terms * np.sqrt(self.expected())[:, np.newaxis]
        means = self.means(terms) * np.sqrt(self.sets.event_counts)[:, np.newaxis]
        return rows.T @ rows - means.T @ means

    def schoenfeld_residuals(self, terms: Floats) -> Floats:
        """The terms of each of `sets.event_rows`, less those expected then. Not times its count."""
        means, times = self.means(terms), self.sets.event_times
        firsts, tie, sizes = _ties(times)
        shared = np.add.reduceat(means, firsts) / sizes[:, np.newaxis]
        return terms[self.sets.event_rows] - shared[tie]

    def score_residuals(self, terms: Floats) -> Floats:
        """Each row's part of the gradient, shape (rows, terms): what robust errors are made of."""
        sets = self.sets
        met = sets.by_row(self.means(terms) * self.steps[:, np.newaxis])
        parts = met * self.hazards[:, np.newaxis] - terms * self.expected()[:, np.newaxis]
        own = self.schoenfeld_residuals(terms) * sets.counts[sets.event_rows, np.newaxis]
        parts[sets.event_rows] += own
        return parts


def _ties(times: Floats) -> tuple[Integers, Integers, Integers]:
    """Where each run of equal times starts, the run of each time, and the size of each run."""
    return np.unique(times, return_index=True, return_inverse=True, return_counts=True)[1:]

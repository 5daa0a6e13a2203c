"""Whether one way of diagnosing really does better than another, on the same patients."""

from dataclasses import replace
from math import copysign, hypot, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from classifier.data.arrays import Floats, Mask
from classifier.evaluation.intervals import Estimate, Z
from classifier.evaluation.measures import Outcomes
from classifier.evaluation.ranking import influences


class Difference(NamedTuple):
    """One measure of two, on the rows that have both. `error` is that of their difference."""

    first: float = nan
    second: float = nan
    error: float = nan

    @property
    def gain(self) -> Estimate:
        """The first less the second."""
        value = self.first - self.second
        return Estimate(value, value - Z * self.error, value + Z * self.error)

    @property
    def p(self) -> float:
        """1 where there is nothing to judge by."""
        return float(2 * ndtr(-abs(self.gain.value) / self.error)) if self.error > 1e-12 else 1.0

    @property
    def side(self) -> int:
        """1 if the first is clearly higher, -1 if clearly lower, and 0 if it could be chance."""
        return int(copysign(1, self.gain.value)) if self.p < 0.05 else 0


def in_auc(*pairs: tuple[Outcomes, Outcomes]) -> Difference:
    """DeLong's difference. Several pairs, one for each class, give that of their mean AUCs."""
    aucs, parts = [], []
    for first, second in pairs:
        gains = first.placements - second.placements
        if (part := influences(gains, first.diseased, first.patients)) is not None:
            rows = first.diseased & ~np.isnan(gains)
            aucs.append([first.placements[rows].mean(), second.placements[rows].mean()])
            parts.append(part * sqrt(_widening(first, second)))
    if not parts:
        return Difference()
    totals = np.bincount(pairs[0][0].patients, np.mean(parts, axis=0))
    ours, theirs = np.mean(aucs, axis=0).tolist()
    return Difference(ours, theirs, sqrt(totals @ totals))


def in_flags(first: Outcomes, second: Outcomes, among: Mask) -> Difference:
    """The shares flagged among some rows: sensitivity among the diseased, else false alarms."""
    if not among.any():
        return Difference()
    ours, theirs = (each.flagged[:, among].mean(axis=0) for each in (first, second))
    # Bonett and Price's patient more on each side keeps the error honest where few disagree.
    size = first.independent(among)
    mean, square = ((ours - theirs) ** np.array([[1], [2]])).mean(axis=1) * size
    variance = ((square + 2) / (size + 2) - (mean / (size + 2)) ** 2) / (size + 2)
    error = sqrt(variance * _widening(first, second))
    return Difference(float(ours.mean()), float(theirs.mean()), error)


def in_benefit(first: Outcomes, second: Outcomes, risk: float) -> Difference:
    """The net benefit of their diagnoses, to someone who would act from `risk` upward."""
    found, alarms = (in_flags(first, second, rows) for rows in (first.diseased, ~first.diseased))
    if isnan(found.error + alarms.error):
        return Difference()
    worth = float(first.diseased.mean())
    cost = (1 - worth) * risk / (1 - risk)
    return Difference(
        worth * found.first - cost * alarms.first,
        worth * found.second - cost * alarms.second,
        hypot(worth * found.error, cost * alarms.error),
    )


def over_no_model(outcomes: Outcomes, risk: float) -> Difference:
    """The net benefit against the better of treating everyone and treating nobody."""
    treated = np.full(outcomes.flagged.shape, outcomes.diseased.mean() > risk)
    return in_benefit(outcomes, replace(outcomes, flagged=treated), risk)


def holm(p: Floats) -> Floats:
    """The p values, corrected for there being several."""
    order, corrected = np.argsort(p, kind="stable"), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(max=1)


def _widening(first: Outcomes, second: Outcomes) -> float:
    return max(first.widening, second.widening)

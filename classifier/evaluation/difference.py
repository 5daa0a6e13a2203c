"""Whether one way of diagnosing really does better than another, on the same patients."""

from dataclasses import replace
from math import copysign, nan, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from classifier.data.arrays import Floats, Mask
from classifier.evaluation import refitting
from classifier.evaluation.intervals import Estimate, Z
from classifier.evaluation.outcomes import Outcomes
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
        if (part := influences(gains, first.diseased, first.patients, first.weights)) is not None:
            rows = first.diseased & ~np.isnan(gains)
            aucs.append([each.mean(each.placements, rows) for each in (first, second)])
            parts.append(part * sqrt(_widening(first, second) * first.selection))
    if not parts:
        return Difference()
    totals = np.bincount(pairs[0][0].patients, np.mean(parts, axis=0))
    ours, theirs = np.mean(aucs, axis=0).tolist()
    return Difference(ours, theirs, sqrt(totals @ totals))


def in_flags(first: Outcomes, second: Outcomes, among: Mask) -> Difference:
    """The shares flagged among some rows: sensitivity among the diseased, else false alarms."""
    return _weighted(first, second, [(among, 1.0)])


def in_benefit(first: Outcomes, second: Outcomes, risk: float) -> Difference:
    """The net benefit of their diagnoses, to someone who would act from `risk` upward."""
    prevalence = first.prevalence
    cost = (1 - prevalence) * risk / (1 - risk)
    return _weighted(first, second, [(first.diseased, prevalence), (first.healthy, -cost)])


def over_no_model(outcomes: Outcomes, risk: float) -> Difference:
    """The net benefit against the better of treating everyone and treating nobody."""
    treated = np.full(outcomes.flagged.shape, outcomes.prevalence > risk)
    return in_benefit(outcomes, replace(outcomes, flagged=treated, widening=1.0), risk)


def holm(p: Floats) -> Floats:
    """The p values, corrected for there being several."""
    order, corrected = np.argsort(p, kind="stable"), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return corrected.clip(max=1)


def _weighted(first: Outcomes, second: Outcomes, groups: list[tuple[Mask, float]]) -> Difference:
    """A weighted sum of the shares that are flagged in some separate groups of rows."""
    gains, variance = first.flagged * 1.0 - second.flagged, 0.0
    weights = np.zeros(len(first.diseased))
    for among, weight in groups:
        if not among.any():
            return Difference()
        weights[among] = weight * first.weights[among] / first.mean(among)
        # Bonett and Price's patient more on each side keeps the error honest where few disagree.
        own, size = gains.mean(axis=0), first.independent(among)
        mean = first.mean(own, among) * size / (size + 2)
        square = (first.mean(own**2, among) * size + 2) / (size + 2)
        variance += weight**2 * (square - mean**2) / (size + 2)
    if first.widening > 1:
        drift = refitting.drift(gains * weights, first.states, first.patients, first.folds)
        variance = variance * _widening(first, second) + drift**2
    ours, theirs = (float((each.flagged * weights).mean()) for each in (first, second))
    return Difference(ours, theirs, sqrt(variance))


def _widening(first: Outcomes, second: Outcomes) -> float:
    """What tells two refitted models apart is mostly noise, however strong their shared signal."""
    return refitting.ON_NOISE if second.widening > 1 else first.widening

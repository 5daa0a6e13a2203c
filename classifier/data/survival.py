"""Times to an event, some of them cut short: curves, their comparison, and ranking.

Where an event and a censoring share a time, the event comes first.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, ndtri

from classifier.compute import kernel
from classifier.data.arrays import Floats, Integers, Mask

GRID_POINTS = 201


class Curve(NamedTuple):
    """The share without the event at each of `times`, with its 95% band.

    All three are NaN where nobody is followed any more, unless all have had the event.
    """

    times: Floats
    survival: Floats
    low: Floats
    high: Floats
    at_risk: Integers


class LogRank(NamedTuple):
    statistic: float
    freedom: int
    p: float


def time_grid(end: float, *also: float) -> Floats:
    """Evenly spaced times from 0, so that a curve's size does not grow with the patients."""
    return np.union1d(np.linspace(0, end, GRID_POINTS), also)


def numbers_at_risk(times: Floats, at: Floats) -> Integers:
    """How many were still followed, and without the event, just before each time of `at`."""
    return len(times) - np.searchsorted(np.sort(times), at)


def kaplan_meier(times: Floats, events: Mask, grid: Floats) -> Curve:
    """The curve at the times of `grid`. Its band is Greenwood's, on the log-log scale."""
    moments, ended = np.unique(times[events], return_counts=True)
    exposed, reached = numbers_at_risk(times, moments), np.searchsorted(moments, grid, "right")
    survival = np.r_[1, np.cumprod(1 - ended / exposed)][reached]
    variance = np.r_[0, np.cumsum(ended / exposed / (exposed - ended).clip(min=1))][reached]
    at_risk = numbers_at_risk(times, grid)
    survival[(at_risk == 0) & (survival > 0)] = np.nan
    inside = np.where((survival > 0) & (survival < 1), survival, 0.5)  # 0 and 1 have no band
    power = np.exp(-ndtri(0.975) * np.sqrt(variance) / np.log(inside))
    return Curve(grid, survival, survival**power, survival ** (1 / power), at_risk)


def still_followed(times: Floats, events: Mask, at: Floats) -> Floats:
    """The chance of not having been censored before each time of `at`."""
    moments, lost = np.unique(times[~events], return_counts=True)
    exposed = len(times) - np.searchsorted(np.sort(times), moments, "right") + lost
    return np.r_[1, np.cumprod(1 - lost / exposed)][np.searchsorted(moments, at)]


def log_rank(times: Floats, events: Mask, groups: Integers) -> LogRank:
    """Whether the groups share one curve."""
    moments = np.unique(times[events])
    members = [groups == group for group in np.unique(groups)]
    exposed = np.array([numbers_at_risk(times[rows], moments) for rows in members], float)
    ended = np.bincount(np.searchsorted(moments, times[events]), minlength=len(moments))
    total = exposed.sum(axis=0)
    shares = exposed / total
    excess = np.array([events[rows].sum() for rows in members]) - shares @ ended
    spread = ended * (total - ended) / (total - 1).clip(min=1)
    covariance = np.diag(shares @ spread) - (shares * spread) @ shares.T
    sizes, axes = np.linalg.eigh(covariance)
    real = sizes > 1e-9 * max(sizes.max(), 1)
    statistic, freedom = float(((excess @ axes[:, real]) ** 2 / sizes[real]).sum()), int(real.sum())
    return LogRank(statistic, freedom, float(chdtrc(freedom, statistic)) if freedom else 1.0)


def concordant_pairs(times: Floats, events: Mask, risks: Floats) -> tuple[Floats, Floats]:
    """For each patient, the pairs that the risks order rightly (a tie is half), and all pairs."""
    stages = 2 * np.unique(times, return_inverse=True)[1] + ~events
    ranks = np.unique(risks, return_inverse=True)[1]
    order = np.argsort(stages)
    as_later = _count_earlier(order, stages, ranks, events.astype(float))
    as_first = _count_earlier(
        order[::-1].copy(), stages, ranks.max(initial=0) - ranks, np.ones(len(times))
    )
    agreeing, pairs = as_later + as_first * events
    return agreeing, pairs


@kernel()
def _count_earlier(order: Integers, stages: Integers, ranks: Integers, counts: Floats) -> Floats:
    """For each row, the `counts` of earlier stages in `order`: of a higher rank, and all."""
    size = len(order)
    tree, tied, found = np.zeros(size + 1), np.zeros(size), np.zeros((2, size))  # Fenwick's tree
    entered, total = 0, 0.0
    for row in order:
        while stages[order[entered]] != stages[row]:
            other = order[entered]
            node = ranks[other] + 1
            while node <= size:
                tree[node] += counts[other]
                node += node & -node
            tied[ranks[other]] += counts[other]
            total += counts[other]
            entered += 1
        lower, node = 0.0, ranks[row]
        while node > 0:
            lower += tree[node]
            node -= node & -node
        found[0, row], found[1, row] = total - lower - tied[ranks[row]] / 2, total
    return found

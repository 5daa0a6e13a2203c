"""P-values of single markers that hold for rare values too.

The usual approximations call one diseased patient with a rare finding highly significant.
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from scipy.stats import fisher_exact

from classifier.data.arrays import Floats, Integers
from classifier.data.survival import log_rank
from classifier.inference.cox import Cox
from classifier.inference.outcome import Outcome
from classifier.inference.sample import Mask

FEW_EXPECTED = 5  # Cochran's rule
SHUFFLES = 4000


def guard_rare_values(values: Floats, diseased: Mask, p: Floats) -> Floats:
    """The rank tests' `p`, but at least Fisher's where few rows differ from a floor or ceiling."""
    known, p, exact = ~np.isnan(values), p.copy(), cache(_fisher)
    rows, ill = known.sum(axis=1), (known & diseased).sum(axis=1)
    for extreme in (np.fmin, np.fmax):
        differs = known & (values != extreme.reduce(values, axis=1, keepdims=True))
        count = differs.sum(axis=1)
        rare = (2 * count <= rows) & (count * np.minimum(ill, rows - ill) < FEW_EXPECTED * rows)
        for place in np.flatnonzero(rare & ~np.isnan(p)):
            both = (differs[place] & diseased).sum()
            p[place] = max(p[place], exact(both, count[place], ill[place], rows[place]))
    return p


def _fisher(both: int, differing: int, ill: int, rows: int) -> float:
    cells = [[both, differing - both], [ill - both, rows - ill - differing + both]]
    return float(fisher_exact(cells).pvalue)


def category_p(codes: Integers, outcome: Outcome, patients: Integers) -> float:
    """The p of Pearson's or the log-rank test, less the effect of repeated patients.

    With rare categories, it is at least the share of shuffled diagnoses that differ as much.
    """
    family, known = outcome.family, outcome.known
    residuals, diseased, sizes = (
        family.residuals(),
        outcome.diseased[known],
        np.bincount(codes[known]),
    )
    cells = np.bincount(pd.factorize(patients * (codes.max() + 1) + codes)[0], residuals)
    design_effect = max(float(cells @ cells / (residuals @ residuals)), 1.0)
    present = sizes.argsort()[(sizes == 0).sum() :]  # by size, so that names do not matter
    counts, sizes = np.bincount(codes[known], diseased)[present], sizes[present]

    def statistic(ill: Floats | Integers) -> Floats:
        return ((ill - sizes * diseased.mean()) ** 2 / sizes).sum(axis=-1) / diseased.var()

    found = statistic(counts) / design_effect
    p = float(chdtrc(len(sizes) - 1, found))
    if isinstance(family, Cox):
        test = log_rank(family.sets.times, family.sets.events, codes)
        p = float(chdtrc(max(test.freedom, 1), test.statistic / design_effect))
    if sizes.min() * min(diseased.mean(), 1 - diseased.mean()) >= FEW_EXPECTED:
        return p
    random = np.random.default_rng(0)
    shuffled = random.multivariate_hypergeometric(sizes, int(diseased.sum()), SHUFFLES)
    return max(p, float((statistic(shuffled) >= found - 1e-9).mean()))

"""Intervals and tests from a regression, pooled over its imputed tables."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from classifier.compute import Progress, unwatched
from classifier.data.arrays import Floats
from classifier.inference.likelihood import MANY_ROWS, is_quadratic, profile_reach, without
from classifier.inference.regression import Regression


class LikelihoodRatio(NamedTuple):
    """`chi_squared` is already corrected for repeated patients and for imputed values."""

    chi_squared: float
    freedom: int
    p: float


def rubin(
    estimates: Floats, variances: Floats, freedom: float, alike: Floats | float = 1.0
) -> tuple[Floats, Floats, Floats]:
    """Rubin's rules for (tables, terms): the estimates, their variances and degrees of freedom.

    The last are Barnard and Rubin's, from the `freedom` that a table without gaps would have.
    Rows are imputed one by one, though a patient's true values are alike. So the variance between
    tables is multiplied by the design effect, `alike`.
    """
    count = len(estimates)
    if count == 1:
        return estimates[0], variances[0], np.full(estimates.shape[1], freedom)
    between = alike * (1 + 1 / count) * estimates.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    lost = between / total
    inverse = lost**2 / (count - 1) + (1 + 2 / (freedom + 1)) / (freedom * (1 - lost))
    return estimates.mean(axis=0), total, 1 / inverse.clip(min=1e-12)


def effects(regression: Regression, progress: Progress = unwatched) -> Floats:
    """For each term: its weight per unit, the ends of the 95% interval, and p.

    Wald's, or under Firth's penalty from the profile likelihood, which is far from symmetric.
    """
    size = len(regression.terms)
    estimates = np.array([fit.weights[:size] for fit in regression.fits])
    variances = np.array([covariance.diagonal() for covariance in regression.covariances])
    plain_variances = np.array([fit.covariance.diagonal()[:size] for fit in regression.fits])
    alike = (variances / plain_variances).mean(axis=0).clip(min=1)
    weights, variance, freedom = rubin(estimates, variances, regression.freedom, alike)
    error, critical = np.sqrt(variance), stdtrit(freedom, 0.975)
    below, above, distance = -critical * error, critical * error, np.abs(weights) / error
    if regression.penalised:
        # The most typical table gives the shape; the pooled variance says how far to follow it.
        table = int((((estimates - weights) / error) ** 2).sum(axis=1).argmin())
        fit, encoded = regression.fits[table], regression.encoded(table)
        plain, firth = (regression.family.objective(encoded, flag) for flag in (False, True))
        for place, widening in enumerate(error / np.sqrt(fit.covariance.diagonal()[:size])):
            progress(place / size)
            if encoded.shape[1] > MANY_ROWS and is_quadratic(plain, fit, place):
                continue
            root = critical[place] * widening
            below[place] = profile_reach(firth, fit, place, -root)
            above[place] = profile_reach(firth, fit, place, root)
            null = without(firth, fit, [place], fit.weights[place] - weights[place], 1e-6)
            distance[place] = sqrt(2 * max(fit.log_likelihood - null.log_likelihood, 0)) / widening
    scales = np.array([term.scale for term in regression.terms])
    per_unit = np.array([weights, weights + below, weights + above]) / scales
    return np.vstack([per_unit, 2 * stdtr(freedom, -distance)]).T


def likelihood_ratio(regression: Regression, tested: Sequence[int]) -> LikelihoodRatio:
    """The test that the terms at these places have no effect.

    Repeated patients get Rao and Scott's second-order correction, and imputed tables are pooled
    as Meng and Rubin do.
    """
    family, fits, size = regression.family, regression.fits, len(tested)
    count, block = len(fits), np.ix_(tested, tested)
    nulls = [
        without(family.objective(regression.encoded(table), fit.penalised), fit, tested)
        for table, fit in enumerate(fits)
    ]
    gains = [
        fit.log_likelihood - null.log_likelihood for fit, null in zip(fits, nulls, strict=True)
    ]
    statistic, lost, inverse_freedom = 2 * float(np.mean(gains)), 0.0, 1 / regression.freedom
    design = np.linalg.solve(
        np.mean([fit.covariance[block] for fit in fits], axis=0),
        np.mean([covariance[block] for covariance in regression.covariances], axis=0),
    )
    design_effect, shape = design.trace() / size, design.trace() ** 2 / (design @ design).trace()
    if count > 1:
        full, bare = (np.mean([fit.weights for fit in each], axis=0) for each in (fits, nulls))
        objectives = (
            family.objective(regression.encoded(table), regression.penalised)
            for table in range(count)
        )
        pooled = 2 * float(np.mean([each(full)[0] - each(bare)[0] for each in objectives]))
        draws = size * (count - 1)
        # As in `rubin`, a design effect above 1 applies to what is lost too, and so cancels.
        lost = max((count + 1) / draws * (statistic - pooled) / min(design_effect, 1), 1e-12)
        inverse_freedom += 1 / (4 + (draws - 4) * (1 + (1 - 2 / draws) / lost) ** 2)
        statistic = pooled
    statistic = max(statistic, 0.0) / design_effect / (1 + lost)
    if inverse_freedom < 1e-8:
        p = chdtrc(shape, statistic * shape / size)
    else:
        p = fdtrc(shape, 1 / inverse_freedom, statistic / size)
    return LikelihoodRatio(float(statistic), size, float(p))

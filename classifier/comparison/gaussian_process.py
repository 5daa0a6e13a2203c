"""scikit-learn's default Gaussian process classifier, which itself finds its mode twice.

It is Laplace's approximation with a fixed radial kernel: algorithms 3.1 and 3.2 of Rasmussen and
Williams, Gaussian Processes for Machine Learning.
"""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dposv
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.special import erf, expit

from classifier.data.arrays import Floats, Integers

MOST_STEPS = 100
# The logistic curve as a sum of five error functions, whose means under a normal are known.
_SLOPES = np.array([[0.41, 0.4, 0.37, 0.44, 0.39]]).T
_SHARES = np.array([[-1854.8214151, 3516.89893646, 221.29346712, 128.12323805, -2010.49422654]]).T


class GaussianProcess:
    def fit(self, values: Floats, labels: Integers) -> "GaussianProcess":
        likeness = squareform(np.exp(-0.5 * pdist(values, "sqeuclidean")))
        np.fill_diagonal(likeness, 1)
        scores, evidence, system = np.zeros(len(labels)), -np.inf, np.empty_like(likeness)
        for _ in range(MOST_STEPS):
            risks = expit(scores)
            variances = risks * (1 - risks)
            spreads, targets = np.sqrt(variances), variances * scores + (labels - risks)
            pulls = np.multiply(likeness, spreads[:, np.newaxis], out=system) @ targets
            system *= spreads
            system.flat[:: len(system) + 1] += 1
            factor, solved, _ = dposv(system.T, pulls, lower=True, overwrite_a=True)
            weights = targets - spreads * solved
            scores = likeness @ weights
            misfit = np.logaddexp(0, (1 - 2 * labels) * scores).sum()
            before = evidence
            evidence = -0.5 * weights @ scores - misfit - np.log(factor.diagonal()).sum()
            if evidence - before < 1e-10:
                break
        self._values, self._residuals = values, labels - risks
        self._spreads, self._factor = spreads[:, np.newaxis], factor
        return self

    def predict_proba(self, values: Floats) -> Floats:
        likeness = self._likeness(values)
        known = solve_triangular(
            self._factor, self._spreads * likeness, lower=True, check_finite=False
        )
        variances = 1 - np.einsum("ij,ij->j", known, known)
        slopes = _SLOPES / np.sqrt(1 + 2 * variances * _SLOPES**2)
        curves = _SHARES * erf(slopes * (likeness.T @ self._residuals))
        risks = (curves.sum(axis=0) + _SHARES.sum()) / 2
        return np.column_stack([1 - risks, risks])

    def predict(self, values: Floats) -> Integers:
        return (self._likeness(values).T @ self._residuals > 0).astype(np.intp)

    def _likeness(self, values: Floats) -> Floats:
        return np.exp(-0.5 * cdist(self._values, values, "sqeuclidean"))

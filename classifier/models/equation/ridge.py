"""Weighted ridge regression on the dense terms, solved by terms or by rows, whichever are fewer.

Both solvers take each row's `information`, its weight, and `totals`, its response times that
weight. The intercept is free, so the terms are centred on their weighted mean.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import lapack

from classifier.data.arrays import Floats, Integers
from classifier.models.equation.terms import Terms, blocks

MOST_KEPT_CELLS = 16_000_000


class Design:
    """The dense terms of the training rows: kept if few, otherwise rebuilt a block at a time."""

    def __init__(self, terms: Terms, values: Floats) -> None:
        self.terms, self.values = terms, values
        self.is_wide = terms.n_dense >= len(values)
        self.is_kept = self.is_wide or len(values) * terms.n_dense <= MOST_KEPT_CELLS
        self._kept = terms.matrix(values) if self.is_kept else None

    def rows(self, chosen: slice | Integers) -> Floats:
        """The terms of some rows. Not to be written to."""
        return self.terms.matrix(self.values[chosen]) if self._kept is None else self._kept[chosen]

    def blocks(self) -> Iterator[tuple[slice, Floats]]:
        """All rows, a span at a time."""
        for span in blocks(len(self.values), self.terms.n_dense):
            yield span, self.rows(span)

    def mixed(self, mixes: Floats) -> Floats:
        """`mixes @ rows`, for mixes of shape (..., rows)."""
        return np.sum([mixes[..., span] @ rows for span, rows in self.blocks()], axis=0)

    def times(self, weights: Floats) -> Floats:
        """Each row's sum of weighted dense terms."""
        if self._kept is not None:
            return self._kept @ weights
        padded = np.pad(weights, (0, len(self.terms.shares) - len(weights)))
        return self.terms.formula(padded).scores(self.values)


class ByTerms:
    """For more rows than terms. After `solve`, the covariance is `root.T @ root`."""

    def __init__(self, design: Design, information: Floats, totals: Floats) -> None:
        self._design, self._roots = design, np.sqrt(information)
        size, whole = design.terms.n_dense, information.sum()
        self._hessian, sums, self._pull = np.zeros((size, size)), np.zeros(size), np.zeros(size)
        for span, rows in design.blocks():
            weighted = rows * self._roots[span, np.newaxis]
            self._hessian += weighted.T @ weighted
            sums += information[span] @ rows
            self._pull += totals[span] @ rows
        self.centre = sums / whole
        self._hessian -= sums[:, np.newaxis] * self.centre
        self._pull -= totals.sum() * self.centre
        self._used_up: Floats | None = None
        self._hat_root: Any = None

    def allow_for(self, drifts: Floats, weights: Floats) -> None:
        """Take out the information along `drifts`, for a Newton step from `weights`."""
        along = self._design.mixed(drifts) - np.outer(drifts.sum(axis=1), self.centre)
        self._used_up = along.T @ along
        self._pull -= self._used_up @ weights

    def solve(self, variances: Floats) -> tuple[Floats, Floats]:
        """The weights, and the share of each one's prior variance that the data remove."""
        self._precision = self._hessian + np.diag(1 / variances)
        if self._used_up is None:
            self.root = self._hat_root = _inverse_root(self._precision)
        else:
            self.root, self._hat_root = _inverse_root(self._precision - self._used_up), None
        left = np.einsum("ij,ij->j", self.root, self.root) / variances
        return self.root @ self._pull @ self.root, np.maximum(1 - left, 0)

    def hat_root(self, rows: Integers) -> Floats:
        """Some rows of an R for which `R @ R.T` is the hat matrix, without the intercept."""
        if self._hat_root is None:  # with the drifts taken out, a leverage could pass 1
            self._hat_root = _inverse_root(self._precision)
        offsets = self._design.rows(rows) - self.centre
        return offsets @ self._hat_root.T * self._roots[rows, np.newaxis]


class ByRows:
    """For more terms than rows: the same answers, from a system of one equation a row."""

    def __init__(self, design: Design, information: Floats, totals: Floats) -> None:
        rows, roots = design.rows(slice(None)), np.sqrt(information)
        self.centre = information @ rows / information.sum()
        self._weighted = rows - self.centre
        self._weighted *= roots[:, np.newaxis]
        self._response = totals / roots
        self._hat_root: Any = None

    def solve(self, variances: Floats) -> tuple[Floats, Floats]:
        """As in `ByTerms`."""
        scaled = self._weighted * np.sqrt(variances)
        self._root = _inverse_root(scaled @ scaled.T + np.eye(len(scaled)))
        whitened = np.matmul(self._root, self._weighted, out=scaled)
        determined = np.einsum("ij,ij->j", whitened, whitened) * variances
        return self._root @ self._response @ whitened * variances, determined

    def hat_root(self, rows: Integers) -> Floats:
        """As in `ByTerms`."""
        if self._hat_root is None:
            unit = np.eye(len(self._root)) * (1 + 1e-10)  # centring leaves the matrix singular
            self._hat_root = np.linalg.cholesky(unit - self._root.T @ self._root)
        return self._hat_root[rows]


def _inverse_root(matrix: Floats) -> Floats:
    """The inverse of a positive definite matrix's lower Cholesky factor."""
    if not matrix.size:
        return matrix
    return lapack.dtrtri(np.linalg.cholesky(matrix).T, overwrite_c=True)[0].T

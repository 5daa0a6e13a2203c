"""Weighted ridge regression on the dense terms, solved by terms or by rows, whichever are fewer.

Both solvers take each row's `information`, its weight, and `totals`, its response times that
weight. The intercept is free, so the terms are centred on their weighted mean.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, cg

from classifier.compute import map_on_threads, spans, thread_count
from classifier.data.arrays import Floats, Integers
from classifier.models.equation.terms import Terms, blocks, for_blocks

MOST_KEPT_CELLS = 16_000_000
LANES = 4
MANY_ROWS, STEPS_PER_FACTORISATION = 400, 6
NARROWEST_BAND = 32


class Design:
    """The dense terms of the training rows: kept if few, otherwise rebuilt a block at a time."""

    def __init__(self, terms: Terms, values: Floats) -> None:
        self.terms, self.values = terms, values
        self.is_wide = terms.n_dense >= len(values)
        self.is_kept = self.is_wide or len(values) * terms.n_dense <= MOST_KEPT_CELLS
        self._matrix = terms.basis().effects
        self._kept = self._matrix(values) if self.is_kept else None

    def rows(self, chosen: slice | Integers) -> Floats:
        """The terms of some rows. Not to be written to."""
        return self._matrix(self.values[chosen]) if self._kept is None else self._kept[chosen]

    def summed(self, work: Callable[[slice, Floats], Floats]) -> Floats:
        """The sum of `work` over spans of rows and their terms, the same on any number of cores."""
        size = self.terms.n_dense  # a result may have size² cells, so a span has that many too
        every = blocks(len(self.values), size, fewest_rows=size)

        def of_lane(lane: int) -> Floats:
            return reduce(np.add, (work(span, self.rows(span)) for span in every[lane::LANES]))

        lanes = range(min(LANES, len(every)))
        return reduce(np.add, map_on_threads(of_lane, lanes, thread_count(-1)))

    def mixed(self, mixes: Floats) -> Floats:
        """`mixes @ rows`, for mixes of shape (..., rows)."""
        return self.summed(lambda span, rows: mixes[..., span] @ rows)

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
        mixes = np.array([information, totals])

        def products(span: slice, rows: Floats) -> Floats:
            weighted = rows * self._roots[span, np.newaxis]
            return np.concatenate([weighted.T @ weighted, mixes[:, span] @ rows])

        found = design.summed(products)
        self.centre = found[-2] / information.sum()
        self._hessian = found[:-2] - found[-2, :, np.newaxis] * self.centre
        self._pull = found[-1] - totals.sum() * self.centre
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

    def leverages(self) -> Floats:
        """The diagonal of the hat matrix, without the intercept."""

        def of_block(span: slice) -> Floats:
            root = self.hat_root(span)
            return np.einsum("ij,ij->i", root, root)

        return np.concatenate(for_blocks(of_block, len(self._roots), len(self.centre)))

    def hat_root(self, rows: slice | Integers) -> Floats:
        """Some rows of an R for which `R @ R.T` is the hat matrix, without the intercept."""
        if self._hat_root is None:  # with the drifts taken out, a leverage could pass 1
            self._hat_root = _inverse_root(self._precision)
        offsets = self._design.rows(rows) - self.centre
        offsets *= self._roots[rows, np.newaxis]
        return _triangle_times(self._hat_root, offsets.T).T


class ByRows:
    """For more terms than rows: the same answers, from a system of one equation a row."""

    def __init__(self, design: Design, information: Floats, totals: Floats) -> None:
        rows, roots = design.rows(slice(None)), np.sqrt(information)
        self.centre = information @ rows / information.sum()
        self.weighted = rows - self.centre
        self.weighted *= roots[:, np.newaxis]
        self.response = totals / roots
        self._hat_root: Any = None

    def solve(self, variances: Floats) -> tuple[Floats, Floats]:
        """As in `ByTerms`."""
        scaled = self.weighted * np.sqrt(variances)
        self.root, self._hat_root = _inverse_root(scaled @ scaled.T + np.eye(len(scaled))), None
        whitened = _triangle_times(self.root, self.weighted)
        determined = np.einsum("ij,ij->j", whitened, whitened) * variances
        return self.root @ self.response @ whitened * variances, determined

    def leverages(self) -> Floats:
        """As in `ByTerms`."""
        return np.maximum(1 - np.einsum("ij,ij->j", self.root, self.root), 0)

    def hat_root(self, rows: Integers) -> Floats:
        """As in `ByTerms`."""
        if self._hat_root is None:
            unit = np.eye(len(self.root)) * (1 + 1e-10)  # centring leaves the matrix singular
            self._hat_root = np.linalg.cholesky(unit - self.root.T @ self.root)
        return self._hat_root[rows]


class Shortcut:
    """Spares a large `ByRows` most of its factorisations, which cost rows² × terms each.

    In between, the last one guides conjugate gradients to the weights, and what the rows know of
    each term is taken as unchanged.
    """

    def __init__(self) -> None:
        self._calls = 0

    def solve(self, ridge: ByRows, variances: Floats) -> tuple[Floats, Floats]:
        """About what `ridge.solve` gives."""
        weighted, size = ridge.weighted, len(ridge.weighted)
        is_due, self._calls = self._calls % STEPS_PER_FACTORISATION == 0, self._calls + 1
        if is_due or size < MANY_ROWS:
            weights, determined = ridge.solve(variances)
            self._root = ridge.root
            self._precisions = determined / np.maximum(1 - determined, 1e-12) / variances
            return weights, determined
        system = LinearOperator(
            (size, size), lambda x: x + weighted @ (x @ weighted * variances), dtype=float
        )
        guide = LinearOperator((size, size), lambda x: self._root @ x @ self._root, dtype=float)
        pulls = cg(system, ridge.response, rtol=1e-4, M=guide)[0]
        return pulls @ weighted * variances, 1 - 1 / (1 + variances * self._precisions)


def _triangle_times(lower: Floats, matrix: Floats) -> Floats:
    """`lower @ matrix`, in bands that skip most of the zeros. SciPy's trmm would hold the GIL."""
    out = np.empty(matrix.shape, matrix.dtype)
    bands = spans(len(lower), max(len(lower) // 8, NARROWEST_BAND))[::-1]

    def multiply(band: slice) -> None:
        np.matmul(lower[band, : band.stop], matrix[: band.stop], out=out[band])

    map_on_threads(multiply, bands, thread_count(-1) if len(lower) >= MANY_ROWS else 1)
    return out


def _inverse_root(matrix: Floats) -> Floats:
    """The inverse of a positive definite matrix's lower Cholesky factor."""
    if not matrix.size:
        return matrix
    return lapack.dtrtri(np.linalg.cholesky(matrix).T, overwrite_c=True)[0].T

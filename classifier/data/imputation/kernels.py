"""The loops of the imputer. Each row is worked on alone, so no other row can change its result."""

from typing import NamedTuple

import numpy as np

from classifier.compute import kernel, kernel_part
from classifier.data.arrays import Floats, Integers

FEWEST_ROWS = 3  # in a level, so that the levels do not list the patients' own values


class Scale(NamedTuple):
    """Each column's levels as stretches of the normal curve.

    sizes : (columns,), the number of levels
    edges, scores : (columns, levels), where a level's stretch ends, and its standardised mean
    """

    sizes: Integers
    levels: Floats
    edges: Floats
    scores: Floats


@kernel_part()
def _first_above(ascending: Floats, value: float, or_equal: bool) -> int:
    """As np.searchsorted, which takes long to compile. NaN is above everything."""
    low, high = 0, len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < value or (ascending[middle] == value and not or_equal):
            low = middle + 1
        else:
            high = middle
    return low


@kernel(allocates=False)
def find_levels(ordered: Floats, cuts: Floats, levels: Floats, shares: Floats) -> None:
    """Divide each sorted column near the centiles `cuts`, never between equal values."""
    for column in range(len(ordered)):
        values = ordered[column]
        start, size = 0, _first_above(values, np.inf, True)
        for level in range(levels.shape[1]):
            if start == size:
                break
            wanted = cuts[_first_above(cuts, (start + 0.5) / size, True)] * size
            last = values[min(max(int(wanted + 0.5), start + FEWEST_ROWS), size) - 1]
            first, stop = _first_above(values, last, True), _first_above(values, last, False)
            if stop - first > first - start > 0 and stop - first >= FEWEST_ROWS:
                stop = first  # a common value would swallow the rarer ones below it
            levels[column, level] = values[(start + stop) // 2]
            shares[column, level] = (stop - start) / size
            start = stop


@kernel_part(forceinline=True)
def _place(ascending: Floats, column: int, size: int, value: float) -> int:
    """How many of the column's first `size` entries are below the value."""
    place = 0
    for entry in range(size):
        place += ascending[column, entry] < value
    return place


@kernel_part(forceinline=True)
def _score(scale: Scale, column: int, value: float) -> float:
    levels, scores, size = scale.levels, scale.scores, scale.sizes[column]
    if size < 2 or np.isnan(value):
        return 0.0
    above = min(max(_place(levels, column, size, value), 1), size - 1)
    low, high = levels[column, above - 1], levels[column, above]
    part = min(max((value / 2 - low / 2) / (high / 2 - low / 2), 0.0), 1.0)
    return scores[column, above - 1] * (1 - part) + scores[column, above] * part


def normal_scores(scale: Scale, values: Floats) -> Floats:
    """Each cell's place on the normal curve, and 0 for a gap."""
    scores = np.empty(values.shape)
    _write_scores(scale, values, scores)
    return scores


@kernel(allocates=False)
def _write_scores(scale: Scale, values: Floats, scores: Floats) -> None:
    for row in range(len(values)):
        for column in range(values.shape[1]):
            scores[row, column] = _score(scale, column, values[row, column])


@kernel_part()
def _factorise(matrix: Floats) -> None:
    """Cholesky's lower triangle, in place."""
    for column in range(len(matrix)):
        for row in range(column, len(matrix)):
            rest = matrix[row, column]
            for earlier in range(column):
                rest -= matrix[row, earlier] * matrix[column, earlier]
            matrix[row, column] = np.sqrt(rest) if row == column else rest / matrix[column, column]


@kernel_part()
def _solve(triangle: Floats, vector: Floats, out: Floats) -> None:
    for row in range(len(vector)):
        rest = vector[row]
        for earlier in range(row):
            rest -= triangle[row, earlier] * out[earlier]
        out[row] = rest / triangle[row, row]


@kernel()
def fill_gaps(
    scale: Scale,
    loadings: Floats,
    own_variances: Floats,
    shared_noise: Floats,
    own_noise: Floats,
    values: Floats,
    firsts: Integers,
    filled: Floats,
) -> None:
    """Write each row's completed copies into `filled`, shape (rows, copies, columns).

    The noise is (factors, draws) and (columns, draws). A row takes the draws from its `firsts`.
    """
    n_factors, n_copies = loadings.shape[1], filled.shape[1]
    precision, evidence = np.empty((n_factors, n_factors)), np.empty(n_factors)
    reach, latent = np.empty(n_factors), np.empty(n_copies)
    for row in range(len(values)):
        precision[:], evidence[:] = 0.0, 0.0
        for factor in range(n_factors):
            precision[factor, factor] = 1.0
        for column in range(values.shape[1]):
            value = values[row, column]
            for copy in range(n_copies):
                filled[row, copy, column] = value
            score = _score(scale, column, value)
            for factor in range(0 if np.isnan(value) else n_factors):
                weight = loadings[column, factor] / own_variances[column]
                evidence[factor] += weight * score
                for other in range(factor + 1):
                    precision[factor, other] += weight * loadings[column, other]
        _factorise(precision)
        _solve(precision, evidence, evidence)
        for column in range(values.shape[1]):
            if not np.isnan(values[row, column]) or scale.sizes[column] == 0:
                continue
            _solve(precision, loadings[column], reach)
            first, spread = firsts[row], np.sqrt(own_variances[column])
            for copy in range(n_copies):
                latent[copy] = spread * own_noise[column, first + copy]
            for factor in range(n_factors):
                noise = shared_noise[factor, first:]
                for copy in range(n_copies):
                    latent[copy] += reach[factor] * (evidence[factor] + noise[copy])
            for copy in range(n_copies):
                level = _place(scale.edges, column, scale.sizes[column] - 1, latent[copy])
                filled[row, copy, column] = scale.levels[column, level]

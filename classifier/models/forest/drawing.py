"""How often each tree draws each row."""

from typing import Any

import numpy as np
import pandas as pd

from classifier.compute import kernel
from classifier.data.arrays import Floats, Integers
from classifier.errors import InputError
from classifier.models.forest.grower import draw_below, draw_bootstraps
from classifier.models.forest.trees import Bytes, Words

MOST_DRAWS = 255  # of one row by one tree
FINENESS = 2**31


def draw_rows(seeds: Words, n_rows: int, groups: Any, weights: Floats | None) -> Bytes:
    """A bootstrap sample of patients for each seed, shape (trees, rows).

    With `weights`, as many patients are drawn as have any weight, each in proportion to its
    heaviest row. A lighter row of theirs comes along that much less often.
    """
    if groups is None and weights is None:
        return draw_bootstraps(seeds, n_rows)
    patients = np.arange(n_rows)
    if groups is not None:
        patients = pd.factorize(np.asarray(groups), use_na_sentinel=False)[0]
    if weights is None:
        return draw_bootstraps(seeds, int(patients.max()) + 1).take(patients, axis=1)
    heaviest = np.zeros(patients.max() + 1)
    np.maximum.at(heaviest, patients, weights)
    chances = np.divide(weights, heaviest[patients], out=np.zeros(n_rows), where=weights > 0)
    drawable = np.flatnonzero(heaviest)
    ends = heaviest[drawable].cumsum()
    return _draw_weighted(seeds, drawable, ends / ends[-1] * len(ends), patients, chances)


def every_row(n_trees: int, n_rows: int, weights: Floats | None) -> Bytes:
    """Without a bootstrap, each tree takes each row as often as its weight says."""
    if weights is None:
        return np.ones((n_trees, n_rows), np.uint8)
    if (weights % 1).any() or weights.max() > MOST_DRAWS:
        raise InputError(
            f"Without bootstrap, sample_weight must hold whole numbers up to {MOST_DRAWS}. "
            "Round the weights, or set bootstrap=True."
        )
    return np.tile(weights.astype(np.uint8), (n_trees, 1))


@kernel()
def _draw_weighted(
    seeds: Words, drawable: Integers, ends: Floats, patients: Integers, chances: Floats
) -> Bytes:
    """Each of `drawable` owns the stretch up to its entry of `ends`, of average length 1."""
    draws, state = np.zeros((len(seeds), len(patients)), np.uint8), np.empty(1, np.uint64)
    size, times = len(ends), np.empty(len(patients), np.int64)
    nearby = np.searchsorted(ends, np.arange(size) * 1.0)
    for tree in range(len(seeds)):
        state[0], times[:] = seeds[tree], 0
        for _ in range(size):
            whole = draw_below(state, size)
            point, place = whole + draw_below(state, FINENESS) / FINENESS, nearby[whole]
            while place < size - 1 and ends[place] <= point:
                place += 1
            times[drawable[place]] += 1
        for row, patient in enumerate(patients):
            kept = times[patient]
            for _ in range(kept if chances[row] < 1 else 0):
                kept -= draw_below(state, FINENESS) >= chances[row] * FINENESS
            draws[tree, row] = min(kept, MOST_DRAWS)
    return draws

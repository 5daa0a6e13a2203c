"""Recursive feature elimination with cross-validation, as scikit-learn's RFECV does it.

Each fit on an elimination path starts from the one before, instead of from nothing.
"""

from collections.abc import Iterator

import numpy as np
from sklearn.model_selection import StratifiedKFold

from classifier.comparison.svm import solve_svm
from classifier.data.arrays import Floats, Integers

FEWEST_FEATURES = 3
FOLDS = 3
ONE_BY_ONE_UP_TO = 60  # columns
WIDE_STEP = 0.05


def step_for(n_columns: int) -> int:
    """How many columns each step drops: one, or on a wide table a twentieth of all."""
    return 1 if n_columns <= ONE_BY_ONE_UP_TO else int(WIDE_STEP * n_columns)


class _Discriminant:
    """Linear discriminant analysis, ignoring directions without spread as scikit-learn does."""

    def __init__(self, values: Floats, labels: Integers) -> None:
        means = np.array([values[labels == label].mean(axis=0) for label in (0, 1)])
        within = values - means[labels]
        spreads = within.std(axis=0)
        self._spreads = np.where(spreads > 0, spreads, 1)
        self._within = np.asfortranarray(within / (self._spreads * np.sqrt(len(values))))
        self._distance, self._middle = (means[1] - means[0]) / self._spreads, means.mean(axis=0)
        self._prior = np.log(labels.mean() / (1 - labels.mean()))
        self._inverse: Floats | None = None  # of the correlations, zero at the dropped columns
        self._inverted = np.arange(0)
        self._in_use = np.ones(0, bool)

    def fit(self, columns: Integers) -> tuple[Floats, float]:
        direction = self._solve(columns) if self._inverse is None else self._update(columns)
        weights = direction / self._spreads[columns]
        return weights, self._prior - weights @ self._middle[columns]

    def _solve(self, columns: Integers) -> Floats:
        within, distance = self._within[:, columns], self._distance[columns]
        wide = len(columns) > len(within)
        sizes, axes = np.linalg.eigh(within @ within.T if wide else within.T @ within)
        stable = not wide and sizes[0] > 1e-6
        sizes, axes = sizes[sizes > 1e-8], axes[:, sizes > 1e-8]
        if wide:
            return (axes @ (within @ distance @ axes / sizes**2)) @ within
        inverse = axes / sizes @ axes.T
        if stable:  # then so is every subset of these columns
            self._inverse, self._inverted, self._in_use = (
                inverse,
                columns,
                np.ones(len(columns), bool),
            )
        return inverse @ distance

    def _update(self, columns: Integers) -> Floats:
        """Dropping a column is a rank-one change of the inverse."""
        inverse, places = self._inverse, self._inverted.searchsorted(columns)
        assert inverse is not None
        dropped, self._in_use = self._in_use, np.zeros(len(inverse), bool)
        dropped[places], self._in_use[places] = False, True
        for place in dropped.nonzero()[0]:
            inverse -= inverse[:, place, np.newaxis] * (inverse[place] / inverse[place, place])
        return (inverse @ self._distance[self._inverted])[places]


class _SupportVectors:
    def __init__(self, values: Floats, labels: Integers) -> None:
        self._values, self._signs, self._pulls = values, 2.0 * labels - 1, np.zeros(len(labels))

    def fit(self, columns: Integers) -> tuple[Floats, float]:
        return solve_svm(self._values.take(columns, axis=1), self._signs, self._pulls)


SELECTORS: dict[str, type[_Discriminant | _SupportVectors]] = {
    "LDA": _Discriminant,
    "linear SVM": _SupportVectors,
}


def select_columns(values: Floats, labels: Integers, selector: str) -> Integers:
    """The columns left at the most accurate size over three folds; of equals, the fewest."""
    if values.shape[1] <= FEWEST_FEATURES:
        return np.arange(values.shape[1])
    accuracies = []
    for training, held_out in StratifiedKFold(FOLDS).split(values, labels):
        rows, truth = values[held_out], labels[held_out]
        accuracies.append(
            [
                np.count_nonzero((rows[:, columns] @ weights + intercept > 0) == truth) / len(truth)
                for columns, weights, intercept in _eliminate(
                    values[training], labels[training], selector
                )
            ]
        )
    totals = np.sum(accuracies, axis=0)
    best = len(totals) - 1 - int(totals[::-1].argmax())
    return next(
        step[0]
        for number, step in enumerate(_eliminate(values, labels, selector))
        if number == best
    )


def _eliminate(
    values: Floats, labels: Integers, selector: str
) -> Iterator[tuple[Integers, Floats, float]]:
    model, columns = SELECTORS[selector](values, labels), np.arange(values.shape[1])
    step = step_for(len(columns))
    while True:
        weights, intercept = model.fit(columns)
        yield columns, weights, intercept
        if len(columns) == FEWEST_FEATURES:
            return
        kept = (weights**2).argsort(kind="stable")[min(step, len(columns) - FEWEST_FEATURES) :]
        columns = columns[np.sort(kept)]

"""What fitting a model needs: the settings, and the rows that it may learn from."""

from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real

import numpy as np

from classifier.comparison.recipe import Recipe
from classifier.data.arrays import Floats, Integers
from classifier.data.cohort import Cohort
from classifier.data.imputation import Imputer
from classifier.data.matrix import FeatureMatrix
from classifier.data.split import (
    INNER_FOLDS,
    Split,
    make_folds,
    sample_patients,
    with_validation_set_aside,
)
from classifier.errors import InputError
from classifier.models.base import require_number
from classifier.models.logistic import SCALINGS

MAX_EPOCHS = 100_000
MAX_TREES = 2_000
MAX_RATE = 1e6
MANY_ROWS = 5000
# A line through more predictions than these gains little: of the rarer class, and in all.
ENOUGH_CASES, MOST_CALIBRATING = 3000, 150_000


@dataclass(frozen=True)
class Settings:
    """How the models are trained.

    Parameters
    ----------
    learning_rate, epochs, l2 : the size and number of the descent's steps, and its penalty
    scaling : "minmax", "standard", or "auto" for the one with the lower validation cost
    trees : the size of the forest
    max_features : the features drawn at each node: a count, a fraction, "sqrt", None for all, or
        "oob" for the number with the lowest out-of-bag error
    winner : a pipeline to train beside the others, from `comparison.recipe()`

    Example
    -------
    >>> Settings(epochs=2000).trees
    100
    """

    learning_rate: float = 0.2
    epochs: int = 5000
    scaling: str = "auto"
    l2: float = 0.0
    trees: int = 100
    max_features: int | float | str | None = "oob"
    winner: Recipe | None = None

    def __post_init__(self) -> None:
        require_number("learning_rate", self.learning_rate, 1e-12)
        require_number("l2", self.l2, 0)
        require_number("epochs", self.epochs, 1, whole=True)
        require_number("trees", self.trees, 1, whole=True)
        if self.epochs > MAX_EPOCHS or self.trees > MAX_TREES or self.learning_rate > MAX_RATE:
            raise InputError(
                f"Give 1 to {MAX_EPOCHS:,} epochs, 1 to {MAX_TREES:,} trees, and a learning rate "
                f"of at most {MAX_RATE:,.0f}."
            )
        if self.scaling not in ("auto", *SCALINGS):
            raise InputError(f'scaling is {self.scaling!r}. Give "auto", "minmax" or "standard".')
        if not isinstance(self.max_features, Integral | Real | str | None):
            raise InputError('max_features must be a number, "oob", "sqrt" or None.')
        if not isinstance(self.winner, Recipe | None):
            raise InputError("winner must be what a comparison's `recipe()` gives.")

    def within(self, cohort: Cohort) -> "Settings":
        """The same, with no more features to draw than the cohort has."""
        most = len(cohort.roles.features)
        is_over = isinstance(self.max_features, int) and self.max_features > most
        return replace(self, max_features=most) if is_over else self


@dataclass(frozen=True, eq=False)
class Trainer:
    """A cohort and its split, as a model may see them. It never hands out the test rows unasked.

    is_trial : whether its models are only judged and then dropped, as those of a fold are
    """

    cohort: Cohort
    split: Split
    seed: int
    n_jobs: int = -1
    is_trial: bool = False

    @property
    def takes_shortcuts(self) -> bool:
        """Whether models may come close to their exact result, rather than reach it slowly."""
        return self.is_trial or len(self.split.learning) > MANY_ROWS

    def data(self, rows: Integers) -> tuple[FeatureMatrix, Integers]:
        """The features and diagnoses of some rows."""
        return self.cohort.matrix.take(rows), self.cohort.labels[rows]

    def without_gaps(self, rows: Integers) -> tuple[FeatureMatrix, Integers]:
        """The same with a random draw in each gap, for a model that could learn where gaps are."""
        features, labels = self.data(rows)
        if np.isnan(features.values).any():
            features = self.imputer.complete(features, self.seed)
        return features, labels

    def weights(self, rows: Integers) -> Floats | None:
        """How many patients each of these rows stands for, where some are censored.

        A censored row has label 0 and weight 0, so a model must not learn from it without this.
        """
        return None if self._weights is None else self._weights[rows]

    @cached_property
    def _weights(self) -> Floats | None:
        follow_up, rows = self.cohort.follow_up, self.split.before_test
        if follow_up is None or follow_up.known[self.cohort.usable].all():
            return None
        weights = np.zeros(len(follow_up.times))
        weights[rows] = follow_up.weights(rows)
        if len(self.split.test):  # only to be measured, never learned from
            weights[self.split.test] = follow_up.weights(self.split.test)
        return weights

    @property
    def prevalence(self) -> float:
        """The second class's share of the training rows, or its Kaplan-Meier risk."""
        if self._weights is not None and self.cohort.follow_up:
            return self.cohort.follow_up.risk(self.split.learning)
        return self.class_sizes[1] / sum(self.class_sizes)

    def on_everyone(self) -> "Trainer":
        """The trainer for whom all patients are training patients."""
        rows = self.cohort.usable
        return replace(
            self, split=with_validation_set_aside(self.cohort, rows, rows[:0], self.seed)
        )

    @property
    def class_sizes(self) -> tuple[int, ...]:
        return tuple(np.bincount(self.cohort.labels[self.split.learning]).tolist())

    @cached_property
    def inner_folds(self) -> list[tuple[Integers, Integers]]:
        """The folds of training rows that calibrate a model. A long table needs only a part."""
        rows, rarest = self.split.learning, min(self.class_sizes)
        share = max(MOST_CALIBRATING / len(rows), INNER_FOLDS * ENOUGH_CASES / rarest)
        part = sample_patients(self.cohort, rows, share, self.seed)
        folds = make_folds(self.cohort, part, INNER_FOLDS, self.seed)
        folds = [fold for fold in folds if np.ptp(self.cohort.labels[fold[0]])]
        return (
            folds[:1] if len(rows) > INNER_FOLDS * ENOUGH_CASES and rarest > ENOUGH_CASES else folds
        )

    @cached_property
    def imputer(self) -> Imputer:
        return Imputer.fit(*self.data(self.split.learning))

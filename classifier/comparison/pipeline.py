"""Prepare, resample, select, fit: all on one set of training rows, for all algorithms at once."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import sklearn
from scipy.special import expit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import ThreadpoolController

from classifier.comparison.metrics import average_precision, score_all
from classifier.comparison.protocol import ALGORITHMS, RESAMPLERS
from classifier.comparison.selection import select_columns
from classifier.comparison.svm import solve_svm
from classifier.comparison.trees import decision_tree
from classifier.data.arrays import Floats, Integers
from classifier.data.cells import numeric_columns
from classifier.data.profile import centiles
from classifier.evaluation.recalibration import fit_platt

_ONE_AT_A_TIME = threading.RLock()  # limits on threads and warnings hold for the whole process
MOST_CATEGORIES = 20


class Task(NamedTuple):
    """`values` is `as_matrix` of the features. With `scores_only`, no diagnosis is made."""

    values: Floats
    categorical: Integers
    labels: Integers
    training: Integers
    held_out: Integers
    resampler: str
    selectors: tuple[str, ...]
    algorithms: tuple[str, ...]
    seed: int
    scores_only: bool = False


class Outcome(NamedTuple):
    """By selector, the features kept. By algorithm and selector, what `score_all` gives.

    `failures` holds, by algorithm, why it could not run.
    """

    features: dict[str, Integers]
    metrics: dict[tuple[str, str], Floats]
    failures: dict[str, str]


class CannotRun(Exception):
    """Its message is the reason, in words for the page."""


def as_matrix(features: pd.DataFrame) -> tuple[Floats, Integers]:
    """Numbers, with categories as their codes (-1 where missing), and where the categories are."""
    numeric, values = numeric_columns(features), np.empty(features.shape)
    values[:, numeric] = features.iloc[:, numeric].to_numpy(float)
    for position in np.flatnonzero(~numeric).tolist():
        values[:, position] = features.iloc[:, position].cat.codes
    return values, np.flatnonzero(~numeric)


class Preparation:
    """Medians for missing numbers and a 0/1 column for each category, all standardised.

    `origins` holds the feature that each prepared column comes from.
    """

    def __init__(self, values: Floats, categorical: Integers) -> None:
        self._categorical = categorical
        self.origins = self._numeric = np.delete(np.arange(values.shape[1]), categorical)
        self._medians = np.nan_to_num(centiles(values[:, self._numeric], [0.5])[0])
        if len(categorical):
            self._encoder = OneHotEncoder(
                sparse_output=False,
                handle_unknown="ignore",
                max_categories=MOST_CATEGORIES,
            ).fit(values[:, categorical])
            names = self._encoder.get_feature_names_out([str(column) for column in categorical])
            origins = np.array([int(name.split("_")[0]) for name in names])
            # Of two categories, the second says it all. The encoder's `drop` warns of unseen ones.
            self._kept = (np.bincount(origins)[origins] != 2) | (np.diff(origins, prepend=-1) == 0)
            self.origins = np.append(self._numeric, origins[self._kept])
        self._scaler = StandardScaler().fit(self._terms(values))

    def __call__(self, values: Floats) -> Floats:
        return self._scaler.transform(self._terms(values))

    def _terms(self, values: Floats) -> Floats:
        numbers = values[:, self._numeric]
        numbers = np.where(np.isnan(numbers), self._medians, numbers)
        if not len(self._categorical):
            return numbers
        indicators = self._encoder.transform(values[:, self._categorical])
        return np.hstack([numbers, indicators[:, self._kept]])


@contextmanager
def in_a_worker() -> Iterator[None]:
    """One thread, so that results are the same on any machine and workers do not crowd."""
    with (
        _ONE_AT_A_TIME,
        _thread_pools().limit(limits=1),
        warnings.catch_warnings(action="ignore"),
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        yield


@cache
def load_kernels() -> None:
    """Compile the comparison's kernels, or load them from the cache."""
    values, labels = np.eye(4), np.arange(4) % 2
    solve_svm(values, 2.0 * labels - 1, np.zeros(4))
    decision_tree(0).fit(values, labels).predict(values)


def get_ready() -> None:
    """In a worker, to which this module comes with its imports."""
    _thread_pools()


def run_task(task: Task) -> Outcome:
    """With no held-out rows, only the features are selected."""
    outcome = Outcome({}, {}, {})
    with in_a_worker():
        try:
            prepare, values, labels = prepare_and_resample(task)
        except CannotRun as reason:
            return Outcome({}, {}, dict.fromkeys(task.algorithms, str(reason)))
        held_out = prepare(task.values[task.held_out]) if len(task.held_out) else values[:0]
        judged: dict[tuple[str, bytes], Floats] = {}  # the selectors may well agree
        for selector in task.selectors:
            columns = select_columns(values, labels, selector)
            outcome.features[selector] = np.unique(prepare.origins[columns])
            for algorithm in task.algorithms if len(held_out) else ():
                try:
                    if (key := (algorithm, columns.tobytes())) not in judged:
                        judged[key] = _judge(
                            task, algorithm, values[:, columns], labels, held_out[:, columns]
                        )
                    outcome.metrics[algorithm, selector] = judged[key]
                except CannotRun as reason:
                    outcome.failures[algorithm] = str(reason)
    return outcome


def prepare_and_resample(task: Task) -> tuple[Preparation, Floats, Integers]:
    training, labels = task.values[task.training], task.labels[task.training]
    prepare, resampler = (
        Preparation(training, task.categorical),
        RESAMPLERS[task.resampler].make(task.seed),
    )
    if resampler is None:
        return prepare, prepare(training), labels
    try:
        values, resampled = resampler.fit_resample(prepare(training), labels)
    except ValueError:
        rarer = np.bincount(labels).min()
        raise CannotRun(
            f"A fold has {rarer} rows of the rarer class, too few or too scattered for "
            f"{task.resampler}."
        ) from None
    return prepare, values, resampled


def fit_algorithm(algorithm: str, seed: int, values: Floats, labels: Integers) -> Any:
    try:
        return ALGORITHMS[algorithm].make(seed).fit(values, labels)
    except (ValueError, IndexError, MemoryError):
        raise CannotRun(_UNFIT) from None


def scores_of(model: Any, values: Floats) -> Floats:
    """What scikit-learn ranks by: the decision function if there is one, else the probability."""
    if hasattr(model, "decision_function"):
        return model.decision_function(values)
    return model.predict_proba(values)[:, 1]


_UNFIT = "It cannot be fitted to some fold: there are too few rows, or the features do not vary."


def _judge(
    task: Task, algorithm: str, values: Floats, labels: Integers, held_out: Floats
) -> Floats:
    model, truth = fit_algorithm(algorithm, task.seed, values, labels), task.labels[task.held_out]
    try:
        scores = scores_of(model, held_out)
    except ValueError:
        raise CannotRun(_UNFIT) from None
    if np.isnan(scores).any():
        raise CannotRun(_UNFIT)
    if task.scores_only:
        return np.array([average_precision(truth, scores)])
    # Asked to predict, the five neighbours would be searched for all over again.
    by_neighbours = isinstance(model, KNeighborsClassifier)
    called = (scores > 0.5).astype(np.intp) if by_neighbours else model.predict(held_out)
    return score_all(truth, called, scores, _risks(model, values, labels, scores))


def _risks(model: Any, values: Floats, labels: Integers, scores: Floats) -> Floats:
    """The model's own probabilities. An SVM has none, so its training scores give it a scale."""
    if hasattr(model, "predict_proba"):
        return expit(scores) if hasattr(model, "decision_function") else scores
    intercept, slope = fit_platt(model.decision_function(values), labels == 1)
    return expit(intercept + slope * scores)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()

"""From a model's votes to a calibrated risk and a diagnosis."""

from dataclasses import dataclass
from math import floor
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit, softmax
from sklearn.base import clone

from classifier.compute import Progress, map_watched, stage, thread_count, unwatched
from classifier.data.split import make_folds
from classifier.errors import InputError
from classifier.evaluation.recalibration import fit_platt
from classifier.models import GradientLogistic, ID3Forest
from classifier.models.base import Floats, Integers, TableClassifier
from classifier.phrases import risk_text
from classifier.study.fitting import Settings, Trainer, model_names

INNER_FOLDS = 3
ENOUGH_ROWS = 3000  # a line through this many predictions gains little from more
MOST_MISSED = 50  # in 100
SCORE_LIMIT = 15.0


@dataclass(frozen=True)
class Threshold:
    """When to diagnose the disease: from a risk, or so as to reach a sensitivity.

    With neither, the method's own rule holds: half of the votes or more.
    """

    risk: float | None = None
    sensitivity: float | None = None

    def __post_init__(self) -> None:
        if self.risk is not None and (self.sensitivity is not None or not 0 < self.risk < 1):
            raise InputError("Give a threshold either a risk between 0 and 1, or a sensitivity.")
        if self.sensitivity is not None and not 0.5 <= self.sensitivity <= 1:
            raise InputError(f"The sensitivity is {self.sensitivity}. Give one from 0.5 to 1.")


class Verdicts(NamedTuple):
    """called : (rows,), a class. shares, log_odds : (rows, classes), or for two the disease's."""

    called: Integers
    shares: Floats
    log_odds: Floats

    def of_diagnosis(self, values: Floats) -> Floats:
        """Of two classes the disease's column; of more, that of the class that was called."""
        return values[:, 0] if values.shape[1] == 1 else values[np.arange(len(values)), self.called]

    @property
    def risk(self) -> Floats:
        return expit(self.of_diagnosis(self.log_odds))


class Raw(NamedTuple):
    """A model's output before calibration, in the shapes of `Verdicts`. The rule cuts at 0."""

    shares: Floats
    scores: Floats


@dataclass(frozen=True)
class Calibration:
    """A line from score to log odds for the disease, or for each of many classes.

    `cutoffs[k]` is the highest score that is expected to miss at most k in 100 of the diseased.
    """

    intercepts: tuple[float, ...]
    slopes: tuple[float, ...]
    cutoffs: tuple[float, ...]
    n_diseased: int

    def judge(self, raw: Raw, threshold: Threshold) -> Verdicts:
        log_odds = raw.scores * self.slopes + self.intercepts
        if len(self.slopes) > 1:
            risks = softmax(log_expit(log_odds), axis=1).clip(1e-15, 1 - 1e-15)
            return Verdicts(raw.shares.argmax(axis=1), raw.shares, logit(risks))
        called = (raw.scores[:, 0] >= self.cutoff(threshold)).astype(np.intp)
        return Verdicts(called, raw.shares, log_odds)

    def cutoff(self, threshold: Threshold) -> float:
        """The lowest score that is diagnosed as the disease."""
        if threshold.risk is not None:
            return float(logit(threshold.risk) - self.intercepts[0]) / self.slopes[0]
        if threshold.sensitivity is not None:
            return self.cutoffs[floor(100 * (1 - threshold.sensitivity) + 1e-9)]
        return 0.0

    def risk_at(self, threshold: Threshold) -> float:
        """The risk from which the disease is diagnosed."""
        return float(expit(self.cutoff(threshold) * self.slopes[0] + self.intercepts[0]))

    def formula(self) -> str:
        """The risk as a function of the logistic score."""
        bounded = f"{SCORE_LIMIT:g} × tanh(score / {SCORE_LIMIT:g})"
        return (
            f"1 / (1 + exp(−z)), where z = {self.intercepts[0]:.9g} + {self.slopes[0]:.9g} × "
            f"{bounded}"
        )

    def describe(self, threshold: Threshold) -> str:
        lowest = risk_text(self.risk_at(threshold))
        risk = f"a risk of {lowest}{' or more' * lowest[0].isdigit()}"
        if threshold.sensitivity is None:
            return risk if threshold.risk else f"the method's own rule, which amounts to {risk}"
        missed = 1 - threshold.sensitivity
        aim = f"{risk}, chosen on training rows to miss at most {100 * missed:.0f} in 100"
        if missed * (self.n_diseased + 1) >= 1:
            return aim
        return f"{aim}, though {self.n_diseased:,} training cases are too few to assure that"


def raw_output(model: TableClassifier, features: Any) -> Raw:
    if isinstance(model, GradientLogistic):
        scores = model.decision_function(features)[:, np.newaxis]
        # Bounded, so that one mistyped value cannot bend the calibration.
        return Raw(expit(scores), SCORE_LIMIT * np.tanh(scores / SCORE_LIMIT))
    return _from_votes(model.predict_proba(features), isinstance(model, ID3Forest))


def calibrate(
    model: TableClassifier, trainer: Trainer, progress: Progress = unwatched
) -> Calibration:
    """Fit the calibration to predictions for training rows that the predicting model never saw."""
    scores, labels = _out_of_sample(model, trainer, progress)
    diseases = [1] if scores.shape[1] == 1 else range(scores.shape[1])
    lines = [
        fit_platt(column, labels == label) for column, label in zip(scores.T, diseases, strict=True)
    ]
    diseased = np.sort(scores[labels == 1, 0]) if len(lines) == 1 else np.empty(0)
    # A new case falls below the kth lowest of n known cases with probability k / (n + 1).
    ranks = np.arange(MOST_MISSED + 1) * (len(diseased) + 1) // 100 - 1
    cutoffs = diseased[ranks.clip(min=0)] if len(diseased) else np.zeros(len(ranks))
    intercepts, slopes = zip(*lines, strict=True)
    return Calibration(intercepts, slopes, tuple(cutoffs.tolist()), len(diseased))


def fit_all(
    trainer: Trainer, settings: Settings, progress: Progress
) -> tuple[dict[str, TableClassifier], dict[str, Calibration]]:
    """Fit and calibrate every model that suits the number of classes."""
    names, models, calibrations = model_names(len(trainer.cohort.classes.names)), {}, {}
    for position, name in enumerate(names):
        part = stage(progress, position / len(names), (position + 1) / len(names))
        models[name] = trainer.fit(name, settings, stage(part, 0, 0.7))
        calibrations[name] = calibrate(models[name], trainer, stage(part, 0.7, 1))
    return models, calibrations


def _from_votes(shares: Floats, as_log_odds: bool) -> Raw:
    """Trees vote like samples of a probability; features vote like terms of a sum."""
    shares = shares[:, 1:] if shares.shape[1] == 2 else shares
    return Raw(
        shares, np.log((shares + 0.01) / (1 - shares + 0.01)) if as_log_odds else 2 * shares - 1
    )


def _out_of_sample(
    model: TableClassifier, trainer: Trainer, progress: Progress
) -> tuple[Floats, Integers]:
    rows, labels = trainer.split.learning, trainer.cohort.labels
    if isinstance(model, ID3Forest):
        scores = _from_votes(model.oob_decision_function_, True).scores
        judged = ~np.isnan(scores[:, 0])
        return scores[judged], labels[rows[judged]]

    def predict(fold: tuple[Integers, Integers], progress: Progress) -> Floats:
        watching = {"progress": progress} if isinstance(model, GradientLogistic) else {}
        fitted = clone(model).fit(*trainer.data(fold[0]), **watching)
        return raw_output(fitted, trainer.data(fold[1])[0]).scores

    folds = make_folds(trainer.cohort, rows, INNER_FOLDS, trainer.seed)
    folds = [fold for fold in folds if np.ptp(labels[fold[0]])]
    rarer = np.bincount(labels[rows]).min()
    folds = folds[:1] if len(rows) > INNER_FOLDS * ENOUGH_ROWS and rarer > ENOUGH_ROWS else folds
    parts = map_watched(predict, folds, thread_count(trainer.n_jobs), progress)
    held_out = np.concatenate([rows[:0], *(fold[1] for fold in folds)])
    return np.concatenate([np.empty((0, 1)), *parts]), labels[held_out]

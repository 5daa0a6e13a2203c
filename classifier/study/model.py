"""A fitted model: from its votes to a calibrated risk, and from the risk to a diagnosis."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from math import floor
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, log_expit, logit, softmax

from classifier.blocks import Block
from classifier.compute import Progress, stage
from classifier.data.arrays import Floats, Integers, Mask
from classifier.data.classes import disease_name
from classifier.data.matrix import FeatureMatrix, Features
from classifier.errors import InputError
from classifier.evaluation.recalibration import fit_platt
from classifier.evaluation.results import RECOMMENDED
from classifier.kinds import kinds_for
from classifier.kinds.base import About, Case, ModelKind, Raw
from classifier.kinds.training import Settings, Trainer
from classifier.phrases import quoted, risk_text

MOST_MISSED = 50  # in 100


@dataclass(frozen=True)
class Threshold:
    """When a model diagnoses the disease. With no argument, by half of its votes or more.

    Parameters
    ----------
    risk : from this risk upward
    sensitivity : from the risk at which it is expected to find this share of the diseased
    false_alarms : from the risk at which finding one case is worth so many false alarms
    prevalence : from a risk equal to the training rows' prevalence

    Example
    -------
    >>> Threshold(sensitivity=0.95).sensitivity
    0.95
    """

    risk: float | None = None
    sensitivity: float | None = None
    false_alarms: float | None = None
    prevalence: bool = False

    def __post_init__(self) -> None:
        given = [x for x in (self.risk, self.sensitivity, self.false_alarms) if x is not None]
        if len(given) + bool(self.prevalence) > 1 or not all(isinstance(x, Real) for x in given):
            raise InputError(
                "Give a threshold one of: a risk between 0 and 1, a sensitivity, a number of "
                "false_alarms, or prevalence=True."
            )
        if self.false_alarms is not None and not 1e-6 <= self.false_alarms <= 1e6:
            raise InputError(f"false_alarms is {self.false_alarms}. Give a number above 0.")
        if self.risk is not None and not 0 < self.risk < 1:
            raise InputError(f"The risk is {self.risk}. Give a risk between 0 and 1.")
        if self.sensitivity is not None and not 0.5 <= self.sensitivity <= 1:
            raise InputError(f"The sensitivity is {self.sensitivity}. Give one from 0.5 to 1.")


OWN_RULE, AT_PREVALENCE = Threshold(), Threshold(prevalence=True)
RARE = 1 / 3  # below this share, a majority of the votes finds almost nobody


def checked_thresholds(
    thresholds: Mapping[str, Threshold], models: Collection[str], two_groups: bool
) -> dict[str, Threshold]:
    """Refuse thresholds that are none, or that no model could use."""
    if not isinstance(thresholds, Mapping) or not all(
        isinstance(each, Threshold) for each in thresholds.values()
    ):
        raise InputError("Give thresholds by model, as in {name: Threshold(risk=0.2)}.")
    if unknown := [name for name in thresholds if name not in (*models, RECOMMENDED)]:
        raise InputError(f"There is no model {quoted(unknown)}. Choose from {quoted(models)}.")
    if not two_groups and any(each != OWN_RULE for each in thresholds.values()):
        raise InputError("A threshold needs two groups. Choose which classes are the disease.")
    return dict(thresholds)


class Output(NamedTuple):
    """What a model says before a threshold, in the shapes of `Raw`.

    `averaged` marks the rows with gaps, whose risk is a mean over the values that they could have.
    """

    shares: Floats
    log_odds: Floats
    averaged: Mask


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


@dataclass(frozen=True, repr=False)
class Calibration:
    """A line from score to log odds for the disease, or for each of many classes.

    `cutoffs[k]` is the highest score that is expected to miss at most k in 100 of the diseased.
    `half` is the score that goes with half of the votes.
    """

    intercepts: tuple[float, ...]
    slopes: tuple[float, ...]
    cutoffs: tuple[float, ...]
    n_diseased: int
    prevalence: float = 0.5
    half: float = 0.0

    @classmethod
    def fit(
        cls, scores: Floats, labels: Integers, as_they_are: bool, weights: Floats | None = None
    ) -> "Calibration":
        """From out-of-sample scores, with their censoring weights if there are any."""
        diseases = [1] if scores.shape[1] == 1 else range(scores.shape[1])
        lines = [
            (0.0, 1.0) if as_they_are else fit_platt(column, labels == label, weights)
            for column, label in zip(scores.T, diseases, strict=True)
        ]
        cases = np.flatnonzero((labels == 1) & (len(lines) == 1))
        cases = cases[scores[cases, 0].argsort()]
        diseased, counts = (
            scores[cases, 0],
            np.ones(len(cases)) if weights is None else weights[cases],
        )
        # A new case falls below the kth lowest of n known cases with probability k / (n + 1).
        allowed = np.arange(MOST_MISSED + 1) * (len(cases) + 1) / 100
        below = counts.cumsum() * len(cases) / max(counts.sum(), 1)
        ranks = np.searchsorted(below, allowed + 1e-9) - 1
        cutoffs = diseased[ranks.clip(min=0)] if len(cases) else np.zeros(len(ranks))
        intercepts, slopes = zip(*lines, strict=True)
        return cls(intercepts, slopes, tuple(cutoffs.tolist()), len(diseased))

    @property
    def line(self) -> tuple[float, float]:
        return self.intercepts[0], self.slopes[0]

    def output(self, raw: Raw) -> Output:
        log_odds = raw.scores * self.slopes + self.intercepts
        if len(self.slopes) > 1:
            log_odds = logit(softmax(log_expit(log_odds), axis=1).clip(1e-15, 1 - 1e-15))
        return Output(raw.shares, log_odds, np.zeros(len(log_odds), bool))

    def judge(self, output: Output, threshold: Threshold) -> Verdicts:
        """The method's own rule counts votes, which only a complete row has all of."""
        shares, log_odds, averaged = output
        if len(self.slopes) > 1:
            called = np.where(averaged, log_odds.argmax(axis=1), shares.argmax(axis=1))
        else:
            called = log_odds[:, 0] >= self.lowest_log_odds(threshold, with_gaps=True)
            if threshold == OWN_RULE:
                called = np.where(averaged, called, shares[:, 0] >= 0.5)
        return Verdicts(called.astype(np.intp), shares, log_odds)

    def lowest_log_odds(self, threshold: Threshold, with_gaps: bool = False) -> float:
        """From where the disease is diagnosed.

        Without all votes to go by, the own rule never clears a patient who is likelier ill.
        """
        if threshold.risk is not None:
            return float(logit(threshold.risk))
        if threshold.false_alarms is not None:
            return -float(np.log(threshold.false_alarms))
        if threshold.prevalence:
            return float(logit(self.prevalence))
        intercept, slope = self.line
        if threshold.sensitivity is not None:
            return self.cutoffs[floor(100 * (1 - threshold.sensitivity) + 1e-9)] * slope + intercept
        at_half = self.half * slope + intercept
        return min(at_half, 0) if with_gaps else at_half


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """A kind with its estimator, calibration and threshold.

    default : the threshold that holds until the user sets one
    losses : by row of the cohort, the log loss out of sample or else NaN; not kept in a file
    over_chance : its log likelihood less that of the prevalence, a patient counting once; likewise
    """

    kind: ModelKind
    estimator: Any
    calibration: Calibration
    threshold: Threshold = OWN_RULE
    default: Threshold = OWN_RULE
    losses: Floats | None = None
    over_chance: float = np.inf

    def __repr__(self) -> str:
        return f"<FittedModel: {self.kind.title}>"

    @classmethod
    def calibrate(
        cls,
        kind: ModelKind,
        estimator: Any,
        trainer: Trainer,
        settings: Settings,
        progress: Progress,
    ) -> "FittedModel":
        """Calibrate on predictions for training rows that the predicting fit never saw."""
        scores, rows = kind.out_of_sample(estimator, trainer, settings, progress)
        labels, sizes = trainer.cohort.labels[rows], trainer.class_sizes
        prevalence, weights = trainer.prevalence, trainer.weights(rows)
        calibration = replace(
            Calibration.fit(scores, labels, kind.is_calibrated, weights),
            prevalence=prevalence,
            half=kind.score_at_half(estimator),
        )
        if len(sizes) > 2:
            return cls(kind, estimator, calibration)
        by_risk = kind.is_calibrated or min(prevalence, 1 - prevalence) < RARE
        default = AT_PREVALENCE if by_risk else OWN_RULE
        log_odds = calibration.output(Raw(scores, scores)).log_odds[:, 0]
        signs, counts = np.where(labels == 1, 1, -1), 1 if weights is None else weights
        own, by_chance = (-counts * log_expit(signs * x) for x in (log_odds, logit(prevalence)))
        losses = np.full(len(trainer.cohort.labels), np.nan)
        losses[rows] = own
        n_patients = np.count_nonzero(np.bincount(trainer.cohort.groups[rows[own > 0]]))
        over_chance = float((by_chance - own).sum()) * n_patients / max(len(rows), 1)
        return cls(kind, estimator, calibration, default, default, losses, over_chance)

    @classmethod
    def fit(
        cls, kind: ModelKind, trainer: Trainer, settings: Settings, progress: Progress
    ) -> "FittedModel":
        estimator = kind.fit(trainer, settings, stage(progress, 0, 0.7))
        return cls.calibrate(kind, estimator, trainer, settings, stage(progress, 0.7, 1))

    def with_threshold(self, threshold: Threshold | None) -> "FittedModel":
        return replace(self, threshold=threshold or self.default)

    def interval(self, features: pd.DataFrame, verdicts: Verdicts) -> tuple[Floats, Floats]:
        """The 95% interval of each row's risk. NaN for a kind that has none."""
        none = np.full(len(features), np.nan)
        return self.kind.interval(self.estimator, features, verdicts.risk) or (none, none)

    def output(self, features: Features) -> Output:
        """For rows without gaps; `averaging.outputs` takes any."""
        return self.calibration.output(self.kind.output(self.estimator, FeatureMatrix.of(features)))

    def judge(self, output: Output) -> Verdicts:
        return self.calibration.judge(output, self.threshold)

    @property
    def lowest_risk(self) -> float:
        """The risk from which the disease is diagnosed."""
        return float(expit(self.calibration.lowest_log_odds(self.threshold)))

    def describe(self, about: About) -> list[Block]:
        """What it learned."""
        return self.kind.describe(self.estimator, about._replace(line=self.calibration.line))

    def describe_threshold(self) -> str:
        """From what risk the disease is diagnosed, and why."""
        lowest = risk_text(self.lowest_risk)
        risk = f"a risk of {lowest} or more" if lowest[0].isdigit() else f"a risk of {lowest}"
        if self.threshold == OWN_RULE:
            return f"the method's own rule, which amounts to {risk}"
        if self.threshold.prevalence:
            return f"{risk}, the average risk of the training patients"
        if worth := self.threshold.false_alarms:
            alarms = "1 false alarm" if worth == 1 else f"{worth:g} false alarms"
            return f"{risk}, where one case found is worth {alarms}"
        if self.threshold.sensitivity is None:
            return risk
        missed, known = 1 - self.threshold.sensitivity, self.calibration.n_diseased
        aim = f"{risk}, chosen on training rows to miss at most {100 * missed:.0f} in 100"
        if missed * (known + 1) >= 1:
            return aim
        return f"{aim}, though {known:,} training cases are too few to assure that"

    def rule_for(self, case: Case) -> str:
        """The rule that decides this patient's diagnosis, in the model's own terms."""
        if len(case.classes) > 2:
            most = "highest averaged risk" if case.gaps.any() else "most votes"
            return f"The diagnosis is the class with the {most}."
        disease, threshold = disease_name(case.classes), self.describe_threshold()
        if case.gaps.any():
            if self.threshold == OWN_RULE:
                lowest = expit(self.calibration.lowest_log_odds(OWN_RULE, with_gaps=True))
                threshold = f"a risk of {risk_text(lowest)} or more"
            return (
                "With values missing, the diagnosis follows the averaged risk. The threshold "
                f"for {disease} is {threshold}."
            )
        intercept, slope = self.calibration.line
        score = (self.calibration.lowest_log_odds(self.threshold) - intercept) / slope
        score = 0.0 if self.threshold == OWN_RULE else score
        if enough := self.kind.what_suffices(self.estimator, case, score):
            return f"{enough} for {disease}, because the threshold is {threshold}."
        return f"Its threshold for {disease} is {threshold}."


def with_thresholds(
    models: Mapping[str, FittedModel], thresholds: Mapping[str, Threshold], recommended: str
) -> dict[str, FittedModel]:
    """Each model under its own threshold, else that for the recommended one, else its default."""
    chosen = {recommended: thresholds.get(RECOMMENDED), **thresholds}
    return {name: model.with_threshold(chosen.get(name)) for name, model in models.items()}


def fit_all(trainer: Trainer, settings: Settings, progress: Progress) -> dict[str, FittedModel]:
    """Fit and calibrate every kind that suits the classes and the settings."""
    kinds = kinds_for(len(trainer.cohort.classes.names), settings)
    ends = np.linspace(0, 1, len(kinds) + 1).tolist()
    return {
        kind.name: FittedModel.fit(kind, trainer, settings, stage(progress, start, end))
        for kind, start, end in zip(kinds, ends, ends[1:], strict=False)
    }

"""The clinical measures of one model's predictions of one disease."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import exp, hypot, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score

from classifier.data.arrays import Floats, Integers
from classifier.evaluation import refitting
from classifier.evaluation.intervals import (
    Estimate,
    Z,
    count_text,
    effective_size,
    patient_error,
    wilson,
)
from classifier.evaluation.ranking import auc_interval as auc_interval
from classifier.evaluation.ranking import fold_placements
from classifier.evaluation.recalibration import fit_logistic

NO_DISEASED = "no patient here has the disease"
NO_HEALTHY = "every patient here has the disease"


class Measure(NamedTuple):
    """How a measure is shown."""

    title: str
    meaning: str
    per_cent: bool = True


MEASURES = {
    "accuracy": Measure("Accuracy", "Of all patients, the share diagnosed rightly."),
    "sensitivity": Measure("Sensitivity (recall)", "Of those with the disease, the share found."),
    "specificity": Measure("Specificity", "Of those without it, the share cleared."),
    "ppv": Measure("PPV (precision)", "Of those flagged, the share who have the disease."),
    "npv": Measure("NPV", "Of those cleared, the share who are free of it."),
    "f1": Measure("F-measure (F1)", "Sensitivity and PPV in one figure."),
    "balanced_accuracy": Measure("Balanced accuracy", "The share right in each class, averaged."),
    "lr_positive": Measure(
        "Positive likelihood ratio", "How much a flag multiplies the odds.", False
    ),
    "lr_negative": Measure(
        "Negative likelihood ratio", "How much clearing multiplies them.", False
    ),
    "auc": Measure(
        "AUC", "How often the patient with the disease scores higher. Chance is 0.5.", False
    ),
    "average_precision": Measure("Average precision", "PPV averaged over all thresholds.", False),
    "brier": Measure("Brier score", "The mean squared error of the risks. Lower is better.", False),
    "calibration_slope": Measure(
        "Calibration slope", "Ideally 1. Below, risks are too extreme.", False
    ),
    "calibration_intercept": Measure(
        "Calibration intercept", "Ideally 0. Above, risks are too low.", False
    ),
}


@dataclass(frozen=True, eq=False)
class Outcomes:
    """diseased, patients : (rows,). flagged, log_odds, folds : (repeats, rows).

    widening : by how much refitting in each fold multiplies the variance of a measure
    """

    diseased: NDArray[np.bool_]
    patients: Integers
    flagged: NDArray[np.bool_]
    log_odds: Floats
    folds: Integers
    widening: float = 1.0

    @cached_property
    def risks(self) -> Floats:
        return expit(self.log_odds)

    @cached_property
    def placements(self) -> Floats:
        return fold_placements(self.log_odds, self.folds, self.diseased)

    def only(self, rows: Integers) -> "Outcomes":
        """The outcomes of some rows."""
        patients = np.unique(self.patients[rows], return_inverse=True)[1]
        flagged, log_odds, folds = (
            self.flagged[:, rows],
            self.log_odds[:, rows],
            self.folds[:, rows],
        )
        return Outcomes(self.diseased[rows], patients, flagged, log_odds, folds, self.widening)

    def independent(self, rows: NDArray[np.bool_] | Floats) -> float:
        """How many independent patients these rows are worth."""
        return effective_size(rows.astype(float), self.patients)

    def size(self, rows: NDArray[np.bool_] | Floats) -> float:
        """How many they are worth to a share. Repeats average out most of what refitting adds."""
        return self.independent(rows) / (1 + (self.widening - 1) / len(self.folds) ** 2)

    def refitted(self) -> "Outcomes":
        """The same, with the widening that cross-validation calls for."""
        sizes = self.independent(self.diseased), self.independent(~self.diseased)
        return replace(self, widening=refitting.widening(auc(self).value, *sizes))

    @property
    def risk_widening(self) -> float:
        """The widening for measures of the risks themselves."""
        return max(self.widening, refitting.LEAST_FOR_RISKS) if self.widening > 1 else 1.0


def all_measures(outcomes: Outcomes) -> dict[str, Estimate]:
    """Every measure in MEASURES, in that order."""
    return count_measures(outcomes) | {
        "auc": auc(outcomes),
        "average_precision": _average_precision(outcomes),
        "brier": _brier(outcomes),
        **_calibration(outcomes),
    }


def count_measures(outcomes: Outcomes) -> dict[str, Estimate]:
    """The measures that follow from the confusion matrix."""
    diseased, flagged = outcomes.diseased.astype(float), outcomes.flagged.astype(float)
    healthy, cleared = 1 - diseased, 1 - flagged
    found, dismissed = diseased * flagged, healthy * cleared
    sensitivity = share(found, diseased, outcomes, NO_DISEASED)
    specificity = share(dismissed, healthy, outcomes, NO_HEALTHY)
    overlap = share(found, 1 - dismissed, outcomes, "nobody has the disease and nobody is flagged")
    f1 = (2 * part / (1 + part) for part in (overlap.value, overlap.low, overlap.high))
    n_found, n_wrong = (each.sum() / len(flagged) for each in (found, 1 - found - dismissed))
    f1_basis = f"{count_text(n_found)} found, {count_text(n_wrong)} wrong"
    sizes = outcomes.size(diseased), outcomes.size(healthy)
    return {
        "accuracy": share(found + dismissed, diseased + healthy, outcomes, "there are no patients"),
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": share(found, flagged, outcomes, "the model flags nobody"),
        "npv": share(dismissed, cleared, outcomes, "the model clears nobody"),
        "f1": Estimate(
            next(f1), next(f1), next(f1), f1_basis if overlap.defined else overlap.basis
        ),
        "balanced_accuracy": mean_of([sensitivity, specificity]),
        "lr_positive": _ratio(
            sensitivity.value, 1 - specificity.value, *sizes, "raises no false alarm"
        ),
        "lr_negative": _ratio(
            1 - sensitivity.value, specificity.value, *sizes, "clears no healthy patient"
        ),
    }


def share(hits: Floats, among: Floats, outcomes: Outcomes, if_empty: str) -> Estimate:
    """The weight of `hits` as a share of the weight of `among`. Either may vary by repeat."""
    hits, among = (np.broadcast_to(each, outcomes.folds.shape) for each in (hits, among))
    if not among.any():
        return Estimate(basis=if_empty)
    value, weights = min(float(hits.sum() / among.sum()), 1.0), among.mean(axis=0)
    basis = f"{count_text(hits.sum() / len(hits))} of {weights.sum():,.0f}"
    estimate = wilson(value, outcomes.size(weights), basis)
    if outcomes.widening == 1:
        return estimate
    terms, classes = (hits - value * among) / among.mean(), outcomes.diseased.astype(np.intp)
    drift = refitting.drift(terms, classes, outcomes.patients, outcomes.folds)
    return refitting.with_drift(estimate, drift)


def mean_of(parts: list[Estimate]) -> Estimate:
    """The mean of independent estimates, with their intervals combined as Newcombe does."""
    if undefined := [part for part in parts if not part.defined]:
        return undefined[0]
    value = sum(part.value for part in parts) / len(parts)
    below = hypot(*(part.value - part.low for part in parts)) / len(parts)
    above = hypot(*(part.high - part.value for part in parts)) / len(parts)
    return Estimate(
        value, value - below, value + above, "; ".join(part.basis for part in parts[:6])
    )


def at_prevalence(measures: dict[str, Estimate], prevalence: float) -> dict[str, Estimate]:
    """PPV and NPV where `prevalence` of the patients have the disease, by Bayes' rule."""
    odds, restated = prevalence / (1 - prevalence), {}
    for name, key in (("ppv", "lr_positive"), ("npv", "lr_negative")):
        ratio = measures[key]
        if not (measures["balanced_accuracy"].defined and measures[name].defined):
            restated[name] = Estimate(basis=ratio.basis)
            continue
        after = (
            np.nan_to_num([ratio.value, ratio.low, ratio.high], nan=np.inf, posinf=np.inf) * odds
        )
        healthy = 1 / (1 + after)
        value, *ends = (1 - healthy if name == "ppv" else healthy).tolist()
        restated[name] = Estimate(value, min(ends), max(ends))
    return restated


def _ratio(top: float, bottom: float, n_top: float, n_bottom: float, if_zero: str) -> Estimate:
    """A likelihood ratio, with Simel's log interval. An empty cell counts as half a patient."""
    if not (n_top and n_bottom):
        return Estimate(basis=NO_HEALTHY if n_top else NO_DISEASED)
    basis = f"{top:.1%} against {bottom:.1%}"
    soft_top, soft_bottom = top, bottom
    if min(top * n_top, bottom * n_bottom) < 0.5 or top == bottom == 1:
        soft_top = (top * n_top + 0.5) / (n_top + 1)
        soft_bottom = (bottom * n_bottom + 0.5) / (n_bottom + 1)
    error = sqrt((1 / soft_top - 1) / n_top + (1 / soft_bottom - 1) / n_bottom)
    low, high = (soft_top / soft_bottom * exp(side * Z * error) for side in (-1, 1))
    if bottom < 1e-12:  # The lower end is still known, and restating PPV needs it.
        return Estimate(
            low=low if top else 0.0, basis=f"the model {if_zero}, which divides by zero"
        )
    return Estimate(top / bottom, min(low, top / bottom), max(high, top / bottom), basis)


def auc(outcomes: Outcomes) -> Estimate:
    """Patients are ranked within their fold, since each fold has a model of its own."""
    diseased = outcomes.diseased
    if diseased.all() or not diseased.any():
        return Estimate(basis=NO_HEALTHY if diseased.any() else NO_DISEASED)
    placed = outcomes.placements[diseased]
    if np.isnan(placed).all():
        return Estimate(basis="no fold holds patients both with and without the disease")
    value = float(np.nanmean(placed).clip(0, 1))
    sizes = outcomes.independent(diseased), outcomes.independent(~diseased)
    low, high = auc_interval(value, *sizes, outcomes.widening)
    return Estimate(value, low, high, _both_counts(diseased))


def _average_precision(outcomes: Outcomes) -> Estimate:
    if not outcomes.diseased.any():
        return Estimate(basis=NO_DISEASED)
    value = np.mean([average_precision_score(outcomes.diseased, row) for row in outcomes.log_odds])
    size = outcomes.independent(outcomes.diseased) / outcomes.risk_widening
    return wilson(min(float(value), 1.0), size, _both_counts(outcomes.diseased))


def _brier(outcomes: Outcomes) -> Estimate:
    errors = ((outcomes.risks - outcomes.diseased) ** 2).mean(axis=0)
    value, basis = float(errors.mean()), _both_counts(outcomes.diseased)
    error = patient_error((errors - value) / len(errors), outcomes.patients)
    error *= sqrt(outcomes.risk_widening)
    size = outcomes.independent(np.ones(len(errors)))
    if not (error and 0 < value < 1):
        return wilson(value, size, basis)
    low, high = expit(logit(value) + np.array([-Z, Z]) * error / (value * (1 - value)))
    # One sure mistake more is always plausible, though a small sample may show none.
    return Estimate(value, float(low), max(float(high), (value * size + 1) / (size + 1)), basis)


def _calibration(outcomes: Outcomes) -> dict[str, Estimate]:
    diseased, scores = outcomes.diseased, outcomes.log_odds.clip(-30, 30)
    if diseased.all() or not diseased.any():
        slope = intercept = Estimate(basis=NO_HEALTHY if diseased.any() else NO_DISEASED)
        return {"calibration_slope": slope, "calibration_intercept": intercept}
    targets, ones = np.tile(diseased, len(scores)).astype(float), np.ones(scores.size)
    independent = outcomes.independent(np.ones(len(diseased))) / scores.size

    def last_weight(terms: list[Floats], offset: Floats | float, widening: float) -> Estimate:
        weights, information = fit_logistic(np.array(terms), targets, offset)
        reach = Z * sqrt(widening * abs(np.linalg.pinv(information * independent)[-1, -1]))
        value = float(weights[-1])
        return Estimate(value, value - reach, value + reach, _both_counts(diseased))

    ill, well = scores[:, diseased], scores[:, ~diseased]
    if np.ptp(scores) < 1e-3:
        slope = Estimate(basis="every patient has the same risk")
    elif ill.min() >= well.max() or ill.max() <= well.min():
        slope = Estimate(basis="the risks separate the two groups completely")
    else:
        slope = last_weight([ones, scores.ravel()], 0.0, outcomes.risk_widening)
        if outcomes.widening > refitting.MOST_FOR_SLOPE:
            slope = Estimate(slope.value, basis="no interval, as the folds' models vary too much")
    widening = min(outcomes.risk_widening, refitting.FOR_INTERCEPT)
    return {
        "calibration_slope": slope,
        "calibration_intercept": last_weight([ones], scores.ravel(), widening),
    }


def _both_counts(diseased: NDArray[np.bool_]) -> str:
    return f"{diseased.sum():,} with, {(~diseased).sum():,} without"

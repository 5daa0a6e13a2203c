"""The clinical measures of one model's predictions of one disease."""

from math import exp, hypot, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit
from sklearn.metrics import average_precision_score

from classifier.data.arrays import Floats
from classifier.evaluation import over_time, refitting
from classifier.evaluation.intervals import Estimate, Z, count_text, patient_error, wilson
from classifier.evaluation.outcomes import Outcomes
from classifier.evaluation.ranking import auc_interval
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
# Only a table with follow-up has these.
OVER_TIME = {
    "harrells_c": Measure(
        "Harrell's C", "How often the patient whose event comes first scores higher.", False
    ),
    "observed_expected": Measure(
        "Observed over expected", "Ideally 1. Above, risks are too low on average.", False
    ),
}
EVERY_MEASURE = MEASURES | OVER_TIME


def all_measures(outcomes: Outcomes) -> dict[str, Estimate]:
    """Every measure in MEASURES, in that order, and with follow-up those in OVER_TIME."""
    found = count_measures(outcomes) | {
        "auc": auc(outcomes),
        "average_precision": _average_precision(outcomes),
        "brier": _brier(outcomes),
        **_calibration(outcomes),
    }
    if outcomes.follow_up:
        found["harrells_c"] = over_time.harrells_c(outcomes, outcomes.follow_up)
        found["observed_expected"] = over_time.observed_over_expected(outcomes)
    return found


def count_measures(outcomes: Outcomes) -> dict[str, Estimate]:
    """The measures that follow from the confusion matrix."""
    diseased, flagged = outcomes.diseased.astype(float), outcomes.flagged.astype(float)
    healthy, cleared = 1 - diseased, 1 - flagged
    found, dismissed = diseased * flagged, healthy * cleared
    sensitivity = share(found, diseased, outcomes, NO_DISEASED)
    specificity = share(dismissed, healthy, outcomes, NO_HEALTHY)
    overlap = share(found, 1 - dismissed, outcomes, "nobody has the disease and nobody is flagged")
    f1 = (2 * part / (1 + part) for part in (overlap.value, overlap.low, overlap.high))
    n_found, n_wrong = (
        count_text((each * outcomes.weights).sum() / len(flagged), outcomes.is_censored)
        for each in (found, 1 - found - dismissed)
    )
    f1_basis = f"{n_found} found, {n_wrong} wrong"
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
    hit, counted = hits * outcomes.weights, among * outcomes.weights
    if not counted.any():
        return Estimate(basis=if_empty)
    value = min(float(hit.sum() / counted.sum()), 1.0)
    n_hit, n_counted = hit.sum() / len(hit), counted.sum() / len(hit)
    basis = f"{count_text(n_hit, outcomes.is_censored)} of {n_counted:,.0f}"
    rows, residuals = among.mean(axis=0), hits - value * among
    estimate = wilson(value, outcomes.size(rows) * outcomes.efficiency(residuals, rows), basis)
    if outcomes.widening == 1:
        return estimate
    terms = residuals * outcomes.weights / counted.mean()
    drift = refitting.drift(terms, outcomes.states, outcomes.patients, outcomes.folds)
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
    if not (diseased.any() and outcomes.healthy.any()):
        return Estimate(basis=NO_HEALTHY if diseased.any() else NO_DISEASED)
    if np.isnan(value := outcomes.auc):
        return Estimate(basis="no fold holds patients both with and without the disease")
    sizes = outcomes.independent(diseased), outcomes.independent(~diseased)
    low, high = auc_interval(value, *sizes, outcomes.widening)
    return Estimate(value, low, high, _both_counts(outcomes))


def _average_precision(outcomes: Outcomes) -> Estimate:
    if not outcomes.diseased.any():
        return Estimate(basis=NO_DISEASED)
    value = np.mean(
        [
            average_precision_score(outcomes.diseased, row, sample_weight=outcomes.weights)
            for row in outcomes.log_odds
        ]
    )
    size = outcomes.independent(outcomes.diseased) / outcomes.risk_widening
    return wilson(min(float(value), 1.0), size, _both_counts(outcomes))


def _brier(outcomes: Outcomes) -> Estimate:
    errors = ((outcomes.risks - outcomes.diseased) ** 2).mean(axis=0)
    value, basis = outcomes.mean(errors), _both_counts(outcomes)
    error = patient_error(outcomes.influences(errors - value)[0] / len(errors), outcomes.patients)
    error *= sqrt(outcomes.risk_widening * outcomes.selection)
    size = outcomes.independent(np.ones(len(errors)))
    if not (error and 0 < value < 1):
        return wilson(value, size, basis)
    low, high = expit(logit(value) + np.array([-Z, Z]) * error / (value * (1 - value)))
    # One sure mistake more is always plausible, though a small sample may show none.
    return Estimate(value, float(low), max(float(high), (value * size + 1) / (size + 1)), basis)


def _calibration(outcomes: Outcomes) -> dict[str, Estimate]:
    diseased, scores = outcomes.diseased, outcomes.log_odds.clip(-30, 30)
    if not (diseased.any() and outcomes.healthy.any()):
        slope = intercept = Estimate(basis=NO_HEALTHY if diseased.any() else NO_DISEASED)
        return {"calibration_slope": slope, "calibration_intercept": intercept}
    targets, ones = np.tile(diseased, len(scores)).astype(float), np.ones(scores.size)
    counts = np.tile(outcomes.weights, len(scores)) if outcomes.is_censored else None
    independent = outcomes.independent(np.ones(len(diseased))) / scores.size

    def last_weight(terms: list[Floats], offset: Floats | float, widening: float) -> Estimate:
        design = np.array(terms)
        weights, information = fit_logistic(design, targets, offset, counts)
        inverse = np.linalg.pinv(information)[-1]
        residuals = inverse @ design * (targets - expit(weights @ design + offset))
        worth = independent * outcomes.efficiency(residuals.reshape(scores.shape) * scores.size)
        reach = Z * sqrt(widening * abs(inverse[-1]) / worth)
        value = float(weights[-1])
        return Estimate(value, value - reach, value + reach, _both_counts(outcomes))

    ill, well = scores[:, diseased], scores[:, outcomes.healthy]
    if np.ptp(scores) < 1e-3:
        slope = Estimate(basis="every patient has the same risk")
    elif ill.min() >= well.max() or ill.max() <= well.min():
        slope = Estimate(basis="the risks separate the two groups completely")
    else:
        slope = last_weight([ones, scores.ravel()], 0.0, outcomes.risk_widening)
        if outcomes.widening > refitting.MOST_FOR_SLOPE:
            slope = Estimate(slope.value, basis="no interval, as the folds' models vary too much")
    return {
        "calibration_slope": slope,
        "calibration_intercept": last_weight([ones], scores.ravel(), outcomes.level_widening),
    }


def _both_counts(outcomes: Outcomes) -> str:
    healthy, diseased, censored = np.bincount(outcomes.states, minlength=3)
    both = f"{diseased:,} with, {healthy:,} without"
    return f"{both}, {censored:,} censored" if censored else both

"""Whether a model's risks can be believed."""

from typing import NamedTuple

import numpy as np

from classifier.evaluation import curves
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.outcomes import Outcomes

# An AUC that would be worth having. An interval that reaches it leaves the question open.
USEFUL_AUC = 0.75
# Errors within these would change little for a patient.
SLOPES, INTERCEPT, MEAN_GAP = (0.8, 1.25), 0.25, 0.05
# What an interval must rule out before the risks are vouched for.
GROSS_SLOPES, GROSS_INTERCEPT = (0.5, 2.0), 0.7


class Finding(NamedTuple):
    """An answer in a word or two, and the reason for it as the rest of a sentence."""

    answer: str
    reason: str


def believability(outcomes: Outcomes, estimates: dict[str, Estimate]) -> Finding:
    """A "Yes" needs small errors and enough patients; a "No" needs an error beyond chance."""
    slope, intercept = estimates["calibration_slope"], estimates["calibration_intercept"]
    if not intercept.defined:
        return Finding("Unknown", intercept.basis)
    if level := _wrong_level(intercept):
        has_it = (
            f"have the event within {outcomes.follow_up.text}" if outcomes.follow_up else "have it"
        )
        return Finding(
            "No",
            f"they are {level}, "
            f"{_per_cent(outcomes.risks.mean())} on average where "
            f"{_per_cent(outcomes.prevalence)} {has_it}",
        )
    if estimates["auc"].low <= 0.5:
        answer = "No" if estimates["auc"].high < USEFUL_AUC else "Unsure"
        more = "events" if outcomes.follow_up else "disease"
        return Finding(answer, f"a higher risk does not clearly mean more {more}")
    if not slope.defined:
        return Finding("Unsure", "the patients are too few to check them")
    if spread := _wrong_spread(slope):
        return Finding("No", f"they are {spread}")
    curve = curves.calibration(outcomes)
    gap = np.abs(curve["observed"] - curve["predicted"]) @ curve["share"]
    strays = (curve["predicted"] < curve["low"]) | (curve["predicted"] > curve["high"])
    if gap > MEAN_GAP and strays.any():
        return Finding("No", f"they are off by {100 * gap:.0f} in 100 on average")
    close = SLOPES[0] <= slope.value <= SLOPES[1] and abs(intercept.value) <= INTERCEPT
    sure = GROSS_SLOPES[0] < slope.low and slope.high < GROSS_SLOPES[1]
    if close and gap <= MEAN_GAP and sure and max(-intercept.low, intercept.high) < GROSS_INTERCEPT:
        happened = "the event came" if outcomes.follow_up else "the disease was there"
        return Finding("Yes", f"they match how often {happened}")
    return Finding("Unsure", "no error is clear, but more patients could show one")


def clear_error(estimates: dict[str, Estimate]) -> str:
    """How the risks are wrong beyond chance, as far as saved figures show: "too high", or ""."""
    level = _wrong_level(estimates["calibration_intercept"])
    return level or _wrong_spread(estimates["calibration_slope"])


def _wrong_level(intercept: Estimate) -> str:
    if abs(intercept.value) > INTERCEPT and (intercept.low > 0 or intercept.high < 0):
        return "too low" if intercept.value > 0 else "too high"
    return ""


def _wrong_spread(slope: Estimate) -> str:
    if slope.value < SLOPES[0] and slope.high < 1:
        return "too extreme, the high too high and the low too low"
    if slope.value > SLOPES[1] and slope.low > 1:
        return "too cautious, the high too low and the low too high"
    return ""


def _per_cent(share: float) -> str:
    return f"{share:.0%}" if 0.1 <= share <= 0.9 else f"{share:.1%}"

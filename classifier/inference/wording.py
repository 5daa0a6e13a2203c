"""Figures of inference as text."""

from collections.abc import Mapping
from math import isnan
from typing import Any, NamedTuple

from classifier.data.cohort import Cohort
from classifier.phrases import number_text, shorten

LEVEL = 0.05


class Model(NamedTuple):
    """Words for the regression that suits a cohort."""

    ratio: str
    regression: str
    scale: str


def model_words(cohort: Cohort) -> Model:
    if cohort.follow_up:
        return Model("hazard ratio", "Cox regression", "log hazard")
    return Model("odds ratio", "logistic regression", "log odds")


def ratios_title(cohort: Cohort) -> str:
    return f"{model_words(cohort).ratio.capitalize()}s"


def auc_name(cohort: Cohort) -> str:
    """With follow-up, such as "AUC at 5 years"."""
    return f"AUC at {cohort.follow_up.text}" if cohort.follow_up else "AUC"


def weighting(cohort: Cohort) -> list[str]:
    """A sentence of methods, if there is follow-up."""
    if not cohort.follow_up:
        return []
    return [
        f"The measures are for the event within {cohort.follow_up.text}. Patients who were "
        "censored before then counted as neither ill nor well: the others stood in for them, "
        "weighted by one over their chance of being followed so long. This assumes that the "
        "length of follow-up is unrelated to the findings and to the risk."
    ]


def class_names(cohort: Cohort) -> tuple[str, ...]:
    """The classes, after their column where they say nothing alone: "Recurred: yes"."""
    names = cohort.classes.names
    if any(len(name) < 3 or name.casefold() == "true" for name in names):
        return tuple(f"{shorten(cohort.roles.label, 40)}: {name}" for name in names)
    return names


def p_text(p: float) -> str:
    """Such as "p = 0.008". Rounding never carries a value across 0.05."""
    return "p < 0.001" if p < 0.001 else f"p = {p_cell(p)}"


def p_cell(p: float) -> str:
    """A p-value in a table. Empty for NaN."""
    if isnan(p):
        return ""
    if p < 0.001:
        return "<0.001"
    if p < 0.05:
        return f"{min(p, 0.049):.3f}"
    return f"{p:.3f}" if p < 0.055 else f"{p:.2f}"


def amount_text(value: float, feature: str, units: Mapping[str, str]) -> str:
    """Such as "10 years"."""
    return f"{number_text(value, 6)} {units.get(feature, '')}".strip()


def contrast_text(term: Any, units: Mapping[str, str]) -> str:
    """What the ratio in a row of `odds_ratios` compares: "per 10 years", or "yes vs no"."""
    if term["category"]:
        return f"{term['category']} vs {term['reference']}"
    return f"per {amount_text(term['step'], term['feature'], units)}"


def ratio_text(ratio: float, low: float, high: float) -> str:
    """A ratio and its interval, with the digits that tell them apart. Empty for NaN."""
    if isnan(ratio):
        return ""
    digits = next((count for count in range(2, 6) if high - low >= 5 * 10.0**-count), 6)

    def text(value: float) -> str:
        if not 0.001 <= value < 1000:
            return "< 0.001" if value < 1 else "> 999"
        return f"{value:.{3 if value < 0.1 else digits if value < 10 else 1}f}"

    return f"{text(ratio)} ({text(low)} to {text(high)})"

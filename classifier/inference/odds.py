"""Crude and adjusted odds ratios."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from classifier.compute import Progress, unwatched
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.inference.ratios import Options, Ratios, Steps, estimate_ratios
from classifier.inference.wording import class_names
from classifier.phrases import quoted

UNLIKE_WEIGHTS = (
    "These ratios describe associations, not causes. The risk equation's weights differ, because "
    "they are shrunk towards no effect in order to predict new patients well."
)


def odds_ratios(
    cohort: Cohort,
    features: Iterable[Any] | None = None,
    *,
    steps: Steps = None,
    references: Mapping[str, Any] | None = None,
    complete_cases: bool = False,
    adjust: bool = True,
    seed: int = 0,
    progress: Progress = unwatched,
) -> pd.DataFrame:
    """The odds ratios of the disease: a row for each number, and each "column: category".

    features : those to adjust for each other; by default all
    steps : the rise that a number's ratio is for, by default 1; "auto", for all or for one,
        is a round number near half a standard deviation
    references : the category that the others are compared with
    complete_cases : leave out rows with gaps, rather than impute them
    adjust : false gives only the crude ratios

    The columns are `ratio`, `low`, `high`, `p` and the whole feature's `overall_p`; the same with
    `crude_` before them; `feature`, `category`, `reference`, `step`, the rows in which the feature
    is `recorded`, those `in_category`, and a `note`, which also says why a ratio is NaN.

    Example: `odds_ratios(cohort, ["age", "smoker"], steps={"age": 10}).loc["age", "ratio"]`
    """
    return fit_odds_ratios(
        cohort,
        features,
        steps=steps,
        references=references,
        complete_cases=complete_cases,
        adjust=adjust,
        seed=seed,
        progress=progress,
    ).table


def fit_odds_ratios(
    cohort: Cohort, features: Iterable[Any] | None = None, **options: Unpack[Options]
) -> Ratios:
    """The table of `odds_ratios`, with the method used and sentences that explain it.

    Example: `print(*fit_odds_ratios(cohort).explanations)`
    """
    if cohort.follow_up:
        raise InputError(
            "This cohort has follow-up times, and odds ratios would count a patient who left "
            "early as well. Use hazard_ratios, which takes the same arguments."
        )
    ratios = estimate_ratios(cohort, features, **options)[0]
    healthy, disease = (quoted([name]) for name in class_names(cohort))
    methods = (
        f"A ratio above 1 means higher odds of {disease} rather than {healthy}.",
        *ratios.methods,
        UNLIKE_WEIGHTS,
    )
    return replace(ratios, methods=methods)

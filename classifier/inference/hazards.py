"""Crude and adjusted hazard ratios, and the ratios that suit any cohort."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.inference import proportionality
from classifier.inference.odds import UNLIKE_WEIGHTS, fit_odds_ratios
from classifier.inference.ratios import Options, Ratios, estimate_ratios
from classifier.phrases import quoted


def hazard_ratios(
    cohort: Cohort, features: Iterable[Any] | None = None, **options: Unpack[Options]
) -> pd.DataFrame:
    """The hazard ratios of the event, by Cox regression with follow-up cut at the horizon.

    cohort : one that was made with `time=` and `horizon=`
    features, steps, references, complete_cases, adjust, seed : as for `odds_ratios`

    The table has the rows and columns of `odds_ratios` too.

    Example: `hazard_ratios(cohort, ["age", "grade"], steps={"age": 10}).loc["age", "ratio"]`
    """
    return fit_hazard_ratios(cohort, features, **options).table


def fit_hazard_ratios(
    cohort: Cohort, features: Iterable[Any] | None = None, **options: Unpack[Options]
) -> Ratios:
    """The table of `hazard_ratios`, with its method and the check of proportional hazards.

    Example: `fit_hazard_ratios(cohort).proportionality["holm_p"]`
    """
    if not (follow_up := cohort.follow_up):
        raise InputError(
            "Hazard ratios need each patient's follow-up. Make the cohort with time= and "
            "horizon=, or use odds_ratios."
        )
    ratios, regressions = estimate_ratios(cohort, features, **options)
    checks = proportionality.check_proportionality(regressions)
    events = max(
        (each.sample.count_patients(each.family.events()[0]) for each in regressions), default=0
    )
    methods = (
        f"A ratio above 1 means a higher rate of {quoted([cohort.classes.event])} among those "
        "who have not had it yet.",
        f"Follow-up was cut at {follow_up.text}, a censored patient counted for as long as they "
        "were followed, and tied times were handled by Efron's method.",
        *ratios.methods,
        *([proportionality.METHOD] if len(checks) else []),
        UNLIKE_WEIGHTS,
    )
    assumption = proportionality.verdict(checks, follow_up.text, events) if regressions else ""
    return replace(ratios, methods=methods, proportionality=checks, assumption=assumption)


def fit_ratios(
    cohort: Cohort, features: Iterable[Any] | None = None, **options: Unpack[Options]
) -> Ratios:
    """Hazard ratios for a cohort with follow-up, and otherwise odds ratios."""
    return (fit_hazard_ratios if cohort.follow_up else fit_odds_ratios)(cohort, features, **options)

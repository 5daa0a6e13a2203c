"""Which ratios a table can support, judged without a look at any association."""

from collections.abc import Mapping, Sequence

import numpy as np

from classifier.data.cohort import Cohort
from classifier.inference.collinearity import OVERLAPPING, overlaps
from classifier.inference.outcome import Outcome
from classifier.inference.regression import MOST_TERMS, count_events
from classifier.inference.sample import Sample, unit_of
from classifier.inference.terms import encode, make_terms
from classifier.phrases import counted

ENOUGH_EVENTS_A_TERM = 5


def why_not_all(cohort: Cohort) -> str:
    """Why adjusting all features for each other would say little. Empty if it is sensible."""
    if len(cohort.roles.features) > MOST_TERMS:
        return f"{len(cohort.roles.features):,} are too many for one regression"
    sample = Sample.of(cohort)
    terms = [term for term in make_terms(sample, {}) if term.scale]
    family = Outcome.of(cohort, sample).family
    events, described = count_events(sample, family, unit_of(cohort))
    if len(terms) < 2:
        return ""
    if len(terms) > (most := min(events // ENOUGH_EVENTS_A_TERM, MOST_TERMS)):
        return (
            f"{counted(events, 'patient')} {described} can support about {counted(most, 'term')} "
            f"(numbers, or categories beside the reference), and there are {len(terms):,}"
        )
    found = overlaps(terms, np.nan_to_num(encode(terms, sample), copy=False))
    repeating = {
        term.feature
        for term, (inflation, partners) in zip(terms, found, strict=True)
        if inflation > OVERLAPPING and partners
    }
    if 2 * len(repeating) > len(sample.names):
        return f"{len(repeating)} of the {len(sample.names)} largely repeat what the others say"
    return ""


def applicable(
    cohort: Cohort,
    features: Sequence[str],
    steps: Mapping[str, float],
    references: Mapping[str, str],
    complete_cases: bool,
) -> tuple[dict[str, float], dict[str, str]]:
    """Those of the steps and references that suit these features, as their columns now are."""
    if not (steps or references):
        return {}, {}
    sample = Sample.of(cohort, features)
    terms = make_terms(sample.only_rows(sample.complete) if complete_cases else sample, {})
    numbers = {term.feature for term in terms if term.level is None}
    categories = {
        (term.feature, category)
        for term in terms
        if term.level is not None
        for category in (term.category, term.reference)
    }
    return (
        {name: step for name, step in steps.items() if name in numbers},
        dict(pair for pair in references.items() if pair in categories),
    )

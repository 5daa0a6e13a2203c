"""A study's patients and columns, in prose fit for a paper."""

from dataclasses import replace

from classifier.data.codes import describe_codes
from classifier.data.cohort import Cohort
from classifier.data.imputation import DRAWS
from classifier.data.population import outside
from classifier.data.summary import missing_shares
from classifier.phrases import counted, quoted

_AVERAGED = (
    f"the risk is averaged over {DRAWS} draws of the missing values, given the known ones, from a "
    "Gaussian copula fitted to the training rows"
)


def participants(cohort: Cohort, notes: list[str]) -> list[str]:
    rows, columns = cohort.table.shape
    return [
        f"The table had {counted(rows, 'row')} and {counted(columns, 'column')}. "
        f"{replace(cohort, set_aside=set_aside(cohort)).describe()}",
        *notes,
    ]


def set_aside(cohort: Cohort) -> dict[str, int]:
    """Why rows were left out, without the IDs by which patients may have been picked."""
    roles = cohort.as_filed.roles
    named = [quoted([name]) for name in (roles.patient_id, *(roles.other_ids or ())) if name]
    reasons = {}
    for reason, count in cohort.set_aside.items():
        column = next((name for name in named if reason.startswith(f"{name} is ")), None)
        reasons[f"{column} is not among those chosen" if column else reason] = count
    return {reason: count for reason, count in reasons.items() if count}


def outcome(cohort: Cohort) -> str:
    label, names = quoted([cohort.roles.label]), cohort.classes.names
    if horizon := cohort.roles.horizon:
        return (
            f"The outcome was {quoted(cohort.classes.members[1])} in {label} within "
            f"{horizon.text}. Patients whose follow-up ended sooner without it were censored."
        )
    if cohort.classes.two_groups:
        return f"The outcome was {quoted(names[1:])} in {label}, as against {quoted(names[:1])}."
    return f"The outcome was {label}, with {len(names)} classes: {quoted(names, len(names))}."


def predictors(cohort: Cohort) -> list[str]:
    roles = cohort.roles
    sentences = [
        f"The models used {counted(len(roles.features), 'predictor')}: "
        f"{quoted(roles.features, 40)}."
    ]
    if cohort.candidates:
        sentences.append(
            f"They were selected from {len(cohort.candidates.roles.features):,} candidates, "
            "without the test rows."
        )
    if roles.categorical:
        sentences.append(f"Treated as categories: {quoted(roles.categorical, 40)}.")
    left_out = cohort.unnarrowed.left_out
    for reason in dict.fromkeys(left_out.values()):
        names = [name for name, why in left_out.items() if why == reason]
        sentences.append(f"Excluded ({reason}): {quoted(names, 30)}.")
    for name, reason in cohort.overruled.items():
        sentences.append(
            f"{quoted([name])} {reason}. Such a column is excluded by default, but the authors "
            "chose to use it: unless it is known before the diagnosis, the results overstate "
            "how well the models would do."
        )
    return sentences


def preparation(cohort: Cohort) -> list[str]:
    roles, gaps = cohort.roles, missing_shares(cohort)
    sentences = []
    for rule, meaning in (("number", "the number that they contain"), ("missing", "missing")):
        if names := [name for name, chosen in roles.odd_cells.items() if chosen == rule]:
            sentences.append(
                f"Cells with text among the numbers of {quoted(names, 30)} counted as {meaning}."
            )
    if roles.zero_is_missing:
        sentences.append(f"Zeros in {quoted(roles.zero_is_missing, 30)} counted as missing.")
    codes = {name: each for name, each in roles.missing_codes.items() if name in cohort.features}
    if any(codes.values()):
        sentences.append(f"Codes counted as missing: {describe_codes(codes, 30)}.")
    if kept := [name for name, each in codes.items() if not each]:
        sentences.append(f"By choice, no value of {quoted(kept, 30)} counted as a missing code.")
    for name, (low, high) in roles.valid_ranges.items():
        sentences.append(f"Values of {quoted([name])} {outside(low, high)} counted as missing.")
    if gaps.empty:
        return [
            *sentences,
            f"No predictor had a missing value. For a new patient who has one, {_AVERAGED}.",
        ]
    where = f"{len(gaps):,} predictors, most often in" if len(gaps) > 1 else "one predictor,"
    training = (
        "the midpoint vote skipped gaps, logistic regression took the training median, and the "
        "other models took"
        if cohort.classes.two_groups
        else "each gap took"
    )
    return [
        *sentences,
        f"Values were missing in {where} {quoted(gaps.index[:1])} ({gaps.iloc[0]:.1%}). No row "
        "with any predictor was excluded for that. "
        f"In prediction, {_AVERAGED}. In training, {training} a random draw from the "
        "same copula.",
    ]

"""A study's patients and columns, in prose fit for a paper."""

from classifier.data.codes import describe_codes
from classifier.data.cohort import Cohort
from classifier.data.population import outside
from classifier.data.summary import missing_shares
from classifier.phrases import counted, quoted


def participants(cohort: Cohort, notes: list[str]) -> list[str]:
    rows, columns = cohort.table.shape
    return [
        f"The table had {counted(rows, 'row')} and {counted(columns, 'column')}. "
        f"{cohort.describe()}",
        *notes,
    ]


def predictors(cohort: Cohort) -> list[str]:
    roles = cohort.roles
    sentences = [
        f"The models used {counted(len(roles.features), 'predictor')}: "
        f"{quoted(roles.features, 60)}."
    ]
    if cohort.selected_from:
        sentences.append(
            f"They were selected from {len(cohort.selected_from.features):,} candidates by "
            "recursive feature elimination, without the test rows."
        )
    if roles.categorical:
        sentences.append(f"Treated as categories: {quoted(roles.categorical, 60)}.")
    for reason in dict.fromkeys(cohort.left_out.values()):
        names = [name for name, why in cohort.left_out.items() if why == reason]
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
    for rule, outcome in (("number", "the number that they contain"), ("missing", "missing")):
        if names := [name for name, chosen in roles.odd_cells.items() if chosen == rule]:
            sentences.append(
                f"Cells with text among the numbers of {quoted(names, 30)} counted as {outcome}."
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
        return [*sentences, "No predictor had a missing value."]
    return [
        *sentences,
        f"Values were missing in {counted(len(gaps), 'predictor')}, most often in "
        f"{quoted(gaps.index[:1])} ({gaps.iloc[0]:.1%}). No row with any predictor was excluded "
        "for that. Each "
        "model's risk was averaged over the values that the missing ones could have had, given "
        "the known ones. For training, a missing number counted as the training median.",
    ]

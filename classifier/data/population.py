"""Which rows of a table are in the study, with their diagnoses and who they are."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from classifier.data.arrays import Integers, Mask
from classifier.data.cells import distinct_texts, match_key
from classifier.data.classes import Classes, among, recorded_classes, require_two
from classifier.data.codes import as_numbers
from classifier.data.follow_up import FollowUp
from classifier.data.identity import person_codes
from classifier.data.roles import Roles, Rules
from classifier.errors import InputError
from classifier.phrases import number_text, quoted


@dataclass(frozen=True, eq=False, repr=False)
class Population:
    """All that a cohort is before it has features. `eligible` rows are included and diagnosed."""

    classes: Classes
    labels: Integers
    patients: Integers
    eligible: Mask
    set_aside: dict[str, int]
    follow_up: FollowUp | None = None

    @classmethod
    def of(cls, table: pd.DataFrame, roles: Roles) -> "Population":
        column = table[roles.label]
        eligible, set_aside = included_rows(table, roles)
        recorded = recorded_classes(column).index.tolist()
        present = (
            recorded if eligible.all() else among(recorded, column[eligible].dropna().unique())
        )
        values = [value for value in present if not among([value], roles.no_diagnosis)]
        others = [value for value in recorded if value not in values]
        require_two(roles.label, values, others)
        classes = Classes.of(values, roles.positive, others)
        if roles.horizon:
            classes = classes.by_horizon(roles.label, roles.horizon.text)
        follow_up = roles.follow_up(table, classes, eligible)
        labels = follow_up.labels if follow_up else classes.encode(column)
        blank = column.isna().to_numpy()
        for reason, unwanted in {
            "no diagnosis is recorded": blank,
            f"{quoted(roles.no_diagnosis)} counted as no diagnosis": (labels < 0) & ~blank,
        }.items():
            if count := int((eligible & unwanted).sum()):
                set_aside[reason] = count
        patients = person_codes(table, roles)
        return cls(classes, labels, patients, eligible & (labels >= 0), set_aside, follow_up)


def included_rows(table: pd.DataFrame, rules: Rules) -> tuple[Mask, dict[str, int]]:
    """Which rows meet `include` and `include_ranges`, and how many each condition left out."""
    conditions = {}
    for name, wanted in rules.include.items():
        codes, texts = distinct_texts(table[name])
        keys = {match_key(value) for value in wanted}
        meets = np.array([match_key(text) in keys for text in [*texts, ""]])[codes]
        shown = quoted([value or "(empty)" for value in wanted], 30)
        conditions[f"{quoted([name])} is not among {shown}"] = meets
    for name, (low, high) in rules.include_ranges.items():
        values = as_numbers(table[name])
        known = ~np.isin(values, rules.missing_codes.get(name, ()))
        meets = known & (values >= low) & (values <= high)
        conditions[f"{quoted([name])} is missing or {outside(low, high)}"] = meets
    included, counts = np.ones(len(table), bool), {}
    for reason, meets in conditions.items():
        counts[reason] = int((included & ~meets).sum())
        included &= meets
        if not included.any():
            raise InputError(f"No patient is left: in every row, {reason}. Include more patients.")
    return included, counts


def outside(low: float, high: float) -> str:
    """What lies beyond a range, whose ends may be open: "under 18", or "outside 18 to 65"."""
    if high > 1e300:
        return f"under {number_text(low)}"
    if low < -1e300:
        return f"over {number_text(high)}"
    return f"outside {number_text(low)} to {number_text(high)}"

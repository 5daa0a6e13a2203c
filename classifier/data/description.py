"""A cohort's roles, in sentences."""

from typing import TYPE_CHECKING

import numpy as np

from classifier.data.suggest import MAX_CLASSES
from classifier.phrases import counted, quoted

if TYPE_CHECKING:
    from classifier.data.cohort import Cohort


def describe(cohort: "Cohort") -> str:
    sentences = _follow_up(cohort) or _diagnosis(cohort)
    if cohort.roles.patient_id:
        sentences.append(_patients(cohort))
    sentences += [
        f"{reason[0].upper()}{reason[1:]} in {counted(count, 'row')}, left out of training "
        "and testing."
        for reason, count in cohort.set_aside.items()
    ]
    return " ".join(sentences)


def censoring_means(values: tuple[str, ...]) -> str:
    """What it does to the risk if follow-up ends at a third outcome."""
    return (
        f"Follow-up ends at {quoted(values)}, so the risk is the one that patients would have if "
        "that never came first. If it rules the event out, as another cause of death does, fewer "
        "patients will really have the event than the risk says."
    )


def _follow_up(cohort: "Cohort") -> list[str]:
    follow_up, horizon, rows = cohort.follow_up, cohort.roles.horizon, cohort.usable
    if not (follow_up and horizon):
        return []
    free, events, censored = follow_up.counts(rows)
    sentences = [
        f"The outcome is {cohort.classes.names[1]}, from {quoted([cohort.roles.label])} and the "
        f"follow-up in {quoted(horizon.columns)}.",
        f"Of {len(rows):,}, {events:,} had the event by then, {free:,} were event-free and "
        f"{censored:,} {'was' if censored == 1 else 'were'} censored (their follow-up ended "
        "sooner, without it).",
        f"The Kaplan-Meier risk is {follow_up.risk(rows):.1%}.",
    ]
    if horizon.censored:
        sentences.append(censoring_means(horizon.censored))
    return sentences


def _diagnosis(cohort: "Cohort") -> list[str]:
    sizes, classes = cohort.class_sizes(), cohort.classes
    if classes.two_groups:
        groups = f"{sizes.iloc[1]:,} of {sizes.sum():,} are {sizes.index[1]}, taken as the disease"
    else:
        groups = f"its {len(sizes)} classes are kept apart, in {counted(sizes.sum(), 'row')}"
    sentences = [f"The diagnosis is in {quoted([cohort.roles.label])}: {groups}."]
    if classes.two_groups and len(healthy := classes.members[0]) > 1:
        sentences.append(f"{quoted(healthy, MAX_CLASSES)} count as without the disease.")
    return sentences


def _patients(cohort: "Cohort") -> str:
    roles, rows = cohort.roles, cohort.usable
    parts = [f"Patients are identified by {quoted([roles.patient_id])}"]
    if roles.visit_in_id:
        parts.append(f"without its {roles.visit_in_id}")
    if roles.fill_ids:
        parts.append("which also holds for the rows below it that have none")
    if roles.other_ids:
        parts.append(f"and by {quoted(roles.other_ids)}")
    people = int(np.count_nonzero(np.bincount(cohort.patients[rows])))
    if people < len(rows):
        return f"{', '.join(parts)}: {counted(people, 'patient')} in {len(rows):,} rows."
    return f"{', '.join(parts)}."

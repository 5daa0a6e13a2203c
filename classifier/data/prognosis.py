"""Settling the follow-up: its columns, a horizon that it supports, and third outcomes."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from classifier.data import dates, events, survival, vocabulary
from classifier.data.classes import among
from classifier.data.codes import as_numbers
from classifier.data.columns import SAMPLE_ROWS, Kind
from classifier.data.diagnosis import Diagnosis
from classifier.data.follow_up import FollowUp, Horizon, span_text, unit_named
from classifier.data.leaks import FOLLOW_UP, find_leaks
from classifier.data.population import Population
from classifier.data.questions import Question
from classifier.data.roles import Roles
from classifier.errors import InputError
from classifier.phrases import counted, quoted

if TYPE_CHECKING:
    from classifier.data.column_choices import ColumnChoices

LEAST_PATIENTS = 5  # with the event by the horizon, and followed to it without
LEAST_FOLLOWED = 0.1  # so that no patient stands for more than ten

_CUSTOMARY = {
    "years": (0.25, 0.5, 1, 2, 3, 5),
    "months": (1, 3, 6, 12, 24, 36, 60),
    "weeks": (1, 2, 4, 12, 26, 52, 104, 156, 260),
    "days": (7, 14, 30, 60, 90, 180, 365, 730, 1095, 1825),
    "": (1, 2, 3, 5, 12, 24, 30, 60, 90, 180, 365, 730, 1095, 1825),
}
_BIRTH = re.compile(r"birth|\bdob\b|\bborn\b|geburt|nacimiento|naissance")
_END = re.compile(r"\b(end|last|stop|exit|follow\w*|fu|censor\w*|contact|seen|ende|letzte\w*)\b")


def with_censoring(choices: "ColumnChoices", diagnosis: Diagnosis) -> "ColumnChoices":
    """The choices as the diagnosis needs them: with follow-up, the lost have an outcome too."""
    lost = filter(events.names_loss, diagnosis.counts.index)
    negative = (*(choices.negative or ()), *choices.censored, *lost)
    positive = choices.positive or diagnosis.positive or None
    return replace(choices, positive=positive, negative=negative)


def settle_horizon(
    table: pd.DataFrame,
    kinds: dict[str, Kind],
    choices: "ColumnChoices",
    diagnosis: Diagnosis,
    roles: Roles,
) -> tuple[Horizon | None, list[Question]]:
    """The horizon if there is one, and the open questions about the outcome, `diagnosis`'s too."""
    asked = diagnosis.questions
    if not diagnosis.positive or any(each.argument == "label" for each in asked):
        return None, asked
    columns = find_time(table, kinds, roles) if choices.time is None else choices.time
    if not columns:
        return None, asked
    horizon, questions = _unchecked(table, kinds, replace(choices, time=columns), diagnosis)
    settled = choices.time and choices.horizon
    why = "" if choices.time else f"The table has follow-up in {quoted(columns)}. "
    suggested, how = None, "Give horizon."
    try:
        if all(each.argument != "day_first" for each in questions):
            population = Population.of(table, replace(roles, horizon=horizon))
            assert population.follow_up
            follow_up = population.follow_up.take(population.eligible)
            if settled and (obstacle := why_unsupported(follow_up)):
                settled, why = False, f"{obstacle} "
            if not settled:
                suggested = suggest_horizon(follow_up)
                supported = span_text(suggested, horizon.unit)
                how = f"The follow-up supports {supported}: give horizon={suggested:g}."
    except InputError as error:
        if choices.time:
            raise
        why += f"{error} "  # it was only a guess, and the user may have no use for it
    if not settled:
        questions.insert(
            0, Question("horizon", f"{why}Risk within how long?", how, columns, suggested)
        )
    return horizon, questions


def _unchecked(
    table: pd.DataFrame, kinds: dict[str, Kind], choices: "ColumnChoices", diagnosis: Diagnosis
) -> tuple[Horizon, list[Question]]:
    """The horizon, before the times are read."""
    columns, day_first, questions = choices.time or (), None, []
    if taken := {diagnosis.label, choices.current_test}.intersection(columns):
        raise InputError(f"{quoted(taken)} has another role. Choose another follow-up column.")
    if len(columns) == 1 and kinds[columns[0]] == Kind.DATE:
        raise InputError(
            f"{quoted(columns)} holds dates or clock times. Give both a start and an end date, or "
            "the follow-up as plain numbers."
        )
    if len(columns) == 2:
        shown, unclear = dates.shown_order(*(table[name] for name in columns))
        day_first = choices.day_first if shown is None else shown
        if day_first is None and unclear:
            text = f"In dates such as {quoted([unclear])}, does the day or the month come first?"
            questions.append(Question("day_first", text, "Set day_first to True or False."))
    others = diagnosis.counts[list(diagnosis.negative)].sort_values(ascending=False, kind="stable")
    stated = among(others.index, choices.censored)
    third = events.third_values(sorted(others.index, key=lambda value: value in stated))
    if unstated := tuple(value for value in third if value not in stated):
        text = (
            f"{quoted([diagnosis.label])} also holds {quoted(unstated)}. Does that count as the "
            "event, or does follow-up just end there?"
        )
        how = "Add it to positive, or list it as censored."
        questions.append(Question("censored", text, how, unstated))
    unit = choices.time_unit or usual_unit(columns)
    return Horizon(choices.horizon or 1.0, unit, columns, day_first, third), questions


def usual_unit(columns: tuple[str, ...]) -> str:
    """Years between dates, and otherwise what the column's name says, if anything."""
    return "years" if len(columns) == 2 else unit_named(columns[0])


def why_unsupported(follow_up: FollowUp) -> str | None:
    """Why the follow-up cannot tell the risk within its horizon."""
    free, cases, _ = follow_up.counts()
    if cases < LEAST_PATIENTS:
        return f"Within {follow_up.text} there would be {counted(cases, 'event')}, too few."
    if free < LEAST_PATIENTS or _followed(follow_up) < LEAST_FOLLOWED:
        longest = span_text(float(f"{follow_up.times.max():.3g}"), follow_up.unit)
        return (
            f"Too few were followed for {follow_up.text} without the event: {free:,} of "
            f"{counted(len(follow_up.times), 'patient')}. The longest follow-up is {longest}."
        )
    return None


def suggest_horizon(follow_up: FollowUp) -> float:
    """The longest customary horizon, up to five years, that half the follow-up reaches."""
    middling = np.quantile(follow_up.times, np.linspace(0.05, 0.95, 19))
    for lengths in (_CUSTOMARY[follow_up.unit], [float(f"{time:.2g}") for time in middling]):
        tried = (replace(follow_up, horizon=float(length)) for length in lengths if length > 0)
        if supported := [each for each in tried if not why_unsupported(each)]:
            ample = [each for each in supported if _followed(each) >= 0.5 and each.risk() <= 0.75]
            return (ample[-1] if ample else supported[0]).horizon
    raise InputError(
        f"With {counted(int(follow_up.events.sum()), 'event')} among "
        f"{counted(len(follow_up.times), 'patient')}, the follow-up supports no horizon. It takes "
        f"{LEAST_PATIENTS} events, and {LEAST_PATIENTS} patients who were followed for longer. "
        "Check the follow-up column and which class is the event, or add patients."
    )


def _followed(follow_up: FollowUp) -> float:
    return survival.still_followed(*follow_up.recorded(), np.array([follow_up.horizon]))[0]


def find_time(table: pd.DataFrame, kinds: dict[str, Kind], roles: Roles) -> tuple[str, ...]:
    """The likeliest follow-up time, or else a start and an end date; or nothing."""
    named = {name: kind for name, kind in kinds.items() if vocabulary.follow_up_likeness(name)}
    if named:
        roles = replace(roles, features=())
        leaks = find_leaks(table[list(named)], named, roles, Population.of(table, roles))
        if times := [
            name for name, why in leaks.items() if why == FOLLOW_UP and name != roles.current_test
        ]:
            return (max(times, key=lambda name: _likeness(name, roles.label)),)
    days = [name for name in kinds if kinds[name] == Kind.DATE and name != roles.label]
    days = [name for name in days if not _BIRTH.search(vocabulary.words(name))]
    ends = [name for name in days if _END.search(vocabulary.words(name))]
    if len(days) < 2 or not (
        ends or any(map(vocabulary.names_event, [roles.label, *roles.positive]))
    ):
        return ()
    sample = table[days[:20]].iloc[:: len(table) // SAMPLE_ROWS + 1]
    read = {name: dates.read_dates(sample[name], True) for name in sample}
    full = [name for name, each in read.items() if each.notna().mean() > 0.3]
    full.sort(key=lambda name: (name in ends, read[name].median()))
    return (str(full[0]), str(full[-1])) if len(full) > 1 else ()


def _likeness(name: str, label: str) -> tuple[int, int]:
    """Of "OS_MONTHS" and "DFS_MONTHS", the one that goes with "OS_STATUS"."""
    shared = set(vocabulary.words(name).split()) & set(vocabulary.words(label).split())
    return len(shared), vocabulary.follow_up_likeness(name)


def screen(
    table: pd.DataFrame, kinds: dict[str, Kind], roles: Roles, population: Population
) -> dict[str, str]:
    """The leaks. With follow-up they are judged by the event, whenever it came, and by its time."""
    follow_up = population.follow_up
    if not (follow_up and roles.horizon):
        return find_leaks(table, kinds, roles, population)
    ever = replace(population, labels=np.where(population.labels < 0, -1, follow_up.events))
    leaks = find_leaks(table, kinds, roles, ever)
    # The follow-up is known now, so a vague name such as "months ill" no longer suggests it.
    leaks = {
        name: why
        for name, why in leaks.items()
        if why != FOLLOW_UP or vocabulary.follow_up_likeness(name) > 1
    }
    rows = np.flatnonzero(population.eligible)
    rows = rows[:: len(rows) // 500 + 1]
    numbers = [name for name, kind in kinds.items() if kind == Kind.NUMBER and name != roles.label]
    sample = table[numbers].take(rows)
    if any(dtype.kind not in "biuf" for dtype in sample.dtypes):
        sample = sample.apply(as_numbers)
    copies = _in_step(sample.to_numpy(float, na_value=np.nan), follow_up.times[rows])
    leaks = dict.fromkeys(sample.columns[copies], FOLLOW_UP) | leaks
    return {name: why for name, why in leaks.items() if name not in roles.horizon.columns}


def _in_step(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Which columns are the time over again, as in another unit."""
    ranks = pd.DataFrame(np.column_stack([times, values])).rank(pct=True).fillna(0.5).to_numpy()
    ranks = ranks - ranks.mean(axis=0)
    ranks /= np.linalg.norm(ranks, axis=0).clip(min=1e-12)
    return (ranks[:, 0] @ ranks[:, 1:] > 0.95) & (len(times) >= 20)

"""How long each patient was followed, and whether the event came within the horizon."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classifier.data import dates, survival, vocabulary
from classifier.data.arrays import Floats, Integers, Mask
from classifier.data.codes import as_numbers
from classifier.data.columns import odd_cells
from classifier.errors import InputError
from classifier.phrases import listed, number_text, quoted

UNITS = tuple(dates.DAYS_IN)
EVENT_FREE, EVENT, CENSORED = range(3)

_UNIT_WORDS = {
    "years": r"years?|yrs?|jahren?|años|ans",
    "months": r"months?|mos?|mths?|monaten?|meses|mois",
    "weeks": r"weeks?|wks?|wochen|semanas|semaines",
    "days": r"days?|tagen?|d[ií]as|jours",
}


@dataclass(frozen=True)
class Horizon:
    """The time within which the risk is told, and where the table has the follow-up.

    length : in `unit`, which is one of `UNITS`, or empty where nobody has said
    columns : the follow-up time, or the start and the end date
    day_first : whether 03/04/2020 is in April; None where no date has called for it
    censored : the outcome's third values, at which follow-up ends without the event
    """

    length: float
    unit: str
    columns: tuple[str, ...]
    day_first: bool | None = None
    censored: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """Such as "5 years"."""
        return span_text(self.length, self.unit)


@dataclass(frozen=True, eq=False, repr=False)
class FollowUp:
    """By row, the time at which follow-up ended, and whether an event ended it.

    `events` also holds those after the `horizon`. A row without an outcome has the time NaN.
    `rows` are positions or a mask, and all rows if left out. `unit` is for wording.
    """

    times: Floats
    events: Mask
    horizon: float
    unit: str = ""

    def __repr__(self) -> str:
        return f"<FollowUp: {self.tally()}>"

    @property
    def text(self) -> str:
        """The horizon in words."""
        return span_text(self.horizon, self.unit)

    @cached_property
    def labels(self) -> Integers:
        """1 for an event by the horizon, -1 without an outcome, and otherwise 0."""
        return np.where(np.isnan(self.times), -1, self.events & (self.times <= self.horizon))

    @cached_property
    def known(self) -> Mask:
        """Who had the event by the horizon, or was followed to it."""
        return self.events | (self.times >= self.horizon)

    @cached_property
    def states(self) -> Integers:
        """`labels`, with CENSORED for those whose follow-up ended too early to tell."""
        return np.where(self.known | (self.labels < 0), self.labels, CENSORED)

    def take(self, rows: Any) -> "FollowUp":
        return FollowUp(self.times[rows], self.events[rows], self.horizon, self.unit)

    def counts(self, rows: Any = slice(None)) -> Integers:
        """The numbers of the event-free, of events, and of the censored."""
        return np.bincount(self.states[rows] + 1, minlength=4)[1:]

    def tally(self, rows: Any = slice(None)) -> str:
        free, events, censored = self.counts(rows)
        return f"{events:,} with the event, {free:,} event-free and {censored:,} censored"

    def weights(self, rows: Any = slice(None)) -> Floats:
        """For each of `rows`, how many of them it stands for: 0 if it is not `known`.

        That is one over the chance of being followed so long, as these rows alone show it.
        """
        part = self.take(rows)
        until = np.minimum(part.times[part.known], self.horizon)
        weights = np.zeros(len(part.times))
        weights[part.known] = 1 / survival.still_followed(*part.recorded(), until)
        return weights

    def risk(self, rows: Any = slice(None)) -> float:
        """The Kaplan-Meier risk by the horizon, or by the end of follow-up if that is sooner."""
        times, events = self.take(rows).recorded()
        until = np.array([min(self.horizon, times.max(initial=0))])
        return float(1 - survival.kaplan_meier(times, events, until).survival[0])

    def curve(self, grid: Floats) -> survival.Curve:
        return survival.kaplan_meier(*self.recorded(), grid)

    def recorded(self) -> tuple[Floats, Mask]:
        """The times and events of the rows that have an outcome."""
        present = ~np.isnan(self.times)
        return self.times[present], self.events[present]


def span_text(length: float, unit: str) -> str:
    unit = unit or "time units"
    return f"{number_text(length, 6)} {unit.removesuffix('s') if length == 1 else unit}"


def unit_named(text: str) -> str:
    """The unit that a column's name or a word gives, if it gives just one."""
    words = vocabulary.words(text).split()
    found = [u for u, form in _UNIT_WORDS.items() if any(re.fullmatch(form, w) for w in words)]
    return found[0] if len(found) == 1 else ""


def read_follow_up(
    table: pd.DataFrame,
    horizon: Horizon,
    outcomes: Integers,
    codes: Sequence[float] = (),
    needed: Mask | None = None,
) -> FollowUp:
    """Refuses a bad time in any row that has an outcome (1, 0, or else -1) and is `needed`.

    codes : the numbers that stand for a missing time
    """
    if absent := [name for name in horizon.columns if name not in table]:
        raise InputError(
            f"The table has no column {quoted(absent)}. The risk within {horizon.text} can only "
            "be checked against each patient's follow-up. Add it."
        )
    columns = [table[name] for name in horizon.columns]
    dated = len(columns) == 2
    times, faults = _from_dates(columns, horizon) if dated else _from_numbers(columns[0], codes)
    wanted = (outcomes >= 0) if needed is None else (outcomes >= 0) & needed
    found = [
        f"{fault} in {rows_text(rows & wanted)}."
        for fault, rows in faults.items()
        if (rows & wanted).any()
    ]
    if found:
        raise InputError(
            f"{' '.join(found)} Correct this in the file, or empty the outcome in such a row to "
            "leave it out."
        )
    sound = (outcomes >= 0) & ~np.any(list(faults.values()), axis=0)
    times = np.where(sound, times, np.nan)
    return FollowUp(times, sound & (outcomes == 1), float(horizon.length), horizon.unit)


def rows_text(rows: Mask, most: int = 5) -> str:
    """As in: patient rows 3, 8 and 12."""
    places = np.flatnonzero(rows)
    texts = [f"{place + 1}" for place in places[:most]]
    if len(places) > most:
        texts.append(f"{len(places) - most:,} more")
    return f"patient {'row' if len(places) == 1 else 'rows'} {listed(texts)}"


def _from_numbers(column: pd.Series, codes: Sequence[float]) -> tuple[Floats, dict[str, Mask]]:
    name, times, blank = quoted([column.name]), as_numbers(column), column.isna().to_numpy()
    unread = ~np.isfinite(times) & ~blank
    if column.dtype.kind not in "biuf":  # ">60" or "3 weeks" is not its number
        unread[odd_cells(column.reset_index(drop=True)).index] = True
    coded = np.isin(times, codes)
    return times, {
        f"The follow-up time {name} is missing": blank,
        f"{name} holds {quoted(column[coded].unique())}, a code for a missing time,": coded,
        f"{name} holds {quoted(column[unread].unique(), 2)}, not a plain number,": unread,
        f"The follow-up time {name} is negative": (times < 0) & ~coded & ~unread,
    }


def _from_dates(columns: list[pd.Series], horizon: Horizon) -> tuple[Floats, dict[str, Mask]]:
    shown, unclear = dates.shown_order(*columns)
    day_first = horizon.day_first if shown is None else shown
    if day_first is None and unclear:
        raise InputError(
            f"In {quoted(horizon.columns)}, {quoted([unclear])} may have the day or the month "
            "first. Write the dates with the year first, as in 2024-01-31."
        )
    days, faults = [dates.read_dates(column, bool(day_first)) for column in columns], {}
    for column, read in zip(columns, days, strict=True):
        name, blank = quoted([column.name]), column.isna().to_numpy()
        unread = read.isna().to_numpy() & ~blank
        faults[f"The date {name} is missing"] = blank
        example = quoted(column[unread].unique(), 2)
        faults[f"{name} holds {example}, not a full date like the others,"] = unread
    times = dates.time_between(days[0], days[1], horizon.unit)
    start, end = (quoted([name]) for name in horizon.columns)
    return times, faults | {f"The end {end} lies before the start {start}": times < 0}

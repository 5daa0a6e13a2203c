"""Choosing the follow-up and the horizon, and seeing the Kaplan-Meier curve."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st

from classifier.data import prognosis, vocabulary
from classifier.data.cohort import Cohort
from classifier.data.columns import Kind
from classifier.data.description import censoring_means
from classifier.data.diagnosis import Diagnosis
from classifier.data.follow_up import UNITS
from classifier.data.questions import Question
from classifier.phrases import quoted
from classifier.study.source import Source
from classifier.ui import show, widgets
from classifier.ui.workspace import Workspace
from classifier.views import survival

ARGUMENTS = ("horizon", "day_first", "censored")
TAB = "Kaplan-Meier curve"
_MEASURED = ("not chosen", "not selected", "today's test")
_LENGTH: dict[str, Any] = {"min_value": 0.0, "step": 1.0, "format": "%g"}


def answer(space: Workspace, source: Source, diagnosis: Diagnosis, question: Question) -> None:
    """The inputs for a question about one of `ARGUMENTS`."""
    store = partial(space.change, "columns", label=diagnosis.label)
    if question.argument == "horizon":
        _ask_for_horizon(space, source, question)
    elif question.argument == "day_first":
        with st.container(horizontal=True):
            st.button("The day comes first", on_click=partial(store, day_first=True))
            st.button("The month comes first", on_click=partial(store, day_first=False))
    else:
        values = question.columns
        censor = partial(store, censored=(*space.columns.censored, *values))
        count = partial(store, positive=(*(diagnosis.positive or ()), *values))
        with st.container(horizontal=True):
            st.button("Follow-up ends there (censored)", on_click=censor)
            st.button("It counts as the event too", on_click=count)
        show.note(f"If you censor: {censoring_means(values)}")


def choose(space: Workspace, source: Source, questions: tuple[Question, ...]) -> None:
    """The follow-up in force, unless it stands above as a question."""
    choices = space.columns
    if not choices.time or any(each.argument == "horizon" for each in questions):
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_columns(space, source, choices.time)
        key = f"horizon {choices.horizon}"
        st.number_input(
            "Risk within",
            value=choices.horizon,
            key=key,
            on_change=lambda: space.change("columns", horizon=st.session_state[key] or None),
            **_LENGTH,
        )
        _choose_unit(space, choices.time)
        if choices.day_first is not None and len(choices.time) == 2:
            widgets.field(st.checkbox, "Day before month", "columns", "day_first")
        st.button("Do not use follow-up", on_click=_do_without, args=(space,), type="tertiary")
    _offer_to_leave_out(space, source, choices.time)


def offer(space: Workspace, source: Source, cohort: Cohort) -> None:
    """A way to a follow-up that was declined or not found, where the table may well have one."""
    if cohort.follow_up or not cohort.classes.two_groups:
        return
    declined = space.columns.time == ()
    if not (
        declined or any(map(vocabulary.names_event, [cohort.roles.label, *cohort.classes.names]))
    ):
        return
    if box := widgets.folded("Follow-up time"):
        with box:
            show.note(
                "Everyone without the event now counts as free of it, however briefly they were "
                "followed. With each patient's follow-up, the risk is for a time that you choose."
            )
            _choose_columns(space, source, ())


def show_curves(cohort: Cohort) -> None:
    unused = [name for name, why in cohort.left_out.items() if why in _MEASURED]
    grouping = filter(None, [cohort.roles.group])
    name = widgets.noted(
        st.selectbox,
        "Compare by",
        None,
        options=[*cohort.roles.features, *grouping, *unused],
        index=None,
        placeholder="Nothing: all patients together",
    )
    show.blocks(show.derived("kaplan-meier", survival.cohort_curves, cohort, name), "kaplan-meier")


def _ask_for_horizon(space: Workspace, source: Source, question: Question) -> None:
    columns = question.columns
    key = f"horizon {columns} {question.suggested}"

    def confirm() -> None:
        space.change("columns", time=columns, horizon=st.session_state[key] or None)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        _choose_columns(space, source, columns)
        st.number_input("Risk within", value=question.suggested, key=key, **_LENGTH)
        unit = _choose_unit(space, columns)
    with st.container(horizontal=True):
        st.button("Use this time", on_click=confirm, type="primary", disabled=not unit)
        st.button("Everyone was followed long enough", on_click=_do_without, args=(space,))
    unknown = "" if unit else f"First choose the unit of {quoted(columns)}. "
    suggested = (
        "The time offered is one that the follow-up supports. " if question.suggested else ""
    )
    show.note(
        f"{unknown}{suggested}Patients who were followed for less then count for as long as they "
        "were seen. With “long enough”, all of them count as free of the event."
    )
    _offer_to_leave_out(space, source, columns)


def _choose_columns(space: Workspace, source: Source, columns: tuple[str, ...]) -> None:
    """One column of times, or else a start and an end."""
    kinds = source.kinds
    dated = [name for name in kinds if kinds[name] == Kind.DATE or name in columns[1:]]
    timed = [name for name in kinds if kinds[name] in (Kind.NUMBER, Kind.MIXED)]
    options = [*timed, *(dated if len(dated) > 1 else ()), *columns]

    def store(*chosen: str) -> None:
        if len(chosen) == 1 and chosen[0] in dated:
            starts = [name for name in (*columns[:-1], *dated) if name != chosen[0]]
            chosen = (starts[0], chosen[0])
        space.change("columns", time=chosen, horizon=None, time_unit=None, day_first=None)

    if len(columns) == 2:
        _select(
            "Start of follow-up",
            columns[0],
            lambda name: store(name, columns[1]),
            [name for name in (*dated, columns[0]) if name != columns[1]],
        )
    _select(
        "End of follow-up" if len(columns) == 2 else "Follow-up time, or its end date",
        columns[-1] if columns else None,
        store,
        [name for name in options if name != space.columns.label and name not in columns[:-1]],
        help="Until the event, or else until the patient was last known to be without it.",
    )


def _choose_unit(space: Workspace, columns: tuple[str, ...]) -> str | None:
    def store(unit: str) -> None:
        # Between dates, another unit would make the same number another horizon.
        horizon = space.columns.horizon if len(columns) == 1 else None
        space.change("columns", time_unit=unit, horizon=horizon)

    return _select(
        "Unit" if len(columns) == 2 else "Unit of the follow-up time",
        space.columns.time_unit or prognosis.usual_unit(columns) or None,
        store,
        UNITS,
    )


def _select(
    label: str,
    value: str | None,
    store: Callable[[str], None],
    options: Sequence[str],
    help: str | None = None,
) -> str | None:
    """A box that is drawn with its value, so that it shows even if the page reruns at once."""
    key, options = f"{label} {value}", list(dict.fromkeys(options))
    return st.selectbox(
        label,
        options,
        options.index(value) if value in options else None,
        key=key,
        on_change=lambda: store(st.session_state[key]),
        placeholder="Choose",
        required=True,
        help=help,
    )


def _offer_to_leave_out(space: Workspace, source: Source, columns: tuple[str, ...]) -> None:
    times, ranges = source.table[columns[0]], space.columns.include_ranges
    if len(columns) > 1 or times.dtype.kind not in "iuf" or columns[0] in ranges:
        return
    outcome = space.columns.label
    if not (times[source.table[outcome].notna()] if outcome else times).ge(0).all():
        from_zero = {**ranges, columns[0]: (0.0, sys.float_info.max)}
        st.button(
            "Leave out the rows whose time is missing or negative",
            on_click=partial(space.change, "columns", include_ranges=from_zero),
        )


def _do_without(space: Workspace) -> None:
    space.change("columns", time=(), horizon=None, time_unit=None, day_first=None, censored=())

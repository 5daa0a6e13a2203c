"""Choosing which patients are in the study, and which rows are one patient."""

import sys
from functools import partial

import pandas as pd
import streamlit as st

from classifier.data.columns import Kind
from classifier.data.suggest import class_counts
from classifier.phrases import counted, quoted
from classifier.study.source import Source
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace

MOST_LISTED = 20  # numbers with more different values are chosen by a range
_ANSWERS = {"As the table suggests": None, "Yes": True, "No": False}
_OPEN = (-sys.float_info.max, sys.float_info.max)


def choose_patients(space: Workspace, source: Source) -> None:
    choices, kinds = space.columns, source.kinds
    in_force = [*choices.include, *choices.include_ranges]
    offered = [
        name for name, kind in kinds.items() if kind in (Kind.NUMBER, Kind.CATEGORY, Kind.MIXED)
    ]

    def store_columns(names: list[str]) -> None:
        space.notes["inclusion columns"] = names
        space.change(
            "columns",
            include={name: to for name, to in choices.include.items() if name in names},
            include_ranges={
                name: to for name, to in choices.include_ranges.items() if name in names
            },
        )

    noted = [name for name in space.notes.get("inclusion columns", []) if name in offered]
    for name in widgets.bound(
        st.multiselect,
        "Include patients by",
        list(dict.fromkeys([*noted, *in_force])),
        store_columns,
        options=list(dict.fromkeys([*offered, *in_force])),
        placeholder="All patients are included",
        select_all=False,
        help="Such as only stages I to III. The report counts the rows left out.",
    ):
        counts = show.derived(f"values of {name}", _values, source, name)
        if name in choices.include_ranges or (counts is None and name not in choices.include):
            _choose_range(space, name)
        else:
            _choose_values(space, name, pd.Series() if counts is None else counts)
    if choices.patient_id:
        _choose_reading_of_ids(space)


def _values(source: Source, name: str) -> pd.Series | None:
    """The rows with each value, "" being a gap. None for a measurement."""
    column = source.table[name]
    if source.kinds[name] != Kind.CATEGORY and column.nunique() > MOST_LISTED:
        return None
    counts, gaps = class_counts(column), int(column.isna().sum())
    return pd.concat([counts, pd.Series({"": gaps})]) if gaps else counts


def _choose_values(space: Workspace, name: str, counts: pd.Series) -> None:
    chosen = space.columns.include.get(name, ())
    options = list(dict.fromkeys([*counts.index, *chosen]))

    def store(values: list[str]) -> None:
        include = {**space.columns.include, name: tuple(each for each in options if each in values)}
        space.change("columns", include={column: to for column, to in include.items() if to})

    widgets.bound(
        st.multiselect,
        md(f"Only patients whose {quoted([name])} is"),
        list(chosen),
        store,
        options=options,
        format_func=lambda value: f"{value or '(empty)'} ({counted(counts.get(value, 0), 'row')})",
        placeholder="Anything",
        key=f"include {name}",
    )


def _choose_range(space: Workspace, name: str) -> None:
    ends = space.columns.include_ranges.get(name, _OPEN)

    def store(end: int, value: float | None) -> None:
        changed = list(ends)
        changed[end] = _OPEN[end] if value is None else value
        ranges = {**space.columns.include_ranges, name: (changed[0], changed[1])}
        space.change(
            "columns", include_ranges={key: to for key, to in ranges.items() if to != _OPEN}
        )

    for end, (place, word) in enumerate(zip(st.columns(2), ("least", "most"), strict=True)):
        widgets.bound(
            partial(place.number_input, value=None),
            md(f"{quoted([name])} at {word}"),
            None if ends[end] == _OPEN[end] else ends[end],
            partial(store, end),
            step=1.0,
            format="%g",
            placeholder="No limit",
            key=f"include {name} at {word}",
        )


def _choose_reading_of_ids(space: Workspace) -> None:
    texts = {answer: text for text, answer in _ANSWERS.items()}
    labels = {
        "fill_ids": "A row without an ID belongs to the patient above it",
        "visit_in_id": "The ID also holds the visit, as in S01_2",
    }
    for place, (name, label) in zip(st.columns(2), labels.items(), strict=True):
        value = getattr(space.columns, name)
        widgets.bound(
            place.radio,
            label,
            texts[None if value is None else bool(value)],
            partial(_store_answer, space, name),
            options=list(_ANSWERS),
            horizontal=True,
        )


def _store_answer(space: Workspace, name: str, text: str) -> None:
    space.change("columns", **{name: _ANSWERS[text]})

"""Giving classes, codes and columns the user's own names, and units."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from classifier.data.cohort import Cohort
from classifier.data.suggest import class_counts
from classifier.data.words import Words
from classifier.errors import InputError
from classifier.phrases import quoted
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace

MOST_CODES = 12
MOST_COLUMNS = 1000
_PROBLEM = "naming problem"


def choose_words(space: Workspace, cohort: Cohort) -> None:
    """`cohort` is as the file has it."""
    words, label = space.words(), cohort.roles.label
    show.note("Every page, chart and document uses these. New files may use either name.")
    if problem := space.notes.pop(_PROBLEM, None):
        st.error(md(problem))
    _name_values(space, cohort, label, [value for each in cohort.classes.members for value in each])
    names = [label, *cohort.roles.features[:MOST_COLUMNS]]
    shown = {"Name": map(words.names.get, names), "Unit": map(words.units.get, names)}
    table = pd.DataFrame(
        {"In the file": names, **{k: list(v) for k, v in shown.items()}}, dtype="str"
    )
    key = f"names {hash(tuple(names))} {space.notes.get('namings', 0)}"
    st.data_editor(
        table,
        hide_index=True,
        disabled=["In the file"],
        key=key,
        on_change=lambda: _store_names(space, cohort, names, st.session_state[key]["edited_rows"]),
        height=min(36 * len(names) + 38, 290),
        placeholder="",
        alt="Each column's name and unit",
    )
    if coded := show.derived("coded columns", _coded_columns, cohort):
        name = widgets.noted(
            st.selectbox,
            "Name the codes of",
            None,
            options=list(coded),
            index=None,
            placeholder="Choose a column",
            help="A column whose codes have names counts as categories.",
            width=320,
        )
        if name:
            _name_values(space, cohort, name, coded[name])


def _coded_columns(cohort: Cohort) -> dict[str, list[str]]:
    features = cohort.features.iloc[:, :MOST_COLUMNS]
    few = features.columns[features[:2000].nunique() <= MOST_CODES]
    return {name: class_counts(features[name]).index.tolist()[:MOST_CODES] for name in few}


def _name_values(space: Workspace, cohort: Cohort, column: str, codes: list[str]) -> None:
    def store(code: str, word: str) -> None:
        words = space.words()
        named = _with(words.values.get(column, {}), code, word)
        _store(space, cohort, replace(words, values={**words.values, column: named}))

    grid = st.grid(min_column_width=190)
    for code in codes:
        widgets.bound(
            grid.text_input,
            md(f"{quoted([code])} means"),
            space.words().values.get(column, {}).get(code, ""),
            partial(store, code),
            key=f"word {column} {code}",
            max_chars=60,
        )


def _store_names(space: Workspace, cohort: Cohort, names: list[str], edits: dict[int, Any]) -> None:
    words = space.words()
    for row, cells in edits.items():
        for title, part in (("Name", "names"), ("Unit", "units")):
            if title in cells:
                changed: Any = {part: _with(getattr(words, part), names[int(row)], cells[title])}
                words = replace(words, **changed)
    if not _store(space, cohort, words):
        space.notes["namings"] = space.notes.get("namings", 0) + 1  # a new editor forgets the edit


def _with(texts: Any, key: str, text: str | None) -> dict[str, str]:
    both = {**texts, key: " ".join((text or "").split())}
    return {old: new for old, new in both.items() if new and new != old}


def _store(space: Workspace, cohort: Cohort, words: Words) -> bool:
    try:
        words = words.about(cohort.table)
    except InputError as error:
        space.notes[_PROBLEM] = str(error)
        return False
    space.choose(words=words, predictors=space.choices.predictors.reworded(space.words(), words))
    return True

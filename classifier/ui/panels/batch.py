"""Many new patients, from a file."""

from functools import partial

import pandas as pd
import streamlit as st

from classifier.data.classes import disease_name
from classifier.data.matching import Answers, Newcomers
from classifier.evaluation.results import RECOMMENDED
from classifier.phrases import counted
from classifier.study.classify import classify, describe_results, with_input
from classifier.study.explain import explain_newcomer
from classifier.study.source import Source
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.panels import breakdown, form, second_file
from classifier.ui.panels.matching import Matching
from classifier.ui.workspace import Workspace

_FILE, _ANSWERS = "new patients", "new patients' answers"


def classify_file(space: Workspace, study: Study) -> None:
    notes, design = space.notes, study.design

    def store(source: Source, is_new: bool) -> None:
        notes[_FILE] = source
        if is_new:
            notes.pop(_ANSWERS, None)

    source = notes.get(_FILE)
    second_file.choose(
        space, _FILE, "A table of new patients. It needs no diagnoses.", source, store
    )
    if source is None:
        names = [name for name in (design.roles.patient_id, *design.roles.features) if name]
        show.table_downloads("empty table to fill in", lambda: pd.DataFrame(columns=names))
        return
    answers = notes.get(_ANSWERS, Answers()).about(design, source.table)
    newcomers = space.compute(
        "newcomers",
        (study, source, answers),
        "Matching the columns",
        lambda _: design.read(source.table, answers),
    )
    Matching(
        _FILE, design, source.table, newcomers, answers, partial(notes.__setitem__, _ANSWERS)
    ).show()
    if not newcomers.fits:
        return
    results = space.compute(
        "classified", newcomers, "Classifying", partial(classify, study, newcomers)
    )
    show.sentences(show.derived("in words", lambda _: describe_results(results, study), newcomers))
    show.grid(
        _for_reading(results, study), "Each new patient's diagnoses", column_config=_styles(study)
    )
    show.table_downloads("results", lambda: with_input(results, source.table))
    _show_one_row(space, study, newcomers)


def _show_one_row(space: Workspace, study: Study, newcomers: Newcomers) -> None:
    st.header("One row's votes", anchor=False)
    line, size = st.container(horizontal=True, vertical_alignment="bottom"), len(newcomers.table)
    label = f"Row, of {counted(size, 'row')}"
    row = widgets.noted(
        line.number_input, label, 1, min_value=1, max_value=size, key="new row", width=220
    )
    breakdown.sheet_button(space, line)
    what_if = line.button("What if the values were different?")
    explanation = show.derived("row explained", explain_newcomer, study, newcomers, row - 1)
    if what_if:
        form.start_from(space, explanation)
    show.text(explanation.who)
    breakdown.show_glance(explanation)
    breakdown.show_votes(space, explanation)


def _for_reading(results: pd.DataFrame, study: Study) -> pd.DataFrame:
    """The answer and the notes come first, where no narrow screen hides them."""
    shown = pd.DataFrame({"row": results.index + 1}).join(results.filter(["patient"]))
    for name in (RECOMMENDED, *(name for name in study.fitted if name != study.recommended)):
        shown[f"{name}_diagnosis"] = results[f"{name}_diagnosis"]
        shown[f"{name}_risk"] = 100 * results[f"{name}_risk"].clip(0.001, 0.999)  # none is certain
        if name == RECOMMENDED and (results["notes"] != "").any():
            shown["notes"] = results["notes"]
    return shown.assign(models_agree=results["models_agree"])


def _styles(study: Study) -> dict[str, object]:
    classes = study.design.classes
    of = (
        disease_name(classes.names, study.design.roles.label)
        if classes.two_groups
        else "that class"
    )
    styles: dict[str, object] = {"row": "Row", "patient": "Patient", "models_agree": "All agree"}
    styles["notes"] = st.column_config.TextColumn("Notes", width="large")
    for name, title in (study.titles | {RECOMMENDED: "Diagnosis"}).items():
        risk = f"Risk of {of}" if name == RECOMMENDED else f"Its risk of {of}"
        styles[f"{name}_diagnosis"] = title
        styles[f"{name}_risk"] = st.column_config.NumberColumn(risk, format="%.1f%%")
    return styles

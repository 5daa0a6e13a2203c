"""Finding a patient by ID, or opening a mistake."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from classifier.compute import Progress
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.phrases import quoted
from classifier.study.explain import Explanation
from classifier.study.lookup import find_rows, near_matches
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace

LISTED_IDS = 2000
_PATIENT, _MISTAKE = "patient", "mistake"


class Mistake(NamedTuple):
    """A row that was judged by other models than the study's, or is from another table."""

    study: Study
    explain: Callable[[Progress], Explanation]
    remark: str


def choose_patient(space: Workspace, study: Study, line: Any) -> Explanation | None:
    """The explanation of the patient, or of the mistake, that the user picked."""
    mistake = space.notes.get(_MISTAKE)
    if mistake and mistake.study is study:
        line.button("Look up another patient", on_click=space.notes.pop, args=(_MISTAKE, None))
        explanation = space.compute("mistake", mistake, "Retracing the mistake", mistake.explain)
        show.text(f"{explanation.who}. {mistake.remark}")
        return explanation
    cohort = study.data()[0]
    patient = _type_or_pick(space, cohort, line)
    try:
        rows = show.derived("patient rows", find_rows, cohort, patient)
    except InputError:
        _offer_near_matches(space, cohort, patient)
        return None
    visit = 0
    if len(rows) > 1:
        visit = widgets.noted(
            st.selectbox,
            f"This patient has {len(rows):,} rows",
            0,
            options=range(len(rows)),
            format_func=lambda at: f"{at + 1} of {len(rows)}: row {rows[at] + 1:,} of the table",
            key=_visit_key(patient),
            width=320,
        )
    return show.derived("explanation", Study.explain, study, patient, visit)


def open_row(space: Workspace, cohort: Cohort, row: int) -> None:
    """Go to the Patient page, on this row."""
    patient = cohort.ids.iloc[row]
    visit = find_rows(cohort, patient).tolist().index(row)
    space.notes.update({_patient_key(cohort): patient, _visit_key(patient): visit, _MISTAKE: None})
    st.switch_page("pages/patient.py")


def open_mistake(space: Workspace, mistake: Mistake) -> None:
    space.notes[_MISTAKE] = mistake
    st.switch_page("pages/patient.py")


def _patient_key(cohort: Cohort) -> str:
    return f"{_PATIENT} by {cohort.roles.patient_id}"


def _visit_key(patient: str) -> str:
    return f"visit of {patient.strip().lower()}"


def _type_or_pick(space: Workspace, cohort: Cohort, line: Any) -> str:
    """A plain text box: in a list that takes new options, typing over an ID mangles it."""
    ids, key = show.derived("ids", _first_ids, cohort), _patient_key(cohort)
    label = "Patient ID" if cohort.roles.patient_id else "Row number"
    typed = widgets.noted(line.text_input, label, ids[0], key=key, width=200)
    widgets.bound(
        line.selectbox,
        "Or pick one",
        None,
        lambda picked: space.notes.update({key: picked or typed}),
        options=ids,
        index=None,
        placeholder="From the list",
        filter_mode="prefix",
        width=200,
    )
    return typed


def _first_ids(cohort: Cohort) -> list[str]:
    return cohort.ids[: 5 * LISTED_IDS].unique()[:LISTED_IDS].tolist()


def _offer_near_matches(space: Workspace, cohort: Cohort, typed: str) -> None:
    near = show.derived("near matches", near_matches, cohort, typed)
    hint = " Did you mean one of these?" if near else ""
    st.warning(md(f"No patient has the ID {quoted([typed])}.{hint}"))
    buttons = st.container(horizontal=True)
    for match in near:
        chosen = {_patient_key(cohort): match}
        buttons.button(md(match), key=f"near {match}", on_click=space.notes.update, args=(chosen,))

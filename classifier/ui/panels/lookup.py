"""Finding a patient by ID."""

import streamlit as st

from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.phrases import quoted
from classifier.study.explain import find_rows, near_matches
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace

LISTED_IDS = 2000
_PATIENT, _VISIT = "patient", "visit"


def choose_patient(space: Workspace, cohort: Cohort) -> tuple[str, int] | None:
    """An ID, and which of that patient's rows to show."""
    ids = show.derived(
        "ids", lambda cohort: cohort.ids[: 5 * LISTED_IDS].unique()[:LISTED_IDS].tolist(), cohort
    )
    if space.notes.get("ids from", cohort.roles.patient_id) != cohort.roles.patient_id:
        space.notes.pop(_PATIENT, None)
    space.notes["ids from"] = cohort.roles.patient_id
    left, right = st.columns([1, 2], vertical_alignment="bottom")
    patient = widgets.noted(
        left.selectbox,
        "Patient ID" if cohort.roles.patient_id else "Row number",
        ids[0],
        options=list(dict.fromkeys([*ids, space.notes.get(_PATIENT) or ids[0]])),
        accept_new_options=True,
        filter_mode="prefix",
        key=_PATIENT,
        help="Pick one, or type any ID and press Enter.",
    )
    try:
        rows = show.derived("patient rows", find_rows, cohort, patient)
    except InputError:
        near = show.derived("near matches", near_matches, cohort, patient)
        st.warning(
            md(
                f"No patient has the ID {quoted([patient])}."
                + " Did you mean one of these?" * bool(near)
            )
        )
        buttons = st.container(horizontal=True)
        for match in near:
            buttons.button(
                md(match),
                key=f"near {match}",
                on_click=space.notes.update,
                args=({_PATIENT: match},),
            )
        return None
    if len(rows) == 1:
        return patient, 0
    visit = widgets.noted(
        right.selectbox,
        f"This patient has {len(rows):,} rows",
        0,
        options=range(len(rows)),
        format_func=lambda visit: (
            f"{visit + 1} of {len(rows)}: row {rows[visit] + 1:,} of the table"
        ),
        key=_VISIT,
    )
    return patient, visit


def open_row(space: Workspace, cohort: Cohort, row: int) -> None:
    """Go to the Patient page, on this row."""
    patient = cohort.ids.iloc[row]
    visit = find_rows(cohort, patient).tolist().index(row)
    space.notes.update({_PATIENT: patient, _VISIT: visit, "ids from": cohort.roles.patient_id})
    st.switch_page("pages/patient.py")

"""One patient's diagnoses and the votes behind them."""

from typing import Any

import streamlit as st

from classifier.study.explain import Explanation
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace
from classifier.views import markup, patient

NEEDS_TWO_GROUPS = (
    "The other models need two groups. To use them all, choose on the Data page which classes are "
    "the disease."
)
_SHEET = "sheet wanted"


def sheet_button(space: Workspace, place: Any) -> None:
    """Put it above all that a new value redraws, or a click that ends the typing would miss it."""
    if place.button("One-page sheet for this patient", icon=":material/download:"):
        space.notes[_SHEET] = True


def forget_sheet(space: Workspace) -> None:
    """For a run with no patient to show, so that the sheet does not come with the next one."""
    space.notes.pop(_SHEET, None)


def show_glance(explanation: Explanation) -> None:
    st.html(markup.render(patient.lead(explanation)))
    if cautions := patient.cautions(explanation):
        st.warning("  \n".join(map(md, cautions)))
    show.blocks([patient.glance(explanation)], "glance")
    if remarks := patient.disagreement(explanation):
        show.note(" ".join(remarks))
    show.blocks(patient.course(explanation), "course")


def show_votes(space: Workspace, explanation: Explanation) -> None:
    """Each model's reasons. Also sends the sheet, if it was asked for."""
    predictor = explanation.predictor
    names = {predictor.titles[name]: name for name in (predictor.recommended, *predictor.titles)}
    title, tab = widgets.tabs("breakdown", list(names))
    with tab:
        show.blocks(patient.breakdown(explanation, names[title]), f"breakdown {title}")
    if not predictor.design.classes.two_groups:
        show.note(NEEDS_TWO_GROUPS)
    show.note(markup.NOT_A_DEVICE)
    if space.notes.pop(_SHEET, False):
        show.send_file("patient-sheet.html", patient.sheet(explanation).encode())

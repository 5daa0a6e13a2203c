"""Why a patient got a diagnosis."""

import streamlit as st

from classifier.ui import show
from classifier.ui.panels import breakdown, form, lookup
from classifier.ui.workspace import workspace

space = workspace()
top = show.title("Patient")
study = space.study()
with top:
    show.next_step("Get the calculator and the manuscript", "report")

line = st.container(horizontal=True, vertical_alignment="bottom")
picker = line.container(horizontal=True, vertical_alignment="bottom", width="content")
if study.cohort or space.notes.get("mistake"):
    breakdown.sheet_button(space, line)
if explanation := lookup.choose_patient(space, study, picker):
    if line.button("What if the values were different?"):
        form.start_from(space, explanation)
    breakdown.show_glance(explanation)
    breakdown.show_votes(space, explanation)
else:
    breakdown.forget_sheet(space)

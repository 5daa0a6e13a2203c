"""Why a patient got a diagnosis."""

import streamlit as st

from classifier.ui.panels import breakdown, form, lookup
from classifier.ui.workspace import workspace

space = workspace()
st.title("Patient", anchor=False)
study = space.study()

line = st.container(horizontal=True, vertical_alignment="bottom")
picker = line.container(horizontal=True, vertical_alignment="bottom", width="content")
if study.cohort or space.notes.get("mistake"):
    breakdown.sheet_button(space, line)
if explanation := lookup.choose_patient(space, study, picker):
    breakdown.show_glance(explanation)
    breakdown.show_votes(space, explanation)
    if st.button("What if the values were different?", type="primary"):
        form.start_from(space, explanation)
else:
    breakdown.forget_sheet(space)

"""Why a patient got a diagnosis."""

import streamlit as st

from classifier.study.study import Study
from classifier.ui import show
from classifier.ui.panels import breakdown, lookup, other_table
from classifier.ui.workspace import workspace

space = workspace()
st.title("Patient", anchor=False)
study = space.study()

if chosen := lookup.choose_patient(space, study.data()[0]):
    explanation = show.derived("explanation", Study.explain, study, *chosen)
    breakdown.show_glance(study, explanation)
    breakdown.show_votes(study, explanation)
    with st.container(horizontal=True):
        if st.button("What if the values were different?", type="primary"):
            other_table.try_values(space, explanation.values, chosen[0])
        breakdown.offer_sheet(study, explanation)

"""Hand the study over: as a study file, a calculator, a nomogram or a manuscript."""

import streamlit as st

from classifier.ui.panels import files, saving
from classifier.ui.workspace import workspace

space = workspace()
st.title("Save and report", anchor=False)
if space.source:
    saving.offer_to_finish(space)
study = space.study()
if not space.source:
    files.describe_study_file(space)

first, second = st.columns([5, 4], border=True)
third, fourth = st.columns([5, 4], border=True)
with first:
    saving.offer_study_file(space, study)
with second:
    saving.offer_calculator(space, study)
with third:
    saving.offer_manuscript(space, study)
with fourth:
    saving.offer_nomogram(space, study)

coverage = st.container()
saving.preview(study)
with coverage:  # last, so that the files are on offer while it waits for the cross-validation
    saving.describe_figures(space, study)

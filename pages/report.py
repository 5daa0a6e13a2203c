"""Hand the study over: as a study file, a calculator, a nomogram or a manuscript."""

import streamlit as st

from classifier.ui import show
from classifier.ui.panels import files, saving
from classifier.ui.workspace import workspace

space = workspace()
show.title("Save and report")
if space.source:
    saving.offer_to_finish(space)
study = space.study()
if not space.source:
    files.describe_study_file(space)

offers = saving.offer_calculator, saving.offer_manuscript, saving.offer_study_file
for column, offer in zip(st.columns(3, border=True), offers, strict=True):
    with column:
        offer(space, study)

coverage = st.container()
saving.preview(study)
with coverage:  # last, so that the files are on offer while it waits for the cross-validation
    saving.describe_figures(space, study)

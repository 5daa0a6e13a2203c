"""Diagnose new patients, one at a time or from a file."""

import streamlit as st

from classifier.ui import show, widgets
from classifier.ui.panels import batch, files, form
from classifier.ui.workspace import workspace

space = workspace()
show.title("Classify")
if not space.source:
    place = widgets.folded("Open saved models") if space.name else st.container()
    if place:
        with place:
            files.choose_study_file(space)
    files.receive(space)
    files.describe_study_file(space)
study = space.study()

view, tab = widgets.tabs("classify view", ["Many patients", "One patient"])
with tab, show.problems():
    if view == "Many patients":
        batch.classify_file(space, study)
    else:
        form.classify_one(space, study)

"""Move the sliders and read the curves."""

import streamlit as st

from classifier.evaluation.results import TITLES
from classifier.ui import show, widgets
from classifier.ui.panels import breakdown, training
from classifier.ui.workspace import workspace

PANELS = {
    TITLES["midpoint"]: training.show_midpoint,
    TITLES["logistic"]: training.show_logistic,
    TITLES["forest"]: training.show_forest,
}

space = workspace()
st.title("Train", anchor=False)
space.start_training()
two_groups = space.trainer().cohort.classes.two_groups
training.show_signature_in_use(space)
accuracies = st.container()
title, tab = widgets.tabs("model", list(PANELS), TITLES["logistic" if two_groups else "forest"])
with tab:
    if two_groups or title == TITLES["forest"]:
        PANELS[title](space)
    else:
        st.info(breakdown.NEEDS_TWO_GROUPS)
with accuracies:
    training.show_accuracies(space)
show.note("Test results are kept off this page, so that the settings are not tuned to them.")
show.next_step("See how good the models are", "evaluate")

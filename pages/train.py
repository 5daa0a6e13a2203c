"""Move the sliders and read the curves."""

import streamlit as st

from classifier.ui import controls, show, widgets
from classifier.ui.panels import breakdown, training
from classifier.ui.workspace import workspace

space = workspace()
st.title("Train", anchor=False)
space.start_training()
training.show_adopted(space)
accuracies = st.container()
kinds = {kind.title: kind for kind in space.kinds()}
title, tab = widgets.tabs("model", list(kinds), controls.first_title(space.kinds()))
with tab, show.problems():
    controls.show(space, kinds[title])
with accuracies:
    training.show_accuracies(space)
if not space.trainer().cohort.classes.two_groups:
    st.info(breakdown.NEEDS_TWO_GROUPS)
show.note("Test results are kept off this page, so that the settings are not tuned to them.")
show.next_step("See how good the models are", "evaluate")
space.look_ahead()

"""Move the sliders and read the curves."""

import streamlit as st

from classifier.ui import controls, show, widgets
from classifier.ui.panels import breakdown, training
from classifier.ui.workspace import workspace

space = workspace()
top = show.title("Train")
space.start_training()
training.show_adopted(space)
accuracies = st.container()
kinds = {kind.title: kind for kind in space.kinds()}
with top:
    with st.container():
        show.note(training.how_to_read(space.trainer()))
    show.next_step("See how good the models are", "evaluate")
title, tab = widgets.tabs("model", list(kinds), controls.first_title(space.kinds()))
with tab, show.problems():
    controls.show(space, kinds[title])
with accuracies:
    training.show_accuracies(space)
if not space.trainer().cohort.classes.two_groups:
    show.note(breakdown.NEEDS_TWO_GROUPS)
space.look_ahead()

"""Which findings matter."""

import streamlit as st

from classifier.inference.wording import ratios_title
from classifier.ui import show, widgets
from classifier.ui.panels import added_value, odds_and_markers
from classifier.ui.workspace import workspace

OTHER_VIEWS = {
    "Each marker alone": odds_and_markers.show_markers,
    "Added value": added_value.show_added,
    "Fewest features": added_value.show_fewest,
}

space = workspace()
show.title("Predictors")
space.trainer()  # says what to do if the data is not ready
cohort = space.whole_trainer().cohort

if cohort.classes.two_groups:
    views = {ratios_title(cohort): odds_and_markers.show_odds} | OTHER_VIEWS
    view, tab = widgets.tabs("predictors view", list(views))
    with tab, show.problems():
        views[view](space, cohort)
else:
    st.info(
        f"This page compares two groups, and the diagnosis has {len(cohort.classes.names)} "
        "classes. On the Data page, choose which of them count as the disease."
    )
    show.next_step("Go to the Data page", "data")

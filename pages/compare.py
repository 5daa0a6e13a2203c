"""Whether another kind of model would do better: many pipelines, ranked by MLcps."""

import streamlit as st

from classifier.ui import show, widgets
from classifier.ui.panels import comparing, own_metrics, ranking
from classifier.ui.workspace import workspace

space = workspace()
st.title("Compare", anchor=False)
view, tab = widgets.tabs("compare view", ["Models on my patients", "A table of metrics"])
with tab, show.problems():
    if view == "A table of metrics":
        own_metrics.rank_own_table(space)
    elif comparison := comparing.choose_and_run(space):
        ranking.show_results(space, comparison)
        comparing.offer_another(space)

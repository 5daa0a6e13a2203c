"""How good the models are on patients whom they never saw."""

import streamlit as st

from classifier.ui import controls, show, widgets
from classifier.ui.panels import breakdown, estimates, planning, results
from classifier.ui.workspace import workspace

space = workspace()
st.title("Evaluate", anchor=False)
study = space.study()

if judged := estimates.choose_estimate(space, study):
    evaluation = judged.evaluation
    results.show_verdict(evaluation)
    views = {
        "Measures": lambda: results.show_measures(evaluation),
        "Charts": lambda: results.show_charts(evaluation),
        "Subgroups": lambda: results.show_subgroups(evaluation, judged.table),
        "Mistakes": lambda: results.show_mistakes(evaluation, judged.ids, judged.open_row),
    }
    if evaluation.two_groups:
        views["Thresholds"] = lambda: planning.choose_thresholds(space, study)
    if study.cohort:
        views["Enough patients?"] = lambda: planning.show_sample_size(space)
        views |= controls.views_of_test_rows(space)
    view, tab = widgets.tabs("evaluation view", list(views))
    with tab:
        views[view]()
    if not evaluation.two_groups:
        show.note(breakdown.NEEDS_TWO_GROUPS)

if study.cohort:
    show.next_step("Look up a patient", "patient")

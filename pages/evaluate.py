"""How good the models are on patients whom they never saw."""

import streamlit as st

from classifier.ui import show, widgets
from classifier.ui.panels import breakdown, estimates, planning, results, training
from classifier.ui.workspace import workspace

space = workspace()
st.title("Evaluate", anchor=False)
study = space.study() if space.dataset else space.study_in_use()
judged = estimates.choose_estimate(space, study)

if judged:
    evaluation = judged.evaluation
    results.show_verdict(evaluation)
    views = ["Measures", "Charts", "Subgroups", "Mistakes"]
    views += ["Thresholds"] * evaluation.two_groups + ["Enough patients?"] * bool(study.cohort)
    views += ["Sweep"] * (evaluation.two_groups and bool(study.cohort))
    view, tab = widgets.tabs("evaluation view", views)
    with tab:
        if view == "Measures":
            results.show_measures(evaluation)
        elif view == "Charts":
            results.show_charts(evaluation)
        elif view == "Subgroups":
            results.show_subgroups(evaluation, judged.table)
        elif view == "Mistakes":
            results.show_mistakes(evaluation, judged.ids, judged.open_row)
        elif view == "Thresholds":
            planning.choose_thresholds(space, study)
        elif view == "Enough patients?":
            planning.show_sample_size(space)
        elif widgets.noted(
            st.checkbox, "My settings are final: show the sweep on the test rows", False
        ):
            training.show_sweep(space, with_test_rows=True)
    if not evaluation.two_groups:
        show.note(breakdown.NEEDS_TWO_GROUPS)

if study.cohort:
    show.next_step("Look up a patient", "patient")

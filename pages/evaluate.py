"""How good the models are on patients whom they never saw."""

import streamlit as st

from classifier.ui import controls, show, widgets
from classifier.ui.panels import breakdown, estimates, planning, results, thresholds
from classifier.ui.workspace import workspace

space = workspace()
top = show.title("Evaluate")
study = space.study()
with top:
    status = st.container()
    way = estimates.choose_way(study)
    if study.cohort:
        results.offer_next_step(space, study)

if judged := estimates.judge(space, study, way, status):
    evaluation = judged.evaluation
    views = {
        "Answer": lambda: results.show_answer(space, study, evaluation),
        "Measures": lambda: results.show_measures(evaluation),
        "Charts": lambda: results.show_charts(evaluation),
        "Subgroups": lambda: results.show_subgroups(evaluation, judged.table),
        "Mistakes": lambda: results.show_mistakes(evaluation, judged.ids, judged.open_row),
    }
    if evaluation.follow_up:
        views["Over time"] = lambda: results.show_over_time(evaluation)
    if evaluation.two_groups:
        views["Thresholds"] = lambda: thresholds.choose_thresholds(space, study)
    if study.cohort:
        views["Enough patients?"] = lambda: planning.show_sample_size(space)
    view, tab = widgets.tabs("evaluation view", list(views))
    with tab:
        views[view]()
        if view == "Charts" and study.cohort and not study.design.final:
            controls.offer_views_of_test_rows(space)
        if view == "Measures" and evaluation.cross_validated:
            estimates.choose_folds(space, study)
        if view == "Measures" and not evaluation.two_groups:
            show.note(breakdown.NEEDS_TWO_GROUPS)

with st.container(horizontal=True, vertical_alignment="center"):
    if judged:
        with st.container():
            show.note(f"{judged.note} “Plausibly” gives the 95% interval.")
        results.offer_risks(judged.evaluation, judged.ids)
    if study.cohort and study.design.final:
        results.offer_to_unfinish(space)

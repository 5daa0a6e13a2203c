"""Diagnose new patients, one at a time or from a file."""

import streamlit as st

from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.panels import batch, breakdown, form, source
from classifier.ui.workspace import workspace

space = workspace()
st.title("Classify", anchor=False)
if not (space.dataset or space.opened):
    source.choose_model_file(space)
if space.opened:
    source.describe_model_file(space)
study = space.study_in_use()
if winner := space.winner():
    show.note(
        f"The comparison's winner, {winner.name}, also gives its diagnosis, with a recalibrated "
        "risk. It lasts for this session, and is not part of the model file."
    )

view, tab = widgets.tabs("classify view", ["Many patients", "One patient"])
with tab, show.problems():
    if view == "Many patients":
        batch.classify_file(space, study)
    else:
        glance = st.container()
        form.show_fields(space, study)
        if values := form.entered_values(space, study):
            explanation = show.derived("form explained", Study.explain_values, study, values)
            with glance:
                breakdown.show_glance(study, explanation)
                form.show_winner(space, study, values)
                form.show_change(space, study, explanation)
            breakdown.show_votes(study, explanation)
            breakdown.offer_sheet(study, explanation)
        else:
            glance.info("Enter what you know of the patient. The grey numbers are typical ranges.")

"""One patient's diagnoses and the votes behind them."""

import streamlit as st

from classifier.charts import training as charts
from classifier.evaluation.results import TITLES
from classifier.report import markup, patient
from classifier.study.explain import Explanation
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.escaping import md

NEEDS_TWO_GROUPS = (
    "The midpoint vote and logistic regression need two groups, so only the forest is trained. "
    "To use all three, choose on the Data page which classes are the disease."
)


def show_glance(study: Study, explanation: Explanation) -> None:
    st.html(patient.glance(explanation, study.design.classes.names))
    if cautions := patient.cautions(explanation, study):
        st.warning("  \n".join(map(md, cautions)))


def show_votes(study: Study, explanation: Explanation) -> None:
    classes = study.design.classes.names
    title, tab = widgets.tabs("breakdown", [TITLES[name] for name in study.models])
    with tab:
        if title == TITLES["forest"]:
            _show_forest(explanation, classes)
        elif title == TITLES["logistic"] and explanation.contributions is not None:
            show.text(patient.score_sentence(explanation, explanation.contributions, classes))
            show.chart(
                charts.pushes("What each feature adds", explanation.contributions, classes),
                "contributions",
            )
        elif explanation.midpoint is not None:
            show.text(f"Tally: {explanation.votes_text('midpoint')}. The disease wins a tie.")
            st.html(patient.midpoint_votes(explanation.midpoint, classes))
    if len(classes) > 2:
        show.note(NEEDS_TWO_GROUPS)
    show.note(markup.NOT_A_DEVICE)


def offer_sheet(study: Study, explanation: Explanation) -> None:
    show.download(
        "One-page sheet for this patient",
        "patient-sheet.html",
        lambda: patient.sheet(explanation, study).encode(),
    )


def _show_forest(explanation: Explanation, classes: tuple[str, ...]) -> None:
    show.text(f"Tally: {explanation.votes_text('forest')}.")
    left, right = st.columns([2, 3])
    with left:
        show.chart(charts.tally(explanation.forest_tally), "tally")
    with right:
        number = widgets.noted(
            st.number_input,
            "Path through tree number",
            1,
            min_value=1,
            max_value=explanation.n_trees,
        )
        st.html(patient.tree_path(explanation, number - 1))

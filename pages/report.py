"""Keep the models, and hand over a report."""

import streamlit as st

from classifier.evaluation.sample_size import CAUTIOUS_SHARE
from classifier.report.comparison import section
from classifier.report.document import make_report
from classifier.ui import show, widgets
from classifier.ui.panels import ranking, saving, source
from classifier.ui.workspace import workspace

space = workspace()
st.title("Save and report", anchor=False)
study = space.study_in_use()
if space.opened:
    source.describe_model_file(space)

st.header("Keep the models", anchor=False)
show.text(
    "Refreshing or closing the tab clears everything. The model file keeps the models, their "
    "settings and their results, but no patients. Open it later to classify at once, or together "
    "with your table to carry on where you stopped."
)
saving.save_button(space, "Download the model file")

if study.cohort and space.dataset:
    notes = space.dataset.notes
    st.header("Hand over a report", anchor=False)
    show.text(
        "One file that opens in any browser, offline, and prints: the data, the methods in prose "
        "for a paper, the results with intervals, and the charts. It holds no patient-level data. "
        "The camera button on any chart saves it as a figure."
    )
    if not study.cohort.selected_from and widgets.noted(
        st.checkbox, "Cross-validate for the report", True
    ):
        space.cross_validation()
    evaluations, explained = space.other_evaluations(), space.notes.get("explained", CAUTIOUS_SHARE)
    comparison, (weights, by) = space.comparison(), ranking.chosen_ranking(space)
    parts = [each.title.lower() for each in [study.on_test_rows, *evaluations]]
    show.note(f"It covers: {'; '.join(parts + ['the comparison'] * bool(comparison))}.")

    def report() -> bytes:
        more = section(comparison, weights, by) if comparison else ()
        return make_report(
            study, *evaluations, reading_notes=notes, explained=explained, more_results=more
        ).encode()

    show.download("Download the report", "report.html", report, type="primary")

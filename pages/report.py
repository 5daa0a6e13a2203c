"""Keep the study, and hand over a report."""

import streamlit as st

from classifier.ui import show, widgets
from classifier.ui.panels import files, saving
from classifier.ui.workspace import workspace
from classifier.views.comparison import section
from classifier.views.document import make_report

space = workspace()
st.title("Save and report", anchor=False)
study = space.study()
if not space.source:
    files.describe_study_file(space)

st.header("Keep the study", anchor=False)
left, right = st.columns(2, border=True)
with left:
    show.text(
        "The models, your choices and the results, but no patients. Open it later to classify at "
        "once, or together with your table to carry on where you stopped."
    )
    saving.save_button(space, "Download the study file")
if study.cohort:
    with right:
        show.text(
            "The same with your table inside, so that one upload brings everything back. It is as "
            "sensitive as the table itself: keep and send it only as you would that."
        )
        saving.save_button(space, "Download it with my patients", with_patients=True)

    st.header("Hand over a report", anchor=False)
    show.text(
        "One file that opens in any browser, offline, and prints: the data, the methods in prose "
        "for a paper, the results with intervals, and the charts. It holds no patient-level data. "
        "The camera button on any chart saves it as a figure."
    )
    cross_validated = not study.cohort.selected_from and widgets.choice(
        st.checkbox, "Cross-validate for the report", "report_cross_validation"
    )
    if cross_validated:
        space.cross_validation()
    evaluations, comparison = space.other_evaluations(cross_validated), space.comparison()
    parts = [each.title.lower() for each in [study.on_test_rows, *evaluations]]
    show.note(f"It covers: {'; '.join([*parts, 'the comparison'] if comparison else parts)}.")

    def report() -> bytes:
        choices = space.choices
        more = section(comparison, choices.weights, choices.rank_by) if comparison else ()
        return make_report(space.with_record(), *evaluations, more_results=more).encode()

    show.download("Download the report", "report.html", report, type="primary")

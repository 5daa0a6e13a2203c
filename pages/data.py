"""Load a table, say what its columns are, and look at it."""

import streamlit as st

from classifier.data.questions import OpenQuestion, Question
from classifier.errors import InputError
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels import (
    answers,
    files,
    follow_up,
    inclusion,
    naming,
    overview,
    roles,
    split,
    welcome,
)
from classifier.ui.workspace import workspace

space = workspace()
top = show.title("Data" if space.source else "Cancer Classifier")
if space.source:
    with top:
        files.choose_another_file(space)
else:
    show.text(
        "Build a risk model from your own table of patients. Use the file as you have it: missing "
        "values, categories and titles are fine."
    )
    files.choose_first_file(space)
files.receive(space)
files.describe_study_file(space)
if space.saved and not space.source:
    show.next_step("Classify new patients", "classify")
elif not space.source:
    welcome.show()

if source := space.source:
    files.describe_file(source)
    answer = st.container()
    trainer = None
    questions: tuple[Question, ...] = ()
    with answer:
        try:
            trainer = space.whole_trainer()
        except OpenQuestion as error:
            questions = error.questions
        except InputError as error:
            st.error(md(error))
        else:
            space.start_training()
            roles.describe(space, source, trainer)
            with (onward := st.container(horizontal=True, vertical_alignment="center")):
                show.next_step("See the trained models", "train")
        if not split.ask_about_test_file(space, questions):
            answers.ask(space, source, questions)
    roles.choose_roles(space, source, questions)
    follow_up.choose(space, source, questions)
    files.preview(space, source)
    if trainer:
        follow_up.offer(space, source, trainer.cohort)
    if box := widgets.folded("Features"):
        with box:
            roles.choose_features(space, source)
    if trainer and (box := widgets.folded("Names and units")):
        with box:
            naming.choose_words(space, trainer.cohort.as_filed)
    if box := widgets.folded("Today's test, to compare with"):
        with box:
            roles.choose_current_test(space, source)
    if box := widgets.folded("Patients to include"):
        with box:
            inclusion.choose_patients(space, source)
    if box := widgets.folded("Training, validation and test patients"):
        with box:
            split.choose_split(space, source)

    if trainer:
        views = ["Checks", "Summary by class", "Classes and gaps", "Distributions", "Correlations"]
        if trainer.cohort.follow_up:
            views.insert(1, follow_up.TAB)
        view, tab = widgets.tabs("data view", views)
        with tab:
            if view == "Checks":
                overview.show_checks(space, trainer)
            elif view == follow_up.TAB:
                follow_up.show_curves(trainer.cohort)
            elif view == "Summary by class":
                overview.show_summary(trainer.cohort)
            elif view == "Classes and gaps":
                overview.show_balance_and_gaps(trainer.cohort)
            elif view == "Distributions":
                overview.show_distribution(space, trainer.cohort, trainer.cohort.usable)
            else:
                overview.show_correlations(trainer.cohort)
        with onward:  # last, so that the page does not wait for the checks
            overview.point_to_findings(space, trainer)

"""Load a table, say what its columns are, and look at it."""

import streamlit as st

from classifier.data.questions import OpenQuestion, Question
from classifier.errors import InputError
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels import answers, inclusion, overview, roles, source, split
from classifier.ui.workspace import workspace

space = workspace()
st.title("Data" if space.dataset else "Cancer Classifier", anchor=False)
if not space.dataset:
    show.text(
        "Train three diagnostic models on your own table of patients, see how good they are, and "
        "see why each patient gets a diagnosis. Use the file as you have it: missing values, "
        "categories and titles are fine."
    )
source.choose_file(space)
if box := widgets.folded("Open saved models"):
    with box:
        source.choose_model_file(space)
source.describe_model_file(space)
if space.opened and not space.dataset:
    show.next_step("Classify new patients", "classify")

if dataset := space.dataset:
    source.describe_file(dataset)
    top = st.container()
    source.preview(space, dataset)
    choices, outcome = st.container(), st.container()
    trainer = None
    questions: tuple[Question, ...] = ()
    with outcome:
        try:
            trainer = space.whole_trainer()
        except OpenQuestion as error:
            questions = error.questions
        except InputError as error:
            st.error(md(error))
        else:
            space.start_training()
            roles.describe(space, dataset, trainer)
            show.next_step("See the trained models", "train")
    with top:
        answers.ask(space, dataset, questions)
    with choices:
        roles.choose_roles(space, dataset, questions)
    if box := widgets.folded("Features"):
        with box:
            roles.choose_features(space, dataset)
    if box := widgets.folded("Patients to include"):
        with box:
            inclusion.choose_patients(space, dataset)
    if box := widgets.folded("Training, validation and test patients"):
        with box:
            split.choose_split(space, dataset)

    if trainer:
        views = ["Checks", "Summary by class", "Classes and gaps", "Distributions", "Correlations"]
        view, tab = widgets.tabs("data view", views)
        with tab:
            if view == "Checks":
                overview.show_checks(space, trainer)
            elif view == "Summary by class":
                overview.show_summary(trainer.cohort)
            elif view == "Classes and gaps":
                overview.show_balance_and_gaps(trainer.cohort)
            elif view == "Distributions":
                overview.show_distribution(space, trainer.cohort, trainer.cohort.usable)
            else:
                overview.show_correlations(trainer.cohort)

"""Choosing which patients train, validate and test."""

from contextlib import suppress

import streamlit as st

from classifier.data.matching import Answers
from classifier.data.questions import OpenQuestion, Question
from classifier.errors import InputError
from classifier.study.source import Source
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels import second_file
from classifier.ui.panels.matching import Matching
from classifier.ui.workspace import Workspace

AT_RANDOM, IN_ORDER, BY_FILE = (
    "At random",
    "The first rows train, the rest test",
    "A separate test file",
)


def choose_split(space: Workspace, source: Source) -> None:
    notes, n_rows = space.notes, len(source.table)

    def store(way: str) -> None:
        notes["awaiting test file"] = way == BY_FILE
        put_aside = space.test_source or notes.get("test file put aside")
        space.test_source = put_aside if way == BY_FILE else None
        notes["test file put aside"] = put_aside
        first_rows = max(round(0.8 * n_rows), 1) if way == IN_ORDER else None
        space.change("plan", first_rows=first_rows, test_file=False)

    def store_file(test: Source, is_new: bool) -> None:
        space.test_source = test
        if is_new:
            space.choose(test_answers=Answers(), own_test_ids=None)

    by_file = space.test_source or notes.get("awaiting test file")
    way = BY_FILE if by_file else AT_RANDOM if space.choices.plan.first_rows is None else IN_ORDER
    widgets.bound(
        st.radio,
        "How to split the patients",
        way,
        store,
        options=[AT_RANDOM, IN_ORDER, BY_FILE],
        horizontal=True,
    )
    if way == BY_FILE:
        label = "Test file, with the same columns"
        second_file.choose(space, "test", label, space.test_source, store_file)
        _point_to_questions(space)
    left, middle, right = st.columns(3)
    if way == AT_RANDOM:
        share = {"min_value": 0.05, "max_value": 0.4, "step": 0.05, "format": "percent"}
        widgets.field(
            left.slider,
            "Validation share",
            "plan",
            "validation",
            **share,
            help="More makes the choice of settings steadier, and leaves fewer rows to learn from.",
        )
        widgets.field(
            middle.slider,
            "Test share",
            "plan",
            "test",
            **share,
            help="More narrows the intervals of the test results, and leaves fewer rows to learn "
            "from.",
        )
    elif way == IN_ORDER:
        widgets.field(
            left.number_input, "Training rows", "plan", "first_rows", min_value=1, max_value=n_rows
        )
    elif space.test_source is None:
        left.caption("Until it is uploaded, the split is at random.")
    elif space.columns.patient_id:
        widgets.bound(
            left.checkbox,
            "The test file numbers its patients afresh",
            bool(space.choices.own_test_ids),
            lambda on: space.choose(own_test_ids=on),
            help="Then the same ID in both files is two people. Otherwise it is one, who stays "
            "with the training rows.",
        )
    widgets.field(
        right.number_input,
        "Seed",
        "plan",
        "seed",
        min_value=0,
        max_value=2**31 - 1,
        help="The same seed gives the same split and the same models. Trying seeds until the "
        "test looks good makes it meaningless.",
    )


def _point_to_questions(space: Workspace) -> None:
    """They stand with all other questions, out of sight from here."""
    with suppress(InputError):  # which the page reports where the outcome would be
        try:
            space.cohort()
        except OpenQuestion:
            st.warning(
                "Nothing is trained yet. Please answer the questions at the top of this page."
            )


def ask_about_test_file(space: Workspace, questions: tuple[Question, ...]) -> bool:
    """How the test file is read. False if there is none, or the main table is not settled yet."""
    if (test := space.test_source) is None:
        return False
    try:
        terms, newcomers = space.test_patients(test)
    except InputError:
        return False
    if newcomers.questions:
        show.text(f"Questions about the test file, {test.name}:")
    answers = space.choices.test_answers.about(terms, test.table)
    store = lambda new: space.choose(test_answers=new)  # noqa: E731
    Matching("test", terms, test.table, newcomers, answers, store, every_row=True).show()
    for question in (each for each in questions if each.argument == "own_test_ids"):
        st.warning(md(question.text))
        line = st.container(horizontal=True)
        line.button("Yes, other people", on_click=space.choose, kwargs={"own_test_ids": True})
        line.button(
            "No, the same ID is one person", on_click=space.choose, kwargs={"own_test_ids": False}
        )
    return True

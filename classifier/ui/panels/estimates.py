"""Choosing which patients the models are judged on."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from classifier.blocks import Bullets, Heading, Table
from classifier.data.matching import Answers, Newcomers
from classifier.evaluation import wording
from classifier.evaluation.results import Evaluation
from classifier.phrases import counted
from classifier.study import mistakes
from classifier.study.external import EXTERNAL as EXTERNAL_TITLE
from classifier.study.source import Source
from classifier.study.study import Study
from classifier.study.validation import default_effort
from classifier.ui import show, widgets
from classifier.ui.panels import lookup, second_file
from classifier.ui.panels.matching import Matching
from classifier.ui.workspace import Workspace

TEST_ROWS, CROSS_VALIDATION, EXTERNAL, SAVED = (
    "Held-out test rows",
    "Cross-validation",
    "External file",
    "As saved",
)


class Judged(NamedTuple):
    """An evaluation, the table that its rows are in, their IDs, and the way to a row's votes."""

    evaluation: Evaluation
    table: pd.DataFrame
    ids: pd.Series
    open_row: Callable[[int], None]


def choose_estimate(space: Workspace, study: Study) -> Judged | None:
    ways = [TEST_ROWS, CROSS_VALIDATION, EXTERNAL] if study.cohort else [SAVED, EXTERNAL]
    way = widgets.noted(
        st.segmented_control,
        "Judge the models on",
        ways[0],
        options=ways,
        required=True,
        label_visibility="collapsed",
    )
    with show.problems():
        if way == SAVED:
            _show_saved(study)
        elif way == EXTERNAL:
            return _external(space, study)
        elif way == TEST_ROWS:
            cohort = study.data()[0]
            open_row = partial(lookup.open_row, space, cohort)
            return Judged(_test_rows(study), cohort.table, cohort.ids, open_row)
        else:
            cohort, evaluation = study.data()[0], _cross_validation(space, study)
            open_row = partial(_open_held_out, space, study, evaluation)
            return Judged(evaluation, cohort.table, cohort.ids, open_row)
    return None


def _test_rows(study: Study) -> Evaluation:
    evaluation = show.derived("test rows", lambda study: study.on_test_rows, study)
    show.note(
        f"These models, on {counted(evaluation.n_patients, 'patient')} kept out of training. "
        "“Plausibly” gives the 95% interval; cross-validation narrows it by testing every patient."
    )
    return evaluation


def _cross_validation(space: Workspace, study: Study) -> Evaluation:
    usual_folds, usual_repeats = default_effort(study.data()[0])
    repeats, folds = space.choices.repeats or usual_repeats, space.choices.folds or usual_folds
    caption = st.container()
    if box := widgets.folded("Folds and repeats"):
        left, right = box.columns(2)
        widgets.bound(
            left.slider,
            "Folds",
            folds,
            lambda n: space.choose(folds=n),
            min_value=2,
            max_value=10,
            help="More folds train on more of the patients, and take longer.",
        )
        widgets.bound(
            right.slider,
            "Repeats",
            repeats,
            lambda n: space.choose(repeats=n),
            min_value=1,
            max_value=20,
            help="More repeats average out the luck of the split. They do not narrow the "
            "intervals.",
        )
    evaluation = space.cross_validation()
    fewer = ""
    if repeats < 5 and space.choices.repeats is None:
        fewer = " That is fewer than the usual 5 × 10, because the table is large."
    with caption:
        show.note(
            f"{evaluation.title} of these settings on all "
            f"{counted(evaluation.n_patients, 'patient')}: each is judged by models trained "
            f"afresh without them.{fewer} “Plausibly” gives the 95% interval."
        )
    return evaluation


def _open_held_out(space: Workspace, study: Study, evaluation: Evaluation, row: int) -> None:
    repeat, remark = mistakes.typical_repeat(evaluation, row)
    work = partial(mistakes.explain_held_out, space.folds(), row, repeat, space.choices.thresholds)
    lookup.open_mistake(space, lookup.Mistake(study, work, remark))


def _external(space: Workspace, study: Study) -> Judged | None:
    def store(source: Source, is_new: bool) -> None:
        space.external_source = source
        if is_new:
            space.choose(external_answers=Answers())

    label = "A table of other patients, with their diagnoses"
    second_file.choose(space, "external", label, space.external_source, store)
    if (source := space.external_source) is None:
        _show_saved(study, EXTERNAL_TITLE)
        return None
    newcomers = space.external_patients(source)
    answers = space.choices.external_answers.about(study.design, source.table)
    Matching(
        "external",
        study.design,
        source.table,
        newcomers,
        answers,
        lambda new: space.choose(external_answers=new),
        every_row=True,
    ).show()
    if newcomers.questions:
        return None
    evaluation = space.external_validation(source)
    show.note(f"These models, on {counted(evaluation.n_patients, 'patient')} from another file.")
    open_row = partial(_open_external, space, study, newcomers)
    return Judged(evaluation, source.table, newcomers.labels, open_row)


def _open_external(space: Workspace, study: Study, newcomers: Newcomers, row: int) -> None:
    explanation = mistakes.explain_external(study, newcomers, row)
    lookup.open_mistake(space, lookup.Mistake(study, lambda _: explanation, ""))


def _show_saved(study: Study, only: str | None = None) -> None:
    if not (study.saved_summaries or only):
        show.text(
            "The saved figures were for other thresholds. Add the original table on the Data "
            "page to renew them."
        )
    for summary in study.saved_summaries:
        if only in (None, summary.title):
            figures = Table(wording.measure_table(summary.estimates(), summary.titles), "Measure")
            heading = Heading(f"{summary.title}, as saved")
            show.blocks([heading, Bullets(summary.verdict), figures], summary.title)

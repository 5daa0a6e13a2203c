"""Choosing which patients the models are judged on."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from classifier.blocks import Bullets, Heading, Table
from classifier.data.matching import Answers, Newcomers
from classifier.evaluation import wording
from classifier.evaluation.results import Evaluation
from classifier.phrases import counted, quoted
from classifier.study import mistakes
from classifier.study.external import EXTERNAL as EXTERNAL_TITLE
from classifier.study.source import Source
from classifier.study.study import Study
from classifier.study.validation import Folds, default_effort
from classifier.ui import show, waiting, widgets
from classifier.ui.escaping import md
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
    """An evaluation, who is in it, the table of its rows, their IDs, and the way to their votes."""

    evaluation: Evaluation
    note: str
    table: pd.DataFrame
    ids: pd.Series
    open_row: Callable[[int], None]


def choose_way(study: Study) -> str:
    """Cross-validation at first, unless the user has a test set or a signature rules it out."""
    design = study.design
    if not study.cohort or (design.final and not design.allows_folds):
        ways = [SAVED, EXTERNAL]
    elif design.final:
        ways = [CROSS_VALIDATION, EXTERNAL]
    elif design.plan.first_rows is not None or not design.allows_folds:
        ways = [TEST_ROWS, CROSS_VALIDATION, EXTERNAL]
    else:
        ways = [CROSS_VALIDATION, TEST_ROWS, EXTERNAL]
    return widgets.noted(
        st.segmented_control,
        "Judge the models on",
        ways[0],
        options=ways,
        required=True,
        label_visibility="collapsed",
    )


def judge(space: Workspace, study: Study, way: str, status: DeltaGenerator) -> Judged | None:
    """`status` takes the progress of a cross-validation that is under way."""
    with show.problems():
        if way == SAVED:
            _show_saved(study)
        elif way == EXTERNAL:
            return _external(space, study)
        elif way == TEST_ROWS:
            return _test_rows(space, study)
        else:
            return _cross_validation(space, study, status)
    return None


def choose_folds(space: Workspace, study: Study) -> None:
    if not (box := widgets.folded("Folds and repeats")):
        return
    usual_folds, usual_repeats = default_effort(study.data()[0])
    left, right = box.columns(2)
    widgets.bound(
        left.slider,
        "Folds",
        space.choices.folds or usual_folds,
        lambda n: space.choose(folds=n),
        min_value=2,
        max_value=10,
        help="More folds train on more of the patients, and take longer.",
    )
    widgets.bound(
        right.slider,
        "Repeats",
        space.choices.repeats or usual_repeats,
        lambda n: space.choose(repeats=n),
        min_value=1,
        max_value=20,
        help="More repeats average out the luck of the split. They add no patients.",
    )


def _test_rows(space: Workspace, study: Study) -> Judged:
    cohort = study.data()[0]
    evaluation = show.derived("test rows", lambda study: study.on_test_rows, study)
    note = f"These models, on {counted(evaluation.n_patients, 'patient')} kept out of training."
    open_row = partial(lookup.open_row, space, cohort)
    return Judged(evaluation, note, cohort.table, cohort.ids, open_row)


def _cross_validation(space: Workspace, study: Study, status: DeltaGenerator) -> Judged | None:
    """The repeats that are in. Until the first is, the test rows stand in."""
    cohort, job = study.data()[0], space.start_folds()
    folds = waiting.first_result(job, space.folds_so_far)
    if (done := len(folds.repeats) if folds else 0) < space.repeats():
        remark = f"Figures so far: {done} of {space.repeats()} repeats." if done else ""
        with status:
            waiting.meanwhile(job, space.jobs, remark, lambda: space.folds_so_far() is not folds)
    if folds is None:
        if study.design.final:
            return None
        st.info("Until cross-validation has figures, these are of the test rows alone.")
        return _test_rows(space, study)
    evaluation = space.cross_validation(folds)
    note = (
        f"{evaluation.title} of these settings on all {counted(evaluation.n_patients, 'patient')}: "
        "each is judged by models trained afresh without them."
    )
    if cohort.by_fewest:
        note += " Those select their own features, too."
    if space.repeats() < 5 and space.choices.repeats is None:
        note += " That is fewer than the usual 5 × 10, because the table is large."
    open_row = partial(_open_held_out, space, study, folds, evaluation)
    return Judged(evaluation, note, cohort.table, cohort.ids, open_row)


def _open_held_out(
    space: Workspace, study: Study, folds: Folds, evaluation: Evaluation, row: int
) -> None:
    repeat, remark = mistakes.typical_repeat(evaluation, row)
    work = partial(mistakes.explain_held_out, folds, row, repeat, space.choices.thresholds)
    lookup.open_mistake(space, lookup.Mistake(study, work, remark))


def _external(space: Workspace, study: Study) -> Judged | None:
    def store(source: Source, is_new: bool) -> None:
        space.external_source = source
        if is_new:
            space.choose(external_answers=Answers())

    label = "A table of other patients, with their diagnoses"
    if horizon := study.design.roles.horizon:
        label = f"A table of other patients, with their outcomes and {md(quoted(horizon.columns))}"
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
    note = f"These models, on {counted(evaluation.n_patients, 'patient')} from another file."
    open_row = partial(_open_external, space, study, newcomers)
    return Judged(evaluation, note, source.table, newcomers.labels, open_row)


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

"""Choosing which patients the models are judged on."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from classifier.evaluation import wording
from classifier.evaluation.results import Evaluation
from classifier.phrases import counted
from classifier.report import markup
from classifier.study.study import Study
from classifier.study.validation import default_effort
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels import lookup, other_table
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
        else:
            cohort = study.data()[0]
            evaluation = _test_rows(study) if way == TEST_ROWS else _cross_validation(space, study)
            return Judged(
                evaluation, cohort.table, cohort.ids, partial(lookup.open_row, space, cohort)
            )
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
    repeats, folds = space.effort[0] or usual_repeats, space.effort[1] or usual_folds
    caption = st.container()
    if box := widgets.folded("Folds and repeats"):
        left, right = box.columns(2)
        widgets.bound(
            left.slider,
            "Folds",
            folds,
            lambda n: setattr(space, "effort", (repeats, n)),
            min_value=2,
            max_value=10,
            help="More folds train on more of the patients, and take longer.",
        )
        widgets.bound(
            right.slider,
            "Repeats",
            repeats,
            lambda n: setattr(space, "effort", (n, folds)),
            min_value=1,
            max_value=20,
            help="More repeats average out the luck of the split. They do not narrow the "
            "intervals.",
        )
    evaluation = space.cross_validation()
    assert evaluation
    fewer = " That is fewer than the usual 5 × 10, because the table is large." * (
        space.effort == (None, None) and repeats < 5
    )
    with caption:
        show.note(
            f"{evaluation.title} of these settings on all "
            f"{counted(evaluation.n_patients, 'patient')}: each is judged by models trained "
            f"afresh without them.{fewer} “Plausibly” gives the 95% interval."
        )
    return evaluation


def _external(space: Workspace, study: Study) -> Judged | None:
    other = other_table.choose(
        space, study, "external", "A table of other patients, with their diagnoses", with_label=True
    )
    if other is None:
        return None
    evaluation = space.compute(
        "external",
        (study, other),
        "Judging the external patients",
        lambda _: study.validate(other.table, other.by_hand),
    )
    space.notes["external validation"] = (study, evaluation)
    unjudged = len(other.table) - len(evaluation.rows)
    skipped = f" Not judged, for lack of a diagnosis: {counted(unjudged, 'row')}." * bool(unjudged)
    show.note(
        f"These models, on {counted(evaluation.n_patients, 'patient')} from another file.{skipped}"
    )
    return Judged(
        evaluation, other.table, other.ids, partial(other_table.open_row, space, study, other)
    )


def _show_saved(study: Study) -> None:
    if not study.saved_summaries:
        show.text(
            "The saved figures were for other thresholds. Add the original table on the Data "
            "page to renew them."
        )
    for summary in study.saved_summaries:
        st.header(md(summary.title), anchor=False)
        show.sentences(summary.verdict)
        st.html(markup.table(wording.measure_table(summary.estimates()), "Measure"))

"""Choosing which patients train, validate and test."""

from dataclasses import replace

import streamlit as st

from classifier.ui import intake, show, widgets
from classifier.ui.dataset import Dataset
from classifier.ui.workspace import Workspace

AT_RANDOM, IN_ORDER, BY_FILE = (
    "At random",
    "The first rows train, the rest test",
    "A separate test file",
)


def choose_split(space: Workspace, dataset: Dataset) -> None:
    request, n_rows = dataset.request, len(dataset.table)

    def store(way: str) -> None:
        space.notes["awaiting test file"] = way == BY_FILE
        if request.test_upload:
            intake.offer(space, replace(request, test_upload=None))
        space.change(
            "plan",
            first_rows=max(round(0.8 * len(dataset.reading.table)), 1) if way == IN_ORDER else None,
        )

    by_file = request.test_upload or space.notes.get("awaiting test file")
    way = BY_FILE if by_file else AT_RANDOM if space.plan.first_rows is None else IN_ORDER
    widgets.bound(
        st.radio,
        "How to split the patients",
        way,
        store,
        options=[AT_RANDOM, IN_ORDER, BY_FILE],
        horizontal=True,
    )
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
    else:
        with left:
            widgets.uploader(
                "Test file, with the same columns",
                lambda upload: intake.offer(space, replace(request, test_upload=upload)),
            )
        with middle:
            show.note(
                f"Testing on {request.test_upload.name}."
                if request.test_upload
                else "Until it is uploaded, the split is at random."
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

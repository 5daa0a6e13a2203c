"""Choosing the table or the model file."""

from dataclasses import replace

import streamlit as st

from classifier.data.example import EXAMPLE_CREDIT, EXAMPLE_NAME
from classifier.phrases import counted, quoted
from classifier.ui import intake, show, widgets
from classifier.ui.dataset import Dataset, Request
from classifier.ui.escaping import md
from classifier.ui.panels.reading import describe_reading, first_rows, reading_options
from classifier.ui.workspace import Workspace


def choose_file(space: Workspace) -> None:
    left, right = st.columns([3, 1], vertical_alignment="bottom")
    with left:
        widgets.uploader(
            "A table with a row for each patient and a column for the diagnosis",
            lambda upload: intake.offer(space, Request(upload)),
        )
    if right.button(
        "Use the example", type="secondary" if space.dataset else "primary", width="stretch"
    ):
        intake.close_model(space)
        intake.offer_example(space)
        intake.receive(space)
        st.switch_page("pages/train.py")
    if refused := intake.receive(space):
        _explain_refusal(space, refused)


def choose_model_file(space: Workspace) -> None:
    """A problem with the file is shown once, and changes nothing."""
    widgets.uploader(
        "A model file saved earlier",
        lambda upload: space.notes.update(offered_model=upload),
        ["zip"],
    )
    if upload := space.notes.get("offered_model"):
        with show.problems():
            intake.open_model(space, upload)
        del space.notes["offered_model"]


def describe_model_file(space: Workspace) -> None:
    intake.restore_if_original(space)
    if space.opened:
        design = space.opened.design
        st.info(
            md(
                f"A model file is open: it diagnoses {quoted([design.roles.label])} from "
                f"{counted(len(design.roles.features), 'feature')}. It can classify patients now. "
                "To restore the whole study, upload its original table on the Data page."
            )
        )
        if space.dataset:
            st.button(
                "Close it, and use the models trained here",
                on_click=intake.close_model,
                args=(space,),
            )
    elif space.notes.get("restored"):
        st.success("This is the model file's own table, so the whole study was restored.")
    elif "model file" in space.notes:
        st.warning(
            "This is not the model file's table, so new models are trained on it. If the study "
            "had a separate test file, add that too."
        )


def describe_file(dataset: Dataset) -> None:
    name = dataset.request.upload.name
    describe_reading(
        name,
        dataset.reading,
        dataset.table,
        [EXAMPLE_CREDIT] * (name == EXAMPLE_NAME) + dataset.notes,
    )


def preview(space: Workspace, dataset: Dataset) -> None:
    st.html(show.at_once("first rows", first_rows, dataset.reading))
    if not space.incoming and (box := widgets.folded("More rows, and reading options")):
        with box:
            show.grid(dataset.table, "The first rows of the table", height=320)
            _offer_options(space, dataset.request, dataset)


def _explain_refusal(space: Workspace, arrival: intake.Arrival) -> None:
    request = space.incoming
    assert request
    kept = " The data loaded before is unchanged." * bool(space.dataset)
    names = [upload.name for upload in (request.upload, request.test_upload) if upload]
    st.error(md(f"{quoted(names)} cannot be used. {arrival.problem}{kept}"))
    with st.container(horizontal=True):
        if arrival.dataset:
            st.button(
                "Open it anyway, to choose other columns",
                on_click=intake.adopt,
                args=(space, arrival),
            )
        st.button("Dismiss", on_click=setattr, args=(space, "incoming", None))
    if box := widgets.folded("Reading options"):
        with box:
            _offer_options(space, request, arrival.dataset)


def _offer_options(space: Workspace, request: Request, dataset: Dataset | None) -> None:
    reading_options(
        request.options,
        dataset.reading if dataset else None,
        lambda options: intake.offer(space, replace(request, options=options)),
    )

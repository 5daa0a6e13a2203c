"""Choosing the file, and how it is read."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from classifier.data.cells import cell_text
from classifier.data.example import EXAMPLE_CREDIT, EXAMPLE_NAME
from classifier.data.reading import SEPARATORS, Reading
from classifier.phrases import counted, quoted, shorten
from classifier.report import markup
from classifier.ui import intake, show, widgets
from classifier.ui.dataset import Dataset, Request
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace

_MARKS = {".": "decimal points", ",": "decimal commas"}
_HEADERS = {True: "a header row", False: "no header row"}
_DETECT = "detect"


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


def describe_reading(name: str, reading: Reading, table: pd.DataFrame, notes: list[str]) -> None:
    layout = reading.layout
    found = [
        f"sheet {quoted([layout.sheet])}"
        if layout.sheet
        else f"separated by {SEPARATORS.get(layout.separator or '', layout.separator)}"
    ]
    found += [_HEADERS[bool(layout.header)], _MARKS[layout.decimal or "."]]
    rows, columns = table.shape
    st.markdown(
        f"**{md(name)}**: {counted(rows, 'row')}, {counted(columns, 'column')} "
        f"({md(', '.join(found))})."
    )
    for sentence in notes:
        show.note(sentence)


def preview(space: Workspace, dataset: Dataset) -> None:
    st.html(show.at_once("first rows", _first_rows, dataset))
    if not space.incoming and (box := widgets.folded("More rows, and reading options")):
        with box:
            show.grid(dataset.table, "The first rows of the table", height=320)
            reading_options(dataset.request, dataset.reading.sheets, partial(intake.offer, space))


def _first_rows(dataset: Dataset) -> str:
    """Plain HTML, which a browser draws several times as fast as a grid."""
    texts = dataset.table.iloc[:4, : show.PREVIEW_COLUMNS].astype(object).map(_preview_text)
    table = markup.table(texts.set_axis(range(1, len(texts) + 1)), "Row")
    return f'<div class="cc-unwrapped">{table}</div>'


def _preview_text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return shorten(cell_text(float(f"{cell:.12g}") if isinstance(cell, float) else cell), 40)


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
            sheets = arrival.dataset.reading.sheets if arrival.dataset else []
            reading_options(request, sheets, partial(intake.offer, space))


def reading_options(request: Request, sheets: list[str], offer: Callable[[Request], None]) -> None:
    """Overrides for what was detected. `offer` receives the changed request."""

    def store(name: str, value: Any) -> None:
        change: dict[str, Any] = {name: None if value == _DETECT else value}
        options = replace(request.options, **change)
        offer(replace(request, options=options))

    first: tuple[str, str, dict[Any, str]] = (
        ("Sheet", "sheet", {name: name for name in sheets})
        if sheets
        else ("Separator", "separator", SEPARATORS)
    )
    choices = [first, ("Decimal mark", "decimal", _MARKS), ("First row", "header", _HEADERS)]
    for column, (label, name, titles) in zip(st.columns(3), choices, strict=True):
        value, titles = getattr(request.options, name), {_DETECT: "Detect"} | titles
        shown = value if value in titles else _DETECT
        widgets.bound(
            column.selectbox,
            label,
            shown,
            partial(store, name),
            options=list(titles),
            format_func=titles.get,
        )
    widgets.bound(
        st.toggle,
        "Patients are in columns, as in gene-expression tables",
        request.options.samples_in_columns,
        partial(store, "samples_in_columns"),
    )

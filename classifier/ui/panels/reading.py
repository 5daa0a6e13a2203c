"""How a file was read, and the ways to read it differently."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from classifier.data.cells import cell_text
from classifier.data.reading import SEPARATORS, Reading, ReadOptions
from classifier.phrases import counted, quoted, shorten
from classifier.report import markup
from classifier.ui import show, widgets
from classifier.ui.escaping import md

_MARKS = {".": "decimal points", ",": "decimal commas"}
_HEADERS = {True: "a header row", False: "no header row"}
_DETECT = "detect"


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


def first_rows(reading: Reading) -> str:
    """Plain HTML, which a browser draws several times as fast as a grid."""
    texts = reading.table.iloc[:4, : show.PREVIEW_COLUMNS].astype(object).map(_preview_text)
    table = markup.table(texts.set_axis(range(1, len(texts) + 1)), "Row")
    return f'<div class="cc-unwrapped">{table}</div>'


def _preview_text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return shorten(cell_text(float(f"{cell:.12g}") if isinstance(cell, float) else cell), 40)


def reading_options(
    options: ReadOptions, reading: Reading | None, offer: Callable[[ReadOptions], None]
) -> None:
    """Overrides for what was detected. `offer` receives the changed options."""

    def store(name: str, value: Any) -> None:
        change: dict[str, Any] = {name: None if value == _DETECT else value}
        offer(replace(options, **change))

    sheets = reading.sheets if reading else []
    first: tuple[str, str, dict[Any, str]] = (
        ("Sheet", "sheet", {name: name for name in sheets})
        if sheets
        else ("Separator", "separator", SEPARATORS)
    )
    choices = [first, ("Decimal mark", "decimal", _MARKS), ("First row", "header", _HEADERS)]
    for column, (label, name, titles) in zip(st.columns(3), choices, strict=True):
        value, titles = getattr(options, name), {_DETECT: "Detect"} | titles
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
        options.samples_in_columns,
        partial(store, "samples_in_columns"),
    )

"""How a file was read, and the ways to read it differently."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from classifier.data.cells import cell_text
from classifier.data.reading import (
    ENCODINGS,
    SEPARATORS,
    Findings,
    Reading,
    ReadOptions,
    glance,
    shown_as,
)
from classifier.phrases import counted, quoted, shorten
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.views import markup

_MARKS = {".": "decimal points", ",": "decimal commas"}
_HEADERS = {True: "a header row", False: "no header row"}
_REPEATS = {
    "first": "Join the first instance to its record",
    "last": "Join the last instance to its record",
    "apart": "Keep every row apart, as in the file",
}
_DETECT = "detect"
_NO_HEADER = "none"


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
        f"({md(reading.kind or ', '.join(found))})."
    )
    accented = f"It holds {quoted(shown_as(reading.accented, layout.encoding))}."
    for caution in reading.cautions:
        remedy = (
            "If that looks wrong, choose another encoding in the reading options."
            if layout.encoding
            else "Retype such cells, or one class or category may count as two."
        )
        st.warning(md(f"{caution} {accented} {remedy}"))
    for sentence in notes:
        if sentence not in reading.cautions:
            show.note(sentence)
    if reading.accented and not reading.cautions:
        show.note(accented)


def first_rows(reading: Reading) -> str:
    """Plain HTML, which a browser draws several times as fast as a grid."""
    texts = reading.table.iloc[:4, : show.PREVIEW_COLUMNS].astype(object).map(_preview_text)
    labelled = {name: f"{name}\n{shorten(label, 40)}" for name, label in reading.labels.items()}
    table = markup.table(texts.set_axis(range(1, len(texts) + 1)).rename(columns=labelled), "Row")
    return f'<div class="cc-unwrapped">{table}</div>'


def _preview_text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return shorten(cell_text(float(f"{cell:.12g}") if isinstance(cell, float) else cell), 40)


def reading_options(
    options: ReadOptions,
    reading: Reading | None,
    offer: Callable[[ReadOptions], None],
    content: bytes | None = None,
    key: str = "reading",
) -> None:
    """Overrides for what was detected. `offer` receives the changed options.

    With `content`, a refused file's sheets can still be offered. `key` tells two panels apart.
    """
    found: Findings = reading or (
        show.at_once(f"{key} glance", glance, content) if content else Findings(layout=options)
    )

    def store(name: str, value: Any) -> None:
        change: dict[str, Any] = {name: None if value == _DETECT else value}
        if name == "header_row":
            change["header"] = False if value == _NO_HEADER else None
            change[name] = value if isinstance(value, int) else None
        if name in ("sheet", "samples_in_columns"):
            change["header_row"] = None  # it was picked from other rows
        offer(replace(options, **change))

    choices = _choices(options, found, is_read=reading is not None)
    for start in range(0, len(choices), 3):
        for column, (label, name, titles) in zip(st.columns(3), choices[start:], strict=False):
            value = getattr(options, name)
            if name == "header_row" and options.header is False:
                value = _NO_HEADER
            widgets.bound(
                column.selectbox,
                label,
                value if value in titles else next(iter(titles)),
                partial(store, name),
                key=f"{key} {name}",
                options=list(titles),
                format_func=titles.get,
            )
    switches = {"missing_words": "Words such as “unknown” and “not done” are missing values"}
    if not found.kind:
        switches["samples_in_columns"] = "Patients are in columns, as in gene-expression tables"
    for name, label in switches.items():
        value = getattr(options, name)
        widgets.bound(st.toggle, label, value, partial(store, name), key=f"{key} {name}")


def _choices(
    options: ReadOptions, found: Findings, is_read: bool
) -> list[tuple[str, str, dict[Any, str]]]:
    """The label, the option and the values of each picker that applies to this file."""
    detect: dict[Any, str] = {_DETECT: "Detect"}
    sheets = found.sheets or ([options.sheet] if options.sheet and not is_read else [])
    choices = []
    if not found.kind:
        choices = [
            ("Sheet", "sheet", detect | {name: name for name in sheets})
            if sheets
            else ("Separator", "separator", detect | SEPARATORS),
            ("Decimal mark", "decimal", detect | _MARKS),
            ("Header row", "header_row", detect | _header_rows(found.top)),
        ]
    if found.layout.encoding or options.encoding or not (is_read or sheets):
        choices.append(("Encoding", "encoding", {_DETECT: "Not chosen"} | encodings(found)))
    if found.has_repeats or options.repeats != "first":
        choices.append(("REDCap repeating instruments", "repeats", dict(_REPEATS)))
    return choices


def _header_rows(top: list[list[str]]) -> dict[Any, str]:
    titles = {
        number: shorten(f"Row {number}: {', '.join(filter(None, row))}", 60)
        for number, row in enumerate(top, 1)
        if any(row)
    }
    return {_NO_HEADER: "None"} | (titles or {number: f"Row {number}" for number in range(1, 31)})


def encodings(found: Findings) -> dict[str, str]:
    """Each with the file's own cells as it would spell them, so that the right one stands out."""
    return {
        encoding: shorten(f"{title}: {', '.join(shown_as(found.accented, encoding))}", 60)
        if found.accented
        else title
        for encoding, title in ENCODINGS.items()
    }

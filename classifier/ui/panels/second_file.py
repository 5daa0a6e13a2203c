"""Uploading a second table: new patients, a test file or an external one."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from classifier.errors import InputError
from classifier.phrases import counted, quoted
from classifier.study.source import Request, Source
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels.reading import describe_reading, reading_options
from classifier.ui.workspace import Workspace


def choose(
    space: Workspace,
    key: str,
    label: str,
    current: Source | None,
    store: Callable[[Source, bool], None],
) -> None:
    """`store` gets each file that can be read, and whether it is new. A bad one changes nothing."""
    notes, offered = space.notes, f"{key} offered"
    widgets.uploader(label, lambda upload: notes.update({offered: Request(upload)}))
    if offer := notes.get(offered):
        try:
            read = space.compute(
                f"{key} reading", offer, "Reading the file", lambda _: Source.read(offer)
            )
        except InputError as error:
            st.error(md(f"{quoted([offer.upload.name])} cannot be used. {error}"))
        else:
            del notes[offered]
            store(read, not read.rereads(current))
            st.rerun()
    if current and current.reading:
        describe_reading(current.name, current.reading, current.table, list(current.notes))
    elif current:
        show.note(f"{current.name}: {counted(len(current.table), 'row')}.")
    latest = offer or (current and current.request)
    if latest and (box := widgets.folded("Reading options", f"{key} options")):
        with box:
            reading_options(
                latest.options,
                current.reading if current and not offer else None,
                lambda options: notes.update({offered: replace(latest, options=options)}),
                latest.upload.content,
                key,
            )

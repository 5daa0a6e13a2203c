"""Uploading a second table, and finding the training columns in it."""

from dataclasses import dataclass, replace
from functools import partial

import pandas as pd
import streamlit as st

from classifier.data.cohort import patient_ids
from classifier.data.matching import Match
from classifier.data.reading import Reading, read_file
from classifier.errors import InputError
from classifier.phrases import quoted
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.dataset import Request
from classifier.ui.escaping import md
from classifier.ui.panels.reading import describe_reading, reading_options
from classifier.ui.workspace import Workspace

NOT_MEASURED = "(not measured)"
MOST_PICKERS = 12


@dataclass(frozen=True, eq=False)
class OtherTable:
    table: pd.DataFrame
    by_hand: dict[str, str | None]
    match: Match
    ids: pd.Series


def choose(
    space: Workspace, study: Study, key: str, label: str, with_label: bool = False
) -> OtherTable | None:
    """The table once every feature is accounted for. A bad file leaves the earlier one in place."""
    notes, offered = space.notes, f"{key} offered"
    widgets.uploader(label, lambda upload: notes.update({offered: Request(upload)}))
    if offer := notes.get(offered):
        content, options = offer.upload.content, offer.options
        try:
            reading = space.compute(
                f"{key} reading", offer, "Reading the file", lambda _: read_file(content, options)
            )
        except InputError as error:
            st.error(md(f"{quoted([offer.upload.name])} cannot be used. {error}"))
        else:
            notes[key], notes[f"{key} columns"] = (notes.pop(offered), reading), {}
    request, reading = notes.get(key, (None, None))
    if reading:
        describe_reading(request.upload.name, reading, reading.table, reading.notes)
    if (latest := notes.get(offered) or request) and (
        box := widgets.folded("Reading options", f"{key} options")
    ):
        with box:
            reading_options(
                latest.options,
                reading if latest is request else None,
                lambda options: notes.update({offered: replace(latest, options=options)}),
            )
    return _match(space, study, key, reading, with_label) if reading else None


def open_row(space: Workspace, study: Study, other: OtherTable, row: int) -> None:
    """Take one row's values to the form for a single patient."""
    values = study.design.prepare(other.match.table.iloc[[row]]).features.iloc[0]
    try_values(space, values, other.ids.iloc[row])


def try_values(space: Workspace, values: pd.Series, patient: str) -> None:
    known = values.dropna().to_dict()
    space.notes.update(
        {"form": dict(known), "form start": (patient, known), "classify view": "One patient"}
    )
    st.switch_page("pages/classify.py")


def _match(
    space: Workspace, study: Study, key: str, reading: Reading, with_label: bool
) -> OtherTable | None:
    design, table = study.design, reading.table
    wanted = {*design.roles.features, design.roles.label}
    chosen = space.notes[f"{key} columns"]
    by_hand = {name: column for name, column in chosen.items() if name in wanted}

    def build(progress: object) -> OtherTable:
        match = design.match(table, by_hand)
        return OtherTable(table, by_hand, match, patient_ids(match.table, design.roles.patient_id))

    other = space.compute(
        f"{key} match", (design.roles, reading, by_hand), "Matching the columns", build
    )
    missing = other.match.missing + [design.roles.label] * (
        with_label and design.roles.label not in other.match.table
    )
    if missing:
        st.warning(
            md(
                f"This file has no column for {quoted(missing, 8)}. Say which column holds each, "
                "or that it was not measured."
            )
        )
    pickers = st.grid(3)
    for name in (
        [*by_hand, *missing][:MOST_PICKERS]
        if len(by_hand) < MOST_PICKERS
        else missing[:MOST_PICKERS]
    ):
        widgets.bound(
            pickers.selectbox,
            md(name),
            (by_hand[name] or NOT_MEASURED) if name in by_hand else None,
            partial(_store, chosen, name),
            options=[NOT_MEASURED, *table.columns.tolist()],
            index=None,
            placeholder="Choose",
            key=f"{key} column {name}",
        )
    if len(other.match.missing) > 1:
        st.button(
            f"These {len(other.match.missing):,} were not measured",
            on_click=chosen.update,
            args=(dict.fromkeys(other.match.missing),),
        )
    if absent := [name for name, column in by_hand.items() if column is None]:
        show.note(f"Not measured, and so missing for every patient: {quoted(absent, 8)}.")
    if other.match.extra:
        show.note(
            "Ignored, as the models do not use "
            f"{'it' if len(other.match.extra) == 1 else 'them'}: {quoted(other.match.extra, 12)}."
        )
    return None if missing else other


def _store(chosen: dict[str, str | None], name: str, column: str | None) -> None:
    if column is None:
        chosen.pop(name, None)
    else:
        chosen[name] = None if column == NOT_MEASURED else column

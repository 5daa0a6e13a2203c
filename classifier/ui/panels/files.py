"""Choosing the table or the study file."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from classifier.data.example import CREDITS
from classifier.data.reading import Reading, shown_as
from classifier.phrases import counted, quoted
from classifier.study.source import Request, Source, Upload
from classifier.study.study_file import EXTENSION
from classifier.ui import intake, show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels.reading import describe_reading, encodings, first_rows, reading_options
from classifier.ui.workspace import Workspace

_GO_ON, _OTHERS = "go on to the models", "Examples and saved models"


def choose_first_file(space: Workspace) -> None:
    _choose_table(space, "A table with a row for each patient and a column for the diagnosis")
    with st.container(horizontal=True, vertical_alignment="center"):
        _choose_example(space, "secondary" if space.name else "primary")
    if box := widgets.folded("Open saved models"):
        with box:
            choose_study_file(space)


def choose_another_file(space: Workspace) -> None:
    """The same choices, in little room."""
    _choose_table(space, "A table in place of this one", width=290)
    with widgets.noted(st.popover, _OTHERS, False):
        _choose_example(space, "secondary")
        choose_study_file(space)


def _choose_table(space: Workspace, label: str, **options: Any) -> None:
    widgets.uploader(label, lambda upload: _offer(space, Request(upload)), **options)


def _choose_example(space: Workspace, kind: Any) -> None:
    def go_on_with_example() -> None:
        _offer(space, intake.example())
        st.session_state[_GO_ON] = True  # outlasts the runs that a slow reading ends

    st.button("Use the example", type=kind, on_click=go_on_with_example)
    st.button(
        "Or one with follow-up",
        type="tertiary",
        on_click=lambda: _offer(space, intake.prognosis_example()),
    )


def choose_study_file(space: Workspace) -> None:
    widgets.uploader(
        "A model file or study file saved earlier", partial(_offer, space), [EXTENSION, "zip"]
    )


def receive(space: Workspace) -> None:
    """Take in the file that was chosen, or say what stands in the way."""
    arrival, go_on = intake.receive(space), st.session_state.pop(_GO_ON, False)
    if arrival is None:
        if go_on:
            st.switch_page("pages/train.py")
        return
    if isinstance(space.incoming, Request) and (reading := arrival.perhaps_garbled):
        _ask_about_encoding(space, space.incoming, reading)
    elif arrival.problem:
        _explain_refusal(space, arrival)
    else:
        with st.container(border=True):
            _ask_to_replace(space, arrival, "Replace the study")


def describe_study_file(space: Workspace) -> None:
    if (saved := space.saved) is None:
        return
    if space.source is None:
        roles = saved.design.roles
        waiting = " Then the comparison's winner is fitted again." if saved.record.recipes else ""
        st.info(
            md(
                f"A model file is open: it diagnoses {quoted([roles.label])} from "
                f"{counted(len(roles.features), 'feature')}. It can classify patients now. To "
                f"restore the whole study, upload its original table on the Data page.{waiting}"
            )
        )
    elif saved.cohort and space.choices == space.untouched:
        st.success("This is the study's own table, so the whole study was restored.")
    elif not (saved.cohort or space.test_source):
        st.warning("The study also had a separate test file. Add it below to get its models back.")
    if unknown := saved.record.unknown_kinds:
        st.warning(md(f"The file also holds {quoted(unknown)}. Update the dashboard to use that."))


def describe_file(source: Source) -> None:
    notes = [CREDITS[source.name], *source.notes] if source.name in CREDITS else list(source.notes)
    if source.reading:
        describe_reading(source.name, source.reading, source.table, notes)
    else:
        st.markdown(f"**{md(source.name)}**: {counted(len(source.table), 'row')}.")


def preview(space: Workspace, source: Source) -> None:
    if source.reading:
        st.html(show.at_once("first rows", first_rows, source.reading))
    if not space.incoming and (box := widgets.folded("More rows, and reading options")):
        with box:
            show.grid(source.table, "The first rows of the table", height=320)
            if source.request:
                _offer_options(space, source.request, source.reading)


def _offer(space: Workspace, incoming: Request | Upload | None) -> None:
    space.incoming = incoming
    space.notes.pop(_OTHERS, None)  # closes it, or it would cover the question that follows
    space.jobs.forget("reading")


def _ask_about_encoding(space: Workspace, request: Request, reading: Reading) -> None:
    def read_as(encoding: str | None) -> None:
        _offer(space, replace(request, options=replace(request.options, encoding=encoding)))

    assumed, titles = reading.layout.encoding, encodings(reading)
    box = st.container(border=True)
    box.warning(
        md(
            f"{quoted([request.upload.name])} does not say how its accented letters are stored. "
            f"Are these spelled right: {quoted(shown_as(reading.accented, assumed))}?"
        )
    )
    line = box.container(horizontal=True, vertical_alignment="bottom")
    line.button("Yes, they are right", on_click=read_as, args=(assumed,), type="primary")
    widgets.bound(
        line.selectbox,
        "If not, the right spelling",
        None,
        read_as,
        options=list(titles),
        format_func=titles.get,
        index=None,
        placeholder="Choose",
    )
    line.button("Dismiss", on_click=_offer, args=(space, None))


def _ask_to_replace(space: Workspace, arrival: intake.Arrival, label: str) -> None:
    if intake.is_rereading(space, arrival):
        lost = "your comparison" if space.last_comparison else "what you chose about its columns"
        question = f"Read {quoted([arrival.name])} in this other way? You would lose {lost}."
    else:
        other = " This is not the study file's own table." if space.source is None else ""
        question = (
            f"Replace {quoted([space.name])} with {quoted([arrival.name])}?{other} One study is "
            "open at a time, so the present one would be closed."
        )
    st.warning(md(f"{question} To keep it, save the study in the sidebar first."))
    line, arguments = st.container(horizontal=True), (space, arrival)
    kind: Any = "secondary" if arrival.problem else "primary"
    line.button(label, on_click=intake.adopt, args=arguments, type=kind)
    is_new_table = not (arrival.saved or intake.is_rereading(space, arrival))
    if is_new_table and intake.has_same_columns(arrival.source, space.source):
        keep = intake.adopt_keeping_choices
        line.button("Replace the table, and keep my choices", on_click=keep, args=arguments)
    line.button("Keep the present study", on_click=_offer, args=(space, None))


def _explain_refusal(space: Workspace, arrival: intake.Arrival) -> None:
    kept = " The study that was open before is unchanged." if space.name else ""
    st.error(md(f"{quoted([arrival.name])} cannot be used. {arrival.problem}{kept}"))
    anyway = "Open it anyway, to choose other columns"
    if arrival.source and intake.would_lose_work(space, arrival):
        _ask_to_replace(space, arrival, anyway)
    else:
        with st.container(horizontal=True):
            if arrival.source:
                st.button(anyway, on_click=intake.adopt, args=(space, arrival))
            st.button("Dismiss", on_click=_offer, args=(space, None))
    if isinstance(space.incoming, Request) and (box := widgets.folded("Reading options")):
        with box:
            _offer_options(
                space, space.incoming, arrival.source.reading if arrival.source else None
            )


def _offer_options(space: Workspace, request: Request, reading: Reading | None) -> None:
    reading_options(
        request.options,
        reading,
        lambda options: _offer(space, replace(request, options=options)),
        request.upload.content,
    )

"""Choosing the table or the study file."""

from dataclasses import replace
from functools import partial

import streamlit as st

from classifier.data.example import EXAMPLE_CREDIT, EXAMPLE_NAME
from classifier.phrases import counted, quoted
from classifier.study.source import Request, Source, Upload
from classifier.study.study_file import EXTENSION
from classifier.ui import intake, show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels.reading import describe_reading, first_rows, reading_options
from classifier.ui.workspace import Workspace


def choose_file(space: Workspace) -> None:
    left, right = st.columns([3, 1], vertical_alignment="bottom")
    with left:
        widgets.uploader(
            "A table with a row for each patient and a column for the diagnosis",
            lambda upload: _offer(space, Request(upload)),
        )
    kind = "secondary" if space.name else "primary"
    if right.button("Use the example", type=kind, width="stretch"):  # type: ignore[arg-type]
        _offer(space, intake.example())
        if not intake.receive(space):
            st.switch_page("pages/train.py")


def choose_study_file(space: Workspace) -> None:
    widgets.uploader(
        "A model file or study file saved earlier", partial(_offer, space), [EXTENSION, "zip"]
    )


def receive(space: Workspace) -> None:
    """Take in the file that was chosen, or say what stands in the way."""
    if (arrival := intake.receive(space)) is None:
        return
    if arrival.problem:
        _explain_refusal(space, arrival)
        return
    box = st.container(border=True)
    other = " This is not the study file's own table." if space.saved and not space.source else ""
    box.warning(
        md(
            f"Replace {quoted([space.name])} with {quoted([arrival.name])}?{other} One study is "
            "open at a time, so the present one would be closed. To keep it, save it in the "
            "sidebar first."
        )
    )
    line = box.container(horizontal=True)
    line.button("Replace the study", on_click=intake.adopt, args=(space, arrival), type="primary")
    if not arrival.saved and intake.has_same_columns(arrival.source, space.source):
        keep = intake.adopt_keeping_choices
        line.button("Replace the table, and keep my choices", on_click=keep, args=(space, arrival))
    line.button("Keep the present study", on_click=_offer, args=(space, None))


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
    notes = [EXAMPLE_CREDIT, *source.notes] if source.name == EXAMPLE_NAME else list(source.notes)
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
                _offer_options(space, source.request, source)


def _offer(space: Workspace, incoming: Request | Upload | None) -> None:
    space.incoming = incoming
    space.jobs.forget("reading")


def _explain_refusal(space: Workspace, arrival: intake.Arrival) -> None:
    kept = " The study that was open before is unchanged." if space.name else ""
    st.error(md(f"{quoted([arrival.name])} cannot be used. {arrival.problem}{kept}"))
    with st.container(horizontal=True):
        if arrival.source:
            instead = ", in place of the present study" if space.name else ""
            label = f"Open it anyway{instead}, to choose other columns"
            st.button(label, on_click=intake.adopt, args=(space, arrival))
        st.button("Dismiss", on_click=_offer, args=(space, None))
    if isinstance(space.incoming, Request) and (box := widgets.folded("Reading options")):
        with box:
            _offer_options(space, space.incoming, arrival.source)


def _offer_options(space: Workspace, request: Request, source: Source | None) -> None:
    reading_options(
        request.options,
        source.reading if source else None,
        lambda options: _offer(space, replace(request, options=options)),
        request.upload.content,
    )

"""The open questions about a table, and the inputs that answer them."""

from functools import partial
from typing import Any

import streamlit as st

from classifier.data.column_choices import odd_cell_table
from classifier.data.diagnosis import Diagnosis
from classifier.data.questions import Question
from classifier.errors import InputError
from classifier.phrases import counted, quoted
from classifier.study.source import Source
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels import follow_up
from classifier.ui.workspace import Workspace
from classifier.views import markup

_ODD_RULES = {
    "number": "Use the number in the cell, if it has one",
    "missing": "Treat these cells as missing",
    "category": "Treat the whole column as categories",
}
_YES_AND_NO = {
    "fill_ids": ("Yes, to the patient above", "No, they are other patients"),
    "visit_in_id": ("Yes, one patient", "No, different patients"),
}


def ask(space: Workspace, source: Source, questions: tuple[Question, ...]) -> None:
    """All open questions together, each with its answers."""
    if not questions:
        return
    diagnosis = diagnosis_of(space, source)
    assert diagnosis  # or settling the column choices would have failed, not asked
    with st.container(border=True):
        st.warning(f"Before training, please answer {counted(len(questions), 'question')}.")
        for question in questions:
            argument, text, _, columns, _ = question
            st.markdown(f"**{md(text)}**")
            if argument == "odd_cells":
                decide_on_odd_cells(space, source, list(columns))
            elif argument in follow_up.ARGUMENTS:
                follow_up.answer(space, source, diagnosis, question)
            elif argument in _YES_AND_NO:
                row = st.container(horizontal=True)
                for label, answer in zip(_YES_AND_NO[argument], (True, False), strict=True):
                    row.button(
                        label, on_click=partial(space.change, "columns", **{argument: answer})
                    )
            elif argument == "label":
                left, right = st.columns(2, vertical_alignment="bottom")
                with left:
                    choose_label(space, source, diagnosis)
                right.button(
                    f"Yes, it is {md(quoted([diagnosis.label]))}",
                    on_click=partial(space.change, "columns", label=diagnosis.label),
                )
            else:
                left, right = st.columns(2)
                with left:
                    choose_classes(space, diagnosis)
                if argument == "negative":
                    right.space("small")
                    right.button(
                        "Yes, they are without the disease",
                        on_click=partial(_store, space, diagnosis, negative=diagnosis.negative),
                    )


def diagnosis_of(space: Workspace, source: Source) -> Diagnosis | None:
    """None where the column cannot be a diagnosis, which settling the column choices reports."""
    try:
        return show.derived(
            "diagnosis",
            lambda source, choices: choices.diagnosis(source.table, source.kinds),
            source,
            space.columns,
        )
    except InputError:
        return None


def choose_label(space: Workspace, source: Source, diagnosis: Diagnosis | None) -> None:
    def store(label: str) -> None:
        space.columns = space.columns.with_label(label)

    unsure = diagnosis and any(each.argument == "label" for each in diagnosis.questions)
    widgets.bound(
        st.selectbox,
        "Diagnosis column",
        diagnosis.label if diagnosis and not unsure else space.columns.label,
        store,
        options=list(source.kinds),
        index=None,
        placeholder="Choose",
        required=True,
    )


def choose_classes(space: Workspace, diagnosis: Diagnosis) -> None:
    """Which classes are the disease, and which are no diagnosis at all."""
    counts, classes, positive = diagnosis.counts, diagnosis.classes, diagnosis.positive
    store = partial(_store, space, diagnosis)
    named: dict[str, Any] = {"format_func": lambda name: f"{name} ({counted(counts[name], 'row')})"}
    if len(classes) == 2:
        widgets.bound(
            st.selectbox,
            "Disease class",
            positive[0] if positive else None,
            lambda name: store(positive=None if name is None else (name,)),
            options=classes,
            index=None,
            placeholder="Choose",
            **named,
        )
    elif len(classes) > 2:
        widgets.bound(
            st.multiselect,
            "Disease classes",
            list(positive or ()),
            lambda chosen: store(positive=tuple(chosen) or None),
            options=classes,
            placeholder="Choose",
            disabled=positive == (),
            select_all=False,
            **named,
        )
        widgets.bound(
            st.checkbox,
            f"Keep all {len(classes)} classes apart",
            positive == (),
            lambda on: store(positive=() if on else None),
            help="Only the random forest can tell more than two classes apart.",
        )

    def set_aside(chosen: list[str]) -> None:
        restored = [name for name in diagnosis.no_diagnosis if name not in chosen]
        store(
            no_diagnosis=tuple(chosen),
            negative=(*(space.columns.negative or ()), *restored) or None,
        )

    if len(counts) > 2 or diagnosis.no_diagnosis:
        widgets.bound(
            st.multiselect,
            "Classes that are no diagnosis",
            list(diagnosis.no_diagnosis),
            set_aside,
            options=counts.index.tolist(),
            placeholder="None",
            select_all=False,
            help="Such as “pending”. Their rows neither train nor test, and are still classified.",
            **named,
        )


def decide_on_odd_cells(space: Workspace, source: Source, columns: list[str]) -> None:
    def store(batch: list[str], rule: str) -> None:
        space.columns = space.columns.with_odd_cell_rule(batch, rule)

    for batch in [[name] for name in columns] if len(columns) <= 5 else [columns]:
        rules = {space.columns.odd_cell_rule(name) for name in batch}
        cells = show.at_once(
            f"odd cells of {batch[0]}",
            lambda source, names: odd_cell_table(source.table, names),
            source,
            batch,
        )
        left, right = st.container(border=True).columns([2, 3])
        widgets.bound(
            left.radio,
            md(f"Some cells of {quoted(batch)} are not plain numbers. What should become of them?"),
            rules.pop() if len(rules) == 1 else None,
            partial(store, batch),
            options=list(_ODD_RULES),
            format_func=_ODD_RULES.get,
            index=None,
            key=f"odd cells {batch[0]}",
        )
        with right.container(height=220 if len(cells) > 4 else "content", border=False):
            st.html(markup.table(cells.set_index("Column"), "Column"))


def _store(space: Workspace, diagnosis: Diagnosis, **changes: Any) -> None:
    """Choosing among a column's classes also says that it is the diagnosis."""
    space.change("columns", label=diagnosis.label, **changes)

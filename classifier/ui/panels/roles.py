"""Choosing the diagnosis, the disease, the patient ID and the features."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from classifier.data.classes import recorded_classes
from classifier.data.columns import PREDICTIVE, Kind
from classifier.data.draft import odd_cell_table
from classifier.errors import InputError
from classifier.phrases import counted, quoted
from classifier.report import markup
from classifier.study.fitting import Trainer
from classifier.ui import show, widgets
from classifier.ui.dataset import Dataset
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace

_ODD_RULES = {
    "number": "Use the number in the cell, if it has one",
    "missing": "Treat these cells as missing",
    "category": "Treat the whole column as categories",
}


def choose_roles(space: Workspace, dataset: Dataset) -> None:
    table, names = dataset.table, list(dataset.kinds)
    first, second, third = st.columns(3)

    def store_label(label: str) -> None:
        space.draft, space.thresholds = space.draft.with_label(table, label), {}

    widgets.bound(
        first.selectbox,
        "Diagnosis column",
        space.draft.label,
        store_label,
        options=names,
        index=None,
        required=True,
    )
    with second:
        _choose_disease(space, dataset)
    others = [name for name in names if name != space.draft.label]
    widgets.field(
        third.selectbox,
        "Patient ID column",
        "draft",
        "patient_id",
        options=others,
        index=None,
        placeholder="None: use the row number",
        help="Rows with the same ID stay on one side of every split. An ID is never a feature.",
    )
    _decide_on_odd_cells(space, dataset)


def choose_features(space: Workspace, dataset: Dataset) -> None:
    draft, kinds = space.draft, dataset.kinds
    free = [name for name in kinds if name not in (draft.label, draft.patient_id, draft.group)]
    few = widgets.bound(
        st.toggle,
        "Use only the columns that I pick",
        draft.only is not None,
        lambda on: space.change("draft", only=() if on else None, leave_out=()),
    )
    if few:
        widgets.bound(
            st.multiselect,
            "Features",
            list(draft.features(kinds)),
            lambda chosen: space.change("draft", only=tuple(chosen), leave_out=()),
            options=free,
            help="Type part of a name to find columns, and to select all that match.",
            filter_mode="contains",
        )
    else:
        _columns_field(
            space, "Leave out", "leave_out", [name for name in free if kinds[name] in PREDICTIVE]
        )
    numbers = [name for name in draft.features(kinds) if kinds[name] in (Kind.NUMBER, Kind.MIXED)]
    left, middle, right = st.columns(3)
    with left:
        _columns_field(
            space,
            "Numbers that are category codes",
            "categorical",
            numbers,
            "For codes with no order, such as 1 to 4 for the type of chest pain.",
        )
    with middle:
        _columns_field(
            space,
            "Zero means not measured",
            "zero_is_missing",
            numbers,
            "Zeros in these columns count as missing.",
        )
    widgets.field(
        right.selectbox,
        "Also keep together",
        "draft",
        "group",
        options=[name for name in kinds if name != draft.label],
        index=None,
        placeholder="Nothing else",
        help="Such as a family or a hospital. Rows that share its value stay on one side of "
        "every split.",
    )


def describe(trainer: Trainer) -> None:
    cohort, roles = trainer.cohort, trainer.cohort.roles
    kinds = f", {len(roles.categorical):,} of them categories" * bool(roles.categorical)
    reasons = pd.Series(cohort.left_out, dtype="str")
    parts = [
        f"{quoted(names.index)} ({reason})"
        for reason, names in reasons.groupby(reasons, sort=False)
    ]
    left_out = f" Left out: {'; '.join(parts)}." * bool(parts)
    features = f"The models use {counted(len(roles.features), 'feature')}{kinds}.{left_out}"
    st.success("  \n".join(map(md, [cohort.describe(), features, trainer.split.describe()])))


def _choose_disease(space: Workspace, dataset: Dataset) -> None:
    label, positive = space.draft.label, space.draft.positive
    if label is None:
        return
    try:
        counts = show.at_once(
            "classes", lambda dataset, name: recorded_classes(dataset.table[name]), dataset, label
        )
    except InputError:
        return  # settling the roles reports it
    options: dict[str, Any] = {
        "options": counts.index.tolist(),
        "format_func": lambda name: f"{name} ({counted(counts[name], 'row')})",
        "placeholder": "Choose",
    }
    if len(counts) == 2:
        store = partial(_store_disease, space)
        widgets.bound(
            st.selectbox,
            "Disease class",
            positive[0] if positive else None,
            store,
            index=None,
            **options,
        )
        return
    widgets.bound(
        st.multiselect,
        "Disease classes",
        list(positive or ()),
        lambda chosen: space.change("draft", positive=tuple(chosen) or None),
        disabled=positive == (),
        select_all=False,
        **options,
    )
    widgets.bound(
        st.checkbox,
        f"Keep all {len(counts)} classes apart",
        positive == (),
        lambda on: space.change("draft", positive=() if on else None),
        help="Only the random forest can tell more than two classes apart.",
    )


def _store_disease(space: Workspace, name: str | None) -> None:
    space.change("draft", positive=None if name is None else (name,))


def _decide_on_odd_cells(space: Workspace, dataset: Dataset) -> None:
    columns = space.draft.mixed_columns(dataset.kinds)

    def store(batch: list[str], rule: str) -> None:
        space.draft = space.draft.with_odd_cell_rule(batch, rule)

    for batch in [[name] for name in columns] if len(columns) <= 5 else [columns]:
        rules = {space.draft.odd_cell_rule(name) for name in batch}
        cells = show.at_once(
            f"odd cells of {batch[0]}",
            lambda dataset, names: odd_cell_table(dataset.table, names),
            dataset,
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


def _columns_field(
    space: Workspace, label: str, name: str, options: list[str], help: str | None = None
) -> None:
    """A choice among `options` that keeps what was chosen outside them."""
    allowed, chosen = set(options), getattr(space.draft, name)
    hidden = [column for column in chosen if column not in allowed]
    widgets.bound(
        st.multiselect,
        label,
        [column for column in chosen if column in allowed],
        lambda picked: space.change("draft", **{name: (*hidden, *picked)}),
        options=options,
        placeholder="None",
        filter_mode="contains",
        help=help,
    )

"""Choosing the diagnosis, the disease, the patient ID, the features and today's test."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from classifier.data.codes import describe_codes, find_missing_codes
from classifier.data.cohort import Cohort
from classifier.data.columns import PREDICTIVE, Kind
from classifier.data.questions import Question
from classifier.kinds.training import Trainer
from classifier.phrases import counted, quoted
from classifier.study.source import Source
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels import answers
from classifier.ui.workspace import Workspace

MOST_LEAKS_SHOWN = 8


def choose_roles(space: Workspace, source: Source, questions: tuple[Question, ...]) -> None:
    """The main choices, less those that stand above as questions."""
    asked = {question.argument for question in questions}
    diagnosis = answers.diagnosis_of(space, source)
    places = iter(st.columns(3))
    if "label" not in asked:
        with next(places):
            answers.choose_label(space, source, diagnosis)
    if diagnosis and not asked & {"positive", "negative"}:
        with next(places):
            answers.choose_classes(space, diagnosis)
    with next(places):
        widgets.bound(
            st.selectbox,
            "Patient ID column",
            None if space.columns.patient_id == space.columns.label else space.columns.patient_id,
            lambda name: setattr(space, "columns", space.columns.with_patient_id(name)),
            options=[name for name in source.kinds if name != space.columns.label],
            index=None,
            placeholder="None: use the row number",
            help="Rows with the same ID stay on one side of every split. An ID is never a feature.",
        )
    if "odd_cells" not in asked:
        choices = space.columns
        decided = [
            name
            for name in choices.features(source.kinds)
            if source.kinds[name] == Kind.MIXED and choices.odd_cell_rule(name)
        ]
        answers.decide_on_odd_cells(space, source, decided)


def choose_features(space: Workspace, source: Source) -> None:
    choices, kinds = space.columns, source.kinds
    free = [
        name for name in kinds if name not in (choices.label, choices.patient_id, choices.group)
    ]
    few = widgets.bound(
        st.toggle,
        "Use only the columns that I pick",
        choices.only is not None,
        lambda on: space.change("columns", only=() if on else None),
    )
    if few:
        offered = set(free) - set(choices.leave_out)
        _columns_field(
            space,
            "Features",
            "only",
            [name for name in free if name in offered],
            "Type part of a name to find columns, and to select all that match.",
        )
    if choices.leave_out or not few:
        usable = [name for name in free if kinds[name] in PREDICTIVE or name in choices.leave_out]
        _columns_field(space, "Leave out", "leave_out", usable)
    if others := [name for name in free if kinds[name] not in (*PREDICTIVE, Kind.EMPTY)]:
        _columns_field(
            space,
            "Use although it looks like an ID, a date or a note",
            "use_anyway",
            others,
            "For a measurement that was taken for something else.",
            disabled=few,
        )
    numbers = [name for name in choices.features(kinds) if kinds[name] in (Kind.NUMBER, Kind.MIXED)]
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
        "columns",
        "group",
        options=[name for name in kinds if name != choices.label],
        index=None,
        placeholder="Nothing else",
        help="Such as a family or a hospital. Rows that share its value stay on one side of "
        "every split.",
    )
    _add_codes(space, source, numbers)


def choose_current_test(space: Workspace, source: Source) -> None:
    choices = space.columns
    widgets.field(
        st.selectbox,
        "The test or score that you use today",
        "columns",
        "current_test",
        options=[name for name in source.kinds if name not in (choices.label, choices.patient_id)],
        index=None,
        placeholder="None",
        help="Evaluate then says whether the models do better than it.",
        width=420,
    )
    if name := choices.current_test:
        others = tuple(other for other in choices.use_anyway if other != name)
        widgets.bound(
            st.checkbox,
            "Let the models use it too",
            name in choices.use_anyway,
            lambda on: space.change("columns", use_anyway=(*others, name) if on else others),
            help="Without this, the models must do without it.",
        )


def _add_codes(space: Workspace, source: Source, numbers: list[str]) -> None:
    form = st.form("own codes", clear_on_submit=True, border=False)
    line = form.container(horizontal=True, vertical_alignment="bottom")
    code = line.number_input("A code for not measured", value=None, format="%g", width=200)
    names = line.multiselect("In these columns", numbers, placeholder="Choose", width=360)
    if line.form_submit_button("Count it as missing") and code is not None:
        codes = {**_customary_codes(source), **space.columns.missing_codes}
        added = {name: tuple(sorted({*codes.get(name, ()), code})) for name in names}
        space.change("columns", missing_codes={**space.columns.missing_codes, **added})
        st.rerun()


def _customary_codes(source: Source) -> dict[str, tuple[float, ...]]:
    return show.derived("codes", lambda each: find_missing_codes(each.table, each.kinds), source)


def describe(space: Workspace, source: Source, trainer: Trainer) -> None:
    """What the models will train on, and what was decided by default, with the way back."""
    cohort, roles = trainer.cohort, trainer.cohort.roles
    used = space.trainer().cohort
    part = f"a selection of {len(used.roles.features):,} from " if used.candidates else ""
    features = f"The models use {part}{counted(len(roles.features), 'feature')}"
    if count := len(roles.categorical):
        features += f", {count:,} of them {'a category' if count == 1 else 'categories'}"
    reasons = pd.Series(cohort.left_out, dtype="str")
    parts = [
        f"{quoted(names.index)} ({reason})"
        for reason, names in reasons.groupby(reasons, sort=False)
    ]
    features += f". Left out: {'; '.join(parts)}." if parts else "."
    sentences = [cohort.describe(), features, trainer.split.describe()]
    if overruled := cohort.overruled:
        sentences.append(
            f"The scores will be too good unless {quoted(overruled)} is known before the diagnosis."
        )
    (st.warning if overruled else st.success)("  \n".join(map(md, sentences)))
    _offer_leaks(space, cohort)
    _offer_codes(space, source, cohort)


def _offer_leaks(space: Workspace, cohort: Cohort) -> None:
    def leave_out_again(name: str) -> None:
        kept = tuple(other for other in space.columns.use_anyway if other != name)
        space.change("columns", use_anyway=kept)

    def use(name: str) -> None:
        space.columns = space.columns.with_feature(name)

    wanted = {*space.columns.only} if space.columns.only is not None else cohort.leaks
    names = [name for name in cohort.leaks if name in wanted]
    if len(names) > MOST_LEAKS_SHOWN:
        title = "Use although it seems to follow from the diagnosis"
        _columns_field(space, title, "use_anyway", names)
        return
    for name in names:
        used = name in cohort.overruled
        _reversible(
            f"{quoted([name])} {cohort.leaks[name]}"
            + (". You chose to use it." if used else ", so it is left out."),
            "Leave it out again" if used else "Use it anyway",
            partial(leave_out_again if used else use, name),
            f"leak {name}",
        )


def _offer_codes(space: Workspace, source: Source, cohort: Cohort) -> None:
    def store(changes: dict[str, tuple[float, ...]]) -> None:
        space.change("columns", missing_codes={**space.columns.missing_codes, **changes})

    in_force = cohort.roles.missing_codes
    found = {name: codes for name, codes in in_force.items() if name in cohort.features}
    if not all(found.values()):
        anew = _customary_codes(source)
        found = {name: codes or anew.get(name, ()) for name, codes in found.items()}
    names = [name for name, codes in found.items() if codes]
    if len(names) > 3:
        widgets.bound(
            st.multiselect,
            "Codes that count as missing",
            [name for name in names if in_force[name]],
            lambda kept: store({name: found[name] if name in kept else () for name in names}),
            options=names,
            format_func=lambda name: describe_codes({name: found[name]}),
            placeholder="None",
        )
        return
    for name in names:
        missing = bool(in_force[name])
        _reversible(
            f"Counted as {'missing' if missing else 'a real value'}: "
            f"{describe_codes({name: found[name]})}.",
            "It is a real value" if missing else "It means missing",
            partial(store, {name: () if missing else found[name]}),
            f"code {name}",
        )


def _reversible(sentence: str, label: str, reverse: Callable[[], None], key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(md(sentence), width="content")
        st.button(label, key=key, on_click=reverse, type="tertiary", icon=":material/undo:")


def _columns_field(
    space: Workspace,
    label: str,
    name: str,
    options: list[str],
    help: str | None = None,
    disabled: bool = False,
) -> None:
    """A choice among `options` that keeps what was chosen outside them."""
    allowed, chosen = set(options), getattr(space.columns, name)
    hidden = [column for column in chosen if column not in allowed]
    widgets.bound(
        st.multiselect,
        label,
        [column for column in chosen if column in allowed],
        lambda picked: space.change("columns", **{name: (*hidden, *picked)}),
        options=options,
        placeholder="None",
        filter_mode="contains",
        help=help,
        disabled=disabled,
    )

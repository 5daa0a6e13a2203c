"""One new patient's values, typed in."""

from functools import partial
from typing import Any

import streamlit as st

from classifier.data.matching import Answers, Newcomers
from classifier.phrases import as_class, counted, listed, number_text, risk_text, with_unit
from classifier.study.explain import Explanation, explain_row
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels import breakdown
from classifier.ui.workspace import Workspace

MOST_FIELDS = 60


def classify_one(space: Workspace, study: Study) -> None:
    values, line = entered_values(space, study), st.container(horizontal=True)
    breakdown.sheet_button(space, line)
    cleared: dict[str, Any] = {"form": {}, "form start": None}
    line.button("Clear", on_click=space.notes.update, args=(cleared,), disabled=not values)
    fields, glance = st.columns(2, gap="medium")  # so that no answer moves the next field
    with fields:
        _show_fields(space, study, values)
    with glance:
        if not values:
            st.info("Enter what you know of the patient. The grey numbers are typical ranges.")
        if explanation := values and _explain(space, study, values):
            breakdown.show_glance(explanation)
            _show_change(space, study, explanation)
    if explanation:
        breakdown.show_votes(space, explanation)
    else:
        breakdown.forget_sheet(space)


def start_from(space: Workspace, explanation: Explanation) -> None:
    """Go to the form, with a patient's values in it."""
    values = explanation.values
    if explanation.part == "held out" and explanation.row:  # its fold may have other features
        values = space.trainer().cohort.features.iloc[explanation.row - 1]
    known = values.dropna().to_dict()
    start = explanation.who, known
    space.notes.update({"form": dict(known), "form start": start, "classify view": "One patient"})
    st.switch_page("pages/classify.py")


def _explain(space: Workspace, study: Study, values: dict[str, Any]) -> Explanation | None:
    """None while a value that would have counted as a typing error waits to be confirmed."""
    one = show.at_once("form read", _read, study, values, ())
    confirmed: tuple[str, ...] = ()
    for question in one.questions:
        st.warning(md(question.sentence))
        key = f"real {question.column} {values[question.column]}"
        if not widgets.noted(st.checkbox, "This value is real", False, key=key):
            return None
        confirmed += (question.column,)
    if confirmed:
        one = show.at_once("form confirmed", _read, study, values, confirmed)
    with show.problems():
        return show.derived(
            "form explained", lambda one: explain_row(study, one.features, one), one
        )
    return None


def _read(study: Study, values: dict[str, Any], confirmed: tuple[str, ...]) -> Newcomers:
    return study.design.read_one(values, Answers(confirm=confirmed))


def entered_values(space: Workspace, study: Study) -> dict[str, Any]:
    """What is in the form and suits these models."""
    profile = study.design.profile
    return {
        name: value
        for name, value in space.notes.get("form", {}).items()
        if name in (profile.categories if isinstance(value, str) else profile.ranges)
    }


def _show_fields(space: Workspace, study: Study, values: dict[str, Any]) -> None:
    profile, names = study.design.profile, show.derived("form fields", _fields, study)
    if len(names) < len(study.design.roles.features):
        show.note(
            f"These are the {len(names)} features that matter most. For all of them, upload a file."
        )
    grid = st.grid(min_column_width=150)
    for name in names:
        store, key = partial(_store, space, name), f"form {name}"
        label = md(with_unit(name, study.design.units))
        if name in profile.categories or name in profile.yes_no:
            known: Any = profile.categories.get(name, (0.0, 1.0))
            widgets.bound(
                grid.selectbox,
                label,
                values.get(name),
                store,
                key=key,
                options=list(dict.fromkeys([*known, values.get(name, known[0] if known else "")])),
                format_func=partial(study.design.about.text, name),
                index=None,
                placeholder="Unknown",
            )
        else:
            least, low, _, high, greatest = (number_text(value) for value in profile.ranges[name])
            widgets.bound(
                grid.number_input,
                label,
                values.get(name),
                store,
                key=key,
                value=None,
                format="%g",
                step=_step(profile.ranges[name]),
                placeholder=f"{low} to {high}",
                help=f"Typically {low} to {high}. The training rows span {least} to {greatest}. "
                "Leave it empty if unknown.",
            )


def _show_change(space: Workspace, study: Study, explanation: Explanation) -> None:
    """How the verdicts have moved, if the form started from a known patient."""
    if not (start := space.notes.get("form start")):
        return
    who, values = start
    patient = who[0].lower() + who[1:]
    now = entered_values(space, study)
    values = {name: value for name, value in values.items() if name in study.design.roles.features}
    n_changed = sum(values.get(name) != now.get(name) for name in {*values, *now})
    if not (n_changed and values):
        show.note(
            f"These are the values of {patient}. Change any, and watch the votes and risks move."
        )
        return
    before = show.derived(
        "before", lambda *given: study.explain_values(given[1], confirm=list(values)), study, values
    )
    moves = [
        f"{title.lower()} from {_verdict(before, name)} to {_verdict(explanation, name)}"
        for name, title in sorted(study.titles.items(), key=lambda x: x[0] != study.recommended)
    ]
    show.text(
        f"Changing {counted(n_changed, 'value')} of {patient} moves {listed(moves)}. That "
        "is how the models respond, not what a treatment would do."
    )


def _verdict(explanation: Explanation, model: str) -> str:
    diagnosis, risk = explanation.verdict(model)
    return f"{as_class(diagnosis)} at {risk_text(risk)}"


def _fields(study: Study) -> list[str]:
    profile, importance = study.design.profile, study.importances
    importance = importance[importance.index.isin([*profile.ranges, *profile.categories])]
    return importance.index[
        importance.rank(method="first", ascending=False) <= MOST_FIELDS
    ].tolist()


def _step(summary: tuple[float, ...]) -> float:
    """A power of ten that crosses the typical range in some tens of clicks."""
    spread = summary[3] - summary[1] or summary[4] - summary[0] or 1
    step = float(f"1e{int(f'{spread:e}'.split('e')[1]) - 1}")
    return max(step, 1.0) if all(value.is_integer() for value in summary[::2]) else step


def _store(space: Workspace, name: str, value: Any) -> None:
    values = space.notes.setdefault("form", {})
    if value is None:
        values.pop(name, None)
    else:
        values[name] = value

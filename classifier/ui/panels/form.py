"""One new patient's values, typed in."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from classifier.evaluation.results import TITLES
from classifier.phrases import as_class, counted, listed, number_text, risk_text
from classifier.study.explain import Explanation
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Workspace

MOST_FIELDS = 60


def entered_values(space: Workspace, study: Study) -> dict[str, Any]:
    """What is in the form and suits these models."""
    profile = study.design.profile
    return {
        name: value
        for name, value in space.notes.get("form", {}).items()
        if name in (profile.categories if isinstance(value, str) else profile.ranges)
    }


def show_fields(space: Workspace, study: Study) -> None:
    profile, values = study.design.profile, entered_values(space, study)
    names = show.derived("form fields", _fields, study.design, study.models["forest"])
    with st.container(horizontal=True):
        typical = {name: summary[2] for name, summary in profile.ranges.items()}
        st.button(
            "Fill empty numbers with typical values",
            on_click=space.notes.update,
            kwargs={"form": typical | values},
        )
        st.button(
            "Clear",
            on_click=space.notes.update,
            args=({"form": {}, "form start": None},),
            disabled=not values,
        )
    if len(names) < len(study.design.roles.features):
        show.note(
            f"These are the {len(names)} features that matter most to the forest. For all of "
            "them, upload a file."
        )
    grid = st.grid(min_column_width=170)
    for name in names:
        store, key = partial(_store, space, name), f"form {name}"
        if name in profile.categories:
            options = list(
                dict.fromkeys([*profile.categories[name], *filter(None, [values.get(name)])])
            )
            widgets.bound(
                grid.selectbox,
                md(name),
                values.get(name),
                store,
                key=key,
                options=options,
                index=None,
                placeholder="Unknown",
            )
        else:
            least, low, _, high, greatest = (number_text(value) for value in profile.ranges[name])
            widgets.bound(
                grid.number_input,
                md(name),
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


def show_change(space: Workspace, study: Study, explanation: Explanation) -> None:
    """How the verdicts have moved, if the form started from a known patient."""
    if not (start := space.notes.get("form start")):
        return
    patient, values = start
    now = entered_values(space, study)
    values = {name: value for name, value in values.items() if name in study.design.roles.features}
    n_changed = sum(values.get(name) != now.get(name) for name in {*values, *now})
    if not (n_changed and values):
        show.note(
            f"These are the values of patient {patient}. Change any, and watch the votes and "
            "risks move."
        )
        return
    before = show.derived("before the change", Study.explain_values, study, values).verdicts
    moves = [
        f"{TITLES[name].lower()} from {_verdict(before, name)} to "
        f"{_verdict(explanation.verdicts, name)}"
        for name in study.models
    ]
    show.text(
        f"Changing {counted(n_changed, 'value')} of patient {patient} moves {listed(moves)}. That "
        "is how the models respond, not what a treatment would do."
    )


def show_winner(space: Workspace, study: Study, values: dict[str, Any]) -> None:
    if winner := space.winner():
        row = pd.DataFrame([values]).reindex(columns=list({*values, *winner.features}))
        diagnosis, risk = winner.classify(row).iloc[0]
        if pd.notna(risk):
            show.text(
                f"The comparison's winner says {diagnosis}, with a risk of "
                f"{as_class(study.design.classes.names[1])} of {risk_text(risk)}."
            )


def _verdict(verdicts: pd.DataFrame, model: str) -> str:
    return f"{as_class(verdicts['diagnosis'][model])} at {risk_text(verdicts['risk'][model])}"


def _fields(design: Any, forest: Any) -> list[str]:
    known = [
        name
        for name in design.roles.features
        if name in design.profile.ranges or name in design.profile.categories
    ]
    importance = pd.Series(forest.feature_importances_, design.roles.features)[known]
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

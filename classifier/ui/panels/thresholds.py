"""From what risk each model diagnoses the disease, and the middle zone."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from classifier.data.classes import disease_name
from classifier.evaluation import wording
from classifier.study.model import AT_PREVALENCE, MOST_MISSED, OWN_RULE, Threshold
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.workspace import Workspace

_STARTS = {
    "From the prevalence": AT_PREVALENCE,
    "By a trade-off": Threshold(false_alarms=4),
    "From a risk that I set": Threshold(risk=0.5),
    "Miss at most so many": Threshold(sensitivity=0.98),
    "The method's own rule": OWN_RULE,
}
_FALSE_ALARMS = [0.25, 0.5, 1, 2, 3, 4, 5, 7, 9, 15, 19, 30, 49, 99]


def choose_thresholds(space: Workspace, study: Study) -> None:
    show.text(
        "A model diagnoses the disease from its threshold upward, on every page and in every "
        "export. Choose it from what a miss and a false alarm cost your patients, not from the "
        "test results."
    )

    if horizon := study.design.roles.horizon:
        show.note(f"Here the disease is the event within {horizon.text}, and each risk is of that.")

    def store(model: str, threshold: Threshold) -> None:
        space.choose(thresholds={**space.choices.thresholds, model: threshold})

    grid, disease = st.grid(min_column_width=230), disease_name(study.design.classes.names)
    for name in sorted(study.fitted, key=lambda name: name != study.recommended):
        title = study.titles[name] + (" (recommended)" if name == study.recommended else "")
        with grid.container(border=True):
            _choose_one(name, title, study.fitted[name].threshold, partial(store, name))
            show.note(f"Diagnoses {disease} by {study.describe_threshold(name)}.")
    _choose_middle_zone(space, study)


def _kind_of(threshold: Threshold) -> tuple[bool, ...]:
    return tuple(value not in (None, False) for value in vars(threshold).values())


def _choose_one(
    name: str, title: str, threshold: Threshold, store: Callable[[Threshold], None]
) -> None:
    way = next(way for way, start in _STARTS.items() if _kind_of(start) == _kind_of(threshold))
    widgets.bound(
        st.radio,
        title,
        way,
        lambda chosen: store(_STARTS[chosen]),
        options=list(_STARTS),
        key=f"{name} rule",
    )
    if threshold.false_alarms:
        widgets.bound(
            st.select_slider,
            "How many false alarms is one found case worth?",
            threshold.false_alarms,
            lambda worth: store(Threshold(false_alarms=worth)),
            options=sorted({*_FALSE_ALARMS, threshold.false_alarms}),
            format_func="{:g}".format,
            key=f"{name} trade-off",
            help="If you would do 9 needless biopsies to find one cancer, choose 9.",
        )
    elif threshold.risk:
        widgets.bound(
            st.slider,
            "Risk",
            threshold.risk,
            lambda risk: store(Threshold(risk=risk)),
            min_value=min(0.01, threshold.risk),
            max_value=max(0.99, threshold.risk),
            step=0.01,
            format="percent",
            key=f"{name} risk",
            help="Lower finds more of the disease, and raises more false alarms.",
        )
    elif threshold.sensitivity is not None:
        widgets.bound(
            st.slider,
            "Missed in 100 with the disease",
            int(100 * (1 - threshold.sensitivity) + 1e-9),
            lambda missed: store(Threshold(sensitivity=1 - missed / 100)),
            min_value=0,
            max_value=MOST_MISSED,
            key=f"{name} misses",
            help="Fewer misses cost more false alarms. The threshold is found on training rows.",
        )


def _choose_middle_zone(space: Workspace, study: Study) -> None:
    risk = study.fitted[study.recommended].lowest_risk
    # From a third of the threshold's odds to three times them.
    usual = (
        max(round(risk / (3 - 2 * risk), 2), 0.0),
        min(round(3 * risk / (1 + 2 * risk) + 0.005, 2), 1.0),
    )
    widgets.bound(
        st.toggle,
        "Add a middle zone, in which the recommended model says “uncertain: test further”",
        study.middle_zone is not None,
        lambda on: space.choose(middle_zone=usual if on else None),
    )
    if study.middle_zone is None:
        return
    widgets.bound(
        st.slider,
        "Risks that count as uncertain",
        study.middle_zone,
        lambda zone: space.choose(middle_zone=tuple(zone) if zone[0] < zone[1] else None),
        min_value=0.0,
        max_value=1.0,
        step=0.01,
        format="percent",
        key="middle zone",
    )
    for evaluation in study.evaluations(*space.other_evaluations())[:1]:
        show.text(f"{evaluation.title}: {wording.zone_sentence(evaluation, *study.middle_zone)}")

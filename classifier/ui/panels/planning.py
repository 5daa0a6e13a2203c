"""Thresholds, and whether there are enough patients."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from classifier.charts import training as charts
from classifier.study.learning_curve import learning_curve
from classifier.study.model import MOST_MISSED, Threshold
from classifier.study.study import Study
from classifier.ui import show, widgets
from classifier.ui.workspace import Workspace
from classifier.views import performance

OWN_RULE, BY_RISK, BY_MISSES = (
    "The method's own rule",
    "From a risk that I set",
    "Miss at most so many",
)
_STARTS = {
    OWN_RULE: Threshold(),
    BY_RISK: Threshold(risk=0.5),
    BY_MISSES: Threshold(sensitivity=0.98),
}


def choose_thresholds(space: Workspace, study: Study) -> None:
    show.text(
        "A model diagnoses the disease from its threshold upward, on every page and in every "
        "export. Choose it from what a miss and a false alarm cost your patients, not from the "
        "test results."
    )

    def store(model: str, threshold: Threshold) -> None:
        space.choose(thresholds={**space.choices.thresholds, model: threshold})

    for column, model in zip(st.columns(len(study.models), border=True), study.models, strict=True):
        with column:
            _choose_threshold(
                study.titles[model], study.fitted[model].threshold, partial(store, model)
            )
            show.note(
                f"Diagnoses {study.design.classes.names[1]} by {study.describe_threshold(model)}."
            )


def show_sample_size(space: Workspace) -> None:
    trainer, settings = space.trainer(), space.settings()
    cohort = trainer.cohort
    if cohort.classes.two_groups:
        explained = widgets.choice(
            st.slider,
            "Assumed strength of the features",
            "explained",
            min_value=0.05,
            max_value=0.85,
            step=0.05,
            format="percent",
            help="The share of the outcome's variation that a model can explain (Nagelkerke's "
            "R²). Riley advises 15% unless earlier studies show more. Stronger features need "
            "fewer patients.",
        )
        show.blocks(performance.sample_size(trainer, explained), "sample size")
    if cohort.selected_from:
        show.note("There is no learning curve for features that were selected on these same rows.")
        return
    curve = space.compute(
        "learning curve",
        (trainer, settings),
        "Training on fewer patients",
        partial(learning_curve, trainer, settings),
    )
    if curve.empty:
        show.text("There are too few patients to draw a learning curve.")
    else:
        show.chart(
            charts.learning_curve(curve),
            "learning curve",
            "Cross-validated without the test rows. Where a curve still climbs at the right, "
            "more patients would help.",
        )


def _choose_threshold(model: str, threshold: Threshold, store: Callable[[Threshold], None]) -> None:
    way = BY_RISK if threshold.risk else OWN_RULE if threshold.sensitivity is None else BY_MISSES
    widgets.bound(
        st.radio,
        model,
        way,
        lambda chosen: store(_STARTS[chosen]),
        options=list(_STARTS),
        key=f"{model} rule",
    )
    if threshold.risk:
        widgets.bound(
            st.slider,
            "Risk",
            threshold.risk,
            lambda risk: store(Threshold(risk=risk)),
            min_value=min(0.01, threshold.risk),
            max_value=max(0.99, threshold.risk),
            step=0.01,
            format="percent",
            key=f"{model} risk",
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
            key=f"{model} misses",
            help="Fewer misses cost more false alarms. The threshold is found on training rows.",
        )

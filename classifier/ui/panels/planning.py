"""Whether there are enough patients."""

from functools import partial

import streamlit as st

from classifier.charts import training as charts
from classifier.study.learning_curve import learning_curve
from classifier.ui import show, widgets
from classifier.ui.workspace import Workspace
from classifier.views import performance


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
    if cohort.candidates:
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

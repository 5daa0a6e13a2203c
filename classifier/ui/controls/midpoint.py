"""The midpoint vote's cutoffs."""

import streamlit as st

from classifier.kinds.base import MOST_ROWS, ModelKind
from classifier.kinds.midpoint import cutoffs
from classifier.ui import controls
from classifier.ui import show as page
from classifier.ui.panels import overview
from classifier.ui.workspace import Workspace


def show(space: Workspace, kind: ModelKind) -> None:
    trainer, model = space.trainer(), space.estimator(kind)
    page.text(
        "Each feature casts one vote. Its cutoff lies halfway between the two classes' means, "
        "and the disease wins a tie."
    )
    left, right = st.columns(2)
    with left.container(height=470, border=False):
        table = page.derived("cutoffs", cutoffs, model, controls.about(space), MOST_ROWS)
        page.blocks([table], kind.name)
    with right:
        overview.show_distribution(space, trainer.cohort, trainer.split.learning, model.cutoffs_)

"""The risk equation's curves. It has no setting."""

import streamlit as st

from classifier.kinds.base import ModelKind
from classifier.kinds.equation import MOST_CURVES, curves
from classifier.ui import controls, widgets
from classifier.ui import show as page
from classifier.ui.workspace import Workspace


def show(space: Workspace, kind: ModelKind) -> None:
    cohort, model = space.trainer().cohort, space.estimator(kind)
    about = controls.about(space)
    page.text(
        "The equation has nothing to set: it chooses for itself how far to trust each feature."
    )
    chosen = widgets.noted(
        st.multiselect,
        "Features to draw",
        [],
        options=cohort.roles.features,
        max_selections=2 * MOST_CURVES,
        placeholder="Those that matter most",
        filter_mode="contains",
    )
    if chosen:
        blocks = page.derived("chosen curves", curves, model, chosen, about)
    else:
        blocks = page.derived("curves", kind.describe, model, about)
    page.blocks(blocks, kind.name)

"""The forest's sliders, curves and trees."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from classifier.charts import training as charts
from classifier.charts.tree import draw_tree
from classifier.kinds.base import ModelKind
from classifier.models.forest.description import describe_tree
from classifier.phrases import counted
from classifier.ui import show as page
from classifier.ui import widgets
from classifier.ui.workspace import Workspace

_LAST = "features per question"


def show(space: Workspace, kind: ModelKind) -> None:
    cohort, settings = space.trainer().cohort, space.settings()
    n_features, automatic = len(cohort.roles.features), settings.max_features == "oob"
    page.text("Many decision trees vote. Each asks a few questions about a patient's features.")
    left, middle, right = st.columns(3, vertical_alignment="center")
    widgets.field(
        left.slider,
        "Trees",
        "settings",
        "trees",
        min_value=min(10, settings.trees),
        max_value=max(500, settings.trees),
        step=10,
        help="More trees give steadier votes and take longer. They do not overfit.",
    )
    widgets.bound(
        middle.toggle,
        "Choose the features per question automatically",
        automatic,
        lambda on: space.change(
            "settings", max_features="oob" if on else space.notes.get(_LAST, 1)
        ),
        help="Tries several numbers, and keeps the one with the fewest errors.",
        disabled=n_features == 1,
    )
    if not automatic and n_features > 1:
        widgets.bound(
            right.slider,
            "Features per question",
            settings.max_features
            if isinstance(settings.max_features, int)
            else space.estimator(kind).max_features_,
            lambda count: space.change("settings", max_features=count),
            min_value=1,
            max_value=n_features,
            help="Lower makes the trees differ more from each other; higher makes each one "
            "stronger.",
        )
    forest = space.estimator(kind)
    drawn = space.notes[_LAST] = forest.max_features_
    page.text(
        f"With {counted(drawn, 'feature')} drawn for each question, it is wrong for "
        f"{forest.oob_error_by_trees_.iloc[-1]:.1%} of training rows when only the trees that "
        "never saw a row vote on it (the out-of-bag error)."
    )
    left, right = st.columns(2)
    with right:
        page.chart_of("error by trees", charts.error_by_trees, forest)
    with left:
        page.chart_of("error by features", charts.error_by_features, forest, _searched(space, kind))
    if box := widgets.folded("Feature importance: what the forest leans on"):
        with box:
            page.chart(page.derived("importance", charts.importance, forest), "importance")
    if box := widgets.folded("One tree, drawn"):
        with box:
            _show_tree(forest, cohort.classes.names)


def _searched(space: Workspace, kind: ModelKind) -> Any:
    """The forest that searched for itself, whose search stays on show after the slider moves."""
    trainer, settings = space.trainer(), replace(space.settings(), max_features="oob")
    in_use = space.estimator(kind) if settings == space.settings() else None
    work = (lambda _: in_use) if in_use else partial(kind.fit, trainer, settings)
    return space.compute("searched forest", (trainer, settings.trees), "Trying other forests", work)


def _show_tree(forest: Any, classes: tuple[str, ...]) -> None:
    left, right = st.columns(2)
    number = widgets.noted(
        left.number_input, "Tree number", 1, min_value=1, max_value=forest.n_estimators
    )
    depth = widgets.noted(
        right.slider,
        "Questions deep",
        3,
        min_value=1,
        max_value=20,
        help="How much of the tree is drawn. It does not change the model.",
    )
    nodes = page.derived("tree", describe_tree, forest, number - 1, depth)
    st.graphviz_chart(draw_tree(nodes, classes), alt=f"Tree {number} of the forest")
    page.note("Each box counts the training rows that reach it, as this tree drew them.")

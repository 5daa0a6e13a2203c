"""Each model's sliders and curves. No figure here comes from the test rows."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from classifier.charts import training as charts
from classifier.charts.tree import draw_tree
from classifier.evaluation.results import TITLES
from classifier.models.forest.description import describe_tree
from classifier.phrases import counted
from classifier.report import markup
from classifier.report import models as tables
from classifier.study import tuning
from classifier.study.risk import Threshold
from classifier.ui import show, widgets
from classifier.ui.panels import overview
from classifier.ui.workspace import Workspace

# Two significant digits over four decades: a log scale that still holds every rate one would type.
RATES = [round(digits * 10.0**power, 5) for power in range(-4, 0) for digits in range(10, 100)] + [
    10.0
]
PENALTIES = [0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
SCALINGS = {"auto": "Automatic", "minmax": "Min-max", "standard": "Standardised"}
MOST_ROWS = 200


def show_signature_in_use(space: Workspace) -> None:
    if space.signature:
        line = st.container(horizontal=True, vertical_alignment="center", border=True)
        line.markdown(
            "The models use the signature of "
            f"{counted(len(space.signature.features), 'feature')}, selected on the training rows "
            "only."
        )
        line.button("Use all features again", on_click=setattr, args=(space, "signature", None))


def show_accuracies(space: Workspace) -> None:
    trainer, boxes = space.trainer(), []
    for name in space.model_names():
        model, threshold = space.model(name), space.usable_thresholds().get(name, Threshold())
        calibration = None if threshold == Threshold() else space.calibration(name)
        found = show.derived(
            f"{name} accuracy", tuning.training_accuracies, trainer, model, calibration, threshold
        )
        (part, accuracy), *others = reversed(found.items())
        details = [f"{share:.1%} on {other} rows" for other, share in others] + [
            "at your threshold"
        ] * bool(calibration)
        boxes.append(
            (TITLES[name], f"{accuracy:.1%}", f"right on {part} rows\n{', '.join(details)}")
        )
    st.html(markup.cards(boxes))


def show_midpoint(space: Workspace) -> None:
    trainer, model = space.trainer(), space.model("midpoint")
    show.text(
        "Each feature casts one vote. Its cutoff lies halfway between the two classes' means, "
        "and the disease wins a tie."
    )
    left, right = st.columns(2)
    with left.container(height=470, border=False):
        st.html(
            show.derived("cutoffs", tables.cutoffs, model, trainer.cohort.classes.names, MOST_ROWS)
        )
    with right:
        overview.show_distribution(space, trainer.cohort, trainer.split.learning, model.cutoffs_)


def show_logistic(space: Workspace) -> None:
    settings = space.settings
    left, right = st.columns(2)
    widgets.field(
        left.select_slider,
        "Learning rate",
        "settings",
        "learning_rate",
        options=sorted({*RATES, settings.learning_rate}),
        format_func="{:g}".format,
        help="The size of each step. Higher learns faster; too high makes the cost jump about.",
    )
    widgets.field(
        right.slider,
        "Epochs",
        "settings",
        "epochs",
        min_value=min(100, settings.epochs),
        max_value=max(20_000, settings.epochs),
        step=100,
        help="The number of steps. More fits the training rows more closely, and can overfit.",
    )
    results = st.container()
    if box := widgets.folded("Scaling and penalty"):
        _expert_logistic_settings(space, box)
    with results:
        _show_descent(space)
    if box := widgets.folded("Try many learning rates and epochs"):
        with box:
            show_sweep(space)


def show_sweep(space: Workspace, with_test_rows: bool = False) -> None:
    trainer, scaling = space.trainer(), space.model("logistic").scaling
    settings = replace(space.settings, scaling=scaling)

    def run(on_test_rows: bool) -> Any:
        work = partial(tuning.sweep, trainer, settings, on_test_rows)
        return space.compute(
            f"sweep {on_test_rows}", (trainer, scaling, settings.l2), "Sweeping", work
        )

    table = run(False).join(run(True)) if with_test_rows else run(False)
    rate, epochs = tuning.best_of_sweep(table)
    show.text(
        f"The lowest validation cost is at learning rate {rate:g} and {epochs:,} epochs. In the "
        "maps, darker is better."
    )
    if not with_test_rows:
        st.button(
            "Use the best",
            on_click=space.change,
            args=("settings",),
            kwargs={"learning_rate": rate, "epochs": epochs},
        )
    columns = st.columns(2)
    for position, name in enumerate(table.columns):
        with columns[position % 2]:
            show.chart(charts.sweep(table, name), f"sweep {name}")
    show.grid(
        tables.curve_text(table).rename_axis(["Learning rate", "Epochs"]).reset_index(),
        "The sweep",
        height=280,
    )


def show_forest(space: Workspace) -> None:
    cohort, settings = space.trainer().cohort, space.usable_settings()
    n_features, automatic = len(cohort.roles.features), settings.max_features == "oob"
    left, middle, right = st.columns([3, 2, 3], vertical_alignment="center")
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
    searched = partial(space.model, "forest", replace(settings, max_features="oob"))
    widgets.bound(
        middle.toggle,
        "Choose M automatically",
        automatic,
        lambda on: space.change("settings", max_features="oob" if on else space.notes.get("M", 1)),
        help="Tries several values of M, and keeps the one with the fewest out-of-bag errors.",
        disabled=n_features == 1,
    )
    if not automatic and n_features > 1:
        widgets.bound(
            right.slider,
            "M: features drawn at each question",
            settings.max_features
            if isinstance(settings.max_features, int)
            else space.model("forest").max_features_,
            lambda m: space.change("settings", max_features=m),
            min_value=1,
            max_value=n_features,
            help="Lower makes the trees differ more from each other; higher makes each one "
            "stronger.",
        )
    forest = space.model("forest")
    m = space.notes["M"] = forest.max_features_
    show.text(
        f"With M = {m}, the forest is wrong for {forest.oob_error_by_m_[m]:.1%} of training rows "
        "when only the trees that never saw a row vote on it. That is the out-of-bag error."
    )
    left, right = st.columns(2)
    with right:
        show.chart_of("error by trees", charts.error_by_trees, forest)
    with left:
        show.chart_of("error by M", charts.error_by_m, forest, searched())
    if box := widgets.folded("Feature importance: what the forest leans on"):
        with box:
            show.chart(show.derived("importance", charts.importance, forest), "importance")
    if box := widgets.folded("One tree, drawn"):
        with box:
            _show_tree(forest, cohort.classes.names)


def _expert_logistic_settings(space: Workspace, box: Any) -> None:
    left, right = box.columns(2)
    widgets.field(
        left.radio,
        "Scaling",
        "settings",
        "scaling",
        options=list(SCALINGS),
        format_func=SCALINGS.get,
        horizontal=True,
        help="Automatic starts on the one with the lower validation cost. Min-max suffers from "
        "outliers.",
    )
    widgets.field(
        right.select_slider,
        "L2 penalty",
        "settings",
        "l2",
        options=sorted({*PENALTIES, space.settings.l2}),
        format_func="{:g}".format,
        help="Higher keeps the weights small, which curbs overfitting.",
    )


def _show_descent(space: Workspace) -> None:
    trainer, model = space.trainer(), space.model("logistic")
    previous = space.previous_descent(trainer, model)
    for column, measure in zip(st.columns(2), ("cost", "accuracy"), strict=True):
        with column:
            show.chart_of(measure, _draw_curve, model, previous, measure)
    finding = tuning.judge_descent(model.history_)
    scaling = (
        f" Features are {'standardised' if model.scaling == 'standard' else 'min-max scaled'}."
    )
    (st.success if finding.name == "settled" else st.warning)(finding.sentence + scaling)
    st.html(tables.convergence(model.history_))
    if box := widgets.folded("The weights: what pushes toward each diagnosis"):
        with box:
            show.chart_of("weights", charts.weights, model, trainer.cohort.classes.names)


def _draw_curve(model: Any, previous: Any, measure: str) -> Any:
    return charts.descent_curve(model.history_, previous and previous.history_, measure)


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
    nodes = show.derived("tree", describe_tree, forest, number - 1, depth)
    st.graphviz_chart(draw_tree(nodes, classes), alt=f"Tree {number} of the forest")
    show.note("Each box counts the training rows that reach it, as this tree drew them.")

"""Logistic regression's sliders, curves and sweep."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from classifier.charts import training as charts
from classifier.kinds import descent
from classifier.kinds.base import ModelKind
from classifier.ui import show as page
from classifier.ui import widgets
from classifier.ui.workspace import Workspace

OPENS_FIRST = True
# Two significant digits over four decades: a log scale that still holds every rate one would type.
RATES = [round(digits * 10.0**power, 5) for power in range(-4, 0) for digits in range(10, 100)] + [
    10.0
]
PENALTIES = [0.0, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
SCALINGS = {"auto": "Automatic", "minmax": "Min-max", "standard": "Standardised"}


def show(space: Workspace, kind: ModelKind) -> None:
    settings = space.choices.settings
    page.text("It adds up weighted features, and learns the weights in small steps, or epochs.")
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
        _choose_scaling_and_penalty(space, box)
    with results:
        _show_descent(space, kind)
    if box := widgets.folded("Try many learning rates and epochs"):
        with box:
            _show_sweep(space, kind)


def _show_sweep(space: Workspace, kind: ModelKind, with_test_rows: bool = False) -> None:
    trainer, scaling = space.trainer(), space.estimator(kind).scaling
    settings = replace(space.choices.settings, scaling=scaling)

    def run(on_test_rows: bool) -> Any:
        work = partial(descent.sweep, trainer, settings, on_test_rows)
        return space.compute(
            f"sweep {on_test_rows}", (trainer, scaling, settings.l2), "Sweeping", work
        )

    table = run(False).join(run(True)) if with_test_rows else run(False)
    rate, epochs = descent.best_of_sweep(table)
    page.text(
        f"The lowest validation cost is at learning rate {rate:g} and {epochs:,} epochs. In the "
        "maps, darker is better."
    )
    if not with_test_rows:
        line = st.container(horizontal=True, vertical_alignment="bottom")
        pairs = table["validation_cost"].sort_values(kind="stable").index.tolist()
        rate, epochs = line.selectbox(
            "Settings to take over, best first",
            pairs,
            format_func=lambda pair: f"Rate {pair[0]:g}, {pair[1]:,} epochs",
            width=280,
        )
        line.button(
            "Use the best" if (rate, epochs) == pairs[0] else "Use these",
            on_click=space.change,
            args=("settings",),
            kwargs={"learning_rate": float(rate), "epochs": int(epochs)},
        )
    columns = st.columns(2)
    for position, name in enumerate(table.columns):
        with columns[position % 2]:
            page.chart(charts.sweep(table, name), f"sweep {name}")
    page.grid(
        descent.curve_text(table).rename_axis(["Learning rate", "Epochs"]).reset_index(),
        "The sweep",
        height=280,
    )


def _choose_scaling_and_penalty(space: Workspace, box: Any) -> None:
    left, right = box.columns(2)
    widgets.field(
        left.radio,
        "Scaling",
        "settings",
        "scaling",
        options=list(SCALINGS),
        format_func=SCALINGS.get,
        horizontal=True,
        help="Automatic takes the one with the lower validation cost. Min-max suffers from "
        "outliers.",
    )
    widgets.field(
        right.select_slider,
        "L2 penalty",
        "settings",
        "l2",
        options=sorted({*PENALTIES, space.choices.settings.l2}),
        format_func="{:g}".format,
        help="Higher keeps the weights small, which curbs overfitting.",
    )


def _show_descent(space: Workspace, kind: ModelKind) -> None:
    trainer, model = space.trainer(), space.estimator(kind)
    previous = _previous_descent(space, model)
    for column, measure in zip(st.columns(2), ("cost", "accuracy"), strict=True):
        with column:
            page.chart_of(measure, _draw_curve, model, previous, measure)
    finding = descent.judge_descent(model)
    scaling = (
        f" Features are {'standardised' if model.scaling == 'standard' else 'min-max scaled'}."
    )
    (st.success if finding.name == "settled" else st.warning)(finding.sentence + scaling)
    page.blocks([descent.convergence(model.history_)], kind.name)
    if box := widgets.folded("The weights: what pushes toward each diagnosis"):
        with box:
            page.chart_of("weights", charts.weights, model, trainer.cohort.classes.names)


def _draw_curve(model: Any, previous: Any, measure: str) -> Any:
    return charts.descent_curve(model.history_, previous and previous.history_, measure)


def _previous_descent(space: Workspace, model: Any) -> Any:
    """The model shown before this one, if it trained on the same rows."""
    trainer = space.trainer()
    shown_for, latest, earlier = space.notes.get("descents", (None, None, None))
    if latest is not model:
        earlier = latest if shown_for is trainer else None
        space.notes["descents"] = (trainer, model, earlier)
    return earlier


def _show_final_sweep(space: Workspace, kind: ModelKind) -> None:
    label = "My settings are final: show the sweep on the test rows"
    if widgets.noted(st.checkbox, label, False, key=f"final {space.choices.settings}"):
        _show_sweep(space, kind, with_test_rows=True)


TEST_VIEWS = {"Many learning rates and epochs, on the test rows": _show_final_sweep}

"""Charts of how the models learned."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from classifier.charts import theme
from classifier.charts.theme import axis, line, plain
from classifier.models import GradientLogistic, ID3Forest

MOST_BARS = 15


def descent_curve(history: pd.DataFrame, previous: pd.DataFrame | None, measure: str) -> go.Figure:
    """`measure` is "cost" or "accuracy"."""
    traces = []
    for run in [history] if previous is None else [previous, history]:
        epochs = _epochs_to_draw(len(run))
        for number, (part, name) in enumerate(
            [("train", "Training"), ("validation", "Validation")]
        ):
            style = theme.series_style(number)["line"]
            trace = line(
                epochs, run[f"{part}_{measure}"].to_numpy(np.float32)[epochs], name=name, line=style
            )
            if run is not history:
                faint = style | {"color": theme.FAINT}
                trace |= {
                    "name": "Previous run",
                    "line": faint,
                    "showlegend": not number,
                    "legendrank": 2000,
                }
            traces.append(trace)
    # Fixed margins, and a legend inside them, spare the browser two layouts at each slider move.
    is_cost = measure == "cost"
    y = axis(
        "Cost (lower is better)" if is_cost else "Accuracy", tickformat="" if is_cost else ".0%"
    )
    corner = {"y": 1, "yanchor": "top"} if is_cost else {"y": 0.03, "yanchor": "bottom"}
    return theme.figure(
        f"{measure.capitalize()} by epoch",
        traces,
        axis("Epoch") | _FIXED,
        y | _FIXED,
        290,
        margin={"l": 65, "r": 15, "t": 45, "b": 50, "autoexpand": False},
        legend={"x": 1, "xanchor": "right", **corner},
    )


def pushes(title: str, values: pd.Series, classes: tuple[str, ...]) -> go.Figure:
    """The largest of some terms of the logistic score, which push toward one class or the other."""
    shown = theme.largest(values, MOST_BARS)
    if len(shown) < len(values):
        title += f": the largest {len(shown)} of {len(values):,}"
    sides = f"← toward {plain(classes[0], 20)}  |  toward {plain(classes[1], 20)} →"
    colours = [theme.DISEASE if value > 0 else theme.HEALTHY for value in shown]
    return theme.bars(title, shown, axis(sides), colours, "+.2f")


def weights(model: GradientLogistic, classes: tuple[str, ...]) -> go.Figure:
    learned = np.where(np.isfinite(model.scales_), model.coef_[0], 0)  # a constant has no say
    return pushes("Weights", pd.Series(learned, model.term_names()), classes)


def error_by_features(forest: ID3Forest, searched: ID3Forest) -> go.Figure:
    """`searched` chose for itself, and so has a whole ladder of errors to show."""
    errors, chosen = searched.oob_error_by_m_, forest.max_features_
    if not searched.quick_search:  # whose small forests err more than a full one
        errors = forest.oob_error_by_m_.combine_first(errors)
    own = forest.oob_error_by_trees_.iloc[-1]
    traces = [
        line(
            errors.index.to_numpy(),
            errors.to_numpy(),
            name="Tried on small forests" if searched.quick_search else "Tried",
            mode="lines+markers",
            **theme.series_style(0),
        ),
        line([chosen], [own], name=f"In use: {chosen}", mode="markers")
        | {"cliponaxis": False}
        | {"marker": {"color": theme.PURPLE, "symbol": "star", "size": 16}},
    ]
    x = axis(
        "Features drawn for each question", type="log", tickvals=sorted({*errors.index, chosen})
    )
    return theme.figure("Error by features per question", traces, x, _ERROR_AXIS)


def error_by_trees(forest: ID3Forest) -> go.Figure:
    errors = forest.oob_error_by_trees_
    trace = line(errors.index.to_numpy(), errors.to_numpy(np.float32), **theme.series_style(0))
    return theme.figure("Error by number of trees", [trace], axis("Trees"), _ERROR_AXIS)


def importance(forest: ID3Forest) -> go.Figure:
    shares = pd.Series(forest.feature_importances_, forest.feature_names())
    title = "Feature importance"
    if len(shares) > MOST_BARS:
        title += f": the top {MOST_BARS} of {len(shares):,}"
    x = axis("Share of the information gained", tickformat=".0%")
    return theme.bars(title, theme.largest(shares, MOST_BARS), x, theme.TEAL, ".1%")


def tally(trees: Mapping[str, float]) -> go.Figure:
    return theme.class_bars("The trees' votes", pd.Series(trees), axis("Trees"), ",.4~g")


def sweep(table: pd.DataFrame, column: str) -> go.Figure:
    """One column of the sweep. Darker is better."""
    grid, is_cost = table[column].unstack(), column.endswith("cost")
    title = column.replace("_", " ").replace("train", "training").capitalize()
    text = "%{z:.3f}" if is_cost else "%{z:.1%}"
    return theme.heat_map(
        title,
        grid,
        "Epochs",
        "Learning rate",
        330,
        texttemplate=text,
        reversescale=is_cost,
        showscale=False,
    )


def learning_curve(curve: pd.DataFrame) -> go.Figure:
    traces = [
        line(
            curve.index.to_numpy(),
            curve[name].to_numpy(),
            mode="lines+markers",
            name=name,
            **theme.series_style(number),
        )
        for number, name in enumerate(curve.columns)
    ]
    return theme.figure(
        "Learning curve", traces, axis("Training rows"), axis("AUC"), showlegend=True
    )


_FIXED = {"automargin": False}
_ERROR_AXIS = axis("Wrong (out-of-bag)", tickformat=".1%", rangemode="tozero")


def _epochs_to_draw(count: int) -> np.ndarray:
    """Dense at the start, where curves bend, and of both parities, so that a zigzag shows."""
    early = np.geomspace(1, max(count / 50, 1), 30).astype(np.int32)
    later = np.arange(0, count, count // 150 | 1, dtype=np.int32)
    return np.unique(
        np.concatenate([early, later, [count - 1]], dtype=np.int32).clip(max=count - 1)
    )

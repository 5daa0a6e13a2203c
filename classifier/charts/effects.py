"""How a risk changes with one feature, or with time."""

import pandas as pd
import plotly.graph_objects as go

from classifier.charts import theme
from classifier.charts.theme import axis, line, plain
from classifier.data.arrays import Floats

_BAND = "rgba(213, 94, 0, 0.18)"


def effect_curve(name: str, effect: pd.DataFrame, disease: str) -> go.Figure:
    """The risk of an otherwise average patient, with its 95% band."""
    known = effect.dropna()
    risk, low, high = (known[part].to_numpy() for part in ("effect", "low", "high"))
    colour, x = {"color": theme.DISEASE}, axis(plain(name, 50))
    if len(known) > 2 and known["value"].dtype.kind == "f":
        traces = _with_band(known["value"].to_numpy(), low, risk, high)
    else:
        reach = {"array": high - risk, "arrayminus": risk - low, "width": 4}
        marker = colour | {"size": 9}
        at = list(range(len(known)))
        traces = [line(at, risk, name="Risk", mode="markers", marker=marker, error_y=reach)]
        labels = [each if isinstance(each, str) else f"{each:g}" for each in known["value"]]
        x |= theme.named_axis(labels, range=[-0.5, len(known) - 0.5])
    y = axis(f"Risk of {plain(disease, 32)}", tickformat=".0%", rangemode="tozero")
    return theme.figure(f"Effect of {plain(name)}", traces, x, y, 290, showlegend=False)


def risk_over_time(curves: pd.DataFrame, unit: str) -> go.Figure:
    """`curves` has a row for each time, and the columns low, risk and high."""
    traces = _with_band(curves.index.to_numpy(), *curves.to_numpy().T)
    x = axis(f"Time in {unit}" if unit else "Time")
    y = axis("Risk by then", tickformat=".0%", rangemode="tozero")
    title = "How this risk builds up over time"
    return theme.figure(title, traces, x, y, 260, showlegend=False)


def _with_band(at: Floats, low: Floats, risk: Floats, high: Floats) -> list[theme.Trace]:
    edge = {"width": 0}
    return [
        line(at, low, name="95% band, lower end", line=edge),
        line(at, high, name="95% band, upper end", line=edge, fill="tonexty", fillcolor=_BAND),
        line(at, risk, name="Risk", line={"color": theme.DISEASE}),
    ]

"""What one feature does to the risk, in the table's units."""

import pandas as pd
import plotly.graph_objects as go
from scipy.special import expit

from classifier.charts import theme
from classifier.charts.theme import axis, line, plain

_BAND = "rgba(213, 94, 0, 0.18)"


def effect_curve(name: str, effect: pd.DataFrame, baseline: float, disease: str) -> go.Figure:
    """The risk of an otherwise average patient, with its 95% band. `effect` is in log odds."""
    known = effect.dropna()
    risk, low, high = (
        expit(baseline + known[part].to_numpy()) for part in ("effect", "low", "high")
    )
    colour, x = {"color": theme.DISEASE}, axis(plain(name, 50))
    if len(known) > 2 and known["value"].dtype.kind == "f":
        at = known["value"].to_numpy()
        traces = [
            line(at, low, name="95% band, lower end", line={"width": 0}),
            line(
                at,
                high,
                name="95% band, upper end",
                line={"width": 0},
                fill="tonexty",
                fillcolor=_BAND,
            ),
            line(at, risk, name="Risk", line=colour),
        ]
    else:
        reach = {"array": high - risk, "arrayminus": risk - low, "width": 4}
        marker = colour | {"size": 9}
        at = list(range(len(known)))  # type: ignore[assignment]
        traces = [line(at, risk, name="Risk", mode="markers", marker=marker, error_y=reach)]
        labels = [each if isinstance(each, str) else f"{each:g}" for each in known["value"]]
        x |= theme.named_axis(labels, range=[-0.5, len(known) - 0.5])
    y = axis(f"Risk of {plain(disease, 24)}", tickformat=".0%", rangemode="tozero")
    return theme.figure(f"Effect of {plain(name)}", traces, x, y, 290, showlegend=False)

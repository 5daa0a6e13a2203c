"""Kaplan-Meier curves."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from classifier.charts import theme
from classifier.charts.theme import axis, plain
from classifier.data.arrays import Floats
from classifier.data.survival import Curve

MOST_BANDS = 3


def kaplan_meier(
    curves: Mapping[str, Curve],
    horizon: float,
    title: str = "Kaplan-Meier curve",
    unit: str = "",
    ticks: Floats | None = None,
) -> go.Figure:
    """Each group's share without the event, with 95% bands if the groups are few."""
    bands, lines = [], []
    for number, (name, curve) in enumerate(curves.items()):
        style = theme.series_style(number)["line"]
        drawn = ~np.isnan(curve.survival)
        times = curve.times[drawn]
        if len(curves) <= MOST_BANDS:
            low, high = (_steps(times, edge[drawn]) for edge in (curve.low, curve.high))
            bands.append(
                theme.line(
                    *np.hstack([high, low[:, ::-1]]),
                    fill="toself",
                    fillcolor="rgba({}, {}, {}, 0.15)".format(*hex_to_rgb(style["color"])),
                    line={"width": 0},
                    hoverinfo="skip",
                    showlegend=False,
                )
            )
        lines.append(
            theme.line(*_steps(times, curve.survival[drawn]), name=plain(name), line=style)
        )
    x = axis(f"Follow-up ({unit})" if unit else "Follow-up", rangemode="tozero")
    if ticks is not None:
        x |= {"tickmode": "array", "tickvals": ticks.tolist()}
    return theme.figure(
        plain(title, 80),
        [*bands, *lines, theme.reference([horizon] * 2, [0, 1], "Horizon")],
        x,
        axis("Share without the event", tickformat=".0%", range=[0, 1.02]),
        400,
    )


def outcomes(sizes: pd.Series) -> go.Figure:
    """The event-free, the events and the censored."""
    colours = [theme.HEALTHY, theme.DISEASE, theme.NEUTRAL][: len(sizes)]
    return theme.bars("Rows with each outcome", sizes, axis("Rows"), colours, ",")


def _steps(times: Floats, values: Floats) -> Floats:
    """The corners of a staircase, as x and y, so that any renderer draws it with straight lines."""
    return np.array([times.repeat(2)[1:], values.repeat(2)[:-1]])

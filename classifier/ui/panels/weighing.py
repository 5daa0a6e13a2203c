"""The weights of MLcps and its radar chart, for a comparison and for a table of metrics."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from classifier.charts import comparison as charts
from classifier.comparison import score
from classifier.comparison.metrics import METRICS
from classifier.ui import show, widgets
from classifier.ui.escaping import md

MOST_POLYGONS = 5
Weights = dict[str, float]


def sliders(names: list[str], weights: Weights, store: Callable[[Weights], None]) -> None:
    grid = st.grid(min_column_width=190)

    def store_one(name: str, weight: float) -> None:
        weights[name] = weight
        store(dict(weights))

    for name in names:
        widgets.bound(
            grid.slider,
            md(METRICS.get(name, name)),
            weights.get(name, 1.0),
            partial(store_one, name),
            min_value=0.0,
            max_value=2.0,
            step=0.05,
            key=f"weight of {name}",
            help="More makes this metric count for more in MLcps. Nothing is refitted.",
        )


def show_radar(metrics: pd.DataFrame, weights: dict[str, float], label: str) -> None:
    names = metrics.index.tolist()
    drawn = widgets.noted(
        st.multiselect,
        label,
        [],
        options=names,
        max_selections=MOST_POLYGONS,
        placeholder="The two best and the last",
    )
    corners = score.weighted_axes(metrics, weights).loc[
        drawn or list(dict.fromkeys([*names[:2], names[-1]]))
    ]
    show.chart(
        charts.radar(corners),
        label,
        "MLcps is the area of the polygon. It depends on the order of the axes.",
    )

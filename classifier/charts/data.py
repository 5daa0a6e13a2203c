"""Charts of the cohort."""

import pandas as pd
import plotly.graph_objects as go

from classifier.charts import theme
from classifier.charts.theme import axis, plain
from classifier.data.summary import Distribution
from classifier.phrases import number_text

MOST_BARS = 20


def class_balance(sizes: pd.Series) -> go.Figure:
    return theme.class_bars("Rows in each class", sizes, axis("Rows"), ",")


def missingness(shares: pd.Series) -> go.Figure:
    title = "Missing values" + f": the worst {MOST_BARS} of {len(shares):,}" * (
        len(shares) > MOST_BARS
    )
    return theme.bars(
        title, shares[:MOST_BARS], axis("Share of rows", tickformat=".0%"), text=".1%"
    )


def distribution(spread: Distribution, cutoff: float = float("nan")) -> go.Figure:
    """Each class's distribution, with the cutoff if there is one."""
    shares, continuous = spread.shares, spread.bin_width is not None
    overlaid = continuous and shares.shape[1] == 2
    traces = [
        {
            "type": "bar",
            "name": plain(name),
            "x": shares.index.to_numpy() if continuous else list(range(len(shares))),
            "y": shares[name].to_numpy(),
            "marker": theme.class_marker(label, shares.shape[1]),
            "opacity": 0.7 if overlaid else 1,
        }
        for label, name in enumerate(shares.columns)
    ]
    if cutoff == cutoff:
        top = shares.to_numpy().max() * 1.05
        drawn = theme.line([cutoff] * 2, [0, top], name=f"Cutoff {number_text(cutoff, 6)}")
        traces.append(drawn | {"line": {"color": theme.NEUTRAL, "dash": "dash", "width": 3}})
    return theme.figure(
        f"{plain(spread.feature, 60)}, by class",
        traces,
        axis(plain(spread.feature, 60)) if continuous else theme.named_axis(shares.index),
        axis("Share of the class", tickformat=".0%"),
        barmode="overlay" if overlaid else "group",
        bargap=0.05 if continuous else 0.2,
    )


def correlations(table: pd.DataFrame) -> go.Figure:
    scale = [[0, theme.PURPLE], [0.5, "#F4F4F4"], [1, theme.TEAL]]
    room = 15 + 7 * min(max(len(str(name)) for name in table.index), 50)
    height = 60 + room + max(16 * len(table), 200)
    figure = theme.heat_map(
        "Rank correlations", table.round(2), height=height, colorscale=scale, zmin=-1, zmax=1
    )
    # Left to find the margins and the slant itself, the browser lays out every name four times.
    return figure.update_layout(
        margin={"l": room, "b": room, "r": 90, "autoexpand": False},
        xaxis={"automargin": False, "tickangle": 90},
        yaxis={"automargin": False},
    )

"""The colours and the frame of every chart. The colours stay distinct under colour blindness."""

import html
from collections.abc import Iterable
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from classifier.phrases import shorten

Trace = dict[str, Any]

DISEASE = "#D55E00"
HEALTHY = "#0072B2"
NEUTRAL = "#7F8791"
FAINT = "rgba(127, 135, 145, 0.4)"
BAND = "rgba(0, 158, 115, 0.18)"  # around a line in the first of the series
CURRENT = "#6A5ACD"  # today's test
TEAL, PURPLE, OLIVE = "#009E73", "#AA4499", "#999933"
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
SYMBOLS = ("circle", "square", "diamond", "triangle-up", "cross")
SERIES = (TEAL, PURPLE, OLIVE, "#56B4E9", "#8C6D62")
SHADES = [[0, "#EEF7F4"], [1, "#00614A"]]

# A list of its own brings back the picture button, which Streamlit hides with its CSV export.
CONFIG = {
    "modeBarButtons": [["toImage", "resetScale2d"]],
    "toImageButtonOptions": {"format": "svg", "filename": "figure"},
    "displaylogo": False,
}

_CLASSES = (HEALTHY, *SERIES, "#E6C700", "#6A5ACD", NEUTRAL)
_PATTERNS = ("", "/", ".", "x", "-", "\\", "+", "|")


def plain(text: object, length: int = 40) -> str:
    """Users' text for Plotly, which would otherwise read it as HTML."""
    return html.escape(shorten(str(text), length), quote=False)


def class_colour(label: int, n_classes: int) -> str:
    """Only a disease gets the disease's colour, so many classes never do."""
    return (HEALTHY, DISEASE)[label] if n_classes == 2 else _CLASSES[label % len(_CLASSES)]


def class_colours(classes: tuple[str, ...]) -> dict[str, str]:
    return {name: class_colour(label, len(classes)) for label, name in enumerate(classes)}


def class_marker(label: int, n_classes: int) -> Trace:
    """A colour and a hatching, so that colour never stands alone."""
    pattern = {"shape": _PATTERNS[label % len(_PATTERNS)], "fillmode": "overlay", "solidity": 0.2}
    return {"color": class_colour(label, n_classes), "pattern": pattern}


def series_style(number: int) -> Trace:
    """The line and marker of the nth of several series."""
    number %= len(SERIES)
    marker = {"color": SERIES[number], "symbol": SYMBOLS[number], "size": 8}
    return {"line": {"color": SERIES[number], "dash": DASHES[number]}, "marker": marker}


def line(x: Any, y: Any, **style: Any) -> Trace:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, **style}


def reference(x: Any, y: Any, name: str, dash: str = "dot") -> Trace:
    """A grey line to compare against."""
    return line(x, y, name=name, line={"color": NEUTRAL, "dash": dash, "width": 1.5})


def axis(title: str, **options: Any) -> Trace:
    return {"title": {"text": title}, "automargin": True, **options}


def named_axis(names: Iterable[object], **options: Any) -> Trace:
    """An axis whose positions 0, 1, 2 bear names, so that no name is taken for a number or date."""
    texts = [plain(name, 50) for name in names]
    ticks = {"tickmode": "array", "tickvals": list(range(len(texts))), "ticktext": texts}
    return {**ticks, "automargin": True, "showgrid": False, "zeroline": False, **options}


def figure(
    title: str, traces: list[Trace], x: Trace, y: Trace, height: int = 360, **layout: Any
) -> go.Figure:
    frame = {
        "title": {"text": title, "font": {"size": 15}},
        "xaxis": x,
        "yaxis": y,
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 45, "b": 10},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0},
        "template": {},  # the page or the report supplies its own
    }
    return go.Figure(traces, frame | layout)


def bars(
    title: str, values: pd.Series, x: Trace, colours: Any = NEUTRAL, text: str = ".3g"
) -> go.Figure:
    """Horizontal bars, from the top down, each with its value written beside it."""
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": values.to_numpy(float),
        "y": list(range(len(values))),
        "marker": {"color": colours},
        "texttemplate": f"%{{x:{text}}}",
        "textposition": "auto",
        "cliponaxis": False,
        "hoverinfo": "x+y",
    }
    return figure(
        title, [trace], x, named_axis(values.index, autorange="reversed"), 110 + 26 * len(values)
    )


def class_bars(title: str, values: pd.Series, x: Trace, text: str) -> go.Figure:
    """A bar for each class, in its colour."""
    return bars(
        title, values, x, [class_colour(label, len(values)) for label in range(len(values))], text
    )


def heat_map(
    title: str, table: pd.DataFrame, x: str = "", y: str = "", height: int = 380, **style: Any
) -> go.Figure:
    trace = {
        "type": "heatmap",
        "z": table.to_numpy(float),
        "colorscale": SHADES,
        "hoverinfo": "x+y+z",
        **style,
    }
    rows = named_axis(table.index, autorange="reversed", title={"text": y})
    return figure(title, [trace], named_axis(table.columns, title={"text": x}), rows, height)


def largest(values: pd.Series, count: int) -> pd.Series:
    """The values furthest from zero, in that order."""
    return values.iloc[(-values.abs()).argsort(kind="stable").to_numpy()[:count]]

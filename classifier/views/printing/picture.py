"""A Plotly figure as a PNG picture for print, drawn by matplotlib in memory."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import plotly.graph_objects as go
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse, Rectangle
from matplotlib.ticker import FuncFormatter, NullLocator
from matplotlib.transforms import blended_transform_factory

from classifier.views.printing import styles
from classifier.views.printing.styles import INK, POINTS, NotDrawnWarning, colour, given, words
from classifier.views.printing.traces import DRAWERS

DOTS_PER_INCH = 300
TALLEST = 8.0  # inches, which leaves a page room for the caption
# DejaVu comes with matplotlib. The others add Chinese, Japanese and Korean where they exist.
_FONTS = (
    *("DejaVu Sans", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
    *("Arial Unicode MS", "Noto Sans CJK JP"),
)
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#DDDDDD",
    "grid.linewidth": 0.5,
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": 7.5,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 2.4,
}
_DRAWING = threading.Lock()  # matplotlib's settings are shared by all threads


def to_png(chart: go.Figure, width: float) -> bytes:
    """The chart on white, `width` inches wide."""
    file = io.BytesIO()
    with _paper_style():
        draw(chart, width).savefig(file, format="png", dpi=DOTS_PER_INCH)
    return file.getvalue()


@contextmanager
def _paper_style() -> Iterator[None]:
    """The same look whatever the user's own settings for matplotlib are."""
    installed = set(get_font_names())
    settings = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    settings |= _STYLE | {"font.family": [name for name in _FONTS if name in installed]}
    with _DRAWING, matplotlib.rc_context(settings):
        yield


def draw(chart: go.Figure, width: float) -> Figure:
    """The chart in matplotlib's objects. What has no translation gives a NotDrawnWarning."""
    layout, traces = chart.layout, [trace for trace in chart.data if trace.visible in (None, True)]
    height = min(given(layout.height, 450) * POINTS / 72, TALLEST)
    figure = Figure((width, height), layout="constrained")
    polar = any(trace.type == "scatterpolar" for trace in traces)
    main = figure.add_subplot(polar=polar)
    planes, legend = {"y": main}, []
    if "yaxis2" in layout and layout.yaxis2.overlaying:
        planes["y2"] = main.twinx()
    for number, trace in enumerate(traces):
        plane = planes.get(getattr(trace, "yaxis", None) or "y")
        if trace.type not in DRAWERS or plane is None:
            _leave_out(figure, f"{trace.type} trace")
            continue
        marks = DRAWERS[trace.type](plane, trace, traces[:number], layout)
        if marks and trace.name and trace.showlegend is not False:
            legend.append((tuple(marks), words(trace.name)))
    if polar:
        _polar_axes(main, layout.polar)
    else:
        _axis(main, "x", layout.xaxis)
        for name, plane in planes.items():
            _axis(plane, "y", layout[name.replace("y", "yaxis")])
    for shape in layout.shapes:
        _shape(main, shape)
    for note in layout.annotations:
        _annotation(main, note)
    if layout.title.text:
        figure.suptitle(words(layout.title.text), x=0.01, ha="left", size=9, weight="bold")
    if legend and given(layout.showlegend, len(traces) > 1):
        handles, names = zip(*legend, strict=True)
        columns = max(int(width / (0.45 + 0.06 * max(map(len, names)))), 1)
        figure.legend(handles, names, loc="outside lower center", ncols=columns)
    return figure


def _leave_out(figure: Any, what: str) -> None:
    warnings.warn(f"A {what} cannot be drawn for Word.", NotDrawnWarning, stacklevel=2)
    figure.text(0.5, 0.5, f"A {what} is missing here: see the HTML report.", ha="center")


def _axis(axes: Any, name: str, wanted: Any) -> None:
    axis, limit = getattr(axes, f"{name}axis"), getattr(axes, f"set_{name}lim")
    if wanted.type == "log":
        axes.set(**{f"{name}scale": "log"})
        axis.set_minor_locator(NullLocator())
    if wanted.tickformat or wanted.type == "log":
        form = wanted.tickformat or ""
        axis.set_major_formatter(FuncFormatter(lambda value, _: styles.number(value, form)))
    if wanted.tickvals is not None:
        texts = None if wanted.ticktext is None else [words(text) for text in wanted.ticktext]
        axis.set_ticks(wanted.tickvals, texts)
    if wanted.range:
        limit([10.0**end if wanted.type == "log" else end for end in wanted.range])
    elif wanted.autorange == "reversed":
        axis.set_inverted(True)
    elif wanted.rangemode == "tozero":
        limit(min(axis.get_data_interval()[0], 0), None)
    axis.set_label_text(words(wanted.title.text))
    if wanted.side in ("top", "right"):
        axis.set_ticks_position(wanted.side)
        axis.set_label_position(wanted.side)
    if wanted.showgrid:
        axis.grid(True)
    if wanted.showticklabels is False:
        axis.set_ticks([])
    if name == "y" and wanted.ticktext is not None:
        axis.set_tick_params(length=0)
    hidden = wanted.visible is False
    axis.set_visible(not hidden)
    if hidden or wanted.showline is False or wanted.overlaying:
        axes.spines["bottom" if name == "x" else "left"].set_visible(False)


def _polar_axes(axes: Any, polar: Any) -> None:
    spokes = polar.angularaxis
    if spokes.direction == "clockwise":
        axes.set(theta_direction=-1, theta_zero_location="N")
    if spokes.tickvals is not None:
        axes.set_thetagrids(spokes.tickvals, [words(text) for text in spokes.ticktext])
        axes.xaxis.set_tick_params(pad=14)
    if polar.radialaxis.range:
        axes.set_ylim(polar.radialaxis.range)


def _place(axes: Any, item: Any) -> Any:
    """The coordinates that a shape or an annotation is given in."""
    x, y = (
        axes.transData if (reference or "x") in ("x", "y") else axes.transAxes
        for reference in (item.xref, item.yref)
    )
    return blended_transform_factory(x, y)


def _shape(axes: Any, shape: Any) -> None:
    style = styles.stroke(shape.line) | {"transform": _place(axes, shape), "alpha": shape.opacity}
    style |= {"zorder": 0.5 if shape.layer == "below" else 2.5, "clip_on": False}
    x, y = (shape.x0, shape.x1), (shape.y0, shape.y1)
    if shape.type == "line":
        axes.add_artist(Line2D(x, y, **style))
    elif shape.type in ("rect", "circle"):
        style |= {"edgecolor": style["color"], "facecolor": colour(shape.fillcolor, "none")}
        del style["color"]
        size = x[1] - x[0], y[1] - y[0]
        if shape.type == "rect":
            axes.add_artist(Rectangle((x[0], y[0]), *size, **style))
        else:
            axes.add_artist(Ellipse((sum(x) / 2, sum(y) / 2), *size, **style))
    else:
        _leave_out(axes.figure, f"{shape.type} shape")


def _annotation(axes: Any, note: Any) -> None:
    # On a log axis, Plotly places an annotation by its logarithm.
    point = [
        10.0**value if scale == "log" and reference in (None, "x", "y") else value
        for value, scale, reference in (
            (note.x, axes.get_xscale(), note.xref),
            (note.y, axes.get_yscale(), note.yref),
        )
    ]
    start, units = (POINTS * (note.xshift or 0), POINTS * (note.yshift or 0)), "offset points"
    arrow = None
    if note.showarrow is not False:
        arrow = {"arrowstyle": "-|>", "color": colour(note.arrowcolor, INK), "linewidth": 0.7}
        arrow |= {"shrinkA": 0, "shrinkB": 0}
        if note.axref == "x":
            start, units = (note.ax, note.ay), "data"
        else:
            start = POINTS * given(note.ax, -10), -POINTS * given(note.ay, -30)
    axes.annotate(
        words(note.text),
        point,
        start,
        _place(axes, note),
        units,
        arrow,
        annotation_clip=False,
        ha=note.xanchor if note.xanchor in ("left", "right") else "center",
        va=note.yanchor if note.yanchor in ("top", "bottom") else "center",
        multialignment=note.align or "center",
        rotation=-(note.textangle or 0),
        **styles.lettering(note.font, note.text),
    )

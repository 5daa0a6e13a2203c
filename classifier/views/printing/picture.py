"""A Plotly figure as a PNG picture for print, drawn by matplotlib in memory."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from textwrap import fill
from typing import Any

import matplotlib
import plotly.graph_objects as go
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D
from matplotlib.patches import Ellipse, Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator, MultipleLocator, NullLocator
from matplotlib.transforms import blended_transform_factory

from classifier.views.printing import styles
from classifier.views.printing.styles import INK, POINTS, NotDrawnWarning, colour, given, words
from classifier.views.printing.traces import DRAWERS

DOTS_PER_INCH = 300
LETTERS_PER_INCH = 12.5
TALLEST = 8.0  # inches, which leaves a page room for the caption
# DejaVu comes with matplotlib. The others add Chinese, Japanese and Korean where they exist.
_FONTS = (
    *("DejaVu Sans", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic"),
    *("Arial Unicode MS", "Noto Sans CJK JP"),
)
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "figure.dpi": DOTS_PER_INCH,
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
    "legend.fontsize": 7,
    "legend.columnspacing": 1,
    "legend.handlelength": 2.2,
    "legend.handletextpad": 0.4,
}
_DRAWING = threading.Lock()  # matplotlib's settings are shared by all threads


def to_png(charts: Sequence[go.Figure], width: float) -> bytes:
    """One chart, or several as panels two abreast, on white and `width` inches wide."""
    file = io.BytesIO()
    with paper_style():
        canvas: Any = FigureCanvasAgg(draw(charts, width))
        canvas.print_png(file)  # `savefig` would draw it twice
    return file.getvalue()


@contextmanager
def paper_style() -> Iterator[None]:
    """The same look whatever the user's own settings for matplotlib are."""
    installed = set(get_font_names())
    defaults = matplotlib.rcParamsDefault
    settings: dict[Any, Any] = {key: defaults[key] for key in defaults if key != "backend"}
    settings |= _STYLE | {"font.family": [name for name in _FONTS if name in installed]}
    with _DRAWING, matplotlib.rc_context(settings):
        yield


def draw(charts: Sequence[go.Figure], width: float) -> Figure:
    """The charts in matplotlib's objects. What has no translation gives a NotDrawnWarning."""
    abreast, pixels = min(len(charts), 2), [given(chart.layout.height, 450) for chart in charts]
    heights = [max(pixels[at : at + abreast]) for at in range(0, len(charts), abreast)]
    figure = Figure((width, min(sum(heights) * POINTS / 72, TALLEST)), layout="constrained")
    panels = figure.subfigures(len(heights), abreast, squeeze=False, height_ratios=heights)
    for chart, panel in zip(charts, panels.flat, strict=False):
        _chart(panel, chart, width / abreast)
    return figure


def _chart(figure: Any, chart: go.Figure, width: float) -> None:
    layout, traces = chart.layout, [trace for trace in chart.data if trace.visible in (None, True)]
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
    names = [words(text) for text in layout.xaxis.ticktext or ()]
    if len(names) * max(map(len, names), default=0) > LETTERS_PER_INCH * width:
        main.tick_params("x", rotation=35, labelrotation_mode="xtick")
    for shape in layout.shapes:
        _shape(main, shape)
    for note in layout.annotations:
        _annotation(main, note)
    if layout.title.text:
        title = fill(words(layout.title.text), int(LETTERS_PER_INCH * width), max_lines=2)
        figure.suptitle(title, x=0.01, ha="left", size=9, weight="bold")
    if legend and given(layout.showlegend, len(traces) > 1):
        handles, names = zip(*legend, strict=True)
        columns = max(int(width / (0.35 + 0.052 * max(map(len, names)))), 1)
        figure.legend(handles, names, loc="outside lower center", ncols=columns)


def _leave_out(figure: Any, what: str) -> None:
    warnings.warn(f"A {what} cannot be drawn for Word.", NotDrawnWarning, stacklevel=2)
    figure.text(0.5, 0.5, f"A {what} is missing here: see the HTML report.", ha="center")


def _axis(axes: Any, name: str, wanted: Any) -> None:
    axis, limit = getattr(axes, f"{name}axis"), getattr(axes, f"set_{name}lim")
    form = wanted.tickformat or ""
    if wanted.type == "log":
        axes.set(**{f"{name}scale": "log"})
        axis.set_minor_locator(NullLocator())
    else:
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if form.endswith("%"):  # with the decimals that the ticks need, so that none is rounded
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * round(value, 9):zg}%"))
    elif form or wanted.type == "log":
        axis.set_major_formatter(FuncFormatter(lambda value, _: styles.number(value, form)))
    if wanted.dtick and wanted.type != "log":
        axis.set_major_locator(MultipleLocator(wanted.dtick))
    if wanted.scaleanchor:
        axes.set_aspect(1)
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
    sides = ("bottom", "top") if name == "x" else ("left", "right")
    side = wanted.side or sides[0]
    axis.set_ticks_position(side)
    axis.set_label_position(side)
    if wanted.showgrid:
        axis.grid(True)
    if wanted.showticklabels is False:
        axis.set_ticks([])
    if name == "y" and wanted.ticktext is not None:
        axis.set_tick_params(length=0)
    axis.set_visible(wanted.visible is not False)
    has_line = axis.get_visible() and wanted.showline is not False and not wanted.overlaying
    for each in sides:
        axes.spines[each].set_visible(has_line and each == side)


def _polar_axes(axes: Any, polar: Any) -> None:
    spokes = polar.angularaxis
    if spokes.direction == "clockwise":
        axes.set(theta_direction=-1, theta_zero_location="N")
    if spokes.tickvals is not None:
        axes.set_thetagrids(spokes.tickvals, [fill(words(text), 12) for text in spokes.ticktext])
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
    style = styles.stroke(shape.line) | {"transform": _place(axes, shape)}
    style |= {"zorder": 0.5 if shape.layer == "below" else 2.5, "clip_on": False}
    x, y = (shape.x0, shape.x1), (shape.y0, shape.y1)
    if shape.type == "line":
        axes.add_artist(Line2D(x, y, **style))
    elif shape.type in ("rect", "circle"):
        *fill, opacity = colour(shape.fillcolor, "none")
        style["facecolor"] = *fill, opacity * given(shape.opacity, 1)
        style["edgecolor"] = style.pop("color")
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

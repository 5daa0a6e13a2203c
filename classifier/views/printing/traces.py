"""Each type of Plotly trace, drawn on matplotlib's axes. Each gives what a legend shows of it."""

from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from classifier.charts.theme import NEUTRAL
from classifier.views.printing import styles
from classifier.views.printing.styles import POINTS, colour, each, given

_STEPS = {"hv": "steps-post", "vh": "steps-pre", "hvh": "steps-mid"}


def scatter(axes: Any, trace: Any, earlier: list[Any], layout: Any) -> list[Any]:
    x, y = _values(trace.x), _values(trace.y)
    drawn = _fill(axes, trace, x, y, earlier) + _points(axes, trace, x, y)
    for direction, error in (("xerr", trace.error_x), ("yerr", trace.error_y)):
        if error.array is not None and len(x):
            reach = np.array([given(error.arrayminus, error.array), error.array], float).clip(0)
            axes.errorbar(
                x,
                y,
                fmt="none",
                ecolor=colour(error.color, _main_colour(trace)),
                elinewidth=POINTS * given(error.thickness, 2),
                capsize=POINTS * given(error.width, 4),
                **{direction: reach},
            )
    return drawn


def scatterpolar(axes: Any, trace: Any, earlier: list[Any], layout: Any) -> list[Any]:
    angles, radii = np.radians(_values(trace.theta)), _values(trace.r)
    return _fill(axes, trace, angles, radii, earlier) + _points(axes, trace, angles, radii)


def bar(axes: Any, trace: Any, earlier: list[Any], layout: Any) -> list[Any]:
    places, lengths = _bar_values(trace)
    before = [other for other in earlier if other.type == "bar"]
    spacing = np.diff(np.unique(places)).min() if len(set(places)) > 1 else 1
    width, base = given(trace.width, 0.8 * spacing), given(trace.base, 0)
    if layout.barmode in ("stack", "relative"):
        for other in before:
            below = dict(zip(*_bar_values(other), strict=True))
            base = base + np.array([below.get(place, 0) for place in places])
    elif layout.barmode != "overlay":
        count = sum(other.type == "bar" for other in layout.figure.data)
        width = width / count
        places = places + (len(before) - (count - 1) / 2) * width
    lying = trace.orientation == "h"
    bars = (axes.barh if lying else axes.bar)(
        places,
        lengths,
        width,
        base,
        color=[colour(one, NEUTRAL) for one in each(trace.marker.color, len(places))],
        alpha=trace.opacity,
        hatch=3 * (trace.marker.pattern.shape or ""),
        edgecolor="white",
        linewidth=0,
    )
    if labels := _labels(trace, _values(trace.x), _values(trace.y)):
        inside = trace.textposition == "inside"
        place = {"label_type": "center"} if inside else {"padding": 2}
        axes.bar_label(bars, labels, **place, **styles.lettering(trace.textfont))
        axes.margins(**{"x": 0.12, "y": 0.02} if lying else {"y": 0.12})
    return bars.patches[:1]


def heatmap(axes: Any, trace: Any, earlier: list[Any], layout: Any) -> list[Any]:
    shades = LinearSegmentedColormap.from_list("", [(at, colour(c)) for at, c in trace.colorscale])
    values = np.array(trace.z, float)
    image = axes.imshow(
        values,
        shades.reversed() if trace.reversescale else shades,
        aspect="auto",
        origin="lower",
        vmin=trace.zmin,
        vmax=trace.zmax,
    )
    if trace.showscale is not False:
        axes.figure.colorbar(image, ax=axes)
    for row, column in np.argwhere(~np.isnan(values)) if trace.texttemplate else ():
        value = values[row, column]
        ink = "white" if sum(image.to_rgba(value)[:3]) < 1.5 else styles.INK
        text = styles.filled_in(trace.texttemplate, z=value)
        axes.text(column, row, text, ha="center", va="center", color=ink)
    return []


DRAWERS = {draw.__name__: draw for draw in (scatter, scatterpolar, bar, heatmap)}


def _values(values: Any) -> Any:
    """None, which breaks a line, becomes NaN."""
    return np.array(given(values, []), float)


def _bar_values(trace: Any) -> tuple[Any, Any]:
    x, y = _values(trace.x), _values(trace.y)
    return (y, x) if trace.orientation == "h" else (x, y)


def _main_colour(trace: Any) -> str:
    return next((c for c in (trace.line.color, trace.marker.color) if isinstance(c, str)), NEUTRAL)


def _fill(axes: Any, trace: Any, x: Any, y: Any, earlier: list[Any]) -> list[Any]:
    match trace.fill:
        case None | "none":
            return []
        case "tozeroy":
            x, y = np.r_[x, x[-1], x[0]], np.r_[y, 0, 0]
        case "tozerox":
            x, y = np.r_[x, 0, 0], np.r_[y, y[-1], y[0]]
        case "tonexty" | "tonextx":
            x, y = np.r_[x, _values(earlier[-1].x)[::-1]], np.r_[y, _values(earlier[-1].y)[::-1]]
    *shade, opacity = colour(trace.fillcolor, _main_colour(trace))
    opacity *= given(trace.opacity, 1) * (1 if trace.fillcolor else 0.5)
    return axes.fill(x, y, color=(*shade, opacity), linewidth=0)[:1]


def _points(axes: Any, trace: Any, x: Any, y: Any) -> list[Any]:
    mode, main = trace.mode or ("lines+markers" if len(x) < 20 else "lines"), _main_colour(trace)
    drawn = []
    if "lines" in mode:
        steps = _STEPS.get(trace.line.shape, "default")
        style = styles.stroke(trace.line, main)
        drawn += axes.plot(x, y, alpha=trace.opacity, drawstyle=steps, **style)
    if "markers" in mode:
        drawn += _markers(axes, trace, x, y)
    if "text" in mode:
        places = each(trace.textposition or "middle center", len(x))
        gap = 2 + POINTS * np.max(given(trace.marker.size, 6)) / 2 * ("markers" in mode)
        for *point, text, place in zip(x, y, _labels(trace, x, y), places, strict=False):
            up = ("top" in place) - ("bottom" in place)
            right = ("right" in place) - ("left" in place)
            axes.annotate(
                text,
                point,
                (gap * right, gap * up),
                textcoords="offset points",
                ha=("center", "left", "right")[right],
                va=("center", "bottom", "top")[up],
                annotation_clip=False,
                **styles.lettering(trace.textfont),
            )
        axes.update_datalim(np.c_[x, y])
    return drawn


def _markers(axes: Any, trace: Any, x: Any, y: Any) -> list[Any]:
    """Points that look alike are drawn together."""
    marker, alike = trace.marker, dict[Any, list[int]]()
    looks = (each(part, len(x)) for part in (marker.symbol, given(marker.size, 6), marker.color))
    for point, look in enumerate(zip(*looks, strict=True)):
        alike.setdefault(look, []).append(point)
    drawn = []
    for (name, size, shade), points in sorted(alike.items(), key=lambda item: -item[0][1]):
        shape, hollow = styles.symbol(name)
        drawn += axes.plot(
            x[points],
            y[points],
            linestyle="",
            marker=shape,
            markersize=POINTS * size,
            color=colour(shade, _main_colour(trace)),
            fillstyle="none" if hollow else "full",
            markeredgewidth=POINTS * (marker.line.width or 1),
            alpha=trace.opacity,
            clip_on=trace.cliponaxis is not False,
        )
    return drawn[:1]


def _labels(trace: Any, x: Any, y: Any) -> list[str]:
    if trace.textposition == "none" or (trace.text is None and not trace.texttemplate):
        return []
    points = zip(x, y, each(given(trace.text, ""), len(x)), strict=False)
    return [
        styles.filled_in(trace.texttemplate or "%{text}", x=across, y=up, text=text)
        for across, up, text in points
    ]

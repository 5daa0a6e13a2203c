"""Plotly's colours, lines, symbols and text in matplotlib's terms."""

import html
import re
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba

Style = dict[str, Any]

POINTS = 0.68  # in one of Plotly's pixels
INK = "#222222"
_DASHES = {
    "solid": "-",
    "dash": (0, (4, 2)),
    "dot": (0, (1, 1.6)),
    "dashdot": (0, (4, 1.6, 1, 1.6)),
    "longdash": (0, (8, 2.5)),
    "longdashdot": (0, (8, 2, 1, 2)),
}
_SYMBOLS = {
    "circle": "o",
    "square": "s",
    "diamond": "D",
    "cross": "P",
    "x": "X",
    "star": "*",
    "triangle-up": "^",
    "triangle-down": "v",
    "triangle-left": "<",
    "triangle-right": ">",
    "line-ns": "|",
    "line-ew": "_",
}


class NotDrawnWarning(UserWarning):
    """A part of a chart that has no translation, and is missing from its picture."""


def given(value: Any, default: Any) -> Any:
    return default if value is None else value


def each(value: Any, count: int) -> list[Any]:
    """A value for each point, where Plotly takes either that or one for all."""
    return list(value) if np.ndim(value) else [value] * count


def colour(value: str | None, default: str = INK) -> tuple[float, float, float, float]:
    if value and value.startswith("rgb"):
        red, green, blue, opacity, *_ = [*map(float, re.findall(r"[\d.]+", value)), 1.0]
        return red / 255, green / 255, blue / 255, opacity
    return to_rgba(value or default)


def stroke(line: Any, default: str = INK, width: float = 2) -> Style:
    return {
        "color": colour(line.color, default),
        "linewidth": POINTS * given(line.width, width),
        "linestyle": _DASHES[line.dash or "solid"],
    }


def symbol(name: str | None) -> tuple[str, bool]:
    """The marker, and whether it is hollow."""
    name = name or "circle"
    return _SYMBOLS[name.removesuffix("-open")], name.endswith("-open")


def words(text: object) -> str:
    """Plotly's text without its tags. Users' text was escaped, and so comes out as it went in."""
    lines = re.split(r"<br\s*/?>", str(given(text, "")))
    bare = (html.unescape(re.sub(r"</?[a-z][^>]*>", "", line)) for line in lines)
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in bare)


def lettering(font: Any, text: object = "") -> Style:
    return {
        "fontsize": POINTS * given(font.size, 12),
        "color": colour(font.color),
        "fontweight": "bold" if re.fullmatch(r"<b>[^<]*</b>", str(text)) else "normal",
    }


def number(value: float, form: str) -> str:
    """A number in one of d3's formats, which are nearly Python's."""
    return format(value, form.replace("~", "") or "g").replace("-", "−")


def filled_in(template: str, **values: Any) -> str:
    """A template such as "%{x:.1%}" for one point."""

    def value(found: re.Match[str]) -> str:
        shown = values[found[1]]
        return shown if isinstance(shown, str) else number(shown, found[2] or "")

    return words(re.sub(r"%\{(\w+)(?::([^}]*))?\}", value, template))

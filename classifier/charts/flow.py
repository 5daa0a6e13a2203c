"""A flow diagram of who was analysed."""

from collections.abc import Sequence
from textwrap import wrap

import plotly.graph_objects as go

from classifier.charts import theme
from classifier.charts.theme import Trace, plain

Box = Sequence[str]  # its lines

_LINE, _PADDING, _GAP = 16, 8, 26  # pixels
_LETTERS = 92  # across the whole chart
_INK = "#222222"


def flow_diagram(
    start: Box, left_out: Box, analysed: Box, parts: Sequence[Box], apart: Box
) -> go.Figure:
    """`start` leads past `left_out` to `analysed`, which divides into `parts`.

    `apart` stands below them, unconnected. It and `left_out` may be empty.
    """
    chart = _Drawing()
    top = low = chart.box(start, 0.1, 0.7, 0)
    if left_out:
        low = chart.box(left_out, 0.47, 0.995, top + _GAP / 2) - _GAP / 2
        middle = (top + low) / 2 + _GAP / 2
        chart.arrow(0.4, middle, 0.47, middle)
    chart.arrow(0.4, top, 0.4, low + _GAP)
    fork = chart.box(analysed, 0.1, 0.7, low + _GAP) + _GAP / 2
    width = 0.99 / len(parts) if len(parts) > 1 else 0.63
    middles = [0.005 + width * (n + 0.5) for n in range(len(parts))] if len(parts) > 1 else [0.4]
    chart.line(0.4, fork - _GAP / 2, 0.4, fork)
    chart.line(middles[0], fork, middles[-1], fork)
    for part, x in zip(parts, middles, strict=True):
        chart.arrow(x, fork, x, fork + _GAP)
        low = max(low, chart.box(part, x - width / 2 + 0.015, x + width / 2 - 0.015, fork + _GAP))
    if apart:
        low = chart.box(apart, 0.1, 0.7, low + _GAP)
    return theme.figure(
        "Flow of patients",
        [],
        {"visible": False, "range": [0, 1]},
        {"visible": False, "range": [low + 4, -4]},
        round(low) + 28,
        margin=dict.fromkeys("lrtb", 10),
        shapes=chart.shapes,
        annotations=chart.notes,
    )


class _Drawing:
    """Across in shares of the width, and downward in pixels."""

    def __init__(self) -> None:
        self.shapes: list[Trace] = []
        self.notes: list[Trace] = []

    def box(self, texts: Box, left: float, right: float, top: float) -> float:
        """Gives its lower edge."""
        letters = int(_LETTERS * (right - left))
        lines = [
            plain(line, letters) for text in texts for line in wrap(text, letters, max_lines=4)
        ]
        bottom = top + _LINE * len(lines) + 2 * _PADDING
        self._shape("rect", left, top, right, bottom)
        middle = {"x": (left + right) / 2, "y": (top + bottom) / 2, "showarrow": False}
        self.notes.append(middle | {"text": "<br>".join(lines), "font": {"size": 12}})
        return bottom

    def line(self, x0: float, y0: float, x1: float, y1: float) -> None:
        self._shape("line", x0, y0, x1, y1)

    def arrow(self, x0: float, y0: float, x1: float, y1: float) -> None:
        ends = {"ax": x0, "ay": y0, "x": x1, "y": y1, "axref": "x", "ayref": "y"}
        self.notes.append(ends | {"text": "", "arrowhead": 2, "arrowwidth": 1, "arrowcolor": _INK})

    def _shape(self, kind: str, x0: float, y0: float, x1: float, y1: float) -> None:
        look = {"line": {"color": _INK, "width": 1}, "fillcolor": "rgba(0, 0, 0, 0)", "opacity": 1}
        self.shapes.append({"type": kind, "x0": x0, "y0": y0, "x1": x1, "y1": y1} | look)

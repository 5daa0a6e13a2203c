"""A nomogram: a ruler of points, an axis for each feature, and the way from the total to a risk."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from textwrap import wrap
from typing import NamedTuple

import plotly.graph_objects as go

from classifier.charts import theme
from classifier.phrases import shorten

# Across, the unit is a point of the ruler. Down, it is a pixel.
LEFT, RIGHT, NAMES_END = -46, 107, -7
LETTER, SPACE = 1.5, 1.8
TICK, TEXT, BETWEEN = 4, 12, 4
NAME_LETTERS, NAME_LINES, LABEL_LETTERS = 24, 4, 22
SLIGHT_TURN = 2  # points; a curve that turns back by no more stays on its line
FRAME = 50


class Mark(NamedTuple):
    """A tick on an axis. One that is not `needed` is left out where its label has no room."""

    place: float
    label: str
    needed: bool = True

    @property
    def half_width(self) -> float:
        return len(self.label) * LETTER / 2

    @property
    def centre(self) -> float:
        """Of the label, which stays clear of the names and the edge."""
        return min(max(self.place, NAMES_END + 1 + self.half_width), RIGHT - self.half_width)

    def has_room(self, others: Sequence["Mark"]) -> bool:
        return all(
            abs(self.centre - other.centre) >= self.half_width + other.half_width + SPACE
            for other in others
        )


@dataclass
class Line:
    """A stretch of an axis, with the marks that are labelled above and below it."""

    start: float
    end: float
    above: list[Mark] = field(default_factory=list)
    below: list[Mark] = field(default_factory=list)


def number_axis(points: Sequence[tuple[str, int]]) -> list[Line]:
    """From a number's labels and points, in order. Each turn of the curve starts a line."""
    places = [place for _, place in points]
    lines = []
    for first, last in pairwise(_turns(places)):
        run = range(first, last + 1)
        lines += axis([Mark(places[at], points[at][0], at in (first, last)) for at in run])
    return lines


def category_axis(points: Sequence[tuple[str, int]]) -> list[Line]:
    """From categories and their points."""
    marks = [Mark(place, shorten(label, LABEL_LETTERS)) for label, place in points]
    return axis(sorted(marks))


def axis(marks: Sequence[Mark]) -> list[Line]:
    """As many lines as it takes to label the marks that are needed."""
    ends = min(marks).place, max(marks).place
    lines = [Line(*ends)]
    for mark in (each for each in marks if each.needed):
        sides = (side for line in lines for side in (line.above, line.below))
        if (side := next((each for each in sides if mark.has_room(each)), None)) is None:
            lines.append(Line(*ends))
            side = lines[-1].above
        side.append(mark)
    for mark in marks:
        if not mark.needed and mark.has_room(lines[0].above + lines[0].below):
            lines[0].above.append(mark)
    return lines


def _turns(places: Sequence[int]) -> list[int]:
    """The positions at which a series starts, turns back and ends."""
    turns, furthest, direction = [0], 0, 0
    for at, place in enumerate(places):
        step = place - places[furthest]
        if step * direction > 0:
            furthest = at
        elif abs(step) > SLIGHT_TURN:
            turns += [furthest] if direction else []
            furthest, direction = at, 1 if step > 0 else -1
    return [*turns, len(places) - 1]


def nomogram(
    features: Mapping[str, list[Line]], totals: Sequence[Mark], risks: Sequence[Mark], disease: str
) -> go.Figure:
    """`totals` and `risks` are placed from 0 to 100, like the features' points."""
    ruler = axis([Mark(place, str(place)) for place in range(0, 101, 10)])
    rows = [("Points", ruler), *features.items()]
    rows += [("Total points", axis(totals)), (f"Risk of {disease}", axis(risks))]
    traces: list[theme.Trace] = []
    tops = [0.0]
    for number, (name, lines) in enumerate(rows):
        colour = theme.DISEASE if number == len(rows) - 1 else theme.NEUTRAL
        top = tops[-1] + (TEXT if number == len(rows) - 2 else 0)
        drawn, bottom = _row(name, lines, top, colour)
        traces += drawn
        tops.append(bottom)
    guides = [(x, y) for x in range(0, 101, 10) for y in (-TEXT - TICK, -tops[-3], None)]
    faint = {"color": "rgba(127, 135, 145, 0.18)", "width": 1}
    traces.insert(0, theme.line(*map(list, zip(*guides, strict=True)), line=faint))
    hidden = {"visible": False, "fixedrange": True}
    return theme.figure(
        "Nomogram",
        [trace | {"hoverinfo": "skip", "showlegend": False} for trace in traces],
        hidden | {"range": [LEFT, RIGHT]},
        hidden | {"range": [-tops[-1], 0]},
        round(tops[-1]) + FRAME,
        margin={"l": 5, "r": 5, "t": FRAME - 10, "b": 10},
    )


def _row(name: str, lines: list[Line], top: float, colour: str) -> tuple[list[theme.Trace], float]:
    """One axis with its name, and where the next may start."""
    strokes: list[tuple[float | None, float | None]] = []
    labels, depth = [], top
    for line in lines:
        depth += TEXT + TICK
        strokes += _strokes(line, -depth)
        for side, marks in ((1, line.above), (-1, line.below)):
            labels += [(m.centre, side * (TICK + TEXT / 2) - depth, m.label) for m in marks]
        depth += BETWEEN + (TEXT + TICK if line.below else 0)
    words = wrap(name, NAME_LETTERS, max_lines=NAME_LINES, placeholder="…") or [name]
    first = top + TEXT + TICK - (TEXT / 2 if words[1:] else 0)
    names = [(NAMES_END, -first - at * TEXT, text) for at, text in enumerate(words)]
    stroke = {"color": colour, "width": 1.5}
    traces = [
        theme.line(*map(list, zip(*strokes, strict=True)), line=stroke, name=theme.plain(name)),
        _texts(labels, "middle center", 10),
        _texts(names, "middle left", 11),
    ]
    return traces, max(depth, BETWEEN - names[-1][1]) + BETWEEN


def _strokes(line: Line, height: float) -> Iterator[tuple[float | None, float | None]]:
    yield from [(line.start, height), (line.end, height), (None, None)]
    for side, marks in ((1, line.above), (-1, line.below)):
        for mark in marks:
            yield from [(mark.place, height), (mark.place, height + side * TICK), (None, None)]


def _texts(items: Sequence[tuple[float, float, str]], position: str, size: int) -> theme.Trace:
    x, y, texts = map(list, zip(*items, strict=True))
    return {
        "type": "scatter",
        "mode": "text",
        "x": x,
        "y": y,
        "text": [theme.plain(text) for text in texts],
        "textposition": position,
        "textfont": {"size": size},
        "cliponaxis": False,
    }

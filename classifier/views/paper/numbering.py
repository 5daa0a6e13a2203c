"""Numbered captions for a document's tables and figures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import unescape
from string import ascii_uppercase

import pandas as pd
import plotly.graph_objects as go

from classifier.blocks import Block, Cards, Figure, Heading, OneOfMany, SideBySide, Table

PANEL_HEIGHT = 340


@dataclass
class Part:
    """The main text, or with the prefix "S" the supplement, numbered as it is written.

    places : by topic, where it is to be found, as in "Table 2"
    """

    prefix: str = ""
    blocks: list[Block] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    n_figures: int = 0
    places: dict[str, list[str]] = field(default_factory=dict)

    @property
    def next_table(self) -> str:
        return f"Table {self.prefix}{len(self.tables) + 1}"

    @property
    def next_figure(self) -> str:
        return f"Figure {self.prefix}{self.n_figures + 1}"

    def add(self, *blocks: Block, topic: str = "", about: str = "") -> None:
        """`about` begins each caption. A table without any is named after its heading."""
        for block in _flattened(blocks):
            match block:
                case Table():
                    label = self.next_table
                    text = _sentences(about, block.caption) or _sentences(self._heading)
                    block = self.tables[label] = replace(block, caption=f"{label}. {text}")
                case Figure() | SideBySide():
                    label = self.next_figure
                    block = _captioned(block, f"{label}. {_sentences(about)}".strip())
                    self.n_figures += 1
                case _:
                    label = ""
            self.blocks.append(block)
            if label and topic:
                self.places.setdefault(topic, []).append(label)

    @property
    def _heading(self) -> str:
        return next((each.text for each in self.blocks[::-1] if isinstance(each, Heading)), "")


def _flattened(blocks: Iterable[Block]) -> Iterator[Block]:
    """Only figures stay side by side, as the panels of one figure."""
    for block in blocks:
        match block:
            case SideBySide(parts) if len(parts) < 2 or len(_figures(parts)) < len(parts):
                yield from _flattened(parts)
            case OneOfMany():
                yield from _flattened([block.make(0)])
            case Cards(items):
                cells = {"Value": [f"{value}\n{details}".strip() for _, value, details in items]}
                yield Table(pd.DataFrame(cells, [item[0] for item in items]), "Measure")
            case _:
                yield block


def _figures(blocks: Sequence[Block]) -> list[Figure]:
    return [block for block in blocks if isinstance(block, Figure)]


def _captioned(block: Figure | SideBySide, start: str) -> Block:
    """A chart's title moves to its caption. Panels keep theirs, and the last has the caption."""
    if isinstance(block, Figure):
        caption = f"{start} {_sentences(_title(block), block.caption)}".strip()
        return Figure(go.Figure(block.chart).update_layout(title_text=""), caption)
    panels, legends = [], [start]
    for letter, panel in zip(ascii_uppercase, _figures(block.blocks), strict=False):
        layout = panel.chart.layout
        title = f"{letter}. {layout.title.text or ''}"
        height = layout.height if layout.yaxis.ticktext else PANEL_HEIGHT  # named rows need theirs
        panels.append(Figure(go.Figure(panel.chart).update_layout(title_text=title, height=height)))
        legends.append(f"({letter}) {_sentences(_title(panel), panel.caption)}")
    return SideBySide([*panels[:-1], replace(panels[-1], caption=" ".join(legends))])


def _title(figure: Figure) -> str:
    return unescape(figure.chart.layout.title.text or "")


def _sentences(*texts: str) -> str:
    return " ".join(text if text.endswith((".", "?")) else f"{text}." for text in texts if text)

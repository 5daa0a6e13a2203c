"""Numbered captions for a document's tables and figures."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from html import unescape
from string import ascii_uppercase

import pandas as pd
import plotly.graph_objects as go

from classifier.blocks import Block, Cards, Figure, Heading, OneOfMany, Paragraph, SideBySide, Table
from classifier.phrases import listed

PANEL_HEIGHT, LEGEND_LINE = 270, 22  # pixels; a chart of named rows keeps its own height
LONGEST, SHORTENED = 60, 15  # rows of a table that need not be printed whole


@dataclass
class Part:
    """The main text, or with the prefix "S" the supplement, numbered as it is written.

    tables : by label, and whole
    places : by topic, where it is to be found, as in "Table 2"
    """

    prefix: str = ""
    blocks: list[Block] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    n_figures: int = 0
    places: dict[str, list[str]] = field(default_factory=dict)
    # The section's last paragraph: its place, its own text, and the labels that follow it.
    _speaker: tuple[int, str, list[str]] | None = None

    def add(self, *blocks: Block, topic: str = "", about: str = "", brief: bool = False) -> None:
        """`about` begins each caption. A table without any is named after its heading.

        With `brief`, only the start of a long table is printed.
        """
        for block in _flattened(blocks):
            match block:
                case Table():
                    label = f"Table {self.prefix}{len(self.tables) + 1}"
                    text = _sentences(about, block.caption) or _sentences(self._heading)
                    self.tables[label] = replace(block, caption=f"{label}. {text}")
                    block = _shortened(self.tables[label]) if brief else self.tables[label]
                case Figure() | SideBySide():
                    self.n_figures += 1
                    label = f"Figure {self.prefix}{self.n_figures}"
                    block = _captioned(block, f"{label}. {_sentences(about)}".strip())
                case _:
                    self._add_text(block)
                    continue
            self.blocks.append(block)
            self.places.setdefault(topic, []).append(label)
            self._mention(label)

    def _add_text(self, block: Block) -> None:
        if type(block) is Paragraph and block.tone == "plain":
            self._speaker = len(self.blocks), block.text, []
        elif isinstance(block, Heading):
            self._speaker = None
        self.blocks.append(block)

    def _mention(self, label: str) -> None:
        """Journals want the text to point to each table and figure."""
        if self._speaker:
            place, text, labels = self._speaker
            labels.append(label)
            self.blocks[place] = Paragraph(f"{text} See {listed(labels)}.")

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


def _shortened(table: Table) -> Table:
    if len(table.cells) <= LONGEST:
        return table
    caption = (
        f"{table.caption} Only {SHORTENED} of these {len(table.cells):,} rows are printed. The "
        "Excel workbook has them all."
    )
    return replace(table, cells=table.cells[:SHORTENED], caption=caption)


def _figures(blocks: Sequence[Block]) -> list[Figure]:
    return [block for block in blocks if isinstance(block, Figure)]


def _captioned(block: Figure | SideBySide, start: str) -> Block:
    """A chart's title moves to its caption. Panels keep theirs, and the last has the caption."""
    if isinstance(block, Figure):
        caption = f"{start} {_sentences(_title(block), block.caption)}".strip()
        return Figure(go.Figure(block.chart).update_layout(title_text=""), caption)
    panels, legends = [], [start]
    n_traces = max(len(panel.chart.data) for panel in _figures(block.blocks))
    for letter, panel in zip(ascii_uppercase, _figures(block.blocks), strict=False):
        layout = panel.chart.layout
        title = f"{letter}. {layout.title.text or ''}"
        height = layout.height if layout.yaxis.ticktext else PANEL_HEIGHT + LEGEND_LINE * n_traces
        panels.append(Figure(go.Figure(panel.chart).update_layout(title_text=title, height=height)))
        legends.append(f"({letter}) {_sentences(_title(panel), panel.caption)}")
    return SideBySide([*panels[:-1], replace(panels[-1], caption=" ".join(legends))])


def _title(figure: Figure) -> str:
    return unescape(figure.chart.layout.title.text or "")


def _sentences(*texts: str) -> str:
    return " ".join(text if text.endswith((".", "?")) else f"{text}." for text in texts if text)

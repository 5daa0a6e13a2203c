"""The pieces that a section is built from, once, for the pages and for documents alike.

All text in a block is plain. Whatever draws a block escapes it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


@dataclass(frozen=True)
class Heading:
    """Level 1 is a part of a document, and level 2 a section of it."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Literal["plain", "note", "warning"] = "plain"


class Appendix(Heading):
    """A heading that starts a new page of a document."""


class Labelled(Paragraph):
    """A paragraph that a document begins in bold, up to its first colon."""


class ToWrite(Paragraph):
    """What only the author can supply. A document highlights it."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True, eq=False)
class Table:
    """A table of text, with `corner` above the rows' names. A cell's second line is set small.

    `colours` marks values with a dot, by column.
    """

    cells: "pd.DataFrame"
    corner: str
    caption: str = ""
    colours: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Cards:
    """Figures at a glance, each a title, a value and details. `colours` marks values with a dot."""

    items: Sequence[tuple[str, str, str]]
    colours: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class RiskPicture:
    """A headline and some sentences beside 100 people, of whom `ill` have the disease."""

    headline: str
    sentences: Sequence[str]
    ill: int
    description: str


@dataclass(frozen=True, eq=False)
class Figure:
    chart: "go.Figure"
    caption: str = ""


@dataclass(frozen=True)
class SideBySide:
    """Blocks that share a line where there is room."""

    blocks: Sequence["Block"]


@dataclass(frozen=True)
class OneOfMany:
    """`count` blocks, of which a page shows the user's pick and a document the first."""

    label: str
    count: int
    make: Callable[[int], "Block"]


Block = (
    Heading | Paragraph | Bullets | Table | Cards | RiskPicture | Figure | SideBySide | OneOfMany
)

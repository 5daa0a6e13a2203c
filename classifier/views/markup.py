"""Blocks as HTML, for the pages and for documents. All text is escaped here."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

import pandas as pd
import plotly.graph_objects as go
import plotly.io as pio
from plotly.offline import get_plotlyjs

from classifier.blocks import (
    Appendix,
    Block,
    Bullets,
    Cards,
    Figure,
    Heading,
    Labelled,
    OneOfMany,
    Paragraph,
    RiskPicture,
    SideBySide,
    Table,
    ToWrite,
)
from classifier.charts.theme import CONFIG
from classifier.views import pictogram

NOT_A_DEVICE = (
    "This is a research tool, not a medical device. It does not replace a clinician's judgement."
)

STYLE = """
.cc-scroll { overflow: auto; max-width: 100%; }
.cc-table { border-collapse: collapse; width: 100%; font-size: 0.9rem; }
.cc-table caption { caption-side: top; text-align: left; font-weight: 600; color: inherit; }
.cc-table th, .cc-table td {
  padding: 0.35rem 0.6rem; text-align: left; vertical-align: top; overflow-wrap: break-word;
  border-bottom: 1px solid rgba(127, 135, 145, 0.3);
  font-variant-numeric: tabular-nums; max-width: 22rem;
}
.cc-wordy tbody th { min-width: 10rem; }
.cc-unwrapped th, .cc-unwrapped td { white-space: nowrap; max-width: none; }
.cc-table thead th { border-bottom: 2px solid rgba(127, 135, 145, 0.6); font-weight: 600; }
.cc-table tbody th { font-weight: 500; }
.cc-table small, .cc-card small { display: block; font-weight: 400; font-size: 0.8rem; }
.cc-dot { display: inline-block; padding: 0.35em; margin-right: 0.4em; border-radius: 50%; }
.cc-cards { display: flex; flex-wrap: wrap; gap: 0.8rem; }
.cc-card {
  flex: 1 1 11rem; padding: 0.7rem 1rem; border-radius: 0.5rem; overflow-wrap: anywhere;
  border: 1px solid rgba(127, 135, 145, 0.4);
}
.cc-card strong { display: block; font-size: 1.5rem; }
.cc-wordy .cc-card strong { font-size: 1rem; }
"""


_DOCUMENT_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: auto; padding: 1rem; }
h2 { border-bottom: 1px solid #ccc; margin-top: 2rem; }
h1, h2, h3, caption { break-after: avoid; }
figure { margin: 1rem 0; width: 42rem; max-width: 100%; break-inside: avoid; }
figure { display: flex; flex-wrap: wrap; }
figcaption { width: 100%; }
figcaption, .cc-note { font-size: 0.85rem; }
.cc-appendix { break-before: page; }
p, li { overflow-wrap: anywhere; }
tr { break-inside: avoid; }
.cc-scroll { margin: 0.8rem 0; }
.cc-dot { print-color-adjust: exact; }
@page { margin: 14mm; }
@media print {
  html { font-size: 11px; }
  body { font-size: 1rem; line-height: 1.35; margin: 0; max-width: none; }
  figure { width: 672px; }
  .cc-scroll { overflow: visible; }
  .cc-table th, .cc-table td { padding: 0.12rem 0.5rem; }
  .modebar-container { display: none; }
}
"""
_OFFLINE = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def document(title: str, blocks: Iterable[Block]) -> str:
    """A whole page that may load nothing from anywhere."""
    body = render(*blocks)
    script = f"<script>{get_plotlyjs()}</script>" if "<figure>" in body else ""
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_OFFLINE}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{tag('title', title)}<style>{STYLE}{_DOCUMENT_STYLE}</style></head>"
        f"<body><main>{tag('h1', title)}{script}{body}"
        f"{tag('p', NOT_A_DEVICE)}</main></body></html>"
    )


def tag(name: str, text: object) -> str:
    return f"<{name}>{escape(str(text))}</{name}>"


def render(*blocks: Block) -> str:
    """Blocks as HTML. Figures need Plotly's script in the document."""
    return "".join(map(_render, blocks))


def _render(block: Block) -> str:
    match block:
        case Appendix(text):
            return f'<h2 class="cc-appendix">{escape(text)}</h2>'
        case Heading(text, level):
            return tag(f"h{level + 1}", text)
        case ToWrite(text):
            return f"<p>{tag('mark', f'[{text}]')}</p>"
        case Labelled(text):
            label, colon, rest = text.partition(":")
            return f"<p>{tag('b', label + colon)}{escape(rest)}</p>"
        case Paragraph(text, "note"):
            return f'<p class="cc-note">{escape(text)}</p>'
        case Paragraph(text):
            return tag("p", text)
        case Bullets(items):
            return f"<ul>{''.join(tag('li', item) for item in items)}</ul>"
        case Table(cells, corner, caption, colours):
            return table(cells, corner, caption, colours)
        case Cards(items, colours):
            return _cards(items, colours)
        case RiskPicture():
            return pictogram.render(block)
        case Figure(figure, caption):
            return f"<figure>{_chart(figure, 670)}{tag('figcaption', caption)}</figure>"
        case SideBySide([*_, Figure(_, caption)] as parts) if _are_panels(parts):
            charts = "".join(_chart(part.chart, 335) for part in parts if isinstance(part, Figure))
            return f"<figure>{charts}{tag('figcaption', caption)}</figure>"
        case SideBySide(parts):
            return render(*parts)
        case OneOfMany():
            return _render(block.make(0))


def table(
    frame: pd.DataFrame,
    corner: str,
    caption: str = "",
    colours: Mapping[str, Mapping[str, str]] | None = None,
) -> str:
    """A table of text. A cell's second line is set small. `colours` marks values, by column."""
    head = "".join(f'<th scope="col">{_lines(name)}</th>' for name in [corner, *frame.columns])
    marks = [(colours or {}).get(name, {}) for name in frame.columns]
    rows = (
        f'<tr><th scope="row">{_lines(name)}</th>'
        + "".join(
            f"<td>{_dot(mark.get(cell))}{_lines(cell)}</td>"
            for cell, mark in zip(row, marks, strict=True)
        )
        + "</tr>"
        for name, row in zip(frame.index.tolist(), frame.to_numpy().tolist(), strict=True)
    )
    title = tag("caption", caption) if caption else ""
    return (
        '<div class="cc-scroll" tabindex="0">'
        f'<table class="cc-table{_wordy(frame.index[:50])}">{title}'
        f"<thead><tr>{head}</tr></thead>"
        f"<tbody>{''.join(rows)}</tbody></table></div>"
    )


def _cards(items: Sequence[tuple[str, str, str]], colours: Mapping[str, str]) -> str:
    """Figures at a glance, each with a title, a value and details. `colours` marks values."""
    boxes = (
        f'<div class="cc-card">{escape(title)}'
        f"<strong>{_dot(colours.get(value))}{escape(value)}</strong>"
        f"{_lines(details)}</div>"
        for title, value, details in items
    )
    return f'<div class="cc-cards{_wordy(value for _, value, _ in items)}">{"".join(boxes)}</div>'


def _wordy(texts: Iterable[object]) -> str:
    """The style for long texts, if there is one among these."""
    return " cc-wordy" if any(len(str(text)) > 24 for text in texts) else ""


def _are_panels(blocks: Sequence[Block]) -> bool:
    """Figures with one caption between them, which the last has."""
    return all(isinstance(block, Figure) and not block.caption for block in blocks[:-1])


def _chart(figure: go.Figure, width: int) -> str:
    """A chart whose camera button saves it as a figure."""
    on_paper = figure.to_dict()  # changing a figure would check the whole template each time
    template = pio.templates["simple_white"].to_plotly_json()
    on_paper["layout"] |= {"template": template, "width": width}
    return pio.to_html(on_paper, CONFIG, include_plotlyjs=False, full_html=False, validate=False)


def _lines(text: object) -> str:
    first, _, rest = str(text).partition("\n")
    return escape(first) + (tag("small", rest) if rest else "")


def _dot(colour: str | None) -> str:
    return f'<span class="cc-dot" style="background: {colour}"></span>' if colour else ""

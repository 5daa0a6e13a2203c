"""A document's blocks as a Word file, in Word's own styles, so that it can be edited."""

import io
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any
from xml.sax.saxutils import escape

import docx
import numpy as np
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches, Mm, Pt, RGBColor

from classifier.blocks import (
    Appendix,
    Block,
    Bullets,
    Figure,
    Heading,
    Labelled,
    Paragraph,
    SideBySide,
    Table,
    ToWrite,
)
from classifier.views.export import text_rows
from classifier.views.markup import NOT_A_DEVICE
from classifier.views.printing.picture import to_png

WIDTH = 6.29  # inches between the margins of an A4 page
MOST_COLUMNS = 8  # beside the rows' names; further ones continue in a table below
ONE_PAGE_ROWS = 14  # up to so many rows are kept together
_W = nsdecls("w")
_TWIPS = 1440  # in an inch
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
# Size, bold, and the space before and after, in points.
_STYLES = {
    "Normal": (11, False, 0, 7),
    "Title": (17, True, 0, 12),
    "Heading 1": (14, True, 16, 6),
    "Heading 2": (12, True, 12, 4),
    "Heading 3": (11, True, 10, 3),
    "Caption": (9.5, False, 8, 6),
    "Note": (9, False, 0, 8),
    "Table Text": (8.5, False, 1.5, 1.5),
    "Table Heading": (8.5, True, 2, 2),
    "Footer": (8, False, 0, 0),
}


def to_docx(title: str, blocks: Iterable[Block]) -> bytes:
    """`blocks` are as `paper.numbering` leaves them: only figures stand side by side."""
    document = _blank(_legal(title))
    for block in blocks:
        _add(document, block)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _blank(title: str) -> Any:
    document: Any = docx.Document()
    about, now = document.core_properties, datetime.now(UTC)
    about.title, about.created, about.modified = title[:255], now, now
    about.author = about.last_modified_by = about.comments = ""
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(25)
    for name, (size, bold, before, after) in _STYLES.items():
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style = document.styles[name]
        for themed in style.element.xpath(".//w:rFonts | .//w:pBdr"):
            themed.getparent().remove(themed)
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold = "Times New Roman", Pt(size), bold
        font.color.rgb = RGBColor(0, 0, 0)
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.15 if name == "Normal" else 1
    footer = page.footer.paragraphs[0]
    footer.add_run(f"{NOT_A_DEVICE}  Page ")
    _field(footer, "PAGE", "1")
    document.add_paragraph(title, "Title")
    return document


def _add(document: Any, block: Block) -> None:
    match block:
        case Heading(text, level):
            heading = document.add_heading(_legal(text), level)
            heading.paragraph_format.page_break_before = isinstance(block, Appendix) or None
        case ToWrite(text):
            run = document.add_paragraph().add_run(_legal(f"[{text}]"))
            run.font.highlight_color = WD_COLOR_INDEX.YELLOW
        case Labelled(text):
            label, colon, rest = _legal(text).partition(":")
            paragraph = document.add_paragraph()
            paragraph.add_run(label + colon).bold = True
            paragraph.add_run(rest)
        case Paragraph(text, tone):
            document.add_paragraph(_legal(text), "Note" if tone == "note" else None)
        case Bullets(items):
            for item in items:
                document.add_paragraph(_legal(item), "List Bullet")
        case Table():
            _table(document, block)
        case Figure():
            _figures(document, [block])
        case SideBySide(parts):
            _figures(document, [part for part in parts if isinstance(part, Figure)])
        case _:
            raise TypeError(f"A {type(block).__name__} must be laid out before it is written.")


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _field(paragraph: Any, instruction: str, shown: str) -> None:
    """A number that Word keeps up to date."""
    for part in (
        f'<w:fldChar {_W} w:fldCharType="begin"/>',
        f"<w:instrText {_W}>{instruction}</w:instrText>",
        f'<w:fldChar {_W} w:fldCharType="separate"/>',
        f"<w:t {_W}>{shown}</w:t>",
        f'<w:fldChar {_W} w:fldCharType="end"/>',
    ):
        paragraph.add_run().element.append(parse_xml(part))


def _caption(document: Any, text: str) -> Any:
    paragraph = document.add_paragraph(style="Caption")
    if label := re.match(r"(Table|Figure) (S?)(\d+)\.", text):
        paragraph.add_run(f"{label[1]} {label[2]}")
        _field(paragraph, f"SEQ {label[1]}{label[2]}", label[3])
        paragraph.add_run(".")
        for run in paragraph.runs:
            run.bold = True
        text = text[label.end() :]
    paragraph.add_run(_legal(text))
    return paragraph


def _figures(document: Any, figures: Sequence[Figure]) -> None:
    """One figure, or its panels. The last has the caption."""
    caption, picture = figures[-1].caption, to_png([each.chart for each in figures], WIDTH)
    paragraph = document.add_paragraph()
    paragraph.paragraph_format.keep_with_next = True
    paragraph.paragraph_format.line_spacing = 1
    run = paragraph.add_run()
    run.add_picture(io.BytesIO(picture), Inches(WIDTH))
    run.element.xpath(".//wp:inline")[0].attrib.update({"distL": "0", "distR": "0"})
    run.element.xpath(".//wp:docPr")[0].set("descr", _legal(caption))
    _caption(document, caption).paragraph_format.keep_together = True


def _table(document: Any, table: Table) -> None:
    rows = text_rows(table)
    _caption(document, table.caption).paragraph_format.keep_with_next = True
    columns = np.arange(1, len(rows[0]))
    for part in np.array_split(columns, max(-(-len(columns) // MOST_COLUMNS), 1)):
        markup = _table_markup([[row[place] for place in (0, *part)] for row in rows])
        document.element.body.sectPr.addprevious(parse_xml(markup))
        document.add_paragraph(style="Table Text")  # or Word would join two tables


def _table_markup(rows: list[list[str]]) -> str:
    """Written as text, since python-docx takes seconds over a long table's cells."""
    widths = _widths(rows)
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    body = ""
    for number, row in enumerate(rows):
        style, repeats = ("TableText", "") if number else ("TableHeading", "<w:tblHeader/>")
        holds_on = number < len(rows) - 1 and (number < 2 or len(rows) <= ONE_PAGE_ROWS)
        form = f'<w:pPr><w:pStyle w:val="{style}"/><w:keepNext w:val="{holds_on:d}"/></w:pPr>'
        rule = "" if number else f"<w:tcBorders>{_rule('bottom')}</w:tcBorders>"
        cells = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{rule}</w:tcPr>'
            f"<w:p>{form}{_runs(text)}</w:p></w:tc>"
            for text, width in zip(row, widths, strict=True)
        )
        body += f"<w:tr><w:trPr><w:cantSplit/>{repeats}</w:trPr>{cells}</w:tr>"
    margins = "".join(f'<w:{side} w:w="60" w:type="dxa"/>' for side in ("left", "right"))
    return (
        f'<w:tbl {_W}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:tblBorders>'
        f"{_rule('top')}{_rule('bottom')}{_rule('insideH', 'DDDDDD')}</w:tblBorders>"
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>"
    )


def _rule(side: str, colour: str = "000000") -> str:
    return f'<w:{side} w:val="single" w:sz="4" w:space="0" w:color="{colour}"/>'


def _runs(text: str) -> str:
    """A cell's second line is set small."""
    first, *rest = escape(_legal(text)).split("\n")
    small = '<w:rPr><w:b w:val="0"/><w:sz w:val="15"/></w:rPr><w:br/>'
    return "".join(
        f'<w:r>{form}<w:t xml:space="preserve">{line}</w:t></w:r>'
        for form, line in [("", first), *((small, line) for line in rest)]
    )


def _widths(rows: list[list[str]]) -> list[int]:
    """Each column gets room for its longest word, and the rest as its longest line needs it."""
    least, most = [], []
    for heading, *cells in zip(*rows, strict=True):
        longest_word = max(map(len, " ".join([heading, *cells]).split()), default=1)
        least.append(min(longest_word, 16) + 3)
        lines = [len(line) + 2 for cell in cells for line in cell.split("\n")]
        most.append(max(min(max(lines, default=0), 90), least[-1] + 1))
    wanted = np.subtract(most, least)
    spare = max(WIDTH / 0.058 - sum(least), 0)  # a letter takes 0.058 inches
    shares = least + wanted * min(spare / wanted.sum(), 1)
    return (shares / shares.sum() * WIDTH * _TWIPS).astype(int).tolist()

"""What a sheet shows besides its values: per cent, leading zeros, merged cells, hidden rows."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from itertools import product
from posixpath import join, normpath
from xml.etree import ElementTree
from xml.parsers import expat

from classifier.data.limits import check_lines

Place = tuple[int, int]  # a row and a column, from 0
Block = tuple[Place, Place]  # the first and the last cell

PER_CENT = "%"
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
_TABLE = "urn:oasis:names:tc:opendocument:xmlns:table:1.0 "
_OFFICE = "urn:oasis:names:tc:opendocument:xmlns:office:1.0 "
_BUILT_IN = {"9": "0%", "10": "0.00%"}


@dataclass
class Appearance:
    """`styles` holds, for the cells that have one, what `style_of` made of their format."""

    styles: dict[Place, str] = field(default_factory=dict)
    merged: list[Block] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)


def style_of(number_format: str) -> str | None:
    """PER_CENT, or the zeros to which whole numbers are padded. None for any other format."""
    positive = _LITERAL.sub("", number_format).partition(";")[0]
    if PER_CENT in positive:
        return PER_CENT
    return positive if re.fullmatch("0{2,30}", positive) else None


def styled(value: float, style: str) -> str | None:
    """A number as its style shows it, though never rounded."""
    if style == PER_CENT:
        return f"{value * 100:.15g}%"
    return str(int(value)).zfill(len(style)) if value >= 0 and float(value).is_integer() else None


def column_number(letters: str) -> int:
    """1 for A, 27 for AA."""
    backwards = letters.upper()[::-1][:9]
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(backwards))


def of_xlsx(archive: zipfile.ZipFile, sheet: str) -> Appearance:
    """All but the merged cells, which calamine reports."""
    found, styles = Appearance(), _xlsx_styles(archive)
    content = archive.read(_xlsx_part(archive, sheet))
    if not styles and not re.search(rb"""hidden=["'][1t]""", content):
        return found
    row, letters, further = -1, "", 0  # a row or a cell need not say where it is

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, letters, further
        tag = tag.rpartition(":")[2]
        if tag == "c":
            place = attributes.get("r")
            letters, further = (place.rstrip("0123456789"), 0) if place else (letters, further + 1)
            if style := styles.get(attributes.get("s", "0")):
                found.styles[row, column_number(letters) + further - 1] = style
        elif tag == "row":
            row, letters, further = int(attributes.get("r", row + 2)) - 1, "", 0
            if attributes.get("hidden") in ("1", "true"):
                found.hidden_rows.add(row)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(content, True)
    return found


def _xlsx_styles(archive: zipfile.ZipFile) -> dict[str, str]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = _BUILT_IN | {
        entry.get("numFmtId"): entry.get("formatCode", "")
        for entry in root.iterfind("{*}numFmts/{*}numFmt")
    }
    return {
        str(index): style
        for index, entry in enumerate(root.iterfind("{*}cellXfs/{*}xf"))
        if (style := style_of(formats.get(entry.get("numFmtId", ""), "")))
    }


def _xlsx_part(archive: zipfile.ZipFile, sheet: str) -> str:
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    parts = {
        entry.get("name"): targets[link]
        for entry in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in entry.items()
        if key.endswith("}id") and link in targets
    }
    wanted = normpath(join("/xl", parts[sheet]))[1:].lower()
    return {name.lower(): name for name in archive.namelist()}[wanted]


def of_xls(data: bytes, name: str) -> Appearance:
    """All but the merged cells, which calamine reports."""
    import xlrd  # slow to import, and seldom needed

    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    sheet, found = book.sheet_by_name(name), Appearance()
    styles = [style_of(book.format_map[xf.format_key].format_str or "") for xf in book.xf_list]
    for row in range(sheet.nrows if any(styles) else 0):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype == xlrd.XL_CELL_NUMBER and (style := styles[cell.xf_index]):
                found.styles[row, column] = style
    found.hidden_rows = {row for row, about in sheet.rowinfo_map.items() if about.hidden}
    return found


def of_ods(archive: zipfile.ZipFile) -> dict[str, Appearance]:
    """Each sheet's appearance, by its name. A sheet past a limit is refused."""
    walk, parser = _OpenDocumentWalk(), expat.ParserCreate(namespace_separator=" ")
    parser.StartElementHandler, parser.CharacterDataHandler = walk.start, walk.text
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    return walk.sheets


class _OpenDocumentWalk:
    """Follows content.xml, in which one element may stand for many equal rows or cells."""

    def __init__(self) -> None:
        self.sheets: dict[str, Appearance] = {}
        self._sheet = Appearance()
        self._rows = self._columns = range(0)
        self._width = 0
        self._is_hidden = self._awaits_digits = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        def count(name: str) -> int:
            return max(int(attributes.get(f"{_TABLE}number-{name}", 1)), 1)

        if tag == f"{_TABLE}table":
            self._sheet = self.sheets[attributes.get(f"{_TABLE}name", "")] = Appearance()
            self._rows, self._width = range(0), 0
        elif tag == f"{_TABLE}table-row":
            self._rows = range(self._rows.stop, self._rows.stop + count("rows-repeated"))
            self._columns = range(0)
            self._is_hidden = attributes.get(f"{_TABLE}visibility", "visible") != "visible"
        elif tag in (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
            first = self._columns.stop
            self._columns = range(first, first + count("columns-repeated"))
            kind = attributes.get(f"{_OFFICE}value-type")
            self._awaits_digits = kind == "float"
            if kind:
                self._note_value(kind, count("rows-spanned"))

    def text(self, shown: str) -> None:
        if self._awaits_digits and shown.strip():
            self._awaits_digits = False
            if re.fullmatch("0[0-9]{1,29}", shown):
                self._set_style("0" * len(shown))

    def _note_value(self, kind: str, height: int) -> None:
        self._width = max(self._width, self._columns.stop)
        check_lines(self._rows.stop, self._width)
        if self._is_hidden:
            self._sheet.hidden_rows.update(self._rows)
        if kind == "percentage":
            self._set_style(PER_CENT)
        if height > 1:
            top = self._rows.start
            self._sheet.merged += [((top, at), (top + height - 1, at)) for at in self._columns]

    def _set_style(self, style: str) -> None:
        self._sheet.styles.update(dict.fromkeys(product(self._rows, self._columns), style))

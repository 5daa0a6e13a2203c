"""What a sheet shows besides its values: per cent, leading zeros, merged cells, hidden rows."""

import re
import zipfile
from dataclasses import dataclass, field
from posixpath import join, normpath
from xml.etree import ElementTree
from xml.parsers import expat

Place = tuple[int, int]  # a row and a column, from 0
Block = tuple[Place, Place]  # the first and the last cell

PER_CENT = "%"
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]')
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

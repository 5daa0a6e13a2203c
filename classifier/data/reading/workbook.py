"""Excel and OpenDocument workbooks: a sheet's cells as the text that the user sees."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import pyarrow as pa

from classifier.data.cells import cell_text
from classifier.data.limits import check_lines, check_unpacked
from classifier.data.reading import appearance, native
from classifier.data.reading.appearance import Appearance, Block
from classifier.data.reading.grid import Grid
from classifier.data.reading.packed import ZIP, open_zip
from classifier.errors import ZIP_DAMAGE, InputError

_XLS = b"\xd0\xcf\x11\xe0"  # and any workbook with a password
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)([0-9]+)["'][^>/]*>""")


class Sheet(NamedTuple):
    """`filled_rows` are those that took a value from a merged cell above. Rows count from 0."""

    grid: Grid
    name: str
    all_names: list[str]
    hidden_rows: set[int]
    filled_rows: set[int]


def is_workbook(data: bytes) -> bool:
    """For a file that is known to be no archive."""
    return data.startswith((_XLS, ZIP))


def sheet_names(data: bytes) -> list[str]:
    with _refusing_damage():
        return native.apart(native.sheet_names, data)


def read_sheet(data: bytes, wanted: str | None) -> Sheet:
    """The wanted sheet, or else the largest visible one."""
    with _refusing_damage():
        values, looks = _open(data, wanted)
        rows = values["rows"]
        for (row, column), style in looks.styles.items():
            value: Any = rows[row][column] if row < len(rows) and column < len(rows[0]) else None
            if type(value) in (int, float):
                rows[row][column] = appearance.styled(value, style) or value
        filled = _fill_down(rows, values["merged"] + looks.merged)
    columns = [
        pa.array(map(_text, column), pa.large_string()) for column in zip(*rows, strict=True)
    ]
    grid = Grid.from_columns(columns)
    return Sheet(grid, values["name"], values["names"], looks.hidden_rows, filled)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (native.ParserFailed, ExpatError, ParseError, *ZIP_DAMAGE):
        raise InputError(
            "This workbook is damaged, or has a password. Open it in your spreadsheet, and save "
            "the one sheet that you need as CSV, or as .xlsx without a password."
        ) from None


def _open(data: bytes, wanted: str | None) -> tuple[dict[str, Any], Appearance]:
    if data.startswith(_XLS):
        values = native.apart(native.xls_values, data, wanted)
        return values, appearance.of_xls(values["formats"], values["hidden"])
    archive = open_zip(data)
    check_unpacked(sum(entry.file_size for entry in archive.infolist()))
    for entry in archive.infolist():
        with archive.open(entry) as part:  # reading also proves the size that it declares
            _check_extent(part)
    parts = archive.namelist()
    if "xl/workbook.bin" in parts:
        raise InputError("This is a binary workbook (.xlsb). In Excel, save it as .xlsx.")
    if "xl/workbook.xml" not in parts:
        sheets = appearance.of_ods(archive)
        values = native.apart(native.sheet_values, data, wanted, False)
        return values, sheets[values["name"]]
    values = native.apart(native.sheet_values, data, wanted)
    return values, appearance.of_xlsx(archive, values["name"])


def _fill_down(rows: list[list[Any]], merged: list[Block]) -> set[int]:
    """Give a merged cell's value to each row that it spans, unless that row is otherwise empty."""
    tall = [
        (top, min(bottom, len(rows) - 1), column)
        for (top, column), (bottom, _) in merged
        if top < min(bottom, len(rows) - 1) and column < len(rows[0])
    ]
    if sum(bottom - top for top, bottom, _ in tall) > len(rows) * len(rows[0]):
        raise zipfile.BadZipFile  # merged cells cannot overlap
    filled = set()
    for top, bottom, column in tall:
        for row in range(top + 1, bottom + 1):
            if rows[row][column] == "" != rows[top][column] and any(
                cell != "" for cell in rows[row]
            ):
                rows[row][column] = rows[top][column]
                filled.add(row)
    return filled


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        text = cell_text(cell)
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 is not 1,234
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _check_extent(part: IO[bytes]) -> None:
    """Calamine lays a sheet out in full, so one far-off cell could exhaust the memory."""
    n_rows = n_columns = 0
    tail = b""
    while chunk := part.read(2**22):
        if places := _FILLED_CELL.findall(tail + chunk):
            letters, digits = map(set, zip(*places, strict=True))
            numbers = (appearance.column_number(each.decode()) for each in letters)
            n_columns = max(n_columns, *numbers)
            n_rows = max(n_rows, *map(int, digits))
            check_lines(n_rows, n_columns)
        tail = chunk[-200:]

"""Excel workbooks: choosing the sheet, and turning its cells into text."""

import io
import re
import zipfile
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from classifier.data.cells import cell_text
from classifier.data.limits import MAX_UNPACKED_BYTES, check_lines
from classifier.data.reading.appearance import column_number, of_xlsx, styled
from classifier.data.reading.grid import Grid
from classifier.errors import ZIP_DAMAGE, InputError
from classifier.phrases import quoted

_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)([0-9]+)["'][^>/]*>""")


class Sheet(NamedTuple):
    grid: Grid
    name: str
    all_names: list[str]


def is_workbook(data: bytes) -> bool:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(
            "This is an old .xls workbook, or one with a password. In Excel, save it as an "
            ".xlsx workbook without a password."
        )
    return data.startswith(b"PK\x03\x04")


def read_sheet(data: bytes, wanted: str | None) -> Sheet:
    """The wanted sheet, or else the largest visible one."""
    try:
        _check_size(archive := zipfile.ZipFile(io.BytesIO(data)))
        return _read_sheet(CalamineWorkbook.from_filelike(io.BytesIO(data)), archive, wanted)
    except InputError:
        raise
    except (CalamineError, ExpatError, ParseError, *ZIP_DAMAGE):
        raise InputError(
            "This file is damaged, or is a zip archive and not a workbook. Open the table in "
            "Excel and save it again as .xlsx."
        ) from None


def _read_sheet(book: CalamineWorkbook, archive: zipfile.ZipFile, wanted: str | None) -> Sheet:
    listed = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = [entry.name for entry in listed]
    if wanted is not None and wanted not in names:
        raise InputError(f"There is no sheet {quoted([wanted])}. Choose from {quoted(names)}.")
    visible = [entry.name for entry in listed if entry.visible == SheetVisibleEnum.Visible]
    choices = [wanted] if wanted else visible or names
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in choices)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    if not sheet.height:
        raise InputError(f"The sheet {quoted([sheet.name])} is empty. Choose one with a table.")
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (row, column), style in of_xlsx(archive, sheet.name).styles.items():
        value = rows[row][column] if row < len(rows) and column < len(rows[0]) else None
        if type(value) in (int, float):
            rows[row][column] = styled(value, style) or value
    columns = [
        pa.array(map(_text, column), pa.large_string()) for column in zip(*rows, strict=True)
    ]
    return Sheet(Grid.from_columns(columns), sheet.name, names)


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        text = cell_text(cell)
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 is not 1,234
    if isinstance(cell, bool):
        return str(cell).upper()
    return "#N/A" if isinstance(cell, CellError) else str(cell)


def _check_size(archive: zipfile.ZipFile) -> None:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(
            "Unpacked, this workbook is larger than the limit of 1 GB. Save the one sheet that "
            "you need as CSV."
        )
    archive.getinfo("xl/workbook.xml")  # Calamine's other formats would escape these checks
    for entry in archive.infolist():
        with archive.open(entry) as part:  # reading also proves the size that it declares
            _check_extent(part)


def _check_extent(part: IO[bytes]) -> None:
    """Calamine lays a sheet out in full, so one far-off cell could exhaust the memory."""
    n_rows = n_columns = 0
    tail = b""
    while chunk := part.read(2**22):
        if places := _FILLED_CELL.findall(tail + chunk):
            letters, digits = map(set, zip(*places, strict=True))
            n_columns = max(n_columns, *(column_number(each.decode()) for each in letters))
            n_rows = max(n_rows, *map(int, digits))
            check_lines(n_rows, n_columns)
        tail = chunk[-200:]

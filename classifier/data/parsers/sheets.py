"""A workbook's cells through calamine, changed to what the sheet shows."""

import io
import re
import zipfile
from typing import IO, Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from classifier.data.limits import check_lines, check_unpacked
from classifier.data.parsers import appearance
from classifier.data.parsers.appearance import Block
from classifier.errors import InputError
from classifier.phrases import quoted

_PLAIN = {str, float, int, bool}
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)([0-9]+)["'][^>/]*>""")


def sheet_names(data: bytes) -> list[str]:
    return [entry.name for entry in _worksheets(CalamineWorkbook.from_filelike(io.BytesIO(data)))]


def shown_sheet(data: bytes, wanted: str | None) -> dict[str, Any]:
    """The wanted sheet, or else the largest visible one, with its hidden and its filled rows."""
    archive = _checked_archive(data) if data.startswith(b"PK") else None
    is_ods = archive is not None and "xl/workbook.xml" not in archive.namelist()
    ods_sheets = appearance.of_ods(archive) if archive and is_ods else {}
    sheet, names = _choose(CalamineWorkbook.from_filelike(io.BytesIO(data)), wanted, not is_ods)
    if is_ods:
        looks = ods_sheets[sheet.name]
    else:
        looks = (
            appearance.of_xlsx(archive, sheet.name)
            if archive
            else appearance.of_xls(data, sheet.name)
        )
        looks.merged = sheet.merged_cell_ranges
    rows = [
        row if _PLAIN.issuperset(map(type, row)) else list(map(_plain, row))
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for (row, column), style in looks.styles.items():
        value: Any = rows[row][column] if row < len(rows) and column < len(rows[0]) else None
        if type(value) in (int, float):
            rows[row][column] = appearance.styled(value, style) or value
    filled, hidden = _fill_down(rows, looks.merged), looks.hidden_rows
    return {"name": sheet.name, "names": names, "rows": rows, "filled": filled, "hidden": hidden}


def _choose(book: CalamineWorkbook, wanted: str | None, merges: bool) -> tuple[Any, list[str]]:
    listed = _worksheets(book)
    names = [entry.name for entry in listed]
    if wanted is not None and wanted not in names:
        raise InputError(f"There is no sheet {quoted([wanted])}. Choose from {quoted(names)}.")
    visible = [entry.name for entry in listed if entry.visible == SheetVisibleEnum.Visible]
    choices = [wanted] if wanted else visible or names
    sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in choices)
    sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width)
    if not sheet.height:
        raise InputError(f"The sheet {quoted([sheet.name])} is empty. Choose one with a table.")
    check_lines(sheet.total_height, sheet.total_width)
    return sheet, names


def _worksheets(book: CalamineWorkbook) -> list[Any]:
    return [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]


def _checked_archive(data: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "xl/workbook.bin" in archive.namelist():
        raise InputError("This is a binary workbook (.xlsb). In Excel, save it as .xlsx.")
    check_unpacked(sum(entry.file_size for entry in archive.infolist()))
    for entry in archive.infolist():
        with archive.open(entry) as part:  # reading also proves the size that it declares
            _check_extent(part)
    return archive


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


def _plain(cell: Any) -> Any:
    """A date, a time or an error as text."""
    if type(cell) in _PLAIN:
        return cell
    return "#N/A" if isinstance(cell, CellError) else str(cell)


def _fill_down(rows: list[list[Any]], merged: list[Block]) -> set[int]:
    """Give a merged cell's value to each row that it spans, unless that row is otherwise empty."""
    tall = [
        (top, min(bottom, len(rows) - 1), column)
        for (top, column), (bottom, _) in merged
        if top < min(bottom, len(rows) - 1) and column < len(rows[0])
    ]
    if sum(bottom - top for top, bottom, _ in tall) > len(rows) * len(rows[0]):
        raise ValueError("merged cells overlap")
    filled = set()
    for top, bottom, column in tall:
        for row in range(top + 1, bottom + 1):
            if rows[row][column] == "" != rows[top][column] and any(
                cell != "" for cell in rows[row]
            ):
                rows[row][column] = rows[top][column]
                filled.add(row)
    return filled

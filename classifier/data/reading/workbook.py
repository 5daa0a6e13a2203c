"""Excel and OpenDocument workbooks: a sheet's cells as the text that the user sees."""

from typing import Any, NamedTuple

import pyarrow as pa

from classifier.data.cells import cell_text
from classifier.data.parsers.process import ParserFailed, apart
from classifier.data.reading.grid import Grid
from classifier.data.reading.packed import ZIP
from classifier.errors import InputError

_XLS = b"\xd0\xcf\x11\xe0"  # and any workbook with a password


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
    return _parse("sheet_names", data)


def read_sheet(data: bytes, wanted: str | None) -> Sheet:
    """The wanted sheet, or else the largest visible one."""
    sheet = _parse("shown_sheet", data, None if wanted is None else str(wanted))
    columns = zip(*sheet["rows"], strict=True)
    grid = Grid.from_columns([pa.array(map(_text, cells), pa.large_string()) for cells in columns])
    return Sheet(grid, sheet["name"], sheet["names"], set(sheet["hidden"]), set(sheet["filled"]))


def _parse(function: str, data: bytes, *arguments: Any) -> Any:
    try:
        return apart("sheets", function, data, *arguments)
    except ParserFailed:
        raise InputError(
            "This workbook is damaged, or has a password. Open it in your spreadsheet, and save "
            "the one sheet that you need as CSV, or as .xlsx without a password."
        ) from None


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        text = cell_text(cell)
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # 1.234 is not 1,234
    return str(cell).upper() if isinstance(cell, bool) else str(cell)

"""The calls into compiled parsers, and a process of their own in which to make them.

A damaged file can make such a parser crash or ask for any amount of memory, which would end every
user's work. The process runs this file as a script, so it imports little, and bytes pass to and
from it through pipes alone.
"""

import io
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec

from classifier.data.limits import (
    MAX_CELLS,
    MAX_PARSER_BYTES,
    MAX_PARSER_SECONDS,
    MAX_ROWS,
    check_lines,
    check_shape,
    check_unpacked,
)
from classifier.errors import InputError
from classifier.phrases import quoted

_PLAIN = {str, float, int, bool}


class ParserFailed(Exception):
    """The file is damaged, locked, or too much for the parser's memory or time."""


def apart(parse: Callable[..., Any], data: bytes, *arguments: Any) -> Any:
    """`parse(data, *arguments)` in a process of its own. `parse` is a function of this file."""
    settings = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    try:
        done = subprocess.run(
            [sys.executable, "-P", __file__],
            input=msgspec.msgpack.encode([parse.__name__, data, *arguments]),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a parser's complaint may quote a cell
            env=os.environ | settings,
            timeout=MAX_PARSER_SECONDS,
            check=True,
        )
        refusal, result = msgspec.msgpack.decode(done.stdout)
    except (subprocess.SubprocessError, msgspec.DecodeError):
        raise ParserFailed from None
    if refusal:
        raise InputError(refusal)
    return result


def sheet_names(data: bytes) -> list[str]:
    return [entry.name for entry in _worksheets(data)[1]]


def sheet_values(data: bytes, wanted: str | None, merges: bool = True) -> dict[str, Any]:
    """The wanted sheet, or else the largest visible one. Calamine knows no `merges` in .ods."""
    from python_calamine import SheetVisibleEnum

    book, listed = _worksheets(data)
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
    merged = sheet.merged_cell_ranges if merges else []
    rows = [
        row if _PLAIN.issuperset(map(type, row)) else list(map(_plain, row))
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    return {"name": sheet.name, "names": names, "rows": rows, "merged": merged}


def xls_values(data: bytes, wanted: str | None) -> dict[str, Any]:
    """`sheet_values`, with the number formats and hidden rows that calamine leaves out."""
    import xlrd

    values = sheet_values(data, wanted)
    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    sheet, formats = book.sheet_by_name(values["name"]), {}  # type: ignore[var-annotated]
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype == xlrd.XL_CELL_NUMBER:
                code = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
                formats.setdefault(code or "", []).append((row, column))
    hidden = [row for row, about in sheet.rowinfo_map.items() if about.hidden]
    return values | {"formats": formats, "hidden": hidden}


def variables(data: bytes, function: str, undecoded: bool) -> list[dict[str, Any]]:
    """The columns of a statistics package's file. Numbers come as the bytes of doubles.

    With `undecoded`, each byte of text becomes the character of that number.
    """
    import numpy as np
    import pyreadstat

    read = getattr(pyreadstat, function)
    options: dict[str, Any] = {
        "output_format": "dict",
        "encoding": "ISO-8859-1" if undecoded else None,
    }
    if function == "read_sav":
        options["user_missing"] = True  # so that they can be counted
    about = read(io.BytesIO(data), metadataonly=True, **options)[1]
    width = len(about.column_names)
    check_shape(about.number_rows or 0, width)
    most = 0 if about.number_rows else min(MAX_ROWS, MAX_CELLS // width) + 1
    columns, about = read(io.BytesIO(data), row_limit=most, **options)
    found = []
    for name, cells in columns.items():
        check_shape(len(cells), width)
        first = next((cell for cell in cells if cell is not None and cell == cell), 0.0)
        if isinstance(first, int | float | np.number):
            values: Any = np.array(cells, float).tobytes()
        else:
            values = ["" if cell is None or cell != cell else str(cell) for cell in cells]
        found.append(
            {
                "name": name,
                "values": values,
                "is_single": about.readstat_variable_types.get(name) == "float",
                "label": about.column_names_to_labels.get(name) or "",
                "value_labels": list(about.variable_value_labels.get(name, {}).items()),
                "missing": [(gap["lo"], gap["hi"]) for gap in about.missing_ranges.get(name, [])],
            }
        )
    return found


def _plain(cell: Any) -> Any:
    """A date, a time or an error as text."""
    if type(cell) in _PLAIN:
        return cell
    return "#N/A" if type(cell).__name__ == "CellError" else str(cell)


def _worksheets(data: bytes) -> tuple[Any, list[Any]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    return book, [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would put patients on disk
        with suppress(ValueError, OSError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_PARSER_BYTES, MAX_PARSER_BYTES))
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # parsers print
        name, *arguments = msgspec.msgpack.decode(sys.stdin.buffer.read())
        try:
            answer = msgspec.msgpack.encode([None, globals()[name](*arguments)])
            check_unpacked(len(answer))  # a file may store once a text that many cells hold
        except InputError as error:
            answer = msgspec.msgpack.encode([str(error), None])
        answers.write(answer)


if __name__ == "__main__":
    _serve()

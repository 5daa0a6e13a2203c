"""Tables as CSV and XLSX files that Excel opens with accents intact and text as text."""

import io
from collections.abc import Mapping

import pandas as pd
import xlsxwriter

from classifier.blocks import Table
from classifier.data.cells import numeric_columns
from classifier.errors import InputError
from classifier.phrases import shorten

SHEET_ROWS = 1_048_575  # and the header
SHEET_COLUMNS = 16_384
CELL_LENGTH = 32_767  # an emoji counts twice


def to_csv(table: pd.DataFrame) -> bytes:
    """Text that Excel would run as a formula gets an apostrophe in front."""
    safe = table.copy()
    for position in (~numeric_columns(table)).nonzero()[0].tolist():
        safe.isetitem(position, _defused(table.iloc[:, position]).array)
    return safe.to_csv(
        index=False, header=_defused(table.columns.to_series()).tolist(), lineterminator="\r\n"
    ).encode("utf-8-sig")


def to_xlsx(table: pd.DataFrame) -> bytes:
    """Text is written as text cells, exactly as it is.

    Long tables continue on further sheets, and long text in further columns.
    """
    table = _within_cell_length(table)
    if table.shape[1] > SHEET_COLUMNS:
        raise InputError(
            f"A worksheet holds {SHEET_COLUMNS:,} columns. Download the CSV file instead."
        )
    file = io.BytesIO()
    # Without in_memory, the patients' rows would pass through temporary files.
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for start in range(0, max(len(table), 1), SHEET_ROWS):
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for place, (name, column) in enumerate(table.iloc[start : start + SHEET_ROWS].items()):
                sheet.write_string(0, place, shorten(str(name), CELL_LENGTH // 2), bold)
                sheet.set_column(place, place, min(max(len(str(name)) + 2, 12), 40))
                known = column.reset_index(drop=True).dropna()
                write = {"b": sheet.write_boolean, **dict.fromkeys("iuf", sheet.write_number)}.get(
                    column.dtype.kind
                )
                for row, value in zip(
                    known.index.tolist(),
                    (known if write else known.astype("str")).tolist(),
                    strict=True,
                ):
                    (write or sheet.write_string)(row + 1, place, value)
    return file.getvalue()


def to_workbook(tables: Mapping[str, Table]) -> bytes:
    """A document's tables by sheet name, each under its caption. Every cell is text."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        wrapped = {"text_wrap": True, "valign": "top", "num_format": "@"}
        bold, plain = book.add_format(wrapped | {"bold": True}), book.add_format(wrapped)
        for name, table in tables.items():
            sheet, rows = book.add_worksheet(name), text_rows(table)
            sheet.write_string(0, 0, table.caption)
            sheet.freeze_panes(2, 1)
            for place, column in enumerate(zip(*rows, strict=True)):
                longest = max(len(line) for text in column for line in text.split("\n"))
                sheet.set_column(place, place, min(max(longest + 2, 10), 60))
                for row, text in enumerate(column):
                    sheet.write_string(row + 1, place, text, plain if row else bold)
    return file.getvalue()


def text_rows(table: Table) -> list[list[str]]:
    """The header and then the rows, each beginning with its name."""
    cells = table.cells
    named = zip(cells.index.tolist(), cells.to_numpy().tolist(), strict=True)
    rows = [[table.corner, *cells.columns], *([name, *row] for name, row in named)]
    return [[str(cell) for cell in row] for row in rows]


def _within_cell_length(table: pd.DataFrame) -> pd.DataFrame:
    piece = CELL_LENGTH // 2
    for position in (~numeric_columns(table)).nonzero()[0].tolist()[::-1]:
        texts = table.iloc[:, position].astype("str")
        lengths = texts.str.len()
        if not (lengths > piece).any():
            continue
        too_long = lengths + texts.str.count("[\U00010000-\U0010ffff]") > CELL_LENGTH
        if too_long.any():
            parts = [texts.mask(too_long, texts.str[:piece])] + [
                texts.str[start : start + piece]
                .where(too_long & (lengths > start))
                .rename(f"{texts.name} (continued {start // piece})")
                for start in range(piece, int(lengths[too_long].max()), piece)
            ]
            before, after = table.iloc[:, :position], table.iloc[:, position + 1 :]
            table = pd.concat([before, *parts, after], axis=1)
    return table


def _defused(column: pd.Series) -> pd.Series:
    """Where the list separator is a semicolon, Excel also starts a cell after one of those."""
    texts = column.astype("str")
    defused = texts.str.replace(r"(^|[;\t\r\n])(\s*\"?[=+\-@])", r"\1'\2", regex=True)
    return defused.mask(texts.str.fullmatch(r"[-+][0-9]*"), texts)  # classes such as -1 and +

"""The largest input that is accepted."""

from classifier.errors import InputError

MAX_BYTES = 200 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_PACKED_FILES = 10_000
MAX_PARSER_BYTES = 4 * 2**30  # for the process that reads a workbook or an SPSS, Stata or SAS file
MAX_PARSER_SECONDS = 180
MAX_ROWS = 2_000_000
MAX_COLUMNS = 70_000
MAX_CELLS = 50_000_000

# Before parsing, titles, the header and blank lines cannot be told from patients.
_SPARE_LINES = 200


def check_shape(n_rows: int, n_columns: int) -> None:
    """Refuse a table past a limit."""
    for size, limit, unit, remedy in (
        (n_columns, MAX_COLUMNS, "columns", "Remove the columns that you do not need."),
        (n_rows, MAX_ROWS, "rows", "Upload a sample of the patients."),
        (n_rows * n_columns, MAX_CELLS, "cells", "Remove some columns or rows."),
    ):
        if size > limit:
            raise InputError(f"The table has more than the limit of {limit:,} {unit}. {remedy}")


def check_unpacked(n_bytes: int) -> None:
    """Refuse a workbook or a statistics package's file that unpacks past the limit."""
    if n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            "Unpacked, this file is larger than the limit of 1 GB. Save the part that you need "
            "as CSV."
        )


def check_lines(n_lines: int, n_columns: int) -> None:
    """Refuse a file whose lines are sure to make a table past a limit."""
    check_shape(max(n_lines - _SPARE_LINES, 0), n_columns)

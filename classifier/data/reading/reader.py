"""The steps of reading a file, in order."""

import warnings
from contextlib import suppress
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import IO, Any

import pandas as pd

from classifier.data.limits import MAX_BYTES, check_shape
from classifier.data.reading.arff import is_arff, read_arff
from classifier.data.reading.delimited import DelimitedText
from classifier.data.reading.geo import is_series_matrix, read_series_matrix
from classifier.data.reading.layout import find_table, name_columns
from classifier.data.reading.options import Cells, Findings, Reading, ReadOptions
from classifier.data.reading.packages import is_package_file, read_package_file
from classifier.data.reading.packed import unpacked
from classifier.data.reading.redcap import join_repeats
from classifier.data.reading.text import accented_cells, table_text
from classifier.data.reading.values import ColumnReader
from classifier.data.reading.workbook import is_workbook, read_sheet, sheet_names
from classifier.errors import InputError
from classifier.phrases import counted, quoted

Source = str | PathLike[str] | IO[bytes]


def read_table(source: Source, **options: Any) -> pd.DataFrame:
    """A table of patients, from a text file, a workbook or a statistics package's file.

    `source` is a path or a binary file, and `options` are the fields of `ReadOptions`. Text that
    may be garbled gives a UnicodeWarning.

        table = read_table("ward.csv", encoding="windows-1251", header_row=3)
    """
    known = [option.name for option in fields(ReadOptions)]
    if unknown := [name for name in options if name not in known]:
        raise InputError(
            f"read_table has no option {quoted(unknown)}. Choose from {quoted(known, len(known))}."
        )
    reading = read_file(read_bytes(source), ReadOptions(**options))
    for caution in reading.cautions:
        remedy = ", and confirm or correct it with encoding=" if reading.layout.encoding else ""
        warnings.warn(
            f"{caution} Check its accented letters{remedy}.", UnicodeWarning, stacklevel=2
        )
    return reading.table


def read_bytes(source: Source, limit: int = MAX_BYTES) -> bytes:
    """The content of a path or a binary file."""
    if isinstance(source, str | PathLike):
        try:
            with Path(source).open("rb") as file:
                return read_bytes(file, limit)
        except OSError as error:
            raise InputError(f"Cannot open {source}: {error.strerror}. Check the path.") from None
    data = source.read(limit + 1) if hasattr(source, "read") else None
    if not isinstance(data, bytes):
        raise InputError('Give a path, or a file that was opened with "rb".')
    if len(data) > limit:
        raise InputError(
            f"The file is larger than the limit of {limit >> 20} MB. Use a smaller one."
        )
    return data


def read_file(data: bytes, options: ReadOptions) -> Reading:
    """Read a file's content. Its kind is told by the content, never by its name."""
    options.check()
    found = Findings(layout=options)
    grid, header = _cells(unpacked(data), found)
    grid, names = name_columns(grid, header, found.notes)
    grid, names = join_repeats(grid, names, found)
    check_shape(len(grid.cells), grid.width)
    layout = found.layout
    reader = ColumnReader(grid, names, layout.decimal, layout.separator or "", layout.missing_words)
    table = reader.read()
    found.layout = replace(layout, header=header is not None, decimal=reader.decimal or ".")
    found.notes += reader.notes()
    return Reading(table=table, **vars(found))


def glance(data: bytes) -> Findings:
    """The sheets or the accented cells of a file that may be unreadable, to offer other options."""
    found = Findings(layout=ReadOptions())
    with suppress(InputError):
        data = unpacked(data)
        if is_workbook(data):
            found.sheets = sheet_names(data)
        elif not is_package_file(data):
            found.accented = accented_cells(data)
    return found


def _cells(data: bytes, found: Findings) -> Cells:
    if is_workbook(data):
        return _sheet_cells(data, found)
    found.layout = replace(found.layout, sheet=None)
    if is_package_file(data):
        grid, names = read_package_file(data, found)
    elif is_arff(text := table_text(data, found)):
        grid, names = read_arff(text, found)
    elif is_series_matrix(text):
        grid, names = read_series_matrix(text, found)
    else:
        source = DelimitedText(text, found.layout.separator)
        found.layout = replace(found.layout, separator=source.separator)
        return find_table(source, found)
    empty = grid.empty_from(0)
    if empty.any() and found.kind != "ARFF":  # where such rows are blank lines and comments
        found.notes.append(f"Skipped, for holding no value: {counted(int(empty.sum()), 'row')}.")
    grid = grid.without(empty)
    if not len(grid.cells):
        raise InputError(f"This {found.kind} file has no patients. Choose one with a row for each.")
    return grid, names


def _sheet_cells(data: bytes, found: Findings) -> Cells:
    sheet = read_sheet(data, found.layout.sheet)
    found.layout = replace(found.layout, sheet=sheet.name, separator=None, encoding=None)
    found.sheets = sheet.all_names
    grid, names = find_table(sheet.grid, found)
    used = sheet.grid.numbers if found.layout.samples_in_columns else grid.numbers
    positions = set((used - 1).tolist())
    if filled := len(sheet.filled_rows & positions):
        found.notes.append(f"Merged cells were filled down, into {counted(filled, 'row')}.")
    if hidden := len(sheet.hidden_rows & positions):
        found.notes.append(
            f"Hidden in the sheet, as by a filter, but included: {counted(hidden, 'row')}."
        )
    return grid, names

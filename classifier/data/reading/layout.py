"""From a sheet or a text file to its patients' rows and its columns' names."""

import re
from typing import Any

import numpy as np
import pyarrow.compute as pc

from classifier.data.cells import match_key
from classifier.data.reading.delimited import DelimitedText
from classifier.data.reading.grid import HEAD_ROWS, Grid
from classifier.data.reading.header import find_top, is_comment, is_remark, used_width
from classifier.data.reading.options import Cells, Findings
from classifier.data.reading.stacked import Row
from classifier.data.vocabulary import names_identifier
from classifier.errors import InputError
from classifier.phrases import counted, listed, quoted

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?|summe|gesamt", re.IGNORECASE)


def find_table(source: Grid | DelimitedText, found: Findings) -> Cells:
    options, notes = found.layout, found.notes
    if options.samples_in_columns:
        source = _body(source, _first_full_row(source), None, notes).transposed()
    head = source.head
    top = find_top(head, source.width, options.header, options.header_row)
    found.top = [row[:12] for row in head[: min(max(top.start + 5, 20), HEAD_ROWS)]]
    _note_rows(
        [position + 1 for position in top.skipped], "skipped as a title, a note or units", notes
    )
    _note_rows([position + 1 for position in top.stacked], "joined into the columns' names", notes)
    if top.names and top.labels:
        pairs = zip(top.names, top.labels, strict=False)
        found.labels = {name: label for name, label in pairs if label not in ("", name)}
    return _body(source, top.start, top.names, notes), top.names


def _first_full_row(source: Grid | DelimitedText) -> int:
    full = (
        position
        for position, row in enumerate(source.head)
        if len(row) - row.count("") > source.width / 2 and not is_comment(row)
    )
    return next(full, 0)


def _body(source: Grid | DelimitedText, start: int, names: Row | None, notes: list[str]) -> Grid:
    """The patients' rows, without blank lines, remarks, repeated headers and a closing total."""
    if not any(map(any, source.head)):
        raise InputError("The file is empty. Choose one with a row for each patient.")
    grid = source.rows_from(start)
    grid = grid.without(grid.empty_from(0))
    if len(grid.cells):
        unwanted = _not_patients(grid, names)
        _note_rows(grid.numbers[unwanted].tolist(), "skipped as not a patient", notes)
        grid = grid.without(unwanted)
    if not len(grid.cells):
        raise InputError(
            "The file has a header but no patients. Add a row for each patient. If that row is a "
            "patient, say in the reading options that there is no header."
        )
    return grid


def _not_patients(grid: Grid, names: Row | None) -> Any:
    first = pc.utf8_trim_whitespace(grid.cells.column(0))
    alone = grid.empty_from(1) & (grid.width > 1)
    suspect = alone | pc.starts_with(first, "# ").to_numpy()
    if names and names[0]:
        suspect |= pc.equal(first, names[0]).to_numpy()
    unwanted = np.zeros(len(first), bool)
    positions = np.flatnonzero(suspect)
    for position, row in zip(
        positions, grid.rows(positions) if len(positions) else [], strict=True
    ):
        repeats_header = names is not None and row[: used_width(row)] == names[: used_width(names)]
        unwanted[position] = repeats_header or is_remark(row)
    for last in np.flatnonzero(~unwanted)[:-4:-1]:
        if (
            not _TOTAL.fullmatch(first[last].as_py())
            or pc.sum(pc.equal(first, first[last])).as_py() > 1
        ):
            break
        unwanted[last] = True
    return unwanted


def _note_rows(numbers: list[int], fate: str, notes: list[str]) -> None:
    if numbers:
        shown = [f"{number:,}" for number in numbers[:8]] + ["others"] * (len(numbers) > 8)
        kind = "Row" if len(numbers) == 1 else "Rows"
        notes.append(f"{kind} {listed(shown)} of the file: {fate}.")


def name_columns(grid: Grid, header: Row | None, notes: list[str]) -> tuple[Grid, list[str]]:
    """Give each column a name of its own, and drop those with neither name nor content."""
    names = [""] * grid.width if header is None else _fit_header(header, grid)
    names = [" ".join(name.split()) for name in names]
    kept = [column for column, name in enumerate(names) if name or not _is_empty(grid, column)]
    if len(kept) < grid.width:
        grid = Grid(grid.cells.select(kept), grid.numbers)
    taken = {match_key(name) for name in names}
    seen: set[str] = set()
    unique = []
    for number, column in enumerate(kept, 1):
        name, copy = names[column] or f"column {number}", 1
        while (candidate := f"{name} ({copy})" if copy > 1 else name) in seen or (
            copy > 1 and match_key(candidate) in taken
        ):
            copy += 1
        seen.add(candidate)
        unique.append(candidate)
    renamed = [
        name for name, column in zip(unique, kept, strict=True) if names[column] not in ("", name)
    ]
    if renamed:
        notes.append(f"Columns that share a name were numbered: {quoted(renamed)}.")
    return grid, unique


def _fit_header(header: Row, grid: Grid) -> Row:
    n_names = max(used_width(header), min(len(header), grid.width))
    if n_names <= grid.width and grid.empty_from(n_names).all():
        return (header + [""] * grid.width)[: grid.width]
    first = grid.cells.column(0)
    row_names = pc.count_distinct(first).as_py() == len(first) and not names_identifier(header[0])
    if (
        n_names == grid.width - 1
        and row_names
        and not pc.any(pc.match_substring_regex(first, r"^[-0-9]*[.,][0-9]+$")).as_py()
    ):
        return ["", *header]  # R writes no name above its row names
    raise InputError(
        f"The header has {counted(n_names, 'name')}, but the rows have "
        f"{counted(grid.width, 'cell')}. Give each column one name."
    )


def _is_empty(grid: Grid, column: int) -> bool:
    cells = grid.cells.column(column)
    return (
        not cells[0].as_py().strip()
        and not pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py()
    )

"""A rectangle of cells, all still text."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classifier.data.limits import check_lines

HEAD_ROWS = 120
HEAD_CELLS = 100_000


def flatten(columns: list[pa.ChunkedArray]) -> pa.Array:
    """The cells of some columns, one column after another."""
    return pa.concat_arrays([chunk for column in columns for chunk in column.chunks])


@dataclass(frozen=True)
class Grid:
    """`cells` has no nulls. `numbers` holds each row's number as a spreadsheet would show it."""

    cells: pa.Table
    numbers: NDArray[np.intp]

    @classmethod
    def from_columns(cls, columns: list[pa.Array]) -> "Grid":
        cells = pa.table(columns, names=[""] * len(columns))
        return cls(cells, np.arange(1, len(cells) + 1))

    @property
    def width(self) -> int:
        return int(self.cells.num_columns)

    @property
    def head(self) -> list[list[str]]:
        """The first rows, in which to look for the header."""
        return self.rows(
            np.arange(len(self.cells))[: min(HEAD_ROWS, HEAD_CELLS // self.width + 12)]
        )

    def rows(self, positions: NDArray[np.intp]) -> list[list[str]]:
        columns = [column.to_pylist() for column in self.cells.take(positions).columns]
        return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]

    def rows_from(self, start: int) -> "Grid":
        return Grid(self.cells.slice(start), self.numbers[start:])

    def without(self, unwanted: NDArray[np.bool_]) -> "Grid":
        n_kept = int((~unwanted).sum())
        at_the_end = unwanted[n_kept:].all()  # as is usual, and then nothing needs copying
        cells = self.cells.slice(0, n_kept) if at_the_end else self.cells.filter(~unwanted)
        return Grid(cells, self.numbers[~unwanted])

    def empty_from(self, first_column: int) -> NDArray[np.bool_]:
        """Which rows hold nothing from `first_column` onwards."""
        rows, start = np.arange(len(self.cells)), first_column
        while len(rows) and start < self.width:
            columns = range(start, min(start + 1 + (start - first_column) * 8, self.width))
            cells = self.cells.select(columns)
            cells = cells.take(rows) if len(rows) < len(cells) else cells
            lengths = pc.binary_length(pc.utf8_trim_whitespace(flatten(cells.columns))).to_numpy()
            rows, start = rows[~lengths.reshape(len(columns), -1).any(axis=0)], columns.stop
        return np.bincount(rows, minlength=len(self.cells)) > 0

    def transposed(self) -> "Grid":
        n_rows, width = len(self.cells), self.width
        check_lines(width, n_rows - 1)
        by_row = flatten(self.cells.columns).take(
            np.arange(n_rows * width).reshape(width, -1).T.ravel()
        )
        return Grid.from_columns([by_row.slice(row * width, width) for row in range(n_rows)])

"""Text files: finding the separator, and cutting the lines into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from classifier.data.limits import MAX_COLUMNS, check_lines
from classifier.data.reading.grid import HEAD_ROWS, Grid
from classifier.data.reading.header import is_comment, is_remark, used_width
from classifier.data.spelling import NUMBER
from classifier.errors import InputError
from classifier.phrases import counted

# In order of preference: a comma may also be a decimal mark, and a space part of a name.
SEPARATORS = {
    "\t": "tabs",
    ";": "semicolons",
    "|": "vertical bars",
    ",": "commas",
    "  ": "two or more spaces",
    " ": "spaces",
}
_HEAD_BYTES = 300_000
_UNSPLIT = re.compile(r"[\t;|,]|[0-9] +[-0-9]")
_SEP_LINE = re.compile(rb'"?sep=(.)"?[\t;|,]*\n', re.IGNORECASE)


class DelimitedText:
    """`head` holds the first rows as they are, whether or not they have `width` cells."""

    def __init__(self, text: bytes, separator: str | None) -> None:
        if b'"' in text or not text.endswith(b"\n"):
            text += b"\n\n"  # a blank line shows up a quote left open at the end
        if declared := _SEP_LINE.match(text):
            separator = separator or declared[1].decode("ascii", "replace")
            text = text[declared.end() - 1 :]
        top = _top(text)
        self.separator = separator or _find_separator(top)
        self.head = _split(top, self.separator)
        self.width = _usual_width(self.head)
        check_lines(text.count(b"\n"), self.width - 1)
        self._text, self._delimiter = _single_delimiter(text, self.separator)

    def rows_from(self, start: int) -> Grid:
        """Parse from row `start` of `head` to the end. A ragged row is an error."""
        stream = io.BytesIO(self._text)
        for _ in zip(range(start), _records(stream, self._delimiter), strict=False):
            pass
        offset, quoting = stream.tell(), b'"' in self._text
        if offset == len(self._text):
            return Grid.from_columns([pa.array([], pa.string())] * self.width)
        irregular: dict[int, list[str]] = {}
        needed = max((used_width(row) for row in self.head if len(row) == self.width), default=1)

        def set_aside(row: Any) -> str:
            cells = irregular[row.number] = self._cells(row.text)
            if is_remark(cells):
                irregular[row.number] = [row.text]
            elif used_width(cells) > self.width or (len(cells) < needed and any(cells)):
                return "error"
            return "skip"

        try:
            cells = self._parse(offset, quoting, None)
        except pa.ArrowInvalid:
            try:
                cells = self._parse(offset, quoting, set_aside)
            except pa.ArrowInvalid:
                self._check_quotes(stream, start)
                raise self._ragged(irregular, start) from None
        if quoting and len(cells) + len(irregular) != self._text.count(b"\n", offset):
            self._check_quotes(stream, start)  # some cell runs over a line end
        cells = _splice(cells, irregular)
        return Grid(cells, np.arange(len(cells)) + start + 1)

    def _parse(self, offset: int, quoting: bool, set_aside: Any) -> pa.Table:
        """Arrow numbers irregular rows only on one thread, so it uses all until it meets one."""
        return pyarrow.csv.read_csv(
            pa.py_buffer(self._text)[offset:],
            pyarrow.csv.ReadOptions(
                column_names=[str(column) for column in range(self.width)],
                use_threads=set_aside is None and self.width < 1000,
                block_size=max(2**20, 2000 * self.width),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=self._delimiter,
                newlines_in_values=quoting,
                ignore_empty_lines=False,  # so that rows keep their numbers
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(default_column_type=pa.string(), check_utf8=False),
        )

    def _cells(self, line: str) -> list[str]:
        return next(_records(io.BytesIO(line.encode()), self._delimiter), [])

    def _check_quotes(self, body: io.BytesIO, start: int) -> None:
        if b'"' not in self._text:
            return
        lines = map(bytes.decode, body)
        number = start + 1
        try:
            for _ in csv.reader(lines, delimiter=self._delimiter, strict=True):
                number += 1
        except csv.Error:
            raise InputError(
                f'Row {number:,} has a quotation mark (") that is not closed where its cell ends. '
                "Close it or remove it."
            ) from None

    def _ragged(self, irregular: dict[int, list[str]], start: int) -> InputError:
        if not irregular:
            return InputError("A line is far longer than the others. Save the table as CSV again.")
        number, cells = irregular.popitem()
        separators = SEPARATORS.get(self.separator, "separators")
        remedy = (
            f"Look for stray {separators} in that row, and put such text in quotation marks."
            if len(cells) > self.width
            else "Complete that row, with NA for unknown values, or delete it."
        )
        return InputError(
            f"Row {start + number:,} has {counted(len(cells), 'cell')}, where the other rows "
            f"have {self.width:,}. {remedy}"
        )


def _top(text: bytes) -> bytes:
    """Enough lines to show the layout, however many comments come first."""
    stream, n_lines = io.BytesIO(text), 0
    for position, line in enumerate(stream):
        n_lines += not line.startswith((b"#", b"\n"))
        enough = n_lines >= HEAD_ROWS or (n_lines >= 12 and stream.tell() > _HEAD_BYTES)
        if enough or position > 100_000:
            break
    return text[: stream.tell()]


def _single_delimiter(text: bytes, separator: str) -> tuple[bytes, str]:
    """Arrow takes one character for a delimiter, with a quote directly after it."""
    if separator.strip(" "):
        if len(separator.encode()) != 1 or separator in '"\r\n\0':
            raise InputError(
                f"“{separator}” cannot separate cells. Use commas, semicolons or tabs."
            )
        if b'"' in text:
            text = text.replace(f'{separator} "'.encode(), f'{separator}"'.encode())
        return text, separator
    text = b"\n".join(line.strip() for line in text.split(b"\n"))
    if separator == " ":
        return re.sub(rb"[ \t]{2,}|\t", b" ", text), " "
    return re.sub(rb"[ \t]{2,}", b"\t", text), "\t"


def _records(stream: io.BytesIO, delimiter: str) -> Iterator[list[str]]:
    try:
        for row in csv.reader(map(bytes.decode, stream), delimiter=delimiter):
            yield [cell.strip() for cell in row]
    except csv.Error:
        return  # A cell without end. Parsing the whole file names the place.


def _split(top: bytes, separator: str) -> list[list[str]]:
    for line in io.BytesIO(top):
        check_lines(0, len(line.split(separator.strip(" ").encode() or None, MAX_COLUMNS + 1)) - 1)
    text, delimiter = _single_delimiter(top, separator)
    return list(_records(io.BytesIO(text), delimiter))


def _usual_width(rows: list[list[str]]) -> int:
    filled = [row for row in rows if any(row)]
    widths = Counter(len(row) for row in filled if not is_remark(row)) or Counter(map(len, filled))
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _find_separator(top: bytes) -> str:
    """The separator that gives most lines the same number of cells, and leaves none unsplit."""
    best, best_score = ",", 0.3
    for separator in SEPARATORS:
        if separator.encode() in top and (separator.strip(" ") or best_score < 0.6):
            score = _regularity(_split(top, separator))
            best, best_score = (separator, score) if score > best_score else (best, best_score)
    return best


def _regularity(rows: list[list[str]]) -> float:
    width = _usual_width(rows)
    lines = [row for row in rows if any(row) and not is_comment(row)]
    fitting = [row for row in lines if used_width(row) <= width <= len(row) + 1 and len(row) > 1]
    cells = [cell for row in fitting[-20:] for cell in row[:50]]
    if width < 2 or not cells:
        return 0.0
    whole = sum(bool(NUMBER.fullmatch(cell) or not _UNSPLIT.search(cell)) for cell in cells)
    return len(fitting) / len(lines) * whole / len(cells)


def _splice(cells: pa.Table, irregular: dict[int, list[str]]) -> pa.Table:
    """Put the rows that were set aside back in their places, at the table's width."""
    if not irregular:
        return cells
    columns = [
        pa.array([row[column] if column < len(row) else "" for row in irregular.values()])
        for column in range(cells.num_columns)
    ]
    places = np.array(list(irregular)) - 1
    order = np.append(np.delete(np.arange(len(cells) + len(places)), places), places).argsort()
    return pa.concat_tables([cells, pa.table(columns, schema=cells.schema)]).take(order)

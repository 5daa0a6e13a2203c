"""Deciding, column by column, what is a number, what is text and what is missing."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from classifier.compute import map_on_threads, thread_count
from classifier.data.arrays import Floats
from classifier.data.cells import cell_text
from classifier.data.reading.grid import Grid, flatten
from classifier.data.spelling import (
    MISSING,
    MISSING_WORDS,
    NUMBER,
    category_keys,
    merge_spellings,
    parse_numbers,
)
from classifier.data.vocabulary import names_identifier
from classifier.errors import InputError
from classifier.phrases import counted, listed, quoted

CELLS_PER_BATCH = 30_000  # wide tables are converted many columns at a time
_MISSING = pa.array(sorted(MISSING))
_WORDS = pa.array(sorted(word + stop for word in MISSING_WORDS for stop in ("", ".")))
_DASHES = pa.array(["-", "–"])
_USUAL_MISSING = pa.array(["", "?", "NA", "N/A", "."])
_POWERS = np.array([-np.inf] * 3 + [10.0**digits for digits in range(2, 16)])  # by cell length
_GRADE = re.compile(r"\+[1-4]")  # of a dipstick
_INFINITE = re.compile(r"[-+−]?(inf|infinity|∞)", re.IGNORECASE)


class _Spellings:
    """The distinct cells of some columns, and their values under either decimal mark."""

    def __init__(self, cells: pa.Array, missing_words: bool) -> None:
        encoded = cells.dictionary_encode()
        self.codes = encoded.indices.to_numpy()
        self.texts = pc.utf8_trim_whitespace(encoded.dictionary)
        self.missing, self.words = _gaps(self.texts, missing_words)
        self.dashes = _mask(pc.is_in(self.texts, _DASHES))
        self.values = {mark: parse_numbers(self.texts, mark) for mark in ".,"}
        point, comma = (~np.isnan(self.values[mark]) for mark in ".,")
        self.only = {".": point & ~comma, ",": comma & ~point}
        self.unclear = point & comma & (self.values["."] != self.values[","])

    def leading_mark(self, codes: NDArray[Any]) -> str | None:
        """The decimal mark that most of these cells demand, if any does."""
        points, commas = (self.only[mark][codes].sum() for mark in ".,")
        return None if not points + commas else "." if points >= commas else ","


class ColumnReader:
    """`decimal` is the user's choice. `separator` settles 1.234 if no other cell does."""

    def __init__(
        self, grid: Grid, names: list[str], decimal: str | None, separator: str, missing_words: bool
    ) -> None:
        self._missing_words = missing_words
        self._words_found: dict[int, pa.Array] = {}
        self._grid, self._names, self._chosen, self._separator = grid, names, decimal, separator
        sample = _Spellings(self._sample(), missing_words)
        self.decimal = decimal or sample.leading_mark(sample.codes)
        in_doubt = self.decimal is None and separator == ";" and sample.unclear.any()
        self._plain = self.decimal != "," and not in_doubt

    def read(self) -> pd.DataFrame:
        width, n_rows = self._grid.width, len(self._grid.cells)
        numbers, integer = np.empty((width, n_rows)), np.zeros(width, bool)
        identifiers = [column for column in range(width) if names_identifier(self._names[column])]
        texts = {column: self._as_typed(column) for column in identifiers}

        all_columns = self._grid.cells.columns

        def read_batch(columns: slice) -> None:
            cells, values = flatten(all_columns[columns]), numbers[columns]
            if not (self._plain and _cast(cells, values)):
                texts.update(self._read_carefully(cells, columns, numbers))
            whole = ~(values > np.floor(values)).any(axis=1)
            if whole.any():
                codes = np.flatnonzero(whole & _are_codes(cells, values)) + columns.start
                texts.update({column: self._as_typed(column) for column in codes.tolist()})
                integer[columns] = whole & (np.abs(values).max(axis=1) < 2**53)  # and no NaN

        step = CELLS_PER_BATCH // n_rows + 1
        batches = [
            slice(start, min(start + step, end))
            for before, end in pairwise([-1, *identifiers, width])
            for start in range(before + 1, end, step)
        ]
        map_on_threads(read_batch, batches, thread_count(-1))
        return self._assemble(numbers, integer, texts)

    def notes(self) -> list[str]:
        """Which words `read` took for missing values, how often and where."""
        if not self._words_found:
            return []
        columns = sorted(self._words_found)
        cells = pa.concat_arrays([self._words_found[column] for column in columns])
        tally = pc.value_counts(pc.utf8_rtrim(pc.utf8_lower(cells), ".")).to_pylist()
        counts = Counter({entry["values"]: entry["counts"] for entry in tally})
        words = [f"{quoted([word])} ({counted(n, 'cell')})" for word, n in counts.most_common()]
        names = quoted(self._names[column] for column in columns)
        return [f"Read as missing: {listed(words)}, in {names}."]

    def _sample(self) -> pa.Array:
        columns = range(0, self._grid.width, self._grid.width // 200 + 1)
        rows = np.arange(0, len(self._grid.cells), len(self._grid.cells) * len(columns) // 5000 + 1)
        return flatten(self._grid.cells.select(columns).take(rows).columns)

    def _read_carefully(
        self, cells: pa.Array, columns: slice, numbers: Floats
    ) -> Iterator[tuple[int, pd.Series]]:
        """Fill `numbers`, and yield the columns that hold text."""
        spellings = _Spellings(cells, self._missing_words)
        for column, codes in enumerate(
            spellings.codes.reshape(-1, numbers.shape[1]), columns.start
        ):
            values = numbers[column] = spellings.values[self._mark(spellings, codes, column)][codes]
            is_text = ~np.isfinite(values) & ~spellings.missing[codes]
            if (words := spellings.words[codes]).any():
                self._words_found[column] = spellings.texts.take(codes[words])
            if is_text.any() or _has_negative_tests(spellings, codes, values):
                yield column, self._text_column(spellings, codes, values, is_text, column)

    def _mark(self, spellings: _Spellings, codes: NDArray[Any], column: int) -> str:
        own, unclear = spellings.leading_mark(codes), spellings.unclear[codes]
        if self._chosen or not (own or unclear.any()):
            return self._chosen or "."
        if own:  # A column may have a mark of its own, but a few stray cells may not.
            agreeing = (spellings.only[own][codes] | unclear).sum()
            convincing = agreeing >= (~spellings.missing[codes]).sum() / 2
            return own if convincing else self.decimal or own
        if self.decimal:
            return self.decimal
        row = int(unclear.argmax())
        cell = spellings.texts[codes[row]].as_py()
        if self._separator == "," or ("." in cell and self._separator != ";"):
            return "."
        raise InputError(
            f"{self._place(row, column)} holds {quoted([cell])}, which could be "
            f"{re.sub('[.,]', '', cell)} or {cell.replace(',', '.')}, and no other cell settles "
            "it. Choose the decimal mark in the reading options."
        )

    def _text_column(
        self,
        spellings: _Spellings,
        codes: NDArray[Any],
        values: Floats,
        is_text: NDArray[np.bool_],
        column: int,
    ) -> pd.Series:
        cells = spellings.texts.take(codes).to_pandas().astype("str")
        is_number = np.isfinite(values)
        among_numbers = is_number.sum() >= max(is_text.sum(), 1)
        if among_numbers:
            self._refuse_infinities(cells[is_text], values, column)
            respelled = is_number & cells.str.contains(r"[^-+.0-9eE]|\.\d{3}(?:\.|$)").to_numpy()
            cells[respelled] = [cell_text(value) for value in values[respelled]]
        if cells.str.endswith("%").any():
            cells = self._with_decimal_points(cells)
        missing, dashes = spellings.missing[codes], spellings.dashes[codes]
        cells = cells.mask(missing)
        if dashes.any() and _dash_is_a_result(cells.dropna().unique().tolist(), among_numbers):
            cells = cells.mask(dashes, "-")
        return merge_spellings(cells)

    def _with_decimal_points(self, cells: pd.Series) -> pd.Series:
        """Percentages stay text, as the model's scale is not known here."""
        respelled = cells.str.replace(r"^([<>≤≥~≈= ]*[-+−]?\d*),(\d+\s?%)$", r"\1.\2", regex=True)
        if self.decimal == ",":
            return respelled
        return respelled.mask(cells.str.contains(r"^\D*[1-9]\d{0,2},\d{3}\D*$"), cells)

    def _refuse_infinities(self, texts: pd.Series, values: Floats, column: int) -> None:
        infinite = texts[texts.str.fullmatch(_INFINITE) | np.isinf(values[texts.index])]
        if len(infinite):
            raise InputError(
                f"{self._place(infinite.index[0], column)} holds {quoted(infinite[:1])}, which is "
                "infinite. Enter the real value, or leave the cell empty."
            )

    def _as_typed(self, column: int) -> pd.Series:
        cells = pc.utf8_trim_whitespace(self._grid.cells.column(column))
        missing, words = _gaps(cells, self._missing_words)
        if words.any():
            self._words_found[column] = cells.filter(words).combine_chunks()
        return pc.if_else(missing, None, cells).to_pandas().astype("str")

    def _assemble(
        self, numbers: Floats, integer: NDArray[np.bool_], texts: dict[int, pd.Series]
    ) -> pd.DataFrame:
        kinds = integer.astype(np.int8)
        kinds[list(texts)] = -1
        ends = [0, *np.flatnonzero(np.diff(kinds)) + 1, len(kinds)]
        parts = [
            pd.DataFrame({column: texts[column] for column in range(start, end)})
            if kinds[start] < 0
            else pd.DataFrame(
                numbers[start:end].astype(np.int64 if kinds[start] else float, copy=False).T,
                copy=False,
            )
            for start, end in pairwise(ends)
        ]
        return pd.concat(parts, axis=1, ignore_index=True).set_axis(self._names, axis=1)

    def _place(self, row: int, column: int) -> str:
        return f"Row {self._grid.numbers[row]:,}, column {quoted([self._names[column]])},"


def _cast(cells: pa.Array, out: Floats) -> bool:
    """Convert plain numbers, the usual case, in one call. False if a cell needs a closer look."""
    for has_gaps in (False, True):
        if has_gaps:
            cells = pc.if_else(pc.is_in(cells, _USUAL_MISSING), None, cells)
        with suppress(pa.ArrowInvalid):
            cells[:50].cast(pa.float64())  # a long cast of text fails slowly
            out[:] = cells.cast(pa.float64()).to_numpy(zero_copy_only=False).reshape(out.shape)
            return not np.isinf(out).any()
    return False


def _are_codes(cells: pa.Array, values: Floats) -> NDArray[np.bool_]:
    """Which columns of digits must stay as typed: 00123 is not 123, and a float holds 15 digits."""
    lengths = pc.binary_length(cells).to_numpy().reshape(values.shape)
    # A leading zero makes a cell longer than its value needs.
    suspect = (values >= 1e15) | (values < _POWERS.take(lengths, mode="clip"))
    found = np.zeros(len(values), bool)
    if suspect.any():
        places = np.flatnonzero(suspect)
        texts, columns = pc.utf8_trim_whitespace(cells.take(places)), places // values.shape[1]
        found[columns[_mask(pc.match_substring_regex(texts, r"^(0\d{3,}|\d{16,})$"))]] = True
        for column in np.unique(columns[_mask(pc.match_substring_regex(texts, r"^0\d\d$"))]):
            found[column] |= len(np.unique(values[column])) == values.shape[1]
    return found


def _has_negative_tests(spellings: _Spellings, codes: NDArray[Any], values: Floats) -> bool:
    """Whether a column without any other text holds dashes that are results."""
    if not spellings.dashes[codes].any():
        return False
    numbers = spellings.texts.take(np.unique(codes[~np.isnan(values)])[:10]).to_pylist()
    return all(map(_GRADE.fullmatch, numbers))


def _dash_is_a_result(others: list[str], among_numbers: bool) -> bool:
    """Whether "-" is a negative test and no gap, given the column's other distinct values."""
    if among_numbers:
        numbers = [text for text in others if NUMBER.fullmatch(text)]
        return "+" in others or all(map(_GRADE.fullmatch, numbers))
    return any("+" in text or "±" in text for text in others) or len(set(category_keys(others))) < 2


def _gaps(trimmed: pa.Array, missing_words: bool) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Which cells are missing, and which of those say so in words."""
    lower = pc.utf8_lower(trimmed)
    words = _mask(pc.is_in(lower, _WORDS)) & missing_words
    return _mask(pc.is_in(lower, _MISSING)) | words, words


def _mask(flags: pa.Array) -> NDArray[np.bool_]:
    return flags.to_numpy(zero_copy_only=False)

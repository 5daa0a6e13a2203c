"""How a file is to be read, and what came of it."""

from dataclasses import dataclass, field

import pandas as pd

from classifier.data.reading.grid import HEAD_ROWS, Grid
from classifier.errors import InputError
from classifier.phrases import quoted

REPEATS = ("first", "last", "apart")


@dataclass(frozen=True)
class ReadOptions:
    """How a file is laid out. None means that it is to be detected.

    `header_row` counts from 1, as a spreadsheet does. `encoding` is for a file that is not Unicode.
    `repeats` names the instance of a REDCap repeating instrument that joins its record.
    """

    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    samples_in_columns: bool = False
    missing_words: bool = True
    header_row: int | None = None
    encoding: str | None = None
    repeats: str = "first"

    def check(self) -> None:
        """Raise InputError for a value that fits no file."""
        if self.decimal not in (None, ".", ","):
            raise InputError(f'The decimal mark is {self.decimal!r}. Give "." or ",".')
        if not isinstance(self.separator, str | None):
            raise InputError(f'The separator is {self.separator!r}. Give a character, such as ";".')
        if self.header not in (None, True, False) or (self.header is False and self.header_row):
            raise InputError("Give header as True or False, or else a row's number as header_row.")
        if self.header_row not in (None, *range(1, HEAD_ROWS + 1)):
            raise InputError(f"header_row is {self.header_row!r}. Give 1 to {HEAD_ROWS}.")
        if self.repeats not in REPEATS:
            raise InputError(f"repeats is {self.repeats!r}. Choose from {quoted(REPEATS)}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"There is no encoding {quoted([self.encoding])}. Give one such as “windows-1251”."
            ) from None


@dataclass(eq=False, kw_only=True, repr=False)
class Findings:
    """All that reading tells besides the cells.

    `notes` has a sentence for all that was set aside, joined or renamed, and never a patient's
    cell. `cautions` are those of them that say that text may be garbled, and `accented` has a few
    such cells, undecoded. `labels` describes columns, by name. `top` has the file's first rows.
    `kind` names a format that has one layout only, such as "SPSS".
    """

    layout: ReadOptions
    notes: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    accented: list[bytes] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    sheets: list[str] = field(default_factory=list)
    top: list[list[str]] = field(default_factory=list)
    kind: str | None = None
    has_repeats: bool = False


@dataclass(eq=False, kw_only=True, repr=False)
class Reading(Findings):
    """A table, with the layout that was found and the notes on it."""

    table: pd.DataFrame


Cells = tuple[Grid, list[str] | None]  # the patients' rows, and the header if there is one

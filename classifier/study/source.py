"""A table as it was loaded."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from classifier.data.columns import Kind, column_kinds
from classifier.data.reading import Reading, ReadOptions, read_file


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Request:
    """A file, and how to read it."""

    upload: Upload
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """`request` and `reading` are None for a table that came inside a study file."""

    name: str
    table: pd.DataFrame
    notes: tuple[str, ...] = ()
    request: Request | None = None
    reading: Reading | None = None

    @classmethod
    def read(cls, request: Request) -> "Source":
        reading = read_file(request.upload.content, request.options)
        return cls(request.upload.name, reading.table, tuple(reading.notes), request, reading)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        return column_kinds(self.table)

    def rereads(self, other: "Source | None") -> bool:
        """Whether both were read from one upload."""
        ours, theirs = self.request, other.request if other else None
        return bool(ours and theirs and ours.upload is theirs.upload)

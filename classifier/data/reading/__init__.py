"""From a file as people save it to a table of numbers and text."""

from classifier.data.reading.delimited import SEPARATORS
from classifier.data.reading.reader import (
    EXTENSIONS,
    Reading,
    ReadOptions,
    read_bytes,
    read_file,
    read_table,
)

__all__ = [
    "EXTENSIONS",
    "SEPARATORS",
    "ReadOptions",
    "Reading",
    "read_bytes",
    "read_file",
    "read_table",
]

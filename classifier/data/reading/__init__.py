"""From a file as people save it to a table of numbers and text."""

from classifier.data.reading.delimited import SEPARATORS
from classifier.data.reading.options import Findings, Reading, ReadOptions
from classifier.data.reading.packed import EXTENSIONS
from classifier.data.reading.reader import glance, read_bytes, read_file, read_table
from classifier.data.reading.text import ENCODINGS, shown_as

__all__ = [
    "ENCODINGS",
    "EXTENSIONS",
    "SEPARATORS",
    "Findings",
    "ReadOptions",
    "Reading",
    "glance",
    "read_bytes",
    "read_file",
    "read_table",
    "shown_as",
]

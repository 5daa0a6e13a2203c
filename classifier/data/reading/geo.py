"""Series matrices of the Gene Expression Omnibus: samples in columns, described above the table."""

import csv
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from classifier.data.limits import check_shape
from classifier.data.reading.delimited import DelimitedText
from classifier.data.reading.grid import Grid
from classifier.data.reading.options import Cells, Findings
from classifier.errors import InputError
from classifier.phrases import counted, quoted

_START = re.compile(rb'\s*"?!(Series|Sample)_', re.IGNORECASE)
_BEGIN, _END = b"!series_matrix_table_begin", b"!series_matrix_table_end"


def is_series_matrix(text: bytes) -> bool:
    return bool(_START.match(text)) and _BEGIN in text


def read_series_matrix(text: bytes, found: Findings) -> Cells:
    """A row for each sample: its accession, its characteristics, then the probes."""
    found.kind, found.layout = "GEO series matrix", replace(found.layout, decimal=".")
    above, _, below = text.partition(_BEGIN)
    body, ended, _ = below.partition(_END)
    if not ended:
        raise InputError("This series matrix stops before its table ends. Download it again.")
    start, body = above.count(b"\n") + 1, body[body.find(b"\n") + 1 : body.rfind(b"\n") + 1]
    matrix = DelimitedText(b"\n" * start + body, "\t").rows_from(start)
    matrix = matrix.without(matrix.empty_from(0))
    if len(matrix.cells) < 2 or matrix.width < 2:
        raise InputError(
            "This series matrix holds no measurements, as is usual for sequencing. Take them from "
            "the series' supplementary file, and add each sample's diagnosis."
        )
    probes = matrix.cells.column(0).to_pylist()[1:]
    accessions, *values = matrix.transposed().rows_from(1).cells.columns
    described = _descriptions(above.decode(), len(accessions))
    found.notes.append(
        f"Each sample became a row, with {counted(len(probes), 'probe')}"
        + (f" and its {quoted(described)}." if described else ".")
    )
    columns = [accessions, *(pa.array(cells, pa.string()) for cells in described.values()), *values]
    return Grid.from_columns(columns), ["sample_id", *described, *probes]


def _descriptions(above: str, n_samples: int) -> dict[str, list[str]]:
    """Characteristics go by their own key, as a line may hold different ones for each sample."""
    columns: dict[str, list[str]] = {}
    others: dict[str, list[str]] = {}
    for number, line in enumerate(above.split("\n"), 1):
        if not re.match(r'"?!Sample_(characteristics|source_name|title)', line):
            continue
        try:
            field, *cells = next(csv.reader([line], delimiter="\t"))
        except csv.Error:
            field, cells = "", []
        if len(cells) < n_samples or any(cells[n_samples:]):
            raise InputError(
                f"Row {number:,} does not describe each of the {n_samples:,} samples once. "
                "Download the series matrix again."
            )
        field = field.removeprefix("!Sample_").removesuffix("_ch1")
        if not field.startswith("characteristics"):
            others[field] = cells[:n_samples]
            continue
        channel = field.removeprefix("characteristics")
        for sample, cell in enumerate(cells[:n_samples]):
            key, colon, value = cell.partition(":")
            key, value = (key.strip() + channel, value) if colon else (f"{field} {number}", cell)
            if value.strip():
                if key not in columns:
                    check_shape(n_samples, len(columns))
                    columns[key] = [""] * n_samples
                earlier = columns[key][sample]
                columns[key][sample] = "; ".join(filter(None, [earlier, value.strip()]))
    # The source and the title tend to repeat the diagnosis, so they only stand in for it.
    for field in ("source_name", "title"):
        cells = others.get(field, [])
        known = [column for column in columns.values() if len(np.unique(column)) > 1]
        repeats = any(_follows_from(cells, column) for column in known)
        if len(set(cells)) > 1 and not repeats and not (field == "title" and known):
            columns[field] = cells
    return columns


def _follows_from(cells: list[str], column: list[str]) -> bool:
    return len(set(zip(cells, column, strict=False))) == len(set(column)) <= len(column) / 2

"""Files of SPSS, Stata and SAS, with their labels and declared missing values."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from classifier.data.cells import cell_text, match_key
from classifier.data.parsers.process import ParserFailed, apart
from classifier.data.reading.grid import Grid
from classifier.data.reading.options import Cells, Findings
from classifier.data.reading.text import decoded
from classifier.data.spelling import MISSING, MISSING_WORDS
from classifier.errors import InputError
from classifier.phrases import counted, quoted

# How the file starts; its package; pyreadstat's function; whether it states its encoding.
_FORMATS = [
    (re.compile(rb"\$FL[23]"), "SPSS", "read_sav", True),
    (re.compile(rb"<stata_dta><header><release>117"), "Stata", "read_dta", False),
    (re.compile(rb"<stata_dta>"), "Stata", "read_dta", True),
    (re.compile(rb"[\x68-\x73][\x01\x02]\x01"), "Stata", "read_dta", False),
    (re.compile(rb"\x00{12}\xc2\xea\x81\x60"), "SAS", "read_sas7bdat", True),
    (re.compile(rb"HEADER RECORD\*{7}LIB"), "SAS", "read_xport", False),
]
Variable = dict[str, Any]


def is_package_file(data: bytes) -> bool:
    return any(start.match(data) for start, *_ in _FORMATS)


def read_package_file(data: bytes, found: Findings) -> Cells:
    _, found.kind, function, states_encoding = next(row for row in _FORMATS if row[0].match(data))
    undecoded = not states_encoding or bool(found.layout.encoding and found.kind != "Stata")
    try:
        variables = apart("packages", "variables", data, function, undecoded)
    except ParserFailed:
        raise InputError(
            f"This {found.kind} file is damaged, or its text is not in the stated encoding. "
            f"Choose the encoding in the reading options, or save it again in {found.kind}."
        ) from None
    if undecoded:
        _decode(variables, found)
    found.layout = replace(found.layout, decimal=".")
    columns, labelled, unlabelled, blanked = [], [], [], {}
    for variable in variables:
        name, (values, n_declared) = variable["name"], _known_values(variable)
        texts, labels = _as_text(values), _labels(variable)
        if _are_categories(labels, texts):
            labelled.append(name)
        else:
            if any(not _means_missing(label) for label in labels.values()):
                unlabelled.append(name)
            labels = {code: label for code, label in labels.items() if _means_missing(label)}
        if labels:
            places = pc.index_in(texts, pa.array(list(labels), texts.type))
            texts = pc.coalesce(pa.array(list(labels.values()), texts.type).take(places), texts)
        columns.append(texts.fill_null(""))
        if n_declared:
            blanked[name] = n_declared
        if variable["label"].strip() not in ("", name):
            found.labels[name] = variable["label"].strip()
    if labelled:
        found.notes.append(f"Codes were replaced by their labels in {quoted(labelled)}.")
    if unlabelled:
        found.notes.append(f"Only some values have labels, so codes stay in {quoted(unlabelled)}.")
    if blanked:
        cells = counted(sum(blanked.values()), "cell")
        found.notes.append(f"Missing, as the file declares: {cells}, in {quoted(blanked)}.")
    return Grid.from_columns(columns), [variable["name"] for variable in variables]


def _decode(variables: list[Variable], found: Findings) -> None:
    """Decode all text together, as that of a text file would be."""

    def each_text(item: Any, change: Any) -> Any:
        if isinstance(item, list):
            return [each_text(part, change) for part in item]
        return change(item) if isinstance(item, str) and not item.isascii() else item

    texts: dict[str, None] = {}
    each_text([list(variable.values()) for variable in variables], texts.setdefault)
    if texts:
        whole = decoded("\n\0\n".join(texts).encode("latin-1", "replace"), found, in_rows=False)
        spelled = dict(zip(texts, whole.split("\n\0\n"), strict=False))
        for variable in variables:
            variable.update({key: each_text(item, spelled.get) for key, item in variable.items()})


def _known_values(variable: Variable) -> tuple[pa.Array, int]:
    """The values, with null for each that is missing, and how many of those the file declares."""
    values = variable["values"]
    if isinstance(values, bytes):
        values = np.frombuffer(values).astype(np.float32 if variable["is_single"] else float)
    else:
        values = np.array(values, object)
    declared = _are_declared(values, variable)
    return pa.array(values, mask=declared | pd.isna(values)), int(declared.sum())


def _are_declared(values: Any, variable: Variable) -> Any:
    declared = np.zeros(len(values), bool)
    for low, high in variable["missing"]:
        if isinstance(low, str):
            declared |= values == low
        elif values.dtype != object:  # an open end of a range comes as NaN
            declared |= ~(values < low) & ~(values > high) & ~np.isnan(values)
    return declared


def _as_text(values: pa.Array) -> pa.Array:
    """Whole numbers are written in full, since they may be IDs or codes."""
    texts = values.cast(pa.large_string())
    if not pa.types.is_floating(values.type):
        return texts
    whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63))
    integers = pc.if_else(whole, values, None).cast(pa.int64(), safe=False)
    return pc.coalesce(integers.cast(pa.large_string()), texts)


def _labels(variable: Variable) -> dict[str, str]:
    """By the text of their code, without those of missing values."""
    is_numeric = isinstance(variable["values"], bytes)
    return {
        cell_text(code): label.strip()
        for code, label in variable["value_labels"]
        if isinstance(code, str) != is_numeric
        and label.strip()
        and not _are_declared(np.array([code], float if is_numeric else object), variable)[0]
    }


def _means_missing(label: str) -> bool:
    return match_key(label) in MISSING_WORDS or match_key(label) in MISSING - {"-", "–"}


def _are_categories(labels: dict[str, str], texts: pa.Array) -> bool:
    """Whether labels name the values, and not just the ends of a scale or a few special codes."""
    codes = {code for code, label in labels.items() if not _means_missing(label)}
    if not codes:
        return False
    numbers = sorted(int(code) for code in codes if re.fullmatch("-?[0-9]+", code))
    if len(numbers) == len(codes) == 2 and numbers[1] - numbers[0] >= 4:
        return False  # 0 is "no pain" and 10 "the worst", even in a file that has only those
    others = set(pc.unique(texts).to_pylist()) - {None, "", *labels}
    if len(numbers) == len(codes) == 1:
        return not others and numbers[0] == 1  # a ticked box
    is_run = len(numbers) == len(codes) == numbers[-1] - numbers[0] + 1 if numbers else True
    return len(others) <= (len(codes) // 2 if is_run else len(codes) // 4)

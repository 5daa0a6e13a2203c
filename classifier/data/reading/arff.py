"""Weka's ARFF files, dense or sparse."""

import io
import re
from dataclasses import replace

from classifier.data.limits import MAX_BYTES, check_lines
from classifier.data.reading.delimited import DelimitedText
from classifier.data.reading.options import Cells, Findings
from classifier.errors import InputError
from classifier.phrases import counted

_START = re.compile(rb"(?:\s|%[^\n]*+)*+@relation\b", re.IGNORECASE)
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_SPECIAL = re.compile(r"""['"{%]""")


def is_arff(text: bytes) -> bool:
    return bool(_START.match(text))


def read_arff(text: bytes, found: Findings) -> Cells:
    """Rewrites the file line for line as CSV, so that a message names the right row."""
    found.kind, found.layout = "ARFF", replace(found.layout, decimal=".")
    names: list[str] = []
    unstated: list[str] = []  # what a sparse row means by leaving a column out
    lines, out = enumerate(map(bytes.decode, io.BytesIO(text)), 1), io.StringIO()
    for start, line in lines:
        out.write("\n")
        if line.strip().lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line.strip()):
            name, kind = attribute.groups()
            if kind.lower().startswith("relational"):
                raise InputError(f"Row {start:,} declares a table within a cell. Flatten the data.")
            names.append(_unquoted(name))
            unstated.append([*_tokens(kind), ""][1] if kind.startswith("{") else "0")
    if not names:
        raise InputError("This ARFF file declares no @attribute. Save it again in Weka.")
    check_lines(text.count(b"\n") - start, len(names))
    for number, line in lines:
        out.write(_as_csv(line.strip(), unstated, number) + "\n")
        if out.tell() > 2 * MAX_BYTES:
            raise InputError("Written out, this sparse table is too large. Remove some columns.")
    table = DelimitedText(out.getvalue().encode(), ",")
    table.width = len(names)
    return table.rows_from(start), names


def _as_csv(line: str, unstated: list[str], number: int) -> str:
    if line.count(",") == len(unstated) - 1 and not _SPECIAL.search(line):
        return line
    cells = _tokens(line)
    if len(cells) > 3 and cells[-3] == "{" and cells[-1] == "}":
        del cells[-3:]  # the row's weight
    if cells[:1] == ["{"]:
        pairs, cells = cells[1:-1], unstated.copy()
        try:
            for column, value in zip(pairs[::2], pairs[1::2], strict=True):
                cells[int(column)] = value
        except (ValueError, IndexError):
            raise InputError(
                f"Row {number:,} is not a list of columns and values. Correct it or delete it."
            ) from None
    if cells and len(cells) != len(unstated):
        raise InputError(
            f"Row {number:,} has {counted(len(cells), 'value')}, but the file declares "
            f"{counted(len(unstated), 'attribute')}. Correct it, with ? for unknown values."
        )
    return ",".join('"' + _unquoted(cell).replace('"', '""') + '"' for cell in cells)


def _tokens(line: str) -> list[str]:
    return [token for token in _TOKEN.findall(line) if not token.startswith("%")]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], token[1:-1])

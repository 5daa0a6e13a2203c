"""One table inside a .gz or .zip file."""

import gzip
import io
import re
import zipfile
from pathlib import PurePosixPath

from classifier.data.limits import MAX_BYTES, MAX_PACKED_FILES
from classifier.errors import ZIP_DAMAGE, InputError
from classifier.phrases import quoted

_TABLES = [
    "csv", "xlsx", "xls", "sav", "dta", "sas7bdat", "xpt", "ods", "tsv", "txt",
    "arff", "xlsm", "zsav", "data", "dat", "tab", "test",
]  # fmt: skip
EXTENSIONS = [*_TABLES, "gz", "zip"]
ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ASIDE = re.compile(r"\.|~\$|read_?me|licen[cs]e|manifest|sha256|md5", re.IGNORECASE)


def unpacked(data: bytes) -> bytes:
    """The table in an archive. Any other file, a workbook too, is returned as it is."""
    try:
        if not _is_archive(data):
            return data
        with gzip.open(io.BytesIO(data)) if data.startswith(_GZIP) else _member(data) as file:
            content = file.read(MAX_BYTES + 1)
        is_nested = len(content) <= MAX_BYTES and _is_archive(content)
    except InputError:
        raise
    except ZIP_DAMAGE:
        raise InputError(
            "This file is damaged, or has a password. Unpack it or open it, and save the table "
            "again as “CSV UTF-8” or .xlsx."
        ) from None
    if len(content) > MAX_BYTES:
        raise InputError(
            f"Unpacked, the file is larger than the limit of {MAX_BYTES >> 20} MB. "
            "Use a smaller one."
        )
    if is_nested or content[257:263] in (b"ustar\0", b"ustar "):
        raise InputError("This archive holds another archive. Unpack it, and choose the table.")
    return content


def _open_zip(data: bytes) -> zipfile.ZipFile:
    """An archive that can be listed and read in bounded memory."""
    if data.count(b"PK\x01\x02") > MAX_PACKED_FILES:
        raise InputError(
            f"This archive holds more than the limit of {MAX_PACKED_FILES:,} files. "
            "Unpack it, and choose the table."
        )
    archive = zipfile.ZipFile(io.BytesIO(data))
    # Python unpacks the other methods whole, however little is asked for.
    if any(entry.compress_type not in (0, zipfile.ZIP_DEFLATED) for entry in archive.infolist()):
        raise InputError("This archive is packed in a rare way. Unpack it, and choose the table.")
    return archive


def _is_archive(data: bytes) -> bool:
    if data.startswith(ZIP):
        return _WORKBOOK_PARTS.isdisjoint(_open_zip(data).namelist())
    return data.startswith(_GZIP)


def _member(data: bytes) -> io.BufferedIOBase:
    archive = _open_zip(data)
    paths = {name: PurePosixPath(name) for name in archive.namelist() if not name.endswith("/")}
    files = [name for name, path in paths.items() if not _ASIDE.match(path.name)]
    tables = [name for name in files if paths[name].suffix[1:].lower() in _TABLES]
    tables = tables or [name for name in files if not paths[name].suffix]
    if len(tables) > 1:
        raise InputError(
            f"This archive holds several tables: {quoted(tables)}. Unpack it, and choose one."
        )
    if not tables:
        raise InputError(
            "This file holds no table. Choose a CSV file or a workbook. A model file has its own "
            "place on the Data page, and opens with load in Python."
        )
    return archive.open(tables[0])  # type: ignore[return-value]

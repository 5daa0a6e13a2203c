"""The container of a study file: JSON and plain arrays in a zip, with a checksum."""

import hashlib
import io
import zipfile
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from classifier.data.cells import as_text
from classifier.data.limits import MAX_UNPACKED_BYTES, check_shape
from classifier.errors import InputError
from classifier.kinds.shelf import require

MANIFEST, CHECKSUM = "manifest.json", "sha256.txt"
MAX_MANIFEST_BYTES = 64 * 2**20
MAX_MEMBERS = 2000

Members = dict[str, bytes]


class Refusal(Exception):
    """A reason for not opening a file that is more exact than damage."""


FOREIGN = "This is not a Cancer Classifier model or study file. Choose the file that it saved."


def zipped(members: Members) -> bytes:
    """The same members always give the same bytes."""
    if _too_large({name: len(content) for name, content in members.items()}):
        raise InputError(
            "This study is larger than the limit of 1 GB. Save it with fewer trees, or without "
            "its patients."
        )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in (members | {CHECKSUM: checksum(members)}).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def unzipped(data: bytes) -> Members:
    """The members, also where someone has unpacked the file and zipped its folder again."""
    if not data.startswith(b"PK\x03\x04"):
        raise Refusal(FOREIGN)
    archive = zipfile.ZipFile(io.BytesIO(data))
    paths = {PurePosixPath(each.filename.replace("\\", "/")): each for each in archive.infolist()}
    if len(tops := [path.parent for path in paths if path.name == MANIFEST]) != 1:
        raise Refusal(FOREIGN)
    entries = {
        str(path.relative_to(tops[0])): entry
        for path, entry in paths.items()
        if path.is_relative_to(tops[0]) and _is_ours(path)
    }
    if _too_large({name: entry.file_size for name, entry in entries.items()}):
        raise Refusal(
            "Unpacked, this file is larger than the limit of 1 GB. Save it again with fewer trees."
        )
    return {name: _unpack(archive, entry) for name, entry in entries.items()}


def checksum(members: Members) -> bytes:
    digest = hashlib.sha256()
    for name in sorted(members.keys() - {CHECKSUM}):
        digest.update(name.encode() + b"\0" + hashlib.sha256(members[name]).digest())
    return digest.hexdigest().encode()


def write(content: bytes, target: Any) -> None:
    """To a path or a binary file."""
    if not isinstance(target, str | PathLike):
        if not hasattr(target, "write") or isinstance(target, io.TextIOBase):
            raise InputError('Give a path, or a file that was opened with "wb".')
        target.write(content)
        return
    try:
        Path(target).write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}. Check the path.") from None


def array_bytes(array: NDArray[Any]) -> bytes:
    require(array.dtype.kind in "iuf")
    np.lib.format.write_array(file := io.BytesIO(), np.asarray(array, order="C"), (1, 0), False)
    return file.getvalue()


def read_array(content: bytes) -> NDArray[Any]:
    """Unlike `np.load`, this cannot be made to allocate more than the file holds."""
    file = io.BytesIO(content)
    require(np.lib.format.read_magic(file) == (1, 0))
    try:
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(file)
    except Exception as error:  # it evaluates the header as a literal, which fails in many ways
        raise ValueError from error
    require(dtype.kind in "iuf" and not by_column)
    return np.frombuffer(content, dtype, offset=file.tell()).reshape(shape).copy()


def table_bytes(table: pd.DataFrame) -> bytes:
    """An Arrow stream of plain numbers, truth values and text."""
    columns = [
        pa.array(column if column.dtype.kind in "biuf" else as_text(column))
        for _, column in table.items()
    ]
    whole = pa.table(columns, names=table.columns.tolist())
    with pa.ipc.new_stream(file := io.BytesIO(), whole.schema) as stream:
        stream.write_table(whole)
    return file.getvalue()


def read_table(content: bytes) -> pd.DataFrame:
    try:
        table = pa.ipc.open_stream(content).read_all()
        check_shape(*table.shape)
        table.validate(full=True)
    except pa.ArrowException as error:
        raise ValueError from error
    require(all(pa.types.is_primitive(t) or t == pa.large_string() for t in table.schema.types))
    return table.to_pandas(ignore_metadata=True)


def _is_ours(path: PurePosixPath) -> bool:
    """Finder and Explorer add files of their own."""
    return path.suffix in (".json", ".txt", ".npy", ".arrow") and not path.name.startswith(".")


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    require(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
    with archive.open(entry) as member:
        return member.read(entry.file_size)  # no more than it declares is ever inflated


def _too_large(sizes: dict[str, int]) -> bool:
    return (
        sum(sizes.values()) > MAX_UNPACKED_BYTES
        or sizes[MANIFEST] > MAX_MANIFEST_BYTES
        or len(sizes) > MAX_MEMBERS
    )

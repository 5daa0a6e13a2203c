"""The model file: JSON and plain arrays in a zip. docs/model-file.md gives the format."""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from classifier.data.limits import MAX_UNPACKED_BYTES
from classifier.data.reading import read_bytes
from classifier.errors import ZIP_DAMAGE, InputError
from classifier.study import stored
from classifier.study.design import Design, Predictor
from classifier.study.risk import Calibration, Threshold
from classifier.study.summary import Summary

FORMAT = "cancer-classifier"
VERSION = 1
MANIFEST, CHECKSUM = "manifest.json", "sha256.txt"
MAX_MANIFEST_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Stamp:
    format: str
    version: int


@dataclass(frozen=True)
class Manifest(Stamp):
    design: Design
    models: dict[str, stored.Header]
    calibrations: dict[str, Calibration]
    thresholds: dict[str, Threshold]
    summaries: tuple[Summary, ...]


def pack(predictor: Predictor, summaries: tuple[Summary, ...]) -> bytes:
    """The same study always gives the same bytes."""
    headers = {}
    members: dict[str, bytes] = {}
    for name, model in predictor.models.items():
        headers[name], arrays = stored.take_apart(model)
        members |= {f"{name}/{key}.npy": _array_bytes(array) for key, array in arrays.items()}
    manifest = Manifest(
        FORMAT,
        VERSION,
        predictor.design,
        headers,
        predictor.calibrations,
        predictor.thresholds,
        summaries,
    )
    members[MANIFEST] = msgspec.json.encode(manifest, enc_hook=np.generic.item)
    if _too_large({name: len(content) for name, content in members.items()}):
        raise InputError(
            "These models are larger than the limit of 1 GB. Use fewer trees to save them."
        )
    members[CHECKSUM] = checksum(members)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def write(content: bytes, target: Any) -> None:
    if isinstance(target, str | PathLike):
        Path(target).write_bytes(content)
    else:
        target.write(content)


def read(source: Any) -> tuple[Predictor, tuple[Summary, ...]]:
    """Open a model file. Nothing in it reaches a kernel before it has been checked."""
    data = read_bytes(source, MAX_UNPACKED_BYTES)
    try:
        members = _members(data)
        manifest = msgspec.json.decode(members[MANIFEST], type=Manifest)
        arrays = {
            name.removesuffix(".npy"): _array(members[name])
            for name in members
            if name.endswith(".npy")
        }
        models = stored.put_together(manifest.design, manifest.models, arrays)
        predictor = Predictor(manifest.design, models, manifest.calibrations, manifest.thresholds)
        stored.check_consistent(predictor, manifest.summaries)
    except _Refusal as refusal:
        raise InputError(*refusal.args) from None
    except (*ZIP_DAMAGE, msgspec.MsgspecError):
        raise InputError(
            "This model file is cut short, damaged or altered. Use the file as it was downloaded, "
            "or train and save again."
        ) from None
    return predictor, manifest.summaries


def checksum(members: dict[str, bytes]) -> bytes:
    digest = hashlib.sha256()
    for name in sorted(members.keys() - {CHECKSUM}):
        digest.update(name.encode() + b"\0" + hashlib.sha256(members[name]).digest())
    return digest.hexdigest().encode()


class _Refusal(Exception):
    """A reason more exact than damage."""


def _members(data: bytes) -> dict[str, bytes]:
    foreign = _Refusal("This is not a Cancer Classifier model file. Choose the .zip that it saved.")
    if not data.startswith(b"PK\x03\x04"):
        raise foreign
    archive = zipfile.ZipFile(io.BytesIO(data))
    entries = {entry.filename: entry for entry in archive.infolist()}
    if MANIFEST not in entries:
        raise foreign
    if _too_large({name: entry.file_size for name, entry in entries.items()}):
        raise _Refusal(
            "Unpacked, this model file is larger than the limit of 1 GB. Save it again with "
            "fewer trees."
        )
    stamp = msgspec.json.decode(_unpack(archive, entries[MANIFEST]))
    if not isinstance(stamp, dict) or stamp.get("format") != FORMAT:
        raise foreign
    if (version := msgspec.convert(stamp, Stamp).version) > VERSION:
        raise _Refusal(
            f"This model file has format {version}, from a newer release; this one reads up to "
            f"{VERSION}. Update Cancer Classifier to open it."
        )
    members = {name: _unpack(archive, entry) for name, entry in entries.items()}
    stored.require(version == VERSION and members[CHECKSUM] == checksum(members))
    return members


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    stored.require(entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
    with archive.open(entry) as member:
        return member.read(entry.file_size)  # no more than it declares is ever inflated


def _too_large(sizes: dict[str, int]) -> bool:
    return (
        sum(sizes.values()) > MAX_UNPACKED_BYTES
        or sizes[MANIFEST] > MAX_MANIFEST_BYTES
        or len(sizes) > 100
    )


def _array_bytes(array: NDArray[Any]) -> bytes:
    np.lib.format.write_array(
        file := io.BytesIO(), np.ascontiguousarray(array), (1, 0), allow_pickle=False
    )
    return file.getvalue()


def _array(content: bytes) -> NDArray[Any]:
    """Unlike `np.load`, this cannot be made to allocate more than the file holds."""
    file = io.BytesIO(content)
    stored.require(np.lib.format.read_magic(file) == (1, 0))
    try:
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(file)
    except Exception as error:  # it evaluates the header as a literal, which fails in many ways
        raise ValueError from error
    stored.require(dtype.kind in "iuf" and not by_column)
    return np.frombuffer(content, dtype, offset=file.tell()).reshape(shape).copy()

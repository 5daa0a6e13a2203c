"""The one error that users are meant to see."""

import lzma
import zipfile
import zlib
from typing import TypeVar

Wanted = TypeVar("Wanted")

# All that reading a broken zip archive can raise.
ZIP_DAMAGE = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError,
    EOFError, KeyError, OSError, RuntimeError, ValueError,
)  # fmt: skip


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the remedy."""


def require_type(name: str, given: object, wanted: type[Wanted], example: str) -> Wanted:
    """An argument of a public function, if it is of the right type."""
    if not isinstance(given, wanted):
        raise InputError(
            f"{name} is a {type(given).__name__}, not a {wanted.__name__}. Give one such as "
            f"{example}."
        )
    return given

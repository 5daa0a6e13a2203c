"""The one error that users are meant to see."""

import lzma
import zipfile
import zlib

# All that reading a broken zip archive can raise.
ZIP_DAMAGE = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError,
    EOFError, KeyError, OSError, RuntimeError, ValueError,
)  # fmt: skip


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the remedy."""

"""From bytes to text. No encoding is guessed, and none is assumed in silence."""

import codecs
import re
from dataclasses import replace
from itertools import islice

from bs4 import UnicodeDammit

from classifier.data.reading.options import Findings
from classifier.errors import InputError
from classifier.phrases import quoted

WESTERN = "windows-1252"
ENCODINGS = {
    WESTERN: "Western European",
    "mac-roman": "Western European, old Mac",
    "cp850": "Western European, DOS",
    "windows-1250": "Central European",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "windows-1255": "Hebrew",
    "windows-1256": "Arabic",
    "windows-1257": "Baltic",
    "windows-1258": "Vietnamese",
    "cp874": "Thai",
    "gbk": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}

_WIDE = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_NOT_TEXT = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_MARKUP = re.compile(rb"\s*<(!doctype|html|\?xml|table|meta|head|style)\b", re.IGNORECASE)
_ACCENTED = re.compile(rb'[\x80-\xff][^\t;,"\r\n]{0,30}')
# A letter in UTF-8, or three accented letters in a row, which Western words hardly have.
_NOT_WESTERN = re.compile(rb"[\x80-\xff](?:(?<=[\xc2-\xc5\xce])[\x80-\xbf]|[\x80-\xff]{2})")
_SAVED_GARBLED = re.compile("[\ufffdÃâ](?:(?<=\ufffd)|(?<=Ã)[\u00a1-\u00bf]|(?<=â)€)")


def table_text(data: bytes, found: Findings) -> bytes:
    """A text file in UTF-8, with a line feed for every kind of line end."""
    if not data.startswith(_WIDE) and not _is_unicode(found.layout.encoding):
        _refuse_other_content(data)
    lines = decoded(data or b"\n", found).encode(errors="replace").removesuffix(b"\x1a")
    _refuse_other_content(lines)
    if b"\r" in lines:
        lines = lines.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return lines


def decoded(data: bytes, found: Findings, in_rows: bool = True) -> str:
    """Unicode if it is that, or else the chosen encoding, or else Western European."""
    chosen = found.layout.encoding
    encodings = [chosen] if chosen and _is_unicode(chosen) else ["utf-8", chosen or WESTERN]
    result = UnicodeDammit(data, user_encodings=encodings)
    text, used = (
        result.unicode_markup or "",
        codecs.lookup(result.original_encoding or "utf-8").name,
    )
    # Left to itself, the library would go on to guess, or to replace letters.
    is_wanted = data.startswith(_WIDE) or used in (codecs.lookup(name).name for name in encodings)
    if not is_wanted or result.contains_replacement_characters:
        raise _not_unicode(data, encodings[-1], in_rows)
    if _is_unicode(used):
        found.layout = replace(found.layout, encoding=None)
        if not text.isascii() and (garbled := _SAVED_GARBLED.search(text)):
            found.accented = accented_cells(text[max(garbled.start() - 20, 0) :][:2000].encode())
            _caution("Some letters were already garbled when this file was saved.", found)
        return text
    if not chosen and _NOT_WESTERN.search(data):
        raise _not_unicode(data, WESTERN, in_rows)
    found.layout, found.accented = (
        replace(found.layout, encoding=chosen or WESTERN),
        accented_cells(data),
    )
    if chosen:
        found.notes.append(f"The file is not Unicode, and was read as {_title(chosen)}.")
    else:
        _caution(f"The file is not Unicode, and was assumed to be {_title(WESTERN)}.", found)
    return text


def accented_cells(data: bytes) -> list[bytes]:
    """The first few distinct cells that have bytes beyond ASCII."""
    cells = (
        re.split(rb'[\t;|,"\r\n\x80-\xff]', data[max(at.start() - 20, 0) : at.start()])[-1] + at[0]
        for at in islice(_ACCENTED.finditer(data), 2000)
    )
    return list(dict.fromkeys(cells))[:5]


def shown_as(cells: list[bytes], encoding: str | None) -> list[str]:
    return [cell.decode(encoding or "utf-8", "replace").strip() for cell in cells]


def _is_unicode(encoding: str | None) -> bool:
    return bool(encoding and codecs.lookup(encoding).name.startswith("utf"))


def _title(encoding: str) -> str:
    return f"{ENCODINGS[encoding]} ({encoding})" if encoding in ENCODINGS else encoding


def _caution(sentence: str, found: Findings) -> None:
    found.notes.append(sentence)
    found.cautions.append(sentence)


def _not_unicode(data: bytes, encoding: str, in_rows: bool) -> InputError:
    message = (
        f"The file is not Unicode, and as {_title(encoding)} it would hold "
        f"{quoted(shown_as(accented_cells(data), encoding))}. Choose its encoding in the reading "
        "options (encoding= in Python)."
    )
    try:
        data.decode()
    except UnicodeDecodeError as error:
        if in_rows:
            row = len(data[: error.start + 1].splitlines())
            message += (
                f" If only some rows came from another program, retype their accented letters, "
                f"starting in row {row:,}, and save the file as “CSV UTF-8”."
            )
    return InputError(message)


def _refuse_other_content(data: bytes) -> None:
    if len(_NOT_TEXT.findall(data, 0, 4096)) > 2:
        raise InputError(
            "This file is not a table: it holds a picture, a document or other data that is not "
            "text. In your spreadsheet, save the table as “CSV UTF-8” or as an .xlsx workbook."
        )
    if _MARKUP.match(data, 0, 4096):
        raise InputError(
            "This file is a web page or XML, whatever its name says. Open it in your spreadsheet, "
            "and save it as an .xlsx workbook."
        )

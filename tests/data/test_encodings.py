import io

import pytest

import classifier as c
from classifier.data.reading import ENCODINGS, ReadOptions, read_file, shown_as

WORDS = [
    "bénin",
    "sévère",
    "złośliwy",
    "болен",
    "καλοήθης",
    "sağlıklı",
    "שפיר",
    "حميد",
    "ปกติ",
    "良性",
]


def table(word):
    return f"age,state\n61,{word}\n47,well\n"


def states(data, **options):
    return c.read_table(io.BytesIO(data), **options)["state"].tolist()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_offered_encoding_reads_its_language(encoding):
    words = [word for word in WORDS if b"?" not in word.encode(encoding, "replace")]
    assert words
    for word in words:
        assert states(table(word).encode(encoding), encoding=encoding) == [word, "well"]


def test_a_western_file_is_read_but_not_in_silence():
    data = table("Größe é").encode("cp1252")
    with pytest.warns(UnicodeWarning, match="not Unicode.*Western European.*encoding="):
        assert states(data) == ["Größe é", "well"]
    reading = read_file(data, ReadOptions())
    assert shown_as(reading.accented, reading.layout.encoding) == ["Größe é"]
    assert "Größe" not in " ".join(reading.notes)


@pytest.mark.parametrize(
    ("word", "encoding"), [("良性", "gbk"), ("болен", "cp1251"), ("sévère", "mac-roman")]
)
def test_text_that_cannot_be_western_is_refused(word, encoding):
    with pytest.raises(c.InputError, match="not Unicode.*would hold.*Choose its encoding"):
        states(table(word).encode(encoding))


def test_one_windows_row_in_a_utf8_file_is_named():
    data = table("bénin").encode() + "55,bénin\n".encode("cp1252")
    with pytest.raises(c.InputError, match="“bÃ©nin” and “bénin”.*row 4"):
        states(data)


@pytest.mark.parametrize("word", ["bÃ©nin", "b\ufffdnin"])
def test_text_that_was_saved_garbled_is_pointed_out(word):
    with pytest.warns(UnicodeWarning, match="already garbled"):
        states(table(word).encode())


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_chosen_encoding_never_garbles_a_unicode_file(saved_as):
    assert states(table("болен").encode(saved_as), encoding="windows-1251")[0] == "болен"


def test_utf16_without_its_mark_can_be_named():
    assert states(table("болен").encode("utf-16-be"), encoding="utf-16-be")[0] == "болен"


@pytest.mark.parametrize("encoding", ["klingon", "base64", "utf-8", "ascii", 1252])
def test_a_wrong_encoding_is_refused(encoding):
    with pytest.raises(c.InputError, match="encoding"):
        states(table("bénin").encode("cp1252"), encoding=encoding)

import io

import openpyxl
from streamlit.testing.v1 import AppTest

OPTIONS = "More rows, and reading options"


def test_a_cyrillic_file_is_refused_until_its_encoding_is_chosen(user, clinic):
    data = clinic.rename(columns={"age": "возраст"}).to_csv(index=False).encode("cp1251")
    assert "would hold “âîçðàñò”" in user.upload(data).text
    user.open("Reading options").set("Encoding", "windows-1251")
    assert "It holds “возраст”" in user.text
    assert "возраст" in user.space.source.table


def test_the_header_row_and_missing_words_can_be_changed(user, clinic):
    header, *rows = clinic.fillna({"smoker": "unknown"}).to_csv(index=False).splitlines()
    user.upload("\n".join([header, header.upper(), *rows]).encode())
    assert "Read as missing: “unknown”" in user.text
    user.open(OPTIONS).set("Header row", 2).open(OPTIONS).set("Words such as", False)
    assert "unknown" in user.space.source.table["SMOKER"].tolist()


def test_two_refused_files_each_offer_their_own_sheets_and_encodings():
    def page(workbook):
        from classifier.data.reading import ReadOptions
        from classifier.ui.panels.reading import reading_options

        reading_options(ReadOptions(sheet="Sheet"), None, print, workbook, "first")
        reading_options(ReadOptions(), None, print, "a,болен".encode("cp1251"), "second")

    book = openpyxl.Workbook()
    book.create_sheet("other")
    book.save(file := io.BytesIO())
    app = AppTest.from_function(page, args=(file.getvalue(),), default_timeout=60).run()
    pickers = {box.label: box.options for box in app.selectbox}
    assert pickers["Sheet"] == ["Detect", "Sheet", "other"]
    assert "Cyrillic: болен" in pickers["Encoding"]

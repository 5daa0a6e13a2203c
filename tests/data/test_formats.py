"""Files of other programs, made by writers that share no code with the reader where one exists."""

import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt

import classifier as c
from classifier.data.parsers import process
from classifier.data.reading import ReadOptions, glance, read_file

TABLE = pd.DataFrame(
    {
        "id": ["007", "008", "009", "010"],
        "age": [61, 47, 55, 70],
        "size": [1.234, np.nan, 1200.25, 0.75],
        "site": ["left", "right", "left", "right"],
    }
)
CSV = TABLE.to_csv(index=False).encode()


def read(data, **options):
    return read_file(data, ReadOptions(**options))


def columns(reading):
    table = reading.table
    return table.astype(object).where(table.notna(), None).to_dict("list")


@pytest.fixture
def written(tmp_path):
    def write(kind, table, **options):
        getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(table), tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return write


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("sav", {}),
        ("sav", {"compress": True}),
        ("dta", {"version": 12}),
        ("dta", {"version": 15}),
        ("xport", {"file_format_version": 5}),
        ("xport", {"file_format_version": 8}),
    ],
)
def test_a_statistics_file_gives_its_table_and_labels(written, kind, options):
    reading = read(written(kind, TABLE, column_labels={"age": "Age in years"}, **options))
    pd.testing.assert_frame_equal(reading.table, TABLE)
    assert (reading.labels, reading.notes) == ({"age": "Age in years"}, [])


def test_value_labels_name_categories_and_leave_measurements_as_numbers(written):
    table = {
        "patient_id": [123456789012, 2, 3, 4, 5],
        "class": [2, 4, np.nan, 9, 2],
        "pain": [0, 10, 0, 10, 0],
        "age": [61, 999, 55, 90, 47],
        "births": [0, 1, 2, 3, 5],
        "crp": [1.5, -9, -1, 888, 0],
        "sex": ["m", "f", "x", "f", "m"],
    }
    labels = {
        "class": {2: "benign", 4: "malignant", 9: "refused"},
        "pain": {0: "none", 10: "worst"},
        "age": {90: "90 or more", 999: "Unknown"},
        "births": {0: "none", 1: "one"},
        "sex": {"m": "male", "f": "female"},
    }
    gaps = {"class": [9], "crp": [{"lo": -np.inf, "hi": -1}, 888], "sex": ["x"]}
    reading = read(written("sav", table, variable_value_labels=labels, missing_ranges=gaps))
    assert columns(reading) == table | {
        "patient_id": ["123456789012", "2", "3", "4", "5"],
        "class": ["benign", "malignant", None, None, "benign"],
        "age": [61, None, 55, 90, 47],
        "crp": [1.5, None, None, None, 0],
        "sex": ["male", "female", None, "female", "male"],
    }
    assert "Missing, as the file declares: 5 cells, in “class”, “crp” and “sex”." in reading.notes


def test_stata_floats_dates_and_categories_from_another_writer():
    table = pd.DataFrame(
        {
            "crp": np.array([6.44, np.nan], np.float32),
            "day": pd.to_datetime(["2024-01-02", None]),
            "größe": pd.Categorical(["böse", "gut"]),
        }
    )
    table.to_stata(
        file := io.BytesIO(), write_index=False, version=118, convert_dates={"day": "td"}
    )
    assert columns(read(file.getvalue())) == {
        "crp": [6.44, None],
        "day": ["2024-01-02", None],
        "größe": ["böse", "gut"],
    }


def test_rows_without_a_value_are_counted(written):
    reading = read(written("sav", {"age": [61, np.nan, 47]}))
    assert columns(reading) == {"age": [61, 47]}
    assert reading.notes == ["Skipped, for holding no value: 1 row."]


def test_an_old_stata_file_states_no_encoding():
    table = pd.DataFrame({"state": ["болен".encode("cp1251").decode("latin-1")], "age": 61})
    table.to_stata(file := io.BytesIO(), write_index=False, version=114)
    with pytest.raises(c.InputError, match="not Unicode.*áîëåí.*encoding"):
        read(file.getvalue())
    assert columns(read(file.getvalue(), encoding="windows-1251"))["state"] == ["болен"]


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_a_cut_off_statistics_file_is_refused(written, kind):
    data = written(kind, pd.concat([TABLE] * 50))
    with pytest.raises(c.InputError, match="file is damaged"):
        read(data[: len(data) * 3 // 4])


def test_a_parser_that_dies_takes_only_its_own_process(written, tmp_path, monkeypatch):
    data = written("sav", TABLE)
    (tmp_path / "pyreadstat.py").write_text("import os\nos._exit(139)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(c.InputError, match="SPSS file is damaged"):
        read(data)


def test_a_parser_that_hangs_is_stopped(written, monkeypatch):
    monkeypatch.setattr(process, "MAX_PARSER_SECONDS", 0.001)
    with pytest.raises(c.InputError, match="SPSS file is damaged"):
        read(written("sav", TABLE))


def xlsx():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (["mrn", "share", "age"], [104, 0.453, 61], [None, 0.07, 62], [7, 1, 47]):
        sheet.append(row)
    for row in "234":
        sheet[f"A{row}"].number_format, sheet[f"B{row}"].number_format = "00000", "0.0%"
    sheet.merge_cells("A2:A3")
    sheet.row_dimensions[4].hidden = True
    return saved(book)


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    zeros, share = (xlwt.easyxf(num_format_str=code) for code in ("00000", "0%"))
    for column, name in enumerate(["mrn", "share", "age"]):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 0, 0, 104, zeros)
    sheet.write(3, 0, 7, zeros)
    for row, (part, age) in enumerate([(0.453, 61), (0.07, 62), (1, 47)], 1):
        sheet.write(row, 1, part, share)
        sheet.write(row, 2, age)
    sheet.row(3).hidden = True
    return saved(book)


def ods():
    def cell(shown, kind="string", value="", more=""):
        value = value and f'office:value="{value}"'
        return (
            f'<table:table-cell office:value-type="{kind}" {value} {more}>'
            f"<text:p>{shown}</text:p></table:table-cell>"
        )

    rows = [
        ">" + cell("mrn") + cell("share") + cell("age"),
        ">" + cell("00104", "float", 104, 'table:number-rows-spanned="2"')
        + cell("45%", "percentage", 0.453) + cell(61, "float", 61),
        "><table:covered-table-cell/>" + cell("7%", "percentage", 0.07) + cell(62, "float", 62),
        ' table:visibility="filter">' + cell("00007", "float", 7)
        + cell("100%", "percentage", 1) + cell(47, "float", 47),
        ' table:number-rows-repeated="1048572">'
        '<table:table-cell table:number-columns-repeated="16384"/>',
    ]  # fmt: skip
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        '<table:table table:name="data">'
        + "".join(f"<table:table-row{row}</table:table-row>" for row in rows)
        + "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(
        {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    )


@pytest.mark.parametrize("make", [xlsx, xls, ods])
def test_every_kind_of_workbook_reads_as_it_is_shown(make):
    reading = read(make())
    assert columns(reading) == {
        "mrn": ["00104", "00104", "00007"],
        "share": ["45.3%", "7%", "100%"],
        "age": [61, 62, 47],
    }
    assert reading.notes == [
        "Merged cells were filled down, into 1 row.",
        "Hidden in the sheet, as by a filter, but included: 1 row.",
    ]


def test_a_patient_merged_over_two_rows_is_one_row():
    book = openpyxl.Workbook()
    for row in (["id", "age"], ["a", 61], [], ["b", 47]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("B2:B3")
    assert columns(read(saved(book))) == {"id": ["a", "b"], "age": [61, 47]}


def test_the_sheets_of_a_refused_workbook_are_known():
    book = openpyxl.Workbook()
    book.create_sheet("other")
    assert glance(saved(book)).sheets == ["Sheet", "other"]


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(CSV),
        zipped({"table": CSV}),
        zipped(
            {"a/": "", "a/t.CSV": CSV, "__MACOSX/a/._t.CSV": "x", "README.txt": "", "t.pdf": ""}
        ),
    ],
    ids=["gz", "no extension", "with clutter"],
)
def test_one_packed_table(data):
    pd.testing.assert_frame_equal(read(data).table, TABLE)


def test_a_packed_workbook():
    assert columns(read(zipped({"t.xlsx": xlsx()})))["age"] == [61, 62, 47]


ARFF = """% a comment, with 'quotes
@RELATION 'ward 3'
@attribute 'tumour size' REAL
@attribute note string
@attribute class{'no disease', ill} % the diagnosis

@data
"""


def test_arff_with_quotes_comments_gaps_weights_and_sparse_rows():
    rows = "1.234,a,ill\n% aside\n?, 'it\\'s \"5%\", or so' ,'no disease' % why\n"
    rows += "2\tb\till, {3}\n{1 c}\n"
    assert columns(read((ARFF + rows).encode())) == {
        "tumour size": [1.234, None, 2, 0],
        "note": ["a", 'it\'s "5%", or so', "b", "c"],
        "class": ["ill", "no disease", "ill", "no disease"],
    }


GEO = """!Series_title\t"A study"
!Sample_title\t"tumour 1"\t"tumour 2"\t"normal 1"\t"normal 2"
!Sample_source_name_ch1\t"T"\t"T"\t"N"\t"N"
!Sample_characteristics_ch1\t"age: 61"\t"tissue: tumour"\t"age: 55"\t"age: 47"
!Sample_characteristics_ch1\t"tissue: tumour"\t""\t"tissue: normal"\t"tissue: normal"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\t"GSM4"
"1007_s_at"\t1.234\tnull\t3\t4
"7892501"\t5\t6\t\t8
!series_matrix_table_end
"""


def test_a_series_matrix_sorts_characteristics_by_their_key():
    assert columns(read(gzip.compress(GEO.replace("\n", "\r\n").encode()))) == {
        "sample_id": ["GSM1", "GSM2", "GSM3", "GSM4"],
        "age": [61, None, 55, 47],
        "tissue": ["tumour", "tumour", "normal", "normal"],
        "1007_s_at": [1.234, None, 3, 4],
        "7892501": [5, 6, None, 8],
    }


def test_a_series_without_characteristics_keeps_the_samples_source():
    lines = [line for line in GEO.splitlines() if "characteristics" not in line]
    assert list(read("\n".join(lines).encode()).table)[:3] == [
        "sample_id",
        "source_name",
        "1007_s_at",
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (zipped({"a.csv": CSV, "b.csv": CSV}), "several tables: “a.csv” and “b.csv”. Unpack"),
        (zipped({"manifest.json": "{}", "a.npy": "", "sha256.txt": "0a"}), "holds no table"),
        (zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2), "rare way. Unpack"),
        (gzip.compress(gzip.compress(CSV)), "another archive"),
        (gzip.compress(CSV)[:-9], "damaged"),
        (zipped({"xl/workbook.bin": ""}), "xlsb.*save"),
        (b"<html><table><tr><td>61</td></tr></table>", "web page.*save"),
        ((ARFF + "1,a,ill\n2,b\n").encode(), "Row 9 has 2 values.*3 attributes"),
        ((ARFF + "{7 a}\n").encode(), "Row 8 is not a list"),
        (ARFF.encode(), "no patients"),
        (GEO[:-30].encode(), "stops before its table ends"),
        (GEO.replace("\t6\t", "\t6\t6\t").encode(), "Row 9 has 6 cells"),
        ((GEO.split('"1007')[0] + "!series_matrix_table_end").encode(), "no measurements"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, message):
    with pytest.raises(c.InputError, match=message):
        read(data)


@pytest.mark.parametrize("text", [ARFF + "1,a,ill\n{1 'c d'}\n", GEO], ids=["ARFF", "GEO"])
def test_mutated_text_gives_a_table_or_an_input_error(text):
    random, n_read = np.random.default_rng(0), 0
    for _ in range(200):
        data = bytearray(text.encode())
        for start in random.integers(len(data), size=2):
            data[start : start + random.integers(9)] = random.choice(
                list(b"\t\n\"'{}, :%1a"), 1
            ).tolist()
        try:
            n_read += read(bytes(data)).table.columns.is_unique
        except c.InputError:
            continue
    assert n_read > 20

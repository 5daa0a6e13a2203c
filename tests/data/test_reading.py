import csv
import datetime
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import classifier as c
from classifier.data.reading import ReadOptions, read_file

CLEAN = """id,âge,size,site,diagnosis
007,61,1.5,left,M
008,47,,right,B
009,55,1200.25,left,B
010,70,0.75,right,M
011,38,2.5,left,B
012,66,3.25,right,M
"""
EXPECTED = pd.read_csv(io.StringIO(CLEAN), dtype={"id": str})
HEADER, *ROWS = CLEAN.splitlines()


def read(content, **options):
    data = content.encode() if isinstance(content, str) else content
    return c.read_table(io.BytesIO(data), **options)


def lines(*rows):
    return "\n".join(rows) + "\n"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


CELLS = [list(EXPECTED), *EXPECTED.astype(object).where(EXPECTED.notna(), None).to_numpy().tolist()]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAME_TABLE = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "comma and space": CLEAN.replace(",", ", "),
    "runs of spaces": CLEAN.replace(",,", ",NA,").replace(",", "   ").replace("\n0", "\n  0"),
    "single spaces": CLEAN.replace(",,", ",?,").replace(",", " "),
    "decimal commas": GERMAN,
    "thousands points": GERMAN.replace("1200", "1.200"),
    "thousands spaces": GERMAN.replace("1200", "1\u202f200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "all quoted": lines(*('"' + row.replace(",", '", "') + '"' for row in (HEADER, *ROWS))),
    "title": "Breast clinic, 2024\n\n" + CLEAN,
    "padded title": "Breast clinic,,,,\nExported:,2024-05-01,,,\n,,,,\n" + CLEAN,
    "units": lines(HEADER, ",years,mm,,", *ROWS),
    "dashes for units": lines(HEADER, ",-,-,,", *ROWS),
    "full stop and wide letters": CLEAN.replace("2.5,left,B", "2.5,\uff4ceft,B."),
    "blank rows": lines("", HEADER, "", *ROWS[:2], ",,,,", "  ", *ROWS[2:], ",,", ""),
    "comments": lines("# made by hand", HEADER, *ROWS[:2], "# second, later batch", *ROWS[2:]),
    "commented header": "#" + CLEAN,
    "footer": CLEAN + "\nSource: the ward's records\n",
    "total": CLEAN + "Total,337,1208.25,,\n",
    "repeated header": lines(HEADER, *ROWS[:3], HEADER, *ROWS[3:]),
    "sep line": "sep=;\r\n" + GERMAN,
    "attributes": lines(*(f"#attribute {name}" for name in HEADER.split(",")), *ROWS),
    "trailing in header": lines(HEADER + ",", *ROWS),
    "trailing in rows": lines(HEADER, *(row + "," for row in ROWS)),
    "trailing in some rows": lines(HEADER, ROWS[0] + ",", *ROWS[1:4], ROWS[4] + ",,", ROWS[5]),
    "empty columns": lines(*(f",{row},," for row in (HEADER, *ROWS))),
    "stray case and spaces": CLEAN.replace("2.5,left,B", "2.5, LEFT\t,b ").replace(",61", ",\t61"),
    **{
        f"missing as {gap}": CLEAN.replace(",,", f",{gap},")
        for gap in ("?", "NA", "n/a", "NaN", "null", ".", "-", "#DIV/0!")
    },
    "workbook": workbook(data=CELLS),
    "second sheet": workbook(
        notes=[["Read me"]], data=[["Study"], [], *([None, *row] for row in CELLS)]
    ),
    "excel error": workbook(
        data=[["#N/A" if cell is None else cell for cell in row] for row in CELLS]
    ),
}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


def test_samples_in_columns():
    turned = lines(
        "A title", *map(",".join, zip(*(row.split(",") for row in (HEADER, *ROWS)), strict=True))
    )
    pd.testing.assert_frame_equal(read(turned, samples_in_columns=True), EXPECTED)


@pytest.mark.parametrize(
    "name", ["title", "units", "comments", "footer", "total", "repeated header"]
)
def test_skipped_rows_are_reported(name):
    assert "skipped" in read_file(SAME_TABLE[name].encode(), ReadOptions()).notes[0]


@pytest.mark.parametrize(
    ("content", "names", "n_rows"),
    [
        (lines(*ROWS), [f"column {number}" for number in range(1, 6)], 6),
        (lines(*["yes,left", "no,right", "no,left"] * 4), ["column 1", "column 2"], 12),
        (lines("ill,side", *["yes,left", "no,right", "no,left"] * 4), ["ill", "side"], 12),
        (lines("unknown,M", *["61,M", "47,B"] * 4), ["column 1", "column 2"], 9),
        (lines("age,cancer", *["61,cancer", "47,none"] * 4), ["age", "cancer"], 8),
        (
            lines("A study", "?,?,?,M", *["1,2,3,M", "4,5,6,B"] * 4),
            [f"column {n}" for n in range(1, 5)],
            9,
        ),
        (lines("0,1,2,3", *["5.1,3.5,1.4,0", "4.9,3,1.2,1"] * 4), ["0", "1", "2", "3"], 8),
        (lines("id,101,205", *["a,3.5,1.4", "b,3,1.2"] * 4), ["id", "101", "205"], 8),
        ("a,a,a (2),\n1,2,3,4\n", ["a", "a (3)", "a (2)", "column 4"], 1),
        ('"age" "ill"\n"1" 61 "M"\n"2" 47 "B"\n', ["column 1", "age", "ill"], 2),
        ("mean size   mean area\n1.5   20\n2.5   30\n", ["mean size", "mean area"], 2),
        ('age,"note\nline"\n1,"a\nb"\n2,5" long\n', ["age", "note line"], 2),
        ("age\n61\n47\n", ["age"], 2),
        ("#,age\n#1,61\n#2,47\n", ["#", "age"], 2),
        ("age,ill\n61,M\n?,?\n", ["age", "ill"], 2),
    ],
)
def test_names_and_rows(content, names, n_rows):
    table = read(content)
    assert (list(table), len(table)) == (names, n_rows)


@pytest.mark.parametrize(
    ("name", "cells", "values"),
    [
        ("x", ["None", "mild", "None"], ["None", "mild", "None"]),
        ("x", ["+", "-", "?"], ["+", "-", None]),
        ("x", ["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        ("x", ["00123", "123", "5"], ["00123", "123", "5"]),
        ("x", ["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        ("x", ["07", "45", "60"], [7, 45, 60]),
        ("PatientID", ["1.10", "1.1", "12E4", "ab", "AB"], ["1.10", "1.1", "12E4", "ab", "AB"]),
        ("x", ["<0.5", "1.2", "3"], ["<0.5", "1.2", "3"]),
        ("x", ["−1.5", "1e3", "+2"], [-1.5, 1000, 2]),
        ("x", ["1.234", "2.345"], [1.234, 2.345]),
        ("x", ["1,234", "0,5"], [1.234, 0.5]),
        ("x", ["1,234", "1,234,567"], [1234, 1234567]),
        ("x", ["Inf", "Sup", "Inf"], ["Inf", "Sup", "Inf"]),
    ],
)
def test_cells(name, cells, values):
    column = read(lines(f"{name}\till", *(f"{cell}\tM" for cell in cells)))[name]
    assert column.astype(object).where(column.notna(), None).tolist() == values


def test_other_columns_settle_an_unclear_number():
    assert read("count;size\n1.234;0,5\n2.500;1,5\n")["count"].tolist() == [1234, 2500]
    assert read("count;size\n1.234;0.5\n2.500;1.5\n")["count"].tolist() == [1.234, 2.5]
    assert read("count;ill\n1.234;M\n2.500;B\n", decimal=",")["count"].tolist() == [1234, 2500]


def test_a_workbooks_numbers_are_never_in_doubt():
    table = read(workbook(data=[["a", "b", "day"], [1.234, "0,5", datetime.date(2024, 1, 2)]]))
    assert table.iloc[0].tolist() == [1.234, 0.5, "2024-01-02"]


def test_options_override_what_is_detected():
    assert len(read(CLEAN, header=False)) == 7
    assert list(read(lines(*ROWS), header=True))[-1] == "M"
    assert read("a;b,c\n1;2,3\n", separator=",").shape == (1, 2)
    assert list(read(workbook(small=[["a", "b"], [1, 2]], large=CELLS), sheet="small")) == [
        "a",
        "b",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty.*Choose"),
        (" \n\n,,\n", "empty.*Choose"),
        (HEADER, "header but no patients. Add"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a table.*save"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "damaged, or has a password.*save"),
        (workbook(data=CELLS)[:900], "damaged.*save"),
        (workbook(data=[]), "sheet “data” is empty"),
        (lines("Title", HEADER, *ROWS, "013,50,1,left,M,extra"), "Row 9 has 6 cells.*have 5. Look"),
        (lines(HEADER, ROWS[0], "", "013,50", *ROWS), "Row 4 has 2 cells.*Complete"),
        (lines("id,age,size", *ROWS), "header has 3 names.*5 cells. Give"),
        (CLEAN.replace("right,B", '"right,B'), "Row 3 has a quotation mark.*Close"),
        (CLEAN.replace("right,B", 'right,"B'), "Row 3 has a quotation mark"),
        (CLEAN.replace(",B", ',"B', 2), "Row 3 has a quotation mark"),
        (CLEAN[:-2] + '"M', "Row 7 has a quotation mark"),
        (CLEAN.replace("2.5", "-Inf"), "Row 6, column “size”, holds “-Inf”.*leave the cell empty"),
        (CLEAN.replace("2.5", "1e999"), "Row 6, column “size”.*infinite"),
        ("count;ill\n1.234;M\n2.500;B\n", "Row 2, column “count”.*1234 or 1.234.*decimal mark"),
        ("count\till\n12\tM\n2,500\tB\n", "Row 3, column “count”.*2500 or 2.500"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_bad_input_names_the_place_the_cause_and_the_remedy(content, message):
    with pytest.raises(c.InputError, match=message):
        read(content)


@given(
    st.integers(0, 2**31),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.booleans(),
    st.sampled_from(["", "NA", "?"]),
)
@settings(max_examples=150)
def test_generated_tables_survive_every_dialect(
    seed, sep, decimal, encoding, end, quoting, header, gap
):
    random = np.random.default_rng(seed)
    size = random.integers(12, 60)
    makers = [
        lambda: np.where(random.random(size) < 0.1, np.nan, random.normal(0, 900, size).round(2)),
        lambda: random.integers(-5, 300, size),
        lambda: random.choice(["légère", "grade 2, late", 'so "called"', "a;b"], size),
    ]
    columns = [makers[kind]() for kind in [1, *random.integers(3, size=random.integers(1, 6))]]
    names = [f"{'field' if header else 'column'} {number + 1}" for number in range(len(columns))]
    table = pd.DataFrame(dict(zip(names, columns, strict=True)))
    text = table.to_csv(
        None,
        sep=sep,
        decimal=decimal,
        lineterminator=end,
        header=header,
        index=False,
        na_rep=gap,
        quoting=quoting,
    )
    pd.testing.assert_frame_equal(read(text.encode(encoding), encoding="cp1252"), table)


@given(st.sampled_from(list(SAME_TABLE)), st.integers(0, 2**31), st.booleans())
@settings(max_examples=500)
def test_mutated_bytes_give_a_table_or_an_input_error(name, seed, turned):
    content = SAME_TABLE[name]
    data, random = (
        bytearray(content.encode() if isinstance(content, str) else content),
        np.random.default_rng(seed),
    )
    for _ in range(random.integers(1, 6)):
        start = random.integers(len(data) + 1)
        pool = list(b',;"\n\r\t #-.e019' if random.random() < 0.7 else range(256))
        data[start : start + random.choice([0, 1, 1, 5, 200])] = bytes(
            random.choice(pool, random.integers(4)).tolist()
        )
    try:
        table = read_file(bytes(data), ReadOptions(samples_in_columns=turned)).table
    except c.InputError:
        return
    assert table.size
    assert table.columns.is_unique


def test_real_files_read_as_expected_and_train(real_files):
    for expected in json.loads((real_files / "expected.json").read_text()):
        table = c.read_table(real_files / expected["file"])
        cohort = c.Cohort.from_table(table, expected["label_column"], expected["positive"])
        identifier = expected["id_column"]
        assert len(table) == expected["rows"]
        assert cohort.class_sizes().to_dict() == expected["class_counts"]
        assert cohort.roles.patient_id == (table.columns[0] if identifier is not None else None)
        follow_up = ["time"] if expected["file"].startswith("heart_failure") else []
        numbers = [*cohort.features.select_dtypes("number"), *follow_up]
        assert len(numbers) == expected["n_numeric_features"]
        assert len(cohort.roles.categorical) == expected["n_categorical_features"]
        assert cohort.features.isna().sum().sum() == expected["missing_cells"]


@pytest.mark.parametrize(
    "content",
    [
        b"age,anaemia,platelets,DEATH_EVENT\n",
        b"Alter;CA-125;Befund",
        b"Ward 3 export\n\nage,weight,smoker\n,,\n",
        b"Ward export,,\nage,weight,smoker\n(years),(kg),\n",
        b"age\n",
    ],
)
def test_a_header_alone_is_no_patient_whatever_its_names(content):
    with pytest.raises(c.InputError, match="header but no patients"):
        c.read_table(io.BytesIO(content))


@pytest.mark.parametrize("patients", [b"1,4,,,,\n", b"a,b,,,,\n", b"1,4,,,,\n2,5,,,,\n"])
def test_patients_with_mostly_empty_cells_are_kept(patients):
    table = c.read_table(io.BytesIO(b"id,age,x,y,z,w\n" + patients))
    assert table.shape == (patients.count(b"\n"), 6)


def test_one_patient_without_a_header_is_read():
    assert c.read_table(io.BytesIO(b"61,never,3.5\n")).shape == (1, 3)
    assert c.read_table(io.BytesIO(b"no,left,no\n")).shape == (1, 3)
    assert c.read_table(io.BytesIO(b"no,left,high\n"), header=False).shape == (1, 3)

import io

import openpyxl
import pytest

import classifier as c
from classifier.data.cells import match_key
from classifier.data.reading import ReadOptions, read_file
from classifier.data.spelling import MISSING, MISSING_WORDS


def cells_of(column):
    return column.astype(object).where(column.notna(), None).tolist()


def read_column(cells, name="x", **options):
    text = f"{name}\tage\n" + "".join(f"{cell}\t{40 + row}\n" for row, cell in enumerate(cells))
    return cells_of(c.read_table(io.BytesIO(text.encode()), **options)[name])


@pytest.mark.parametrize(
    "cells",
    [
        ["-", "-", "-"],
        ["-", "1+", "2+"],
        ["-", "+1", "+2"],
        ["-", "+1", "+1", "+3", "trace"],
        ["-", "±", "trace"],
        ["-", "++", "+++"],
        ["-", "pos", "pos"],
        ["AA", "Aa", "aa", "ND"],
        ["AA", "aa", "ND"],
        ["AaBb", "aabb", "A/a", "a/a"],
        ["II", "Ii", "ii"],
        ["8%", "12.5%", "<5%"],
        ["ND", "none", "negative"],
    ],
    ids=" ".join,
)
def test_cells_that_stay_as_typed(cells):
    assert read_column(cells) == cells


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["-", "left", "right"], [None, "left", "right"]),
        (["-", "+1", "-2", "+3"], [None, 1, -2, 3]),
        (["-", "5", "5"], [None, 5, 5]),
        (["-", "50", "61", "90+"], [None, "50", "61", "90+"]),
        (["–", "+", "?"], ["-", "+", None]),
        (["-", "unknown", ""], ["-", None, None]),
        (["I", "II", "II", "ii"], ["I", "II", "II", "II"]),
        (["AA", "aa", "nd", "ND", "ND"], ["AA", "aa", "ND", "ND", "ND"]),
        (["8,5%", "<0,5 %", "12%"], ["8.5%", "<0.5 %", "12%"]),
        (["Unknown", "[Not Available]", "'--", "4.5", "unk."], [None, None, None, 4.5, None]),
        (["not done", "left", "NOT RECORDED"], [None, "left", None]),
    ],
)
def test_cells_that_are_respelled_or_missing(cells, values):
    assert read_column(cells) == values


def test_missing_words_are_listed_and_reversible():
    text = b"patient_id,age,site\nP1,Unknown,left\nunknown,50,not done\nP3,unknown,left\nP4,6,left"
    reading = read_file(text, ReadOptions())
    assert reading.table.isna().sum().tolist() == [1, 2, 1]
    assert reading.notes == [
        "Read as missing: “unknown” (3 cells) and “not done” (1 cell), in “patient_id”, “age” and "
        "“site”."
    ]
    kept = read_file(text, ReadOptions(missing_words=False))
    assert (kept.table.isna().sum().sum(), kept.notes) == (0, [])


def test_missing_words_are_match_keys_apart_from_the_symbols():
    assert {match_key(word) for word in MISSING_WORDS} == MISSING_WORDS - MISSING


def test_excel_cells_read_as_the_user_sees_them():
    book = openpyxl.Workbook()
    book.active.append(["code", "share", "typed", "plain"])
    for row in ([104, 0.45, 45, 0.45], [7, 0.453, 7.5, 0.07], [99999, "<5%", 1, 1]):
        book.active.append(row)
    for letter, number_format in zip("ABC", ("00000", "0%", '0.0"%"'), strict=True):
        for cell in book.active[letter]:
            cell.number_format = number_format
    book.save(file := io.BytesIO())
    assert c.read_table(io.BytesIO(file.getvalue())).to_dict("list") == {
        "code": ["00104", "00007", "99999"],
        "share": ["45%", "45.3%", "<5%"],
        "typed": [45, 7.5, 1],
        "plain": [0.45, 0.07, 1],
    }


def test_a_misspelt_option_is_named():
    with pytest.raises(c.InputError, match="no option “seperator”.*“separator”"):
        c.read_table(io.BytesIO(b"a,b\n1,2\n"), seperator=",")


def test_a_dipstick_grade_gets_the_same_risk_in_any_batch(clinic):
    def read(table):
        return c.read_table(io.BytesIO(table.to_csv(index=False).encode()))

    table = clinic.replace({"never": "-", "former": "+1", "current": "+2"})
    cohort = c.Cohort.from_table(read(table), categorical=["smoker"])
    assert cohort.features["smoker"].isna().sum() == clinic["smoker"].isna().sum()
    study = c.train(cohort, settings=c.Settings(epochs=50, trees=5))
    together = study.classify(read(table))["logistic_risk"]
    for grade in ("-", "+1", "+2"):
        rows = table["smoker"] == grade
        assert study.classify(read(table[rows]))["logistic_risk"].tolist() == pytest.approx(
            together[rows].tolist()
        )

import csv
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from scipy.special import expit

from classifier.views import export, patient
from classifier.views.document import manuscript

TEXTS = [
    "=1+1",
    "+1+1",
    "-1+1",
    "@SUM(A1)",
    " =1+1",
    "a;=1+1",
    "Zoë ≥ 3",
    "00123",
    "http://127.0.0.1/",
]
TABLE = pd.DataFrame({"=cmd": TEXTS, "größe": [-1.5, np.nan, *range(7)]})


def test_a_workbook_keeps_text_exactly_and_as_text():
    sheet = openpyxl.load_workbook(io.BytesIO(export.to_xlsx(TABLE))).active
    assert [(cell.value, cell.data_type) for cell in sheet["A"]] == [
        (text, "s") for text in ["=cmd", *TEXTS]
    ]
    assert [cell.value for cell in sheet["B"][:4]] == ["größe", -1.5, None, 0]


@pytest.mark.parametrize("separator", ",;")
def test_no_cell_of_a_csv_file_is_a_formula_whichever_way_excel_splits_it(separator):
    content = export.to_csv(TABLE)
    assert content.startswith("\ufeff'=cmd,größe".encode())
    cells = [
        cell
        for row in csv.reader(io.StringIO(content.decode("utf-8-sig")), delimiter=separator)
        for cell in row
    ]
    assert [cell for cell in cells if re.match(r"\s*[=+@-]", cell)] == ["-1.5"] * (separator == ",")


def test_text_too_long_for_a_cell_continues_in_further_columns():
    texts = ["short", "abcdefg" * 6000, "x" * 32_767, "🙂" * 20_000]
    content = export.to_xlsx(pd.DataFrame({"note": texts, "age": 61}))
    header, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.values
    assert header == ("note", "note (continued 1)", "note (continued 2)", "age")
    assert ["".join(filter(None, row[:3])) for row in rows] == texts
    assert max(len((cell or "").encode("utf-16-le")) for row in rows for cell in row[:3]) == 65_534


def test_a_long_table_continues_on_another_sheet(monkeypatch):
    monkeypatch.setattr(export, "SHEET_ROWS", 4)
    sheets = pd.read_excel(
        io.BytesIO(export.to_xlsx(TABLE)), None, engine="openpyxl", dtype={"=cmd": str}
    )
    assert pd.concat(sheets.values())["=cmd"].tolist() == TEXTS


def test_the_reported_equation_gives_the_models_risk(clinic_study):
    study, page = clinic_study, BeautifulSoup(manuscript(clinic_study).to_html(), "html.parser")
    rows = page.find("h3", string="Logistic regression").find_next("tbody").find_all("tr")
    weights = {row.th.text: float(row.td.text) for row in rows}
    score = (
        weights["(intercept)"]
        + 70 * weights["age"]
        + 2 * weights["marker"]
        + weights["smoker: former"]
    )
    intercept, slope = map(
        float, re.search(r"z = (\S+) \+ (\S+) × 15 × tanh", page.main.text).groups()
    )
    expected = study.explain_values({"age": 70, "marker": 2, "smoker": "former"}).verdicts["risk"][
        "logistic"
    ]
    assert expit(intercept + slope * 15 * np.tanh(score / 15)) == pytest.approx(expected, rel=1e-6)


def test_the_patient_sheet_gives_the_breakdown(wdbc_study):
    explanation = wdbc_study.explain("9010258")
    page = BeautifulSoup(patient.sheet(explanation), "html.parser")
    assert page.h1.text == "Patient 9010258"
    votes = {row.th.text: row.find_all("td")[2].text for row in page.tbody.find_all("tr")}
    assert votes == explanation.midpoint["vote"][list(votes)].to_dict()
    assert (len(votes), page.caption.text) == (20, "The 20 weightiest of 30 features")

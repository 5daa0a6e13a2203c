"""A table as the bytes of each kind of file that can be uploaded."""

import gzip
import io
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
import pyreadstat
import xlwt

from tests.data.test_formats import saved, zipped


def rows(table):
    return [list(table), *table.astype(object).where(table.notna(), "").to_numpy().tolist()]


def csv(table):
    return table.to_csv(index=False).encode()


def statistics_file(write, table):
    with tempfile.TemporaryDirectory() as folder:
        write(table.fillna(dict.fromkeys(table.select_dtypes("str"), "")), Path(folder, "file"))
        return Path(folder, "file").read_bytes()


def xlsx(table):
    table.to_excel(file := io.BytesIO(), index=False, engine="openpyxl")
    return file.getvalue()


def xls(table):
    sheet = (book := xlwt.Workbook()).add_sheet("data")
    for number, row in enumerate(rows(table)):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    return saved(book)


def ods(table):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = [
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in rows(table)
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="data">{"".join(lines)}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(
        {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    )


def arff(table):
    head = [
        f"@attribute {name} {'numeric' if pd.api.types.is_numeric_dtype(column) else 'string'}"
        for name, column in table.items()
    ]
    body = table.to_csv(index=False, header=False, na_rep="?")
    return "\n".join(["@relation patients", *head, "@data", body]).encode()


WRITERS = {
    "sav": partial(statistics_file, pyreadstat.write_sav),
    "xls": xls,
    "dta": partial(statistics_file, pyreadstat.write_dta),
    "xpt": partial(statistics_file, pyreadstat.write_xport),
    "ods": ods,
    "arff": arff,
    "csv.gz": lambda table: gzip.compress(csv(table)),
    "zip": lambda table: zipped({"patients.xlsx": xlsx(table)}),
    "xlsx": xlsx,
    "csv": csv,
}

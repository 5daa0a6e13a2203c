import gzip
import io
import subprocess
import sys
import zipfile

import openpyxl
import pytest

import classifier as c

pytest.importorskip(
    "resource", reason="a memory cap needs the resource module, which Windows lacks"
)

CAPPED = """
import io, resource, sys, psutil, classifier
classifier.read_table(io.BytesIO(b"a,b\\n1,2"))  # loads the libraries, which the cap is not about
room = psutil.Process().memory_info().data + 1200 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (room, room))
for path in sys.argv[1:]:
    try:
        classifier.read_table(path)
    except classifier.InputError as error:
        print(error)
"""


def far_off_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file := io.BytesIO())
    return file.getvalue()


def zip_bomb():
    with zipfile.ZipFile(
        file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.getinfo("xl/workbook.xml").file_size = 2**30 + 1
    return file.getvalue()


def packed(content, name="table.csv"):
    with zipfile.ZipFile(
        file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def repeated_cell():
    spaces = "urn:oasis:names:tc:opendocument:xmlns"
    return packed(
        f'<t:table xmlns:t="{spaces}:table:1.0" xmlns:o="{spaces}:office:1.0">'
        '<t:table-row t:number-rows-repeated="1000000">'
        '<t:table-cell t:number-columns-repeated="16000" o:value-type="float" o:value="1"/>'
        "</t:table-row></t:table>",
        "content.xml",
    )


def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    oversized = [
        ("200 MB", lambda: b"1" * (200 * 2**20 + 1)),
        ("2,000,000 rows", lambda: b"a,b\n" + b"1,2\n" * 2_000_001),
        ("2,000,000 rows", lambda: b"1,2\n" * 40_000_000),
        ("70,000 columns", lambda: (b"1," * 70_000 + b"1\n") * 3),
        ("70,000 columns", lambda: b"1," * 90_000_000),
        ("70,000 columns", lambda: b"1  " * 60_000_000),
        ("50,000,000 cells", lambda: (b"1," * 99 + b"1\n") * 600_000),
        ("50,000,000 cells", far_off_cell),
        ("1 GB", zip_bomb),
        ("200 MB", lambda: gzip.compress(b"1" * 2**24, 1) * 200),
        ("200 MB", lambda: packed(b"1" * (200 * 2**20 + 1))),
        ("50,000,000 cells", repeated_cell),
        (
            "50,000,000 cells",
            lambda: b"@relation r\n" + b"@attribute a real\n" * 999 + b"@data\n" + b"{}\n" * 60_000,
        ),
    ]
    paths = [tmp_path / str(number) for number in range(len(oversized))]
    for path, (_, make) in zip(paths, oversized, strict=True):
        path.write_bytes(make())
    result = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True)
    for path in paths:
        path.unlink()
    assert result.stderr == ""
    for message, (limit, _) in zip(result.stdout.splitlines(), oversized, strict=True):
        assert f"limit of {limit}" in message


def test_a_table_at_the_row_limit_is_read():
    assert c.read_table(io.BytesIO(b"Title\na,b\n" + b"1,2\n" * 2_000_000)).shape == (2_000_000, 2)

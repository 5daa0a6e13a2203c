"""`read_table`, detection included, beside pandas' `read_csv` and `read_excel`."""

import io

import numpy as np
import pandas as pd

from benchmarks.measure import race, show
from classifier import read_table
from classifier.views.export import to_xlsx


def table(rows, columns, counts=False):
    random = np.random.default_rng(0)
    values = random.lognormal(3, 1, (rows, columns))
    frame = pd.DataFrame(values.astype(int) if counts else values.round(4)).add_prefix("marker ")
    frame.insert(0, "id", [f"P{row:07}" for row in range(rows)])
    frame.insert(1, "diagnosis", random.choice(["benign", "malignant"], rows))
    return frame.to_csv(index=False).encode()


if __name__ == "__main__":
    for shape in (
        (200_000, 30),
        (480_000, 30, True),
        (100, 20_000),
        (100, 20_000, True),
        (569, 30),
    ):
        data = table(*shape)
        times = race(
            ours=lambda data=data: read_table(io.BytesIO(data)),
            pandas=lambda data=data: pd.read_csv(io.BytesIO(data)),
        )
        kind = "counts" if shape[2:] else "decimals"
        show(f"{shape[0]:,} x {shape[1]:,} {kind}, {len(data) / 1e6:.1f} MB", times)
    for rows in (20_000, 569):
        data = to_xlsx(pd.read_csv(io.BytesIO(table(rows, 30))))
        times = race(
            ours=lambda data=data: read_table(io.BytesIO(data)),
            pandas=lambda data=data: pd.read_excel(io.BytesIO(data), engine="openpyxl"),
            calamine=lambda data=data: pd.read_excel(io.BytesIO(data), engine="calamine"),
        )
        show(f"{rows:,} x 30 workbook, {len(data) / 1e6:.1f} MB", times)

"""Files of SPSS, Stata and SAS, through pyreadstat."""

import io
from typing import Any

import numpy as np
import pyreadstat

from classifier.data.limits import MAX_CELLS, MAX_ROWS, check_shape


def variables(data: bytes, function: str, undecoded: bool) -> list[dict[str, Any]]:
    """The columns of a statistics package's file. Numbers come as the bytes of doubles.

    With `undecoded`, each byte of text becomes the character of that number.
    """
    read = getattr(pyreadstat, function)
    options: dict[str, Any] = {
        "output_format": "dict",
        "encoding": "ISO-8859-1" if undecoded else None,
    }
    if function == "read_sav":
        options["user_missing"] = True  # so that they can be counted
    about = read(io.BytesIO(data), metadataonly=True, **options)[1]
    width = len(about.column_names)
    check_shape(about.number_rows or 0, width)
    most = 0 if about.number_rows else min(MAX_ROWS, MAX_CELLS // width) + 1
    columns, about = read(io.BytesIO(data), row_limit=most, **options)
    found = []
    for name, cells in columns.items():
        check_shape(len(cells), width)
        first = next((cell for cell in cells if cell is not None and cell == cell), 0.0)
        if isinstance(first, int | float | np.number):
            values: Any = np.array(cells, float).tobytes()
        else:
            values = ["" if cell is None or cell != cell else str(cell) for cell in cells]
        found.append(
            {
                "name": name,
                "values": values,
                "is_single": about.readstat_variable_types.get(name) == "float",
                "label": about.column_names_to_labels.get(name) or "",
                "value_labels": list(about.variable_value_labels.get(name, {}).items()),
                "missing": [(gap["lo"], gap["hi"]) for gap in about.missing_ranges.get(name, [])],
            }
        )
    return found

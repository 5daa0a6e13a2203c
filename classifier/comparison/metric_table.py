"""A table of models by metrics, from the way that papers and other programs print one."""

import re
from typing import Any

import numpy as np
import pandas as pd

from classifier.comparison.metric_names import known, objection
from classifier.data.cells import as_text, numeric_columns
from classifier.data.spelling import number_within
from classifier.data.vocabulary import words
from classifier.errors import InputError
from classifier.phrases import quoted

MOST_CELLS = 100_000
_NAME_HEADINGS = {"model", "name", "classifier", "algorithm", "method", "pipeline", "metric"}
# A figure, then perhaps its spread or its interval, and a footnote's mark.
_FIGURE = re.compile(
    r"(?P<number>[-+−]?[0-9.,]+(e[-+]?[0-9]+)?) ?(?P<percent>%)?[*†‡ ]*((±|\+/?-|[(\[]).*)?",
    re.IGNORECASE | re.DOTALL,
)
_ONE = 1 + 1e-9  # a perfect score, with the error of adding up floats
_SURELY_PER_CENT = 5


def figures_of(table: pd.DataFrame) -> pd.DataFrame:
    """The numbers of a table, with its rows' names as the index. Other cells are NaN."""
    if table.size > MOST_CELLS:
        raise InputError(
            f"This table has over {MOST_CELLS:,} cells. Give one of models by metrics."
        )
    if table.empty:
        raise InputError("This table is empty. Give a row for each model.")
    numbers = table.map(_figure).astype(float)
    is_text = (numbers.isna() & table.notna()).sum().to_numpy() > numbers.count().to_numpy()
    is_text &= [not known(name) for name in table.columns]
    first = table.columns[0]
    is_figure = ~is_text
    if not known(first) and (_is_heading(first) or _counts_rows(numbers.iloc[:, 0])):
        is_figure[0] = False
    if is_text.any():
        names = _names(table.loc[:, is_text])
    elif table.index.dtype.kind not in "iu":
        names = table.index
    elif not is_figure[0]:
        names = _names(table.iloc[:, :1])
    else:
        raise InputError("No column names the models or the metrics. Add such a column.")
    figures = numbers.loc[:, is_figure].set_axis(names)
    if repeated := [name for each in figures.axes for name in each[each.duplicated()]]:
        raise InputError(
            f"{quoted(repeated)} appears twice. Give each model and metric its own name."
        )
    return figures


def has_models_in_columns(figures: pd.DataFrame) -> bool:
    """Whether more known metrics are named down the side than across the top."""
    down, across = (sum(bool(known(name)) for name in each.unique()) for each in figures.axes)
    return down > across


def as_fractions(table: Any) -> pd.DataFrame:
    """Models by metrics from 0 to 1. Raises InputError for all that would rank them wrongly."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("Give a DataFrame with a row for each model, or a fitted GridSearchCV.")
    if not numeric_columns(table).all() or any(map(_is_heading, table.columns[:1])):
        table = figures_of(table)
    if not any(map(known, table.columns)) and has_models_in_columns(table):
        table = table.T
    for name in table.columns:
        if why := objection(name):
            raise InputError(
                f"{quoted([name])} cannot count toward MLcps: {why}. Leave it out, or rename it if "
                "it is a score in which higher is better."
            )
    if table.shape[1] < 3:
        raise InputError(
            f"MLcps needs at least 3 metrics, and there are {table.shape[1]}. Add more."
        )
    values = table.to_numpy(float, na_value=np.nan)
    remedy = "Give every metric from 0 to 1, or as a percentage, or leave this one out."
    _refuse(table, np.isnan(values), "is missing, or is no number", remedy)
    _refuse(table, (values < 0) | (values > 100), "is {:g}", remedy)
    _refuse(
        table,
        _of_unclear_scale(values),
        "is {:g}, which could be a fraction or a percentage",
        "Write the whole table in fractions from 0 to 1.",
    )
    return pd.DataFrame(np.where(values > _ONE, values / 100, values), table.index, table.columns)


def _of_unclear_scale(values: np.ndarray) -> np.ndarray:
    """Small figures whose row and whose column both mix the two scales. Zero suits either."""
    per_cent, fraction = values > _ONE, (values > 0) & (values <= _ONE)
    in_column, in_row = (
        per_cent.any(axis, keepdims=True) & fraction.any(axis, keepdims=True) for axis in (0, 1)
    )
    return in_column & in_row & (values > 0) & (values < _SURELY_PER_CENT)


def _refuse(table: pd.DataFrame, wrong: np.ndarray, fault: str, remedy: str) -> None:
    if wrong.any():
        row, column = np.argwhere(wrong)[0].tolist()
        place = f"{quoted([table.columns[column]])} of {quoted([table.index[row]])}"
        raise InputError(f"{place} {fault.format(table.iat[row, column])}. {remedy}")


def _figure(cell: Any) -> float:
    if isinstance(cell, int | float | np.number):
        return float(cell)
    if not (found := _FIGURE.fullmatch(str(cell).strip())):
        return np.nan
    value = number_within(found["number"])
    return value / 100 if found["percent"] and value <= 100 else value


def _is_heading(name: object) -> bool:
    return bool(words(name)) and _NAME_HEADINGS.issuperset(words(name).split())


def _counts_rows(column: pd.Series) -> bool:
    """Whether it holds whole numbers from 0 or 1 up, each once, as a saved index does."""
    return any(set(column) == set(range(start, start + len(column))) for start in (0, 1))


def _names(texts: pd.DataFrame) -> pd.Index:
    """The column that is headed as names, or the first; all of them if it takes that to differ."""
    columns = [as_text(column).fillna("(no name)") for _, column in texts.items()]
    best = max(columns, key=lambda column: _is_heading(column.name))
    if best.is_unique:
        return pd.Index(best.tolist())
    return pd.Index([", ".join(row) for row in zip(*columns, strict=True)])

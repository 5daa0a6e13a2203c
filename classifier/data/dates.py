"""Columns of dates, as people spell them, and the time between two."""

import numpy as np
import pandas as pd

from classifier.data.arrays import Floats
from classifier.data.cells import distinct_texts
from classifier.data.spelling import DATE

DAYS_IN = {"years": 365.25, "months": 365.25 / 12, "weeks": 7.0, "days": 1.0}

_YEAR_LAST = r"^(\d{1,2})([-./]) ?(\d{1,2})[-./] ?(\d{4}|\d{2})(?!\d)"
_YEAR_FIRST = r"^(\d{4})[-./]? ?(\d{1,2})[-./]? ?(\d{1,2})(?!\d)"
_GERMAN = {"mär": "mar", "mai": "may", "okt": "oct", "dez": "dec"}
_EXCEL_ORIGIN = pd.Timestamp("1899-12-30")


def shown_order(*columns: pd.Series) -> tuple[bool | None, str | None]:
    """Whether the day comes first, if the dates show it; if not, one that reads in two ways."""
    texts = pd.concat([_texts(column)[1] for column in columns], ignore_index=True)
    parts = texts.str.extract(_YEAR_LAST).dropna()
    first, second = parts[0].astype(int), parts[2].astype(int)
    if lead := int((first > 12).sum() - (second > 12).sum()):
        return lead > 0, None
    if len(parts) and (parts[1] == ".").all():
        return True, None
    return None, next(iter(texts[parts.index[first != second]]), None)


def read_dates(column: pd.Series, day_first: bool) -> pd.Series:
    """Each cell's day, or NaT. Numbers are Excel's day numbers, or read as 20240131 is."""
    codes, texts = _texts(column)
    last = texts.str.extract(_YEAR_LAST)
    first = texts.str.extract(_YEAR_FIRST)[texts.str.len() >= 8]
    day, month = (last[0], last[2]) if day_first else (last[2], last[0])
    serial = pd.to_numeric(texts.where(texts.str.fullmatch(r"\d{5}(\.\d+)?"))) // 1
    worded = texts[texts.str.contains("[a-zä]{3}")]
    worded = worded[[bool(DATE.fullmatch(text)) for text in worded]]
    worded = worded.replace(_GERMAN, regex=True).str.replace(r"([a-z]{3})[a-z]*", r"\1", regex=True)
    days = _EXCEL_ORIGIN + pd.to_timedelta(serial, unit="D")
    for spelt, form in (
        (first[0] + "-" + first[1] + "-" + first[2], "%Y-%m-%d"),
        (last[3] + "-" + month + "-" + day, "%Y-%m-%d"),
        (last[3] + "-" + month + "-" + day, "%y-%m-%d"),
        (worded, "mixed"),
    ):
        read = pd.to_datetime(spelt, format=form, errors="coerce", utc=True)
        days = days.fillna(read.dt.tz_localize(None).dt.normalize())
    return pd.Series(days.array.take(codes, allow_fill=True), column.index)


def time_between(start: pd.Series, end: pd.Series, unit: str) -> Floats:
    """In `unit`. A fifth anniversary is 5 years exactly, however many leap days it took."""
    days = (end - start).dt.days.to_numpy(float, na_value=np.nan)
    if unit in ("days", "weeks"):
        return days / DAYS_IN[unit]
    months = np.where(
        start.dt.day == end.dt.day, np.round(days / DAYS_IN["months"]), days / DAYS_IN["months"]
    )
    return months / 12 if unit == "years" else months


def _texts(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    codes, texts = distinct_texts(column)
    return codes, pd.Series(texts, dtype="str").str.lower()

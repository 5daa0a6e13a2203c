"""From the arguments of `Cohort.from_table` to column choices, refusing what cannot be meant."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from classifier.data.cells import cell_text, distinct_texts
from classifier.data.classes import among, recorded_classes
from classifier.data.cohort import Cohort
from classifier.data.column_choices import ColumnChoices, OpenQuestion
from classifier.data.columns import column_kinds
from classifier.data.follow_up import UNITS, unit_named
from classifier.data.identity import VISIT_PLACES, suggest_patient_id
from classifier.data.roles import ODD_CELL_CHOICES, find_columns
from classifier.data.suggest import suggest_label
from classifier.data.vocabulary import names_no_diagnosis
from classifier.errors import InputError
from classifier.phrases import quoted

Reader = Callable[[pd.DataFrame, str, Any], Any]  # of the table, the argument's name, its value


def settle_arguments(
    table: pd.DataFrame, label: Any, positive: Any, choices: dict[str, Any]
) -> Cohort:
    """The cohort, or an InputError that names the argument to give or to mend."""
    if unknown := choices.keys() - _READERS.keys():
        raise InputError(
            f"There is no argument {quoted(sorted(unknown))}. Choose from {quoted(_READERS, 40)}."
        )
    given = {
        name: _READERS[name](table, name, value)
        for name, value in (choices | {"label": label, "positive": positive}).items()
        if value is not None
    }
    kinds = column_kinds(table)
    if "features" in given:
        given["only"] = given["use_anyway"] = given.pop("features")
    if "label" not in given and (guess := suggest_label(table, kinds)).sure:
        given["label"] = guess.column
    if "patient_id" not in choices:
        given["patient_id"] = suggest_patient_id(table, kinds, given.get("label"))
    # Left out in Python, these keep many classes apart, and count all the rest as healthy.
    given = {"positive": (), "negative": (), "time": ()} | given
    columns = ColumnChoices(**given)
    _check_follow_up(columns)
    if columns.label:
        _check_roles(table, columns)
    try:
        return columns.settle(table, kinds)
    except OpenQuestion as error:
        asked = " ".join(f"{each.text} {each.in_python}" for each in error.questions)
        raise OpenQuestion(asked, error.questions) from None


def _check_follow_up(columns: ColumnChoices) -> None:
    for name in ("horizon", "time_unit", "censored"):
        if getattr(columns, name) and not columns.time:
            raise InputError(f"{name} needs the follow-up. Name its column as time.")
    if both := set(columns.time or ()) & set(columns.use_anyway):
        raise InputError(f"{quoted(both)} is the follow-up. Remove it from the features.")
    if twice := among(columns.censored, [*(columns.positive or ()), *columns.no_diagnosis]):
        raise InputError(f"{quoted(twice)} is censored, and in positive or no_diagnosis. Keep one.")


def _check_roles(table: pd.DataFrame, columns: ColumnChoices) -> None:
    label = columns.label
    if label in (columns.patient_id, columns.group):
        raise InputError(f"{quoted([label])} is the diagnosis. Choose another ID or grouping.")
    if label == columns.current_test:
        raise InputError(f"{quoted([label])} is the diagnosis. Choose another current_test.")
    taken = {
        columns.group: "the grouping",
        columns.patient_id: "the patient ID",
        label: "the diagnosis",
    }
    for name in taken.keys() & set(columns.only or ()):
        raise InputError(f"{quoted([name])} is {taken[name]}. Remove it from the features.")
    positive, negative = columns.positive or (), columns.negative or ()
    if twice := among(positive, [*negative, *columns.no_diagnosis]) + among(
        negative, columns.no_diagnosis
    ):
        raise InputError(
            f"{quoted(twice)} stands in two of positive, negative and no_diagnosis. Keep one."
        )
    # The reader may have turned "unknown" into a gap already.
    named = [*positive, *negative, *(v for v in columns.no_diagnosis if not names_no_diagnosis(v))]
    if named := [*named, *columns.censored]:
        _require_values(str(label), named, recorded_classes(table[label]).index.tolist())


def _require_values(column: str, wanted: list[str], values: list[str]) -> None:
    present = among(wanted, values)
    if absent := [value for value in wanted if value not in present]:
        raise InputError(
            f"No row of {quoted([column])} is {quoted(absent)}. Choose from {quoted(values, 12)}."
        )


def _column(table: pd.DataFrame, argument: str, value: Any) -> str:
    return find_columns(table, [value])[0]


def _columns(table: pd.DataFrame, argument: str, value: Any) -> tuple[str, ...]:
    if not pd.api.types.is_list_like(value):
        raise InputError(f"{argument} is {quoted([value])}. Give a list of columns: [{value!r}].")
    return tuple(dict.fromkeys(find_columns(table, value)))


def _listed(value: Any) -> list[Any]:
    return list(value) if pd.api.types.is_list_like(value) else [value]


def _time(table: pd.DataFrame, argument: str, value: Any) -> tuple[str, ...]:
    names = find_columns(table, _listed(value))
    if len(names) > 2 or len(set(names)) < len(names):
        raise InputError(
            f"time is {quoted(names)}. Give one column of times, or a start and an end date."
        )
    return names


def _length(table: pd.DataFrame, argument: str, value: Any) -> float:
    if isinstance(value, bool) or not (isinstance(value, Real) and 0 < float(value) < np.inf):
        raise InputError(
            f"horizon is {quoted([value])}. Give a number above 0, in the time's unit."
        )
    return float(value)


def _unit(table: pd.DataFrame, argument: str, value: Any) -> str:
    if not (unit := unit_named(str(value))):
        raise InputError(f"time_unit is {quoted([value])}. Choose from {quoted(UNITS)}.")
    return unit


def _classes(table: pd.DataFrame, argument: str, value: Any) -> tuple[str, ...]:
    return tuple(map(cell_text, _listed(value)))


def _switch(table: pd.DataFrame, argument: str, value: Any) -> bool:
    if not isinstance(value, int | np.bool_):
        raise InputError(f"{argument} is {quoted([value])}. Give True or False.")
    return bool(value)


def _visit(table: pd.DataFrame, argument: str, value: Any) -> str | bool:
    return value if value in list(VISIT_PLACES) else _switch(table, argument, value)


def _by_column(read: Callable[[pd.Series, str, Any], Any]) -> Reader:
    def reader(table: pd.DataFrame, argument: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise InputError(f"{argument} is {quoted([value])}. Give a dict with columns as keys.")
        pairs = zip(find_columns(table, value), value.values(), strict=True)
        return {
            name: read(table[name], f"{argument} of {quoted([name])}", to) for name, to in pairs
        }

    return reader


def _odd_cell_rule(column: pd.Series, place: str, rule: Any) -> str:
    if not isinstance(rule, str) or rule not in ODD_CELL_CHOICES:
        raise InputError(f"{place} is {quoted([rule])}. Give “number” or “missing”.")
    return rule


def _range(column: pd.Series, place: str, value: Any) -> tuple[float, float]:
    ends = _listed(value)
    if len(ends) != 2 or not all(isinstance(end, Real) for end in ends) or not ends[0] <= ends[1]:
        raise InputError(
            f"{place} is {quoted([value])}. Give two numbers, the lower first, with math.inf or "
            "-math.inf for an open end."
        )
    low, high = np.nan_to_num(np.array(ends, float)).tolist()  # JSON has no infinity
    return low, high


def _codes(column: pd.Series, place: str, value: Any) -> tuple[float, ...]:
    if not all(isinstance(code, Real) and np.isfinite(float(code)) for code in _listed(value)):
        raise InputError(f"{place} is {quoted([value])}. Give numbers, such as [999, -9].")
    return tuple(map(float, _listed(value)))


def _values(column: pd.Series, place: str, value: Any) -> tuple[str, ...]:
    wanted = ["" if pd.isna(each) is True else cell_text(each) for each in _listed(value)]
    _require_values(str(column.name), list(filter(None, wanted)), distinct_texts(column)[1])
    return tuple(wanted)


_READERS: dict[str, Reader] = {
    **dict.fromkeys(["label", "patient_id", "group", "current_test"], _column),
    **dict.fromkeys(["positive", "negative", "no_diagnosis", "censored"], _classes),
    "time": _time,
    "horizon": _length,
    "time_unit": _unit,
    **dict.fromkeys(["features", "leave_out", "use_anyway", "other_ids"], _columns),
    **dict.fromkeys(["categorical", "zero_is_missing"], _columns),
    **dict.fromkeys(["valid_ranges", "include_ranges"], _by_column(_range)),
    "include": _by_column(_values),
    "odd_cells": _by_column(_odd_cell_rule),
    "missing_codes": _by_column(_codes),
    "visit_in_id": _visit,
    **dict.fromkeys(["fill_ids", "find_missing", "use_empty_rows"], _switch),
    **dict.fromkeys(["drop_duplicates", "first_row_only", "day_first"], _switch),
}

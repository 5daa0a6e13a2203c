"""A table together with the role of each column."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classifier.data import columns, patients
from classifier.data.cells import as_text
from classifier.data.classes import Classes, settle_classes
from classifier.data.columns import PREDICTIVE, Kind
from classifier.data.patients import Integers
from classifier.data.preparation import prepare_features
from classifier.data.profile import fingerprint
from classifier.data.roles import ODD_CELL_CHOICES, Roles, find_columns
from classifier.data.suggest import (
    MAX_CLASSES,
    suggest_label,
    suggest_patient_id,
)
from classifier.errors import InputError
from classifier.phrases import counted, quoted

AUTOMATIC: Any = object()


@dataclass(frozen=True, eq=False)
class Cohort:
    """Every array has one entry for each row of `table`.

    labels : the index into `classes.names`, or -1 for a row without a diagnosis
    groups : rows with the same code stay on one side of every split
    usable : the rows that may train or test: those with a diagnosis, less repeats set aside
    left_out : why each other column is no feature
    selected_from : the roles before features were selected by the training rows' diagnoses
    """

    table: pd.DataFrame
    roles: Roles
    classes: Classes
    features: pd.DataFrame
    labels: Integers
    groups: Integers
    usable: Integers
    left_out: dict[str, str]
    selected_from: Roles | None = None

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame,
        label: Any = None,
        positive: Any = None,
        patient_id: Any = AUTOMATIC,
        *,
        group: Any = None,
        features: Iterable[Any] | None = None,
        categorical: Iterable[Any] = (),
        zero_is_missing: Iterable[Any] = (),
        odd_cells: Mapping[str, str] | None = None,
        valid_ranges: Mapping[str, tuple[float, float]] | None = None,
        missing_codes: Mapping[str, tuple[float, ...]] | None = None,
        drop_duplicates: bool = False,
        first_row_only: bool = False,
        kinds: dict[str, Kind] | None = None,
    ) -> "Cohort":
        """Settle the roles. What is left out must be clear from the table; see docs/api.md.

        `kinds` spares working out `column_kinds(table)` again.
        """
        table = with_text_names(table)
        kinds = kinds or columns.column_kinds(table)
        label = _settle_label(table, kinds, label)
        classes = settle_classes(table[label], positive)
        if patient_id is AUTOMATIC:
            patient_id = suggest_patient_id(table, kinds, label)
        patient_id, group = (_optional(table, name) for name in (patient_id, group))
        taken = {group: "the grouping", patient_id: "the patient ID", label: "the diagnosis"}
        if label in (patient_id, group):
            raise InputError(f"{quoted([label])} is the diagnosis. Choose another ID or grouping.")
        chosen = _settle_features(table, kinds, features, taken)
        rules = dict(
            zip(find_columns(table, odd_cells or {}), (odd_cells or {}).values(), strict=True)
        )
        ranges = zip(
            find_columns(table, valid_ranges or {}), (valid_ranges or {}).values(), strict=True
        )
        roles = Roles(
            label,
            classes.members[1] if classes.two_groups else (),
            patient_id,
            group,
            chosen,
            _settle_categorical(table, kinds, chosen, find_columns(table, categorical), rules),
            find_columns(table, zero_is_missing),
            rules,
            {
                name: (float(np.nan_to_num(low)), float(np.nan_to_num(high)))
                for name, (low, high) in ranges
            },
            drop_duplicates,
            first_row_only,
            dict(missing_codes or {}),
        )
        unused = kinds.keys() - {*chosen, *taken}
        left_out = {
            name: "not chosen" if kind in PREDICTIVE else f"holds {kind}"
            for name, kind in kinds.items()
            if name in unused
        }
        return cls._build(table, roles, classes, left_out)

    @classmethod
    def _build(
        cls, table: pd.DataFrame, roles: Roles, classes: Classes, left_out: dict[str, str]
    ) -> "Cohort":
        features = prepare_features(table, roles).features
        labels = classes.encode(table[roles.label])
        codings = [
            patients.same_value(table[name]) for name in (roles.patient_id, roles.group) if name
        ]
        rows = patients.same_row(features)
        if patients.copies_are_no_accident(features, rows):
            codings.append(rows)
        usable = labels >= 0
        if roles.drop_duplicates:
            usable &= ~duplicated(rows, labels)
        if roles.first_row_only and roles.patient_id:
            usable[usable] = ~pd.Index(codings[0][usable]).duplicated()
        groups = patients.linked(len(table), codings)
        return cls(
            table, roles, classes, features, labels, groups, np.flatnonzero(usable), left_out
        )

    def narrowed(self, features: tuple[str, ...]) -> "Cohort":
        """The same rows and groups, with only features that were selected on the training rows."""
        categorical = tuple(name for name in self.roles.categorical if name in features)
        dropped = dict.fromkeys(
            self.features.columns.difference(list(features), sort=False), "not selected"
        )
        return replace(
            self,
            roles=replace(self.roles, features=features, categorical=categorical),
            features=self.features[list(features)],
            left_out=self.left_out | dropped,
            selected_from=self.roles,
        )

    @cached_property
    def ids(self) -> pd.Series:
        return patient_ids(self.table, self.roles.patient_id)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.table)

    def recognises(self, table: pd.DataFrame, features: pd.DataFrame, rows: Integers) -> Any:
        """Which rows of another, matched table are patients among `rows`, by ID or by values."""
        both = pd.concat([self.features, features], ignore_index=True)
        codes = patients.same_row(both.astype(dict.fromkeys(self.roles.categorical, "category")))
        codings = [codes] if patients.copies_are_no_accident(both, codes) else []
        name = self.roles.patient_id
        if (
            name
            and name in table
            and columns.column_kinds(self.table[[name]])[name] != Kind.ROW_NUMBER
        ):
            ids = pd.concat([as_text(self.table[name]), as_text(table[name])])
            codings.append(patients.same_value(ids))
        groups = patients.linked(len(both), codings)
        return np.isin(groups[len(self.table) :], groups[rows])

    def class_sizes(self) -> pd.Series:
        """The number of usable rows in each class."""
        sizes = np.bincount(self.labels[self.usable], minlength=len(self.classes.names))
        return pd.Series(sizes, list(self.classes.names))

    def describe(self) -> str:
        """The roles, in a sentence or three."""
        sizes, roles = self.class_sizes(), self.roles
        if self.classes.two_groups:
            groups = (
                f"{sizes.iloc[1]:,} of {sizes.sum():,} are {sizes.index[1]}, taken as the disease"
            )
        else:
            groups = f"its {len(sizes)} classes are kept apart, in {counted(sizes.sum(), 'row')}"
        sentences = [f"The diagnosis is in {quoted([roles.label])}: {groups}."]
        if roles.patient_id:
            sentences.append(f"Patients are identified by {quoted([roles.patient_id])}.")
        if n_unknown := int((self.labels < 0).sum()):
            sentences.append(
                f"No diagnosis is recorded in {counted(n_unknown, 'row')}: those are kept out of "
                "training and testing, and still classified."
            )
        if n_dropped := len(self.table) - n_unknown - len(self.usable):
            sentences.append(f"Set aside as repeats: {counted(n_dropped, 'row')}.")
        return " ".join(sentences)


def patient_ids(table: pd.DataFrame, column: str | None) -> pd.Series:
    """Each row's patient ID as text, or its number from 1 where there is none."""
    numbers = pd.Series(np.arange(1, len(table) + 1), table.index)
    if column not in table:
        return as_text(numbers)
    ids = as_text(table[column])
    return ids.fillna("row " + as_text(numbers[ids.isna()]))


def duplicated(rows: Integers, labels: Integers) -> Any:
    """Which rows repeat the features and the diagnosis of an earlier one."""
    return pd.Index(rows * (MAX_CLASSES + 1) + labels).duplicated()


def with_text_names(table: pd.DataFrame) -> pd.DataFrame:
    """The table with rows numbered from 0, and every column name a text of its own."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("The table must be a pandas DataFrame. Read the file with read_table.")
    names = pd.Index([str(name) for name in table.columns.tolist()])
    if names.has_duplicates:
        raise InputError(f"Two columns are named {quoted(names[names.duplicated()])}. Rename one.")
    if table.empty:
        raise InputError("The table has no patients. Add a row for each patient.")
    return table.set_axis(names, axis=1).reset_index(drop=True)


def _optional(table: pd.DataFrame, name: Any) -> str | None:
    return None if name is None else find_columns(table, [name])[0]


def _settle_label(table: pd.DataFrame, kinds: dict[str, Kind], label: Any) -> str:
    if label is not None:
        return find_columns(table, [label])[0]
    column, sure = suggest_label(table, kinds)
    if column is None or not sure:
        guess = f", perhaps {quoted([column])}" if column else ""
        raise InputError(f"It is not clear which column is the diagnosis. Name it as label{guess}.")
    return column


def _settle_features(
    table: pd.DataFrame,
    kinds: dict[str, Kind],
    features: Iterable[Any] | None,
    taken: dict[str | None, str],
) -> tuple[str, ...]:
    if features is None:
        chosen = tuple(
            name for name, kind in kinds.items() if kind in PREDICTIVE and name not in taken
        )
    else:
        chosen = tuple(dict.fromkeys(find_columns(table, features)))
    for name in taken.keys() & chosen:
        raise InputError(f"{quoted([name])} is {taken[name]}. Remove it from the features.")
    if not chosen:
        raise InputError(
            "No column is left to predict from. Choose or add at least one measurement."
        )
    return chosen


def _settle_categorical(
    table: pd.DataFrame,
    kinds: dict[str, Kind],
    features: tuple[str, ...],
    wanted: tuple[str, ...],
    rules: dict[str, str],
) -> tuple[str, ...]:
    if wrong := [rule for rule in rules.values() if rule not in ODD_CELL_CHOICES]:
        raise InputError(f"odd_cells holds {quoted(wrong)}. Give “number” or “missing”.")
    categorical = []
    for name in features:
        if name in wanted:
            categorical.append(name)
        elif kinds[name] in (Kind.NUMBER, Kind.EMPTY) or name in rules:
            continue
        elif kinds[name] == Kind.MIXED:
            _refuse_odd_cells(table[name])
        elif table[name].dtype.kind not in "biuf":
            categorical.append(name)
    return tuple(categorical)


def _refuse_odd_cells(column: pd.Series) -> None:
    if len(odd := columns.odd_cells(column)):
        raise InputError(
            f"Column {quoted([column.name])} holds numbers, but also {quoted(odd.unique())} "
            f"(first in patient row {odd.index[0] + 1:,}). Say in odd_cells whether such a cell "
            "counts as its “number” or as “missing”, or list the column as categorical."
        )

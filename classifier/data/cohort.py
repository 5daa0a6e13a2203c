"""A table together with the role of each column."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from classifier.data import columns, description, patients
from classifier.data.arrays import Floats, Integers
from classifier.data.cells import as_text
from classifier.data.classes import Classes
from classifier.data.columns import PREDICTIVE, Kind
from classifier.data.follow_up import CENSORED, FollowUp
from classifier.data.identity import person_keys
from classifier.data.matrix import FeatureMatrix
from classifier.data.population import Population
from classifier.data.preparation import prepare_features
from classifier.data.profile import fingerprint
from classifier.data.prognosis import screen
from classifier.data.roles import Roles
from classifier.data.suggest import MAX_CLASSES
from classifier.data.words import Words, given_words, renamed
from classifier.errors import InputError
from classifier.phrases import counted, quoted

AUTOMATIC: Any = object()
_WORDING = ("names", "units", "value_names")


@dataclass(frozen=True, eq=False)
class Cohort:
    """A table of patients, with its diagnosis, its features and the rows that can be used.

    Make one with `from_table`. Every array but `usable` has an entry for each row of `table`.

    labels : the index into `classes.names`, or -1 for a row without a diagnosis
    patients : a code for the person, which is the row's own where there is no ID
    groups : rows with the same code stay on one side of every split
    usable : the positions of the rows that may train or test
    set_aside : why the other rows may not, with their number, in the order of the reasons' use
    left_out : why each other column is no feature
    leaks : why a column would flatter the models, whether it is left out or `overruled`
    follow_up : with a horizon, the times and events. Label 0 then includes the censored.
    candidates : the cohort before features were selected by the training rows' diagnoses
    by_fewest : whether they were selected by `fewest_features`, which a fold can do afresh
    words : the user's own names, which the other fields already use; see `as_filed`
    """

    table: pd.DataFrame
    roles: Roles
    classes: Classes
    features: pd.DataFrame
    labels: Integers
    patients: Integers
    groups: Integers
    usable: Integers
    set_aside: dict[str, int]
    left_out: dict[str, str]
    leaks: dict[str, str]
    follow_up: FollowUp | None = None
    candidates: "Cohort | None" = None
    by_fewest: bool = False
    words: Words = field(default_factory=Words)
    _as_filed: "Cohort | None" = None

    @classmethod
    def from_table(
        cls,
        table: pd.DataFrame,
        label: Any = None,
        positive: Any = None,
        patient_id: Any = AUTOMATIC,
        **choices: Any,
    ) -> "Cohort":
        """The cohort of a table. What the table does not settle raises an InputError.

        label : the diagnosis column
        positive : the class or classes that are the disease; without it, over two stay apart
        patient_id : the column that identifies the person, or None if there is none
        choices : `features`, `leave_out`, `no_diagnosis`, `include`, `group`, `categorical`,
            `missing_codes`, `time`, `horizon` and the others of docs/columns.md

        Example: `Cohort.from_table(table, "biopsy", "malignant", include={"stage": ["I", "II"]})`
        """
        from classifier.data.arguments import (
            settle_arguments,  # which makes cohorts in turn
        )

        if patient_id is not AUTOMATIC:
            choices["patient_id"] = patient_id
        table = with_text_names(table)
        words = given_words(table, *(choices.pop(part, None) for part in _WORDING))
        return settle_arguments(table, label, positive, choices).in_words(words)

    @classmethod
    def from_roles(cls, table: pd.DataFrame, roles: Roles) -> "Cohort":
        """The very cohort that had these roles, from the same table. Nothing is guessed."""
        table = with_text_names(table)
        kinds, population = columns.column_kinds(table), Population.of(table, roles)
        return cls.assemble(
            table, kinds, roles, population, screen(table, kinds, roles, population)
        )

    @classmethod
    def assemble(
        cls,
        table: pd.DataFrame,
        kinds: dict[str, Kind],
        roles: Roles,
        population: Population,
        leaks: dict[str, str],
    ) -> "Cohort":
        """The last step of `from_roles`, for a caller that has taken the others."""
        features = prepare_features(table, roles).features
        usable, set_aside = population.eligible.copy(), dict(population.set_aside)

        def drop(reason: str, unwanted: Any) -> None:
            if count := int((usable & unwanted).sum()):
                set_aside[reason] = count
                usable[unwanted] = False

        rows = patients.same_row(features)
        codings = [population.patients]
        if roles.group:
            codings.append(patients.same_value(table[roles.group]))
        if not roles.use_empty_rows:
            drop("no feature is recorded", empty_rows(features))
            codings.append(patients.copies(features, rows))
        elif patients.copies_are_no_accident(features, rows):
            codings.append(rows)
        if roles.drop_duplicates:
            labels = np.where(usable, population.labels, -1)
            alike = with_same_time(rows, population.follow_up)
            drop("an earlier row is duplicated", duplicated(alike, labels))
        if roles.first_row_only:
            people = pd.Index(np.where(usable, population.patients, -1))
            drop("the patient is a repeat", people.duplicated())
        if not usable.any():
            raise InputError("No patient with a diagnosis has any feature. Choose other features.")
        taken = {*roles.features, roles.label, roles.patient_id, roles.group}
        left_out = {
            name: leaks.get(name, "not chosen" if kind in PREDICTIVE else f"holds {kind}")
            for name, kind in kinds.items()
            if name not in taken
        }
        if roles.current_test in left_out:
            left_out[roles.current_test] = "today's test"
        if roles.horizon:
            left_out |= dict.fromkeys(roles.horizon.columns, "the follow-up")
        return cls(
            table,
            roles,
            population.classes,
            features,
            population.labels,
            population.patients,
            patients.linked(len(table), codings),
            np.flatnonzero(usable),
            set_aside,
            left_out,
            leaks,
            population.follow_up,
        )

    def __repr__(self) -> str:
        return (
            f"<Cohort: {len(self.usable):,} of {counted(len(self.table), 'row')}, "
            f"{counted(len(self.roles.features), 'feature')}, "
            f"{len(self.classes.names)} classes of {self.roles.label!r}>"
        )

    @property
    def overruled(self) -> dict[str, str]:
        """The features that would have been left out as leaks, each with the reason."""
        return {name: why for name, why in self.leaks.items() if name in self.features}

    @property
    def as_filed(self) -> "Cohort":
        """The cohort with all its features, under the file's own names and codes."""
        return self._as_filed or self

    @cached_property
    def matrix(self) -> FeatureMatrix:
        """`features`, as the models take them."""
        return FeatureMatrix.of(self.features)

    @cached_property
    def units(self) -> dict[str, str]:
        """By column."""
        return self.words.units_by_name()

    def in_words(self, words: Words) -> "Cohort":
        """The same patients, roles and groups, under the user's own names."""
        if not (words := words.about(self.table)):
            return self
        filed, word = self.roles, partial(words.word, self.roles.label)
        coded = {*filed.categorical, *words.values}
        scale, test = filed.current_scale, str(filed.current_test)
        if scale and not scale.results and test in words.values:
            raise InputError(
                f"{quoted([test])} is today's test, and a score. Leave its numbers unnamed."
            )
        roles = replace(
            filed,
            positive=tuple(map(word, filed.positive)),
            no_diagnosis=tuple(map(word, filed.no_diagnosis)),
            include={n: tuple(words.word(n, v) for v in each) for n, each in filed.include.items()},
            categorical=tuple(name for name in filed.features if name in coded),
            current_scale=scale
            and replace(scale, results=tuple(words.word(test, v) for v in scale.results)),
            horizon=filed.horizon
            and replace(filed.horizon, censored=tuple(map(word, filed.horizon.censored))),
        )
        table, roles = words.on_table(self.table), renamed(roles, words.names)
        features = self.features.rename(columns=dict(words.names))
        if not words.values.keys().isdisjoint(filed.features):
            features = prepare_features(table, roles).features
        members = tuple(tuple(map(word, values)) for values in self.classes.members)
        classes = Classes(members, tuple(map(word, self.classes.set_aside)))
        return replace(
            self,
            table=table,
            roles=roles,
            classes=classes.by_horizon(roles.label, roles.horizon.text)
            if roles.horizon
            else classes,
            features=features,
            left_out={words.name(name): why for name, why in self.left_out.items()},
            leaks={words.name(name): why for name, why in self.leaks.items()},
            words=words,
            _as_filed=self,
        )

    @property
    def current_test(self) -> str | None:
        """The column of the test or score that is used today."""
        return self.roles.current_test

    def current_scores(self) -> Floats:
        """Today's test for each row: higher for the disease, and NaN where it is unknown."""
        return self.roles.current_scores(self.table)

    def current_calls(self) -> Integers | None:
        """If today's test says yes or no: 1, 0, or -1 where it is unknown."""
        return self.roles.current_calls(self.table)

    def narrowed(self, features: tuple[str, ...], by_fewest: bool = False) -> "Cohort":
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
            candidates=self,
            by_fewest=by_fewest,
            _as_filed=self.as_filed,
        )

    @property
    def unnarrowed(self) -> "Cohort":
        """The cohort with all candidate features."""
        return self.candidates or self

    @cached_property
    def ids(self) -> pd.Series:
        """Each row's ID as it was typed, or as the row above gives it."""
        name = self.roles.patient_id
        return patient_ids(self.table[[name]].ffill() if self.roles.fill_ids else self.table, name)

    @cached_property
    def fingerprint(self) -> str:
        return self._as_filed.fingerprint if self._as_filed else fingerprint(self.table)

    def recognises(self, table: pd.DataFrame, features: pd.DataFrame, rows: Integers) -> Any:
        """Which rows of another, matched table are patients among `rows`, by ID or by values."""
        both = pd.concat([self.features, features], ignore_index=True)
        codes = patients.same_row(both.astype(dict.fromkeys(self.roles.categorical, "category")))
        codings = [patients.copies(both, codes)]
        name = self.roles.patient_id
        if (
            name
            and name in table
            and columns.column_kinds(self.table[[name]])[name] != Kind.ROW_NUMBER
        ):
            ids = pd.concat([person_keys(each, self.roles) for each in (self.table, table)])
            codings.append(patients.same_value(ids))
        groups = patients.linked(len(both), codings)
        return np.isin(groups[len(self.table) :], groups[rows])

    @property
    def states(self) -> Integers:
        """`labels`, but with the censored apart: the index into `state_names`."""
        return self.follow_up.states if self.follow_up else self.labels

    @property
    def state_names(self) -> tuple[str, ...]:
        """The classes, and then the censored if there are any."""
        if self.follow_up and (self.states[self.usable] == CENSORED).any():
            return (*self.classes.names, f"censored before {self.follow_up.text}")
        return self.classes.names

    def class_sizes(self) -> pd.Series:
        """The number of usable rows in each class. The censored are counted apart, last."""
        names = list(self.state_names)
        return pd.Series(np.bincount(self.states[self.usable], minlength=len(names)), names)

    def describe(self) -> str:
        """The roles, in a sentence or three."""
        return description.describe(self)


def empty_rows(features: pd.DataFrame) -> Any:
    """Which rows of prepared features hold no value at all."""
    empty = features.iloc[:, 0].isna().to_numpy().copy()
    empty[empty] = features[empty].isna().to_numpy().all(axis=1)
    return empty


def patient_ids(table: pd.DataFrame, column: str | None) -> pd.Series:
    """Each row's patient ID as text, or its number from 1 where there is none."""
    numbers = pd.Series(np.arange(1, len(table) + 1), table.index)
    if column not in table:
        return as_text(numbers)
    ids = as_text(table[column])
    return ids.fillna("row " + as_text(numbers[ids.isna()]))


def with_same_time(rows: Integers, follow_up: FollowUp | None) -> Integers:
    """Codes of like rows, which part again where the follow-up differs."""
    if follow_up is None:
        return rows
    return patients.same_row(pd.DataFrame({"row": rows, "time": follow_up.times}))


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

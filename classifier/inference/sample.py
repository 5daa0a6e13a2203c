"""The rows and features of a cohort that one analysis uses, as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.data.arrays import Floats, Integers
from classifier.data.cohort import Cohort
from classifier.data.current import CurrentScale
from classifier.data.roles import find_columns
from classifier.errors import InputError
from classifier.phrases import quoted

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Sample:
    """Some features of some rows.

    values : (features, rows), with NaN for a gap and a category as its place in `categories`
    rows : the positions in the cohort
    patients : a code from 0, which rows share if they are not independent
    """

    names: tuple[str, ...]
    values: Floats
    categories: dict[str, tuple[str, ...]]
    rows: Integers
    patients: Integers

    @classmethod
    def of(
        cls, cohort: Cohort, features: Iterable[Any] | None = None, rows: Integers | None = None
    ) -> "Sample":
        """By default, all features of all usable rows. Today's test may be named among them."""
        names = find_features(cohort, features)
        rows = cohort.usable if rows is None else rows
        table, worded = cohort.features, list(cohort.roles.categorical)
        if cohort.current_test in names and cohort.current_test not in table:
            today = _todays_results(cohort)
            table = pd.concat([table, today], axis=1)
            if today.dtype == "category":
                worded.append(str(today.name))
        table = table if features is None else table[list(names)]
        categorical = table.columns.isin(worded)
        values, categories = np.empty((len(names), len(rows))), {}
        values[~categorical] = table.loc[:, ~categorical].to_numpy(float).T.take(rows, axis=1)
        for place in np.flatnonzero(categorical).tolist():
            column = table.iloc[:, place].cat
            codes = column.codes.to_numpy()[rows]
            values[place] = np.where(codes < 0, np.nan, codes)
            categories[names[place]] = tuple(map(str, column.categories))
        return cls(names, values, categories, rows, renumbered(cohort.groups[rows]))

    def only_rows(self, kept: Mask) -> "Sample":
        if kept.all():
            return self
        values, patients = self.values.compress(kept, axis=1), renumbered(self.patients[kept])
        return replace(self, values=values, rows=self.rows[kept], patients=patients)

    def only_features(self, places: Iterable[int]) -> "Sample":
        places = list(places)
        names = tuple(self.names[place] for place in places)
        return replace(self, names=names, values=self.values[places])

    @cached_property
    def gaps(self) -> Mask:
        return np.isnan(self.values)

    @property
    def complete(self) -> Mask:
        """The rows without a gap."""
        return np.logical_not(self.gaps.any(axis=0))

    @cached_property
    def n_patients(self) -> int:
        return int(self.patients.max(initial=-1)) + 1

    @property
    def clustered(self) -> bool:
        return self.n_patients < len(self.rows)

    def count_patients(self, rows: Mask) -> int:
        return int(np.count_nonzero(np.bincount(self.patients[rows])))


def _todays_results(cohort: Cohort) -> pd.Series:
    """Today's test in its own words or numbers, so that a cutoff reads as the user knows it."""
    scale, scores = cohort.roles.current_scale or CurrentScale(), cohort.current_scores()
    results: Any = scale.sign * scores
    if scale.results:
        codes = np.nan_to_num(scores, nan=-1).astype(np.intp)
        results = pd.Categorical.from_codes(codes, pd.Index(scale.results))
    return pd.Series(results, cohort.features.index, name=cohort.current_test)


def renumbered(codes: Integers) -> Integers:
    """The same grouping, by codes from 0 with none skipped."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def sum_by_patient(values: Floats, patients: Integers) -> Floats:
    """From (anything, rows) to (anything, patients)."""
    return np.array([np.bincount(patients, row) for row in values])


def find_features(cohort: Cohort, wanted: Iterable[Any] | None) -> tuple[str, ...]:
    """Features by name, each once. One name may stand for a list of it."""
    if wanted is None:
        return tuple(cohort.features.columns.tolist())
    return tuple(dict.fromkeys(find_each(cohort, [wanted] if isinstance(wanted, str) else wanted)))


def find_each(cohort: Cohort, wanted: Iterable[Any]) -> tuple[str, ...]:
    """The feature that each name stands for."""
    names = find_columns(cohort.table, wanted)
    for name in names:
        if name not in cohort.features and name != cohort.current_test:
            reason = f" ({cohort.left_out[name]})" if name in cohort.left_out else ""
            raise InputError(
                f"Column {quoted([name])} is not among the features{reason}. Make it one, or "
                f"choose from {quoted(cohort.features.columns, 12)}."
            )
    return names


def refuse_selected(cohort: Cohort) -> None:
    if cohort.candidates:
        raise InputError(
            "These features were selected by the same patients' diagnoses, so this analysis "
            "would flatter them. Go back to all features."
        )


def require_share(value: Any, name: str, up_to_one: bool = False) -> None:
    if not (
        isinstance(value, int | float | np.number) and (0 < value < 1 or value == up_to_one == 1)
    ):
        raise InputError(f"The {name} is {value!r}. Give a share between 0 and 1, such as 0.9.")


def unit_of(cohort: Cohort) -> str:
    """What rows that are not independent have in common."""
    return "group" if cohort.roles.group else "patient"

"""Named checks of a cohort, each with its finding and a remedy."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from classifier.data import patients
from classifier.data.arrays import Integers
from classifier.data.cells import numeric_columns
from classifier.data.cohort import Cohort, duplicated, with_same_time
from classifier.data.columns import Kind, column_kinds
from classifier.data.profile import centiles
from classifier.data.split import patients_by_class
from classifier.phrases import counted, listed, number_text, quoted

PASSED, FINDING, NOT_APPLICABLE = "Passed", "Look at this", "Does not apply"
NOT_CHECKED = "Not checked"
SAMPLE_CELLS = 600_000
GIVEAWAY_AUC = 0.95
CASES_PER_TERM = 10


class Remedy(NamedTuple):
    """A button's label, and what it adds to a field of the column choices."""

    label: str
    field: str
    value: Any


class Result(NamedTuple):
    """`example` points at single patients, so it is for the page and never for the report."""

    status: str
    sentence: str
    remedy: Remedy | None = None
    example: str = ""


def run_checks(cohort: Cohort, rows: Integers) -> dict[str, Result]:
    """By the check's name. Whatever could shape a model is judged on `rows`, never on test rows."""
    checks = _Checks(cohort, rows)
    named: dict[str, Callable[[], Result]] = {
        "Repeated patients": checks.repeated_patients,
        "Duplicate rows": checks.duplicate_rows,
        "Constant columns": checks.constant_columns,
        "Mostly missing columns": checks.mostly_missing,
        "Extreme values": checks.extreme_values,
        "Zeros that may mean missing": checks.suspicious_zeros,
        "One feature gives the diagnosis": checks.giveaways,
        "Too few cases": checks.few_cases,
    }
    return {name: check() for name, check in named.items()}


def count_terms(cohort: Cohort) -> int:
    """A regression's parameters: one for a number, and one for each category but the first."""
    extra = sum(len(cohort.features[name].cat.categories) - 2 for name in cohort.roles.categorical)
    return max(len(cohort.roles.features) + extra, 1)


class _Checks:
    def __init__(self, cohort: Cohort, rows: Integers) -> None:
        self.cohort, self.rows, self.features = cohort, rows, cohort.features.take(rows)
        numeric = numeric_columns(self.features)
        self.numeric_names = self.features.columns[numeric]
        self.values = self.features.iloc[:, numeric].to_numpy(float)
        self.step = len(rows) // max(SAMPLE_CELLS // self.features.shape[1], 2000) + 1

    @cached_property
    def extremes(self) -> tuple[np.ndarray, np.ndarray]:
        return np.fmin.reduce(self.values), np.fmax.reduce(self.values)

    def repeated_patients(self) -> Result:
        name = self.cohort.roles.patient_id
        if name is None:
            return Result(NOT_CHECKED, "There is no patient ID, so each row counts as one patient.")
        cohort = self.cohort
        sizes = np.bincount(cohort.patients[cohort.usable])
        if sizes.max() == 1:
            if gaps := int(cohort.table[name].isna().to_numpy()[cohort.usable].sum()):
                sentence = f"No ID occurs twice, but it is missing in {counted(gaps, 'row')}."
                return Result(NOT_CHECKED, sentence)
            if column_kinds(cohort.table[[name]])[name] == Kind.ROW_NUMBER:
                sentence = f"{quoted([name])} only numbers the rows, so each counts as one patient."
                return Result(NOT_CHECKED, sentence)
            if cohort.roles.first_row_only:
                return Result(PASSED, "Only each patient's first row is used.")
            return Result(PASSED, "No patient ID occurs twice.")
        return Result(
            FINDING,
            f"{counted((sizes > 1).sum(), 'patient')} with several rows, "
            f"{sizes[sizes > 1].sum():,} rows in all. A patient's rows stay on one side of every "
            "split, but weigh more.",
            Remedy("Keep each patient's first row", "first_row_only", True),
        )

    def duplicate_rows(self) -> Result:
        usable = self.cohort.usable
        alike = with_same_time(patients.same_row(self.cohort.features), self.cohort.follow_up)
        copies = duplicated(alike[usable], self.cohort.labels[usable])
        if not copies.any():
            return Result(PASSED, "No row repeats another's features and diagnosis.")
        return Result(
            FINDING,
            f"{counted(copies.sum(), 'row')} with the same features and diagnosis as an earlier "
            "one. With coarse features that can be chance.",
            Remedy("Set the duplicates aside", "drop_duplicates", True),
            f"The first is patient row {usable[copies.argmax()] + 1:,}.",
        )

    def constant_columns(self) -> Result:
        least, greatest = self.extremes
        names = self.numeric_names[~(least < greatest)].tolist()
        names += [
            name for name in self.cohort.roles.categorical if self.features[name].nunique() <= 1
        ]
        return _leave_out(
            names, "Every feature varies.", "The same in every training row, and so of no use: {}."
        )

    def mostly_missing(self) -> Result:
        names = self.features.columns[self.features.isna().to_numpy().mean(axis=0) > 0.5].tolist()
        return _leave_out(
            names,
            "Every feature is known for most patients.",
            "Missing for more than half of the patients: {}.",
        )

    def extreme_values(self) -> Result:
        if not len(self.numeric_names):
            return Result(NOT_APPLICABLE, "No feature is a number.")
        low, high = centiles(self.values[:: self.step], [0.05, 0.95])
        low, high, (least, greatest) = (
            low - 8 * (high - low),
            high + 8 * (high - low),
            self.extremes,
        )
        found = np.flatnonzero((high > low) & ((least < low) | (greatest > high))).tolist()
        if not len(found):
            # A column that nearly always has one value has no spread to measure by.
            unjudged = self.numeric_names[(high == low) & (greatest - least > 1)]
            if len(unjudged) == len(self.numeric_names):
                return Result(NOT_CHECKED, "The numbers vary too little to tell what is extreme.")
            but = f" Too uniform to judge: {quoted(unjudged)}." if len(unjudged) else ""
            return Result(PASSED, f"No value lies far beyond the rest of its column.{but}")
        worst = np.where(greatest > high, greatest, least)
        examples = [
            f"{number_text(worst[at])} in {quoted([self.numeric_names[at]])}" for at in found[:4]
        ]
        ranges = {self.numeric_names[at]: (float(low[at]), float(high[at])) for at in found}
        return Result(
            FINDING,
            f"Values far beyond the rest, perhaps typing errors, in {quoted(ranges)}.",
            Remedy("Treat such values as missing", "valid_ranges", ranges),
            f"For example {listed(examples)}.",
        )

    def suspicious_zeros(self) -> Result:
        if not len(self.numeric_names):
            return Result(NOT_APPLICABLE, "No feature is a number.")
        names = []
        for column in np.flatnonzero(self.extremes[0] == 0).tolist():
            others = np.sort(self.values[:: self.step, column])
            others = others[others > 0]
            if len(np.unique(others)) > 20 and others[0] > 0.3 * (
                others[-len(others) // 20] - others[0]
            ):
                names.append(self.numeric_names[column])
        if not names:
            return Result(PASSED, "No finely measured column has zeros far below its other values.")
        sentence = (
            "Zeros far below all other values, as if they stood for “not measured”: "
            f"{quoted(names)}."
        )
        return Result(
            FINDING,
            sentence,
            Remedy("Treat these zeros as missing", "zero_is_missing", tuple(names)),
        )

    def giveaways(self) -> Result:
        if overruled := self.cohort.overruled:
            finding = "Used although it looks like a consequence of the diagnosis: {}."
            return _leave_out(list(overruled), "", finding)
        labels = self.cohort.states[self.rows]
        classes = range(len(self.cohort.classes.names))
        most = len(labels) // self.step // len(classes) + 100
        by_class = [np.flatnonzero(labels == label) for label in classes]
        rows = np.concatenate([each[:: len(each) // most + 1] for each in by_class])
        sample, labels = self.features.take(rows), labels[rows]
        targets = classes[1:] if self.cohort.classes.two_groups else classes
        aucs = _single_aucs(sample, self.cohort.roles.categorical, [labels == at for at in targets])
        order = np.argsort(-aucs, kind="stable")[: (aucs >= GIVEAWAY_AUC).sum()]
        return _leave_out(
            sample.columns[order].tolist(),
            f"No single feature reaches an AUC of {GIVEAWAY_AUC}, by its values or by its gaps.",
            f"Alone enough for an AUC of {GIVEAWAY_AUC} or more: {{}}. That is fine for what is "
            "known before the diagnosis, and misleading for what follows from it.",
        )

    def few_cases(self) -> Result:
        sizes, terms = patients_by_class(self.cohort, self.rows), count_terms(self.cohort)
        facts = (
            f"The smallest class, {quoted([self.cohort.classes.names[sizes.argmin()]])}, has "
            f"{counted(sizes.min(), 'patient')} outside the test rows, for "
            f"{counted(terms, 'weight')} to learn."
        )
        if sizes.min() >= CASES_PER_TERM * terms:
            return Result(PASSED, facts)
        return Result(
            FINDING,
            f"{facts} With fewer than {CASES_PER_TERM} for each, other patients could well give "
            "another model. More patients help, as do fewer features chosen by clinical knowledge.",
        )


def _single_aucs(
    features: pd.DataFrame, categorical: tuple[str, ...], targets: list[np.ndarray]
) -> np.ndarray:
    """Each feature's best AUC for any target, by its known values or by being known."""
    numeric, known = numeric_columns(features), features.notna().to_numpy()
    ranks, best = np.zeros(features.shape), np.zeros(features.shape[1])
    ranks[:, numeric] = features.iloc[:, numeric].rank().to_numpy()
    half = np.arange(len(features)) % 2
    for target in targets:
        for name in categorical:
            codes = features[name].cat.codes.to_numpy().astype(np.intp) + 1
            cases, sizes = np.zeros((2, 2, codes.max() + 1))
            np.add.at(cases, (half, codes), target)
            np.add.at(sizes, (half, codes), 1)
            # Judged by the other half of the rows, since many small categories fit anything.
            rates = (cases[1 - half, codes] + target.mean()) / (sizes[1 - half, codes] + 1)
            ranks[:, features.columns.get_loc(name)] = pd.Series(rates).where(codes > 0).rank()
        ill, well = known[target].sum(axis=0), known[~target].sum(axis=0)
        wins = np.nansum(ranks[target], axis=0) - ill * (ill + 1) / 2
        enough = np.minimum(ill, well) >= min(5, target.sum(), (~target).sum())
        by_value = np.abs(wins / (ill * well).clip(min=1) - 0.5) * enough
        by_gap = np.abs(ill / target.sum() - well / (~target).sum()) / 2
        best = np.maximum(best, 0.5 + np.maximum(by_value, by_gap))
    return best


def _leave_out(names: list[str], if_none: str, finding: str) -> Result:
    if not names:
        return Result(PASSED, if_none)
    label = "Leave it out" if len(names) == 1 else f"Leave these {len(names):,} out"
    return Result(FINDING, finding.format(quoted(names)), Remedy(label, "leave_out", tuple(names)))

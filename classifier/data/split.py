"""Dividing patients, never rows, between training, validation and test."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from classifier.data.arrays import Integers
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.phrases import counted, quoted

INNER_FOLDS = 3
SET_ASIDE = 1 / 9  # what 8:1:1 gives to validation, of the rows that are not for testing


@dataclass(frozen=True)
class SplitPlan:
    """How to divide the patients: in stratified shares, or in the table's order.

    validation, test : the shares of patients that validate and test
    seed : a whole number from 0; the same seed gives the same split and the same models
    first_rows : so many rows train, and the rest test
    test_file : the rest came as a file of their own, and so may all be of one class

    Example: `SplitPlan(test=0.2, seed=1)`
    """

    validation: float = 0.1
    test: float = 0.1
    seed: int = 0
    first_rows: int | None = None
    test_file: bool = False

    def __post_init__(self) -> None:
        for name in ("validation", "test"):
            if not isinstance(share := getattr(self, name), Real):
                raise InputError(f"{name} is {quoted([share])}. Give a share, such as 0.1.")
            object.__setattr__(self, name, float(share))
        for name in ("seed",) if self.first_rows is None else ("seed", "first_rows"):
            value: Any = getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) < 2**32 and value % 1 == 0):
                raise InputError(
                    f"{name} is {quoted([value])}. Give a whole number from 0 to {2**32 - 1:,}."
                )
            object.__setattr__(self, name, int(float(value)))


@dataclass(frozen=True, eq=False)
class Split:
    """Row positions in the cohort.

    `train` and `validation` never overlap. `learning` is what a model that needs no validation
    rows trains on: `train`, and also `validation` where that was only set aside from it.
    `moved` counts the rows that joined the training rows to stay with their patient.
    """

    train: Integers
    validation: Integers
    test: Integers
    learning: Integers
    moved: int = 0

    def __repr__(self) -> str:
        sizes = (f"{len(getattr(self, part)):,} {part}" for part in ("train", "validation", "test"))
        return f"<Split: {', '.join(sizes)} rows>"

    @property
    def set_aside(self) -> bool:
        """Whether the validation rows are training rows to the models that need none."""
        return len(self.learning) > len(self.train)

    @property
    def before_test(self) -> Integers:
        """All rows that choices may rest on."""
        return np.union1d(self.train, self.validation)

    def part_of(self, row: int) -> str | None:
        """Gives "training", "validation" or "test"; None for a row that is in no part."""
        parts = {"training": self.learning, "validation": self.validation, "test": self.test}
        return next((name for name, rows in parts.items() if row in rows), None)

    def describe(self) -> str:
        train, validation, test = (
            f"{len(rows):,}" for rows in (self.learning, self.validation, self.test)
        )
        if not self.set_aside:
            return (
                f"{train} rows train the models, {validation} validate them and {test} test them."
            )
        moved = (
            f" {counted(self.moved, 'later row')} joined the training rows, to stay with the same "
            "patient."
            if self.moved
            else ""
        )
        return (
            f"{train} rows train the models and {test} test them. Logistic regression sets "
            f"{validation} of the training rows aside for validation." + moved
        )


def make_split(cohort: Cohort, plan: SplitPlan) -> Split:
    """Carry out the plan. Every class is among the training rows."""
    if plan.first_rows is not None:
        return _split_in_order(cohort, plan.first_rows, plan)
    if not (plan.validation > 0 and plan.test > 0 and plan.validation + plan.test < 1):
        raise InputError("The validation and test shares must be above 0 and leave rows to train.")
    require_patients(cohort, cohort.usable, 3, "one each to train, validate and test")
    test, validation, train = _share_out(
        cohort, cohort.usable, [plan.test, plan.validation], plan.seed
    )
    for rows in (train, validation, test):
        _require_all_classes(cohort, rows)
    if not np.ptp(cohort.groups[train]):
        raise InputError(
            "Keeping each patient or group together leaves only one to train on, so the risks "
            "could not be checked on another. Choose a finer grouping or smaller validation and "
            "test shares, or use one group as a separate test file."
        )
    return Split(train, validation, test, train)


def with_validation_set_aside(
    cohort: Cohort, learning: Integers, test: Integers, seed: int, moved: int = 0
) -> Split:
    """A split in which all of `learning` trains the models that need no validation rows."""
    validation, train = _share_out(cohort, learning, [SET_ASIDE], seed)
    _require_all_classes(cohort, train)
    return Split(train, validation, test, learning, moved)


def make_folds(
    cohort: Cohort, rows: Integers, count: int, seed: int
) -> list[tuple[Integers, Integers]]:
    """Stratified folds of whole patients, as (training rows, held-out rows)."""
    order, _, patient_of_row = _shuffle_patients(cohort, rows, seed)
    fold_of_patient = np.empty(len(order), np.intp)
    fold_of_patient[order] = np.arange(len(order)) % count
    folds = fold_of_patient[patient_of_row]
    return [(rows[folds != fold], rows[folds == fold]) for fold in range(min(count, len(order)))]


def sample_patients(cohort: Cohort, rows: Integers, share: float, seed: int) -> Integers:
    """The rows of a stratified share of the patients."""
    return rows if share >= 1 else _share_out(cohort, rows, [share], seed)[0]


def patients_by_class(cohort: Cohort, rows: Integers) -> Integers:
    """How many different patients each class has among `rows`."""
    n_classes = len(cohort.classes.names)
    present = np.zeros((len(cohort.groups), n_classes + 1), bool)  # the censored are in none
    present[cohort.groups[rows], cohort.states[rows]] = True
    return present.sum(axis=0)[:n_classes]


def require_patients(cohort: Cohort, rows: Integers, least: int, purpose: str) -> None:
    """Refuse a class with too few patients among `rows`."""
    sizes = patients_by_class(cohort, rows)
    if sizes.min() < least:
        unit = "group" if cohort.roles.group else "patient"
        raise InputError(
            f"Class {quoted([cohort.classes.names[sizes.argmin()]])} of "
            f"{quoted([cohort.roles.label])} has only {counted(sizes.min(), unit)}, too few to "
            f"split: it needs at least {least}, {purpose}. Add patients, merge it with another "
            "class, or correct it if it is a typing error."
        )


def _split_in_order(cohort: Cohort, first_rows: int, plan: SplitPlan) -> Split:
    rows = cohort.usable
    early = rows < first_rows
    trains = np.isin(cohort.groups[rows], cohort.groups[rows[early]])
    if early.all() or not early.any():
        raise InputError(
            f"Training on the first {counted(first_rows, 'row')} leaves no diagnosed patient to "
            f"{'test' if early.any() else 'train'} on. Choose a number from 1 to {rows[-1]:,}."
        )
    if trains.all():
        raise InputError(
            "Every test patient is also among the training rows, so no honest test is possible. "
            "If the IDs merely number the rows of each file, set the patient ID to none."
        )
    sizes = patients_by_class(cohort, rows[trains])
    if sizes.min() < 2:
        raise InputError(
            f"The first {counted(first_rows, 'row')} hold {counted(sizes.min(), 'patient')} of "
            f"class {quoted([cohort.classes.names[sizes.argmin()]])}, too few to learn from. "
            "Train on more rows, or split at random."
        )
    tested = np.flatnonzero(patients_by_class(cohort, rows[~trains]))
    if cohort.follow_up and len(tested) < 2 and not plan.test_file:
        raise InputError(
            f"After the first {counted(first_rows, 'row')} there are "
            f"{cohort.follow_up.tally(rows[~trains])} at {cohort.follow_up.text}. A test needs "
            "both of the first two. Split at random, train on fewer rows, or choose a shorter time."
        )
    if len(tested) == 1 and not plan.test_file:
        raise InputError(
            f"After the first {counted(first_rows, 'row')}, every patient is "
            f"{quoted([cohort.classes.names[tested[0]]])}, so a test could not show whether the "
            "classes are told apart. The table may be sorted by diagnosis. Split at random, or "
            "train on fewer rows."
        )
    moved = int((trains & ~early).sum())
    return with_validation_set_aside(cohort, rows[trains], rows[~trains], plan.seed, moved)


def _shuffle_patients(
    cohort: Cohort, rows: Integers, seed: int
) -> tuple[Integers, Integers, Integers]:
    """Patients in random order within strata, the strata's sizes, and each row's patient.

    A patient's stratum is the rarest class among their rows. The censored are one of their own.
    """
    groups, labels = cohort.groups[rows], cohort.states[rows]
    patient_of_row = (np.cumsum(np.bincount(groups) > 0) - 1)[groups]
    rarity = np.bincount(labels).argsort(kind="stable").argsort()
    strata = np.full(patient_of_row.max() + 1, len(rarity))
    np.minimum.at(strata, patient_of_row, rarity[labels])
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    order = shuffled[strata[shuffled].astype(np.uint8).argsort(kind="stable")]
    return order, np.bincount(strata), patient_of_row


def _share_out(cohort: Cohort, rows: Integers, shares: list[float], seed: int) -> list[Integers]:
    """The rows for each share, then the rest. The rest keeps a patient of every stratum."""
    order, sizes, patient_of_row = _shuffle_patients(cohort, rows, seed)
    parts = np.full(len(order), len(shares))
    for start, size in zip(np.cumsum(sizes) - sizes, sizes, strict=True):
        end = start + size
        for part, share in enumerate(shares):
            taken = max(min(max(round(share * size), 1), end - start - len(shares) + part), 0)
            parts[order[start : start + taken]] = part
            start += taken
    return [rows[parts[patient_of_row] == part] for part in range(len(shares) + 1)]


def _require_all_classes(cohort: Cohort, rows: Integers) -> None:
    n_classes = len(cohort.classes.names)
    sizes = np.bincount(cohort.states[rows], minlength=n_classes)[:n_classes]
    if not sizes.all():
        raise InputError(
            f"Keeping each patient or group together leaves part of the split without class "
            f"{quoted([cohort.classes.names[sizes.argmin()]])}. Choose another seed or a finer "
            "grouping."
        )

"""Repeated cross-validation, with everything that learns refitted inside each fold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from classifier.compute import Progress, map_watched, thread_count, unwatched
from classifier.data.cohort import Cohort
from classifier.data.split import (
    make_folds,
    patients_by_class,
    require_patients,
    with_validation_set_aside,
)
from classifier.errors import InputError
from classifier.evaluation.results import BASELINE, Evaluation, Predictions
from classifier.models.base import Integers
from classifier.study.fitting import Settings, Trainer
from classifier.study.risk import Calibration, Raw, Threshold, fit_all, raw_output

# Up to so many cells: so many folds, so many repeats. Larger tables gain less from repeating.
_EFFORT = [(60_000, 10, 5), (300_000, 5, 2), (3_000_000, 5, 1), (np.inf, 3, 1)]


class Fold(NamedTuple):
    """What one set of models said about the rows held out from it."""

    rows: Integers
    outputs: dict[str, tuple[Raw, Calibration]]


@dataclass(frozen=True, eq=False)
class Folds:
    """Each repeat's folds. Thresholds are applied afterwards, so changing one refits nothing."""

    cohort: Cohort
    repeats: list[list[Fold]]

    def evaluate(self, thresholds: Mapping[str, Threshold]) -> Evaluation:
        cohort, rows = self.cohort, self.cohort.usable
        n_repeats, n_classes = len(self.repeats), len(cohort.classes.names)
        numbers = np.empty((n_repeats, len(rows)), np.intp)
        width = 1 if n_classes == 2 else n_classes
        predictions = {
            name: Predictions(np.empty_like(numbers), np.empty((*numbers.shape, width)))
            for name in self.repeats[0][0].outputs
        }
        for repeat, folds in enumerate(self.repeats):
            for number, fold in enumerate(folds):
                places = repeat, np.searchsorted(rows, fold.rows)
                numbers[places] = number
                for name, (raw, calibration) in fold.outputs.items():
                    called, _, log_odds = calibration.judge(raw, thresholds.get(name, Threshold()))
                    predictions[name].called[places] = called
                    predictions[name].log_odds[places] = log_odds
        predictions[BASELINE] = commonest_class(tuple(cohort.class_sizes()), numbers.shape)
        title = f"{n_repeats} × {len(self.repeats[0])}-fold cross-validation"
        truth, patients = cohort.labels[rows], cohort.groups[rows]
        return Evaluation(title, cohort.classes.names, rows, truth, patients, numbers, predictions)


def cross_validate(
    cohort: Cohort,
    repeats: int | None = None,
    folds: int | None = None,
    settings: Settings | None = None,
    thresholds: Mapping[str, Threshold] | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Evaluation:
    """Stratified folds of whole patients. By default 5 x 10, and fewer on large tables."""
    fitted = fit_folds(cohort, repeats, folds, settings or Settings(), seed, progress)
    return fitted.evaluate(thresholds or {})


def default_effort(cohort: Cohort) -> tuple[int, int]:
    """The number of folds and of repeats that suit the table's size."""
    return next(
        (folds, repeats) for cells, folds, repeats in _EFFORT if cohort.features.size <= cells
    )


def fit_folds(
    cohort: Cohort,
    repeats: int | None,
    folds: int | None,
    settings: Settings,
    seed: int,
    progress: Progress,
) -> Folds:
    """A class with fewer patients than `folds` lowers their number, so every fold has some."""
    if cohort.selected_from:
        raise InputError(
            "These features were selected on the training rows, which cross-validation would test "
            "on, so it would flatter them. Use the test rows or an external file, or go back to "
            "all features."
        )
    usual_folds, usual_repeats = default_effort(cohort)
    folds, repeats = (
        usual_folds if folds is None else folds,
        usual_repeats if repeats is None else repeats,
    )
    if folds < 2 or repeats < 1:
        raise InputError("Cross-validation needs at least 2 folds and 1 repeat.")
    require_patients(cohort, cohort.usable, 3, "to train and test in every fold")
    folds = min(folds, int(patients_by_class(cohort, cohort.usable).min()))
    tasks = [
        fold
        for repeat in range(repeats)
        for fold in make_folds(cohort, cohort.usable, folds, seed + repeat)
    ]
    # Many small folds share the cores best; a few large ones would multiply the memory.
    side_by_side = len(tasks) >= 10

    def fit(fold: tuple[Integers, Integers], progress: Progress) -> Fold:
        split = with_validation_set_aside(cohort, *fold, seed)
        return _fit_fold(
            Trainer(cohort, split, seed, 1 if side_by_side else -1), settings, progress
        )

    fitted = map_watched(fit, tasks, thread_count(-1 if side_by_side else 1), progress)
    return Folds(cohort, [fitted[start : start + folds] for start in range(0, len(fitted), folds)])


def commonest_class(class_sizes: tuple[int, ...], shape: tuple[int, ...]) -> Predictions:
    """The predictions of a model that knows only how common each class is."""
    shares = np.array(class_sizes) / sum(class_sizes)
    log_odds = logit(shares[1:] if len(shares) == 2 else shares)
    called = np.broadcast_to(shares.argmax(), shape)
    return Predictions(called, np.broadcast_to(log_odds, (*shape, len(log_odds))))


def _fit_fold(trainer: Trainer, settings: Settings, progress: Progress) -> Fold:
    models, calibrations = fit_all(trainer, settings, progress)
    held_out = trainer.data(trainer.split.test)[0]
    outputs = {name: (raw_output(models[name], held_out), calibrations[name]) for name in models}
    return Fold(trainer.split.test, outputs)

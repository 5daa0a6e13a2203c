"""Repeated cross-validation, with everything that learns refitted inside each fold."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from classifier.compute import Progress, map_watched, stage, thread_count, unwatched
from classifier.data.arrays import Integers
from classifier.data.cohort import Cohort
from classifier.data.follow_up import FollowUp
from classifier.data.roles import Roles
from classifier.data.split import (
    SplitPlan,
    make_folds,
    patients_by_class,
    require_patients,
    with_validation_set_aside,
)
from classifier.errors import InputError, require_type
from classifier.evaluation.current import CurrentTest
from classifier.evaluation.results import (
    BASELINE,
    BASELINE_TITLE,
    RECOMMENDED,
    RECOMMENDED_TITLE,
    Evaluation,
    Predictions,
)
from classifier.kinds import kinds_for
from classifier.kinds.training import Settings, Trainer
from classifier.models.base import require_number
from classifier.models.blas import one_blas_thread
from classifier.study.averaging import Averager
from classifier.study.design import Design, Predictor
from classifier.study.model import (
    FittedModel,
    Output,
    Threshold,
    checked_thresholds,
    fit_all,
    with_thresholds,
)
from classifier.study.recommendation import recommend

# Up to so many cells: so many folds, so many repeats. Larger tables gain less from repeating.
_EFFORT = [(60_000, 10, 5), (300_000, 5, 2), (3_000_000, 5, 1), (np.inf, 3, 1)]
SIDE_BY_SIDE_CELLS = 1_000_000


class Fold(NamedTuple):
    """What one set of models said about the rows held out from it."""

    rows: Integers
    outputs: dict[str, Output]
    models: dict[str, FittedModel]  # without their estimators
    recommended: str
    cautions: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Folds:
    """Each repeat's folds. Thresholds are applied afterwards, so changing one refits nothing."""

    cohort: Cohort
    settings: Settings
    seed: int
    repeats: list[list[Fold]]

    def evaluate(self, thresholds: Mapping[str, Threshold]) -> Evaluation:
        cohort, rows = self.cohort, self.cohort.usable
        n_repeats, n_classes = len(self.repeats), len(cohort.classes.names)
        numbers = np.empty((n_repeats, len(rows)), np.intp)
        width = 1 if n_classes == 2 else n_classes
        predictions = {
            name: Predictions(np.empty_like(numbers), np.empty((*numbers.shape, width)))
            for name in [*self.repeats[0][0].outputs, RECOMMENDED]
        }
        for repeat, folds in enumerate(self.repeats):
            for number, fold in enumerate(folds):
                places = repeat, np.searchsorted(rows, fold.rows)
                numbers[places] = number
                models = with_thresholds(fold.models, thresholds, fold.recommended)
                for name in predictions:
                    own = fold.recommended if name == RECOMMENDED else name
                    called, _, log_odds = models[own].judge(fold.outputs[own])
                    predictions[name].called[places] = called
                    predictions[name].log_odds[places] = log_odds
        kinds = kinds_for(n_classes, self.settings)
        titles = {kind.name: kind.title for kind in kinds}
        cautions = [text for folds in self.repeats for fold in folds for text in fold.cautions]
        usual = mode(fold.recommended for folds in self.repeats for fold in folds)
        follow_up = cohort.follow_up.take(rows) if cohort.follow_up else None
        return Evaluation(
            f"{n_repeats} × {len(self.repeats[0])}-fold cross-validation",
            cohort.classes.names,
            rows,
            cohort.labels[rows],
            cohort.groups[rows],
            numbers,
            *with_baseline(predictions, titles, cohort.labels[rows], n_classes, follow_up),
            usual,
            tuple(
                filter(None, dict.fromkeys([*cautions, *(k.in_cross_validation for k in kinds)]))
            ),
            acting_risk(with_thresholds(self.repeats[0][0].models, thresholds, usual)[usual]),
            current_test(cohort.roles, cohort.table, rows),
            follow_up,
            selects=cohort.by_fewest,
        )

    def models_without(
        self, row: int, repeat: int, thresholds: Mapping[str, Threshold], progress: Progress
    ) -> tuple[Predictor, Cohort]:
        """The models that judged a row in one repeat, fitted once more, and their cohort."""
        held_out = next(fold.rows for fold in self.repeats[repeat] if row in fold.rows)
        learning = np.setdiff1d(self.cohort.usable, held_out)
        trainer = _fold_trainer(self.cohort, learning, held_out, self.seed, progress)
        fitted = _fit_models(trainer, self.settings, progress)
        choice = recommend(fitted, self.cohort.groups)
        design = Design.of_training(trainer, SplitPlan(seed=self.seed), self.settings)
        fitted = with_thresholds(fitted, thresholds, choice.model)
        return Predictor(design, fitted, trainer.imputer, choice), trainer.cohort


def cross_validate(
    cohort: Cohort,
    repeats: int | None = None,
    folds: int | None = None,
    settings: Settings | None = None,
    thresholds: Mapping[str, Threshold] | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Evaluation:
    """How the models do on every patient, each judged by models trained afresh without them.

    Parameters
    ----------
    repeats, folds : by default 5 x 10, and fewer on large tables
    settings, thresholds : as for `train` and `with_thresholds`
    progress : called with the share that is done; raising in it stops the work

    Example
    -------
    `cross_validate(cohort).scores`
    """
    require_type("cohort", cohort, Cohort, "Cohort.from_table(table)")
    settings = require_type("settings", settings or Settings(), Settings, "Settings(trees=200)")
    names = [kind.name for kind in kinds_for(len(cohort.classes.names), settings)]
    chosen = checked_thresholds(thresholds or {}, names, cohort.classes.two_groups)
    seed = SplitPlan(seed=seed).seed
    return Validation(cohort, folds, settings, seed).fit(repeats, progress).evaluate(chosen)


def default_effort(cohort: Cohort) -> tuple[int, int]:
    """The number of folds and of repeats that suit the table's size."""
    size = cohort.unnarrowed.features.size
    return next((folds, repeats) for cells, folds, repeats in _EFFORT if size <= cells)


class Validation:
    """A cross-validation as it grows. No fold is fitted twice, however often the work is stopped.

    A class with fewer patients than `folds` lowers their number, so every fold has some.
    """

    def __init__(self, cohort: Cohort, folds: int | None, settings: Settings, seed: int) -> None:
        if cohort.candidates and not cohort.by_fewest:
            raise InputError(
                "These features were selected on the training rows, which cross-validation would "
                "test on, so it would flatter them. Use the test rows or an external file, or go "
                "back to all features."
            )
        usual_folds, self.usual_repeats = default_effort(cohort)
        folds = usual_folds if folds is None else folds
        require_number("folds", folds, 2, whole=True)
        require_patients(cohort, cohort.usable, 3, "to train and test in every fold")
        self.cohort, self.settings, self.seed = cohort, settings, seed
        self.n_folds = min(folds, int(patients_by_class(cohort, cohort.usable).min()))
        self._fitted: dict[int, list[Fold | None]] = {}  # by repeat
        self._first: dict[int, Folds] = {}  # so that the same repeats are always one object

    def fit(self, repeats: int | None, progress: Progress) -> Folds:
        """The first `repeats`, or as many as suit the table."""
        repeats = self.usual_repeats if repeats is None else repeats
        require_number("repeats", repeats, 1, whole=True)
        cohort, seed = self.cohort, self.seed
        divisions = [
            make_folds(cohort, cohort.usable, self.n_folds, seed + repeat)
            for repeat in range(repeats)
        ]
        for repeat, division in enumerate(divisions):
            self._fitted.setdefault(repeat, [None] * len(division))
        tasks = [
            (repeat, number)
            for repeat in range(repeats)
            for number, fold in enumerate(self._fitted[repeat])
            if fold is None
        ]
        # Folds side by side share the cores best, but large ones would multiply the memory.
        side_by_side = cohort.unnarrowed.features.size <= SIDE_BY_SIDE_CELLS

        def fit(task: tuple[int, int], progress: Progress) -> None:
            repeat, number = task
            trainer = _fold_trainer(cohort, *divisions[repeat][number], seed, progress)
            trainer = replace(trainer, n_jobs=1 if side_by_side else -1)
            self._fitted[repeat][number] = _fit_fold(trainer, self.settings, progress)

        left = stage(progress, 1 - len(tasks) / sum(map(len, divisions)), 1)
        with one_blas_thread():
            map_watched(fit, tasks, thread_count(-1 if side_by_side else 1), left)
        folds = self.so_far(repeats)
        assert folds
        return folds

    def so_far(self, most: int) -> Folds | None:
        """The first repeats, as far as they are whole."""
        repeats: list[list[Fold]] = []
        while len(repeats) < most and (folds := self._fitted.get(len(repeats))):
            if len(whole := [fold for fold in folds if fold]) < len(folds):
                break
            repeats.append(whole)
        found = Folds(self.cohort, self.settings, self.seed, repeats)
        return self._first.setdefault(len(repeats), found) if repeats else None


def with_baseline(
    predictions: dict[str, Predictions],
    titles: dict[str, str],
    truth: Integers,
    n_classes: int,
    follow_up: FollowUp | None = None,
) -> tuple[dict[str, Predictions], dict[str, str]]:
    """Both, with a model added that knows only how common each class is among those judged."""
    shares = np.bincount(truth, follow_up.weights() if follow_up else None, n_classes) / len(truth)
    log_odds = logit((shares[1:] if n_classes == 2 else shares).clip(1e-12, 1 - 1e-12))
    shape = predictions[RECOMMENDED].called.shape
    called = np.broadcast_to(shares.argmax(), shape)
    guess = Predictions(called, np.broadcast_to(log_odds, (*shape, len(log_odds))))
    added = {RECOMMENDED: RECOMMENDED_TITLE, BASELINE: BASELINE_TITLE}
    return predictions | {BASELINE: guess}, titles | added


def acting_risk(model: FittedModel) -> float | None:
    """The risk that weighs false alarms, if the user chose a risk or a trade-off."""
    chosen = model.threshold
    return model.lowest_risk if chosen.risk or chosen.false_alarms else None


def current_test(roles: Roles, table: pd.DataFrame, rows: Integers) -> CurrentTest | None:
    """Today's test on some rows of a table, if one is named."""
    if roles.current_test is None:
        return None
    results = roles.current_scores(table), roles.current_calls(table)
    return CurrentTest(roles.current_test, *results).only(rows)


def _fold_trainer(
    cohort: Cohort, learning: Integers, held_out: Integers, seed: int, progress: Progress
) -> Trainer:
    """A cohort of the fewest features has them selected afresh, by the fold's training rows."""
    if whole := cohort.candidates:
        from classifier.inference import fewest_features  # which would lengthen every launch

        fewest = fewest_features(whole, learning, seed=seed, progress=stage(progress, 0, 0))
        cohort = whole.narrowed(fewest.features)
    split = with_validation_set_aside(cohort, learning, held_out, seed)
    return Trainer(cohort, split, seed, is_trial=True)


def _fit_models(trainer: Trainer, settings: Settings, progress: Progress) -> dict[str, FittedModel]:
    """A fold may have selected fewer features than the forest was set to draw."""
    cohort = trainer.cohort
    return fit_all(trainer, settings.within(cohort) if cohort.candidates else settings, progress)


def _fit_fold(trainer: Trainer, settings: Settings, progress: Progress) -> Fold:
    models, held_out = _fit_models(trainer, settings, progress), trainer.data(trainer.split.test)[0]
    if trainer.cohort.roles.categorical or np.isnan(held_out.values).any():
        outputs = Averager(models, trainer.imputer, trainer.class_sizes).outputs(held_out)
    else:  # which spares fitting the imputer
        outputs = {name: model.output(held_out) for name, model in models.items()}
    return Fold(
        trainer.split.test,
        outputs,
        {name: replace(model, estimator=None, losses=None) for name, model in models.items()},
        recommend(models, trainer.cohort.groups).model,
        [model.kind.caution(model.estimator) for model in models.values()],
    )

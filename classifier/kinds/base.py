"""What every kind of model can do. Nothing outside this package knows one kind from another."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from classifier.blocks import Block, Figure
from classifier.charts import training as charts
from classifier.compute import Progress, map_watched, thread_count
from classifier.data.arrays import Floats, Integers
from classifier.data.cohort import Cohort
from classifier.data.matrix import FeatureMatrix
from classifier.data.profile import yes_no_columns
from classifier.data.split import with_validation_set_aside
from classifier.kinds.shelf import Shelf
from classifier.kinds.training import Settings, Trainer
from classifier.phrases import value_text

MOST_ROWS = 200  # of a table that has a row for each feature


class Raw(NamedTuple):
    """A model's output before calibration, as (rows, classes), or (rows, 1) for the disease of two.

    shares : its own verdict from 0 to 1. The method's own rule diagnoses from a half.
    scores : what is calibrated into a risk, best on the scale of log odds.
    """

    shares: Floats
    scores: Floats


class About(NamedTuple):
    """The words to describe a model in. `yes_no` are the features that hold only 1 and 0."""

    classes: tuple[str, ...]
    units: Mapping[str, str] = {}
    yes_no: Collection[str] = ()
    time_unit: str = ""
    line: tuple[float, float] = (0.0, 1.0)  # turns the model's score into log odds

    @classmethod
    def of(cls, cohort: Cohort) -> "About":
        yes_no, horizon = frozenset(yes_no_columns(cohort.features)), cohort.roles.horizon
        return cls(cohort.classes.names, cohort.units, yes_no, horizon.unit if horizon else "")

    def text(self, feature: str, value: Any) -> str:
        """A patient's value in words."""
        if feature in self.yes_no and value in (0, 1):
            return "yes" if value else "no"
        unit = "" if pd.isna(value) else self.units.get(feature, "")
        return f"{value_text(value)} {unit}".rstrip()

    def texts(self, values: pd.Series) -> pd.Series:
        return pd.Series(list(map(self.text, values.index, values)), values.index, dtype="str")


class Case(NamedTuple):
    """One patient to explain.

    row : the prepared features, with NaN for all that the models cannot use
    drawn : the completed copies that the risk is averaged over, or `row` if it has no gap
    """

    row: pd.DataFrame
    drawn: pd.DataFrame
    about: About

    @property
    def classes(self) -> tuple[str, ...]:
        return self.about.classes

    @property
    def texts(self) -> pd.Series:
        """The values in words, with their units."""
        return self.about.texts(self.row.iloc[0])

    @property
    def gaps(self) -> pd.Series:
        """Which features the risk is averaged over."""
        return self.row.iloc[0].isna() & self.drawn.iloc[0].notna()


@dataclass(frozen=True, eq=False)
class Reasons:
    """Why a model gave one patient its verdict.

    tally : what it counted, in a few words
    blocks : makes the breakdown
    columns : text by feature, for the patient's sheet
    weights : how much each feature mattered for this patient
    facts : further attributes of the explanation, for programs
    drivers : the main reasons, in a sentence or two
    """

    tally: str = ""
    blocks: Callable[[], list[Block]] = list
    columns: Mapping[str, pd.Series] = field(default_factory=dict)
    weights: pd.Series | None = None
    facts: Mapping[str, Any] = field(default_factory=dict)
    drivers: tuple[str, ...] = ()


class ModelKind(ABC):
    """A way to learn a diagnosis, and to show and keep what was learned.

    A subclass sets `name` and `title` and writes the four abstract methods; docs/architecture.md
    has an example. The estimator that `fit` returns can be any object.

    Attributes
    ----------
    name : the key in `study.models`, and the start of its columns in results
    title : its name on pages
    position : lower comes first
    many_classes : whether it can tell more than two classes apart
    has_votes : whether its shares are worth a column of their own
    is_calibrated : whether its scores are log odds already; it then diagnoses from the prevalence
    is_preferred : whether it is recommended unless another is clearly better
    in_cross_validation : what a reader of its cross-validated figures must know
    """

    name: str
    title: str
    position: float = 100
    many_classes = False
    has_votes = False
    is_calibrated = False
    is_preferred = False
    in_cross_validation = ""

    @abstractmethod
    def fit(self, trainer: Trainer, settings: Settings, progress: Progress) -> Any:
        """An estimator that has learned from `trainer.split.learning`."""

    @abstractmethod
    def output(self, estimator: Any, features: FeatureMatrix) -> Raw:
        """Each row's output, from that row alone. Only in calibrating do rows have gaps."""

    @abstractmethod
    def to_arrays(self, estimator: Any) -> dict[str, Any] | None:
        """Numeric arrays and JSON values, none by patient. None has it refitted after opening."""

    @abstractmethod
    def from_arrays(self, shelf: Shelf) -> Any:
        """The inverse of `to_arrays`. It must not trust the file: see `Shelf`."""

    def is_wanted(self, settings: Settings) -> bool:
        return True

    def settings_used(self, settings: Settings) -> Any:
        """The settings whose change calls for a new fit."""
        return ()

    def out_of_sample(
        self, estimator: Any, trainer: Trainer, settings: Settings, progress: Progress
    ) -> tuple[Floats, Integers]:
        """Scores for training rows from fits that never saw them, and which rows those are."""

        def predict(fold: tuple[Integers, Integers], progress: Progress) -> Floats:
            fitted = self.refit(estimator, trainer, settings, fold[0], progress)
            return self.output(fitted, trainer.data(fold[1])[0]).scores

        folds = trainer.inner_folds
        parts = map_watched(predict, folds, thread_count(trainer.n_jobs), progress)
        held_out = np.concatenate([trainer.split.learning[:0], *(fold[1] for fold in folds)])
        return np.concatenate(parts or [np.empty((0, 1))]), held_out

    def refit(
        self,
        estimator: Any,
        trainer: Trainer,
        settings: Settings,
        rows: Integers,
        progress: Progress,
    ) -> Any:
        """The same model, fitted to some of the training rows."""
        split = with_validation_set_aside(trainer.cohort, rows, rows[:0], trainer.seed)
        return self.fit(replace(trainer, split=split, n_jobs=1), settings, progress)

    def shares_with_gaps(self, estimator: Any, features: FeatureMatrix, drawn: Floats) -> Floats:
        """The shares of rows with gaps. `drawn` are their copies', as (rows, copies, classes)."""
        return drawn.mean(axis=1)

    def explain(self, estimator: Any, case: Case) -> Reasons:
        return Reasons()

    def what_suffices(self, estimator: Any, case: Case, score: float) -> str:
        """A cutoff on the score in the model's own terms, as in "12 of 30 votes suffice"."""
        return ""

    def methods(self, estimator: Any, settings: Settings) -> str:
        """How it was fitted, in prose for a paper."""
        return ""

    def describe(self, estimator: Any, about: About) -> list[Block]:
        """What it learned."""
        return []

    def interval(
        self, estimator: Any, features: pd.DataFrame, risks: Floats
    ) -> tuple[Floats, Floats] | None:
        """The 95% interval around each row's risk, if it has one. Rows may have gaps."""
        return None

    def course(self, estimator: Any, risks: Floats, about: About) -> Figure | None:
        """How a risk builds up over time, if it can tell. `risks` are low, middle and high."""
        return None

    def score_at_half(self, estimator: Any) -> float:
        """The score that goes with a share of a half."""
        return 0.0

    def importances(self, estimator: Any) -> Floats | None:
        """How much it leans on each feature, if it can tell."""
        return None

    def caution(self, estimator: Any) -> str:
        """Why this fit should not be relied on, to be said wherever it is used."""
        return ""

    def training_rows(self, trainer: Trainer) -> Integers:
        """The rows that `fit` learns from."""
        return trainer.split.learning


def pushes(title: str, added: pd.Series, case: Case) -> Figure:
    """A bar for what each feature adds to a score. A missing one adds what it is likely to be."""
    named = added.set_axis(np.where(case.gaps, added.index + " (missing)", added.index))
    caption = "A missing value adds what it is likely to be, given the rest."
    return Figure(charts.pushes(title, named, case.classes), caption if case.gaps.any() else "")


def first_of(most: int, total: int) -> str:
    """The caption of a table that was cut short."""
    return f"The first {most:,} of {total:,}" if total > most else ""

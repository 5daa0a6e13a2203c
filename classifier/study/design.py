"""How a study was set up, and its models: all that is needed to diagnose, with no patient in it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from classifier.data.classes import Classes
from classifier.data.cohort import Cohort, with_text_names
from classifier.data.matching import Match, match_columns, prepare_like_training
from classifier.data.preparation import Prepared
from classifier.data.profile import Profile, fingerprint
from classifier.data.reading import ReadOptions
from classifier.data.roles import Roles
from classifier.data.split import Split, SplitPlan
from classifier.errors import InputError
from classifier.models.base import TableClassifier
from classifier.study.fitting import Settings
from classifier.study.risk import Calibration, Threshold, Verdicts, raw_output


@dataclass(frozen=True)
class Design:
    """`class_sizes` counts the training rows. `reading` is how the dashboard read the file."""

    columns: tuple[str, ...]
    fingerprint: str
    roles: Roles
    classes: Classes
    class_sizes: tuple[int, ...]
    profile: Profile
    plan: SplitPlan
    settings: Settings
    selected_from: Roles | None = None
    reading: ReadOptions = ReadOptions()  # noqa: RUF009 (it is frozen)

    @classmethod
    def of(cls, cohort: Cohort, split: Split, plan: SplitPlan, settings: Settings) -> "Design":
        sizes = tuple(np.bincount(cohort.labels[split.learning]).tolist())
        profile = Profile.of(cohort.features, split.learning)
        columns = tuple(cohort.table.columns.tolist())
        return cls(
            columns,
            cohort.fingerprint,
            cohort.roles,
            cohort.classes,
            sizes,
            profile,
            plan,
            settings,
            cohort.selected_from,
        )

    def match(self, table: pd.DataFrame, by_hand: Mapping[str, str | None] | None) -> Match:
        """Find the training table's columns in another."""
        return match_columns(table, self.columns, self.roles, self.profile, by_hand)

    def prepare(self, matched: pd.DataFrame) -> Prepared:
        """Treat a matched table's features as the training table's were."""
        return prepare_like_training(matched, self.roles, self.profile)

    def rebuild_cohort(self, table: pd.DataFrame) -> Cohort:
        if fingerprint(with_text_names(table)) != self.fingerprint:
            raise InputError(
                "This is not the table that the models were trained on: some name or cell differs. "
                "Use the original table."
            )
        cohort = Cohort.from_table(table, **vars(self.selected_from or self.roles))
        return cohort.narrowed(self.roles.features) if self.selected_from else cohort


@dataclass(frozen=True, eq=False)
class Predictor:
    """A model missing from `thresholds` follows its method's own rule."""

    design: Design
    models: dict[str, TableClassifier]
    calibrations: dict[str, Calibration]
    thresholds: dict[str, Threshold]

    def threshold(self, model: str) -> Threshold:
        return self.thresholds.get(model, Threshold())

    def describe_threshold(self, model: str) -> str:
        """From what risk a model diagnoses the disease, and why."""
        return self.calibrations[model].describe(self.threshold(model))

    def predict(self, features: pd.DataFrame) -> dict[str, Verdicts]:
        """Each model's verdicts on prepared features. Every page and export goes through here."""
        return {
            name: self.calibrations[name].judge(raw_output(model, features), self.threshold(name))
            for name, model in self.models.items()
        }

"""The trained models of one cohort, and everything that can be asked of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classifier.compute import Progress, unwatched
from classifier.data.cohort import Cohort, with_text_names
from classifier.data.patients import same_value
from classifier.data.split import Split, SplitPlan, make_split
from classifier.errors import InputError
from classifier.evaluation.results import BASELINE, Evaluation, Predictions
from classifier.models.base import Integers, TableClassifier
from classifier.phrases import counted, quoted
from classifier.study import archive, classify
from classifier.study.design import Design, Predictor
from classifier.study.explain import Explanation, explain_row, find_rows
from classifier.study.fitting import Settings, Trainer
from classifier.study.risk import Calibration, Threshold, fit_all
from classifier.study.summary import Summary, summarise
from classifier.study.validation import commonest_class


@dataclass(frozen=True, eq=False)
class Study(Predictor):
    """A study opened from a file has no cohort and no split, only the summaries that it saved."""

    cohort: Cohort | None = None
    split: Split | None = None
    saved_summaries: tuple[Summary, ...] = ()

    @classmethod
    def assemble(
        cls,
        trainer: Trainer,
        plan: SplitPlan,
        settings: Settings,
        models: dict[str, TableClassifier],
        calibrations: dict[str, Calibration],
    ) -> "Study":
        """A study from models that were fitted one by one."""
        design = Design.of(trainer.cohort, trainer.split, plan, settings)
        return cls(design, models, calibrations, {}, trainer.cohort, trainer.split)

    def with_thresholds(self, thresholds: Mapping[str, Threshold]) -> "Study":
        """The same models, diagnosing by other thresholds."""
        if unknown := thresholds.keys() - self.models.keys():
            raise InputError(
                f"There is no model {quoted(unknown)}. Choose from {quoted(self.models)}."
            )
        changed = {name: rule for name, rule in thresholds.items() if rule != Threshold()}
        if changed and not self.design.classes.two_groups:
            raise InputError("A threshold needs two groups. Choose which classes are the disease.")
        summaries = self.saved_summaries if changed == self.thresholds else ()
        return replace(self, thresholds=changed, saved_summaries=summaries)

    @cached_property
    def on_test_rows(self) -> Evaluation:
        """How the models do on the rows that were held out for testing."""
        cohort, split = self.data()
        truth, patients = cohort.labels[split.test], cohort.groups[split.test]
        features = cohort.features.take(split.test)
        return self._evaluation("Held-out test rows", features, split.test, truth, patients)

    def validate(
        self, table: pd.DataFrame, columns: Mapping[str, str | None] | None = None
    ) -> Evaluation:
        """External validation on another table with diagnoses. Rows without one are not judged."""
        roles = self.design.roles
        matched = self.design.match(with_text_names(table), columns).require_all()
        if roles.label not in matched or matched[roles.label].isna().all():
            raise InputError(
                f"The table has no diagnoses. Add them in a column {quoted([roles.label])}."
            )
        truth = self.design.classes.encode(matched[roles.label])
        rows, features = np.flatnonzero(truth >= 0), self.design.prepare(matched).features
        patients = np.arange(len(matched))
        if roles.patient_id in matched:
            patients = same_value(matched[roles.patient_id])
        self._refuse_training_patients(matched, features)
        return self._evaluation(
            "External validation", features.take(rows), rows, truth[rows], patients[rows]
        )

    def explain(self, patient: Any, visit: int = 0) -> Explanation:
        """A patient's votes under each model. `visit` picks among rows that share the ID."""
        cohort, split = self.data()
        rows = find_rows(cohort, patient)
        if not 0 <= visit < len(rows):
            raise InputError(f"This patient has {counted(len(rows), 'row')}. Count visits from 0.")
        row = int(rows[visit])
        return replace(
            explain_row(self, cohort.features.take([row]), {}),
            patient=cohort.ids.iloc[row],
            recorded=cohort.classes.names[cohort.labels[row]] if cohort.labels[row] >= 0 else None,
            part=split.part_of(row) or "unused",
        )

    def explain_values(self, values: Mapping[str, Any]) -> Explanation:
        """The same for a new patient, given by feature. Features left out count as missing."""
        roles = self.design.roles
        if unknown := values.keys() - set(roles.features):
            raise InputError(
                f"There is no feature {quoted(unknown)}. Choose from {quoted(roles.features)}."
            )
        row = pd.DataFrame([values]).reindex(columns=list(roles.features))
        return explain_row(self, *self.design.prepare(row))

    def explain_matched(self, matched: pd.DataFrame, row: int, patient: str) -> Explanation:
        """The same for one row of a table whose columns have been matched."""
        features, unreadable = self.design.prepare(matched.iloc[[row]])
        return replace(explain_row(self, features, unreadable), patient=patient)

    def classify(
        self,
        table: pd.DataFrame,
        columns: Mapping[str, str | None] | None = None,
        progress: Progress = unwatched,
    ) -> pd.DataFrame:
        """A row for each row of `table`. `columns` maps a feature to a column, or to None."""
        return classify.classify(self, table, columns, progress)

    def summaries(self, *others: Evaluation) -> tuple[Summary, ...]:
        """The figures of the test rows and of `others`, with those that came from the file."""
        evaluations = [self.on_test_rows, *others] if self.cohort else others
        fresh = tuple(summarise(evaluation) for evaluation in evaluations)
        titles = {summary.title for summary in fresh}
        return fresh + tuple(each for each in self.saved_summaries if each.title not in titles)

    def to_bytes(self, *evaluations: Evaluation) -> bytes:
        """The model file's content. It also keeps the figures of `evaluations`."""
        return archive.pack(self, self.summaries(*evaluations))

    def save(self, path: Any, *evaluations: Evaluation) -> None:
        """Write the model file to a path or a binary file."""
        archive.write(self.to_bytes(*evaluations), path)

    def with_table(self, table: pd.DataFrame) -> "Study":
        """Give a reopened study its patients back."""
        cohort = self.design.rebuild_cohort(table)
        return replace(self, cohort=cohort, split=make_split(cohort, self.design.plan))

    def data(self) -> tuple[Cohort, Split]:
        if self.cohort is None or self.split is None:
            raise InputError("A model file holds no patients. Add its original table to see them.")
        return self.cohort, self.split

    def _evaluation(
        self,
        title: str,
        features: pd.DataFrame,
        rows: Integers,
        truth: Integers,
        patients: Integers,
    ) -> Evaluation:
        predictions = {
            name: Predictions(verdicts.called[np.newaxis], verdicts.log_odds[np.newaxis])
            for name, verdicts in self.predict(features).items()
        }
        folds = np.zeros((1, len(rows)), np.intp)
        predictions[BASELINE] = commonest_class(self.design.class_sizes, folds.shape)
        return Evaluation(
            title, self.design.classes.names, rows, truth, patients, folds, predictions
        )

    def _refuse_training_patients(self, table: pd.DataFrame, features: pd.DataFrame) -> None:
        if self.cohort is None or self.split is None:
            return
        seen = self.cohort.recognises(table, features, self.split.before_test)
        if seen.any():
            raise InputError(
                f"{counted(seen.sum(), 'row')} of this table, first patient row "
                f"{seen.argmax() + 1:,}, match the ID or all values of a patient who trained the "
                "models, so it is not external. Remove them; if the IDs merely coincide, remove "
                "the ID column."
            )


def train(
    cohort: Cohort,
    plan: SplitPlan | None = None,
    settings: Settings | None = None,
    progress: Progress = unwatched,
) -> Study:
    """Split the cohort, then fit and calibrate the models, by default as the dashboard does."""
    plan, settings = plan or SplitPlan(), settings or Settings()
    trainer = Trainer(cohort, make_split(cohort, plan), plan.seed)
    return Study.assemble(trainer, plan, settings, *fit_all(trainer, settings, progress))


def load(source: Any) -> Study:
    """Open a model file, from a path or a binary file."""
    predictor, summaries = archive.read(source)
    return Study(**vars(predictor), saved_summaries=summaries)

"""The trained models of one cohort, and everything that can be asked of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from classifier.compute import Progress, unwatched
from classifier.data.cohort import Cohort, with_text_names
from classifier.data.matching import Answers, Newcomers
from classifier.data.profile import fingerprint
from classifier.data.split import Split
from classifier.errors import InputError
from classifier.evaluation.results import Evaluation
from classifier.kinds import kinds_for
from classifier.kinds.training import Trainer
from classifier.phrases import counted, listed
from classifier.study import archive, classify, external, format_1, study_file
from classifier.study.design import Design, Predictor
from classifier.study.explain import Explanation, explain_row
from classifier.study.lookup import find_rows
from classifier.study.model import OWN_RULE, FittedModel, Threshold, checked_thresholds
from classifier.study.study_file import Record
from classifier.study.summary import Summary, summarise

Columns = Mapping[str, str | int | None] | None


@dataclass(frozen=True, eq=False, repr=False)
class Study(Predictor):
    """Trained models, with the patients that they were trained on. `train` and `load` make one.

    A study opened from a file without patients has no `cohort` and no `split`, and keeps its
    figures in `saved_summaries`.

    Example
    -------
    `train(cohort).classify(new_patients)`; docs/api.md goes through every method.
    """

    trainer: Trainer | None = None
    record: Record = field(default_factory=Record)

    def __repr__(self) -> str:
        design = self.design
        return (
            f"<Study of {design.roles.label[:40]!r}: {listed(list(self.fitted))}; "
            f"{counted(len(design.roles.features), 'feature')}, "
            f"{counted(sum(design.class_sizes), 'training row')}>"
        )

    @property
    def cohort(self) -> Cohort | None:
        return self.trainer.cohort if self.trainer else None

    @property
    def split(self) -> Split | None:
        return self.trainer.split if self.trainer else None

    @property
    def saved_summaries(self) -> tuple[Summary, ...]:
        return self.record.summaries

    def data(self) -> tuple[Cohort, Split]:
        """The cohort and its split, for what cannot be done without the patients."""
        if self.trainer is None:
            raise InputError("This file holds no patients. Add its original table to see them.")
        return self.trainer.cohort, self.trainer.split

    def with_thresholds(self, thresholds: Mapping[str, Threshold]) -> "Study":
        """The same models, diagnosing by these thresholds. A model not named takes its default."""
        chosen = checked_thresholds(thresholds, self.fitted, self.design.classes.two_groups)
        fitted = {
            name: replace(model, threshold=chosen.get(name, OWN_RULE))
            for name, model in self.fitted.items()
        }
        same = all(fitted[name].threshold == each.threshold for name, each in self.fitted.items())
        record = replace(
            self.record,
            choices=replace(self.record.choices, thresholds=chosen),
            summaries=self.saved_summaries if same else (),
        )
        return replace(self, fitted=fitted, record=record)

    @cached_property
    def on_test_rows(self) -> Evaluation:
        """How the models do on the rows that were held out for testing."""
        cohort, split = self.data()
        known = cohort.features, cohort.labels, cohort.groups
        return external.evaluate(self, external.TEST_ROWS, *known, split.test)

    def match(self, table: pd.DataFrame, columns: Columns = None, **answers: Any) -> Newcomers:
        """How a table would be read: its `sources`, `features` and open `questions`.

        `columns` and `answers` are the fields of `Answers`, here and in the next three methods.
        """
        return self.design.read(table, Answers.given(columns=columns, **answers))

    def classify(
        self,
        table: pd.DataFrame,
        columns: Columns = None,
        progress: Progress = unwatched,
        **answers: Any,
    ) -> pd.DataFrame:
        """A row of diagnoses and risks for each row of `table`, unless the table does not fit."""
        newcomers = self.match(table, columns, **answers)
        return classify.classify(self, newcomers, progress).set_axis(table.index)

    def validate(self, table: pd.DataFrame, columns: Columns = None, **answers: Any) -> Evaluation:
        """External validation on another table with diagnoses. Rows without one are not judged."""
        table, given = with_text_names(table), Answers.given(columns=columns, **answers)
        return external.validate(self, table, self.design.read(table, given, diagnosed=True))

    def explain_values(self, values: Mapping[str, Any], **answers: Any) -> Explanation:
        """A new patient's votes under each model. Features left out count as not measured."""
        one = self.design.read_one(values, Answers.given(**answers)).require_fit(every_row=True)
        return explain_row(self, one.features, one)

    def explain(self, patient: Any, visit: int = 0) -> Explanation:
        """The same for a patient of the table. `visit` picks among rows that share the ID."""
        cohort, split = self.data()
        rows = find_rows(cohort, patient)
        if not (isinstance(visit, int | np.integer) and 0 <= visit < len(rows)):
            raise InputError(f"This patient has {counted(len(rows), 'row')}. Count visits from 0.")
        row = int(rows[visit])
        return explain_member(self, cohort, row, split.part_of(row) or "unused")

    def to_bytes(self, *evaluations: Evaluation, with_patients: bool = False) -> bytes:
        """The study file's content; see `save`."""
        if not all(isinstance(each, Evaluation) for each in evaluations):
            raise InputError("Only evaluations, such as `cross_validate` gives, can be saved too.")
        judged = [self.on_test_rows, *evaluations] if self.trainer else evaluations
        summaries = {each.title: each for each in self.saved_summaries}
        summaries |= {each.title: summarise(each) for each in judged}
        record = replace(
            self.record,
            summaries=tuple(summaries.values()),
            table=self.data()[0].table if with_patients else None,
            external=self.record.external if with_patients else None,
        )
        return study_file.pack(self, record)

    def save(self, path: Any, *evaluations: Evaluation, with_patients: bool = False) -> None:
        """Write the study file to a path or a binary file, with the figures of `evaluations`.

        `with_patients` adds the table, and makes the file as sensitive as that.
        """
        archive.write(self.to_bytes(*evaluations, with_patients=with_patients), path)

    def with_table(self, table: pd.DataFrame, progress: Progress = unwatched) -> "Study":
        """Give a reopened study its patients back."""
        table = with_text_names(table)
        if (own := self.own_table(table)) is None:
            raise InputError(
                "This is not the table that the models were trained on: some name or cell differs. "
                "Use the original table."
            )
        return self._with_patients(own, progress)

    def own_table(self, table: pd.DataFrame) -> pd.DataFrame | None:
        """The table as the models were trained on it, or None if it is another."""
        if fingerprint(table) == self.design.fingerprint:
            return table
        return None if self.imputer else format_1.as_read_then(table, self.design)

    def _with_patients(self, table: pd.DataFrame, progress: Progress) -> "Study":
        design = self.design
        trainer = design.trainer(table)
        if self.imputer is None:
            learned = Design.of_training(trainer, design.plan, design.settings)
            design = replace(design, profile=learned.profile, sketch=learned.sketch)
        fitted = dict(self.fitted)
        for kind in kinds_for(len(design.class_sizes), design.settings):
            if kind.name not in fitted and kind.name in self.record.recipes:
                model = FittedModel.fit(kind, trainer, design.settings, progress)
                threshold = self.record.choices.thresholds.get(kind.name, OWN_RULE)
                fitted[kind.name] = replace(model, threshold=threshold)
        return Study(design, fitted, self.imputer or trainer.imputer, trainer, self.record)


def explain_member(predictor: Predictor, cohort: Cohort, row: int, part: str) -> Explanation:
    """One row of the cohort."""
    patient, label = cohort.ids.iloc[row], cohort.labels[row]
    has_id = cohort.roles.patient_id is not None and patient != f"row {row + 1}"
    return explain_row(
        predictor,
        cohort.features.take([row]),
        patient=patient if has_id else None,
        row=row + 1,
        recorded=cohort.classes.names[label] if label >= 0 else None,
        part=part,
    )


def load(source: Any) -> Study:
    """Open a study file, or a model file of any earlier release.

    Parameters
    ----------
    source : a path or a binary file

    Example
    -------
    `load("study.ccstudy").classify(new_patients)`
    """
    predictor, record = study_file.read(source)
    study = Study(predictor.design, predictor.fitted, predictor.imputer, None, record)
    if record.table is None:
        return study
    if tuple(record.table.columns) != study.design.columns:
        raise InputError("The patients in this file are damaged or altered. Save it again.")
    return study._with_patients(record.table, unwatched)

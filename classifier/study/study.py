"""The trained models of one cohort, and everything that can be asked of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from classifier.compute import Progress, stage, unwatched
from classifier.data.cohort import Cohort, with_text_names
from classifier.data.follow_up import CENSORED, FollowUp, span_text
from classifier.data.matching import Answers, Newcomers
from classifier.data.profile import fingerprint
from classifier.data.split import Split, SplitPlan
from classifier.errors import InputError
from classifier.evaluation.results import Evaluation
from classifier.kinds import kinds_for
from classifier.kinds.training import Settings, Trainer
from classifier.phrases import counted, listed
from classifier.study import archive, classify, external, format_1, study_file
from classifier.study.design import Design, Predictor
from classifier.study.explain import Explanation, explain_row
from classifier.study.lookup import find_rows
from classifier.study.model import (
    FittedModel,
    Threshold,
    checked_thresholds,
    fit_all,
    with_thresholds,
)
from classifier.study.recommendation import recommend
from classifier.study.study_file import Record
from classifier.study.summary import Summary, summarise
from classifier.study.validation import Folds, Validation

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
    folds: Folds | None = None

    @classmethod
    def of(
        cls,
        trainer: Trainer,
        plan: SplitPlan,
        settings: Settings,
        fitted: dict[str, FittedModel],
        record: Record,
    ) -> "Study":
        """The study of models that were fitted one by one."""
        design = Design.of_training(trainer, plan, settings)
        choice = record.recommendation or recommend(fitted, trainer.cohort.groups)
        return cls(design, fitted, trainer.imputer, choice, trainer=trainer, record=record)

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
        fitted = with_thresholds(self.fitted, chosen, self.recommended)
        same = all(fitted[name].threshold == each.threshold for name, each in self.fitted.items())
        record = replace(
            self.record,
            choices=replace(self.record.choices, thresholds=chosen),
            summaries=self.saved_summaries if same else (),
        )
        return replace(self, fitted=fitted, record=record)

    def with_middle_zone(self, low: float, high: float) -> "Study":
        """The same, but the recommended model says "uncertain" for risks from `low` to `high`."""
        numbers = isinstance(low, Real) and isinstance(high, Real)
        if not (numbers and 0 <= low < high <= 1 and self.design.classes.two_groups):
            raise InputError(
                "A middle zone needs two groups, and two risks from 0 to 1, the lower first."
            )
        return replace(self, middle_zone=(float(low), float(high)))

    def final(self, progress: Progress = unwatched) -> "Study":
        """The models refitted on all patients. Their figures are those of `cross_validation`."""
        if self.design.final:
            return self
        folds = self._fit_folds(stage(progress, 0, 0.8))
        return replace(self.refitted_on_everyone(stage(progress, 0.8, 1)), folds=folds)

    def refitted_on_everyone(self, progress: Progress) -> "Study":
        """`final` before its cross-validation. If there can be none, the test figures are kept."""
        assert self.trainer
        trainer, design, choices = self.trainer.on_everyone(), self.design, self.record.choices
        fitted = fit_all(trainer, design.settings, progress)
        kept = [] if design.allows_folds else [summarise(self.on_test_rows)]
        record = Record(replace(choices, final=True), tuple(kept), notes=self.record.notes)
        final = Study.of(trainer, design.plan, design.settings, fitted, record)
        return replace(final.with_thresholds(choices.thresholds), middle_zone=self.middle_zone)

    @cached_property
    def cross_validation(self) -> Evaluation | None:
        """The figures that a final study carries."""
        return self.folds.evaluate(self.record.choices.thresholds) if self.folds else None

    def evaluations(self, *others: Evaluation) -> list[Evaluation]:
        """`others` and the study's own, with the one that a paper should lead with first."""
        if not all(isinstance(each, Evaluation) for each in others):
            raise InputError("Give only evaluations here, such as `cross_validate` returns.")
        own = [
            self.cross_validation,
            self.on_test_rows if self.trainer and not self.design.final else None,
        ]
        found = {each.title: each for each in (*own, *others) if each}
        return [found[title] for title in sorted(found, key=self._precedence)]

    def summaries(self, *others: Evaluation) -> tuple[Summary, ...]:
        """The same as figures without patients, together with those that came from the file."""
        found = {each.title: each for each in self.saved_summaries}
        found |= {each.title: summarise(each) for each in self.evaluations(*others)}
        return tuple(found[title] for title in sorted(found, key=self._precedence))

    def _precedence(self, title: str) -> int:
        """A test set of the user's own comes before cross-validation, and a random tenth after."""
        of_test_rows = 1 if self.design.plan.first_rows is not None else 3
        return {external.EXTERNAL: 0, external.TEST_ROWS: of_test_rows}.get(title, 2)

    @cached_property
    def on_test_rows(self) -> Evaluation:
        """How the models do on the rows that were held out for testing."""
        cohort, split = self.data()
        if self.design.final:
            raise InputError(
                "A final study has no test rows. Its figures are in `cross_validation`."
            )
        known = cohort.features, cohort.labels, cohort.groups
        return external.evaluate(
            self, external.TEST_ROWS, *known, split.test, follow_up=cohort.follow_up
        )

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
        record = replace(
            self.record,
            summaries=self.summaries(*evaluations),
            table=self.data()[0].as_filed.table if with_patients else None,
            external=self.record.external if with_patients else None,
        )
        return study_file.pack(self, record)

    def save(self, path: Any, *evaluations: Evaluation, with_patients: bool = False) -> None:
        """Write the study file to a path or a binary file, with the figures of `evaluations`.

        `with_patients` adds the table, and makes the file as sensitive as that.
        """
        archive.write(self.to_bytes(*evaluations, with_patients=with_patients), path)

    def report(
        self, path: str | PathLike[str], *evaluations: Evaluation, comparison: Any = None
    ) -> None:
        """Write the manuscript as .docx or .html, or its tables as .xlsx.

        It reports `evaluations`, or without any a cross-validation, and a comparison if given.
        """
        from classifier.views.document import manuscript  # which is built on studies

        makers = {".docx": "to_docx", ".html": "to_html", ".xlsx": "to_xlsx"}
        if not isinstance(path, str | PathLike) or Path(path).suffix.lower() not in makers:
            raise InputError(f"Give a path that ends in one of {listed(list(makers))}.")
        self.data()
        written = manuscript(
            self, *(evaluations or self._default_evaluations()), comparison=comparison
        )
        content = getattr(written, makers[Path(path).suffix.lower()])()
        archive.write(content.encode() if isinstance(content, str) else content, path)

    def calculator(self, path: Any, *evaluations: Evaluation) -> None:
        """Write the risk equation as one HTML file that works offline. It holds no patients."""
        from classifier.views.calculator import calculator

        archive.write(
            calculator(self, *(evaluations or self._default_evaluations())).encode(), path
        )

    def _default_evaluations(self) -> list[Evaluation]:
        """A cross-validation, where the study has none yet and can have one."""
        folds = None if self.folds or not self.trainer else self._fit_folds(unwatched)
        return [folds.evaluate(self.record.choices.thresholds)] if folds else []

    def _fit_folds(self, progress: Progress) -> Folds | None:
        cohort, design, choices = self.data()[0], self.design, self.record.choices
        if not design.allows_folds:
            return None
        validation = Validation(cohort, choices.folds, design.settings, design.plan.seed)
        return validation.fit(choices.repeats, progress)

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
                fitted[kind.name] = FittedModel.fit(kind, trainer, design.settings, progress)
        choice = self.record.recommendation
        if not (choice and choice.model in fitted):
            choice = self.recommendation
        fitted = with_thresholds(fitted, self.record.choices.thresholds, choice.model)
        imputer = self.imputer or trainer.imputer
        return Study(design, fitted, imputer, choice, self.middle_zone, trainer, self.record)


def recorded_as(
    classes: tuple[str, ...], state: int, follow_up: FollowUp | None, row: int
) -> str | None:
    """A row's recorded outcome. A censored patient is never called well."""
    if follow_up and state == CENSORED:
        return (
            f"not known: followed for {span_text(round(follow_up.times[row], 1), follow_up.unit)}"
        )
    return classes[state] if state >= 0 else None


def explain_member(predictor: Predictor, cohort: Cohort, row: int, part: str) -> Explanation:
    """One row of the cohort."""
    patient, label = cohort.ids.iloc[row], cohort.states[row]
    has_id = cohort.roles.patient_id is not None and patient != f"row {row + 1}"
    return explain_row(
        predictor,
        cohort.features.take([row]),
        patient=patient if has_id else None,
        row=row + 1,
        recorded=recorded_as(cohort.classes.names, label, cohort.follow_up, row),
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
    study = Study(**vars(predictor), record=record)
    if record.table is None:
        return study
    if tuple(record.table.columns) != (study.design.filed or study.design).columns:
        raise InputError("The patients in this file are damaged or altered. Save it again.")
    return study._with_patients(record.table, unwatched)

"""The one way from choices to results, for Python and the pages alike. Each is computed once."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from classifier.compute import Progress, stage, unwatched
from classifier.data.cohort import Cohort
from classifier.data.matching import Newcomers
from classifier.data.split import SplitPlan
from classifier.errors import InputError, require_type
from classifier.evaluation.results import RECOMMENDED, Evaluation
from classifier.kinds import kinds_for
from classifier.kinds.base import ModelKind
from classifier.kinds.training import Settings
from classifier.study import external
from classifier.study.choices import Choices
from classifier.study.groundwork import Groundwork
from classifier.study.jobs import Job, Jobs, Work
from classifier.study.model import FittedModel
from classifier.study.source import Source
from classifier.study.study import Study
from classifier.study.study_file import Record
from classifier.study.validation import Folds, Validation

if TYPE_CHECKING:  # its libraries are slow to import, and wait until they are needed
    from classifier.comparison.results import Comparison

HEAD_START = 0.3  # seconds for which work that may never be needed leaves the cores to the page


class Session(Groundwork):
    """Tables and choices, with the models, evaluations and study file that follow from them."""

    # The models

    def settings(self) -> Settings:
        """The settings, with an adopted winner, and no more features to draw than there are."""
        chosen, cohort = self.choices.settings, self.trainer().cohort
        chosen = chosen.within(cohort) if self.source else chosen
        return replace(chosen, winner=self.choices.in_force.winner or chosen.winner)

    def kinds(self) -> list[ModelKind]:
        return kinds_for(len(self.trainer().cohort.classes.names), self.settings())

    def start_training(self) -> None:
        self._stop_outdated_folds()
        for kind in self.kinds():
            self._start_fit(kind)

    def estimator(self, kind: ModelKind) -> Any:
        """A model before calibration, which is all that its sliders need."""
        return self._wait(self._start_fit(kind))

    def model(self, kind: ModelKind) -> FittedModel:
        return self._wait(self._start_calibration(kind))

    def study(self) -> Study:
        """The study in use: the models as they are now set, calibrated and with thresholds."""
        if self.saved and not (self.source or self.settled):
            plain = self.saved
        elif self.choices.final:
            plain = self._final()
        else:
            plain = self._developed()
        two_groups, names = plain.design.classes.two_groups, (*plain.fitted, RECOMMENDED)
        thresholds = {n: t for n, t in self.choices.thresholds.items() if two_groups and n in names}
        zone = self.choices.middle_zone if two_groups else None
        return self.compute(
            "thresholds",
            (plain, thresholds, zone),
            None,
            lambda _: replace(plain.with_thresholds(thresholds), middle_zone=zone),
        )

    def _developed(self) -> Study:
        self.start_training()
        jobs = {kind.name: self._start_calibration(kind) for kind in self.kinds()}
        fitted = {name: self._wait(job) for name, job in jobs.items()}
        plan, settings = self.plan(), self.settings()
        record = Record(Choices(plan=plan, settings=settings))
        if (saved := self._saved_study(final=False)) and saved.fitted.keys() == fitted.keys():
            record = replace(saved.record, table=None, external=None)
        elif saved:
            record = replace(record, summaries=saved.saved_summaries)
        parts = self.trainer(), plan, settings, fitted
        label = "Summarising the training rows"
        return self.compute("study", parts, label, lambda _: Study.of(*parts, record))

    def _final(self) -> Study:
        if saved := self._saved_study(final=True):
            return saved
        developed, label = self._developed(), "Refitting on all patients"
        final = self.compute("final", developed, label, developed.refitted_on_everyone)
        folds = None
        if developed.design.allows_folds:  # the models are of use before their figures are in
            self.start_folds()
            folds = self.folds() if self.has_cross_validated() else None
        return self.compute("carried", (final, folds), None, lambda _: replace(final, folds=folds))

    def _start_fit(self, kind: ModelKind) -> Job:
        trainer, settings, saved = self.trainer(), self.settings(), self._saved_model(kind)
        work = (lambda _: saved.estimator) if saved else partial(kind.fit, trainer, settings)
        key = trainer, kind.settings_used(settings), saved
        return self.jobs.start(f"fit {kind.name}", key, f"Training: {kind.title.lower()}", work)

    def _start_calibration(self, kind: ModelKind) -> Job:
        estimator, saved = self.estimator(kind), self._saved_model(kind)
        work = partial(FittedModel.calibrate, kind, estimator, self.trainer(), self.settings())
        return self.jobs.start(
            f"calibrate {kind.name}",
            self._start_fit(kind),
            f"Calibrating: {kind.title.lower()}",
            (lambda _: saved) if saved else work,
        )

    def is_saved_split(self) -> bool:
        """Whether the patients, their roles and their split are those of the opened file."""
        if not (self.saved and self.source):
            return False
        design, cohort = self.saved.design, self.trainer().cohort
        same_table = (
            self.saved.cohort is not None and self.saved.cohort.as_filed.table is self.source.table
        )
        return (
            (same_table or cohort.fingerprint == design.fingerprint)
            and replace(self.plan(), test_file=True) == replace(design.plan, test_file=True)
            and cohort.roles == design.roles
        )

    def _saved_study(self, final: bool) -> Study | None:
        """The opened file's study, if it is the one that the choices describe."""
        saved = self.saved
        if not (saved and saved.design.final == final and self.is_saved_split()):
            return None
        if saved.design.settings != self.settings():
            return None
        if saved.cohort:
            return saved
        cohort = self.cohort()  # a separate test file has completed the table
        return self.compute(
            "restored", cohort, "Restoring", partial(saved.with_table, cohort.as_filed.table)
        )

    def _saved_model(self, kind: ModelKind) -> FittedModel | None:
        saved = self._saved_study(final=False)
        return saved.fitted.get(kind.name) if saved else None

    # The evaluations

    def validation(self) -> Validation:
        self._stop_outdated_folds()
        key = self._validation_key()
        return self.jobs.start("validation", key, None, lambda _: Validation(*key)).result()

    def repeats(self) -> int:
        return self.choices.repeats or self.validation().usual_repeats

    def start_folds(self) -> Job:
        """Cross-validate in the background."""
        validation, repeats = self.validation(), self.repeats()
        self.jobs.forget("first repeat")
        work = partial(validation.fit, repeats)
        return self.jobs.start("folds", (validation, repeats), "Cross-validating", work)

    def look_ahead(self) -> None:
        """On a small table, fit the first repeat before it is asked for."""
        with suppress(InputError):  # the Evaluate page says why
            validation = self.validation()
            if validation.usual_repeats > 2 and not self.jobs.latest("folds"):
                work = partial(_after_a_moment, partial(validation.fit, 1))
                self.jobs.start("first repeat", validation, "Cross-validating", work)

    def folds(self) -> Folds:
        """All repeats, once they are in."""
        folds = self.folds_so_far()
        return folds if folds and self.has_cross_validated() else self._wait(self.start_folds())

    def folds_so_far(self) -> Folds | None:
        """The repeats that are in. Starts no work."""
        return self.validation().so_far(self.repeats())

    def cross_validation(self, folds: Folds | None = None) -> Evaluation:
        """The figures of some repeats, by default of all."""
        folds, chosen = folds or self.folds(), self.choices.thresholds
        thresholds = chosen if folds.cohort.classes.two_groups else {}
        return self.compute(
            "cross-validation",
            (folds, thresholds),
            "Collecting the folds",
            lambda _: folds.evaluate(thresholds),
        )

    def has_cross_validated(self) -> bool:
        if not (self.source and self.jobs.finished("validation", self._validation_key())):
            return False
        folds = self.folds_so_far()
        return folds is not None and len(folds.repeats) == self.repeats()

    def awaits_folds(self) -> bool:
        """Whether the study is final, and has no figures yet."""
        study = self.study()
        return (
            bool(self.source) and study.design.final and not (study.folds or study.saved_summaries)
        )

    def _validation_key(self) -> tuple[Cohort, int | None, Settings, int]:
        return self.trainer().cohort, self.choices.folds, self.settings(), self.choices.plan.seed

    def _stop_outdated_folds(self) -> None:
        if not self.jobs.find("validation", self._validation_key()):
            self.jobs.forget("folds")
            self.jobs.forget("first repeat")

    def external_patients(self, source: Source) -> Newcomers:
        design = self.study().design
        answers = self.choices.external_answers.about(design, source.table)
        return self.compute(
            "external patients",
            (self.study(), source, answers),
            "Matching the columns",
            lambda _: design.read(source.table, answers, diagnosed=True),
        )

    def external_validation(self, source: Source) -> Evaluation:
        parts = self.study(), source.table, self.external_patients(source)
        return self.compute(
            "external",
            parts[2],
            "Judging the external patients",
            lambda _: external.validate(*parts),
        )

    def other_evaluations(self, cross_validated: bool = True) -> list[Evaluation]:
        """The cross-validation if it is done, and the external validation if its file fits."""
        found = [self.cross_validation()] if cross_validated and self.has_cross_validated() else []
        if self.external_source:
            with suppress(InputError):  # the Evaluate page says why
                found.append(self.external_validation(self.external_source))
        return found

    def comparison(self) -> "Comparison | None":
        """The repeats of the comparison that have finished, or else the saved one."""
        if job := self.jobs.latest("comparison"):
            return job.key.latest
        content = self.saved and self.saved.record.comparison
        if not content or (self.source and not self.is_saved_split()):
            return None
        from classifier.comparison.saving import from_json

        return self.compute("saved comparison", content, None, lambda _: from_json(content))

    # The study file

    def with_record(self) -> Study:
        """The study in use, together with the choices and the notes that led to it."""
        study = self.study()
        if self.awaits_folds():
            self.jobs.forget_stopped(but=["comparison"])
            study = replace(study, folds=self.folds())
        record = replace(study.record, choices=replace(self.choices, plan=study.design.plan))
        if self.source:
            other = self.external_source.table if self.external_source else None
            record = replace(record, notes=self.source.notes, external=other)
        return replace(study, record=record)

    def to_bytes(self, with_patients: bool = False) -> bytes:
        """The study file, with every choice and result."""
        study, comparison = self.with_record(), self.comparison()
        if comparison:
            from classifier.comparison.saving import to_json

            study = replace(study, record=replace(study.record, comparison=to_json(comparison)))
        return study.to_bytes(*self.other_evaluations(), with_patients=with_patients)


def _after_a_moment(work: Work, progress: Progress) -> Any:
    time.sleep(HEAD_START)
    progress(0)
    return work(progress)


def train(
    cohort: Cohort,
    plan: SplitPlan | None = None,
    settings: Settings | None = None,
    progress: Progress = unwatched,
) -> Study:
    """Split the cohort, then fit and calibrate the models, as the dashboard does.

    Parameters
    ----------
    plan : which patients train, validate and test; by default 8:1:1 at random
    settings : by default those that the sliders start on
    progress : called with the share that is done; raising in it stops the work

    Example
    -------
    `train(cohort, SplitPlan(seed=1), Settings(trees=300))`
    """
    session = Session(Jobs(unwatched))
    session.settled = require_type("cohort", cohort, Cohort, "Cohort.from_table(table)")
    session.choose(
        plan=require_type("plan", plan or SplitPlan(), SplitPlan, "SplitPlan(test=0.2)"),
        settings=require_type("settings", settings or Settings(), Settings, "Settings(trees=200)"),
    )
    steps = [
        (step, kind) for kind in session.kinds() for step in (session.estimator, session.model)
    ]
    for done, (step, kind) in enumerate(steps):
        session.jobs.watcher = stage(progress, done / len(steps), (done + 1) / len(steps))
        step(kind)
    return session.study()

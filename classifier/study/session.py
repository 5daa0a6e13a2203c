"""The one way from choices to results, for Python and the pages alike. Each is computed once."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from classifier.compute import Progress, stage, unwatched
from classifier.data.cohort import Cohort
from classifier.data.column_choices import ColumnChoices
from classifier.data.example import EXAMPLE_NAME, EXAMPLE_WORDS
from classifier.data.matching import Newcomers, Terms
from classifier.data.split import SplitPlan, make_split
from classifier.data.words import Words, renamed
from classifier.errors import InputError, require_type
from classifier.evaluation.results import RECOMMENDED, Evaluation
from classifier.kinds import kinds_for
from classifier.kinds.base import ModelKind
from classifier.kinds.training import Settings, Trainer
from classifier.study import external
from classifier.study.choices import Choices
from classifier.study.jobs import Job, Jobs
from classifier.study.model import FittedModel
from classifier.study.source import Source
from classifier.study.study import Study
from classifier.study.study_file import Record
from classifier.study.test_file import with_test_rows
from classifier.study.validation import Folds, fit_folds

if TYPE_CHECKING:  # its libraries are slow to import, and wait until they are needed
    from classifier.comparison.results import Comparison

Result = TypeVar("Result")

# The slots that later results rest on. When one changes, all after it is stopped and freed.
_FOUNDATIONS = [
    "reading",
    "opening",
    "own cohort",
    "test terms",
    "test file",
    "cohort",
    "worded",
    "split",
]


class NoPatients(InputError):
    """There is no table yet."""


class Session:
    """Tables and choices, with the results that follow from them.

    source, settled : the table of patients, or instead a cohort that is already settled
    test_source, external_source : a separate test file, and a file for external validation
    saved : an opened study file. Its models and figures stand while the choices are its own.
    """

    def __init__(self, jobs: Jobs, wait: Callable[[Job], Any] = Job.result) -> None:
        self.jobs, self._wait = jobs, wait
        self.choices = Choices()
        self.source: Source | None = None
        self.settled: Cohort | None = None
        self.test_source: Source | None = None
        self.external_source: Source | None = None
        self.saved: Study | None = None

    def choose(self, **changes: Any) -> None:
        """Change some choices. Thresholds are for one disease, and end with it."""
        before, filed = self.choices.columns, self.words().backward()
        if columns := changes.get("columns"):  # choices are kept under the file's own names
            changes["columns"] = renamed(columns, filed)
        if (adopted := changes.get("adopted")) and adopted.signature:
            signature = tuple(filed.get(name, name) for name in adopted.signature)
            changes["adopted"] = replace(adopted, signature=signature)
        self.choices = replace(self.choices, **changes)
        after = self.choices.columns
        if before and after and before.outcome != after.outcome:
            self.choices = replace(self.choices, thresholds={}, middle_zone=None)

    def change(self, part: str, **changes: Any) -> None:
        """Change some fields of one choice, such as the settings."""
        self.choose(**{part: replace(getattr(self.choices, part), **changes)})

    def compute(
        self, slot: str, key: Any, label: str | None, work: Callable[[Progress], Result]
    ) -> Result:
        """The result of `work`, computed again only when `key` changes."""
        if slot in _FOUNDATIONS[2:] and not self.jobs.find(slot, key):
            self.jobs.forget_all(but=_FOUNDATIONS[: _FOUNDATIONS.index(slot)])
        return self._wait(self.jobs.start(slot, key, label, work))

    # The patients

    def words(self) -> Words:
        if self.choices.words is None and self.source:
            return words_of(self.source)
        return self.choices.words or Words()

    def own_cohort(self) -> Cohort:
        """The cohort of the main table alone."""
        source, columns = self.source, self.choices.columns or ColumnChoices()
        if self.settled:
            return self.settled
        if source is None:
            raise NoPatients(
                "This study file holds no patients. Add its original table on the Data page."
                if self.saved
                else "First load a table of patients, or the example."
            )
        return self.compute(
            "own cohort",
            (source, columns),
            "Preparing the columns",
            lambda _: columns.settle(source.table, source.kinds),
        )

    def test_patients(self, test: Source) -> tuple[Terms, Newcomers]:
        """The separate test file, in the terms of the main table."""
        own, label = self.own_cohort(), "Matching the test file"
        terms = self.compute("test terms", own, label, lambda _: Terms.of(own, own.usable))
        answers = self.choices.test_answers.about(terms, test.table)
        read = partial(terms.read, test.table, answers, diagnosed=True)
        return terms, self.compute("test file", (own, test, answers), label, lambda _: read())

    def cohort(self) -> Cohort:
        """All the patients, in the user's own words."""
        filed, words = self._with_test_file(), self.words()
        return self.compute("worded", (filed, words), "Naming", lambda _: filed.in_words(words))

    def _with_test_file(self) -> Cohort:
        own, own_ids = self.own_cohort(), self.choices.own_test_ids
        if self.test_source is None:
            return own
        parts = own, self.test_patients(self.test_source)[1], own_ids
        return self.compute(
            "cohort", parts, "Adding the test file", lambda _: with_test_rows(*parts)
        )

    def plan(self) -> SplitPlan:
        if self.test_source and self.source:
            return replace(self.choices.plan, first_rows=len(self.source.table), test_file=True)
        return self.choices.plan

    def whole_trainer(self) -> Trainer:
        """The cohort and its split, before any signature narrows the features."""
        cohort, plan = self.cohort(), self.plan()
        return self.compute(
            "split",
            (cohort, plan),
            "Splitting the patients",
            lambda _: Trainer(cohort, make_split(cohort, plan), plan.seed),
        )

    def trainer(self) -> Trainer:
        """What the models train on."""
        whole, features = self.whole_trainer(), self.choices.in_force.signature
        features = tuple(map(whole.cohort.words.name, features or ()))
        if not features or not set(features) <= set(whole.cohort.roles.features):
            return whole
        return self.compute(
            "narrowed",
            (whole, features),
            "Selecting the features",
            lambda _: replace(whole, cohort=whole.cohort.narrowed(features)),
        )

    # The models

    def settings(self) -> Settings:
        """The settings, with an adopted winner, and no more features to draw than there are."""
        chosen, most = self.choices.settings, len(self.trainer().cohort.roles.features)
        if self.source and isinstance(chosen.max_features, int) and chosen.max_features > most:
            chosen = replace(chosen, max_features=most)
        return replace(chosen, winner=self.choices.in_force.winner or chosen.winner)

    def kinds(self) -> list[ModelKind]:
        return kinds_for(len(self.trainer().cohort.classes.names), self.settings())

    def start_training(self) -> None:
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
        folds = None if developed.design.selected_from else self.folds()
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

    def folds(self) -> Folds:
        return self.compute(
            "folds", self._folds_key(), "Cross-validating", partial(fit_folds, *self._folds_key())
        )

    def cross_validation(self) -> Evaluation:
        folds, chosen = self.folds(), self.choices.thresholds
        thresholds = chosen if folds.cohort.classes.two_groups else {}
        return self.compute(
            "cross-validation",
            (folds, thresholds),
            "Collecting the folds",
            lambda _: folds.evaluate(thresholds),
        )

    def has_cross_validated(self) -> bool:
        return bool(self.source and self.jobs.finished("folds", self._folds_key()))

    def _folds_key(self) -> tuple[Any, ...]:
        effort = self.choices.repeats, self.choices.folds
        return self.trainer().cohort, *effort, self.settings(), self.choices.plan.seed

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


def words_of(source: Source) -> Words:
    """The names that come with a file: its variable labels, or the example's classes."""
    if source.name == EXAMPLE_NAME:
        return EXAMPLE_WORDS
    return (
        Words.of_labels(source.reading.labels, source.table.columns)
        if source.reading and source.reading.labels
        else Words()
    )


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

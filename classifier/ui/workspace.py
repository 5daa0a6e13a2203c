"""One user's choices, and the results that follow from them, each computed once."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from classifier.compute import Progress
from classifier.data.cohort import Cohort
from classifier.data.draft import Draft
from classifier.data.split import SplitPlan, make_split
from classifier.errors import InputError
from classifier.evaluation.results import TITLES, Evaluation
from classifier.study.fitting import Settings, Trainer, model_names
from classifier.study.risk import Calibration, Threshold, calibrate
from classifier.study.study import Study
from classifier.study.validation import fit_folds
from classifier.ui import visitors
from classifier.ui.dataset import Dataset, Request
from classifier.ui.jobs import Job, Jobs
from classifier.ui.waiting import result_of

if TYPE_CHECKING:  # their libraries are slow to import, and wait until they are needed
    from classifier.comparison.results import Comparison
    from classifier.comparison.run import Run
    from classifier.comparison.winner import Winner

Result = TypeVar("Result")

# The slots that later results rest on. When one changes, everything after it is forgotten.
_FOUNDATIONS = ["reading", "opening", "cohort", "split"]


class TooEarly(InputError):
    """A page was opened before the Data page was finished."""


class Signature(NamedTuple):
    """Features selected on the training rows of `trainer`. They hold for that split alone."""

    trainer: Trainer
    features: tuple[str, ...]


class Workspace:
    """`notes` keeps the pages' smaller choices, and is emptied with each new table."""

    def __init__(self) -> None:
        self.jobs = Jobs()
        self.incoming: Request | None = None
        self.dataset: Dataset | None = None
        self.draft = Draft()
        self.plan = SplitPlan()
        self.settings = Settings()
        self.thresholds: dict[str, Threshold] = {}
        self.effort: tuple[int | None, int | None] = (None, None)  # repeats and folds
        self.signature: Signature | None = None
        self.opened: Study | None = None
        self.notes: dict[str, Any] = {}
        self._scalings: WeakKeyDictionary[Trainer, str] = WeakKeyDictionary()

    def change(self, part: str, **changes: Any) -> None:
        """Replace some fields of the draft, the plan or the settings."""
        setattr(self, part, replace(getattr(self, part), **changes))

    def compute(
        self, slot: str, key: Any, label: str, work: Callable[[Progress], Result]
    ) -> Result:
        """The result of `work`, computed again only when `key` changes."""
        if slot in _FOUNDATIONS[2:] and not self.jobs.find(slot, key):
            self.jobs.forget_all(but=_FOUNDATIONS[: _FOUNDATIONS.index(slot)])
        return result_of(self.jobs.start(slot, key, label, work), self.jobs)

    def whole_cohort(self) -> Cohort:
        """The cohort as the Data page defines it."""
        dataset, draft = self.dataset, self.draft
        if dataset is None:
            raise TooEarly("First load a table of patients, or the example.")
        return self.compute(
            "cohort",
            (dataset, draft),
            "Preparing the columns",
            lambda _: draft.settle(dataset.table, dataset.kinds),
        )

    def whole_trainer(self) -> Trainer:
        """The cohort and its split, with all the features of the Data page."""
        cohort, plan = self.whole_cohort(), self.plan
        return self.compute(
            "split",
            (cohort, plan),
            "Splitting the patients",
            lambda _: Trainer(cohort, make_split(cohort, plan), plan.seed),
        )

    def trainer(self) -> Trainer:
        """What the three models train on."""
        try:
            whole = self.whole_trainer()
        except InputError as error:
            raise TooEarly(
                f"The data is not ready yet. {error}" if self.dataset else error
            ) from None
        if self.signature is None or self.signature.trainer is not whole:
            self.signature = None
            return whole
        features = self.signature.features
        return self.compute(
            "narrowed",
            self.signature,
            "Selecting the features",
            lambda _: replace(whole, cohort=whole.cohort.narrowed(features)),
        )

    def is_ready(self) -> bool:
        """Whether there are models to use, or soon will be. Starts no work."""
        cohort = self.jobs.finished("cohort", (self.dataset, self.draft))
        return bool(self.opened or self.jobs.finished("split", (cohort, self.plan)))

    def other_evaluations(self) -> list[Evaluation]:
        """The cross-validation and the external validation of the models in use, where done."""
        judged, external = self.notes.get("external validation", (None, None))
        folds = None if self.opened else self.cross_validation(only_if_done=True)
        return [
            each for each in (folds, external if judged is self.study_in_use() else None) if each
        ]

    def model_names(self) -> tuple[str, ...]:
        return model_names(len(self.trainer().cohort.classes.names))

    def usable_settings(self) -> Settings:
        """The settings, with M no larger than the number of features."""
        m, most = self.settings.max_features, len(self.trainer().cohort.roles.features)
        return replace(self.settings, max_features=min(m, most) if isinstance(m, int) else m)

    def start_fit(self, name: str, settings: Settings | None = None, fitted: Any = None) -> Job:
        """A forest that searches for M keeps its own slot, so that its search stays on show."""
        trainer, settings = self.trainer(), settings or self.usable_settings()
        slot = "searched forest" if name == "forest" and settings.max_features == "oob" else name
        work = partial(self._fit, trainer, name, settings) if fitted is None else lambda _: fitted
        return self.jobs.start(
            slot, (trainer, settings.of(name)), f"Training the {TITLES[name].lower()}", work
        )

    def _fit(self, trainer: Trainer, name: str, settings: Settings, progress: Progress) -> Any:
        """The scaling is chosen once for a split, so that a slider changes only what it names."""
        if name != "logistic" or settings.scaling != "auto":
            return trainer.fit(name, settings, progress)
        model = trainer.fit(
            name, replace(settings, scaling=self._scalings.get(trainer, "auto")), progress
        )
        self._scalings[trainer] = model.scaling
        return model

    def start_training(self) -> None:
        for name in self.model_names():
            self.start_fit(name)

    def model(self, name: str, settings: Settings | None = None) -> Any:
        return result_of(self.start_fit(name, settings), self.jobs)

    def previous_descent(self, trainer: Trainer, model: Any) -> Any:
        """The logistic model shown before this one, if it trained on the same rows."""
        shown_for, latest, earlier = self.notes.get("descents", (None, None, None))
        if latest is not model:
            earlier = latest if shown_for is trainer else None
            self.notes["descents"] = (trainer, model, earlier)
        return earlier

    def start_calibration(self, name: str, known: Calibration | None = None) -> Job:
        model = self.model(name)
        work = partial(calibrate, model, self.trainer()) if known is None else lambda _: known
        return self.jobs.start(
            f"{name} calibration", model, f"Calibrating the {TITLES[name].lower()}", work
        )

    def calibration(self, name: str) -> Calibration:
        return result_of(self.start_calibration(name), self.jobs)

    def usable_thresholds(self) -> dict[str, Threshold]:
        return dict(self.thresholds) if self.trainer().cohort.classes.two_groups else {}

    def study(self) -> Study:
        """The three models as they are now set, calibrated and with their thresholds."""
        self.start_training()
        trainer, plan, settings = self.trainer(), self.plan, self.usable_settings()
        models = {name: self.model(name) for name in self.model_names()}
        calibrating = {name: self.start_calibration(name) for name in models}
        calibrations = {name: result_of(job, self.jobs) for name, job in calibrating.items()}
        reading = self.dataset.request.options if self.dataset else None

        def assemble(progress: Progress) -> Study:
            study = Study.assemble(trainer, plan, settings, models, calibrations)
            return replace(
                study, design=replace(study.design, reading=reading or study.design.reading)
            )

        plain = self.compute("study", (trainer, models), "Summarising the training rows", assemble)
        thresholds = self.usable_thresholds()
        return self.compute(
            "thresholds",
            (plain, thresholds),
            "Setting the thresholds",
            lambda _: plain.with_thresholds(thresholds),
        )

    def study_in_use(self) -> Study:
        """The model file if one is open, otherwise the models trained here."""
        return self.opened or self.study()

    def cross_validation(self, only_if_done: bool = False) -> Evaluation | None:
        cohort, settings, thresholds = (
            self.trainer().cohort,
            self.usable_settings(),
            self.usable_thresholds(),
        )
        key = (cohort, *self.effort, settings, self.plan.seed)
        if only_if_done and self.jobs.finished("folds", key) is None:
            return None
        folds = self.compute("folds", key, "Cross-validating", partial(fit_folds, *key))
        return self.compute(
            "cross-validation",
            (folds, thresholds),
            "Collecting the folds",
            lambda _: folds.evaluate(thresholds),
        )

    def start_comparison(self, run: "Run") -> None:
        """It lasts until the cohort or the split changes."""
        self.jobs.forget("winner")
        self.jobs.start("comparison", run, "Comparing", run.carry_out)

    def comparison_job(self) -> Job | None:
        return self.jobs.latest("comparison")

    def comparison(self) -> "Comparison | None":
        """The repeats of the comparison that have finished."""
        job = self.comparison_job()
        return job.key.latest if job else None

    def winner(self) -> "Winner | None":
        job = None if self.opened else self.jobs.latest("winner")
        return result_of(job, self.jobs) if job else None


def workspace() -> Workspace:
    """The workspace of the user whose page is running."""
    return visitors.own_workspace(Workspace)

"""One user's session, with what only the pages need."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from classifier.data.column_choices import ColumnChoices
from classifier.errors import InputError
from classifier.kinds.training import Trainer
from classifier.study.choices import Choices
from classifier.study.groundwork import NoPatients
from classifier.study.jobs import Jobs
from classifier.study.session import Session
from classifier.study.source import Request, Source, Upload
from classifier.ui import visitors
from classifier.ui.waiting import result_of

if TYPE_CHECKING:  # their libraries are slow to import
    from classifier.comparison.results import Comparison
    from classifier.comparison.run import Run


class Compared(NamedTuple):
    """A comparison, with the choices and the test file that it was started under."""

    run: "Run"
    grounds: dict[str, Any]
    test_source: Source | None

    def holds_for(self, session: Session) -> bool:
        return (self.grounds, self.test_source) == (_grounds(session.choices), session.test_source)


class Workspace(Session):
    """A session whose waits show their progress.

    incoming : a table or a study file that has been uploaded, and is not yet in use
    name : that of the study's file
    untouched : the choices as they were when the study began
    last_comparison : outlasts a change of the columns or the split, which may be taken back
    notes : what the pages show, such as the open tab; emptied with each new study
    """

    def __init__(self) -> None:
        jobs = Jobs()
        super().__init__(jobs, lambda job: result_of(job, jobs))
        self.incoming: Request | Upload | None = None
        self.name = ""
        self.untouched = Choices()
        self.last_comparison: Compared | None = None
        self.notes: dict[str, Any] = {}

    @property
    def columns(self) -> ColumnChoices:
        return self.choices.columns or ColumnChoices()

    @columns.setter
    def columns(self, chosen: ColumnChoices) -> None:
        self.choose(columns=chosen)

    def trainer(self) -> Trainer:
        try:
            return super().trainer()
        except NoPatients:
            raise
        except InputError as error:
            raise NoPatients(f"The data is not ready yet. {error}") from None

    def start_comparison(self, run: "Run") -> None:
        self.last_comparison = Compared(run, _grounds(self.choices), self.test_source)
        self.jobs.start("comparison", run, "Comparing", run.carry_out)

    def comparison(self) -> "Comparison | None":
        last = self.last_comparison
        if self.jobs.latest("comparison") or not (last and last.holds_for(self)):
            return super().comparison()
        if (found := last.run.latest) is None:
            return None
        names = tuple(map(self.words().name, last.run.cohort.as_filed.roles.features))
        rename = partial(replace, found, features=names)
        return self.compute("kept comparison", (found, names), None, lambda _: rename())

    def return_to(self, compared: Compared) -> None:
        """Take back the changes that put a comparison out of date."""
        self.choose(**compared.grounds)
        self.test_source = compared.test_source
        self.notes.pop("awaiting test file", None)

    def is_ready(self) -> bool:
        """Whether there are models to use, or soon will be. Starts no work."""
        if self.source is None:
            return self.saved is not None
        own = self.jobs.finished("own cohort", (self.source, self.columns))
        joined = self.jobs.latest("cohort") if self.test_source else None
        cohort = self.jobs.finished("cohort", joined.key) if joined else own
        worded = self.jobs.finished("worded", (cohort, self.words()))
        return bool(own and self.jobs.finished("split", (worded, self.plan())))


def _grounds(choices: Choices) -> dict[str, Any]:
    """The choices that say which patients and columns a comparison sees."""
    names = ("columns", "plan", "test_answers", "own_test_ids")
    return {name: getattr(choices, name) for name in names}


def workspace() -> Workspace:
    """The workspace of the user whose page is running."""
    return visitors.own_workspace(Workspace)

"""One user's session, with what only the pages need."""

from typing import Any

from classifier.data.column_choices import ColumnChoices
from classifier.errors import InputError
from classifier.kinds.training import Trainer
from classifier.study.choices import Choices
from classifier.study.jobs import Jobs
from classifier.study.session import NoPatients, Session
from classifier.study.source import Request, Upload
from classifier.ui import visitors
from classifier.ui.waiting import result_of


class Workspace(Session):
    """A session whose waits show their progress.

    incoming : a table or a study file that has been uploaded, and is not yet in use
    name : that of the study's file
    untouched : the choices as they were when the study began
    notes : what the pages show, such as the open tab; emptied with each new study
    """

    def __init__(self) -> None:
        jobs = Jobs()
        super().__init__(jobs, lambda job: result_of(job, jobs))
        self.incoming: Request | Upload | None = None
        self.name = ""
        self.untouched = Choices()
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

    def is_ready(self) -> bool:
        """Whether there are models to use, or soon will be. Starts no work."""
        if self.source is None:
            return self.saved is not None
        own = self.jobs.finished("own cohort", (self.source, self.columns))
        joined = self.jobs.latest("cohort") if self.test_source else None
        cohort = self.jobs.finished("cohort", joined.key) if joined else own
        return bool(own and self.jobs.finished("split", (cohort, self.plan())))


def workspace() -> Workspace:
    """The workspace of the user whose page is running."""
    return visitors.own_workspace(Workspace)

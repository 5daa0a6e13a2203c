"""Taking in a table or a study file. The study in use stays until the user lets it go."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import NamedTuple

from classifier.data.column_choices import ColumnChoices, OpenQuestion
from classifier.data.example import (
    CREDITS,
    EXAMPLE_NAME,
    PRESET_COLUMNS,
    PROGNOSIS_NAME,
    example_bytes,
    prognosis_bytes,
)
from classifier.data.reading import Reading
from classifier.data.split import SplitPlan, make_split
from classifier.errors import InputError
from classifier.study.choices import Choices
from classifier.study.restoring import Opened, restored, with_patients
from classifier.study.source import Request, Source, Upload
from classifier.study.study import Study, load
from classifier.ui.workspace import Workspace


class Arrival(NamedTuple):
    """What became of a file: a table, a saved study or both; and a problem if it cannot be used."""

    name: str
    source: Source | None = None
    choices: Choices = Choices()
    saved: Study | None = None
    problem: str | None = None

    @classmethod
    def of(cls, opened: Opened) -> "Arrival":
        return cls(opened.source.name, *opened)

    @property
    def perhaps_garbled(self) -> Reading | None:
        """The reading of a new table that is not Unicode, until the user says what it is."""
        reading = self.source.reading if self.source and not self.saved else None
        return (
            reading
            if reading and reading.layout.encoding and not self.choices.reading.encoding
            else None
        )


def example() -> Request:
    return Request(Upload(EXAMPLE_NAME, example_bytes()))


def prognosis_example() -> Request:
    return Request(Upload(PROGNOSIS_NAME, prognosis_bytes()))


def receive(space: Workspace) -> Arrival | None:
    """Read the incoming file and take it in. Returns it instead if the user has to decide."""
    incoming, current, choices, saved = space.incoming, space.source, space.choices, space.saved
    if incoming is None:
        return None

    def examine(_: object) -> Arrival:
        if isinstance(incoming, Upload):
            return _open_study(incoming, current)
        return _own_table(incoming, saved) or _read_table(incoming, current, choices)

    arrival = space.compute("reading", incoming, "Reading the file", examine)
    if arrival.problem or arrival.perhaps_garbled or would_lose_work(space, arrival):
        return arrival
    adopt(space, arrival)
    return None


def adopt(space: Workspace, arrival: Arrival) -> None:
    """Make a file's study the one in use."""
    if not is_rereading(space, arrival):
        if not _completes(space, arrival):
            space.external_source, space.notes = None, {}
        if arrival.saved and (external := arrival.saved.record.external) is not None:
            space.external_source = Source("The saved external file", external)
        space.test_source, space.saved = None, arrival.saved
        space.untouched = arrival.choices
    elif arrival.choices.columns != space.choices.columns:
        space.untouched = replace(space.untouched, columns=arrival.choices.columns)
    _use_table(space, arrival)
    space.choices = arrival.choices


def adopt_keeping_choices(space: Workspace, arrival: Arrival) -> None:
    """Put a new version of the table in place of the old, and change nothing else."""
    _use_table(space, arrival)
    space.saved = None
    space.choose(reading=arrival.choices.reading, adopted=None)


def has_same_columns(new: Source | None, old: Source | None) -> bool:
    return bool(new and old and set(old.table.columns) <= set(new.table.columns))


def is_rereading(space: Workspace, arrival: Arrival) -> bool:
    """Whether it is the file in use, under other reading options."""
    return bool(arrival.source and not arrival.saved and arrival.source.rereads(space.source))


def would_lose_work(space: Workspace, arrival: Arrival) -> bool:
    if space.source is None:
        return space.saved is not None and not _completes(space, arrival)
    if space.last_comparison:
        return True
    if is_rereading(space, arrival):
        return space.choices.columns not in (arrival.choices.columns, space.untouched.columns)
    if space.choices != space.untouched or space.test_source or space.external_source:
        return True
    keeps_the_table = arrival.source and arrival.source.rereads(space.source) and not space.saved
    return not (keeps_the_table or space.name in CREDITS)


def _use_table(space: Workspace, arrival: Arrival) -> None:
    space.jobs.forget_all()
    space.name, space.source = arrival.name, arrival.source
    space.incoming = space.last_comparison = None


def _completes(space: Workspace, arrival: Arrival) -> bool:
    """Whether it brings the patients of the study file that is open."""
    if not (space.saved and arrival.saved and arrival.source):
        return False
    return arrival.saved.design.fingerprint == space.saved.design.fingerprint


def _own_table(request: Request, saved: Study | None) -> Arrival | None:
    """The open study file with its patients, if this is their table, read as it was then."""
    if saved and not saved.cohort and request == Request(request.upload):
        with suppress(InputError):
            source = Source.read(replace(request, options=saved.record.choices.reading))
            if opened := restored(saved, source):
                return Arrival.of(opened)
    return None


def _read_table(request: Request, current: Source | None, choices: Choices) -> Arrival:
    try:
        source = Source.read(request)
    except InputError as error:
        return Arrival(request.upload.name, problem=str(error))
    if not source.rereads(current):
        choices = Choices()
    columns = choices.columns
    if not (columns and has_same_columns(source, current)):
        columns = ColumnChoices.suggested(source.table, source.kinds)
        if request == Request(request.upload):
            columns = PRESET_COLUMNS.get(source.name, columns)
    arrival = Arrival(
        source.name, source, replace(choices, columns=columns, reading=request.options)
    )
    try:
        with suppress(OpenQuestion):
            make_split(columns.settle(source.table, source.kinds), SplitPlan())
    except InputError as error:
        return arrival._replace(problem=str(error))
    return arrival


def _open_study(upload: Upload, current: Source | None) -> Arrival:
    try:
        saved = load(BytesIO(upload.content))
    except InputError as error:
        return Arrival(upload.name, problem=str(error))
    if saved.cohort:
        source = Source(upload.name, saved.cohort.as_filed.table, saved.record.notes)
        return Arrival.of(with_patients(saved, source))
    if current and (opened := restored(saved, current)):
        return Arrival.of(opened)
    return Arrival(upload.name, None, saved.record.choices, saved)

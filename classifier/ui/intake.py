"""Taking in a table or a study file. The study in use stays until the user lets it go."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import NamedTuple

from classifier.data.column_choices import ColumnChoices, OpenQuestion
from classifier.data.example import EXAMPLE_NAME, example_bytes
from classifier.data.split import SplitPlan, make_split
from classifier.errors import InputError
from classifier.study.choices import Adopted, Choices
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


def example() -> Request:
    return Request(Upload(EXAMPLE_NAME, example_bytes()))


def receive(space: Workspace) -> Arrival | None:
    """Read the incoming file and take it in. Returns it instead if the user has to decide."""
    if (incoming := space.incoming) is None:
        return None
    examine: Callable[[], Arrival]
    if isinstance(incoming, Upload):
        examine = partial(_open_study, incoming, space.source)
    else:
        examine = partial(_read_table, incoming, space.source, space.choices, space.saved)
    arrival = space.compute("reading", incoming, "Reading the file", lambda _: examine())
    if arrival.problem or _would_lose_work(space, arrival):
        return arrival
    adopt(space, arrival)
    return None


def adopt(space: Workspace, arrival: Arrival) -> None:
    """Make a file's study the one in use."""
    if arrival.saved or not _is_rereading(arrival.source, space.source):
        continues = arrival.saved is not None and arrival.saved.design.fingerprint == (
            space.saved and space.saved.design.fingerprint
        )
        external = arrival.saved.record.external if arrival.saved else None
        if external is not None:
            space.external_source = Source("The saved external file", external)
        elif not continues:
            space.external_source = None
        space.test_source, space.saved, space.notes = None, arrival.saved, {}
        space.untouched = arrival.choices
    space.jobs.forget_all()
    space.name, space.source, space.choices = arrival.name, arrival.source, arrival.choices
    space.incoming = None


def adopt_keeping_choices(space: Workspace, arrival: Arrival) -> None:
    """Put a new version of the table in place of the old, and change nothing else."""
    others, reading = (space.test_source, space.external_source), arrival.choices.reading
    adopt(space, arrival._replace(choices=replace(space.choices, reading=reading, adopted=None)))
    space.test_source, space.external_source = others


def has_same_columns(new: Source | None, old: Source | None) -> bool:
    return bool(new and old and set(old.table.columns) <= set(new.table.columns))


def _is_rereading(new: Source | None, old: Source | None) -> bool:
    return bool(new and old and new.request and old.request) and (
        new.request.upload is old.request.upload  # type: ignore[union-attr]
    )


def _would_lose_work(space: Workspace, arrival: Arrival) -> bool:
    if not arrival.saved and _is_rereading(arrival.source, space.source):
        return False
    if space.source is None:
        return space.saved is not None and not (
            arrival.source and arrival.saved and arrival.source.request
        )
    untouched = space.choices == space.untouched and not (
        space.test_source or space.external_source or space.jobs.latest("comparison")
    )
    keeps_the_table = arrival.source is not None and arrival.source.request is space.source.request
    return not (untouched and (space.name == EXAMPLE_NAME or (keeps_the_table and not space.saved)))


def _read_table(
    request: Request, current: Source | None, choices: Choices, saved: Study | None
) -> Arrival:
    name = request.upload.name
    if saved and not saved.cohort and request == Request(request.upload):
        with suppress(InputError):  # perhaps it is the study's own table, to be read as it was then
            source = Source.read(replace(request, options=saved.record.choices.reading))
            if restored := _restored(name, source, saved, choices):
                return restored
    try:
        source = Source.read(request)
    except InputError as error:
        return Arrival(name, problem=str(error))
    if not _is_rereading(source, current):
        choices = Choices()
    if not (choices.columns and has_same_columns(source, current)):
        choices = replace(choices, columns=ColumnChoices.suggested(source.table, source.kinds))
    arrival = Arrival(name, source, replace(choices, reading=request.options))
    try:
        with suppress(OpenQuestion):
            make_split(
                (choices.columns or ColumnChoices()).settle(source.table, source.kinds), SplitPlan()
            )
    except InputError as error:
        return arrival._replace(problem=str(error))
    return arrival


def _open_study(upload: Upload, current: Source | None) -> Arrival:
    try:
        saved = load(BytesIO(upload.content))
    except InputError as error:
        return Arrival(upload.name, problem=str(error))
    choices = saved.record.choices
    if saved.cohort:
        source = Source(upload.name, saved.cohort.table, saved.record.notes)
        return Arrival(upload.name, source, _as_trained(source, saved, choices), saved)
    restored = current and _restored(current.name, current, saved, choices)
    return restored or Arrival(upload.name, None, choices, saved)


def _restored(name: str, source: Source, saved: Study, choices: Choices) -> Arrival | None:
    """The whole study, if this is its table; or its choices, if only its test file is lacking."""
    design = saved.design
    if saved.own_table(source.table) is not None:
        saved = saved.with_table(source.table)
        source = replace(source, table=saved.data()[0].table)
        return Arrival(name, source, _as_trained(source, saved, choices), saved)
    if source.table.shape[0] == design.plan.first_rows and (*source.table,) == design.columns:
        choices = _as_trained(source, saved, choices)
        plan = replace(choices.plan, first_rows=None, test_file=False)
        adopted = choices.adopted and replace(choices.adopted, plan=plan)
        return Arrival(name, source, replace(choices, plan=plan, adopted=adopted), saved)
    return None


def _as_trained(source: Source, saved: Study, choices: Choices) -> Choices:
    """The choices that lead to the saved models, even if today's guesses would differ."""
    design, columns = (
        saved.design,
        ColumnChoices.of(saved.design.selected_from or saved.design.roles, source.kinds),
    )
    with suppress(InputError):
        settled = choices.columns and choices.columns.settle(source.table, source.kinds)
        if settled and choices.columns and settled.roles == (design.selected_from or design.roles):
            columns = choices.columns
    signature = design.roles.features if design.selected_from else None
    plan = replace(design.plan, test_file=design.plan.first_rows is not None)
    return replace(
        choices,
        columns=columns,
        plan=plan,
        final=design.final,
        settings=replace(design.settings, winner=None),
        adopted=Adopted(columns, plan, signature, design.settings.winner),
    )

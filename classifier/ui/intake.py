"""Taking in a table or a model file. What was loaded before stays until the new one is usable."""

from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from typing import NamedTuple

from classifier.data.draft import Draft, OpenQuestion
from classifier.data.example import EXAMPLE_NAME, example_bytes
from classifier.data.profile import fingerprint
from classifier.data.split import SplitPlan, make_split
from classifier.errors import InputError
from classifier.study.fitting import Settings
from classifier.study.study import Study, load
from classifier.ui.dataset import Dataset, Request, Upload
from classifier.ui.workspace import Signature, Workspace


class Arrival(NamedTuple):
    """What became of a file: a dataset if it could be read, and a problem if it cannot be used."""

    dataset: Dataset | None
    draft: Draft
    problem: str | None = None


def offer(space: Workspace, request: Request) -> None:
    """Have a file read when the Data page next runs."""
    space.incoming = request


def offer_example(space: Workspace) -> None:
    offer(space, Request(Upload(EXAMPLE_NAME, example_bytes())))


def receive(space: Workspace) -> Arrival | None:
    """Read and adopt the file on offer. Returns it instead if there is a problem."""
    request, current, draft, opened = space.incoming, space.dataset, space.draft, space.opened
    if request is None:
        return None
    arrival = space.compute(
        "reading", request, "Reading the file", lambda _: _examine(request, current, draft, opened)
    )
    if arrival.problem:
        return arrival
    adopt(space, arrival)
    return None


def adopt(space: Workspace, arrival: Arrival) -> None:
    """Make a dataset the current one. No result of the one before survives."""
    assert arrival.dataset
    waiting = None if space.notes.get("restored") else space.notes.get("model file")
    if not _is_rereading(arrival.dataset, space.dataset):
        space.plan, space.settings, space.thresholds = SplitPlan(), Settings(), {}
        space.effort, space.notes = (None, None), {}
    space.jobs.forget_all()
    space.dataset, space.draft, space.plan = (
        arrival.dataset,
        arrival.draft,
        arrival.dataset.plan(space.plan),
    )
    space.incoming = space.signature = space.opened = None
    if waiting:  # This table, or the next, may be the model file's own.
        space.notes |= {"model file": waiting, "restored": False}


def open_model(space: Workspace, upload: Upload) -> None:
    """Raises InputError, and changes nothing, for a file that is no sound model file."""
    study = space.compute(
        "opening", upload, "Opening the model file", lambda _: load(BytesIO(upload.content))
    )
    space.opened = space.notes["model file"] = study
    space.notes["restored"] = False
    space.jobs.forget("opening")


def close_model(space: Workspace) -> None:
    space.opened = None
    space.notes.pop("model file", None)


def restore_if_original(space: Workspace) -> None:
    """With a model file and its own table both at hand, carry on from where it was saved."""
    study, dataset = space.notes.get("model file"), space.dataset
    if study is None or dataset is None or space.notes["restored"]:
        return
    design = study.design
    found = space.compute(
        "fingerprint", dataset, "Recognising the table", lambda _: fingerprint(dataset.table)
    )
    if found != design.fingerprint:
        return
    space.draft = Draft.of(design.selected_from or design.roles, dataset.kinds)
    space.plan, space.settings, space.thresholds = (
        design.plan,
        design.settings,
        dict(study.thresholds),
    )
    whole = space.whole_trainer()
    space.signature = Signature(whole, design.roles.features) if design.selected_from else None
    space.trainer()
    space.jobs.forget_all(but=("cohort", "split", "narrowed"))
    for name, model in study.models.items():
        space.start_fit(name, fitted=model)
        space.start_calibration(name, study.calibrations[name])
    space.opened, space.notes["restored"] = None, True


def _examine(
    request: Request, current: Dataset | None, draft: Draft, opened: Study | None
) -> Arrival:
    if opened and request == Request(request.upload):
        with suppress(InputError):  # perhaps it is the model's own table, to be read as it was then
            dataset = Dataset.read(replace(request, options=opened.design.reading))
            if fingerprint(dataset.table) == opened.design.fingerprint:
                return Arrival(dataset, Draft.of(opened.design.roles, dataset.kinds))
    try:
        dataset = Dataset.read(request)
    except InputError as error:
        return Arrival(None, draft, str(error))
    draft = dataset.draft(draft if _is_rereading(dataset, current) else None)
    try:
        with suppress(OpenQuestion):
            make_split(draft.settle(dataset.table, dataset.kinds), dataset.plan(SplitPlan()))
    except InputError as error:
        return Arrival(dataset, draft, str(error))
    return Arrival(dataset, draft)


def _is_rereading(new: Dataset, old: Dataset | None) -> bool:
    """Whether it is the same file with the same columns, so that the choices made still apply."""
    return bool(old and new.request.upload is old.request.upload and new.kinds == old.kinds)

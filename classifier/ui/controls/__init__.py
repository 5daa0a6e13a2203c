"""Each kind's sliders and curves, in a file of the kind's name. No figure is from the test rows.

A file has `show(space, kind)`. It may also have `OPENS_FIRST = True`, and `TEST_VIEWS`, which are
folded under Evaluate's charts. A kind without a file shows what it describes of itself.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from classifier.kinds.base import About, ModelKind
from classifier.ui.show import blocks, derived
from classifier.ui.widgets import folded
from classifier.ui.workspace import Workspace


def show(space: Workspace, kind: ModelKind) -> None:
    if own := _file_of(kind.name):
        own.show(space, kind)
    else:
        model = space.model(kind)
        blocks(derived("description", type(model).describe, model, about(space)), kind.name)


def about(space: Workspace) -> About:
    return derived("about", About.of, space.trainer().cohort)


def first_title(kinds: list[ModelKind]) -> str | None:
    return next((k.title for k in kinds if getattr(_file_of(k.name), "OPENS_FIRST", False)), None)


def offer_views_of_test_rows(space: Workspace) -> None:
    for kind in space.kinds():
        for title, view in getattr(_file_of(kind.name), "TEST_VIEWS", {}).items():
            if box := folded(title):
                with box:
                    view(space, kind)


@cache
def _file_of(name: str) -> ModuleType | None:
    return import_module(f"{__name__}.{name}") if find_spec(f"{__name__}.{name}") else None

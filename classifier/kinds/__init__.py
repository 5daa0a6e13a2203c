"""The kinds of model. Each file here that defines a `KIND` is found by itself."""

from importlib import import_module
from pkgutil import iter_modules

from classifier.errors import InputError
from classifier.kinds.base import ModelKind
from classifier.kinds.training import Settings

KINDS: dict[str, ModelKind] = {}


def register(kind: ModelKind) -> None:
    """Add a kind of model to every study that is trained from now on.

    Parameters
    ----------
    kind : an instance of a subclass of `ModelKind`, with a name of its own

    Example
    -------
    `register(NearestMean())`, with the class that docs/architecture.md builds.
    """
    if not isinstance(kind, ModelKind) or not kind.name.isidentifier() or kind.name in KINDS:
        raise InputError("Register a ModelKind whose name is one word that no other kind has.")
    ordered = sorted([*KINDS.values(), kind], key=lambda each: each.position)
    KINDS.clear()
    KINDS.update({each.name: each for each in ordered})


def kinds_for(n_classes: int, settings: Settings) -> list[ModelKind]:
    """The kinds that a study with so many classes trains."""
    return [
        kind
        for kind in KINDS.values()
        if (n_classes == 2 or kind.many_classes) and kind.is_wanted(settings)
    ]


for _module in iter_modules(__path__):
    if _kind := getattr(import_module(f"{__name__}.{_module.name}"), "KIND", None):
        register(_kind)

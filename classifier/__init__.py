"""Train, judge and use diagnostic models on a table of patients. See docs/api.md.

The public names load on first use, so that the dashboard can start serving while they import.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

__version__ = "2.0.0"

if TYPE_CHECKING:
    from classifier.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    is_private = name.startswith("_") and name != "__all__"
    if not is_private and not find_spec(f"classifier.{name}"):
        return getattr(import_module("classifier.api"), name)
    raise AttributeError(f"module 'classifier' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))

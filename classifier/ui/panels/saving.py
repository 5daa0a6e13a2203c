"""Saving the models."""

from typing import Any

from classifier.ui import show
from classifier.ui.workspace import Workspace


def save_button(space: Workspace, label: str, **options: Any) -> None:
    """The file is made on the click, so it waits for models that are still training."""
    show.download(
        label,
        "models.zip",
        lambda: space.study_in_use().to_bytes(*space.other_evaluations()),
        **options,
    )

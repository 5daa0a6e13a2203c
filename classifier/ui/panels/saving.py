"""Saving the study."""

from typing import Any

from classifier.study.study_file import EXTENSION
from classifier.ui import show
from classifier.ui.workspace import Workspace


def save_button(space: Workspace, label: str, with_patients: bool = False, **options: Any) -> None:
    """The file is made on the click, so it waits for models that are still training."""
    name = f"study-with-patients.{EXTENSION}" if with_patients else f"study.{EXTENSION}"
    show.download(label, name, lambda: space.to_bytes(with_patients), **options)

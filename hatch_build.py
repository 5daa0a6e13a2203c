"""Gives the wheel the dependencies in requirements.txt, less those of the tests."""

from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        listed = Path(self.root, "requirements.txt").read_text().partition("\n# For the tests")[0]
        metadata["dependencies"] = [line for line in listed.splitlines() if line and line[0] != "#"]

"""Gives the wheel the dependencies in requirements.txt, less those of the tests."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        start = runpy.run_path(str(Path(self.root, "start.py")))
        metadata["dependencies"] = start["requirements"](with_tests=False)

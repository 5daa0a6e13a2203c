"""Running the programs that these scripts need."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


def find(name: str) -> str:
    """The program in this Python's environment, or else on the PATH."""
    places = [str(Path(sys.executable).parent), *os.get_exec_path()]
    if path := shutil.which(name, path=os.pathsep.join(places)):
        return path
    sys.exit(f"{name} is not installed. docs/starting.md says where to get it.")


def run(name: str, *arguments: str | Path) -> str:
    """What the program printed. If it fails, so does the script, with the program's message."""
    done = subprocess.run([find(name), *arguments], capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{name} {' '.join(map(str, arguments))}\n{done.stdout}{done.stderr}")
    return done.stdout

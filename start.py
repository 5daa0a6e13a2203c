"""Install what is needed into .venv, then start the dashboard, or with `test` run the tests.

Further arguments go to `cancer-classifier` or to pytest.
"""

import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def run(*arguments: str) -> None:
    if status := subprocess.call([PYTHON, *arguments], cwd=ROOT):
        sys.exit(status)


def install(purpose: str, *what: str) -> None:
    """Only when the requirements have changed, so that later starts work offline."""
    wanted, record = (ROOT / "requirements.txt").read_text(), ENVIRONMENT / f"{purpose}.txt"
    if not (record.exists() and record.read_text() == wanted):
        run("-m", "pip", "install", "--disable-pip-version-check", *what)
        record.write_text(wanted)


def main(arguments: list[str]) -> None:
    if sys.version_info[:2] not in ((3, 11), (3, 12), (3, 13)):
        sys.exit("Cancer Classifier needs Python 3.11, 3.12 or 3.13, from python.org.")
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    if arguments[:1] == ["test"]:
        install("tests", "-r", "requirements.txt")
        run("-m", "pytest", *arguments[1:])
    else:
        install("dashboard", "-e", ".")
        run("-c", "from classifier.ui.launcher import main; main()", *arguments)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main(sys.argv[1:])

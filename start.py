"""Install what is needed into .venv, then start the dashboard, or with `test` run the tests.

Further arguments go to `cancer-classifier` or to pytest.
"""

from __future__ import annotations  # so that an old Python gets as far as its message

import platform
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
ROOT = Path(__file__).resolve().parent
LOCK = ROOT / "requirements.lock"
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
PIP_INSTALL = ("-m", "pip", "install", "--disable-pip-version-check", "--only-binary", ":all:")


def run(*arguments: str) -> int:
    return subprocess.call([PYTHON, *arguments], cwd=ROOT)


def works(*arguments: str) -> bool:
    try:
        return subprocess.run([PYTHON, *arguments], cwd=ROOT, capture_output=True).returncode == 0
    except OSError:
        return False


def requirements(with_tests: bool) -> list[str]:
    listed = (ROOT / "requirements.txt").read_text(encoding="utf-8")
    if not with_tests:
        listed = listed.partition("\n# For the tests")[0]
    return list(filter(None, (line.partition("#")[0].strip() for line in listed.splitlines())))


def make_environment() -> None:
    """Anew if it is half made, or if the Python that made it has gone."""
    if works("-c", "import sys; sys.exit(sys.prefix == sys.base_prefix)"):
        return
    venv.create(ENVIRONMENT, clear=True, symlinks=sys.platform != "win32")


def forget_half_installed() -> None:
    """pip takes a library for installed from its first file on, but writes INSTALLER at the end."""
    for pattern in ("Lib/site-packages/*.dist-info", "lib/*/site-packages/*.dist-info"):
        for description in ENVIRONMENT.glob(pattern):
            if not (description / "INSTALLER").exists():
                shutil.rmtree(description)


def install(with_tests: bool) -> None:
    """Only when the requirements or the lock have changed, so that later starts work offline."""
    libraries = requirements(with_tests)
    wanted = "\n".join([*libraries, LOCK.read_text(encoding="utf-8")])
    record = ENVIRONMENT / ("tests.txt" if with_tests else "dashboard.txt")
    if record.exists() and record.read_text(encoding="utf-8") == wanted:
        return
    print("Installing the libraries into .venv. This takes a few minutes, once.", flush=True)
    record.unlink(missing_ok=True)
    forget_half_installed()
    if not (works("-m", "ensurepip") or works("-m", "pip", "--version")):
        sys.exit("This Python has no pip, so install the system's package python3-venv first.")
    # The lock holds for all PYTHONS, though dcurves names an older one as its last.
    locked = ("--constraint", LOCK.name, "--ignore-requires-python", *libraries)
    if run(*PIP_INSTALL, *locked):
        sys.exit(explain_failure(*locked))
    record.write_text(wanted, encoding="utf-8")


def explain_failure(*locked: str) -> str:
    """pip words a lost connection and a missing wheel alike, so try them apart."""
    rehearsal = (*PIP_INSTALL, "--dry-run", "--retries", "0")
    if not works(*rehearsal, "--ignore-installed", "pip"):
        return "The libraries could not be downloaded, so connect to the internet and start again."
    if not works(*rehearsal, *locked):
        return (
            f"Some libraries are not made for this Python ({sysconfig.get_platform()}), so delete "
            "the folder .venv and start again with the standard x64 Python on Windows (also on "
            "ARM), or on a Mac with Apple silicon, or on a recent 64-bit Linux."
        )
    return "The installation stopped for the reason above; start again, and it will carry on."


def main(arguments: list[str]) -> int:
    if ".".join(platform.python_version_tuple()[:2]) not in PYTHONS:
        sys.exit(f"Cancer Classifier needs Python {PYTHONS[0]} to {PYTHONS[-1]}, from python.org.")
    with_tests = arguments[:1] == ["test"]
    make_environment()
    install(with_tests)
    if with_tests:
        return run("-m", "pytest", *arguments[1:])
    return run("-c", "from classifier.ui.launcher import main; main()", *arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)

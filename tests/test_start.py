"""start.py, in a clone whose libraries are two tiny wheels in a folder."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.specifiers import SpecifierSet

import start

LAUNCHER = "import sys, tiny\ndef main(): print('dashboard', tiny.VERSION, *sys.argv[1:])"


def make_wheel(folder, name, version, tag="py3-none-any"):
    about = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        wheel.writestr(
            f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        )
        wheel.writestr(f"{about}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        wheel.writestr(f"{about}/RECORD", "")
        wheel.writestr(f"{name}.py", f"VERSION = {version}")


class Clone:
    def __init__(self, folder):
        self.folder, self.wheels = folder, folder / "wheels"
        self.wheels.mkdir()
        for name, version in [("tiny", 1), ("tiny", 2), ("pip", 1)]:
            make_wheel(self.wheels, name, version)
        shutil.copy(start.ROOT / "start.py", folder)
        (folder / "classifier/ui").mkdir(parents=True)
        (folder / "classifier/ui/launcher.py").write_text(LAUNCHER)
        (folder / "requirements.txt").write_text("# Why\ntiny  # why\n\n# For the tests\nabsent\n")
        self.lock("tiny==1")

    def lock(self, text):
        (self.folder / "requirements.lock").write_text(text)

    def start(self, *arguments, online=True):
        """The last line that the user sees."""
        environment = {
            name: value for name, value in os.environ.items() if not name.startswith("PIP_")
        }
        environment |= {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": "1", "PYTHONPATH": ""}
        if online:
            environment["PIP_FIND_LINKS"] = self.wheels.as_uri()
        return subprocess.run(
            [sys.executable, self.folder / "start.py", *arguments],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ).stdout.splitlines()[-1]


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "my clône").mkdir()
    return Clone(tmp_path / "my clône")


def test_interrupted_starts_are_mended_and_the_locked_version_runs_offline(clone):
    environment = clone.folder / ".venv"
    (environment / start.PYTHON.relative_to(start.ENVIRONMENT)).parent.mkdir(parents=True)
    (environment / start.PYTHON.relative_to(start.ENVIRONMENT)).touch()
    assert clone.start("--port", "1") == "dashboard 1 --port 1"
    assert clone.start(online=False) == "dashboard 1"

    # As pip leaves it when stopped between a library's description and its code.
    [module] = environment.glob("[Ll]ib/**/site-packages/tiny.py")
    for unwritten in module, module.parent / "tiny-1.dist-info/INSTALLER":
        unwritten.unlink()
    (environment / "dashboard.txt").unlink()
    assert clone.start() == "dashboard 1"

    clone.lock("tiny==2")
    assert clone.start() == "dashboard 2"


def test_no_connection_and_no_wheel_each_get_their_own_remedy(clone):
    make_wheel(clone.wheels, "tiny", 3, "cp27-cp27m-win32")
    clone.lock("tiny==3")
    assert "connect to the internet" in clone.start(online=False)
    assert "not made for this Python" in clone.start()


@pytest.mark.parametrize("minor", range(8, 18))
def test_it_takes_the_same_pythons_as_the_wheel(minor, monkeypatch):
    project = tomllib.loads(Path(start.ROOT, "pyproject.toml").read_text(encoding="utf-8"))
    allowed = f"3.{minor}" in SpecifierSet(project["project"]["requires-python"])
    monkeypatch.setattr("platform.python_version_tuple", lambda: ("3", str(minor), "0"))
    monkeypatch.setattr(start, "make_environment", lambda: sys.exit("accepted"))
    with pytest.raises(SystemExit, match="accepted" if allowed else "needs Python 3.11 to"):
        start.main([])

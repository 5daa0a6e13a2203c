"""The lock, and what goes into the Windows zip. distribution/check_windows.py uses the zip."""

import re
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import start
from distribution import lock, windows

LOCKED = start.LOCK.read_text(encoding="utf-8")
PINS = LOCKED.splitlines()[2:]


def test_the_lock_is_up_to_date():
    assert LOCKED.startswith(lock.heading()), "Run `python -m distribution.lock`."


def test_a_changed_requirement_outdates_the_lock_but_a_comment_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(start, "ROOT", tmp_path)
    headings = []
    for listed in "a>=1\nb\n", "# Why\nb  # why\n\na>=1", "a>=2\nb\n", "a>=1\n", "a>=1\nb\nc":
        (tmp_path / "requirements.txt").write_text(listed)
        headings.append(lock.heading())
    assert [headings.index(each) for each in headings] == [0, 0, 2, 3, 4]


def test_the_lock_holds_only_exact_versions():
    exact = r"[a-z0-9-]+==[\w.]+( ; [\w .'<>=!()*]+)?"
    assert [pin for pin in PINS if not re.fullmatch(exact, pin)] == []


@pytest.mark.parametrize("python", start.PYTHONS)
def test_each_requirement_has_one_locked_version_that_meets_it(python):
    def applying(lines):
        where = {"python_version": python, "python_full_version": f"{python}.0"}
        parsed = map(Requirement, lines)
        return [each for each in parsed if not each.marker or each.marker.evaluate(where)]

    pins = applying(PINS)
    for wanted in applying(start.requirements(with_tests=True)):
        [[pin]] = [each.specifier for each in pins if each.name == canonicalize_name(wanted.name)]
        assert pin.version in wanted.specifier, wanted


def test_the_zip_keeps_what_runs_and_its_licences(tmp_path):
    kept = [
        "classifier/dashboard/.streamlit/config.toml",
        "numpy-2.dist-info/licenses/LICENSE.txt",
        "numpy/testing/__init__.py",
        "plotly/package_data/plotly.min.js",
        "pyarrow/arrow.dll",
    ]
    spared = ["pandas/tests/io/a.py", "pyarrow/arrow.lib", "ours-1.dist-info/direct_url.json"]
    for name in kept + spared:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert sorted(dict(windows.files(tmp_path, windows.LIBRARY_SPARES))) == kept


def test_no_path_in_the_zip_can_pass_the_limit_of_windows(tmp_path):
    longest = "x" * (259 - windows.LONGEST_FOLDER)
    windows.pack(tmp_path / "a.zip", windows.front(), [(longest, b"")])
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        starter = archive.read(windows.STARTER)
    assert f'"%here:~{windows.LONGEST_FOLDER},1%"=="" goto too_deep\r\n'.encode() in starter
    with pytest.raises(SystemExit, match="is longer than"):
        windows.pack(tmp_path / "b.zip", [(longest + "x", b"")])

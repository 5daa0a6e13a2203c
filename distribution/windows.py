"""Build the portable Windows zip into dist/: `python -m distribution.windows`."""

import json
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import start
from classifier import __version__
from distribution import lock
from distribution.programs import run

PYTHON = "3.14"
TAG = PYTHON.replace(".", "")
ZIP = start.ROOT / "dist" / f"cancer-classifier-{__version__}-windows.zip"
STARTER = "Start Cancer Classifier.cmd"

# Windows allows a path 259 characters. The starter refuses a folder that leaves less than this,
# which is enough for each file in the zip and for the caches that numba writes beside ours.
LONGEST_INSIDE = 135
LONGEST_FOLDER = 259 - LONGEST_INSIDE

# In these patterns, * also matches a slash.
PYTHON_PARTS = ["python.exe", "*.dll", "DLLs/*.pyd", "Lib/*"]
PYTHON_SPARES = [
    *("*/__pycache__/*", "*api-ms-win-*", "DLLs/*test*", "DLLs/instrumented/*", "Library/lib/*"),
    *("DLLs/_tkinter.pyd", "Library/bin/tcl*", "Library/bin/tk*", "Lib/tkinter/*", "Lib/turtle*"),
    *("Lib/ensurepip/*", "Lib/idlelib/*", "Lib/site-packages/*", "Lib/test/*", "Lib/venv/*"),
]
LIBRARY_SPARES = [
    # For developers: tests, and what compilers and type checkers read.
    *("*/tests/*", "joblib/test/*", "pyarrow/include/*", "*.pyi", "*.map", "*.whl"),
    *("*.lib", "*.a", "*.c", "*.cc", "*.cpp", "*.h", "*.pyx", "*.pxd", "*.pxi", "*.tp"),
    # Left by the installer, some with paths of the computer that built the zip.
    *(".lock", "bin/*", "*/direct_url.json", "*/uv_*.json", "*.dist-info/RECORD"),
    # For notebooks and demonstrations.
    *("etc/*", "share/*", "pydeck/nbextension/*", "plotly/labextension/*", "*/widgetbundle.js"),
    *("streamlit/.agents/*", "streamlit/hello/*"),
    # Optional parts, for remote storage and a picture format.
    *("pyarrow/*flight*", "pyarrow/*substrait*", "pyarrow/*s3*", "PIL/_avif.*"),
]

Entries = Iterator[tuple[str, bytes]]
"""Each file's name in the zip, and its content."""


def files(folder: Path, spares: Iterable[str] = (), parts: Iterable[str] = ("*",)) -> Entries:
    """The files under `folder` that match one of `parts` and none of `spares`."""
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        is_part, is_spare = (
            any(fnmatchcase(name, pattern) for pattern in patterns) for patterns in (parts, spares)
        )
        if is_part and not is_spare and path.is_file():
            yield name, path.read_bytes()


def python(folder: Path) -> Entries:
    """conda-forge's Python, with Microsoft's runtime and the licences of its parts."""
    run(
        *("micromamba", "create", "--yes", "--prefix", folder, "--platform", "win-64"),
        *("--override-channels", "--channel", "conda-forge", f"python={PYTHON}.*=*_cp{TAG}"),
    )
    # Beside python.exe, Windows finds the DLLs without a PATH. Some are there already.
    parts = files(folder, PYTHON_SPARES, PYTHON_PARTS)
    for name, content in {name.removeprefix("Library/bin/"): data for name, data in parts}.items():
        yield f"program/{name}", content
    # This file also makes Python ignore any other Python's settings and libraries.
    yield f"program/python{TAG}._pth", b"Lib\r\nDLLs\r\nsite-packages\r\n"
    for record in sorted(folder.glob("conda-meta/*.json")):
        package = json.loads(record.read_bytes())
        for name, content in files(Path(package["extracted_package_dir"], "info", "licenses")):
            yield f"program/licences/{package['name']}/{name}", content


def libraries(folder: Path) -> Entries:
    """This project, and the Windows wheels of its locked dependencies."""
    options = ("--python", sys.executable, "--no-config")
    run("uv", "build", start.ROOT, "--wheel", "-o", folder, "-b", start.LOCK.as_uri(), *options)
    [wheel] = folder.glob("*.whl")
    run(
        *("uv", "pip", "install", wheel, "--target", folder / "site", *options),
        *("--python-platform", lock.WINDOWS, "--python-version", PYTHON),
        *("--only-binary", ":all:", "--constraint", start.LOCK.as_uri()),
    )
    for name, content in files(folder / "site", LIBRARY_SPARES):
        # Under any other name, Streamlit would think that it is being developed.
        yield f"program/site-packages/{name}", content


def front() -> Entries:
    """The two files that a user sees."""
    for name, source in {STARTER: "starter.cmd", "Read me.txt": "read_me.txt"}.items():
        text = Path(__file__).with_name(source).read_text(encoding="ascii")
        yield name, text.format(longest_folder=LONGEST_FOLDER).replace("\n", "\r\n").encode()


def pack(target: Path, *groups: Entries) -> None:
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for group in groups:
            for name, content in group:
                if len(name) > LONGEST_INSIDE:
                    sys.exit(f"{name} is longer than {LONGEST_INSIDE} characters.")
                archive.writestr(name, content)


def main() -> None:
    if not start.LOCK.read_text(encoding="utf-8").startswith(lock.heading()):
        sys.exit("requirements.lock is out of date. Run `python -m distribution.lock`.")
    ZIP.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=ZIP.parent) as name:
        folder = Path(name)
        pack(folder / ZIP.name, front(), python(folder / "python"), libraries(folder / "wheel"))
        (folder / ZIP.name).replace(ZIP)
    with zipfile.ZipFile(ZIP) as archive:
        sizes = [entry.file_size for entry in archive.infolist()]
        longest = max(map(len, archive.namelist()))
    print(
        f"{ZIP}: {ZIP.stat().st_size / 1e6:.0f} MB, unpacking to {sum(sizes) / 1e6:.0f} MB in "
        f"{len(sizes):,} files, with paths of up to {longest} characters."
    )


if __name__ == "__main__":
    main()

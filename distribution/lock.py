"""Write requirements.lock from requirements.txt: `python -m distribution.lock [--upgrade]`."""

import argparse
import hashlib
import shutil
import sys
import tempfile
from itertools import product
from pathlib import Path

import start
from distribution.programs import run

WINDOWS = "x86_64-pc-windows-msvc"
PLATFORMS = (WINDOWS, "aarch64-apple-darwin", "x86_64-manylinux_2_28", "aarch64-manylinux_2_28")


def heading() -> str:
    """The lock's first lines, which tell from which requirements it was made."""
    listed = "\n".join(sorted(start.requirements(with_tests=True)))
    return (
        "# Made from requirements.txt by `python -m distribution.lock`. Do not edit.\n"
        f"# Requirements: {hashlib.sha256(listed.encode()).hexdigest()[:16]}\n"
    )


def resolve(*options: str | Path) -> str:
    return run(
        *("uv", "pip", "compile", start.ROOT / "requirements.txt", "--python", sys.executable),
        *("--only-binary", ":all:", "--no-header", "--no-annotate", "--no-config", *options),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--upgrade", action="store_true", help="move to the newest versions")
    upgrade = parser.parse_args().upgrade
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, "draft.txt")
        if start.LOCK.exists() and not upgrade:
            shutil.copy(start.LOCK, draft)  # uv keeps the versions that it finds there
        pins = resolve("--universal", "--python-version", start.PYTHONS[0], "-o", draft)
        # A universal lock is content with a wheel for any one platform.
        for platform, python in product(PLATFORMS, start.PYTHONS):
            resolve("--python-platform", platform, "--python-version", python, "-c", draft)
    start.LOCK.write_text(heading() + pins, encoding="utf-8", newline="\n")
    print(f"Wrote {start.LOCK.name}. Each version has wheels for every platform and Python.")


if __name__ == "__main__":
    main()

"""A throwaway Windows 10 under Wine, whose browser only notes what it is asked to open."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from distribution.programs import find, run

# Rust extensions load this library of Windows 10, which Wine 8 lacks.
BCRYPT_PRIMITIVES = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE to, SIZE_T size) {
    return SystemFunction036(to, size);
}
"""
# A new Windows has no Visual C++ runtime, so Wine's must not stand in for one missing in the zip.
OWN_RUNTIME = "vcruntime140,vcruntime140_1,msvcp140,msvcp140_1,msvcp140_2,vcomp140,concrt140"
OVERRIDES = f"{OWN_RUNTIME}=n;ucrtbase=n,b;wbemprox,mscoree,mshtml,winemenubuilder.exe=d"


class Window:
    """A started program, and what it has printed. Under Wine, Python can print only to a pipe."""

    def __init__(self, command: list[str], environment: dict[str, str], folder: Path) -> None:
        self._output, end = os.pipe()
        self._printed = b""
        os.set_blocking(self._output, False)
        self.process = subprocess.Popen(
            command, env=environment, cwd=folder, stdin=subprocess.PIPE, stdout=end, stderr=end
        )
        os.close(end)
        if keyboard := self.process.stdin:
            keyboard.close()  # so that "Press any key" does not wait

    @property
    def text(self) -> str:
        with suppress(BlockingIOError):
            self._printed += os.read(self._output, 2**20)
        return self._printed.decode(errors="replace")


class Wine:
    def __init__(self, folder: Path) -> None:
        self.drive = folder / "prefix" / "drive_c"
        self._folder = folder
        self._environment = {
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": OVERRIDES,
            "WINEPREFIX": str(self.drive.parent),
        }

    @property
    def opened(self) -> list[str]:
        """The addresses handed to the browser so far."""
        return (self._folder / "opened").read_text().split()

    def set_up(self) -> None:
        (self._folder / "opened").touch()
        (browser := self._folder / "xdg-open").write_text('#!/bin/sh\necho "$1" >>"$HOME/opened"\n')
        browser.chmod(0o700)
        self._call("wine", "wineboot", "--init")
        self._call("wine", "winecfg", "-v", "win10")
        if not (library := self.drive / "windows/system32/bcryptprimitives.dll").exists():
            (source := self._folder / "random.c").write_text(BCRYPT_PRIMITIVES)
            run("x86_64-w64-mingw32-gcc", "-shared", "-o", library, source, "-ladvapi32")

    def double_click(self, file: Path) -> Window:
        """Run a command file as Explorer does, but from another folder."""
        path = "C:\\" + "\\".join(file.relative_to(self.drive).parts)
        return self.start("cmd", "/c", "call", path)

    def start(self, *command: str) -> Window:
        return Window([find("wine"), *command], self._environment, self.drive / "windows")

    def cut_the_power(self) -> None:
        """End every program of this Windows, and of no other."""
        subprocess.call([find("wineserver"), "--kill"], env=self._environment)
        self._call("wineserver", "--wait")

    def _call(self, name: str, *arguments: str) -> None:
        quiet = subprocess.DEVNULL
        subprocess.check_call([find(name), *arguments], env=self._environment, stderr=quiet)


@contextmanager
def new_windows(folder: Path) -> Iterator[Wine]:
    wine = Wine(folder)
    try:
        wine.set_up()
        yield wine
    finally:
        wine.cut_the_power()

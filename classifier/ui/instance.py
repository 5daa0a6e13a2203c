"""Finding the dashboard that this user has already started from this installation."""

import hashlib
import os
import socket
import sys
import time
from pathlib import Path


class Instance:
    """A claim to be the running dashboard: a locked file, and beside it the address.

    The system lifts the lock when its process ends, however that happens. So an address is never
    believed after a crash, when another program may have the port.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._address = folder / "address"
        self._lock = os.open(folder / "lock", os.O_RDWR | os.O_CREAT, 0o600)

    def claim_or_find(self) -> str | None:
        """None if this process is to serve; else the other's address, as soon as it has one."""
        while not _take(self._lock):
            time.sleep(0.2)  # first, as the holder may be about to clear an old address
            if self._address.exists() and (address := self._address.read_text(encoding="utf-8")):
                return address
        self.publish("")
        return None

    def publish(self, address: str) -> None:
        self._address.write_text(address, encoding="utf-8")


def own_folder() -> Path:
    """Apart for each user, computer and installation, as a network drive may be shared."""
    caches = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    installation = hashlib.sha256(os.fsencode(socket.gethostname() + __file__)).hexdigest()[:16]
    return Path(caches or Path.home() / ".cache", "cancer-classifier", installation)


def _take(file: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True

"""Each browser's workspace, kept in memory between visits, and the limits on keeping it."""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from classifier.errors import InputError

CLOSED = "You closed your study, and its data was erased from the dashboard's memory."
RESTARTED = (
    "Your study is gone because the dashboard was restarted, and studies are kept only in its "
    "memory. Load your table or a saved file to carry on."
)
_MOST_FAREWELLS = 10_000


@dataclass(frozen=True)
class Limits:
    """How long a study may go unused, and how much all studies without an open tab may take."""

    idle_hours: float = 16
    gigabytes: float = 4

    @classmethod
    def from_environment(cls) -> "Limits":
        return cls(
            _setting("CLASSIFIER_IDLE_HOURS", cls.idle_hours),
            _setting("CLASSIFIER_KEPT_GB", cls.gigabytes),
        )


@dataclass(eq=False)
class Kept:
    """A workspace, and what the server knows of its use.

    news : why the browser's previous study is gone, until another is loaded
    size : in bytes, when it was last paused
    """

    workspace: Any = field(repr=False)
    news: str | None = None
    holds_data: bool = False
    # The wall clock, since on some systems the monotonic one stands still during sleep.
    used_at: float = field(default_factory=time.time)
    size: int | None = None
    is_paused: bool = False
    is_over: bool = False
    _running: list[object] = field(default_factory=list)
    _turns: threading.Condition = field(default_factory=threading.Condition)

    @property
    def is_running(self) -> bool:
        return bool(self._running)

    @property
    def needs_measuring(self) -> bool:
        return self.is_paused and self.size is None

    def pause(self) -> None:
        """Stop the work that nobody is waiting for."""
        with self._turns:
            self.is_paused, self.size = True, None
            self.workspace.jobs.abandon()

    def wake(self) -> None:
        """Its user is here: the idle hours begin anew, and paused work starts again."""
        with self._turns:
            if self.is_paused:
                self.workspace.jobs.resume()
            self.used_at, self.is_paused = time.time(), False

    @contextmanager
    def used_by(self, tab: object) -> Iterator[None]:
        """One tab at a time. A tab does not wait for its own last run, which is being stopped."""
        with self._turns:
            self._turns.wait_for(lambda: all(each is tab for each in self._running), timeout=30)
            self.wake()
            self._running.append(tab)
        try:
            yield
        finally:
            with self._turns:
                self._running.remove(tab)
                self._turns.notify_all()


class Shelf:
    """The workspaces, by the key of their browser. Of one that is gone, only the reason stays."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._kept: dict[str, Kept] = {}
        self._farewells: dict[str, str] = {}
        self._lock = threading.RLock()

    def __iter__(self) -> Iterator[Kept]:
        with self._lock:
            return iter(list(self._kept.values()))

    def open(self, key: str, held_a_study: bool, make: Callable[[], Any]) -> Kept:
        """The browser's workspace, or a new one that knows what became of the last."""
        with self._lock:
            if key not in self._kept:
                news = self._farewells.pop(key, RESTARTED if held_a_study else None)
                self._kept[key] = Kept(make(), news)
            self._kept[key].wake()
            return self._kept[key]

    def close(self, kept: Kept, reason: str) -> None:
        with self._lock:
            kept.is_over = True
            for key in [key for key, each in self._kept.items() if each is kept]:
                del self._kept[key]
                if farewell := reason if kept.holds_data else kept.news:
                    self._farewells[key] = farewell
            if len(self._farewells) > _MOST_FAREWELLS:
                del self._farewells[next(iter(self._farewells))]
        kept.workspace.jobs.forget_all()

    def measure(self, size_of: Callable[[Any], int]) -> None:
        """Note the size of each workspace that has been paused since the last time."""
        for kept in self:
            if kept.needs_measuring:
                kept.size = size_of(kept.workspace)

    def enforce_limits(self) -> int:
        """Close the idle, and those that do not fit beside the more recent. Says how many."""
        hours, gigabytes = self.limits.idle_hours, self.limits.gigabytes
        room = gigabytes * 1e9
        with self._lock:
            before = len(self._kept)
            for kept in sorted(self, key=lambda each: each.used_at, reverse=True):
                size = kept.size if kept.is_paused and kept.size else 0
                if time.time() - kept.used_at > hours * 3600:
                    self.close(kept, _closed_because(f"nobody had used it for {hours:g} hours"))
                elif size > room:
                    cause = f"studies without an open tab may take {gigabytes:g} GB of memory"
                    self.close(kept, _closed_because(f"{cause}, and it did not fit"))
                else:
                    room -= size
            return before - len(self._kept)


def _closed_because(cause: str) -> str:
    return f"Your study was closed because {cause}. Load your table or a saved file to carry on."


def _setting(name: str, default: float) -> float:
    try:
        value = float(os.environ.get(name, default))
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise InputError(f"{name} is “{os.environ[name]}”. Set it to a number above 0.")
    return value

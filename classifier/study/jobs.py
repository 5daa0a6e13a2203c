"""One user's work in the background, and its results. Nothing here is shared between users."""

import threading
import time
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from classifier.compute import Progress

Work = Callable[[Progress], Any]


class Stopped(Exception):
    """Raised inside work that is no longer wanted."""


class Job:
    """`key` holds all that the result depends on. `label` says what is going on.

    Work without a label is quick, and is done at once instead of on a thread.
    """

    def __init__(self, key: Any, label: str | None, work: Work) -> None:
        self.key, self.label, self.share, self.started = key, label, 0.0, time.monotonic()
        self.stopped, self.done = False, threading.Event()
        self.paused_work: Work | None = None
        self._work: Work | None = work
        self._value: Any = None
        self.error: BaseException | None = None
        if label is None:
            self._run(work)
        else:
            threading.Thread(target=self._run, args=(work,), name="job", daemon=True).start()

    def stop(self) -> None:
        self.stopped = not self.done.is_set() or self.stopped

    def pause(self) -> None:
        """Stop, and keep the work so that it can be started again."""
        if not self.stopped and (work := self._work):
            self.stopped, self.paused_work = True, work

    def result(self) -> Any:
        """Wait for the work, and return its value or raise its error."""
        self.done.wait()
        if self.error:
            raise self.error.with_traceback(self._origin)
        return self._value

    def _run(self, work: Work) -> None:
        try:
            self._value = work(self._report)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            self.error = error if isinstance(error, Exception) else RuntimeError(type(error))
            self._origin = error.__traceback__
        self._work = None
        self.done.set()

    def _report(self, share: float) -> None:
        if self.stopped:
            raise Stopped
        self.share = share


class Jobs:
    """One job a slot. Asking again with the same key computes nothing.

    With a `watcher`, all work is done at once by the caller, and reports its progress there.
    """

    def __init__(self, watcher: Progress | None = None) -> None:
        self.watcher = watcher
        self._slots: dict[str, Job] = {}
        self._lock = threading.RLock()

    def start(self, slot: str, key: Any, label: str | None, work: Work) -> Job:
        with self._lock:
            if not (job := self.find(slot, key)):
                self.forget(slot)
                if self.watcher:
                    label, work = None, partial(_watched, work, self.watcher)
                job = self._slots[slot] = Job(key, label, work)
            return job

    def find(self, slot: str, key: Any) -> Job | None:
        job = self._slots.get(slot)
        return job if job and job.key == key else None

    def latest(self, slot: str) -> Job | None:
        """The job in a slot, whatever its key."""
        return self._slots.get(slot)

    def finished(self, slot: str, key: Any) -> Any:
        """The result if it is at hand, otherwise None."""
        job = self.find(slot, key)
        return job._value if job and job.done.is_set() else None

    def forget(self, slot: str) -> None:
        with self._lock:
            if job := self._slots.pop(slot, None):
                job.stop()

    def forget_all(self, but: Collection[str] = ()) -> None:
        for slot in self._slots.keys() - but:
            self.forget(slot)

    def forget_stopped(self, but: Collection[str]) -> None:
        """Let stopped work start again when it is next asked for."""
        for slot, job in list(self._slots.items()):
            if job.stopped and slot not in but:
                self.forget(slot)

    def abandon(self) -> None:
        """Stop all work, as nobody is waiting for it."""
        for job in list(self._slots.values()):
            job.pause()

    def resume(self) -> None:
        """Start again what was abandoned, but not what the user cancelled."""
        with self._lock:
            for slot, job in list(self._slots.items()):
                if job.paused_work:
                    self._slots[slot] = Job(job.key, job.label, job.paused_work)


def _watched(work: Work, watcher: Progress, _: Progress) -> Any:
    return work(watcher)

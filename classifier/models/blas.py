"""Keeping linear algebra on the calling thread."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = Lock()
_users = 0
_limit: Any = None


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _on_a_passing_thread(work: Callable[[], Any]) -> Any:
    """While the thread that set a limit lives, threadpoolctl lets no other one lift it."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Folds already run side by side, and BLAS's own threads would only fight them.

    The limit belongs to the whole process, so the first to come sets it and the last lifts it.
    A limit that the caller has set stands.
    """
    global _users, _limit
    with _lock:
        if _limit is None and any(each["num_threads"] != 1 for each in _libraries().info()):
            _limit = _on_a_passing_thread(lambda: _libraries().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if _limit is not None and not _users:
                _on_a_passing_thread(_limit.restore_original_limits)
                _limit = None

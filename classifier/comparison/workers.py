"""Running tasks through joblib, on this machine's cores or on a Dask cluster."""

import os
import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor

from classifier.compute import thread_count
from classifier.errors import InputError

SCHEDULER = "CLASSIFIER_DASK_SCHEDULER"
IDLE_SECONDS = 90  # then a worker exits, and its memory comes back

_idle_pools: list[Any] = []
_OVER = object()


class _OwnProcesses(joblib.ParallelBackendBase):  # type: ignore[misc]
    """joblib's usual pool is shared, so one user's cancelling would kill another's work.

    It would also pass large arrays through temporary files.
    """

    supports_retrieve_callback = True

    def __init__(self, pool: Any) -> None:
        super().__init__()
        self._pool = pool

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(n_jobs, 2)  # with 1, joblib would work in the server's own process

    def submit(self, func: Any, callback: Any = None) -> Any:
        future = self._pool.submit(func)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()

    def get_nested_backend(self) -> tuple[Any, None]:
        return joblib.parallel.SequentialBackend(nesting_level=1), None


def run_in_order(
    work: Callable[[Any], Any], tasks: Iterable[Any], check: Callable[[], None]
) -> Generator[Any, None, None]:
    """The result of each task. `check` is called all along, and raising in it stops the workers."""
    results: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def collect(backend: dict[str, Any]) -> None:
        try:
            with joblib.parallel_config(**backend):
                parallel = joblib.Parallel(return_as="generator", batch_size=1)
                for result in parallel(map(joblib.delayed(work), tasks)):
                    results.put(result)
            results.put(_OVER)
        except BaseException as error:
            results.put(error)

    with _cluster() if os.environ.get(SCHEDULER) else _processes() as backend:
        threading.Thread(target=collect, args=(backend,), name="collector", daemon=True).start()
        while True:
            check()
            with suppress(queue.Empty):
                if (result := results.get(timeout=0.2)) is _OVER:
                    return
                if isinstance(result, BaseException):
                    raise result
                yield result


def stop_idle_workers() -> None:
    """For the end of a child process, which would otherwise wait for them."""
    while _idle_pools:
        _idle_pools.pop().shutdown()


@contextmanager
def _processes() -> Iterator[Any]:
    try:
        pool = _idle_pools.pop()
    except IndexError:
        pool = ProcessPoolExecutor(thread_count(-1), timeout=IDLE_SECONDS, initializer=_give_way)
    try:
        yield {"backend": _OwnProcesses(pool), "n_jobs": thread_count(-1)}
    except BaseException:
        _kill(pool)
        raise
    _idle_pools.append(pool)


def _kill(pool: Any) -> None:
    unread = pool._call_queue._reader
    pool.shutdown(wait=False, kill_workers=True)
    unread.close()  # or loky's thread waits for ever to send the next task, and keeps its rows


@contextmanager
def _cluster() -> Iterator[Any]:
    try:
        from distributed import Client

        client = Client(os.environ[SCHEDULER], timeout=10, set_as_default=False)
    except (ImportError, OSError, ValueError):
        raise InputError(
            f"The Dask scheduler in {SCHEDULER} cannot be used. Whoever starts the server should "
            "check its address and install the dask extra, or unset it."
        ) from None
    with client:
        yield {"backend": "dask", "client": client, "n_jobs": -1}


def _give_way() -> None:
    """Let the pages and the browser have the processor first."""
    if hasattr(os, "nice"):
        os.nice(10)

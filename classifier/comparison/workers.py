"""Running tasks through joblib, on this machine's cores or on a Dask cluster."""

import gc
import os
import queue
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from functools import partial
from operator import attrgetter, length_hint
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor

from classifier.compute import thread_count
from classifier.errors import InputError

SCHEDULER = "CLASSIFIER_DASK_SCHEDULER"
IDLE_SECONDS = 90  # then a worker exits, and its memory comes back

Backend = tuple[dict[str, Any], Callable[[], bool]]
"""joblib's settings, and a test of whether results can no longer arrive."""

_OVER = object()
_LOST = (
    "The comparison was cut short, because one of its processes ended. Usually the computer has "
    "run out of memory. Close other programs, or choose fewer features or algorithms, and try "
    "again."
)


class _Pool:
    """loky's processes. Only its private parts show whether the thread that manages them lives."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._loky = ProcessPoolExecutor(
            size,
            timeout=IDLE_SECONDS,
            initializer=_settle_in,
            env={"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
        )
        self._lock = threading.RLock()
        self._ends = self._loky._call_queue._reader, self._loky._result_queue._writer
        for end in self._ends:  # loky's threads close them too, and at the same moment
            end.close = partial(_in_turn, threading.Lock(), end.close)

    def submit(self, work: Callable[[], Any]) -> Future[Any]:
        with self._lock:
            return self._loky.submit(work)

    def is_broken(self) -> bool:
        workers = list(self._loky._processes.values())
        return self._is_unmanaged() or any(worker.exitcode for worker in workers)

    def kill(self) -> None:
        """End the processes, and free every thread that waits for them and holds their rows."""
        with self._lock:
            loky, is_unmanaged = self._loky, self._is_unmanaged()
            tasks = loky._call_queue
            for worker in list(loky._processes.values()):
                worker.terminate()
            loky.shutdown(wait=False)
        for end in self._ends:
            end.close()  # or a message that is half sent would be waited on for ever
        if is_unmanaged:
            tasks.close()
            while loky._pending_work_items:
                loky._pending_work_items.popitem()[1].future.set_exception(BrokenExecutor())

    def _is_unmanaged(self) -> bool:
        with self._lock:
            manager = self._loky._executor_manager_thread
            return manager is not None and not manager.is_alive()


def _in_turn(lock: threading.Lock, act: Callable[[], None]) -> None:
    with lock:
        act()


_idle_pools: list[_Pool] = []  # the latest to be used is last
_IDLE_LOCK = threading.Lock()


class _OwnProcesses(joblib.ParallelBackendBase):  # type: ignore[misc]
    """joblib's usual pool is shared, so one user's cancelling would kill another's work.

    It would also pass large arrays through temporary files.
    """

    supports_retrieve_callback = True

    def __init__(self, pool: _Pool) -> None:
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

    size = min(length_hint(tasks, thread_count(-1)), thread_count(-1))
    with _cluster() if os.environ.get(SCHEDULER) else _processes(size) as (backend, is_broken):
        threading.Thread(target=collect, args=(backend,), name="collector", daemon=True).start()
        while True:
            check()
            try:
                result = results.get(timeout=0.2)
            except queue.Empty:
                if not is_broken():
                    continue
                result = BrokenExecutor()
            if result is _OVER:
                return
            if isinstance(result, BrokenExecutor):
                raise InputError(_LOST)
            if isinstance(result, BaseException):
                raise result
            yield result


def start_workers(prepare: Callable[[], None]) -> None:
    """Have this machine's workers call `prepare`, without waiting for them."""
    if not os.environ.get(SCHEDULER):
        pool = _take_pool(thread_count(-1))
        with suppress(BrokenExecutor):  # then the next to take it starts another
            for _ in range(pool.size):
                pool.submit(prepare)
        _put_back(pool)


def stop_idle_workers() -> None:
    """For the end of a child process, which would otherwise wait for them."""
    _keep_idle(0)


def _take_pool(size: int) -> _Pool:
    """The smallest idle pool that is large enough, or a new one."""
    # loky replaces such a worker. As an error, its warning would end the thread that does so.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    with _IDLE_LOCK:
        for pool in sorted(_idle_pools, key=attrgetter("size")):
            if pool.size >= size:
                _idle_pools.remove(pool)
                if not pool.is_broken():
                    return pool
                pool.kill()
    return _Pool(size)


def _put_back(pool: _Pool) -> None:
    """A worker holds some hundred megabytes. Keep a comparison's, and one for each other fold."""
    with _IDLE_LOCK:
        _idle_pools.append(pool)
    _keep_idle(2 * thread_count(-1) - 1)


def _keep_idle(most_workers: int) -> None:
    with _IDLE_LOCK:
        while sum(pool.size for pool in _idle_pools) > most_workers:
            _idle_pools.pop(0).kill()


@contextmanager
def _processes(size: int) -> Iterator[Backend]:
    pool = _take_pool(size)
    try:
        yield {"backend": _OwnProcesses(pool), "n_jobs": pool.size}, pool.is_broken
    except BaseException:
        pool.kill()
        raise
    _put_back(pool)


@contextmanager
def _cluster() -> Iterator[Backend]:
    try:
        from distributed import Client

        client = Client(os.environ[SCHEDULER], timeout=10, set_as_default=False)
    except (ImportError, OSError, ValueError):
        raise InputError(
            f"The Dask scheduler in {SCHEDULER} cannot be used. Whoever starts the server should "
            "check its address and install the dask extra, or unset it."
        ) from None
    with client:
        yield (
            {"backend": "dask", "client": client, "n_jobs": -1},
            lambda: client.status != "running",
        )


def _settle_in() -> None:
    gc.set_threshold(100_000)  # searching for garbage would take a sixth of the imports' time
    if hasattr(os, "nice"):  # the pages and the browser have the processor first
        os.nice(5)

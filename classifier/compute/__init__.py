"""How heavy work runs: compiled kernels, on plain threads, reporting progress."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from math import ceil
from typing import TypeVar

from classifier.compute.compiling import kernel as kernel
from classifier.compute.compiling import kernel_part as kernel_part

Task = TypeVar("Task")
Result = TypeVar("Result")

# Threads start on demand and are then reused: starting one costs a tenth of a small fit.
_HELPERS = ThreadPoolExecutor(256, thread_name_prefix="classifier")

Progress = Callable[[float], None]
"""Called with the share of the work that is done. Raising in it stops the work."""


def unwatched(share: float) -> None:
    """The Progress of work that nobody follows."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Report one stage of a longer piece of work as the span from `start` to `end`."""
    return lambda share: progress(start + share * (end - start))


@cache
def thread_count(n_jobs: int | None) -> int:
    """Resolve scikit-learn's `n_jobs`. Cached, as counting cores outlasts a small prediction."""
    import joblib  # late, as the process that only compiles has no use for it

    if n_jobs is None:
        return 1
    return max(1, n_jobs if n_jobs > 0 else int(joblib.cpu_count()) + 1 + n_jobs)


def spans(length: int, step: int) -> list[slice]:
    """Cut `range(length)` into slices of at most `step`."""
    return [slice(start, min(start + step, length)) for start in range(0, length, max(step, 1))]


def even_spans(length: int, step: int, threads: int) -> list[slice]:
    """Like `spans`, shortened so that every thread gets the same number."""
    return spans(length, ceil(length / (ceil(length / step / threads) * threads)))


def map_on_threads(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    threads: int,
    progress: Progress = unwatched,
) -> list[Result]:
    """The results of `work` in the order of `tasks`.

    The calling thread works too, and is the only one to call `progress`.
    """
    if len(tasks) == 1:
        only = work(tasks[0])
        progress(1.0)
        return [only]
    results: dict[int, Result] = {}
    waiting = deque(enumerate(tasks))

    def drain(report: Progress) -> None:
        while True:
            try:
                position, task = waiting.popleft()
            except IndexError:
                return
            results[position] = work(task)
            report(len(results) / len(tasks))

    helpers = [_HELPERS.submit(drain, unwatched) for _ in range(min(threads, len(tasks)) - 1)]
    try:
        drain(progress)
    finally:
        waiting.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [results[position] for position in range(len(tasks))]


def map_watched(
    work: Callable[[Task, Progress], Result],
    tasks: Sequence[Task],
    threads: int,
    progress: Progress,
) -> list[Result]:
    """Like `map_on_threads`, for tasks long enough to report, and be stopped, on the way."""
    shares = [0.0] * len(tasks)

    def run(position: int) -> Result:
        def report(share: float) -> None:
            shares[position] = share
            progress(sum(shares) / len(shares))

        result = work(tasks[position], report)
        report(1.0)
        return result

    return map_on_threads(run, range(len(tasks)), threads)

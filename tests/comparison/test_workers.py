"""Whatever becomes of the workers, nobody waits for ever and no thread keeps the rows."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from operator import call

import psutil
import pytest
from joblib.externals.loky import process_executor

import classifier as c
from classifier.comparison import workers
from classifier.compute import thread_count
from tests.browser.driver import until


@pytest.fixture(autouse=True)
def no_thread_is_left():
    workers.stop_idle_workers()
    before = set(threading.enumerate())
    yield
    workers.stop_idle_workers()
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive(), thread.name


def run(work, tasks, check=lambda: None):
    deadline = time.monotonic() + 90

    def in_time():
        assert time.monotonic() < deadline
        check()

    return list(workers.run_in_order(work, tasks, in_time))


def test_cancelling_frees_the_rows_that_were_about_to_be_sent(tmp_path):
    def never_done(rows):
        (tmp_path / "begun").touch()
        threading.Event().wait(600)

    def cancel_once_begun():
        if (tmp_path / "begun").exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(never_done, [bytes(5_000_000)] * 99, cancel_once_begun)


@pytest.mark.filterwarnings("error")
def test_work_that_arrives_as_idle_workers_leave_is_still_done(monkeypatch):
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.05)

    def slowly():
        for number in range(-4, 0):
            time.sleep(0.05)  # the workers' patience, so that they leave as a task comes
            yield number

    for _ in range(2):
        assert run(abs, slowly()) == [4, 3, 2, 1]


def test_of_two_runs_at_once_only_the_last_to_end_keeps_its_workers():
    first = workers.run_in_order(lambda _: os.getpid(), range(999), lambda: None)
    its_worker = psutil.Process(next(first))
    other = psutil.Process(run(lambda _: os.getpid(), range(999))[0])
    assert len(list(first)) == 998
    until(lambda: not other.is_running())
    assert its_worker.is_running()


def test_single_fits_side_by_side_start_one_worker_each_and_keep_it():
    def fit(_):
        return run(lambda _: os.getpid(), [0])[0]

    with ThreadPoolExecutor(cores := thread_count(-1)) as folds:
        used = set(folds.map(fit, range(10 * cores)))
    assert len(used) <= cores
    assert sum(pool.size for pool in workers._idle_pools) == len(used)


def test_a_pipe_that_two_threads_close_at_once_is_closed_once(monkeypatch):
    pool, closed, close = workers._Pool(1), [], Connection._close
    reader, both_inside = pool._loky._call_queue._reader, threading.Barrier(2, timeout=1)

    def once_the_other_thread_had_its_chance(end):
        if end is reader:
            closed.append(end)
            with suppress(threading.BrokenBarrierError):
                both_inside.wait()
        close(end)

    monkeypatch.setattr(Connection, "_close", once_the_other_thread_had_its_chance)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(call, [reader.close, pool.kill]))
    assert closed == [reader]


def test_a_worker_that_dies_at_work_is_explained_and_the_next_run_succeeds():
    with pytest.raises(c.InputError, match="run out of memory"):
        run(lambda rows: os._exit(1), [bytes(5_000_000)] * 9)
    assert run(abs, [-1, -2]) == [1, 2]


def test_a_worker_that_dies_while_idle_is_replaced():
    (number,) = run(lambda _: os.getpid(), [0])
    os.kill(number, signal.SIGTERM)
    until(workers._idle_pools[-1].is_broken)
    assert run(abs, [-1, -2]) == [1, 2]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_the_end_of_the_thread_that_manages_them_is_noticed(monkeypatch):
    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(process_executor._ExecutorManagerThread, "process_result_item", fail)
    with pytest.raises(c.InputError, match="cut short"):
        run(len, [bytes(5_000_000)] * 9)

"""What the benchmarks share: tables, timing and printing."""

import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from sklearn.datasets import make_classification

import classifier as c

ROOT = Path(__file__).parents[1]


def wdbc():
    table = pd.read_csv(ROOT / "classifier/data/wdbc.csv")
    X = np.ascontiguousarray(table.iloc[:, 2:])
    return X, (table["diagnosis"] == "M").to_numpy(dtype=int)


def generated(rows, columns, seed=0, classes=2):
    return make_classification(
        rows, columns, n_informative=10, n_redundant=5, n_classes=classes, random_state=seed
    )


def cohort_of(X, y):
    return c.Cohort.from_table(pd.DataFrame(X).add_prefix("x").assign(diagnosis=y))


def race(seconds=6.0, **contenders):
    """Median seconds of each contender, warm. They take turns, so that noise hits all alike."""
    times = {name: [] for name in contenders}
    deadline = None
    while deadline is None or time.perf_counter() < deadline or min(map(len, times.values())) < 2:
        for name, work in contenders.items():
            start = time.perf_counter()
            work()
            times[name].append(time.perf_counter() - start)
        deadline = deadline or time.perf_counter() + seconds
    return {name: statistics.median(taken[1:]) for name, taken in times.items()}


def peak_rise(work, interval=0.02):
    """The result of `work`, and the most that resident memory rose meanwhile, in MB."""
    process = psutil.Process()
    before = peak = process.memory_info().rss
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work)
        while not running.done():
            wait([running], interval)
            peak = max(peak, process.memory_info().rss)
    return running.result(), (peak - before) / 1e6


def show(title, times):
    """One line: our time, then each peer's and how we compare."""
    peers = [
        f"{name} {seconds * 1000:,.2f} ms ({_ratio(times['ours'], seconds)})"
        for name, seconds in times.items()
        if name != "ours"
    ]
    print(f"{title}: ours {times['ours'] * 1000:,.2f} ms;", "; ".join(peers), flush=True)


def _ratio(ours, theirs):
    return (
        f"we are {theirs / ours:.2f}x as fast" if ours < theirs else f"we take {ours / theirs:.2f}x"
    )


def corpus():
    """The tables in the folder that CLASSIFIER_CORPUS names, each with a yes/no `outcome`."""
    paths = sorted(Path(os.environ["CLASSIFIER_CORPUS"]).glob("*.csv"))
    tables = {path.stem: pd.read_csv(path) for path in paths}
    return {name: table for name, table in tables.items() if "outcome" in table}

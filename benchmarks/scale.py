"""Every public function on tables of many shapes, each in a fresh process and with a fresh seed.

Arguments pick tables by the start of their name. Times are seconds; memory is the rise in MB.
"""

import io
import multiprocessing
import secrets
import sys
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import classifier as c
from benchmarks.measure import generated, peak_rise
from classifier.comparison.protocol import QUICK
from classifier.comparison.workers import stop_idle_workers
from classifier.data.checks import run_checks
from classifier.data.summary import correlations, table_one
from classifier.views.document import manuscript

SHAPES = {
    "569 x 30": (569, 30),
    "10,000 x 30": (10_000, 30),
    "100,000 x 30": (100_000, 30),
    "1,000,000 x 30": (1_000_000, 30),
    "100 x 20,000": (100, 20_000),
    "categorical": (10_000, 30, 2, 24),
    "six classes": (10_000, 30, 6),
}


def csv_file(seed, rows, columns, classes=2, categorical=0):
    X, y = generated(rows, columns, seed, classes)
    table = pd.DataFrame(X.round(2)).add_prefix("x")
    for name in table.columns[:categorical]:
        table[name] = pd.qcut(table[name], 5, labels=[*"abcde"]).astype(str)
    table = table.assign(diagnosis=y, id=np.arange(rows) + 1000)
    pyarrow.csv.write_csv(pa.Table.from_pandas(table), file := io.BytesIO())
    return file.getvalue()


def use(data, compare=True):
    """The seconds that each step of a whole visit takes."""
    times = {}

    def step(name, work, *arguments, **options):
        start = time.perf_counter()
        result = work(*arguments, **options)
        times[name] = time.perf_counter() - start
        print(f"{name} {times[name]:.2f}", end="; ", file=sys.stderr, flush=True)
        return result

    table = step("read_table", c.read_table, io.BytesIO(data))
    cohort = step("from_table", c.Cohort.from_table, table)
    study = step("train", c.train, cohort)
    step("checks", run_checks, cohort, study.split.before_test)
    step(
        "summaries",
        lambda: [each(cohort, cohort.roles.features[:40]) for each in (table_one, correlations)],
    )
    step("test scores", lambda: study.on_test_rows.scores)
    step("explain", study.explain, "1003")
    step("classify", study.classify, table)
    saved = step("save", study.to_bytes)
    step("load", c.load, io.BytesIO(saved))
    step("report", lambda: manuscript(study).to_html())
    step("cross_validate", lambda: c.cross_validate(cohort).scores)
    if compare and cohort.classes.two_groups and len(table) <= 100_000:
        step(
            "compare, quick",
            c.compare,
            cohort,
            QUICK.repeats,
            algorithms=QUICK.algorithms,
            resamplers=QUICK.resamplers,
        )
    return times


def measure(data, results):
    use(csv_file(0, 100, 20), compare=False)
    times, rise = peak_rise(lambda: use(data))
    results.put(times | {"memory": rise})
    stop_idle_workers()


if __name__ == "__main__":
    seed, context, columns = secrets.randbelow(2**31), multiprocessing.get_context("spawn"), {}
    for title, shape in SHAPES.items():
        if title.startswith(tuple(sys.argv[1:]) or ""):
            results = context.SimpleQueue()
            (
                process := context.Process(target=measure, args=(csv_file(seed, *shape), results))
            ).start()
            process.join()
            columns[title] = {} if results.empty() else results.get()
    print(f"seed {seed}\n{pd.DataFrame(columns).round(3).to_string()}")

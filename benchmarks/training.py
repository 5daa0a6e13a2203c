"""`train` on long tables: beside one forest of intelex, by rows, by codes, and without shortcuts.

Arguments pick among these parts.
"""

import multiprocessing
import secrets
import sys
import time
from functools import partial
from unittest import mock

import numpy as np
import pandas as pd

import classifier as c
from benchmarks.measure import cohort_of, corpus, generated, peak_rise, race, show

SEED = secrets.randbelow(2**31)


def peer():
    from sklearnex.ensemble import RandomForestClassifier

    for seed in range(SEED, SEED + 3):
        X, y = generated(100_000, 30, seed)
        cohort, forest = cohort_of(X, y), RandomForestClassifier(n_jobs=-1, random_state=0)
        times = race(0, ours=partial(c.train, cohort), intelex=partial(forest.fit, X, y))
        show("100,000 x 30", times)


def growth():
    """On several tables, as the forest's time follows the M that each size chooses."""
    for seed in range(SEED, SEED + 3):
        X, y = generated(1_000_000, 30, seed)
        tenth, whole = cohort_of(X[:100_000], y[:100_000]), cohort_of(X, y)
        short, start = race(0, tenth=partial(c.train, tenth))["tenth"], time.perf_counter()
        c.train(whole)
        show("a million rows", {"ours": time.perf_counter() - start, "a tenth of them": short})


def eight_columns(rows, as_codes, seed):
    X, y = generated(rows, 16, seed)
    table, random = pd.DataFrame(X[:, :8]).add_prefix("x"), np.random.default_rng(seed)
    for name in table.columns if as_codes else ():
        places = pd.qcut(table[name], 250, labels=False)
        table[name] = np.char.add("C", random.permutation(250).astype(str))[places]
    return table.assign(diagnosis=y)


def cost(as_codes, seed):
    def work(table):
        return c.train(c.Cohort.from_table(table, "diagnosis", [1])).on_test_rows.scores

    work(eight_columns(13_000, as_codes, seed))  # loads the kernels
    table, start = eight_columns(100_000, as_codes, seed), time.perf_counter()
    memory = peak_rise(lambda: work(table), 0.005)[1]
    return time.perf_counter() - start, memory


def codes():
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        for title, as_codes in (("numbers", False), ("250 codes each", True)):
            seconds, memory = fresh.apply(cost, (as_codes, SEED))
            print(f"100,000 x 8, {title}: {seconds:.1f} s, {memory:.0f} MB", flush=True)


def shortcuts():
    """What they change: the same patients' risks and figures, with them and without."""

    def compare(title, evaluations):
        quick = evaluations()
        with mock.patch("classifier.kinds.training.Trainer.takes_shortcuts", False):
            exact = evaluations()
        pairs = list(zip(quick, exact, strict=True))
        for model in ("logistic", "forest"):
            gains, right = np.array(
                [(a.scores - b.scores).loc[model, ["auc", "accuracy"]] for a, b in pairs]
            ).T
            moves = np.concatenate(
                [(a.risks()[f"{model}_risk"] - b.risks()[f"{model}_risk"]).abs() for a, b in pairs]
            )
            print(
                f"{title}, {model}: AUC {gains.mean():+.4f} on average, from {gains.min():+.4f} to "
                f"{gains.max():+.4f}; accuracy {right.mean():+.4f}; "
                f"a risk moves by {moves.mean():.5f}, at most "
                f"{moves.max():.4f}",
                flush=True,
            )

    long = [cohort_of(*generated(50_000, 30, seed)) for seed in range(SEED, SEED + 3)]
    compare("50,000 x 30", lambda: [c.train(each).on_test_rows for each in long])
    real = [c.Cohort.from_table(table, "outcome", "yes") for table in corpus().values()]
    compare("2 x 10 folds of real tables", lambda: [c.cross_validate(each, 2) for each in real])


if __name__ == "__main__":
    print("seed", SEED)
    for part in sys.argv[1:] or ["peer", "growth", "codes", "shortcuts"]:
        globals()[part]()

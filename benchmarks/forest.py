"""The forest beside scikit-learn (entropy) and scikit-learn-intelex (gini): 100 trees, M = sqrt."""

import multiprocessing
import sys
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from benchmarks.measure import generated, peak_rise, race, show, wdbc
from classifier import ID3Forest

TABLES = {
    "WDBC": wdbc,
    "10,000 x 30": partial(generated, 10_000, 30),
    "100,000 x 30": partial(generated, 100_000, 30),
    "200 x 5,000": partial(generated, 200, 5_000),
}


def forests():
    from sklearnex.ensemble import RandomForestClassifier as IntelForest

    return {
        "ours": ID3Forest(max_features="sqrt"),
        "intelex": IntelForest(n_jobs=-1, random_state=0),
        "sklearn": RandomForestClassifier(criterion="entropy", n_jobs=-1, random_state=0),
    }


def speed():
    for title, make in TABLES.items():
        X, y = make()
        models = forests()
        fits = {name: partial(m.fit, X, y) for name, m in models.items()}
        show(f"fit {title}", times := race(**fits))
        if times["ours"] < 0.05:  # so short that waking the second core counts
            show("  back to back", {name: race(2, fit=fit)["fit"] for name, fit in fits.items()})
        for size in (1, 100_000):
            rows = X[np.random.default_rng(0).integers(len(X), size=size)] if len(X.T) < 99 else X
            calls = {name: partial(m.predict_proba, rows[:size]) for name, m in models.items()}
            show(f"  predict {len(rows[:size]):,} rows", race(2, **calls))


def kinds():
    """Our own fit on other kinds of table, beside the two-class numeric one."""
    X, y = generated(10_000, 30)
    numbers = pd.DataFrame(X).add_prefix("x")
    coded = {name: pd.qcut(numbers[name], 5, labels=[*"abcde"]) for name in numbers.columns[:24]}
    tables = {
        "mostly categorical": (numbers.assign(**coded), y),
        "six classes": generated(10_000, 30, classes=6),
    }
    fit = ID3Forest(max_features="sqrt").fit
    for title, table in tables.items():
        show(title, race(3, ours=partial(fit, *table), numeric=partial(fit, numbers, y)))


def accuracy():
    for title, make in TABLES.items():
        X, y = make()
        # Small tables need many repeats before one point of accuracy can be told from chance.
        folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=6000 // len(X) or 1, random_state=0)
        models = forests()
        for name in ("ours", "sklearn"):
            print(
                f"accuracy {title}, {name}: "
                f"{cross_val_score(models[name], X, y, cv=folds).mean():.2%}"
            )


def added_memory(name, title):
    """The rise in resident memory during one warm fit, in MB."""
    model, (X, y) = forests()[name], TABLES[title]()
    model.fit(np.ascontiguousarray(X[:40, :9]), y[:40])
    return peak_rise(partial(model.fit, X, y), 0.0005)[1]


def memory():
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as fresh:
        for title in TABLES:
            for name in ("ours", "sklearn"):
                print(f"memory {title}, {name}: {fresh.apply(added_memory, (name, title)):.1f} MB")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "kinds", "accuracy", "memory"]:
        globals()[part]()

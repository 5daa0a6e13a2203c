"""The risk equation: its speed, its intervals, and its quality on real tables.

    python -m benchmarks.equation [quality] [speed] [scale] [coverage] [genes]

`quality` and `speed` need CLASSIFIER_CORPUS to name a folder of CSV files, each with a column
`outcome` of yes and no. CatBoost is timed where it is installed.
"""

import os
import sys
import time
import warnings
from functools import partial
from importlib.util import find_spec

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import scale as standardise
from threadpoolctl import threadpool_limits

from benchmarks.measure import corpus, generated, peak_rise, race, show
from classifier.models import ID3Forest, RiskEquation


def tables():
    for name, table in corpus().items():
        yield name, table.drop(columns="outcome"), (table["outcome"] == "yes").to_numpy(int)


def folds(X, y):
    for seed in (0, 1):
        yield from StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y)


def quality():
    """Means over ten folds, beside what the training rows' own held-out risks promise."""
    rows = []
    for name, X, y in tables():
        for train, test in folds(X, y):
            equation = RiskEquation().fit(X.iloc[train], y[train])
            forest = ID3Forest().fit(X.iloc[train], y[train])
            for model, truth, risks in (
                ("equation", y[test], equation.predict_proba(X.iloc[test])[:, 1]),
                ("its promise", y[train], expit(equation.held_out_scores_)),
                ("forest", y[test], forest.predict_risk(X.iloc[test])[:, 1]),
            ):
                rows.append((name, model, roc_auc_score(truth, risks), log_loss(truth, risks)))
    results = pd.DataFrame(rows, columns=["table", "model", "AUC", "log loss"])
    means = results.groupby(["table", "model"]).mean().unstack()
    means.loc["mean"] = means.mean()
    print(means.round(4).to_string())


def speed():
    """One core each. We start from the table; the peers are handed a prepared matrix."""
    ratios = {}
    for name, X, y in tables():
        numbers = pd.get_dummies(X, dtype=float)
        numbers = standardise(numbers.fillna(numbers.median()))
        ridge = LogisticRegressionCV(Cs=8, cv=5, scoring="neg_log_loss")
        contenders = {
            "ours": partial(RiskEquation().fit, X, y),
            "LogisticRegressionCV": partial(ridge.fit, numbers, y),
        }
        if find_spec("catboost"):
            from catboost import CatBoostClassifier

            boost = CatBoostClassifier(verbose=False, thread_count=1, allow_writing_files=False)
            contenders["CatBoost"] = partial(boost.fit, numbers, y)
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            times = race(1.0, **contenders)
        show(name, times)
        ratios[name] = {peer: seconds / times["ours"] for peer, seconds in times.items()}
    print("Median ratios:", pd.DataFrame(ratios).drop("ours").median(axis=1).round(1).to_dict())


def with_codes(n_rows, n_columns, seed=0):
    """Age matters; the columns of 250 codes do not."""
    random = np.random.default_rng(seed)
    age = random.normal(60, 9, n_rows)
    y = (random.logistic(size=n_rows) < (age - 60) / 9).astype(int)
    codes = np.array([f"K{code}" for code in range(250)])
    columns = {f"code {j}": codes[random.integers(0, 250, n_rows)] for j in range(n_columns)}
    return pd.DataFrame({"age": age, **columns}), y


def scale():
    RiskEquation().fit(*with_codes(2000, 1)).score_errors(with_codes(10, 1)[0])
    tables = {
        "20,000 rows, 8 columns of 250 codes": partial(with_codes, 20_000, 8),
        "100,000 rows, 8 columns of 250 codes": partial(with_codes, 100_000, 8),
        "100 x 20,000": partial(generated, 100, 20_000),
        "10,000 x 300": partial(generated, 10_000, 300),
        "2,000 x 3,000": partial(generated, 2000, 3000),
        "100,000 x 30": partial(generated, 100_000, 30),
        "1,000,000 x 30": partial(generated, 1_000_000, 30),
    }
    for title, make in tables.items():
        X, y = make()
        model, clock = RiskEquation(), [time.process_time()]
        _, megabytes = peak_rise(partial(model.fit, X, y))
        for work in (model.decision_function, model.score_errors):
            clock.append(time.process_time())
            work(X)
        fit, scores, errors = np.diff([*clock, time.process_time()])
        print(
            f"{title}: fit {fit:.2f} s, {megabytes:.0f} MB;",
            f"scores {scores:.3f} s; errors {errors:.3f} s",
        )
    for n_rows in (2_000, 20_000):
        areas = []
        for n_columns in (0, 8):
            model, (X, y) = (
                RiskEquation().fit(*with_codes(n_rows, n_columns)),
                with_codes(20_000, n_columns, 1),
            )
            areas.append(roc_auc_score(y, model.decision_function(X)))
        print(f"{n_rows:,} rows: AUC {areas[0]:.4f}, and {areas[1]:.4f} with irrelevant codes")


TRUTHS = {
    "noise": (8, lambda X: 0 * X[:, 0] - 0.5),
    "lines": (8, lambda X: X[:, :4] @ [1, -0.6, 0.4, 0.2]),
    "curves": (8, lambda X: X[:, 0] + np.abs(X[:, 1]) + np.tanh(2 * X[:, 2]) - 1),
    "rare": (8, lambda X: X[:, :2] @ [0.8, 0.5] - 2.8),
    "strong": (8, lambda X: X[:, :3] @ [3, 2, -1]),
    "3 of 100": (100, lambda X: X[:, :3] @ [1.5, -1, 0.5]),
    "wide": (600, lambda X: X[:, :100].sum(axis=1) / 25),
}


def coverage(repeats=40):
    """How often a new patient's 95% interval holds the true risk."""
    random, found = np.random.default_rng(0), {}

    def draw(n_rows, n_columns):
        shared = random.normal(size=(n_rows, 4))[:, np.arange(n_columns) % 4]
        return 0.5 * shared + np.sqrt(0.75) * random.normal(size=(n_rows, n_columns))

    for name, (n_columns, truth) in TRUTHS.items():
        for n_patients, visits in ((60, 1), (200, 1), (200, 4), (1000, 1)):
            covered = []
            for _ in range(repeats if n_columns < 100 else repeats // 8):
                X, new = draw(n_patients, n_columns), draw(300, n_columns)
                y = random.logistic(size=n_patients) < truth(X)
                if y.any():
                    rows = np.repeat(np.arange(n_patients), visits)
                    model = RiskEquation().fit(X[rows], y[rows], groups=rows)
                    misses = np.abs(model.decision_function(new) - truth(new))
                    covered.append(np.mean(misses < 1.96 * model.score_errors(new)))
            found.setdefault(f"{n_patients} x {visits} visits", {})[name] = np.mean(covered)
    print(pd.DataFrame(found).round(3).to_string())


# Patients, real genes among 3,000, their shift in the diseased, and the correlation within modules.
SIGNATURES = [
    *((100, 0, 0, 0), (100, 1, 3, 0), (100, 3, 2, 0), (60, 8, 1, 0), (100, 8, 1, 0)),
    *((100, 8, 1, 0.6), (300, 8, 0.5, 0), (200, 30, 0.5, 0), (100, 200, 0.4, 0)),
]


def genes(repeats=6):
    """On new patients, beside a lasso tuned in five folds."""
    rows = []
    for signature in SIGNATURES:
        size, n_real, shift, correlation = signature
        for seed in range(100, 100 + repeats):
            random, y = np.random.default_rng(seed), np.arange(size + 1000) % 2
            X = np.sqrt(1 - correlation) * random.normal(size=(len(y), 3000))
            X += np.sqrt(correlation) * np.tile(random.normal(size=(len(y), 150)), 20)
            X[:, :n_real] += shift * y[:, np.newaxis]
            known, new, truth = (X[:size], y[:size]), X[size:], y[size:]
            lasso = LogisticRegressionCV(
                Cs=np.geomspace(0.02, 20, 7),
                l1_ratios=[1],
                solver="liblinear",
                scoring="neg_log_loss",
                tol=0.01,
                random_state=0,
            )
            with warnings.catch_warnings(action="ignore"):
                ours, theirs = RiskEquation().fit(*known), lasso.fit(*known)
            found = {"signature": signature}
            for name, model in {"ours": ours, "lasso": theirs}.items():
                risks = model.predict_proba(new)[:, 1]
                found[f"AUC, {name}"] = roc_auc_score(truth, risks)
                found[f"log loss, {name}"] = log_loss(truth, risks)
            found["our promise"] = log_loss(y[:size], expit(ours.held_out_scores_))
            if not correlation:
                odds = shift * (new[:, :n_real] - shift / 2).sum(axis=1)
                misses = np.abs(ours.decision_function(new) - odds)
                found["coverage"] = np.mean(misses < 1.96 * ours.score_errors(new))
            rows.append(found)
    print(pd.DataFrame(rows).groupby("signature", sort=False).mean().round(3).to_string())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, speed, scale, coverage, genes)}
    with_corpus = "CLASSIFIER_CORPUS" in os.environ
    for chosen in sys.argv[1:] or list(parts)[0 if with_corpus else 2 :]:
        parts[chosen]()

"""Cross-validation: its speed and its AUC, beside scikit-learn's on the same folds."""

import json
import os
import secrets
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import classifier as c
from benchmarks.measure import ROOT, cohort_of, corpus, generated, race, show


def example():
    return c.read_table(ROOT / "classifier/data/wdbc.csv")


def folds_of(evaluation):
    return [
        (evaluation.rows[numbers != fold], evaluation.rows[numbers == fold])
        for numbers in evaluation.folds
        for fold in range(numbers.max() + 1)
    ]


def peer_auc(model, cohort, evaluation):
    """scikit-learn's AUC on the folds of `evaluation`."""
    prepare = make_column_transformer(
        (
            SimpleImputer(strategy="median", keep_empty_features=True),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    pipeline = make_pipeline(prepare, StandardScaler(), model)
    folds = folds_of(evaluation)
    return cross_val_score(
        pipeline, cohort.features, cohort.labels, cv=folds, scoring="roc_auc"
    ).mean()


def peers():
    return {
        "logistic": LogisticRegression(max_iter=1000),
        "forest": RandomForestClassifier(criterion="entropy", random_state=0),
    }


def mistyped(table):
    """A copy with one value in each of ten columns a thousand times too large."""
    random, table = np.random.default_rng(0), table.copy()
    for column in random.choice(table.select_dtypes(float).columns, 10, replace=False):
        table.loc[random.integers(len(table)), column] *= 1000
    return table


def speed():
    print("seed", seed := secrets.randbelow(2**31))
    race_folds("WDBC", c.Cohort.from_table(example()))
    for shape in ((500, 20), (1000, 30), (3000, 30)):
        race_folds("generated", cohort_of(*generated(*shape, seed)))
    for name, table in corpus().items() if "CLASSIFIER_CORPUS" in os.environ else ():
        if len(table) >= 500:
            race_folds(name, c.Cohort.from_table(table, "outcome", "yes"))


def race_folds(title, cohort):
    """Our four models with their intervals, against one forest that is handed complete numbers."""
    folds, forest = folds_of(c.cross_validate(cohort)), RandomForestClassifier(random_state=0)
    X, y = pd.get_dummies(cohort.features).astype(float), cohort.labels
    X = X.fillna(X.median()).to_numpy()
    times = race(
        0,
        ours=lambda: c.cross_validate(cohort).scores,
        sklearn=lambda: cross_val_score(forest, X, y, cv=folds, scoring="roc_auc", n_jobs=-1),
    )
    show(f"{title}, {len(X):,} x {cohort.features.shape[1]}, {len(folds)} folds", times)


def quality():
    cohorts = {"WDBC, mistyped": c.Cohort.from_table(mistyped(example()))}
    if folder := os.environ.get("CLASSIFIER_TEST_DATA"):
        for entry in json.loads(Path(folder, "expected.json").read_text()):
            if entry["positive"]:
                table = c.read_table(Path(folder, entry["file"]))
                cohorts[entry["file"]] = c.Cohort.from_table(
                    table, entry["label_column"], entry["positive"]
                )
    for title, cohort in cohorts.items():
        evaluation = c.cross_validate(cohort)
        pairs = [
            f"{name} {evaluation.scores.loc[name, 'auc']:.3f} against "
            f"{peer_auc(peer, cohort, evaluation):.3f}"
            for name, peer in peers().items()
        ]
        print(f"AUC {title}:", "; ".join(pairs), flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "quality"]:
        globals()[part]()

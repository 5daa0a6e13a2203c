"""One repeat of the full comparison, beside the protocol written plainly, on the same cores."""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from imblearn.pipeline import Pipeline
from joblib import Parallel, delayed
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFECV
from sklearn.impute import SimpleImputer
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import classifier as c
from benchmarks.measure import generated, show, wdbc
from classifier.comparison.metrics import METRICS
from classifier.comparison.protocol import ALGORITHMS, RESAMPLERS, Protocol
from classifier.comparison.recipe import pipeline_name
from classifier.comparison.run import Run
from classifier.comparison.selection import step_for


def cohort_of(X, y):
    return c.Cohort.from_table(pd.DataFrame(X).add_prefix("x").assign(diagnosis=y))


def search(X, y, algorithm, resampler, folds, tolerance):
    selectors = [LinearDiscriminantAnalysis(), SVC(kernel="linear", tol=tolerance)]
    steps = [
        ("impute", SimpleImputer(strategy="median")),
        ("scale", StandardScaler()),
        ("resample", RESAMPLERS[resampler].make(0)),
        ("select", RFECV(selectors[0], step=step_for(X.shape[1]), min_features_to_select=3, cv=3)),
        ("model", ALGORITHMS[algorithm].make(0)),
    ]
    grid = GridSearchCV(
        Pipeline(steps),
        {"select__estimator": selectors},
        scoring=list(METRICS),
        cv=folds,
        refit="average_precision",
    )
    with warnings.catch_warnings(action="ignore"):
        return grid.fit(X, y)


def plain_pipeline(X, y, algorithm, resampler, outer, inner, tolerance):
    """Nested scores by fold, plain scores, the features of each fold, and those of all rows."""
    nested, features = [], []
    for (training, held_out), folds in zip(outer, inner, strict=True):
        local = [tuple(np.searchsorted(training, rows) for rows in fold) for fold in folds]
        best = search(
            X[training], y[training], algorithm, resampler, local, tolerance
        ).best_estimator_
        with warnings.catch_warnings(action="ignore"):
            nested.append(check_scoring(best, list(METRICS))(best, X[held_out], y[held_out]))
        features.append(np.flatnonzero(best["select"].support_).tolist())
    whole = search(X, y, algorithm, resampler, outer, tolerance)
    plain = {name: whole.cv_results_[f"mean_test_{name}"][whole.best_index_] for name in METRICS}
    final = np.flatnonzero(whole.best_estimator_["select"].support_).tolist()
    return {
        "nested": pd.DataFrame(nested).mean(),
        "plain": pd.Series(plain),
        "features": features,
        "final": final,
    }


def plain_comparison(cohort, protocol, tolerance=1e-3, n_jobs=-1):
    """The first repeat, on our folds. The tolerance of the selecting SVM defaults to libsvm's."""
    run = Run(cohort, cohort.usable, protocol)
    outer = run.outer_folds(0)
    inner = [run.inner_folds(training) for training, _ in outer]
    pairs = [
        (algorithm, resampler)
        for algorithm in protocol.algorithms
        for resampler in protocol.resamplers
    ]
    X, y = cohort.features.to_numpy(), cohort.labels
    results = Parallel(n_jobs)(
        delayed(plain_pipeline)(X, y, *pair, outer, inner, tolerance) for pair in pairs
    )
    return {pipeline_name(*pair): result for pair, result in zip(pairs, results, strict=True)}


def features_by_fold(comparison, pipeline):
    folds = comparison.folds
    return [
        each.tolist()
        for each in folds["features"][(folds["pipeline"] == pipeline) & folds["nested"]]
    ]


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


if __name__ == "__main__":
    tables = {"WDBC": wdbc(), "60x2000": generated(90, 2000)}
    X, y = tables["60x2000"]
    rows = np.sort(np.append(np.flatnonzero(y == 0)[:38], np.flatnonzero(y == 1)[:22]))
    tables["60x2000"] = X[rows], y[rows]
    for title in sys.argv[1:] or tables:
        cohort = cohort_of(*tables[title])
        _, cold = timed(lambda cohort=cohort: c.compare(cohort, 1))
        ours, warm = timed(lambda cohort=cohort: c.compare(cohort, 1))
        print(f"{title}: ours {warm:.1f} s, or {cold:.1f} s with starting the workers", flush=True)
        Parallel(-1)(delayed(cohort_of)(X, y) for _ in range(4))  # starts the plain run's workers
        theirs, plain = timed(lambda cohort=cohort: plain_comparison(cohort, Protocol(repeats=1)))
        show(title, {"ours": warm, "plain": plain})
        gaps = (
            pd.DataFrame({name: each["nested"] for name, each in theirs.items()}).T
            - ours.scores[list(METRICS)]
        ).abs()
        same = [
            a == b
            for name in theirs
            for a, b in zip(theirs[name]["features"], features_by_fold(ours, name), strict=True)
        ]
        print(
            f"  same features in {sum(same)} of {len(same)} folds; metrics differ by "
            f"{gaps.mean().mean():.5f} on average, {gaps.max().max():.4f} at most"
        )

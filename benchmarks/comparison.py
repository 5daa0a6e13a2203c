"""One repeat of the full comparison, beside the protocol written plainly, on the same cores."""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
import psutil
from imblearn.pipeline import Pipeline
from joblib import Parallel, delayed
from sklearn import ensemble
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import RFECV
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.impute import SimpleImputer
from sklearn.metrics import check_scoring
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import classifier as c
from benchmarks.measure import cohort_of, generated, show, wdbc
from classifier.comparison.metrics import METRICS
from classifier.comparison.protocol import ALGORITHMS, RESAMPLERS, Protocol
from classifier.comparison.recipe import pipeline_name
from classifier.comparison.run import Run
from classifier.comparison.selection import step_for

# scikit-learn's own estimators, where the comparison has leaner ones.
ORIGINALS = {
    "Decision tree": DecisionTreeClassifier(),
    "Random forest": ensemble.RandomForestClassifier(10),
    "Bagging": ensemble.BaggingClassifier(n_estimators=10),
    "Extra trees": ensemble.ExtraTreesClassifier(10),
    "Gradient boosting": ensemble.GradientBoostingClassifier(n_estimators=10),
    "Gaussian process": GaussianProcessClassifier(),
}
# LinearSVC is the faster, but has another loss. SVC solves our problem, and "exact" as closely.
RANKERS = {
    "LinearSVC": LinearSVC(random_state=0),
    "SVC": SVC(kernel="linear"),
    "exact": SVC(kernel="linear", tol=1e-6, max_iter=10**7),  # its rounding can keep it from ending
}


def plain_estimator(algorithm, seed=0):
    if algorithm in ORIGINALS:
        return clone(ORIGINALS[algorithm]).set_params(random_state=seed)
    return ALGORITHMS[algorithm].make(seed)


def search(X, y, algorithm, resampler, folds, ranker):
    selectors = [LinearDiscriminantAnalysis(), RANKERS[ranker]]
    steps = [
        ("impute", SimpleImputer(strategy="median")),
        ("scale", StandardScaler()),
        ("resample", RESAMPLERS[resampler].make(0)),
        ("select", RFECV(selectors[0], step=step_for(X.shape[1]), min_features_to_select=3, cv=3)),
        ("model", plain_estimator(algorithm)),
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


def plain_pipeline(X, y, algorithm, resampler, outer, inner, ranker):
    """Nested scores by fold, plain scores, the features of each fold, and those of all rows."""
    nested, features = [], []
    for (training, held_out), folds in zip(outer, inner, strict=True):
        local = [tuple(np.searchsorted(training, rows) for rows in fold) for fold in folds]
        best = search(X[training], y[training], algorithm, resampler, local, ranker).best_estimator_
        with warnings.catch_warnings(action="ignore"):
            nested.append(check_scoring(best, list(METRICS))(best, X[held_out], y[held_out]))
        features.append(np.flatnonzero(best["select"].support_).tolist())
    whole = search(X, y, algorithm, resampler, outer, ranker)
    plain = {name: whole.cv_results_[f"mean_test_{name}"][whole.best_index_] for name in METRICS}
    final = np.flatnonzero(whole.best_estimator_["select"].support_).tolist()
    return {
        "nested": pd.DataFrame(nested).mean(),
        "plain": pd.Series(plain),
        "features": features,
        "final": final,
    }


def plain_comparison(cohort, protocol, ranker, n_jobs=-1):
    """The first repeat, on our folds. `ranker` names the SVM that selects features."""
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
        delayed(plain_pipeline)(X, y, *pair, outer, inner, ranker) for pair in pairs
    )
    return {pipeline_name(*pair): result for pair, result in zip(pairs, results, strict=True)}


def features_by_fold(comparison, pipeline):
    folds = comparison.folds
    return [
        each.tolist()
        for each in folds["features"][(folds["pipeline"] == pipeline) & folds["nested"]]
    ]


def timed(work):
    """The result, the seconds that it took, and those for which the cores worked on it."""

    def busy():
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return sum(sum(each.cpu_times()[:4]) for each in family)

    start, before = time.perf_counter(), busy()
    return work(), time.perf_counter() - start, busy() - before


def wide():
    X, y = generated(90, 2000)
    rows = np.sort(np.append(np.flatnonzero(y == 0)[:38], np.flatnonzero(y == 1)[:22]))
    return X[rows], y[rows]


def main():
    tables, parser = {"WDBC": wdbc, "60x2000": wide}, argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=tables, default="WDBC")
    parser.add_argument("--ranker", choices=RANKERS, default="LinearSVC")
    parser.add_argument("--ours-only", action="store_true")
    asked = parser.parse_args()
    X, y = tables[asked.table]()
    cohort = cohort_of(X, y)
    _, first, first_cpu = timed(lambda: c.compare(cohort, 1))
    ours, second, our_cpu = timed(lambda: c.compare(cohort, 1))
    print(
        f"{asked.table}: first run {first:.1f} s ({first_cpu:.1f} s of CPU), "
        f"second {second:.1f} s ({our_cpu:.1f} s of CPU)",
        flush=True,
    )
    if asked.ours_only:
        return
    Parallel(-1)(delayed(cohort_of)(X, y) for _ in range(4))  # starts the plain run's workers
    theirs, plain, cpu = timed(lambda: plain_comparison(cohort, Protocol(repeats=1), asked.ranker))
    show(asked.table, {"ours": second, asked.ranker: plain})
    show("  in CPU time", {"ours": our_cpu, asked.ranker: cpu})
    nested = pd.DataFrame({name: each["nested"] for name, each in theirs.items()}).T
    gaps = (nested - ours.scores[list(METRICS)]).abs()
    same = [
        a == b
        for name in theirs
        for a, b in zip(theirs[name]["features"], features_by_fold(ours, name), strict=True)
    ]
    print(
        f"  same features in {sum(same)} of {len(same)} folds; metrics differ by "
        f"{gaps.mean().mean():.5f} on average, {gaps.max().max():.4f} at most"
    )


if __name__ == "__main__":
    main()

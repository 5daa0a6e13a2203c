"""The lean algorithms against scikit-learn's own."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.comparison import ORIGINALS, plain_estimator
from benchmarks.measure import generated
from classifier.comparison.pipeline import scores_of
from classifier.comparison.protocol import ALGORITHMS
from classifier.comparison.svm import solve_svm

SHAPES = st.sampled_from([(8, 1), (30, 3), (150, 9), (20, 60)])


def awkward(seed, shape):
    """Rows to learn from, their labels and new rows, with all that makes for ties."""
    random, n_rows = np.random.default_rng(seed), shape[0]
    X = random.normal(size=(2 * n_rows, shape[1]))
    for column, kind in zip(X.T, random.integers(6, size=shape[1]), strict=True):
        column[:] = [column, column.round(), column > 1, 0, X[:, 0], 1 + column * 2e-7][kind]
    X[2:n_rows:3] = X[random.integers(n_rows, size=len(X[2:n_rows:3]))]
    y = (X[:n_rows, 0] + random.normal(size=n_rows) > random.uniform(0, 2)) * 1
    y[:2] = 0, 1
    return X[:n_rows], y, X


@pytest.mark.parametrize("algorithm", ORIGINALS)
@given(st.integers(0, 2**31), SHAPES)
@settings(max_examples=40)
def test_it_answers_as_scikit_learn_does(algorithm, seed, shape):
    X, y, new = awkward(seed, shape)
    ours, theirs = ALGORITHMS[algorithm].make(seed), plain_estimator(algorithm, seed)
    assert type(ours).__module__.startswith("classifier")
    ours, theirs = ours.fit(X, y), theirs.fit(X, y)
    # The process sums terms of some thousands to a probability, which costs it three digits.
    allowed = 1e-11 if algorithm == "Gaussian process" else 1e-14
    for answer in (scores_of, lambda model, rows: model.predict_proba(rows)):
        np.testing.assert_allclose(answer(ours, new), answer(theirs, new), rtol=0, atol=allowed)
    clear = abs(theirs.predict_proba(new)[:, 1] - 0.5) > 1e-8
    compared = clear if algorithm == "Gaussian process" else slice(None)
    assert ours.predict(new)[compared].tolist() == theirs.predict(new)[compared].tolist()


def assert_optimal(X, y, pulls):
    """No weights cost less than the multipliers' value, so meeting it proves the best."""
    signs = 2.0 * y - 1
    weights, intercept = solve_svm(X, signs, pulls)
    np.testing.assert_allclose(weights, pulls @ X, atol=1e-9)
    assert abs(pulls.sum()) < 1e-9
    assert 0 <= (pulls * signs).min() <= (pulls * signs).max() <= 1
    hinge = np.maximum(0, 1 - signs * (X @ weights + intercept)).sum()
    assert weights @ weights + hinge - pulls @ signs < 1e-6 * len(y)


@given(st.integers(0, 2**31), SHAPES | st.just((600, 5)))
@settings(max_examples=40)
def test_the_svm_closes_the_duality_gap_also_from_another_solution(seed, shape):
    X, y, _ = awkward(seed, shape)
    pulls = np.zeros(len(y))
    assert_optimal(X, y, pulls)
    assert_optimal(X[:, ::2].copy(), y, pulls)


@pytest.mark.parametrize("n_rows", [2500, 10_000])
def test_the_svm_closes_it_on_long_tables_whose_classes_overlap(n_rows):
    X, y = generated(n_rows, 20)
    assert_optimal((X - X.mean(axis=0)) / X.std(axis=0), y, np.zeros(n_rows))

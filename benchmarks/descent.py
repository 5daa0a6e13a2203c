"""5,000 epochs with all four curves, beside a plain NumPy loop."""

from functools import partial

import numpy as np
from sklearn.preprocessing import minmax_scale

from benchmarks.measure import generated, race, show, wdbc
from classifier import GradientLogistic


def plain(X, y, X_val, y_val):
    def measure(p, y):
        cost = -np.mean(y * np.log(p + 1e-15) + (1 - y) * np.log(1 - p + 1e-15))
        return cost, np.mean((p >= 0.5) == y)

    weights, bias, history = np.random.default_rng(0).normal(0, 0.01, X.shape[1]), 0.0, []
    for _ in range(5001):
        p = 1 / (1 + np.exp(-(X @ weights + bias)))
        p_val = 1 / (1 + np.exp(-(X_val @ weights + bias)))
        history.append([*measure(p, y), *measure(p_val, y_val)])
        error = p - y
        weights -= 0.2 * (error @ X) / len(y)
        bias -= 0.2 * error.mean()
    return history


if __name__ == "__main__":
    for title, (X, y) in {"WDBC": wdbc(), "50,000 x 30": generated(50_000, 30)}.items():
        X, cut = minmax_scale(X), len(X) * 8 // 9
        parts = X[:cut], y[:cut], X[cut:], y[cut:]
        show(
            title, race(ours=partial(GradientLogistic().fit, *parts), numpy=partial(plain, *parts))
        )

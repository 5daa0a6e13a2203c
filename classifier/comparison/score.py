"""MLcps: the area of a model's radar polygon (doi:10.1093/gigascience/giad108)."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from classifier.comparison.metric_names import known, place
from classifier.comparison.metric_table import as_fractions
from classifier.errors import InputError
from classifier.phrases import quoted

Weights = Mapping[str, float] | Sequence[float] | pd.Series | None

_ALL_ORDERS_UP_TO = 8  # axes
_MOST_RIVALS = 20


def mlcps(metrics: Any, weights: Weights = None) -> pd.Series:
    """Each model's MLcps: one score from three or more metrics in which higher is better.

    metrics : a table with a row for each model, in fractions or percentages, or a fitted
        multi-metric GridSearchCV. The order of its columns does not matter.
    weights : by name, or in the order of the columns. The default is 1.

    >>> table = pd.DataFrame({"accuracy": [90, 70], "recall": [80, 95], "AUC": [0.93, 0.81]})
    >>> mlcps(table).round(3).tolist()
    [0.996, 0.867]
    """
    corners = weighted_axes(metrics, weights)
    return pd.Series(_areas(corners.to_numpy()), corners.index, name="mlcps")


def largest_mlcps(metrics: pd.DataFrame, weights: Weights = None) -> float:
    """The score of a model that is perfect in each of these metrics."""
    return float(mlcps(pd.DataFrame(1.0, [0], metrics.columns), weights).iloc[0])


def weighted_axes(metrics: Any, weights: Weights = None) -> pd.DataFrame:
    """The corners of the polygons. The area depends on their order, so that is always the same."""
    table = as_fractions(_from_search(metrics) if hasattr(metrics, "cv_results_") else metrics)
    order = sorted(range(table.shape[1]), key=lambda column: place(table.columns[column]))
    return (table * _weights(table.columns, weights)).iloc[:, order]


def first_in_some_order(corners: pd.DataFrame) -> pd.Index:
    """The models that rank first, or would if the axes were in another order.

    `corners` has the best first. Of many axes, a sample of the orders is tried.
    """
    radii, n_axes = corners.to_numpy()[:_MOST_RIVALS], corners.shape[1]
    if n_axes <= _ALL_ORDERS_UP_TO:
        orders = np.array([(0, *rest) for rest in permutations(range(1, n_axes))])
    else:
        orders = np.tile(np.arange(n_axes), (50_000 // n_axes + 2, 1))
        orders[1:] = np.random.default_rng(0).permuted(orders[1:], axis=1)
    areas = _areas(radii[:, orders])
    return corners.index[:_MOST_RIVALS][(areas >= areas.max(axis=0) - 1e-12).any(axis=1)]


def _areas(radii: np.ndarray) -> np.ndarray:
    wedges = (radii * np.roll(radii, -1, axis=-1)).sum(axis=-1)
    return np.sin(2 * np.pi / radii.shape[-1]) / 2 * wedges


def _weights(columns: pd.Index, weights: Weights) -> np.ndarray:
    if isinstance(weights, Mapping | pd.Series):
        spelt_otherwise = {known(name): name for name in columns if known(name)}
        wanted = {
            name if name in columns else spelt_otherwise.get(known(name), name): weight
            for name, weight in weights.items()
        }
        if unknown := [name for name in wanted if name not in columns]:
            raise InputError(
                f"There is no metric {quoted(unknown)} to weigh. Choose from {quoted(columns, 12)}."
            )
        weights = [wanted.get(name, 1.0) for name in columns]
    factors = np.ones(len(columns)) if weights is None else np.asarray(weights, float)
    if factors.shape != (len(columns),) or not (np.isfinite(factors) & (factors >= 0)).all():
        raise InputError(
            f"Give {len(columns)} weights, one for each metric, none of them negative."
        )
    return factors


def _from_search(search: Any) -> pd.DataFrame:
    results = search.cv_results_
    means = {
        key.removeprefix("mean_test_"): results[key]
        for key in results
        if key.startswith("mean_test_")
    }
    names = [
        ", ".join(f"{key}={value}" for key, value in each.items()) for each in results["params"]
    ]
    return pd.DataFrame(means, names)

"""MLcps: the area of a model's radar polygon (doi:10.1093/gigascience/giad108)."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from classifier.comparison.metrics import METRICS
from classifier.data.cells import as_text, numeric_columns
from classifier.data.spelling import number_within
from classifier.data.vocabulary import words
from classifier.errors import InputError
from classifier.phrases import quoted

Weights = Mapping[str, float] | Sequence[float] | pd.Series | None

_SPELLINGS = {
    "accuracy": ("acc",),
    "balanced_accuracy": ("balacc", "balancedacc"),
    "f1": ("f1score", "fmeasure", "fscore"),
    "recall": ("sensitivity", "tpr"),
    "precision": ("ppv",),
    "average_precision": ("ap", "avgprecision", "prauc", "auprc"),
    "roc_auc": ("auc", "auroc", "aucroc"),
}
_KNOWN = {
    spelling: metric
    for metric, others in _SPELLINGS.items()
    for spelling in (metric.replace("_", ""), *others)
}
_NO_AXIS = {"mlcps", "brier", "loss", "logloss", "error", "time", "rank", "share", "plain", "tied"}


def mlcps(metrics: Any, weights: Weights = None) -> pd.Series:
    """The score of each row of a table of metrics, or of each candidate of a fitted search.

    Metrics are fractions or percentages. Weights go by name, or in the order of the columns.
    """
    return _area(weighted_axes(metrics, weights))


def largest_mlcps(metrics: pd.DataFrame, weights: Weights = None) -> float:
    """The score of a model that is perfect in each of these metrics."""
    return float(mlcps(pd.DataFrame(1.0, [0], metrics.columns), weights).iloc[0])


def weighted_axes(metrics: Any, weights: Weights = None) -> pd.DataFrame:
    """The corners of the polygons. The area depends on their order, so known metrics take ours."""
    table = _from_search(metrics) if hasattr(metrics, "cv_results_") else metrics
    table = as_fractions(table) * _weights(table.columns, weights)
    known = [_known(name) for name in table.columns]
    if None in known:
        return table
    return table.iloc[
        :, np.argsort([list(METRICS).index(str(name)) for name in known], kind="stable")
    ]


def as_fractions(table: Any) -> pd.DataFrame:
    """Check a table of metrics. A column with a value above 1 holds percentages."""
    if not isinstance(table, pd.DataFrame):
        raise InputError("Give a DataFrame with a row for each model, or a fitted GridSearchCV.")
    if table.shape[1] < 3:
        raise InputError(
            f"MLcps needs at least 3 metrics, and there are {table.shape[1]}. Add more."
        )
    if not (numeric := numeric_columns(table)).all():
        raise InputError(
            f"{quoted(table.columns[~numeric])} holds text. Put the models' names in the index."
        )
    values = table.to_numpy(float, na_value=np.nan)
    if (wrong := ~((values >= 0) & (values <= 100))).any():
        row, column = np.argwhere(wrong)[0].tolist()
        found = "missing" if np.isnan(values[row, column]) else f"{values[row, column]:g}"
        raise InputError(
            f"{quoted([table.columns[column]])} of {quoted([table.index[row]])} is {found}. Give "
            "every metric from 0 to 1, or as a percentage, with higher meaning better."
        )
    return pd.DataFrame(
        values / np.where((values > 1).any(axis=0), 100, 1), table.index, table.columns
    )


def has_models_in_columns(table: pd.DataFrame) -> bool:
    """Whether an uploaded table names more known metrics down its side than across its top."""
    return sum(map(bool, map(_known, table.iloc[:, 0]))) > sum(
        map(bool, map(_known, table.columns))
    )


def metrics_of_upload(table: pd.DataFrame, models_in_columns: bool) -> pd.DataFrame:
    """Models by metrics, from a table whose first column holds names."""
    if table.shape[1] < 2 or (numeric_columns(table)[0] and table.dtypes.iloc[0].kind == "f"):
        raise InputError("The first column must name the models or the metrics. Add such a column.")
    cells = table.iloc[:, 1:].set_axis(pd.Index(as_text(table.iloc[:, 0]).fillna("(no name)")))
    cells = cells.T if models_in_columns else cells
    if cells.size > 100_000:
        raise InputError("This table has over 100,000 cells. Upload one of models by metrics.")
    if cells.columns.has_duplicates or cells.index.has_duplicates:
        repeated = [name for names in cells.axes for name in names[names.duplicated()]]
        raise InputError(
            f"{quoted(repeated)} appears twice. Give each model and metric its own name."
        )
    return cells.map(_fraction).astype(float).dropna(axis=1, how="all")


def likely_axes(metrics: pd.DataFrame) -> list[str]:
    """The columns, less those in which higher is not better, or that are no metric at all."""
    return [
        name
        for name in metrics.columns
        if not _NO_AXIS & set(words(name).split()) and words(name) != "m lcps"
    ]


def _area(corners: pd.DataFrame) -> pd.Series:
    radii = corners.to_numpy()
    wedges = (radii * np.roll(radii, -1, axis=1)).sum(axis=1)
    return pd.Series(np.sin(2 * np.pi / radii.shape[1]) / 2 * wedges, corners.index, name="mlcps")


def _known(name: object) -> str | None:
    return _KNOWN.get(words(name).replace(" ", ""))


def _fraction(cell: Any) -> float:
    if not isinstance(cell, str):
        return np.nan if pd.isna(cell) else float(cell)
    return number_within(cell) / (100 if cell.endswith("%") else 1)


def _weights(columns: pd.Index, weights: Weights) -> np.ndarray:
    if isinstance(weights, Mapping | pd.Series):
        keys = [_known(name) or name for name in columns]
        wanted = {_known(name) or name: weight for name, weight in weights.items()}
        if unknown := [name for name in wanted if name not in keys]:
            raise InputError(
                f"There is no metric {quoted(unknown)} to weigh. Choose from {quoted(columns, 12)}."
            )
        weights = [wanted.get(key, 1.0) for key in keys]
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

"""Descriptions of a cohort. None holds a single patient."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from classifier.data.arrays import Integers
from classifier.data.cohort import Cohort
from classifier.phrases import number_text

MOST_CATEGORIES = 12
CORRELATION_ROWS = 5000


class Distribution(NamedTuple):
    """`shares` has a column for each class and a row for each category, or each bin's middle."""

    feature: str
    shares: pd.DataFrame
    bin_width: float | None


def table_one(cohort: Cohort, features: Sequence[str]) -> pd.DataFrame:
    """By class: the median and quartiles of numbers, and the counts of categories."""
    by_class = _rows_by_class(cohort, cohort.usable)
    parts = {"All": cohort.usable} | {f"“{name}”": rows for name, rows in by_class.items()}
    titles, cells = [], []
    for name in features:
        column = cohort.features[name]
        gaps = int(column.isna().to_numpy()[cohort.usable].sum())
        missing = f"{gaps:,} ({gaps / len(cohort.usable):.0%})" if gaps else ""
        if (
            name in cohort.roles.categorical
            or column.dropna()[:2000].nunique() == column.nunique() <= 2
        ):
            counts = _category_counts(column.astype("category"), parts)
            for category, row in counts.iterrows():
                titles.append(f"{name}: {category}")
                shares = row / counts.sum().clip(lower=1)
                cells.append(
                    [
                        *(f"{n:,} ({share:.0%})" for n, share in zip(row, shares, strict=True)),
                        missing,
                    ]
                )
                missing = ""
        else:
            titles.append(name)
            cells.append(
                [*(_quartiles(column.to_numpy()[rows]) for rows in parts.values()), missing]
            )
    columns = [*(f"{name}\n{len(rows):,} rows" for name, rows in parts.items()), "Missing"]
    return pd.DataFrame(cells, titles, columns)


def missing_shares(cohort: Cohort) -> pd.Series:
    """The share of missing cells in each feature that has any, largest first."""
    gaps = cohort.features.isna().to_numpy()[cohort.usable].mean(axis=0)
    shares = pd.Series(gaps, cohort.features.columns)
    return shares[shares > 0].sort_values(ascending=False, kind="stable")


def distribution(cohort: Cohort, feature: str, rows: Integers) -> Distribution:
    """How each class spreads over a feature. Far-out values count in the end bins."""
    column, parts = cohort.features[feature], _rows_by_class(cohort, rows)
    if feature in cohort.roles.categorical:
        counts, width = _category_counts(column, parts), None
    else:
        values = column.to_numpy()
        edges = _edges(values[rows][~np.isnan(values[rows])])
        histograms = {
            name: np.histogram(values[part].clip(edges[0], edges[-1]), edges)[0]
            for name, part in parts.items()
        }
        counts, width = (
            pd.DataFrame(histograms, (edges[1:] + edges[:-1]) / 2),
            float(edges[1] - edges[0]),
        )
    return Distribution(feature, counts / counts.sum().clip(lower=1), width)


def correlations(cohort: Cohort, features: Sequence[str]) -> pd.DataFrame:
    """Spearman's correlations of the continuous features, on at most 5,000 evenly spaced rows."""
    continuous = [name for name in features if name not in cohort.roles.categorical]
    rows = cohort.usable[:: (len(cohort.usable) - 1) // CORRELATION_ROWS + 1]
    return cohort.features[continuous].take(rows).rank().corr()


def _rows_by_class(cohort: Cohort, rows: Integers) -> dict[str, Integers]:
    labels = cohort.labels[rows]
    return {name: rows[labels == label] for label, name in enumerate(cohort.classes.names)}


def _category_counts(column: pd.Series, parts: dict[str, Integers]) -> pd.DataFrame:
    codes = column.cat.codes.to_numpy()
    names = [name if isinstance(name, str) else number_text(name) for name in column.cat.categories]
    counts = pd.DataFrame(
        {
            name: np.bincount(codes[rows] + np.intp(1), minlength=len(names) + 1)[1:]
            for name, rows in parts.items()
        },
        names,
    )
    if len(counts) <= MOST_CATEGORIES:
        return counts
    common = counts.sum(axis=1).nlargest(MOST_CATEGORIES - 1).index
    return pd.concat([counts.loc[common], counts.drop(common).sum().to_frame("(all others)").T])


def _quartiles(values: np.ndarray) -> str:
    known = values[~np.isnan(values)]
    if not len(known):
        return ""
    low, median, high = map(number_text, np.quantile(known, [0.25, 0.5, 0.75]))
    return f"{median} ({low} to {high})"


def _edges(known: np.ndarray) -> np.ndarray:
    if not len(known):
        return np.array([0.0, 1.0])
    low, high = np.quantile(known, [0.005, 0.995], method="nearest")
    if high == low:
        low, high = known.min(), known.max()
    if high - low <= 30 and (known == np.floor(known)).all() and abs(high) < 1e15:
        return np.arange(low - 0.5, high + 1)
    margin = max(abs(high), 1) / 100 if high == low else 0
    return np.linspace(low - margin, high + margin, int(np.clip(np.sqrt(len(known)), 8, 40)) + 1)

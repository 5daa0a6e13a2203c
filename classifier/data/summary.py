"""Descriptions of a cohort. None holds a single patient."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from classifier.data.arrays import Integers
from classifier.data.cohort import Cohort
from classifier.phrases import counted, number_text, with_unit

MOST_CATEGORIES = 12
FEWEST_VALUES = 6  # of five, the median and quartiles are three of the values themselves
CORRELATION_ROWS = 5000


class Distribution(NamedTuple):
    """`shares` has a column for each class and a row for each category, or each bin's middle."""

    feature: str
    shares: pd.DataFrame
    bin_width: float | None


def table_one(cohort: Cohort, features: Sequence[str]) -> pd.DataFrame:
    """By class: the median and quartiles of numbers, and the counts of categories."""
    return pd.concat(describe_features(cohort, features).values())


def describe_features(cohort: Cohort, features: Sequence[str]) -> dict[str, pd.DataFrame]:
    """Each feature's rows of Table 1. The quartiles of a handful would give their values away."""
    by_class = _rows_by_class(cohort, cohort.usable)
    parts = {"All": cohort.usable} | {f"“{name}”": rows for name, rows in by_class.items()}
    columns = [f"{name}\n{counted(len(rows), 'row')}" for name, rows in parts.items()]
    described = {}
    for name in features:
        column, title = cohort.features[name], with_unit(name, cohort.units)
        if (
            name in cohort.roles.categorical
            or 0 < column.dropna()[:2000].nunique() == column.nunique() <= 2
        ):
            counts = _category_counts(column.astype("category"), parts)
            shares = counts / counts.sum().clip(lower=1)
            cells = counts.map("{:,}".format) + shares.map(" ({:.0%})".format)
            cells = cells.set_axis([f"{title}: {category}" for category in counts.index])
        else:
            values = column.to_numpy()
            cells = pd.DataFrame([[_quartiles(values[rows]) for rows in parts.values()]], [title])
        gaps = int(column.isna().to_numpy()[cohort.usable].sum())
        missing = [f"{gaps:,} ({gaps / len(cohort.usable):.0%})" if gaps else ""]
        missing += [""] * (len(cells) - 1)
        described[name] = cells.set_axis(columns, axis=1).assign(Missing=missing)
    return described


def missing_shares(cohort: Cohort) -> pd.Series:
    """The share of missing cells in each feature that has any, largest first."""
    gaps = cohort.features.isna().to_numpy()[cohort.usable].mean(axis=0)
    shares = pd.Series(gaps, cohort.features.columns)
    return shares[shares > 0].sort_values(ascending=False, kind="stable")


def distribution(cohort: Cohort, feature: str, rows: Integers) -> Distribution:
    """How each class spreads over a feature. Far-out values count in the end bins."""
    column, parts = cohort.features[feature], _rows_by_class(cohort, rows)
    parts = {name: parts[name] for name in cohort.classes.names}  # not the censored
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
    states = cohort.states[rows]
    return {name: rows[states == state] for state, name in enumerate(cohort.state_names)}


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
    if len(known) < FEWEST_VALUES:
        return f"under {FEWEST_VALUES} values" if len(known) else ""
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

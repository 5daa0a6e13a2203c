"""Columns that would flatter a model, because they follow from the diagnosis.

Each test is for a pattern far beyond chance and beyond any honest measurement, so that no handful
of rows, such as the test rows, decides it. A number that merely separates the classes is no leak.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import xlogy

from classifier.data import vocabulary
from classifier.data.arrays import Floats, Integers
from classifier.data.cells import match_key, numeric_columns
from classifier.data.codes import as_numbers
from classifier.data.columns import Kind, measured
from classifier.data.population import Population
from classifier.data.roles import Roles

ONE_CLASS_ONLY = "is recorded for some diagnoses and hardly ever for others"
RECODING = "repeats the diagnosis in other terms"
FOLLOW_UP = "is follow-up time, which is known only afterwards"

AGREEMENT = 0.96  # averaged over the classes; the best honest findings reach about 0.94
_ROWS_A_CLASS, _COLUMNS_AT_ONCE = 2000, 500
_MOST_CODES, _MOST_WORDS = 12, 250


def find_leaks(
    table: pd.DataFrame, kinds: dict[str, Kind], roles: Roles, population: Population
) -> dict[str, str]:
    """Why each column would flatter the models, of the features and all that could be features."""
    screened = {*measured(kinds), *roles.features} - {roles.label, roles.patient_id, roles.group}
    places = np.flatnonzero([name in screened for name in kinds])
    rows = _sample(population)
    labels, n_classes = population.labels[rows], len(population.classes.members)
    sizes = np.bincount(population.labels[population.eligible], minlength=n_classes)
    weights = sizes / np.bincount(labels, minlength=n_classes).clip(min=1)
    beyond_chance = 12 + 2 * np.log(len(places) or 1)  # for a likelihood-ratio statistic
    of_events = any(map(vocabulary.names_event, [roles.label, *population.classes.names]))
    leaks = {}
    for start in range(0, len(places), _COLUMNS_AT_ONCE):
        sample = table.iloc[:, places[start : start + _COLUMNS_AT_ONCE]].take(rows)
        values, worded = _as_matrix(sample, kinds, roles)
        most = np.where(worded, _MOST_WORDS, max(_MOST_CODES, 2 * n_classes))
        counts = _cross_tables(_levels(values, most), labels, n_classes)
        gapped = _one_class_only(counts, beyond_chance)
        recoded = _recodes(counts, weights, beyond_chance)
        for at, name in enumerate(sample.columns.tolist()):
            if gapped[at]:
                leaks[name] = ONE_CLASS_ONLY
            elif recoded[at]:
                leaks[name] = RECODING
            elif not worded[at] and _is_follow_up(name, values[:, at], labels, of_events):
                leaks[name] = FOLLOW_UP
    return leaks


def _sample(population: Population) -> Integers:
    """Evenly spaced rows of each class, one for a patient: repeats would agree by themselves."""
    parts = []
    for label in range(len(population.classes.members)):
        rows = np.flatnonzero(population.eligible & (population.labels == label))
        rows = rows[:: len(rows) // (5 * _ROWS_A_CLASS) + 1]
        # Any of a patient's rows, since the first may be a registration with nothing measured.
        rows = np.random.default_rng(0).permutation(rows)
        parts.append(rows[~pd.Index(population.patients[rows]).duplicated()][:_ROWS_A_CLASS])
    return np.sort(np.concatenate(parts))


def _as_matrix(
    sample: pd.DataFrame, kinds: dict[str, Kind], roles: Roles
) -> tuple[Floats, NDArray[np.bool_]]:
    """Numbers as they are and words as codes, and which columns hold words."""
    names, numeric = sample.columns.tolist(), numeric_columns(sample)
    worded = ~numeric & np.array([kinds[name] not in (Kind.NUMBER, Kind.MIXED) for name in names])
    values = np.empty(sample.shape, order="F")
    values[:, numeric] = sample.iloc[:, numeric].to_numpy(float, na_value=np.nan)
    codes, texts = pd.factorize(sample.iloc[:, worded].to_numpy(object).ravel())
    merged = pd.factorize(np.array([match_key(text) for text in texts], object))[0]
    values[:, worded] = np.append(merged, np.nan)[codes].reshape(len(sample), worded.sum())
    for at, name in enumerate(names):
        if not (numeric[at] or worded[at]):
            values[:, at] = as_numbers(sample[name])
        if name in roles.missing_codes and not worded[at]:
            values[np.isin(values[:, at], roles.missing_codes[name]), at] = np.nan
    return values, worded


def _levels(values: Floats, most: Integers) -> Integers:
    """0 for a gap, and from 1 a code for each value.

    A column with over `most` values has three: a heap at either end (a size of 0), and the rest.
    """
    order = values.argsort(axis=0)
    ordered = np.take_along_axis(values, order, axis=0)
    ranks = np.cumsum(np.vstack([ordered[:1] == ordered[:1], ordered[1:] > ordered[:-1]]), axis=0)
    levels = np.empty_like(ranks)
    np.put_along_axis(levels, order, ranks * ~np.isnan(ordered), axis=0)
    coarse = np.minimum(levels, 1)
    for code, at_end in enumerate([levels == 1, levels == ranks[-1]], 2):
        coarse[at_end & (levels > 0) & (at_end.sum(axis=0) > 2)] = code
    return np.where(ranks[-1] > most, coarse, levels)


def _cross_tables(levels: Integers, labels: Integers, n_classes: int) -> Integers:
    """The number of rows, by column, level and class."""
    shape = (levels.shape[1], max(levels.max(), 1) + 1, n_classes)
    cells = (np.arange(shape[0]) * shape[1] + levels) * n_classes + labels[:, None]
    return np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)


def _evidence(counts: Integers) -> Floats:
    """By column, the G statistic of its cross table, less what its size explains."""

    def sum_of(cells: Integers) -> Floats:
        return xlogy(cells, cells).reshape(len(counts), -1).sum(axis=1)

    by_level, by_class = counts.sum(axis=2), counts.sum(axis=1)
    g = 2 * (sum_of(counts) - sum_of(by_level) - sum_of(by_class) + sum_of(by_class.sum(axis=1)))
    return g - ((by_level > 0).sum(axis=1) - 1) * (counts.shape[2] - 1)


def _one_class_only(counts: Integers, beyond_chance: float) -> NDArray[np.bool_]:
    gaps = np.stack([counts[:, 0], counts[:, 1:].sum(axis=1)], axis=1)
    found = np.zeros(len(counts), bool)
    for label in range(counts.shape[2]):
        pair = np.stack([gaps[:, :, label], gaps.sum(axis=2) - gaps[:, :, label]], axis=2)
        seldom, often = np.sort(pair[:, 1] / pair.sum(axis=1).clip(min=1), axis=1).T
        lopsided = ((often >= 0.1) & (seldom <= often / 8)) | (often - seldom >= 0.7)
        found |= lopsided & (_evidence(pair) > beyond_chance)
    return found


def _recodes(counts: Integers, weights: Floats, beyond_chance: float) -> NDArray[np.bool_]:
    """Whether the value tells the class, or (a coarser copy) each of many classes its value.

    `weights` undo the sampling by class: a sensitive test for a rare disease is mostly wrong when
    it is positive, and so no copy.
    """
    known, n_classes = counts[:, 1:], counts.shape[2]
    # A value that one row alone has would tell that row's class whatever it was: pool those.
    lone = known * (known.sum(axis=2, keepdims=True) == 1)
    known = np.concatenate([known - lone, lone.sum(axis=1, keepdims=True)], axis=1)
    shares, weighted = known / known.sum(axis=1, keepdims=True).clip(min=1), known * weights
    told = weighted.argmax(axis=2)[..., None] == np.arange(n_classes)
    found = (shares * told).sum(axis=1).mean(axis=1)
    claimed = (weighted.sum(axis=2, keepdims=True) * told).sum(axis=1).clip(min=1)
    right = ((weighted * told).sum(axis=1) / claimed).mean(axis=1)
    coarser = (shares.max(axis=1).min(axis=1) >= 0.98) & (np.ptp(shares.argmax(axis=1), axis=1) > 0)
    recodes = ((found >= AGREEMENT) & (right >= 0.9)) | (coarser & (n_classes > 2))
    return recodes & (_evidence(known) > beyond_chance)


def _is_follow_up(name: str, values: Floats, labels: Integers, of_events: bool) -> bool:
    """The vaguer the name, the more the values must show it: an event cuts follow-up short."""
    named = vocabulary.follow_up_likeness(name)
    if not named:
        return False
    known = ~np.isnan(values)
    times, labels = pd.Series(values[known]), labels[known]
    if times.nunique() <= 5 or (times < 0).mean() > 0.05:
        return False
    if named == 3:
        return True
    ranks = times.rank(pct=True)
    lead = ranks[labels == 0].mean() - ranks[labels > 0].mean()
    error = np.sqrt((1 / max((labels == 0).sum(), 1) + 1 / max((labels > 0).sum(), 1)) / 12)
    least_lead = {3: -error, 2: max(0.1, 3 * error)}  # "years" that rise with the risk are an age
    return bool(lead > least_lead.get(named + of_events, np.inf))

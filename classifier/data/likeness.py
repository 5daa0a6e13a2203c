"""Telling from the values alone that rows belong to one person: they resemble each other."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.data import vocabulary
from classifier.data.arrays import Integers
from classifier.data.cells import numeric_columns

MOST_ROWS_EACH = 50  # on average; a value that more rows share is a category
_ROWS, _COLUMNS = 2000, 40


class Likeness(NamedTuple):
    """`strength` is 0 unless chance is ruled out. `hinted` needs less, and is cause to ask."""

    strength: float = 0.0
    hinted: bool = False


def likeness(
    table: pd.DataFrame, compared: list[str], rows: Integers, same: NDArray[np.bool_]
) -> Likeness:
    """Whether each of `rows` is more like the next where `same` says so than where it does not.

    Neighbours are the yardstick, not random pairs: rows of one age are alike, but hardly more than
    rows a year apart, whereas patient 1001 says nothing about patient 1002.
    """
    rows, same = rows[:_ROWS], same[: _ROWS - 1]
    if same.all() or not same.any() or not compared:
        return Likeness()
    sample = table[_ends(compared)].take(rows)
    numeric = numeric_columns(sample)
    ranks = sample.iloc[:, numeric].astype(float).rank(pct=True).to_numpy()
    codes = [pd.factorize(column)[0] for _, column in sample.iloc[:, ~numeric].items()]
    values = np.column_stack([ranks, *(np.where(each < 0, np.nan, each) for each in codes)])
    shuffled = values[np.random.default_rng(0).permutation(len(values))]
    steps, by_chance = (
        pd.DataFrame(np.abs(np.diff(each, axis=0)).clip(max=1)) for each in (values, shuffled)
    )
    within, between = steps[same], steps[~same]
    usual, spread = by_chance.mean(), by_chance.std().where(by_chance.std() > 0)
    gap = between.mean().clip(upper=usual) - within.mean()
    gain = gap / usual
    # In standard errors: beside the few neighbours, and beside the many random pairs.
    z = gap / spread / np.sqrt(1 / within.count() + 1 / between.count())
    z_random = (usual - within.mean()) / spread / np.sqrt(1 / within.count() + 1 / len(steps))
    alike = (gain > 0.45) & (z > 2) & (z_random > 3.5)
    constant = alike & (z > 3.5) & (z_random > 4.5) & (within.mean() < 0.1 * usual)
    strength = float(gain[alike].sum()) if alike.sum() >= 2 or constant.any() else 0.0
    hinted = (alike & (z > 3.5)).any() or (
        gain[spread > 0].mean() > 0.6 and z.sum() > 3 * np.sqrt(z.count())
    )
    return Likeness(strength, bool(strength or hinted))


def likeness_by(table: pd.DataFrame, compared: list[str], keys: pd.Series) -> Likeness:
    """How alike the rows are that share a key. `keys` has row positions as its index."""
    # Shuffled, since neighbours in a file that is sorted by anything are alike for that reason.
    keys = lowest(keys.dropna()).sample(frac=1, random_state=0).sort_values(kind="stable")[:_ROWS]
    compared = [name for name in compared if name != keys.name]
    if keys.is_unique or not compared:
        return Likeness()
    # A record entered twice shares every value, and so says nothing about any one column.
    keys = keys[~table[_ends(compared)].take(keys.index.to_numpy()).duplicated().to_numpy()]
    keys = keys[keys.groupby(keys).cumcount() < 5]  # or a heap of zeros would speak for the column
    codes = pd.factorize(keys)[0]
    return likeness(table, compared, keys.index.to_numpy(), codes[1:] == codes[:-1])


def lowest(keys: pd.Series) -> pd.Series:
    """About 2,000 rows with the lowest keys: a sample that keeps each person's rows together."""
    step = len(keys) // _ROWS
    if step < 2:
        return keys
    spread = keys.iloc[::step].sort_values()
    return keys[keys <= spread.iloc[max(len(spread) // step, 2)]]


def hidden_identifier(
    table: pd.DataFrame, candidates: list[str], known: list[str], compared: list[str]
) -> str | None:
    """The candidate that identifies repeated patients better than any `known` identifier."""
    table = table.reset_index(drop=True)
    strengths = {}
    for name in _ends(candidates, _COLUMNS if len(table) < 200_000 else 6):
        column, leads = table[name], name == table.columns[0]
        if not (distinct := _distinct_codes(column)):
            continue
        found = likeness_by(table, compared, keys_of(column)).strength
        if leads or _looks_like_an_id(column, distinct):
            strengths[name] = 1.5 * found or 0.5 * _numbers_blocks(column)
        elif found >= 2 and not known:  # else a pulse that each patient keeps would do
            strengths[name] = found
    best = max(strengths, key=strengths.__getitem__, default=None)
    if best is None or not strengths[best]:
        return None
    for name in known[:_COLUMNS]:
        explains = likeness_by(table, compared, keys_of(table[name])).strength
        if explains > 0.4 * strengths[best] or table[name].nunique() == table[best].nunique():
            return None
    return best


def keys_of(column: pd.Series) -> pd.Series:
    """A column in a form that can be sorted, whatever it mixes."""
    return column if column.dtype.kind in "biuf" else column.astype("str")


def _ends(names: list[str], most: int = _COLUMNS) -> list[str]:
    """A large table says who the patient is in its first columns or its last."""
    last = most // 4
    return names if len(names) <= most else names[: most - last] + names[-last:]


def _distinct_codes(column: pd.Series) -> int:
    """The number of values, if they could be the IDs of repeated patients, and otherwise 0."""
    top = column.iloc[:_ROWS].dropna()
    if column.dtype.kind in "iuf":
        values = top.to_numpy(float)
        if (values != np.floor(values)).any() or (values < 0).any():
            return 0
    if top.nunique() < max(8, len(top) / MOST_ROWS_EACH):
        return 0
    if vocabulary.names_measurement(column.name) or vocabulary.names_institution(column.name):
        return 0
    known, distinct = column.count(), column.nunique()
    return distinct if known / MOST_ROWS_EACH <= distinct < known else 0


def _looks_like_an_id(column: pd.Series, distinct: int) -> bool:
    if distinct < column.count() / 12:
        return False
    if column.dtype.kind not in "iuf":
        return bool(column.iloc[:_ROWS].dropna().astype("str").str.contains("[0-9]").all())
    least, greatest = float(column.min()), float(column.max())
    return least >= 1000 or distinct > 0.8 * (greatest - least)


def _numbers_blocks(column: pd.Series) -> bool:
    """Whether it numbers short blocks of rows one after another: 1, 1, 2, 2, 2, 3."""
    if column.dtype.kind not in "iuf" or column.hasnans:
        return False
    values = column.to_numpy(float)
    steps = np.diff(values)
    blocks = np.count_nonzero(steps) + 1
    like_a_count = values[0] <= 1 or (values[0] > 100 and not 1900 < values[0] < 2100)
    return bool(
        np.isin(steps, (0, 1)).all() and blocks >= max(20, len(values) / 20) and like_a_count
    )

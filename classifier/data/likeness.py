"""Telling from the values alone that rows belong to one person: they resemble each other."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.data import vocabulary
from classifier.data.cells import numeric_columns
from classifier.data.patients import Integers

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
    gap = between.mean() - within.mean()
    gain = (gap / by_chance.mean()).where(by_chance.std() > 0)
    z = (
        gain
        * by_chance.mean()
        / by_chance.std()
        / np.sqrt(1 / within.count() + 1 / between.count())
    )
    alike = (gain > 0.5) & (z > 3.5)
    constant = alike & (z > 4.5) & (within.mean() < 0.1 * by_chance.mean())
    strength = float(gain[alike].sum()) if alike.sum() >= 2 or constant.any() else 0.0
    hinted = alike.any() or (gain.mean() > 0.6 and z.sum() > 3 * np.sqrt(z.count()))
    return Likeness(strength, bool(strength or hinted))


def likeness_by(table: pd.DataFrame, compared: list[str], keys: pd.Series) -> Likeness:
    """How alike the rows are that share a key. `keys` has row positions as its index."""
    # Shuffled, since neighbours in a file that is sorted by anything are alike for that reason.
    keys = lowest(keys.dropna()).sample(frac=1, random_state=0).sort_values(kind="stable")[:_ROWS]
    compared = [name for name in compared if name != keys.name]
    if keys.is_unique or not compared:
        return Likeness()
    # A record entered twice shares every value, and so says nothing about any one column.
    keys = keys[~table[_ends(compared)].take(keys.index).duplicated().to_numpy()]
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
    for name in _ends(candidates):
        leads = name == table.columns[0]
        if _may_be_code(table[name], leads):
            found = likeness_by(table, compared, keys_of(table[name])).strength
            if found < 1.5 and not leads and table[name].nunique() < len(table) / 8:
                found = 0  # a drug settles its class, and is no patient for that
            strengths[name] = found or 0.5 * _numbers_blocks(table[name])
    best = max(strengths, key=strengths.__getitem__, default=None)
    if best is None or not strengths[best]:
        return None
    for name in known[:_COLUMNS]:
        explains = likeness_by(table, compared, keys_of(table[name])).strength
        if explains > 0.6 * strengths[best] or table[name].nunique() == table[best].nunique():
            return None
    return best


def keys_of(column: pd.Series) -> pd.Series:
    """A column in a form that can be sorted, whatever it mixes."""
    return column if column.dtype.kind in "biuf" else column.astype("str")


def _ends(names: list[str]) -> list[str]:
    """A wide table says who the patient is in its first columns or its last."""
    return names if len(names) <= _COLUMNS else names[: _COLUMNS - 10] + names[-10:]


def _may_be_code(column: pd.Series, leads: bool) -> bool:
    top = column.iloc[:_ROWS].dropna()
    numeric = column.dtype.kind in "iuf"
    if numeric and not (top.to_numpy(float) == np.floor(top.to_numpy(float))).all():
        return False
    if top.nunique() < max(10, len(top) / MOST_ROWS_EACH):
        return False
    if vocabulary.names_measurement(column.name) or vocabulary.names_institution(column.name):
        return False
    known, distinct = column.count(), column.nunique()
    if not known / MOST_ROWS_EACH <= distinct < known:
        return False
    if not numeric:
        return bool(distinct > known / 8 or top.astype("str").str.contains("[0-9]").all())
    least, greatest = float(column.min()), float(column.max())
    return least >= 0 and (leads or least >= 1000 or distinct > 0.6 * (greatest - least))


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

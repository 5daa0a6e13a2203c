"""What to be wary of in each row, and which rows can be diagnosed at all."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from classifier.data.arrays import Mask
from classifier.data.matching import Doubt, Newcomers
from classifier.data.matching.fit import unfamiliar
from classifier.phrases import quoted
from classifier.study.design import Predictor

NO_VALUE = "No usable value, so no diagnosis."
UNDECIDED = (
    "No diagnosis: the missing values could change it, and this older model file cannot average "
    "over them until its original table is added."
)
WAITING = "No diagnosis until this is settled."
_DOUBTS = {
    Doubt.TEXT: "Not a plain number",
    Doubt.SPELLING: "Category not seen in training",
    Doubt.EXTREME: "Beyond the values allowed in training",
}


class Notes(NamedTuple):
    """`texts` has some sentences for each row. `obstacles` are why some rows get no diagnosis."""

    texts: Any
    obstacles: dict[str, Mask]

    @property
    def diagnosed(self) -> Mask:
        return ~np.any(list(self.obstacles.values()), axis=0)


def row_notes(
    predictor: Predictor, features: pd.DataFrame, source: Newcomers | None = None
) -> Notes:
    """`source` is the table that the features were read from, if it is a second one."""
    names, profile = features.columns, predictor.design.profile
    strange, missing = unfamiliar(features, profile), features.isna().to_numpy()
    categorical = names.isin(list(profile.categories))
    informative = categorical | names.isin(profile.range_table.index)
    findings, explained = {}, np.zeros_like(missing)
    if source:
        marked = {_DOUBTS[doubt]: cells for doubt, cells in source.doubts.items()}
        marked["Text taken as missing, by your rule"] = source.unread
        findings = {title: _as_cells(each, features) for title, each in marked.items() if each}
        explained = np.any([explained, *findings.values()], axis=0)
    waiting = source.waiting if source else np.zeros(len(features), bool)
    empty = ~(~missing & ~(strange & categorical) & informative).any(axis=1) & ~waiting
    obstacles = {WAITING: waiting, NO_VALUE: empty}
    obstacles[UNDECIDED] = predictor.undecided(features) & ~waiting & ~empty
    averaged = "so the risk is averaged over likely values" if predictor.imputer else "so filled in"
    strange &= ~explained
    findings |= {
        "Outside the training range": strange & ~categorical,
        "Category that no training patient had, taken as missing": strange & categorical,
        f"Missing, {averaged}": missing & ~explained & informative & ~np.c_[empty | waiting],
    }
    codes = np.select(list(obstacles.values()), range(len(obstacles)), len(obstacles))
    texts = pd.array([*(f"{each} " for each in obstacles), ""], dtype="str").take(codes)
    for title, cells in findings.items():
        if cells.any():
            texts = texts + _sentences(title, cells, names)
    return Notes(pd.Series(texts).str.rstrip().array, obstacles)


def _as_cells(columns: Mapping[str, Mask], features: pd.DataFrame) -> Mask:
    cells = np.zeros(features.shape, bool)
    for name, marked in columns.items():
        cells[:, features.columns.get_loc(name)] = marked
    return cells


def _sentences(title: str, cells: Mask, names: pd.Index) -> Any:
    """For each row, the title and its marked columns. Rows marked alike share one sentence."""
    marked = np.flatnonzero(cells.any(axis=1))
    packed = np.ascontiguousarray(np.packbits(cells[marked], axis=1))
    patterns = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, inverse = np.unique(patterns, return_index=True, return_inverse=True)
    labels = names.to_numpy(object)
    sentences = [f"{title}: {quoted(labels[cells[row]], 8)}. " for row in marked[firsts]]
    codes = np.full(len(cells), len(sentences))
    codes[marked] = inverse
    return pd.array([*sentences, ""], dtype="str").take(codes)

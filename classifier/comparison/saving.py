"""A comparison as JSON, for the study file. It holds scores by fold, and no patient."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from classifier.comparison.protocol import Protocol
from classifier.comparison.recipe import FORMER_NAMES
from classifier.comparison.results import Comparison
from classifier.errors import InputError


@dataclass(frozen=True)
class _Saved:
    """A selection is a bit for each feature. Folds refer to one by its place in `selections`."""

    features: tuple[str, ...]
    n_rows: int
    protocol: Protocol
    folds: dict[str, list[bool | int | float | str]]
    selections: list[bytes]
    on_all_rows: dict[str, dict[str, int]]
    failures: dict[str, str]


def to_json(comparison: Comparison) -> bytes:
    places: dict[bytes, int] = {}

    def place(selected: np.ndarray) -> int:
        bits = np.packbits(np.bincount(selected, minlength=len(comparison.features)) > 0)
        return places.setdefault(bits.tobytes(), len(places))

    folds = comparison.folds.assign(features=comparison.folds["features"].map(place))
    final = {
        resampler: {selector: place(selected) for selector, selected in each.items()}
        for resampler, each in comparison.on_all_rows.items()
    }
    columns = {str(name): column.tolist() for name, column in folds.items()}
    head = comparison.features, comparison.n_rows, comparison.protocol
    return msgspec.json.encode(_Saved(*head, columns, list(places), final, comparison.failures))


def from_json(content: bytes) -> Comparison:
    try:
        saved = msgspec.convert(_renamed(msgspec.json.decode(content)), _Saved)
        selections = [
            np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8), count=len(saved.features)))
            for bits in saved.selections
        ]
        folds = pd.DataFrame(saved.folds)
        folds["features"] = pd.Series([selections[at] for at in folds["features"]], dtype=object)
        final = {
            resampler: {selector: selections[at] for selector, at in each.items()}
            for resampler, each in saved.on_all_rows.items()
        }
        found = Comparison(
            saved.features, saved.n_rows, saved.protocol, folds, final, saved.failures
        )
        _ = found.leaderboard(), found.selection  # whatever is amiss shows now, not on a page
    except (msgspec.MsgspecError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError("The comparison in this study file is damaged. Compare again.") from None
    return found


def _renamed(saved: dict[str, Any]) -> dict[str, Any]:
    """With today's names for the algorithms, also within those of pipelines."""

    def renamed(name: str) -> str:
        algorithm, *rest = name.partition(" + ")
        return "".join([FORMER_NAMES.get(algorithm, algorithm), *rest])

    for part, key in (("protocol", "algorithms"), ("folds", "algorithm"), ("folds", "pipeline")):
        saved[part][key] = [renamed(name) for name in saved[part][key]]
    return saved | {"failures": {renamed(name): why for name, why in saved["failures"].items()}}

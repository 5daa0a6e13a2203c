"""Opening model files of format 1, which held three fixed models and no imputer."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit

from classifier.compute import kernel
from classifier.data.arrays import Floats, Mask
from classifier.data.cells import numeric_columns
from classifier.data.profile import Profile
from classifier.errors import InputError
from classifier.evaluation.results import BASELINE, BASELINE_TITLE
from classifier.kinds import KINDS
from classifier.kinds.base import Raw
from classifier.kinds.forest import from_votes
from classifier.kinds.logistic import bounded
from classifier.models.forest.trees import Trees
from classifier.study.model import FittedModel

if TYPE_CHECKING:
    from classifier.study.design import Design


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest as the present format has it."""
    design = manifest["design"]
    reading = design.pop("reading", {}) | {"missing_words": False}
    for roles in filter(None, [design["roles"], design.get("selected_from")]):
        roles |= {"fill_ids": False, "visit_in_id": False, "other_ids": []}
    titles = {name: KINDS[name].title for name in manifest["models"]} | {BASELINE: BASELINE_TITLE}
    chosen = {
        "plan": design["plan"],
        "settings": design["settings"],
        "reading": reading,
        "words": {},
    }
    total, figures = sum(design["class_sizes"]), [each["figures"] for each in manifest["summaries"]]
    for calibration in manifest["calibrations"].values():
        calibration["prevalence"] = design["class_sizes"][1] / total
    best = min(manifest["models"], key=lambda name: sum(f[name]["brier"][0] or 0 for f in figures))
    reason = "Its risks were the best in the saved results. This older file has no risk equation."
    return manifest | {
        "recommendation": {"model": best, "reason": reason},
        "defaults": {},
        "choices": chosen | {"thresholds": manifest["thresholds"]},
        "summaries": [summary | {"titles": titles} for summary in manifest["summaries"]],
    }


def as_read_then(table: pd.DataFrame, design: "Design") -> pd.DataFrame | None:
    """The training table, if this is it but for what today's reader reads otherwise.

    Excel's 45% was 0.45 then. Other changes leave the training rows' numbers as they were.
    """
    if tuple(table.columns) != design.columns or not design.profile.ranges:
        return None
    for name in filter(design.profile.holds_fractions, table.columns[~numeric_columns(table)]):
        numbers = pd.to_numeric(table[name].astype("str").str.replace("%", "e-2"), errors="coerce")
        table = table.assign(**{name: table[name].mask(numbers.notna(), numbers.astype("str"))})
    try:
        trainer = design.trainer(table)
    except InputError:
        return None
    found = Profile.of(trainer.cohort, trainer.split.learning).range_table
    saved = design.profile.range_table
    alike = found.index.equals(saved.index) and np.allclose(found, saved, rtol=1e-12, atol=0)
    return table if alike and trainer.class_sizes == design.class_sizes else None


def could_change(
    models: Mapping[str, FittedModel], profile: Profile, features: pd.DataFrame
) -> Mask:
    """The rows in which some values for the gaps, within the training range, change a diagnosis."""
    gaps = features.isna()
    for name, known in profile.categories.items():
        gaps[name] = ~features[name].isin(known)
    gaps.loc[:, ~gaps.columns.isin([*profile.ranges, *profile.categories])] = False
    found: Mask = gaps.any(axis=1).to_numpy(copy=True)
    if not found.any():
        return found
    rows, marks = features.loc[found], gaps.to_numpy()[found]
    changes = np.zeros(len(rows), bool)
    for name, model in models.items():
        low, high = _BOUNDS[name](model.estimator, rows, marks, profile)
        called = model.judge(model.output(rows)).called
        if low.shares.shape[1] == 1:
            for raw in (low, high):
                changes |= model.judge(model.calibration.output(raw)).called != called
        else:
            own = np.eye(low.shares.shape[1], dtype=bool)[called]
            changes |= low.shares[own] <= np.where(own, 0, high.shares).max(axis=1)
    found[found] = changes
    return found


def _midpoint_bounds(model: Any, rows: pd.DataFrame, gaps: Mask, _: Profile) -> tuple[Raw, Raw]:
    votes, open_ = model.votes(rows), gaps.sum(axis=1)
    cast = ((votes != 0).sum(axis=1) + open_).clip(min=1)
    low, high = (np.c_[((votes > 0).sum(axis=1) + more) / cast] for more in (0, open_))
    return Raw(low, 2 * low - 1), Raw(high, 2 * high - 1)


def _logistic_bounds(
    model: Any, rows: pd.DataFrame, gaps: Mask, profile: Profile
) -> tuple[Raw, Raw]:
    """The score is a sum, so each gap can be taken to its extremes alone."""
    weights = model.equation()[1].to_numpy()
    terms = pd.DataFrame({"filled": weights * model.fills_, "low": weights, "high": weights})
    for term, column in enumerate(model.term_columns()):
        if column not in model.categories_:
            least, *_, greatest = profile.ranges.get(rows.columns[column], (0, 0))
            terms.iloc[term, 1:] = sorted([weights[term] * least, weights[term] * greatest])
    by_feature = terms.groupby(model.term_columns()).agg(
        {"filled": "sum", "low": "min", "high": "max"}
    )
    filled, *ends = by_feature.reindex(range(rows.shape[1]), fill_value=0).to_numpy().T
    low, high = (np.c_[model.decision_function(rows) + gaps @ (end - filled)] for end in ends)
    return Raw(expit(low), bounded(low)), Raw(expit(high), bounded(high))


def _forest_bounds(model: Any, rows: pd.DataFrame, gaps: Mask, _: Profile) -> tuple[Raw, Raw]:
    values = np.where(gaps, np.nan, np.nan_to_num(model.encode(rows), nan=model.fills_))
    low, high = _reachable_votes(model.trees_, np.ascontiguousarray(values)) / model.n_estimators
    return from_votes(low), from_votes(high)


@kernel()
def _reachable_votes(trees: Trees, values: Floats) -> Floats:
    """The least and the most that each class could get, were each tree free to fill the gaps."""
    n_classes = trees.counts.shape[1]
    votes, waiting = np.zeros((2, len(values), n_classes)), np.empty(len(trees.nodes) + 1, np.int64)
    least, most = np.empty(n_classes), np.empty(n_classes)
    for row in range(len(values)):
        for root in trees.roots[:-1]:
            least[:], most[:], waiting[0], size = 1.0, 0.0, root, 1
            while size:
                size -= 1
                node, before = waiting[size], size
                threshold, first = trees.nodes[node]["threshold"], root + trees.nodes[node]["child"]
                value = values[row, trees.nodes[node]["feature"]]
                for branch in range(trees.branches[node]):
                    chosen = branch == (value > threshold)
                    if np.isnan(threshold):
                        chosen = trees.codes[first + branch] == value
                    if chosen or np.isnan(value):
                        waiting[size] = first + branch
                        size += 1
                if size == before:
                    for label in range(n_classes):
                        share = trees.counts[node, label] / trees.counts[node].sum()
                        least[label], most[label] = (
                            min(least[label], share),
                            max(most[label], share),
                        )
            votes[0, row] += least
            votes[1, row] += most
    return votes


_BOUNDS = {"midpoint": _midpoint_bounds, "logistic": _logistic_bounds, "forest": _forest_bounds}
MODELS = _BOUNDS.keys()

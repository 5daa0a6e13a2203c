"""The ID3 random forest, as a kind of model."""

from functools import partial
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from classifier.blocks import Block, Figure, OneOfMany, Paragraph, SideBySide, Table
from classifier.charts import training as charts
from classifier.compute import Progress
from classifier.data.arrays import Floats, Integers
from classifier.data.matrix import FeatureMatrix
from classifier.kinds.base import About, Case, ModelKind, Raw, Reasons
from classifier.kinds.shelf import Shelf, require
from classifier.kinds.training import Settings, Trainer
from classifier.models import ID3Forest
from classifier.models.forest.description import describe_path
from classifier.models.forest.estimator import TRIAL_ROWS, TRIAL_TREES
from classifier.models.forest.trees import NODE, Trees
from classifier.phrases import as_class, counted, listed

DEEPEST = 2**11  # questions on one path
TRIAL_FORESTS = f"trial forests of up to {TRIAL_TREES} trees and {TRIAL_ROWS:,} rows"
_MARGIN = 0.01  # keeps the log odds of a unanimous vote finite
_NODE_ARRAYS = ("threshold", "child", "feature")


class Forest(ModelKind):
    name, title, position, many_classes, has_votes = "forest", "Random forest", 3, True, True

    def settings_used(self, settings: Settings) -> Any:
        return settings.trees, repr(settings.max_features)  # 1 is one feature, and 1.0 is all

    def fit(self, trainer: Trainer, settings: Settings, progress: Progress) -> ID3Forest:
        rows = trainer.split.learning
        forest = _unfitted(settings, trainer.seed, trainer.n_jobs, trainer.takes_shortcuts)
        groups, weights = trainer.cohort.groups[rows], trainer.weights(rows)
        return forest.fit(*trainer.without_gaps(rows), groups, progress, sample_weight=weights)

    def output(self, estimator: ID3Forest, features: FeatureMatrix) -> Raw:
        if estimator.shrinkage_ is None:
            return from_votes(estimator.predict_proba(features))
        shares, risks = estimator.votes_and_risks(features)
        return Raw(_of_disease(shares), _log_odds(risks))

    def score_at_half(self, estimator: ID3Forest) -> float:
        """The score from which as many are diagnosed out of bag as by half of the votes."""
        judged = ~np.isnan(estimator.oob_risks_[:, 0])
        if len(estimator.classes_) > 2 or not judged.any():
            return 0.0
        cleared = (estimator.oob_decision_function_[judged, 1] < 0.5).mean()
        return float(np.quantile(_log_odds(estimator.oob_risks_[judged]), cleared))

    def out_of_sample(
        self, estimator: ID3Forest, trainer: Trainer, settings: Settings, progress: Progress
    ) -> tuple[Floats, Integers]:
        scores = _log_odds(estimator.oob_risks_)
        judged = ~np.isnan(scores[:, 0])
        return scores[judged], trainer.split.learning[judged]

    def explain(self, estimator: ID3Forest, case: Case) -> Reasons:
        votes = estimator.predict_proba(case.drawn).mean(axis=0) * estimator.n_estimators
        tally = dict(zip(case.classes, votes.round(9).tolist(), strict=True))
        whole = dict(zip(case.classes, _whole(votes), strict=True))
        shown = [name for name in whole if whole[name] or len(whole) == 2]
        words = listed([f"{counted(whole[name], 'tree')} for {as_class(name)}" for name in shown])
        path = partial(_path, estimator, case)

        def path_table(tree: int) -> Table:
            steps = path(tree).set_index("question")
            titles = ["Patient", "Branch taken", "Training rows left"]
            return Table(steps.set_axis(titles, axis=1), "Question")

        def blocks() -> list[Block]:
            paths = OneOfMany("Path through tree number", estimator.n_estimators, path_table)
            found: list[Block] = [SideBySide([Figure(charts.tally(whole)), paths])]
            if case.gaps.any():
                cause = "that meets a missing value divides its vote as the likely values would"
            else:
                cause = "whose last branch holds several classes divides its vote among them"
            if not exact:
                found.insert(0, Paragraph(f"The counts are rounded: a tree {cause}.", "note"))
            return found

        exact = tally == whole
        facts = {"forest_tally": tally, "path": path}
        return Reasons(words if exact else f"about {words}", blocks, facts=facts)

    def what_suffices(self, estimator: ID3Forest, case: Case, score: float) -> str:
        if score and estimator.shrinkage_ is not None:
            return ""  # the risk also weighs how many rows stand behind each vote
        share = (1 + 2 * _MARGIN) * (1 + np.tanh(score / 2)) / 2 - _MARGIN
        size = estimator.n_estimators
        if (needed := max(ceil(share * size - 1e-6), 0)) > size:
            return f"Not even all {counted(size, 'tree')} would suffice"
        return f"{needed:,} of {counted(size, 'tree')} suffice{'s' if needed == 1 else ''}"

    def methods(self, estimator: ID3Forest, settings: Settings) -> str:
        shrunk = ""
        if estimator.shrinkage_ is not None:
            shrunk = (
                " Its risks came from the same trees by hierarchical shrinkage, with λ = "
                f"{estimator.shrinkage_:g} chosen by out-of-bag log loss."
            )
        tried = listed([str(m) for m in estimator.oob_error_by_m_.index])
        search = ""
        if settings.max_features == "oob":
            trials = f" in {TRIAL_FORESTS}" if estimator.quick_search else ""
            search = f", chosen from {tried} by out-of-bag error{trials}"
        return (
            f"The random forest had {counted(settings.trees, 'unpruned ID3 tree')}, each grown on "
            "a bootstrap sample of patients by information gain, with "
            f"{counted(estimator.max_features_, 'predictor')} drawn at each node{search}."
            f"{shrunk}"
        )

    def describe(self, estimator: ID3Forest, about: About) -> list[Block]:
        drawn = [Figure(charts.importance(estimator)), Figure(charts.error_by_trees(estimator))]
        return [Paragraph("The trees themselves are in the study file."), SideBySide(drawn)]

    def importances(self, estimator: ID3Forest) -> Floats:
        return estimator.feature_importances_

    def to_arrays(self, estimator: ID3Forest) -> dict[str, Any]:
        trees = estimator.trees_
        return {
            "categories": estimator.categories_,
            "max_features": estimator.max_features_,
            "quick_search": estimator.quick_search,
            "shrinkage": estimator.shrinkage_,
            **{key: trees.nodes[key] for key in _NODE_ARRAYS},
            **{key: getattr(trees, key) for key in ("branches", "codes", "counts", "roots")},
            "fills": estimator.fills_,
            "m_tried": estimator.oob_error_by_m_.index.to_numpy(np.int64),
            "error_by_m": estimator.oob_error_by_m_.to_numpy(),
            "error_by_trees": estimator.oob_error_by_trees_.to_numpy(),
        }

    def from_arrays(self, shelf: Shelf) -> ID3Forest:
        quick = bool(shelf.value("quick_search", bool | None))
        forest = shelf.knowing_the_table(_unfitted(shelf.settings, shelf.seed, -1, quick))
        counts = shelf.array("counts", -1, shelf.n_classes, dtype=np.uint32)
        nodes = np.empty(len(counts), NODE)
        for key in _NODE_ARRAYS:
            nodes[key] = shelf.array(key, len(nodes), dtype=NODE[key], finite=False)
        forest.trees_ = Trees(
            nodes,
            shelf.array("branches", len(nodes), dtype=np.uint16),
            shelf.array("codes", len(nodes), dtype=np.uint8),
            np.where((counts > 0).sum(axis=1) == 1, counts.argmax(axis=1), -1).astype(np.int32),
            counts,
            shelf.array("roots", forest.n_estimators + 1, dtype=np.int64),
        )
        _check_trees(forest.trees_, forest.categories_, forest.n_features_in_)
        forest.fills_ = shelf.array("fills", forest.n_features_in_)
        forest.max_features_ = shelf.value("max_features", int)
        forest.shrinkage_ = shelf.value("shrinkage", float | None)  # format 1 calibrated the votes
        require(forest.shrinkage_ is None or 0 <= forest.shrinkage_ < 1e9)
        tried = pd.Index(shelf.array("m_tried", -1, dtype=np.int64), name="M")
        require(forest.max_features_ in tried and tried.is_unique)
        sizes = pd.RangeIndex(1, forest.n_estimators + 1, name="trees")
        forest.oob_error_by_m_, forest.oob_error_by_trees_ = (
            pd.Series(shelf.array(key, len(index), finite=False), index, name="error")
            for key, index in (("error_by_m", tried), ("error_by_trees", sizes))
        )
        return forest


def from_votes(shares: Floats) -> Raw:
    """Trees vote like samples of a probability."""
    shares = _of_disease(shares)
    return Raw(shares, np.log((shares + _MARGIN) / (1 - shares + _MARGIN)))


def _of_disease(by_class: Floats) -> Floats:
    return by_class[:, 1:] if by_class.shape[1] == 2 else by_class


def _log_odds(risks: Floats) -> Floats:
    return logit(_of_disease(risks).clip(1e-4, 1 - 1e-4))


def _unfitted(settings: Settings, seed: int, n_jobs: int, quick_search: bool) -> ID3Forest:
    return ID3Forest(settings.trees, settings.max_features, True, n_jobs, seed, True, quick_search)


def _whole(votes: Floats) -> list[int]:
    """Rounded so that they still add up."""
    return np.diff(votes.cumsum().round(), prepend=0).astype(int).tolist()


def _path(forest: ID3Forest, case: Case, tree: int) -> pd.DataFrame:
    """The questions that one tree asks, up to the first about a missing value."""
    steps = describe_path(forest, tree, case.row, list(case.classes))
    answered = steps["question"].isin(list(case.about.yes_no))
    steps.loc[answered, "patient"] = steps["question"][answered].map(case.texts)
    steps.loc[answered, "branch"] = np.where(steps["branch"][answered].str[0] == ">", "yes", "no")
    unknown = steps["question"][1:].map(case.row.iloc[0].isna()).to_numpy(bool)
    if not unknown.any():
        return steps
    steps = steps[: unknown.argmax() + 2].copy()
    steps.iloc[-1, 1:] = ["missing", "all, as each is likely", steps["rows"].iloc[-2]]
    return steps


def _check_trees(trees: Trees, categories: dict[int, list[str]], n_features: int) -> None:
    """The kernels check no index, and walk until a row stops moving."""
    roots, branches, thresholds = trees.roots, trees.branches, trees.nodes["threshold"]
    require(roots[0] == 0 and roots[-1] == len(branches) and (roots[1:] > roots[:-1]).all())
    require((trees.nodes["feature"] < n_features).all() and trees.counts.any(axis=1).all())
    starts, ends = (np.repeat(edge, np.diff(roots)) for edge in (roots[:-1], roots[1:]))
    own, first, leaf = np.arange(len(branches)), starts + trees.nodes["child"], branches == 0
    n_codes = np.zeros(n_features, np.intp)  # stays 0 for a continuous feature
    n_codes[list(categories)] = [len(known) + 2 for known in categories.values()]
    discrete = n_codes[trees.nodes["feature"]] > 0
    asks = np.where(discrete, np.isnan(thresholds), np.isfinite(thresholds) & (branches == 2))
    stops = (first == own) & (thresholds == np.inf)
    require(np.where(leaf, stops, asks & (first > own) & (first + branches <= ends)).all())
    claims = np.bincount(first[~leaf], minlength=len(own) + 1)
    claims -= np.bincount((first + branches)[~leaf], minlength=len(own) + 1)
    require((claims.cumsum()[:-1] == (own != starts)).all())  # one parent each, but none for a root
    ancestors = trees.parents()
    allowed = n_codes[trees.nodes["feature"][ancestors]]
    require(((allowed == 0) | (trees.codes < allowed)).all())
    for _ in range(DEEPEST.bit_length() - 1):
        ancestors = ancestors[ancestors]
    require((ancestors == starts).all())


KIND = Forest()

"""Fitted models as plain arrays, and back, checking every shape and index on the way in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from classifier.evaluation.measures import MEASURES
from classifier.evaluation.results import BASELINE
from classifier.models import GradientLogistic, MidpointClassifier
from classifier.models.base import MAX_CATEGORIES, TableClassifier
from classifier.models.forest.trees import NODE, Trees
from classifier.models.logistic import CURVES, SCALINGS
from classifier.study.design import Design, Predictor
from classifier.study.fitting import model_names, unfitted
from classifier.study.risk import MOST_MISSED
from classifier.study.summary import Summary

Arrays = dict[str, NDArray[Any]]

DEEPEST = 2**11  # questions on one path
_TERM_ARRAYS = ("fills", "offsets", "scales", "means")


@dataclass(frozen=True)
class Header:
    """What a model learned that is not an array."""

    categories: dict[int, list[str]]
    scaling: str | None = None
    max_features: int | None = None


def require(condition: Any) -> None:
    if not condition:
        raise ValueError("The model file contradicts itself.")


def take_apart(model: TableClassifier) -> tuple[Header, Arrays]:
    """Nothing that has an entry for each training row is taken."""
    if isinstance(model, MidpointClassifier):
        shares = np.hstack([np.empty((2, 0)), *model.category_shares_.values()])
        arrays = {"means": model.means_, "cutoffs": model.cutoffs_, "sides": model.sides_}
        return Header(model.categories_), arrays | {"category_shares": shares}
    if isinstance(model, GradientLogistic):
        arrays = {key: getattr(model, f"{key}_") for key in (*_TERM_ARRAYS, "coef", "intercept")}
        return Header(model.categories_, model.scaling), arrays | {
            "history": model.history_.to_numpy()
        }
    trees = model.trees_
    return Header(model.categories_, max_features=model.max_features_), {
        **{key: trees.nodes[key] for key in ("threshold", "child", "feature")},
        **{key: getattr(trees, key) for key in ("branches", "codes", "counts", "roots")},
        "fills": model.fills_,
        "m_tried": model.oob_error_by_m_.index.to_numpy(np.int64),
        "error_by_m": model.oob_error_by_m_.to_numpy(),
        "error_by_trees": model.oob_error_by_trees_.to_numpy(),
    }


def put_together(
    design: Design, headers: dict[str, Header], arrays: Arrays
) -> dict[str, TableClassifier]:
    """Raises ValueError or KeyError for anything that a fitted model could not hold."""
    features, n_classes = design.roles.features, len(design.classes.members)
    require(n_classes >= 2 and tuple(headers) == model_names(n_classes))
    categorical = set(design.roles.categorical)
    places = [place for place, name in enumerate(features) if name in categorical]
    models = {}
    for name, header in headers.items():
        require(list(header.categories) == places)
        require(all(len(known) <= MAX_CATEGORIES for known in header.categories.values()))
        model = models[name] = unfitted(name, design.settings, design.plan.seed)
        model.categories_, model.classes_ = header.categories, np.arange(n_classes)
        model.n_features_in_, model.feature_names_in_ = len(features), np.array(features, object)
        _RESTORERS[name](model, header, _Shelf(name, arrays))
    return models


def check_consistent(predictor: Predictor, summaries: tuple[Summary, ...]) -> None:
    """What the parts of the manifest must agree on."""
    design, models = predictor.design, predictor.models.keys()
    roles, n_classes = design.roles, len(design.classes.members)
    features, categorical = set(roles.features), set(roles.categorical)
    require(
        0 < len(features) == len(roles.features) and categorical <= features <= set(design.columns)
    )
    require(
        len(set(design.columns)) == len(design.columns)
        and roles.label in set(design.columns) - features
    )
    require(
        design.profile.categories.keys() == categorical
        and design.profile.ranges.keys() <= features - categorical
    )
    require(all(design.classes.members) and len(set(design.classes.names)) == n_classes)
    require(len(design.class_sizes) == n_classes and min(design.class_sizes) > 0)
    require(predictor.calibrations.keys() == models and predictor.thresholds.keys() <= models)
    for each in predictor.calibrations.values():
        require(len(each.slopes) == len(each.intercepts) == (1 if n_classes == 2 else n_classes))
        require(min(each.slopes) > 0 and len(each.cutoffs) == MOST_MISSED + 1)
    for summary in summaries:
        require(summary.figures.keys() == {*models, BASELINE})
        require(all(figures.keys() == MEASURES.keys() for figures in summary.figures.values()))


@dataclass(frozen=True)
class _Shelf:
    """One model's arrays."""

    model: str
    arrays: Arrays

    def take(
        self, key: str, *shape: int, dtype: Any = np.float64, finite: bool = True
    ) -> NDArray[Any]:
        """A length of -1 allows any."""
        array = self.arrays[f"{self.model}/{key}"]
        require(array.dtype == dtype and array.ndim == len(shape))
        require(
            all(wanted in (-1, found) for wanted, found in zip(shape, array.shape, strict=True))
        )
        require(not finite or np.isfinite(array).all())
        return array


def _restore_midpoint(model: Any, header: Header, shelf: _Shelf) -> None:
    size, ends = model.n_features_in_, np.cumsum([0, *map(len, header.categories.values())])
    model.means_ = shelf.take("means", 2, size, finite=False)
    model.cutoffs_ = shelf.take("cutoffs", size, finite=False)
    model.sides_ = shelf.take("sides", size, dtype=np.int8)
    require(
        np.isin(model.sides_, (-1, 0, 1)).all()
        and np.isfinite(model.cutoffs_[model.sides_ != 0]).all()
    )
    shares = np.hsplit(shelf.take("category_shares", 2, ends[-1]), ends[1:])
    model.category_shares_ = dict(zip(header.categories, shares, strict=False))


def _restore_logistic(model: Any, header: Header, shelf: _Shelf) -> None:
    size = len(model.term_columns())
    for key in _TERM_ARRAYS:
        setattr(model, f"{key}_", shelf.take(key, size, finite=key != "scales"))
    require((model.scales_ > 0).all() and header.scaling in SCALINGS)
    model.scaling, model.coef_, model.intercept_ = (
        header.scaling,
        shelf.take("coef", 1, size),
        shelf.take("intercept", 1),
    )
    history = shelf.take("history", model.epochs + 1, len(CURVES), finite=False)
    model.history_ = pd.DataFrame(history, columns=CURVES).rename_axis("epoch")


def _restore_forest(model: Any, header: Header, shelf: _Shelf) -> None:
    counts = shelf.take("counts", -1, len(model.classes_), dtype=np.uint32)
    nodes = np.empty(len(counts), NODE)
    for key in ("threshold", "child", "feature"):
        nodes[key] = shelf.take(key, len(nodes), dtype=NODE[key], finite=False)
    model.trees_ = Trees(
        nodes,
        shelf.take("branches", len(nodes), dtype=np.uint16),
        shelf.take("codes", len(nodes), dtype=np.uint8),
        np.where((counts > 0).sum(axis=1) == 1, counts.argmax(axis=1), -1).astype(np.int32),
        counts,
        shelf.take("roots", model.n_estimators + 1, dtype=np.int64),
    )
    _check_trees(model.trees_, header.categories, model.n_features_in_)
    model.fills_, model.max_features_ = (
        shelf.take("fills", model.n_features_in_),
        header.max_features,
    )
    tried = pd.Index(shelf.take("m_tried", -1, dtype=np.int64), name="M")
    require(header.max_features in tried and tried.is_unique)
    model.oob_error_by_m_ = pd.Series(
        shelf.take("error_by_m", len(tried), finite=False), tried, name="error"
    )
    sizes = pd.RangeIndex(1, model.n_estimators + 1, name="trees")
    model.oob_error_by_trees_ = pd.Series(
        shelf.take("error_by_trees", len(sizes), finite=False), sizes, name="error"
    )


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


_RESTORERS = {
    "midpoint": _restore_midpoint,
    "logistic": _restore_logistic,
    "forest": _restore_forest,
}

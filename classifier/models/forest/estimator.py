"""The forest as a scikit-learn estimator: the bootstrap, the search for M, and the vote."""

from math import isqrt
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.validation import check_is_fitted

from classifier.compute import Progress, even_spans, map_on_threads, stage, thread_count, unwatched
from classifier.data.arrays import Floats
from classifier.errors import InputError
from classifier.models.base import TableClassifier, require_number, row_weights, with_ties_to_last
from classifier.models.forest.binning import bin_columns, fill_missing, place_thresholds
from classifier.models.forest.drawing import draw_rows, every_row
from classifier.models.forest.grower import Sample, bins_by_row, grow_trees, n_log_n_table
from classifier.models.forest.predictor import SHRINKAGES, node_risks, tally_out_of_bag, tally_votes
from classifier.models.forest.trees import Planting, Trees

# Tasks of about this size keep the hand-over cheap and a cancelled fit prompt.
TREE_ROWS_PER_TASK = 200_000
ROWS_PER_BLOCK = 1024
USUAL_SHRINKAGE = 30.0
TRIAL_TREES, TRIAL_ROWS = 10, 20_000


class _Training(NamedTuple):
    """What the forests of all candidate values of M share, so that they differ in M alone."""

    sample: Sample
    values: Floats
    draws: NDArray[np.uint8]
    seeds: NDArray[np.uint64]
    weights: Floats

    def for_trials(self) -> "_Training":
        """The first few trees, and of a long table a random part."""
        few = self._replace(draws=self.draws[:TRIAL_TREES], seeds=self.seeds[:TRIAL_TREES])
        if len(self.values) <= TRIAL_ROWS:
            return few
        random = np.random.default_rng(self.seeds[0])
        rows = np.sort(random.choice(len(self.values), TRIAL_ROWS, replace=False))
        bins, labels = self.sample.bins.take(rows, axis=1), self.sample.labels[rows]
        sample = self.sample._replace(bins=bins, by_row=bins_by_row(bins), labels=labels)
        values = np.asfortranarray(self.values[rows])
        return _Training(
            sample, values, few.draws.take(rows, axis=1), few.seeds, self.weights[rows]
        )


class ID3Forest(TableClassifier):
    """Unpruned ID3 trees on bootstrap samples, with M features drawn at each node.

    Parameters
    ----------
    max_features : "oob", "sqrt", a count, a fraction, or None for all
        M. "oob" tries a ladder of values and keeps the lowest out-of-bag error.
    oob_score : bool
        Measure the out-of-bag error even where M is set.
    quick_search : bool
        Try the values of M on 10 trees and at most 20,000 rows, and grow only the best in full.
        `oob_error_by_m_` then holds the errors of those trials.

    Attributes
    ----------
    max_features_ : int
    oob_error_by_m_, oob_error_by_trees_ : Series
    oob_decision_function_ : (rows, classes)
        Shares of the out-of-bag votes. NaN for a row that every tree drew.
    shrinkage_ : float
        The λ of `predict_risk`, with the lowest out-of-bag log loss. 30 where that is not measured.
    oob_risks_ : (rows, classes)
        The risks from the trees that left a row out. NaN for a row that every tree drew.
    """

    two_classes_only = False
    shrinkage_: float | None
    _risk_cache: tuple[Trees, float, Floats] | None = None

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: str | float | None = "oob",
        bootstrap: bool = True,
        n_jobs: int | None = -1,
        random_state: Any = 0,
        oob_score: bool = False,
        quick_search: bool = False,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.bootstrap = bootstrap
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.oob_score = oob_score
        self.quick_search = quick_search

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        progress: Progress = unwatched,
        *,
        sample_weight: Any = None,
    ) -> Self:
        """Grow the forest. Rows that share a value of `groups` are drawn, or left out, together.

        Rows are drawn in proportion to `sample_weight`, which also weighs the out-of-bag error and
        log loss. A row of weight zero is out of every bag, so it still gets its votes and risks.
        """
        require_number("n_estimators", self.n_estimators, 1, whole=True)
        measured = self.oob_score or self.max_features == "oob"
        if measured and not self.bootstrap:
            raise InputError(
                "Without bootstrap no row is out of bag. Set bootstrap=True, or set "
                "max_features to a number and oob_score=False."
            )
        training = self._prepare(*self._learn_table(X, y), groups, sample_weight)
        candidates = _candidates(self.max_features, self.n_features_in_)
        self._risk_cache = None
        if measured:
            self._keep_best(training, candidates, progress)
        else:
            self.max_features_, self.shrinkage_ = candidates[0], USUAL_SHRINKAGE
            self.trees_ = self._grow(training, candidates[0], progress)
        return self

    def predict_risk(self, X: Any) -> Floats:
        """Each class's probability, shape (rows, classes).

        The trees are those that vote, but each leaf is drawn towards the nodes above it, and the
        more so the fewer rows they hold.
        """
        return self.votes_and_risks(X)[1]

    def votes_and_risks(self, X: Any) -> tuple[Floats, Floats]:
        """What `predict_proba` and `predict_risk` give, from one walk of the trees."""
        values, cache = self.encode(X), self._risk_cache
        shrinkage = USUAL_SHRINKAGE if self.shrinkage_ is None else float(self.shrinkage_)
        if cache is None or cache[0] is not self.trees_ or cache[1] != shrinkage:
            cache = self._risk_cache = self.trees_, shrinkage, node_risks(self.trees_, shrinkage)
        shares, later = self._tally(values, cache[2])
        return shares, _with_first_class(later)

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the information gained over all splits."""
        check_is_fitted(self)
        return self.trees_.importances(self.n_features_in_)

    def _prepare(
        self, values: Floats, labels: NDArray[np.intp], groups: Any, sample_weight: Any
    ) -> _Training:
        weights = row_weights("sample_weight", sample_weight, len(values))
        category_counts = self._category_counts()
        bins, self.fills_ = bin_columns(values, category_counts, thread_count(self.n_jobs))
        discrete = np.zeros(self.n_features_in_, bool)
        discrete[list(category_counts)] = True
        # Two seeds a tree, so that a larger forest begins with the trees of a smaller one.
        random = np.random.default_rng(_seed(self.random_state))
        seeds = random.integers(2**64, size=(self.n_estimators, 2), dtype=np.uint64).T.copy()
        if groups is not None:
            check_consistent_length(values, groups)
        if self.bootstrap:
            draws = draw_rows(seeds[0], len(values), groups, weights)
        else:
            draws = every_row(self.n_estimators, len(values), weights)
        is_plain = groups is None and weights is None
        largest = len(values) if is_plain else int(draws.sum(axis=1).max())
        sample = Sample(bins, bins_by_row(bins), discrete, labels, n_log_n_table(largest))
        weights = np.ones(len(values)) if weights is None else weights
        return _Training(sample, fill_missing(values, self.fills_), draws, seeds[1], weights)

    def _grow(self, training: _Training, n_drawn: int, progress: Progress) -> Trees:
        sample, values, draws, seeds, _ = training
        threads = thread_count(self.n_jobs)
        tasks = even_spans(len(seeds), TREE_ROWS_PER_TASK // len(values) + 1, threads)

        planting, n_classes = Planting(), len(self.classes_)

        def grow(span: slice) -> None:
            planting.add(
                span.start, grow_trees(sample, n_classes, draws[span], n_drawn, seeds[span])
            )

        map_on_threads(grow, tasks, threads, progress)
        assert planting.trees
        place_thresholds(planting.trees, values, sample.bins)
        return planting.trees

    def _keep_best(self, training: _Training, candidates: list[int], progress: Progress) -> None:
        tried = training.for_trials() if self.quick_search and len(candidates) > 1 else training
        # The work of each forest, and last that of growing the best one in full.
        last = (
            0 if tried is training else np.mean(candidates) * training.draws.size / tried.draws.size
        )
        ends = np.cumsum([0, *candidates]) / (sum(candidates) + last)
        errors: dict[int, float] = {}
        for n_drawn, start, end in zip(candidates, ends, ends[1:], strict=False):
            trees = self._grow(tried, n_drawn, stage(progress, start, end))
            if len(candidates) > 1:
                errors[n_drawn] = self._out_of_bag(tried, trees, False)[1][-1]
            if n_drawn == candidates[0] or errors[n_drawn] < errors[self.max_features_]:
                self.max_features_, self.trees_ = n_drawn, trees
        if tried is not training:
            self.trees_ = self._grow(training, self.max_features_, stage(progress, ends[-1], 1))
        # One more walk costs less than the risks of every candidate.
        self.oob_decision_function_, curve, risks = self._out_of_bag(training, self.trees_, True)
        sizes = pd.RangeIndex(1, self.n_estimators + 1, name="trees")
        self.oob_error_by_trees_ = pd.Series(curve, sizes, name="error")
        errors.setdefault(self.max_features_, curve[-1])
        self.oob_error_by_m_ = pd.Series(errors, name="error").rename_axis("M")
        self.shrinkage_, self.oob_risks_ = _best_shrinkage(
            risks, training.sample.labels, training.weights
        )

    def _out_of_bag(
        self, training: _Training, trees: Trees, with_risks: bool
    ) -> tuple[Floats, Floats, Floats]:
        """The shares of the votes, the error after each tree, and the risks."""

        def tally(span: slice) -> tuple[Floats, Floats, Floats]:
            values, draws = training.values[span].copy(), training.draws[:, span].copy()
            labels, weights = training.sample.labels[span], training.weights[span]
            return tally_out_of_bag(trees, values, labels, weights, draws, with_risks)

        blocks = self._blocks(trees, len(training.values))
        tallies = map_on_threads(tally, blocks, thread_count(self.n_jobs))
        votes, changes, risks = map(np.concatenate, zip(*tallies, strict=True))
        judged, wrong = changes.reshape(len(blocks), -1, 2).sum(axis=0).cumsum(axis=0).T
        with np.errstate(invalid="ignore"):  # NaN until some tree has left a row out
            curve = (wrong / judged).clip(0, 1)
            return _as_shares(votes), curve, risks / votes.sum(axis=1, keepdims=True)

    def _shares(self, values: Floats) -> Floats:
        return self._tally(values, np.empty((0, 0)))[0]

    def _tally(self, values: Floats, by_node: Floats) -> tuple[Floats, Floats]:
        def tally(span: slice) -> tuple[Floats, Floats]:
            filled = fill_missing(values[span].copy(), self.fills_)
            votes, risks = tally_votes(self.trees_, filled, by_node)
            return _as_shares(votes), risks / (len(self.trees_.roots) - 1)

        blocks = self._blocks(self.trees_, len(values))
        shares, risks = zip(*map_on_threads(tally, blocks, thread_count(self.n_jobs)), strict=True)
        return np.concatenate(shares), np.concatenate(risks)

    def _blocks(self, trees: Trees, n_rows: int) -> list[slice]:
        """Enough rows a block to repay bringing a tree into the cache, in an even share-out."""
        wanted = max(ROWS_PER_BLOCK, 4 * int(trees.roots[1]))
        if n_rows <= ROWS_PER_BLOCK:
            return [slice(n_rows)]
        return even_spans(n_rows, wanted, thread_count(self.n_jobs))


def _as_shares(votes: Floats) -> Floats:
    return with_ties_to_last(votes / votes.sum(axis=1, keepdims=True))


def _with_first_class(later: Floats) -> Floats:
    """The risks of all classes, from those of the later ones along the second axis."""
    return np.clip(np.concatenate([1 - later.sum(axis=1, keepdims=True), later], axis=1), 0, 1)


def _best_shrinkage(
    later: Floats, labels: NDArray[np.intp], weights: Floats
) -> tuple[float, Floats]:
    """The shrinkage of the lowest log loss, and its risks. `later` is from `_out_of_bag`."""
    risks = _with_first_class(later.reshape(len(labels), -1, len(SHRINKAGES)))
    own = risks[np.arange(len(labels)), labels]
    logs = np.log(np.fmax(own, 1e-12))  # NaN costs all of them alike
    best = int((logs * weights[:, np.newaxis]).sum(axis=0).argmax())
    return SHRINKAGES[best], risks[..., best].copy()


def _seed(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)  # building a RandomState takes a tenth of a small fit
    return int(check_random_state(random_state).randint(2**31))


def _candidates(max_features: Any, n_features: int) -> list[int]:
    """The values of M to try, in rising order."""
    root = isqrt(n_features)
    if max_features == "oob":
        return sorted(
            {min(max(round(root * step), 1), n_features) for step in (0.25, 0.5, 1, 2, 4)}
        )
    if max_features == "sqrt":
        return [root]
    if max_features is None:
        return [n_features]
    if isinstance(max_features, Integral) and 1 <= int(max_features) <= n_features:
        return [int(max_features)]
    if isinstance(max_features, Real) and 0 < float(max_features) <= 1:
        return [max(1, int(float(max_features) * n_features))]
    raise InputError(
        f'max_features is {max_features!r}. Give "oob", "sqrt", None, a fraction, or a whole '
        f"number from 1 to {n_features}."
    )

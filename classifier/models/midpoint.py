"""The midpoint vote: every feature votes for the class on whose side of a cutoff it lies."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from classifier.data.arrays import Floats, Integers
from classifier.models.base import TableClassifier, with_ties_to_last
from classifier.phrases import number_text, quoted

DISEASE, ABSTAINS, HEALTHY = 1, 0, -1


class MidpointClassifier(TableClassifier):
    """One vote a feature, cut halfway between the two class means. Disease wins a tie.

    Attributes
    ----------
    means_ : (2, features)
        Means of the healthy and of the diseased. NaN for a categorical feature.
    cutoffs_ : (features,)
    sides_ : (features,)
        1 where values at or above the cutoff vote for disease, -1 where those at or below it
        do, 0 where the feature has no cutoff to vote by.
    category_shares_ : {column: (2, categories)}
        How common each category is among the healthy and among the diseased.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on two features, every disagreement is a tie
        return tags

    def fit(self, X: Any, y: Any, *, sample_weight: Any = None) -> Self:
        """Learn the cutoffs. `classes_[1]` is the disease. A row of weight 2 counts as two."""
        values, labels, weights = self._learn_weighted(X, y, sample_weight)
        self.means_ = np.array([_known_mean(values, labels == label, weights) for label in (0, 1)])
        self.means_[:, list(self.categories_)] = np.nan
        self.cutoffs_ = self.means_.mean(axis=0)
        varies = np.fmin.reduce(values) < np.fmax.reduce(values)
        sides = np.where(self.means_[1] < self.means_[0], -1, 1)
        self.sides_ = (sides * (varies & ~np.isnan(self.cutoffs_))).astype(np.int8)
        self.category_shares_ = {
            column: _category_shares(values[:, column], labels, len(known), weights)
            for column, known in self.categories_.items()
        }
        return self

    def votes(self, X: Any) -> NDArray[np.int8]:
        """Shape (rows, features): 1 for disease, -1 against it, 0 where the feature abstains."""
        return self._votes(self.encode(X))

    def category_votes(self, column: int) -> NDArray[np.int8]:
        """The vote of each of a categorical feature's categories."""
        healthy, diseased = self.category_shares_[column]
        informative = len(healthy) > 1 and healthy.any() and diseased.any()
        return (np.where(diseased >= healthy, DISEASE, HEALTHY) * informative).astype(np.int8)

    def rules(self) -> list[str]:
        """For each feature, the values that vote for the disease."""
        rules = [
            f"{'≥' if side > 0 else '≤'} {number_text(cutoff, 6)}" if side else "none"
            for side, cutoff in zip(self.sides_.tolist(), self.cutoffs_.tolist(), strict=True)
        ]
        for column, known in self.categories_.items():
            voting = np.array(known, object)[self.category_votes(column) == DISEASE]
            rules[column] = quoted(voting, 8) or "none"
        return rules

    def _votes(self, values: Floats) -> NDArray[np.int8]:
        above, below = values >= self.cutoffs_, values <= self.cutoffs_
        disease = np.where(self.sides_ > 0, above, below)
        voting = (above | below) & (self.sides_ != 0)
        votes = (2 * disease.astype(np.int8) - 1) * voting
        for column, known in self.categories_.items():
            codes = np.fmin(values[:, column], len(known)).astype(np.intp)
            votes[:, column] = np.append(self.category_votes(column), ABSTAINS)[codes]
        return votes

    def _shares(self, values: Floats) -> Floats:
        votes = self._votes(values)
        tally = np.column_stack([(votes == side).sum(axis=1) for side in (HEALTHY, DISEASE)])
        tally[~tally.any(axis=1)] = 1  # no vote at all is a tie
        return with_ties_to_last(tally / tally.sum(axis=1, keepdims=True))


def _known_mean(values: Floats, rows: NDArray[np.bool_], weights: Floats | None) -> Floats:
    values = values[rows]
    known = counts = ~np.isnan(values)
    if weights is not None:
        values, counts = values * weights[rows, np.newaxis], known * weights[rows, np.newaxis]
    with np.errstate(invalid="ignore"):  # NaN is the right mean of a column with no value
        return values.sum(axis=0, where=known) / counts.sum(axis=0)


def _category_shares(
    codes: Floats, labels: Integers, n_categories: int, weights: Floats | None
) -> Floats:
    known = codes < n_categories
    cells = labels[known] * n_categories + codes[known].astype(np.intp)
    counts = np.bincount(cells, None if weights is None else weights[known], 2 * n_categories)
    totals = counts.reshape(2, n_categories).sum(axis=1, keepdims=True)
    return counts.reshape(2, n_categories) / np.where(totals > 0, totals, 1)

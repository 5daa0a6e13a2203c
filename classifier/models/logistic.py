"""Logistic regression by gradient descent."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from classifier.compute import Progress, unwatched
from classifier.data.arrays import Floats, Integers
from classifier.data.profile import centiles
from classifier.errors import InputError
from classifier.models.base import (
    TableClassifier,
    require_number,
    row_weights,
    shares_from_log_odds,
)
from classifier.models.descent import Rows, descend
from classifier.models.epochs import Coding
from classifier.models.indicators import Indicators

CURVES = pd.Index(["train_cost", "train_accuracy", "validation_cost", "validation_accuracy"])
SCALINGS = ("minmax", "standard")
MOST_WRITTEN_OUT = 6  # categories in one column


class GradientLogistic(TableClassifier):
    """One full-batch step on the mean cross-entropy each epoch.

    The model's terms are the continuous features, then a 0/1 term for each category. A missing
    number counts as the training median. A missing or unseen category counts as the training mix.

    Parameters
    ----------
    scaling : "minmax", "standard", or None for features that are scaled already
    l2 : float
        Adds l2 / 2 times the squared weights to what is minimised. The recorded costs leave it out.
    leaps : bool
        Cover many epochs at a time where the descent is smooth. That is about ten times as fast,
        ends very near the same weights, and interpolates the history in between.

    Attributes
    ----------
    history_ : DataFrame
        Cost and accuracy by epoch. Epoch 0 is before the first step.
    coef_ : (1, terms) and intercept_ : (1,)
        On the scaled terms, which are `(term - offsets_) / scales_`.
    """

    def __init__(
        self,
        learning_rate: float = 0.2,
        epochs: int = 5000,
        scaling: str | None = "minmax",
        l2: float = 0.0,
        random_state: Any = 0,
        leaps: bool = False,
    ) -> None:
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.scaling = scaling
        self.l2 = l2
        self.random_state = random_state
        self.leaps = leaps

    def fit(
        self,
        X: Any,
        y: Any,
        X_val: Any = None,
        y_val: Any = None,
        progress: Progress = unwatched,
        *,
        sample_weight: Any = None,
        sample_weight_val: Any = None,
    ) -> Self:
        """Descend on `X`. The validation rows are only measured. `classes_[1]` is the disease.

        A row of weight 2 counts as two, in the scaling, the steps and the history.
        """
        self._check_settings()
        values, labels, counts = self._learn_weighted(X, y, sample_weight)
        self._learn_terms(values, counts)
        coded = self._coded_terms()
        weights = np.append(0.0, check_random_state(self.random_state).normal(0, 0.01, len(coded)))
        order = np.append(0, 1 + np.argsort(coded, kind="stable"))
        scaling = (each[coded] for each in (self.fills_, self.offsets_, self.scales_))
        weights[order], history = descend(
            weights[order],
            self._rows(values, labels, counts),
            self._rows(*self._validation(X_val, y_val, sample_weight_val)),
            Coding(self._coded_indicators().owners, *scaling),
            float(self.learning_rate),
            float(self.l2),
            int(self.epochs),
            bool(self.leaps),
            progress,
        )
        self.intercept_, self.coef_ = weights[:1], weights[np.newaxis, 1:]
        self.history_ = history_table(history)
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the disease."""
        return self._scores(self.encode(X))

    def contributions(self, X: Any) -> Floats:
        """How far each feature moves the score from `baseline_score()`, shape (rows, features)."""
        values, continuous = self.encode(X), self._continuous()
        by_feature, own = np.empty(values.shape), slice(len(continuous))
        offsets = self._scaled_numbers(values) - self.means_[own]
        by_feature[:, continuous] = offsets * self.coef_[0, own]
        by_feature[:, list(self.categories_)] = self._by_category(values, centred=True)
        return by_feature

    def baseline_score(self) -> float:
        """The score of the average training patient."""
        return float(self.intercept_[0] + self.coef_[0] @ self.means_)

    def term_columns(self) -> Integers:
        """The feature that each entry of `coef_` comes from."""
        indicators = self._indicators()
        return np.append(self._continuous(), indicators.columns[indicators.owners])

    def equation(self) -> tuple[float, pd.Series]:
        """The intercept, and each term's weight in the table's own units."""
        weights = self.coef_[0] / self.scales_
        return float(self.intercept_[0] - weights @ self.offsets_), pd.Series(
            weights, self.term_names()
        )

    def term_names(self) -> list[str]:
        """A name for each entry of `coef_`."""
        names = self.feature_names()
        return [names[column] for column in self._continuous()] + [
            f"{names[column]}: {category}"
            for column, known in self.categories_.items()
            for category in known
        ]

    def _check_settings(self) -> None:
        require_number("learning_rate", self.learning_rate, 1e-12)
        require_number("epochs", self.epochs, 0, whole=True)
        require_number("l2", self.l2, 0)
        if self.scaling not in (*SCALINGS, None):
            raise InputError(f'scaling is {self.scaling!r}. Give "minmax", "standard" or None.')

    def _validation(self, X: Any, y: Any, weights: Any) -> tuple[Floats, Integers, Floats | None]:
        if X is None and y is None and weights is None:
            return np.empty((0, self.n_features_in_)), np.empty(0, np.intp), None
        if X is None or y is None:
            raise InputError("X_val and y_val belong together. Give both or neither.")
        values, given = self._matrix(X, reset=False), np.ravel(y)
        if len(given) != len(values):
            raise InputError(
                f"X_val has {len(values)} rows and y_val {len(given)}. Give one diagnosis a row."
            )
        labels = (given == self.classes_[1]).astype(np.intp)
        if (given != self.classes_[labels]).any():
            raise InputError("y_val holds a class that y does not. Use the same classes in both.")
        counts = row_weights("sample_weight_val", weights, len(labels))
        return values, labels, counts

    def _continuous(self) -> Integers:
        continuous = np.ones(self.n_features_in_, bool)
        continuous[list(self.categories_)] = False
        return continuous.nonzero()[0]

    def _indicators(self) -> Indicators:
        return Indicators(self._category_counts())

    def _learn_terms(self, values: Floats, counts: Floats | None) -> None:
        numbers, indicators = values[:, self._continuous()], self._indicators()
        medians = np.nan_to_num(_medians(numbers, counts))
        np.copyto(numbers, medians, where=np.isnan(numbers))
        shares, deviations = indicators.describe(indicators.slots(values), counts)
        centres = _means(numbers, counts)
        self.fills_, means = np.append(medians, shares), np.append(centres, shares)
        self.offsets_, self.scales_ = np.zeros(len(means)), np.ones(len(means))
        if self.scaling:
            self.offsets_ = np.append(numbers.min(axis=0), shares == 1)
            scales = spreads = np.append(np.ptp(numbers, axis=0), shares < 1)
            if self.scaling == "standard":
                squares = _means((numbers - centres) ** 2, counts)
                self.offsets_, scales = means, np.append(np.sqrt(squares), deviations)
            # An infinite scale silences a constant, whose random starting weight never learns.
            self.scales_ = np.where((spreads > 0) & (scales > 0), scales, np.inf)
        self.means_ = (means - self.offsets_) / self.scales_

    def _scaled_numbers(self, values: Floats) -> Floats:
        numbers = values[:, self._continuous()]
        own = slice(numbers.shape[1])
        np.copyto(numbers, self.fills_[own], where=np.isnan(numbers))
        numbers -= self.offsets_[own]
        numbers /= self.scales_[own]
        return numbers

    def _coded_terms(self) -> NDArray[np.bool_]:
        """Which terms descend as codes. A few indicators are quicker written out."""
        indicators = self._indicators()
        many = indicators.sizes[indicators.owners] > MOST_WRITTEN_OUT
        return np.append(np.zeros(len(self._continuous()), bool), many)

    def _rows(self, values: Floats, labels: Integers, counts: Floats | None) -> Rows:
        terms, indicators = self._scaled_numbers(values), self._indicators()
        first = terms.shape[1]
        chosen = np.flatnonzero(~self._coded_terms()[first:])
        if len(chosen):
            written = indicators.written_out(indicators.slots(values), self.fills_[first:], chosen)
            written -= self.offsets_[first + chosen]
            written /= self.scales_[first + chosen]
            terms = np.hstack([terms, written])
        return Rows(terms, self._coded_indicators().slots(values), labels, counts)

    def _coded_indicators(self) -> Indicators:
        counts = self._category_counts().items()
        return Indicators({column: size for column, size in counts if size > MOST_WRITTEN_OUT})

    def _by_category(self, values: Floats, centred: bool) -> Floats:
        """Each categorical feature's part of the score, shape (rows, categorical features)."""
        indicators, own = self._indicators(), slice(len(self._continuous()), None)
        weights, fills = self.coef_[0, own] / self.scales_[own], self.fills_[own]
        table = indicators.table(weights, fills, fills if centred else self.offsets_[own])
        return table[indicators.slots(values)]

    def _scores(self, values: Floats) -> Floats:
        # In a matrix product, the last bit of a row's score would depend on its place in the table.
        numbers = self._scaled_numbers(values)
        scores = np.multiply(numbers, self.coef_[:, : numbers.shape[1]], order="C").sum(axis=1)
        if self.categories_:
            scores += self._by_category(values, centred=False).sum(axis=1)
        return scores + self.intercept_[0]

    def _shares(self, values: Floats) -> Floats:
        return shares_from_log_odds(self._scores(values))


def history_table(history: Floats) -> pd.DataFrame:
    """The four curves by epoch."""
    return pd.DataFrame(history, pd.RangeIndex(len(history), name="epoch"), CURVES, copy=False)


def _means(numbers: Floats, counts: Floats | None) -> Floats:
    return numbers.mean(axis=0) if counts is None else counts @ numbers / counts.sum()


def _medians(numbers: Floats, counts: Floats | None) -> Floats:
    if counts is None:
        return centiles(numbers, [0.5])[0]
    order = np.argsort(numbers, axis=0)  # NaN sorts last
    ordered = np.take_along_axis(numbers, order, axis=0)
    reached = (counts[order] * ~np.isnan(ordered)).cumsum(axis=0)
    half, columns = reached[-1] / 2, np.arange(numbers.shape[1])
    lower, upper = (reached >= half).argmax(axis=0), (reached > half).argmax(axis=0)
    return ordered[lower, columns] / 2 + ordered[upper, columns] / 2

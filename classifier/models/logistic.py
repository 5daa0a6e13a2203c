"""Logistic regression by gradient descent."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d

from classifier.compute import Progress, unwatched
from classifier.data.profile import centiles
from classifier.errors import InputError
from classifier.models.base import (
    Floats,
    Integers,
    TableClassifier,
    require_number,
    shares_from_log_odds,
)
from classifier.models.descent import descend

CURVES = ["train_cost", "train_accuracy", "validation_cost", "validation_accuracy"]
SCALINGS = ("minmax", "standard")


class GradientLogistic(TableClassifier):
    """One full-batch step on the mean cross-entropy each epoch.

    The model's terms are the continuous features, then a 0/1 term for each category. A missing
    number counts as the training median. A missing or unseen category counts as the training mix.

    Parameters
    ----------
    scaling : "minmax", "standard", or None for features that are scaled already
    l2 : float
        Adds l2 / 2 times the squared weights to what is minimised. The recorded costs leave it out.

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
    ) -> None:
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.scaling = scaling
        self.l2 = l2
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, X_val: Any = None, y_val: Any = None, progress: Progress = unwatched
    ) -> Self:
        """Descend on `X`. The validation rows are only measured. `classes_[1]` is the disease."""
        self._check_settings()
        values, labels = self._learn_table(X, y)
        terms = self._learn_terms(values)
        start = check_random_state(self.random_state).normal(0, 0.01, terms.shape[1])
        weights, history = descend(
            np.append(0.0, start),
            (terms, labels),
            self._validation(X_val, y_val),
            float(self.learning_rate),
            float(self.l2),
            int(self.epochs),
            progress,
        )
        self.intercept_, self.coef_ = weights[:1], weights[np.newaxis, 1:]
        self.history_ = pd.DataFrame(history, columns=CURVES).rename_axis("epoch")
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log odds of the disease."""
        return self._scores(self.encode(X))

    def contributions(self, X: Any) -> Floats:
        """How far each feature moves the score from `baseline_score()`, shape (rows, features)."""
        by_term = (self._scaled_terms(self.encode(X)) - self.means_) * self.coef_
        by_feature = np.zeros((len(by_term), self.n_features_in_))
        np.add.at(by_feature.T, self.term_columns(), by_term.T)
        return by_feature

    def baseline_score(self) -> float:
        """The score of the average training patient."""
        return float(self.intercept_[0] + self.coef_[0] @ self.means_)

    def term_columns(self) -> Integers:
        """The feature that each entry of `coef_` comes from."""
        sizes = [len(known) for known in self.categories_.values()]
        return np.append(
            self._continuous(), np.repeat(np.array(list(self.categories_), np.intp), sizes)
        )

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

    def _validation(self, X: Any, y: Any) -> tuple[Floats, Integers]:
        if X is None and y is None:
            return np.empty((0, len(self.fills_))), np.empty(0, np.intp)
        if X is None or y is None:
            raise InputError("X_val and y_val belong together. Give both or neither.")
        check_consistent_length(X, y)
        labels = pd.Index(self.classes_).get_indexer(column_or_1d(y))
        if (labels < 0).any():
            raise InputError("y_val holds a class that y does not. Use the same classes in both.")
        return self._scaled_terms(self._matrix(X, reset=False)), labels

    def _continuous(self) -> Integers:
        return np.delete(np.arange(self.n_features_in_), list(self.categories_))

    def _learn_terms(self, values: Floats) -> Floats:
        continuous = self._continuous()
        terms = self._terms(values)
        numbers, indicators = terms[:, : len(continuous)], terms[:, len(continuous) :]
        self.fills_ = np.append(
            np.nan_to_num(centiles(numbers, [0.5])), np.nanmean(indicators, axis=0)
        )
        np.copyto(terms, self.fills_, where=np.isnan(terms))
        self.offsets_, self.scales_ = np.zeros(terms.shape[1]), np.ones(terms.shape[1])
        if self.scaling:
            low, spread = terms.min(axis=0), np.ptp(terms, axis=0)
            standard = self.scaling == "standard"
            self.offsets_ = terms.mean(axis=0) if standard else low
            # An infinite scale silences a constant, whose random starting weight never learns.
            self.scales_ = np.where(spread > 0, terms.std(axis=0) if standard else spread, np.inf)
        terms -= self.offsets_
        terms /= self.scales_
        self.means_ = terms.mean(axis=0)
        return terms

    def _terms(self, values: Floats) -> Floats:
        terms = values[:, self.term_columns()]
        start = self.n_features_in_ - len(self.categories_)
        for known in self.categories_.values():
            codes = terms[:, start : start + len(known)]
            codes[:] = np.where(codes < len(known), codes == np.arange(len(known)), np.nan)
            start += len(known)
        return terms

    def _scaled_terms(self, values: Floats) -> Floats:
        terms = self._terms(values)
        np.copyto(terms, self.fills_, where=np.isnan(terms))
        terms -= self.offsets_
        terms /= self.scales_
        return terms

    def _scores(self, values: Floats) -> Floats:
        # In a matrix product, the last bit of a row's score would depend on its place in the table.
        terms = np.multiply(self._scaled_terms(values), self.coef_, order="C")
        return terms.sum(axis=1) + self.intercept_[0]

    def _shares(self, values: Floats) -> Floats:
        return shares_from_log_odds(self._scores(values))

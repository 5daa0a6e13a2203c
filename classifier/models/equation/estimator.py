"""The risk equation as a scikit-learn estimator, and what it shares with its Cox form."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit, ndtri
from sklearn.utils.validation import check_is_fitted

from classifier.compute import Progress, unwatched
from classifier.data.arrays import Floats, Integers
from classifier.errors import InputError
from classifier.models.base import TableClassifier, shares_from_log_odds
from classifier.models.blas import one_blas_thread
from classifier.models.equation.arrays import Arrays, put_together, take_apart
from classifier.models.equation.fitting import fit_equation
from classifier.models.equation.learning import learn_terms
from classifier.models.equation.likelihoods import Likelihood, Logistic
from classifier.models.equation.patients import Patients
from classifier.phrases import quoted

CURVE_POINTS = 101
ERRORS_IN_95 = float(ndtri(0.975))


class Equation(TableClassifier):
    """A score that is a sum of splines and indicators, fitted with penalties that it chooses.

    A missing value has an effect of its own in `gap_columns_`. Elsewhere it counts as the average
    patient, like an unseen category.

    Attributes
    ----------
    link : "logit" where scores are log odds, "cloglog" where they are log cumulative hazards
    terms_ : Terms
    intercept_ : float and weights_ : (terms,)
    formula_ : Formula
        The weighted terms, summed up by feature.
    uncertainty_ : Uncertainty
    held_out_scores_ : (rows,)
        About the score that each training row would get, had its patient been left out.
    """

    link: ClassVar[str]
    regression: ClassVar[str]  # its name in a sentence

    @staticmethod
    def risk_of(scores: Any) -> Floats:
        """The risk that each score stands for."""
        raise NotImplementedError

    @staticmethod
    def score_of(risks: Any) -> Floats:
        """The inverse of `risk_of`, for risks between 0 and 1."""
        raise NotImplementedError

    def _fit(
        self, values: Floats, likelihood: Likelihood, patients: Patients, progress: Progress
    ) -> Self:
        with one_blas_thread():
            terms = learn_terms(values, self._category_counts(), len(patients))
            fit = fit_equation(terms, values, likelihood, patients, progress)
        self.terms_, self.formula_ = terms, terms.formula(fit.weights)
        self.intercept_, self.weights_, self.uncertainty_, self.held_out_scores_ = fit
        return self

    @property
    def gap_columns_(self) -> Integers:
        """The positions of the features for which the model has learned what a gap means."""
        return np.flatnonzero(self.terms_.gaps >= 0)

    def decision_function(self, X: Any) -> Floats:
        """Each row's score."""
        return self._scores(self.encode(X))

    def score_errors(self, X: Any) -> Floats:
        """The standard error of each row's score."""
        return self._score_errors(self.encode(X))

    def contributions(self, X: Any) -> Floats:
        """How far each feature moves the score from `baseline_score()`, shape (rows, features)."""
        values = self.encode(X)
        return self.formula_.effects(values)

    def baseline_score(self) -> float:
        """The mean score of the training rows."""
        check_is_fitted(self)
        return self.intercept_

    def effect(self, feature: str | int) -> pd.DataFrame:
        """What a feature, given by name or position, adds to the average patient's score.

        The columns are `value`, `effect`, and `low` and `high` for the 95% band. A number has rows
        from its lower to its upper limit, beyond which the effect stays level: two if it has two
        values, and none if it is constant. A categorical feature has a row for each category. A
        last row, whose value is missing, gives the effect of a gap where one was learned.
        """
        column = self._position(feature)
        known = self.categories_.get(column)
        if known is None:
            points = self.terms_.landmarks(column, CURVE_POINTS)
        else:
            points = np.arange(float(len(known)))
        gap = [np.nan] if column in self.gap_columns_ else []
        values = np.full((len(points) + len(gap), self.n_features_in_), np.nan)
        values[: len(points), column] = points
        effects = self.formula_.effects(values)[:, column]
        margins = ERRORS_IN_95 * np.sqrt(self.uncertainty_.of_effect(self.terms_, column, values))
        shown = values[:, column] if known is None else pd.array([*known, *gap], dtype="str")
        return pd.DataFrame(
            {"value": shown, "effect": effects, "low": effects - margins, "high": effects + margins}
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """All that was learned but the names, with no entry for any one patient."""
        check_is_fitted(self)
        return take_apart(self.terms_, self.intercept_, self.weights_, self.uncertainty_)

    def _restore(
        self, arrays: Arrays, categories: dict[int, list[str]], feature_names: Sequence[str] | None
    ) -> Self:
        self.categories_, self.classes_ = categories, np.arange(2)
        parts = put_together(arrays, self._category_counts())
        self.terms_, self.intercept_, self.weights_, self.uncertainty_ = parts
        self.formula_ = self.terms_.formula(self.weights_)
        self.n_features_in_ = len(self.terms_.sizes)
        if feature_names is not None:
            if len(feature_names) != self.n_features_in_:
                raise ValueError("The equation does not have one feature for each name.")
            self.feature_names_in_ = np.array(feature_names, object)
        return self

    def _position(self, feature: str | int) -> int:
        check_is_fitted(self)
        names = self.feature_names()
        if feature in names:
            return names.index(str(feature))
        if feature in range(len(names)):
            return int(feature)
        raise InputError(f"The model has no feature {feature!r}. Give one of {quoted(names)}.")

    def _scores(self, values: Floats) -> Floats:
        return self.formula_.scores(values, self.intercept_)

    def _score_errors(self, values: Floats) -> Floats:
        return np.sqrt(self.uncertainty_.of_scores(self.terms_, values))


class RiskEquation(Equation):
    """A logistic regression: an `Equation` whose score is the log odds of the disease.

    Examples
    --------
    >>> model = RiskEquation().fit(X, y)
    >>> scores, errors = model.decision_function(new), model.score_errors(new)
    >>> low, risk, high = (model.risk_of(scores + z * errors) for z in (-1.96, 0, 1.96))
    """

    link, regression = "logit", "logistic regression"

    def fit(self, X: Any, y: Any, groups: Any = None, progress: Progress = unwatched) -> Self:
        """Rows that share a value of `groups` are one patient's. `classes_[1]` is the disease."""
        values, labels = self._learn_table(X, y)
        patients = Patients(groups, len(values))
        return self._fit(values, Logistic(labels, patients.row_weights(labels)), patients, progress)

    @staticmethod
    def risk_of(scores: Any) -> Floats:
        """The chance of the disease."""
        return expit(scores)

    @staticmethod
    def score_of(risks: Any) -> Floats:
        return logit(risks)

    @classmethod
    def from_arrays(
        cls,
        arrays: Arrays,
        categories: dict[int, list[str]],
        feature_names: Sequence[str] | None = None,
    ) -> Self:
        """The model that gave `to_arrays()` and had these `categories_`, with classes 0 and 1.

        Raises ValueError for anything that a fitted model could not hold.
        """
        if "baseline" in arrays:
            raise ValueError("The equation's arrays are those of a Cox model.")
        return cls()._restore(arrays, categories, feature_names)

    def _shares(self, values: Floats) -> Floats:
        return shares_from_log_odds(self._scores(values))

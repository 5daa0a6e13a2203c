"""What the estimators share: turning a table into a matrix of numbers."""

from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, assert_all_finite, check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from classifier.data.arrays import Floats, Integers
from classifier.data.matrix import FeatureMatrix, Features
from classifier.errors import InputError
from classifier.models.encoding import commonest_categories, forget_unused


class TableClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier of tables with missing cells and categorical columns.

    Subclasses see a float matrix in which a missing cell is NaN and a category is its index in
    `categories_[column]`. The index one past the end stands for any other category.
    """

    two_classes_only = True
    categories_: dict[int, list[str]]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = not self.two_classes_only
        return tags

    def predict_proba(self, X: Any) -> Floats:
        """Each class's share of the model's verdict, shape (rows, classes)."""
        return self._shares(self.encode(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the largest share."""
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]

    def encode(self, X: Any) -> Floats:
        """`X` as the matrix that the fitted model works on."""
        check_is_fitted(self)
        return self._matrix(X, reset=False)

    def feature_names(self) -> list[str]:
        """The training table's column names, or x0, x1, ... where it had none."""
        if hasattr(self, "feature_names_in_"):
            return list(self.feature_names_in_)
        return [f"x{column}" for column in range(self.n_features_in_)]

    def _shares(self, values: Floats) -> Floats:
        raise NotImplementedError

    def _category_counts(self) -> dict[int, int]:
        return {column: len(known) for column, known in self.categories_.items()}

    def _learn_columns(self, X: Any) -> Floats:
        self.categories_ = {}
        return self._matrix(X, reset=True)

    def _learn_weighted(
        self, X: Any, y: Any, sample_weight: Any
    ) -> tuple[Floats, Integers, Floats | None]:
        """`_learn_table` and the weights, as if the rows of weight zero were not there."""
        values, labels = self._learn_table(X, y)
        weights = row_weights("sample_weight", sample_weight, len(values))
        if weights is None:
            return values, labels, None
        values, labels, weights = values[weights > 0], labels[weights > 0], weights[weights > 0]
        if np.ptp(labels) == 0:
            raise InputError("sample_weight leaves only one class. Give weight to rows of both.")
        self.categories_ = forget_unused(values, self.categories_)
        return values, labels, weights

    def _learn_table(self, X: Any, y: Any) -> tuple[Floats, Integers]:
        """Learn the columns and classes. Returns the matrix and each row's index in `classes_`."""
        values = self._learn_columns(X)
        diagnoses = _diagnoses(y, len(values))
        self.classes_ = np.unique(diagnoses)
        labels = self.classes_.searchsorted(diagnoses)
        if self.two_classes_only and len(self.classes_) != 2:
            count = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise InputError(
                f"Only binary classification is supported. The diagnosis has {count}; "
                "give two groups, with and without the disease."
            )
        return values, labels

    @np.errstate(invalid="ignore")  # scikit-learn looks for infinity in a sum, which can overflow
    def _matrix(self, X: Any, reset: bool) -> Floats:
        """scikit-learn's checks outlast a small fit, so they only see what they might refuse."""
        if isinstance(X, Features):
            self._check_names(X, reset)
            matrix = FeatureMatrix.of(X, None if reset else self.categories_)
            if reset:
                self.categories_ = commonest_categories(matrix)
            values = matrix.in_terms_of(self.categories_, keeps_others=True)
            return values if _is_sound(values) else check_array(values, **_MATRIX_RULES)
        if self.categories_:
            raise InputError("This model has categorical features. Pass a DataFrame.")
        is_unnamed = not reset and not hasattr(self, "feature_names_in_")
        if is_unnamed and _is_sound(X) and X.shape[1:] == (self.n_features_in_,):
            return X
        return validate_data(self, X, reset=reset, **_MATRIX_RULES)

    def _check_names(self, table: Features, reset: bool) -> None:
        names = table.columns.to_numpy(object)
        if reset and table.columns.inferred_type == "string" and table.columns.is_unique:
            self.feature_names_in_, self.n_features_in_ = names, len(names)
        elif reset or not np.array_equal(names, getattr(self, "feature_names_in_", ())):
            frame = table if isinstance(table, pd.DataFrame) else table.to_frame()
            validate_data(self, frame, reset=reset, skip_check_array=True)


def _is_sound(X: Any) -> bool:
    return type(X) is np.ndarray and X.dtype == np.float64 and X.size > 0 and not np.isinf(X).any()


_MATRIX_RULES: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


def require_number(name: str, value: Any, low: float, whole: bool = False) -> None:
    """Refuse a setting that is not a finite number of at least `low`."""
    if not (isinstance(value, Integral if whole else Real) and low <= float(value) < np.inf):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} is {value!r}. Give {kind} of at least {low:g}.")


def numbers_by_row(name: str, given: Any, n_rows: int) -> Floats:
    """One finite number of at least zero for each row."""
    try:
        numbers = np.asarray(given)
        if numbers.dtype.kind in "mM":  # would turn into a count of some unstated unit
            raise TypeError
        numbers = numbers.astype(np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{name} does not hold plain numbers. Give one number a row.") from None
    if numbers.shape != (n_rows,):
        raise InputError(f"{name} has shape {numbers.shape} for {n_rows} rows. Give one a row.")
    faulty = np.flatnonzero(~(np.isfinite(numbers) & (numbers >= 0)))
    if len(faulty):
        raise InputError(
            f"{name} is {numbers[faulty[0]]:g} at position {faulty[0]}. Give numbers of at least 0."
        )
    return numbers


def row_weights(name: str, given: Any, n_rows: int) -> Floats | None:
    """How much each row counts, or None where every row counts once."""
    if given is None:
        return None
    weights = numbers_by_row(name, given, n_rows)
    if n_rows and not weights.any():
        raise InputError(f"Every weight in {name} is zero. Give some rows a weight above zero.")
    return None if (weights == 1).all() else weights


def with_ties_to_last(shares: Floats) -> Floats:
    """Tip an even two-class vote to the disease by the least amount, so argmax agrees."""
    if shares.shape[1] == 2:
        shares[shares[:, 0] == shares[:, 1]] = np.nextafter(0.5, [0.0, 1.0])
    return shares


def shares_from_log_odds(scores: Floats) -> Floats:
    """The chances of the healthy and of the disease, shape (rows, 2)."""
    return with_ties_to_last(np.exp(-np.logaddexp(0, np.column_stack([scores, -scores]))))


def _diagnoses(y: Any, n_rows: int) -> NDArray[Any]:
    labels = np.asarray(y)
    # Whole numbers in one column need none of these checks, which take a tenth of a small fit.
    if labels.ndim != 1 or labels.dtype.kind not in "biu":
        labels = column_or_1d(y, warn=True)
        if pd.isna(labels).any():
            raise InputError("y contains NaN: some rows have no diagnosis. Leave those rows out.")
        assert_all_finite(labels, input_name="y")
        check_classification_targets(labels)
    if len(labels) != n_rows:
        raise InputError(f"X has {n_rows} rows and y has {len(labels)}. Give one diagnosis a row.")
    return labels

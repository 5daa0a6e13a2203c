"""What a kind of regression must offer. Terms, imputation, pooling and tests need no more."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, Self

from classifier.data.arrays import Floats
from classifier.inference.sample import Mask

Objective = Callable[[Floats], tuple[float, Floats]]
"""From weights to the log likelihood and its gradient."""


class Fit(NamedTuple):
    """`weights` has those of the terms, then any of the family's own, such as an intercept.

    covariance : the inverse of the information, which takes rows as independent
    penalised : whether the likelihood has Firth's penalty
    """

    weights: Floats
    covariance: Floats
    log_likelihood: float
    penalised: bool


class Family(Protocol):
    """The outcomes of some rows, and how to regress them on terms of shape (terms, rows)."""

    @property
    def name(self) -> str:
        """Such as "Logistic regression"."""

    def only(self, rows: Mask) -> Self:
        """The same regression for some of the rows."""

    def outcome_terms(self) -> Floats:
        """The outcome as the imputation of features should see it, (any, rows)."""

    def residuals(self) -> Floats:
        """Each row's events, less those to expect if no feature mattered."""

    def events(self) -> tuple[Mask, str]:
        """The rows whose number limits that of the terms, and words such as "with relapse"."""

    def fit(self, terms: Floats, penalised: bool, start: Floats | None = None) -> Fit | None:
        """The maximum. None if a weight runs to infinity, which a penalised one never does."""

    def predict(self, terms: Floats, others: Floats, ridge: float) -> Floats:
        """The log odds of the outcome for the terms of other rows, by a ridge fit to these."""

    def objective(self, terms: Floats, penalised: bool) -> Objective:
        """What `fit` maximises."""

    def scores(self, terms: Floats, fit: Fit) -> Floats:
        """Each row's part in the gradient of the plain log likelihood, (weights, rows)."""

"""The risk equation: a penalised logistic regression on splines, with no setting to choose."""

from classifier.models.equation.estimator import RiskEquation

__all__ = ["RiskEquation"]

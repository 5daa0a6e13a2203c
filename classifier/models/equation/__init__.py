"""The risk equation: a penalised logistic or Cox model on splines, with no setting to choose."""

from classifier.models.equation.estimator import Equation, RiskEquation
from classifier.models.equation.prognosis import CoxEquation

__all__ = ["CoxEquation", "Equation", "RiskEquation"]

"""The models, as scikit-learn estimators."""

from classifier.models.equation import CoxEquation, Equation, RiskEquation
from classifier.models.forest import ID3Forest
from classifier.models.logistic import GradientLogistic
from classifier.models.midpoint import MidpointClassifier

__all__ = [
    "CoxEquation",
    "Equation",
    "GradientLogistic",
    "ID3Forest",
    "MidpointClassifier",
    "RiskEquation",
]

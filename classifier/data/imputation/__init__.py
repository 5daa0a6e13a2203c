"""The values that a patient could have where nothing was measured."""

from classifier.data.imputation.imputer import DRAWS, Imputer

__all__ = ["DRAWS", "Imputer"]

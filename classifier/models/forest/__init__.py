"""The ID3 random forest."""

from classifier.models.forest.estimator import ID3Forest

__all__ = ["ID3Forest"]

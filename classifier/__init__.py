from classifier.errors import InputError
from classifier.models import GradientLogistic, ID3Forest, MidpointClassifier

__all__ = ["GradientLogistic", "ID3Forest", "InputError", "MidpointClassifier"]

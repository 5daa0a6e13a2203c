from classifier.data.cohort import Cohort
from classifier.data.reading import read_table
from classifier.errors import InputError
from classifier.models import GradientLogistic, ID3Forest, MidpointClassifier

__all__ = [
    "Cohort",
    "GradientLogistic",
    "ID3Forest",
    "InputError",
    "MidpointClassifier",
    "read_table",
]

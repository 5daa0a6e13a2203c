"""The names that `import classifier` offers."""

from classifier.comparison.run import compare
from classifier.comparison.score import mlcps
from classifier.comparison.winner import refit
from classifier.data.cohort import Cohort
from classifier.data.reading import read_table
from classifier.data.split import SplitPlan
from classifier.errors import InputError
from classifier.models import GradientLogistic, ID3Forest, MidpointClassifier
from classifier.study.fitting import Settings
from classifier.study.risk import Threshold
from classifier.study.study import Study, load, train
from classifier.study.validation import cross_validate

__all__ = [
    "Cohort",
    "GradientLogistic",
    "ID3Forest",
    "InputError",
    "MidpointClassifier",
    "Settings",
    "SplitPlan",
    "Study",
    "Threshold",
    "compare",
    "cross_validate",
    "load",
    "mlcps",
    "read_table",
    "refit",
    "train",
]

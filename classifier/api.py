"""The names that `import classifier` offers."""

from classifier.comparison.run import compare
from classifier.comparison.score import mlcps
from classifier.data.cohort import Cohort
from classifier.data.reading import read_table
from classifier.data.split import SplitPlan
from classifier.errors import InputError
from classifier.inference import (
    added_value,
    compare_markers,
    fewest_features,
    hazard_ratios,
    odds_ratios,
    single_markers,
)
from classifier.kinds import register
from classifier.kinds.base import ModelKind, Raw
from classifier.kinds.training import Settings
from classifier.models import (
    CoxEquation,
    GradientLogistic,
    ID3Forest,
    MidpointClassifier,
    RiskEquation,
)
from classifier.study.model import Threshold
from classifier.study.session import train
from classifier.study.study import Study, load
from classifier.study.validation import cross_validate
from classifier.study.winner import refit

__all__ = [
    "Cohort",
    "CoxEquation",
    "GradientLogistic",
    "ID3Forest",
    "InputError",
    "MidpointClassifier",
    "ModelKind",
    "Raw",
    "RiskEquation",
    "Settings",
    "SplitPlan",
    "Study",
    "Threshold",
    "added_value",
    "compare",
    "compare_markers",
    "cross_validate",
    "fewest_features",
    "hazard_ratios",
    "load",
    "mlcps",
    "odds_ratios",
    "read_table",
    "refit",
    "register",
    "single_markers",
    "train",
]

"""Compiling the kernels, or loading them from the cache, before the first user needs them.

Each function uses some kernels once, with the types that the pages will give them.
"""

import numpy as np
import pandas as pd

import classifier as c
from classifier.charts import training
from classifier.data.imputation import Imputer
from classifier.models import GradientLogistic, ID3Forest, RiskEquation
from classifier.models.descent import LARGE_TABLE
from classifier.ui import frame  # noqa: F401 (imports what the pages need)

VALUES = np.random.default_rng(0).random((LARGE_TABLE // 10 + 1, 10))
LABELS = np.arange(len(VALUES)) % 2
TABLE, DIAGNOSES = pd.DataFrame(VALUES[:40]).add_prefix("x"), LABELS[:40]


def train_page() -> None:
    history = GradientLogistic(epochs=1).fit(TABLE, DIAGNOSES).history_
    training.descent_curve(history, None, "cost").to_json()
    RiskEquation().fit(TABLE, DIAGNOSES).predict(TABLE)
    ID3Forest(2).fit(TABLE, DIAGNOSES).predict_risk(TABLE)


def other_pages() -> None:
    Imputer.fit(TABLE, DIAGNOSES).complete(TABLE, 0)
    RiskEquation().fit(TABLE, DIAGNOSES).score_errors(TABLE)
    c.single_markers(c.Cohort.from_table(TABLE.assign(diagnosis=DIAGNOSES), "diagnosis", 1, None))
    GradientLogistic(epochs=1).fit(VALUES, LABELS)

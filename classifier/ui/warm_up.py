"""Compiling the kernels, or loading them from the cache, before the first user needs them.

Each function uses some kernels once, with the types that the pages will give them.
"""

import numpy as np
import pandas as pd

import classifier as c
from classifier.charts import training
from classifier.comparison.pipeline import load_kernels
from classifier.data.imputation import Imputer
from classifier.data.survival import concordant_pairs
from classifier.models import GradientLogistic, ID3Forest, RiskEquation
from classifier.models.forest.binning import bin_columns, place_thresholds
from classifier.models.forest.trees import NODE, Trees
from classifier.ui import frame  # noqa: F401 (imports what the pages need)

TABLE = pd.DataFrame(np.random.default_rng(0).random((40, 10))).add_prefix("x")
DIAGNOSES = np.arange(40) % 2


def train_page() -> None:
    history = GradientLogistic(epochs=1).fit(TABLE, DIAGNOSES).history_
    training.descent_curve(history, None, "cost").to_json()
    RiskEquation().fit(TABLE, DIAGNOSES).predict(TABLE)
    # A fit would come to these only after waiting for `second_core`.
    no_trees = Trees._make(np.zeros(1, kind) for kind in (NODE, "u2", "u1", "i4", "u4", "i8"))
    place_thresholds(no_trees, TABLE.to_numpy(), bin_columns(TABLE.to_numpy(), {}, 1).bins)
    ID3Forest(2).fit(TABLE, DIAGNOSES).predict_risk(TABLE)


def other_pages() -> None:
    """In the order of the navigation, and then what only some tables need."""
    Imputer.fit(TABLE, DIAGNOSES).complete(TABLE, 0)
    GradientLogistic(epochs=1, leaps=True).fit(TABLE, DIAGNOSES)
    RiskEquation().fit(TABLE, DIAGNOSES).score_errors(TABLE)
    c.single_markers(c.Cohort.from_table(TABLE.assign(diagnosis=DIAGNOSES), "diagnosis", 1, None))
    load_kernels()
    ID3Forest(2).fit(TABLE, DIAGNOSES, sample_weight=TABLE["x0"])
    concordant_pairs(TABLE["x0"].to_numpy(), DIAGNOSES == 1, TABLE["x1"].to_numpy())

"""Compiling the kernels, or loading them from the cache, before the first user needs them."""

import numpy as np
import pandas as pd

from classifier.charts import training
from classifier.data.cohort import Cohort
from classifier.data.imputation import Imputer
from classifier.inference import single_markers
from classifier.models import GradientLogistic, ID3Forest, RiskEquation
from classifier.models.descent import LARGE_TABLE
from classifier.ui import frame  # noqa: F401 (imports what the pages need)


def warm_up() -> None:
    """Use each kernel once, in the order in which the pages do."""
    values, labels = (
        np.random.default_rng(0).random((LARGE_TABLE // 10 + 1, 10)),
        np.arange(LARGE_TABLE) % 2,
    )
    few = values[:40], labels[:40]
    training.descent_curve(GradientLogistic(epochs=1).fit(*few).history_, None, "cost").to_json()
    for layout in (np.asfortranarray, np.ascontiguousarray):
        ID3Forest(2).fit(layout(few[0]), few[1]).predict_risk(few[0])
        equation = RiskEquation().fit(layout(few[0]), few[1])
        for method in (equation.predict, equation.score_errors, equation.contributions):
            method(layout(few[0]))
    table = pd.DataFrame(few[0])
    Imputer.fit(table, few[1]).complete(table, 0)
    single_markers(Cohort.from_table(table.assign(diagnosis=few[1]), "diagnosis", 1, None))
    GradientLogistic(epochs=1).fit(values, labels[: len(values)])

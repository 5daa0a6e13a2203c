import numpy as np
import pandas as pd
import pytest

import classifier as c


@pytest.fixture(scope="session")
def ward():
    """High pressure and low iron mean cancer, and a shoe size means nothing."""
    random = np.random.default_rng(3)
    ill = random.random(400) < 0.3
    return pd.DataFrame(
        {
            "id": [f"P{number:03}" for number in range(400)],
            "shoe": random.normal(40, 3, 400).round(1),
            "iron": (random.normal(15, 3, 400) - 2.5 * ill).round(2),
            "pressure": (random.normal(120, 10, 400) + 17 * ill).round(1),
            "diagnosis": np.where(ill, "cancer", "healthy"),
        }
    )


@pytest.fixture(scope="session")
def ward_study(ward):
    cohort = c.Cohort.from_table(ward, label="diagnosis", positive="cancer", patient_id="id")
    settings = c.Settings(epochs=300, trees=30, scaling="standard")
    return c.train(cohort, c.SplitPlan(validation=0.1, test=0.3), settings)

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

import classifier as c

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def wdbc():
    """The example, read without the product's reader."""
    return pd.read_csv(ROOT / "classifier/data/wdbc.csv", dtype={"patient ID": str})


@pytest.fixture(scope="session")
def wdbc_xy(wdbc):
    return wdbc.iloc[:, 2:], (wdbc["diagnosis"] == "M").astype(int).to_numpy()


@pytest.fixture(scope="session")
def real_files():
    folder = os.environ.get("CLASSIFIER_TEST_DATA")
    if not folder:
        pytest.skip("CLASSIFIER_TEST_DATA does not name the folder of real clinical tables")
    return Path(folder)


@pytest.fixture
def clinic():
    """A small table with categories and missing cells, in which age and smoking matter."""
    random = np.random.default_rng(7)
    size = 240
    table = pd.DataFrame(
        {
            "id": [f"P{number:04}" for number in range(size)],
            "age": random.normal(60, 10, size).round(),
            "marker": random.lognormal(0, 1, size).round(2),
            "smoker": random.choice(["never", "former", "current"], size),
        }
    )
    score = (table["age"] - 60) / 4 + 3 * (table["smoker"] == "current") - 1
    table["diagnosis"] = np.where(random.logistic(size=size) < score, "cancer", "healthy")
    table.loc[::11, "marker"] = np.nan
    table.loc[::17, "smoker"] = np.nan
    return table


@pytest.fixture(scope="session")
def wdbc_study(wdbc):
    return c.train(c.Cohort.from_table(wdbc))


@pytest.fixture
def clinic_study(clinic):
    return c.train(c.Cohort.from_table(clinic), settings=c.Settings(epochs=500, trees=20))

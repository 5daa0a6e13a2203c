"""Six unlike tables with their studies, and new patients for each."""

from functools import cache

import numpy as np
import pandas as pd

import classifier as c
from tests.conftest import ROOT

QUICK = c.Settings(epochs=200, trees=15)


def diagnosed(table, score, random, names=("cancer", "healthy")):
    return table.assign(diagnosis=np.where(random.logistic(size=len(table)) < score, *names))


def clinic(random, size=500):
    """Categories, a yes or no, a skewed marker with zeros, a grade, and gaps."""
    table = pd.DataFrame(
        {
            "age": random.normal(60, 10, size).round(),
            "marker": (random.lognormal(0, 1.2, size) * (random.random(size) > 0.1)).round(2),
            "smoker": random.choice(["never", "former", "current"], size),
            "pain": random.choice(["yes", "no"], size),
            "family history": random.choice([0, 1], size, p=[0.8, 0.2]),
            "nodes": random.integers(0, 7, size),
        }
    )
    score = (
        (table["age"] - 60) / 9 + np.log1p(table["marker"]) + 1.5 * (table["smoker"] == "current")
    )
    score += (table["pain"] == "yes") + table["family history"] + table["nodes"] / 4 - 4
    gaps = random.random(table.shape) < 0.06
    return diagnosed(table.mask(gaps), score, random), {}


def curved(random, size=1500):
    """Effects that turn back, on scales that are tiny, negative and far from zero."""
    u, hump, wave, line = random.uniform(-1, 1, (4, size))
    table = pd.DataFrame(
        {
            "sodium": 140 + 12 * u,
            "trace": 2e-5 * (hump + 1),
            "excess": 9 * wave - 3,
            "count": 5e6 + 40 * line,
        }
    )
    return diagnosed(table, 4 * u**2 - 2.5 * hump**2 + np.sin(4 * wave) + line - 1, random), {}


def coded(random, size=900):
    """A rare disease, codes and zeros for not known, and a column of many categories."""
    table = pd.DataFrame(
        {
            "age": random.integers(20, 90, size),
            "glucose": random.normal(6, 1.2, size).round(1),
            "site": random.choice([f"site {n}" for n in range(22)], size, p=np.arange(1, 23) / 253),
            "grade": random.choice([1, 2, 3], size),
        }
    )
    score = table["age"] / 20 + table["glucose"] / 2 + table["grade"] / 2 - 10
    table = diagnosed(table, score + 1.5 * table["site"].str.endswith("1"), random, (1, 0))
    table.loc[::13, "age"], table.loc[::9, "glucose"] = 999, 0
    roles = {"missing_codes": {"age": [999]}, "zero_is_missing": ["glucose"]}
    return table, roles | {"categorical": ["site", "grade"], "positive": ["1"]}


def wide(random, size=70):
    """More terms than patients."""
    shared = random.normal(size=(size, 3))
    values = shared @ random.normal(size=(3, 60)) + random.normal(size=(size, 60))
    table = pd.DataFrame(values, columns=[f"gene {n}" for n in range(60)])
    return diagnosed(table, 2 * shared[:, 0], random), {}


def followed(random, size=700):
    """Relapses over time, with a third of the patients censored before the horizon."""
    table = clinic(random, size)[0].drop(columns="diagnosis")
    score = ((table["age"] - 60) / 14 + table["nodes"] / 4).fillna(0) + (table["pain"] == "yes")
    relapse, lost = random.exponential(25 * np.exp(-score)), random.uniform(0, 11, size)
    table["years"], table["diagnosis"] = np.minimum(relapse, lost), (relapse <= lost).astype(int)
    return table, {"positive": ["1"], "time": "years", "horizon": 5}


def example(random):
    return pd.read_csv(ROOT / "classifier/data/wdbc.csv").drop(columns="patient ID"), {}


TABLES = {each.__name__: each for each in (clinic, curved, coded, wide, followed, example)}


def train(table, **roles):
    return c.train(c.Cohort.from_table(table, label="diagnosis", **roles), settings=QUICK)


@cache
def study_of(name):
    table, roles = TABLES[name](np.random.default_rng(3))
    return train(table, **roles)


def patients(study, count=200, gaps=False, seed=0):
    """Columns mixed from different rows, with some numbers far outside the training range."""
    random, cohort, columns = np.random.default_rng(seed), study.cohort, {}
    for name in cohort.roles.features:
        known = cohort.features[name].take(study.split.learning).dropna().to_numpy()
        column = pd.Series(random.choice(cohort.table[name] if gaps else known, count))
        if name in study.design.profile.ranges and len(set(known)) > 10:
            column *= random.choice([1, 0.1, 7, -1], count, p=[0.94, 0.02, 0.02, 0.02])
        columns[name] = column
    table = pd.DataFrame(columns)
    if gaps:
        shares = random.choice([0, 0, 0.1, 0.6], (count, 1))
        table = table.mask(random.random(table.shape) < shares)
    return table

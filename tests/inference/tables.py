"""Generated tables with a known truth."""

import numpy as np
import pandas as pd

import classifier as c

FEATURES = ["age", "marker", "treated", "smoker"]
FORMULA = "ill ~ age + marker + treated + C(smoker, Treatment('never'))"
THEIR_NAMES = {
    "age": "age",
    "marker": "marker",
    "treated": "treated",
    "smoker: current": "C(smoker, Treatment('never'))[T.current]",
    "smoker: former": "C(smoker, Treatment('never'))[T.former]",
}


def patients(seed=0, size=300, visits=1):
    """Age, the marker and current smoking matter. A patient's rows share their luck."""
    random = np.random.default_rng(seed)
    age, own = random.normal(60, 10, size), random.normal(size=size)
    table = pd.DataFrame(
        {
            "id": [f"P{number}" for number in range(size)],
            "age": age,
            "marker": own + (age - 60) / 20,
            "treated": random.integers(0, 2, size),
            "smoker": random.choice(["never", "former", "current"], size),
            "noise": random.normal(size=size),
            "luck": random.logistic(size=size),
        }
    )
    table = table.loc[table.index.repeat(visits)].reset_index(drop=True)
    table["marker"] += random.normal(0, 0.3, len(table))
    score = (table["age"] - 60) / 20 + table["marker"] + (table["smoker"] == "current") - 0.8
    return table.assign(ill=(table.pop("luck") < score).astype(int))


def cohort_of(table, features=None, **choices):
    table = table.assign(ill=np.where(table["ill"], "cancer", "healthy"))
    features = features or [name for name in table if name not in ("id", "ill")]
    identity = "id" if "id" in table else None
    return c.Cohort.from_table(table, "ill", "cancer", identity, features=features, **choices)


def followed(seed=0, size=400, visits=1, horizon=3):
    """The same findings with proportional hazards, and about half censored before the horizon."""
    table, random = (
        patients(seed, size, visits).drop(columns="ill"),
        np.random.default_rng([seed, 1]),
    )
    score = (table["age"] - 60) / 20 + 0.5 * table["marker"] + (table["smoker"] == "current")
    luck, lost = (random.exponential(scale, size).repeat(visits) for scale in (8, horizon))
    ends = luck / np.exp(score)
    return table.assign(years=np.minimum(ends, lost), relapse=(ends <= lost).astype(int))


def followed_cohort(table, features=FEATURES, horizon=3):
    return c.Cohort.from_table(
        table, "relapse", 1, "id", features=features, time="years", horizon=horizon
    )


def noise(seed, rows, columns):
    values = np.random.default_rng(seed).normal(size=(rows, columns))
    table = pd.DataFrame(values, columns=[f"gene {number}" for number in range(columns)])
    return table.assign(ill=np.arange(rows) % 2)

"""How often the 95% intervals hold the truth, in a seeded simulation."""

import sys

import numpy as np
import pandas as pd
from scipy.special import logit

import classifier as c
from classifier.evaluation.measures import Outcomes, all_measures

# Patients, prevalence, how far apart the classes' scores lie, rows a patient, how alike those are.
SETTINGS = {
    "300": (300, 0.37, 1.5, 1, 0),
    "57": (57, 0.37, 1.5, 1, 0),
    "57, AUC 0.99": (57, 0.37, 3.3, 1, 0),
    "500, rare": (500, 0.06, 1.5, 1, 0),
    "150 x 4 alike": (150, 0.37, 1.5, 4, 0.99),
    "150 x 4 loose": (150, 0.37, 1.5, 4, 0.5),
}


def draw(random, size, prevalence, distance, rows, likeness):
    patients = np.repeat(np.arange(size), rows)
    diseased = (random.random(size) < prevalence)[patients]
    noise = likeness**0.5 * random.normal(size=size)[patients]
    noise += (1 - likeness) ** 0.5 * random.normal(size=len(patients))
    log_odds = (distance * (noise + distance * (diseased - 0.5)) + logit(prevalence))[np.newaxis]
    return Outcomes(diseased, patients, log_odds >= 0, log_odds, np.zeros(log_odds.shape, int))


def covered(estimates, truth):
    """An undefined measure claims nothing, so it is left out."""
    return {
        name: float(each.low <= truth[name] <= each.high)
        for name, each in estimates.items()
        if each.defined
    }


def held_out():
    random, columns = np.random.default_rng(0), {}
    for title, setting in SETTINGS.items():
        population = all_measures(draw(random, 1_000_000, *setting[1:3], 1, 0))
        truth = {name: each.value for name, each in population.items()}
        trials = [covered(all_measures(draw(random, *setting)), truth) for _ in range(2000)]
        columns[title] = pd.DataFrame(trials).mean()
    print((100 * pd.DataFrame(columns)).round(1).to_string())


def cross_validated():
    """The truth is how the models trained on all 200 patients do on 20,000 others."""
    random, trials = np.random.default_rng(0), []
    for _ in range(300):
        table = pd.DataFrame(random.normal(size=(20_200, 6))).add_prefix("x")
        table["diagnosis"] = (
            table.iloc[:, :3].sum(axis=1) + random.logistic(size=len(table)) > 0.7
        ) * 1
        truth = c.train(c.Cohort.from_table(table), c.SplitPlan(first_rows=200)).on_test_rows.scores
        result = c.cross_validate(c.Cohort.from_table(table[:200]), 2, 10)
        trials.append(
            pd.DataFrame(
                {name: covered(result.estimates[name], truth.loc[name]) for name in result.models}
            )
        )
    print((100 * pd.concat(trials).groupby(level=0, sort=False).mean()).round(1).to_string())


if __name__ == "__main__":
    for part in sys.argv[1:] or ["held_out", "cross_validated"]:
        globals()[part]()

"""How often the 95% intervals hold the truth, in a seeded simulation.

`python -m benchmarks.coverage held_out` is for test rows. `cross_validated` and `selected`, which
is for the fewest features, take some minutes.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit, logit

import classifier as c
from classifier.data.split import make_split
from classifier.evaluation.measures import all_measures
from classifier.evaluation.outcomes import Outcomes

# Patients, prevalence, how far apart the classes' scores lie, rows a patient, how alike those are.
SETTINGS = {
    "300": (300, 0.37, 1.5, 1, 0),
    "57": (57, 0.37, 1.5, 1, 0),
    "57, AUC 0.99": (57, 0.37, 3.3, 1, 0),
    "500, rare": (500, 0.06, 1.5, 1, 0),
    "150 x 4 alike": (150, 0.37, 1.5, 4, 0.99),
    "150 x 4 loose": (150, 0.37, 1.5, 4, 0.5),
}

# Patients, features, the weight of each of the first three, and the intercept.
TABLES = {
    "60, noise": (60, 5, 0, 0),
    "60": (60, 5, 1, -0.5),
    "100 x 30": (100, 30, 1, -0.5),
    "200, weak": (200, 6, 0.4, -0.5),
    "200, strong": (200, 6, 2, -0.7),
    "400, rare": (400, 6, 0.8, -3.7),
    "1000, noise": (1000, 6, 0, -0.8),
    "1000": (1000, 6, 1, -0.7),
}
WIDE = {"90 x 1000": (90, 1000, 2, 0), "150 x 300": (150, 300, 1, -0.5)}
FOR_SELECTING = ("100 x 30", "200, strong", *WIDE)
LIGHT = c.Settings(learning_rate=1, epochs=100, scaling="standard", trees=40, max_features="sqrt")
OTHERS = 20


def draw(random, size, prevalence, distance, rows, likeness):
    patients = np.repeat(np.arange(size), rows)
    diseased = (random.random(size) < prevalence)[patients]
    noise = likeness**0.5 * random.normal(size=size)[patients]
    noise += (1 - likeness) ** 0.5 * random.normal(size=len(patients))
    log_odds = (distance * (noise + distance * (diseased - 0.5)) + logit(prevalence))[np.newaxis]
    return Outcomes(diseased, patients, log_odds >= 0, log_odds, np.zeros(log_odds.shape, int))


def covered(estimates, truth):
    """A measure without an interval claims nothing, so it is left out."""
    return {
        name: float(each.low <= truth[name] <= each.high)
        for name, each in estimates.items()
        if each.defined and each.low <= each.high and not np.isnan(truth[name])
    }


def held_out():
    random, columns = np.random.default_rng(0), {}
    for title, setting in SETTINGS.items():
        population = all_measures(draw(random, 1_000_000, *setting[1:3], 1, 0))
        truth = {name: each.value for name, each in population.items()}
        trials = [covered(all_measures(draw(random, *setting)), truth) for _ in range(2000)]
        columns[title] = pd.DataFrame(trials).mean()
    print((100 * pd.DataFrame(columns)).round(1).to_string())


def trial(title, seed, repeats=None, folds=None, selects=False):
    """A cross-validation, and how the models fitted to all of its patients do on many others."""
    tables = TABLES | WIDE
    size, width, weight, intercept = tables[title]
    random = np.random.default_rng([seed, list(tables).index(title)])
    values = random.normal(size=(size + max(4000, OTHERS * size), width))
    risks = expit(weight * values[:, :3].sum(axis=1) + intercept)
    table = pd.DataFrame(values).add_prefix("x")
    table["diagnosis"] = (random.random(len(risks)) < risks) * 1
    cohort = c.Cohort.from_table(table[:size], "diagnosis")
    if selects:
        fewest = c.fewest_features(cohort, make_split(cohort, c.SplitPlan()).learning)
        if not fewest.is_smaller:  # so the page offers none
            return None, {}
        cohort = cohort.narrowed(fewest.features, by_fewest=True)
    study = c.train(cohort, settings=LIGHT).refitted_on_everyone(lambda _: None)
    verdicts = study.predict(table[size:][list(cohort.roles.features)])
    verdicts["recommended"] = verdicts[study.recommended]
    ill, nothing = table["diagnosis"][size:].to_numpy() == 1, np.zeros((1, len(table) - size), int)
    truths = {
        name: all_measures(
            Outcomes(
                ill, np.arange(len(ill)), each.called[np.newaxis] == 1, each.log_odds.T, nothing
            )
        )
        for name, each in verdicts.items()
    }
    truths = {name: {key: e.value for key, e in each.items()} for name, each in truths.items()}
    return c.cross_validate(cohort, repeats, folds, LIGHT), truths


def cross_validated(titles=TABLES, trials=40, **options):
    found = {}
    for title in titles:
        for seed in range(trials):
            result, truths = trial(title, seed, **options)
            for name, truth in truths.items():
                found[title, name, seed] = covered(result.estimates[name], truth)
    table = 100 * pd.DataFrame(found).T
    for level in (0, 1):
        print(table.groupby(level=level, sort=False).mean().T.round(1).to_string(), end="\n\n")


def selected():
    cross_validated(FOR_SELECTING, repeats=2, folds=5, selects=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["held_out", "cross_validated", "selected"]:
        globals()[part]()

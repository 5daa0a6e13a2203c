"""Ratios and single markers beside their peers, and the tests' error rates.

`python -m benchmarks.inference speed`, or `errors`, `flukes` or `hazards` with `[simulations]`.
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from lifelines import CoxPHFitter
from scipy.stats import mannwhitneyu
from sklearn.metrics import roc_curve
from statsmodels.imputation.mice import MICE, MICEData

from benchmarks.measure import race, show
from classifier import Cohort
from classifier.inference import (
    added_value,
    fewest_features,
    fit_hazard_ratios,
    hazard_ratios,
    odds_ratios,
    single_markers,
)
from classifier.study.predictor_choices import PredictorChoices
from classifier.views import odds


def measurements(rows, columns, gaps=0.0):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, columns)) + 0.5 * random.normal(size=(rows, 1))
    ill = random.logistic(size=rows) < values[:, :3].sum(axis=1)
    values[random.random(values.shape) < gaps] = np.nan
    table = pd.DataFrame(values, columns=[f"x{number}" for number in range(columns)])
    return Cohort.from_table(table.assign(ill=ill.astype(int)), "ill", 1, None)


def their_ratios(cohort):
    features = cohort.features
    for names in [list(features), *([name] for name in features)]:
        sm.Logit(cohort.labels, sm.add_constant(features[names])).fit(disp=0).conf_int()


def their_imputation(cohort):
    data = MICEData(cohort.features.assign(ill=cohort.labels))
    formula = "ill ~ " + " + ".join(cohort.features)
    MICE(formula, sm.Logit, data, n_skip=0, fit_kwds={"disp": 0}).fit(5, 20)


def their_markers(cohort):
    """Less than ours: no interval, and no cross-validation."""
    values, ill = cohort.features.to_numpy(), cohort.labels == 1
    mannwhitneyu(values[ill], values[~ill])
    for column in values.T:
        roc_curve(ill, column)


def speed():
    for ours, name, theirs, shape in [
        (odds_ratios, "statsmodels", their_ratios, (300, 10)),
        (odds_ratios, "statsmodels", their_ratios, (100_000, 30)),
        (odds_ratios, "statsmodels", their_imputation, (500, 8, 0.1)),
        (single_markers, "scikit-learn", their_markers, (100, 5000)),
    ]:
        cohort = measurements(*shape)
        times = race(1, ours=partial(ours, cohort), **{name: partial(theirs, cohort)})
        show(f"{ours.__name__} {shape}", times)
    adding = partial(added_value, base=[f"x{number}" for number in range(1, 30)], new=["x0"])
    for shape, works in {
        (100_000, 30): [single_markers, adding, fewest_features],
        (100_000, 30, 0.05): [odds_ratios, adding],
        (100, 20_000): [odds_ratios, single_markers, fewest_features],
    }.items():
        cohort = measurements(*shape)
        for work in works:
            start = time.process_time()
            work(cohort)
            name = getattr(work, "func", work).__name__
            print(f"{name} {shape}: {time.process_time() - start:.2f} s of CPU", flush=True)


def simulated(random, visits, gaps):
    """200 patients. `usual` has a log odds ratio of 1; `noise` follows it, and adds nothing."""
    usual, own, luck = (
        np.repeat(draw(size=200), visits)
        for draw in (random.normal, random.normal, random.logistic)
    )
    ill = luck < usual - 0.5
    noise = 0.6 * usual + own + 0.3 * random.normal(size=len(ill))
    site = np.repeat(random.choice(["a", "b", "c"], 200), visits)
    table = pd.DataFrame({"usual": usual, "noise": noise, "site": site})
    if gaps:  # more often in the diseased, so that the imputation needs the outcome
        table = table.mask(random.random(table.shape) < np.where(ill, 0.3, 0.1)[:, None])
    table = table.assign(
        age=random.normal(size=len(ill)), id=np.repeat(np.arange(200), visits), ill=ill.astype(int)
    )
    return Cohort.from_table(table, "ill", 1, "id", features=["usual", "noise", "site", "age"])


def error_rates(visits, gaps, simulations):
    random, outcomes = np.random.default_rng([visits, gaps]), []
    for seed in range(simulations):
        cohort = simulated(random, visits, gaps)
        added = added_value(cohort, ["usual", "site", "age"], ["noise"], seed=seed)
        usual = odds_ratios(cohort, seed=seed).loc["usual"]
        outcomes.append(
            {
                "noise adds value": added.p < 0.05,
                "its AUC gain is above 0": added.auc_difference.low > 0,
                "its net benefit is above 0": added.net_benefit_difference.low > 0,
                "the odds ratio is covered": usual["low"] < np.e < usual["high"],
            }
        )
    show_rates(visits, gaps, outcomes)


def show_rates(visits, gaps, outcomes):
    rates = "; ".join(f"{name} {rate:.1%}" for name, rate in pd.DataFrame(outcomes).mean().items())
    print(f"{visits} rows a patient, {'with' if gaps else 'no'} gaps: {rates}", flush=True)


def errors(simulations="400"):
    for visits, gaps in [(1, False), (1, True), (3, False), (3, True)]:
        error_rates(visits, gaps, int(simulations))


def flukes(simulations="100"):
    """How often the page finds something in a table of pure noise."""
    for rows, columns in [(100, 10), (100, 30), (80, 1500)]:
        random, outcomes = np.random.default_rng([rows, columns]), []
        for _ in range(int(simulations)):
            table = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
            cohort = Cohort.from_table(table.assign(ill=np.arange(rows) % 2), "ill", 1, None)
            rates = odds.find(cohort, PredictorChoices(), 0).evidence["fdr"]
            outcomes.append([rates.min() < odds.LEVEL, fewest_features(cohort).is_smaller])
        linked, offered = np.mean(outcomes, axis=0)
        print(f"{rows} × {columns}: linked {linked:.0%}; selection {offered:.0%}", flush=True)


def followed(random, size, visits=1, gaps=False):
    """`usual` has a log hazard ratio of 0.7. Half are censored before the horizon of 3."""
    usual, own = random.normal(size=(2, size))
    ends, lost = random.exponential(6, size) / np.exp(0.7 * usual), random.exponential(3, size)
    columns = {"usual": usual, "noise": 0.6 * usual + own, "site": random.choice([*"abc"], size)}
    columns |= {"years": np.minimum(ends, lost), "relapse": (ends <= lost).astype(int)}
    table = pd.DataFrame(columns).loc[np.arange(size).repeat(visits)].reset_index(names="id")
    table["age"], features = random.normal(size=len(table)), ["usual", "noise", "site", "age"]
    for name in features[:3] if gaps else []:
        table[name] = table[name].mask(random.random(len(table)) < 0.1 + 0.2 * table["relapse"])
    return Cohort.from_table(table, "relapse", 1, "id", features=features, time="years", horizon=3)


def their_hazards(cohort):
    terms, follow_up = pd.get_dummies(cohort.features, drop_first=True), cohort.follow_up
    outcome = {"time": follow_up.times.clip(max=follow_up.horizon), "event": cohort.labels}
    for table in [terms, *(terms.filter(like=name) for name in cohort.features)]:
        CoxPHFitter().fit(table.assign(**outcome), "time", "event")


def hazards(simulations="200"):
    """With follow-up: speed beside lifelines, and error rates in tables of 300 patients."""
    for size in (3000, 30_000):
        cohort = followed(np.random.default_rng(0), size)
        works = {"ours": hazard_ratios, "lifelines": their_hazards}
        times = race(1, **{name: partial(work, cohort) for name, work in works.items()})
        show(f"hazard_ratios {size}", times)
    for visits, gaps in [(1, False), (3, False), (1, True)]:
        random, outcomes = np.random.default_rng([visits, gaps]), []
        for seed in range(int(simulations)):
            cohort = followed(random, 300, visits, gaps)
            ratios = fit_hazard_ratios(cohort, seed=seed)
            usual = ratios.table.loc["usual"]
            added = added_value(cohort, ["usual", "site", "age"], ["noise"], seed=seed)
            outcomes.append(
                {
                    "noise adds value": added.p < 0.05,
                    "the hazard ratio is covered": usual["low"] < np.exp(0.7) < usual["high"],
                    "hazards seem not proportional": ratios.proportionality["holm_p"].min() < 0.05,
                    "a useless marker is linked": single_markers(cohort, "age")["p"]["age"] < 0.05,
                }
            )
        show_rates(visits, gaps, outcomes)


if __name__ == "__main__":
    commands = {"speed": speed, "errors": errors, "flukes": flukes, "hazards": hazards}
    commands[sys.argv[1]](*sys.argv[2:])

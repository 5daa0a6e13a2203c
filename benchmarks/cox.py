"""The Cox equation's speed against lifelines, and every model's risk under censoring.

python -m benchmarks.cox [speed] [risks] [validation]

`validation` reads prognosis/rotterdam.csv and gbsg.csv in the folder that CLASSIFIER_CORPUS names.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter, KaplanMeierFitter
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from benchmarks.measure import race, show
from classifier.evaluation.recalibration import fit_platt
from classifier.models import CoxEquation, GradientLogistic, ID3Forest, MidpointClassifier

SHAPES = {
    "lines": lambda X: X[:, :4] @ [0.7, -0.5, 0.3, 0.2],
    "curves": lambda X: np.tanh(1.5 * X[:, 0]) + 0.3 * (X[:, 1] ** 2 - 1),
    "strong": lambda X: X[:, :3] @ [1.5, -1.0, 0.5],
    "noise": lambda X: 0 * X[:, 0],
}


def cohort(rows, columns=8, shape="lines", seed=0):
    """About half are censored before time 1. Last come the true risks by then."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    rates = np.exp(SHAPES[shape](X) - 0.5)
    onsets, losses = random.exponential(1 / rates), random.exponential(1.0, rows)
    return X, np.minimum(onsets, losses), onsets <= losses, -np.expm1(-rates)


def weighted_outcome(times, events, horizon):
    y, followed = events & (times <= horizon), KaplanMeierFitter().fit(times, ~events)
    return y, (y | (times > horizon)) / followed.predict(np.minimum(times - 1e-9, horizon)).values


def speed():
    """lifelines fits one line a column, where ours fits three terms and tunes its penalties."""
    for rows, columns in [(3000, 8), (3000, 30), (100_000, 8), (100_000, 30)]:
        X, times, events, _ = cohort(rows, columns)
        for name, ends in {
            "exact times": times,
            "days of 5 years": np.ceil(times * 1826) / 1826,
        }.items():
            table = pd.DataFrame(X).assign(time=np.minimum(ends, 1), event=events & (ends <= 1))
            found = race(
                1.0,
                ours=lambda X=X, t=table: CoxEquation(1).fit(X, t["time"], t["event"]),
                lifelines=lambda t=table: CoxPHFitter().fit(t, "time", "event"),
            )
            show(f"{rows:,} x {columns}, {name}", found)


def risks():
    for shape in SHAPES:
        new, _, _, truth = cohort(1000, shape=shape, seed=10_000)
        for rows in (200, 1000, 3000):
            covered, excess = [], []
            for seed in range(60):
                model = CoxEquation(1).fit(*cohort(rows, shape=shape, seed=seed)[:3])
                scores, margins = model.decision_function(new), 1.96 * model.score_errors(new)
                low, risk, high = (model.risk_of(scores + side * margins) for side in (-1, 0, 1))
                covered.append((low <= truth) & (truth <= high))
                excess.append(risk - truth)
            print(
                f"{shape}, {rows}: covers {np.mean(covered):.1%}, mean risk {np.mean(excess):+.3f}"
            )
    errors = pd.DataFrame([weighted_errors(seed) for seed in range(20)])
    print(
        "Mean risk less the truth, on 1,000 rows:", errors.agg(["mean", "std"]).T.round(3), sep="\n"
    )


def weighted_errors(seed):
    """The forest is recalibrated out of bag, and the others on their training rows."""
    X, times, events, _ = cohort(1000, seed=seed)
    new, _, _, truth = cohort(2000, seed=10_000 + seed)
    y, weights = weighted_outcome(times, events, 1)
    vote, descent, forest = (
        model().fit(X, y, sample_weight=weights)
        for model in (MidpointClassifier, GradientLogistic, ID3Forest)
    )
    scores = {
        "midpoint": (vote.predict_proba(X)[:, 1], vote.predict_proba(new)[:, 1]),
        "descent": (descent.decision_function(X), descent.decision_function(new)),
        "forest": (logit(forest.oob_risks_[:, 1]), logit(forest.predict_risk(new)[:, 1])),
    }
    means = {"forest, not recalibrated": forest.predict_risk(new)[:, 1].mean()}
    for name, (known, fresh) in scores.items():
        intercept, slope = fit_platt(known, y, weights * ~np.isnan(known))
        means[name] = expit(intercept + slope * fresh).mean()
    return pd.Series(means) - truth.mean()


def validation():
    folder = Path(os.environ["CLASSIFIER_CORPUS"]) / "prognosis"
    rotterdam, gbsg = (pd.read_csv(folder / f"{name}.csv") for name in ("rotterdam", "gbsg"))
    features = rotterdam.columns.drop(["patient_id", "years", "relapse_or_death"])
    y, weights = weighted_outcome(gbsg.years.values, gbsg.relapse_or_death.values == 1, 5)

    def measures(table):
        model = CoxEquation(5).fit(table[features], table.years, table.relapse_or_death)
        risk = model.predict_proba(gbsg[features])[:, 1]
        return {
            "AUC": roc_auc_score(y, risk, sample_weight=weights),
            "Brier": np.average((y - risk) ** 2, weights=weights),
            "observed / expected": np.average(y, weights=weights) / risk.mean(),
        }

    parts = pd.DataFrame(measures(rotterdam.sample(frac=0.8, random_state=s)) for s in range(50))
    found = parts.agg(["mean", "min", "max"]).add_prefix("a random 80%: ", axis=0)
    found.loc["all of Rotterdam"] = measures(rotterdam)
    print(found.round(4))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "risks", "validation"]:
        {"speed": speed, "risks": risks, "validation": validation}[part]()

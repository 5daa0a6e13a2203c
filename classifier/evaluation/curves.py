"""The points of the evaluation charts: summaries on fixed grids, never single patients."""

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve, roc_curve

from classifier.data.arrays import Floats
from classifier.evaluation.measures import Outcomes, share

GRID = np.linspace(0, 1, 201)
THRESHOLDS = np.arange(1, 100) / 100


def roc(outcomes: Outcomes) -> pd.DataFrame:
    """Sensitivity at each rate of false alarms."""
    alarms, found, _ = roc_curve(*_pooled(outcomes))
    sensitivity = np.interp(GRID + 1e-12, alarms, found)
    return pd.DataFrame({"false_alarms": [0, *GRID], "sensitivity": [0, *sensitivity]})


def precision_recall(outcomes: Outcomes) -> pd.DataFrame:
    """PPV at the strictest threshold that reaches each sensitivity."""
    ppv, found, _ = precision_recall_curve(*_pooled(outcomes))
    reached = np.searchsorted(found[::-1], GRID[1:] - 1e-12)
    return pd.DataFrame({"sensitivity": GRID[1:], "ppv": ppv[::-1][reached]})


def calibration(outcomes: Outcomes) -> pd.DataFrame:
    """Predicted against observed risk, in bands that each hold at least ten rows."""
    risks, n_rows = outcomes.risks, len(outcomes.diseased)
    edges = np.linspace(0, 1, 11 if n_rows >= 300 else 6)[1:-1]
    bands = np.digitize(risks, edges)
    sizes = np.bincount(bands.ravel(), minlength=len(edges) + 1) / len(risks)
    points, first = [], 0
    for last in range(len(sizes)):
        enough = sizes[first : last + 1].sum() >= 10 and sizes[last + 1 :].sum() >= 10
        if enough or last == len(sizes) - 1:
            inside = (bands >= first) & (bands <= last)
            weights = inside.mean(axis=0)
            observed = share(weights * outcomes.diseased, weights, outcomes.patients, "")
            points.append([risks[inside].mean(), observed.value, observed.low, observed.high])
            first = last + 1
    return pd.DataFrame(points, columns=["predicted", "observed", "low", "high"])


def risk_by_outcome(outcomes: Outcomes) -> pd.DataFrame:
    """The share of each group in each tenth of risk, indexed by the tenth's middle."""
    edges = np.linspace(0, 1, 11)
    groups = {"healthy": ~outcomes.diseased, "diseased": outcomes.diseased}
    shares = {
        name: np.histogram(outcomes.risks[:, rows], edges)[0] / max(outcomes.risks[:, rows].size, 1)
        for name, rows in groups.items()
    }
    return pd.DataFrame(shares, edges[:-1] + 0.05)


def net_benefit(outcomes: Outcomes) -> pd.DataFrame:
    """Net benefit by threshold, of acting on the model's risk and of treating everyone."""
    odds, prevalence = THRESHOLDS / (1 - THRESHOLDS), outcomes.diseased.mean()

    def treated(risks: Floats) -> Floats:
        return (
            risks.size - np.sort(risks, axis=None).searchsorted(THRESHOLDS)
        ) / outcomes.risks.size

    found, alarmed = (
        treated(outcomes.risks[:, rows]) for rows in (outcomes.diseased, ~outcomes.diseased)
    )
    benefits = {"model": found - alarmed * odds, "everyone": prevalence - (1 - prevalence) * odds}
    return pd.DataFrame(benefits, THRESHOLDS)


def _pooled(outcomes: Outcomes) -> tuple[Floats, Floats]:
    return np.tile(outcomes.diseased, len(outcomes.log_odds)), outcomes.log_odds.ravel()

"""The points of the evaluation charts: summaries on fixed grids, never single patients."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import precision_recall_curve, roc_curve

from classifier.data.arrays import Floats, Mask
from classifier.evaluation.intervals import wilson
from classifier.evaluation.outcomes import Outcomes

GRID = np.linspace(0, 1, 201)
THRESHOLDS = np.arange(1, 100) / 100
_STEPS, _FEWEST_ROWS = 60, 10


def roc(outcomes: Outcomes) -> pd.DataFrame:
    """Sensitivity at each rate of false alarms."""
    diseased, scores, weights = _pooled(outcomes)
    alarms, found, _ = roc_curve(diseased, scores, sample_weight=weights)
    sensitivity = np.interp(GRID + 1e-12, alarms, found)
    return pd.DataFrame({"false_alarms": [0, *GRID], "sensitivity": [0, *sensitivity]})


def precision_recall(outcomes: Outcomes) -> pd.DataFrame:
    """PPV at the strictest threshold that reaches each sensitivity."""
    diseased, scores, weights = _pooled(outcomes)
    ppv, found, _ = precision_recall_curve(diseased, scores, sample_weight=weights)
    reached = np.searchsorted(found[::-1], GRID[1:] - 1e-12)
    return pd.DataFrame({"sensitivity": GRID[1:], "ppv": ppv[::-1][reached]})


def calibration(outcomes: Outcomes) -> pd.DataFrame:
    """A smooth curve of the observed against the predicted risk, with its 95% band.

    Each point is a Gaussian-weighted mean of both, so right risks lie on the diagonal however wide
    the weights are. `share` is that of the rows nearest to it. A point needs ten rows' weight.
    """
    diseased, scores, weights = _pooled(outcomes)
    risks = expit(scores)
    places = np.arcsin(np.sqrt(risks))  # on which a share is equally precise everywhere
    steps = np.rint((places - places.min()) / (np.ptp(places) or 1) * _STEPS).astype(np.intp)
    rows, predicted, observed = (
        np.bincount(steps, each * weights, _STEPS + 1) / len(outcomes.risks)
        for each in (1, risks, diseased)
    )
    width = max(1.3 * steps.std() * rows.sum() ** -0.2, _STEPS / 20)
    near = np.exp(-0.5 * (np.subtract.outer(*[np.arange(_STEPS + 1)] * 2) / width) ** 2)
    kept = near @ rows >= min(_FEWEST_ROWS, (near @ rows).max())
    near, totals = near[kept], near[kept] @ rows
    worth = outcomes.size(np.ones(len(outcomes.diseased))) / rows.sum()
    worth *= outcomes.efficiency(outcomes.diseased - outcomes.risks)
    sizes = totals**2 / (near**2 @ rows) * worth
    bands = map(wilson, (near @ observed / totals).clip(0, 1), sizes)
    curve = pd.DataFrame(
        [(each.value, each.low, each.high) for each in bands], columns=["observed", "low", "high"]
    )
    curve.insert(0, "predicted", near @ predicted / totals)
    return curve.assign(share=np.bincount(near.argmax(axis=0), rows, len(near)) / rows.sum())


def risk_by_outcome(outcomes: Outcomes) -> pd.DataFrame:
    """The share of each group in each tenth of risk, indexed by the tenth's middle."""
    edges = np.linspace(0, 1, 11)
    diseased, scores, weights = _pooled(outcomes)
    shares = {
        name: np.histogram(expit(scores[rows]), edges, weights=weights[rows])[0]
        / max(weights[rows].sum(), 1)
        for name, rows in {"healthy": ~diseased, "diseased": diseased}.items()
    }
    return pd.DataFrame(shares, edges[:-1] + 0.05)


def net_benefit(outcomes: Outcomes) -> pd.DataFrame:
    """Net benefit by threshold, of acting on the model's risk and of treating everyone."""
    odds, prevalence = THRESHOLDS / (1 - THRESHOLDS), outcomes.prevalence
    diseased, scores, weights = _pooled(outcomes)
    reached = THRESHOLDS.searchsorted(expit(scores), "right")

    def treated(rows: Mask) -> Floats:
        by_step = np.bincount(reached[rows], weights[rows], len(THRESHOLDS) + 1)
        return by_step[::-1].cumsum()[::-1][1:] / weights.sum()

    found, alarmed = treated(diseased), treated(~diseased)
    benefits = {"model": found - alarmed * odds, "everyone": prevalence - (1 - prevalence) * odds}
    return pd.DataFrame(benefits, THRESHOLDS)


def net_benefit_of_diagnoses(outcomes: Outcomes) -> Floats:
    """The same of a yes/no test, whose answers do not change with the threshold."""
    found, alarmed = (
        outcomes.mean(outcomes.flagged & rows) for rows in (outcomes.diseased, outcomes.healthy)
    )
    return found - alarmed * THRESHOLDS / (1 - THRESHOLDS)


def _pooled(outcomes: Outcomes) -> tuple[Mask, Floats, Floats]:
    """The classes, log odds and weights of all repeats, without the censored."""
    known, repeats = outcomes.weights > 0, len(outcomes.log_odds)
    diseased = np.tile(outcomes.diseased[known], repeats)
    weights = np.tile(outcomes.weights[known], repeats)
    return diseased, outcomes.log_odds[:, known].ravel(), weights

"""The measures that only a table with follow-up has, and its groups by risk."""

from itertools import pairwise
from math import exp, sqrt

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from classifier.data.follow_up import FollowUp
from classifier.data.survival import concordant_pairs
from classifier.evaluation.intervals import Estimate, Z, patient_error
from classifier.evaluation.outcomes import Outcomes
from classifier.evaluation.ranking import auc_interval
from classifier.phrases import counted

_GROUPS = {1: ["All"], 2: ["Lower", "Higher"], 3: ["Low", "Middle", "High"]}


def harrells_c(outcomes: Outcomes, follow_up: FollowUp) -> Estimate:
    """Of the events up to the horizon. Patients are paired within their fold, as for the AUC."""
    events = outcomes.diseased
    agreeing, pairs = counts = np.zeros((2, len(events)))
    for scores, folds in zip(outcomes.log_odds, outcomes.folds, strict=True):
        for fold in np.unique(folds):
            rows = folds == fold
            counts[:, rows] += concordant_pairs(follow_up.times[rows], events[rows], scores[rows])
    if not pairs.any():
        return Estimate(basis="no event came while another patient was still followed")
    value, basis = float(agreeing.sum() / pairs.sum()), counted(int(events.sum()), "event")
    error = patient_error((agreeing - value * pairs) / (pairs.sum() / 2), outcomes.patients)
    if error < 1e-12:  # Every pair went the same way, which does not make the figure sure.
        sizes = outcomes.independent(events), max(outcomes.independent(~events), 1)
        return Estimate(value, *auc_interval(value, *sizes, outcomes.widening), basis)
    reach = Z * error * sqrt(outcomes.widening * outcomes.selection) / (value * (1 - value))
    low, high = expit(logit(value) + np.array([-reach, reach])).tolist()
    return Estimate(value, low, high, basis)


def observed_over_expected(outcomes: Outcomes) -> Estimate:
    """The Kaplan-Meier risk by the horizon, over the mean predicted risk of all patients."""
    risks, observed = outcomes.risks.mean(axis=0), outcomes.prevalence
    expected = float(risks.mean())
    basis = f"{observed:.1%} observed, {expected:.1%} expected"
    if not (observed and expected):
        return Estimate(basis=basis)
    parts = outcomes.influences(outcomes.diseased / observed - 1)[0] - (risks / expected - 1)
    error = patient_error(parts / len(risks), outcomes.patients)
    spread = exp(Z * error * sqrt(outcomes.level_widening))
    value = observed / expected
    return Estimate(value, value / spread, value * spread, basis)


def risk_groups(outcomes: Outcomes) -> pd.Series:
    """Each row's third of the risks, by name. Rows of equal risk stay together."""
    risks = outcomes.risks.mean(axis=0)
    edges = np.unique(np.quantile(risks, [1 / 3, 2 / 3], method="lower"))
    edges = edges[edges < risks.max()]
    ends = pairwise(f"{100 * end:.3g}%" for end in (risks.min(), *edges, risks.max()))
    names = [
        f"{name}: {low} to {high}"
        for name, (low, high) in zip(_GROUPS[len(edges) + 1], ends, strict=True)
    ]
    return pd.Series(pd.Categorical.from_codes(np.searchsorted(edges, risks), pd.Index(names)))

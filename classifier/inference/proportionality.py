"""Whether hazard ratios stay the same through follow-up: Grambsch and Therneau's score test."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy.special import chdtrc
from scipy.stats import rankdata

from classifier.data.arrays import Floats
from classifier.inference.cox import Cox
from classifier.inference.regression import Regression
from classifier.inference.sample import sum_by_patient
from classifier.inference.wording import LEVEL, p_text
from classifier.phrases import counted, listed, quoted

FEW_EVENTS = 100
MOST_NAMED = 4
METHOD = (
    "Proportional hazards were checked for each feature by the score test of its scaled "
    "Schoenfeld residuals against the rank of time (Grambsch and Therneau), with Holm's "
    "correction for the number of features."
)


def check_proportionality(regressions: Iterable[Regression]) -> pd.DataFrame:
    """A row a feature: `chi_squared`, `freedom`, `p`, `holm_p`, and the `trend` of its ratio.

    That "rises" or "falls" with time, or for three or more categories "changes".
    """
    rows = [row for regression in regressions for row in _tests(regression)]
    columns = ["feature", "chi_squared", "freedom", "p", "trend"]
    table = pd.DataFrame(rows, columns=columns).set_index("feature")
    ranked = table["p"].sort_values()
    table.insert(3, "holm_p", (ranked * np.arange(len(ranked), 0, -1)).cummax().clip(upper=1))
    return table


def _tests(regression: Regression) -> Iterator[tuple[str, float, int, float, str]]:
    family = regression.family
    if not isinstance(family, Cox) or len(np.unique(family.sets.event_times)) < 2:
        return
    tables = range(len(regression.fits))
    drifts, variances, alike = map(
        np.array, zip(*(_drift(regression, family, table) for table in tables), strict=True)
    )
    drift, variance = drifts.mean(axis=0), variances.mean(axis=0)
    if len(tables) > 1:
        variance += (1 + 1 / len(tables)) * np.cov(drifts.T)
    features = [term.feature for term in regression.terms]
    for name in dict.fromkeys(features):
        own = [place for place, each in enumerate(features) if each == name]
        statistic = drift[own] @ np.linalg.solve(variance[np.ix_(own, own)], drift[own])
        statistic /= max(alike[:, own].mean(), 1)
        trend = "changes" if len(own) > 1 else "rises" if drift[own[0]] > 0 else "falls"
        yield name, float(statistic), len(own), float(chdtrc(len(own), statistic)), trend


def _drift(regression: Regression, family: Cox, table: int) -> tuple[Floats, Floats, Floats]:
    """How the weights move with time, the covariance of that, and the design effects."""
    fit, terms, sets = regression.fits[table], regression.encoded(table), family.sets
    lateness = rankdata(sets.event_times)
    lateness = (lateness - lateness.mean()) / lateness.std()
    residuals = sets.at(fit.weights @ terms).schoenfeld_residuals(terms.T)
    parts = fit.covariance @ residuals.T * lateness
    totals = sum_by_patient(parts, regression.sample.patients[sets.event_rows])
    alike = (totals**2).sum(axis=1) / (parts**2).sum(axis=1).clip(min=1e-300)
    return parts.sum(axis=1), fit.covariance, alike


def violations(checks: pd.DataFrame) -> pd.DataFrame:
    """The features whose ratio clearly changes, the clearest first."""
    return checks[checks["holm_p"] < LEVEL].sort_values("p")


def verdict(checks: pd.DataFrame, horizon: str, events: int) -> str:
    """The check in plain words, and what it means for the ratios and for the risk."""
    claim = f"A hazard ratio assumes that a finding matters equally throughout the {horizon}"
    if checks.empty:
        return f"{claim}. That could not be checked here."
    among = "" if len(checks) == 1 else f", allowing for {counted(len(checks), 'test')}"
    if (changing := violations(checks)).empty:
        sentence = f"{claim} (proportional hazards). No finding clearly departs from that{among}."
        if events < FEW_EVENTS:
            sentence += f" With {counted(events, 'event')}, only a large departure would show."
        return sentence
    parts = [
        f"{quoted([name])} {row['trend']} with time ({p_text(row['holm_p'])})"
        for name, row in changing.head(MOST_NAMED).iterrows()
    ]
    if len(changing) > MOST_NAMED:
        parts.append(f"{len(changing) - MOST_NAMED:,} more changes")
    return (
        f"{claim} (proportional hazards). That does not hold here{among}: the ratio of "
        f"{listed([parts[0], *(f'that of {part}' for part in parts[1:])])}. Read such a ratio as "
        f"an average over the {horizon}: another horizon would give another. A Cox model's risk "
        f"by {horizon} usually suffers little, which calibration on the Evaluate page can "
        "confirm, but its risks at earlier times can be too high or too low."
    )

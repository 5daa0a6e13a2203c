"""Today's test: a column that already diagnoses or scores the patients, set against a model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from classifier.data.arrays import Floats, Integers
from classifier.evaluation import difference, measures
from classifier.evaluation.censoring import reaches_horizon
from classifier.evaluation.difference import Difference
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.measures import MEASURES
from classifier.evaluation.outcomes import Outcomes
from classifier.phrases import shorten


class CurrentTest(NamedTuple):
    """For each row a score, higher for the disease or NaN; of a yes/no test also 1, 0 or -1."""

    name: str
    scores: Floats
    calls: Integers | None

    @property
    def title(self) -> str:
        return f"Today's test: {shorten(self.name, 40)}"

    def only(self, rows: Integers) -> "CurrentTest":
        calls = None if self.calls is None else self.calls[rows]
        return CurrentTest(self.name, self.scores[rows], calls)


class Contest(NamedTuple):
    """Today's test and a model, on the `rows` that have a result of the test.

    differences : the model first and the test second, in "auc", and for a yes/no test also in
        "sensitivity", "false_alarms" and "net_benefit"
    """

    test: CurrentTest
    rows: Integers
    outcomes: Outcomes
    estimates: dict[str, Estimate]
    differences: dict[str, Difference]


def contest(test: CurrentTest, model: Outcomes, risk: float) -> Contest | None:
    """None without results to judge by. `risk` weighs false alarms in the net benefit."""
    rows = np.flatnonzero(~np.isnan(test.scores))
    if not len(rows):
        return None
    model, known = model.only(rows), test.only(rows)
    if not reaches_horizon(model.follow_up):
        return None
    flagged = np.zeros(len(rows), bool) if known.calls is None else known.calls == 1
    outcomes = replace(
        model,
        flagged=flagged[np.newaxis],
        log_odds=known.scores[np.newaxis],
        folds=np.zeros((1, len(rows)), np.intp),
        widening=1.0,
        selection=1.0,
    )
    lacks = "a score has no cutoff and no risk" if known.calls is None else "it gives no risk"
    estimates = dict.fromkeys(MEASURES, Estimate(basis=lacks)) | {"auc": measures.auc(outcomes)}
    differences = {"auc": difference.in_auc((model, outcomes))}
    if known.calls is not None:
        estimates |= measures.count_measures(outcomes)
        differences |= {
            "sensitivity": difference.in_flags(model, outcomes, model.diseased),
            "false_alarms": difference.in_flags(model, outcomes, model.healthy),
            "net_benefit": difference.in_benefit(model, outcomes, risk),
        }
    return Contest(test, rows, outcomes, estimates, differences)

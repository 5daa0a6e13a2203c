"""Choosing the one model to use, from the training rows alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from classifier.data.arrays import Integers
from classifier.evaluation.intervals import patient_error
from classifier.study.model import FittedModel

CLEAR = 2.4  # standard errors: 2.5% on one side, shared among three challengers
WORTHWHILE = 0.02  # of the log loss. With enough patients, any trifle is clear.
BEYOND_CHANCE = 3.0  # in log likelihood, which noise seldom reaches
AS_CHANCE = (
    "The recommended model did not clearly beat chance on training patients whom it had not seen. "
    "Do not rely on its risks or diagnoses."
)


@dataclass(frozen=True)
class Recommendation:
    """The name of a model, why it is the one to use, and any reason not to rely even on that."""

    model: str
    reason: str
    caution: str = ""


def recommend(models: Mapping[str, FittedModel], patients: Integers) -> Recommendation:
    """The preferred kind, unless another's risks are clearly better out of sample."""
    usual = next((each for each in models.values() if each.kind.is_preferred), None)
    if usual is None:
        name = next(iter(models))
        return Recommendation(name, "It is the only model here that tells these classes apart.")
    gains = {name: _clear_gain(usual, other, patients) for name, other in models.items()}
    best = max(gains, key=gains.__getitem__)
    if gains[best]:
        reason = (
            f"Its risks were clearly better than the {usual.kind.title.lower()}'s for training "
            f"patients whom neither had seen: its log loss was {gains[best]:.0%} lower."
        )
    else:
        best = usual.kind.name
        reason = (
            "No other model was clearly better on patients whom it had not seen, and this one "
            "shows its working."
        )
    beats_chance = models[best].over_chance > BEYOND_CHANCE
    return Recommendation(best, reason, "" if beats_chance else AS_CHANCE)


def _clear_gain(usual: FittedModel, other: FittedModel, patients: Integers) -> float:
    """By what share the other's log loss is lower, or 0 if that is slight or could be chance."""
    if usual.losses is None or other.losses is None:
        return 0.0
    rows = np.flatnonzero(~np.isnan(usual.losses - other.losses))
    gains = usual.losses[rows] - other.losses[rows]
    if len(rows) < 20 or gains.mean() <= 0 or other.kind.caution(other.estimator):
        return 0.0
    error = patient_error((gains - gains.mean()) / len(gains), patients[rows])
    share = gains.mean() / usual.losses[rows].mean()
    return float(np.where(gains.mean() > CLEAR * error and share >= WORTHWHILE, share, 0))

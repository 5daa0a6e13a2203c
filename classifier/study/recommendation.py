"""Choosing the one model to use, from the training rows alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from classifier.data.arrays import Integers
from classifier.evaluation.intervals import patient_error
from classifier.study.model import FittedModel

CLEAR = 2.4  # standard errors: 2.5% on one side, shared among three challengers
WORTHWHILE = 0.02  # of the log loss. With enough patients, any trifle is clear.


@dataclass(frozen=True)
class Recommendation:
    """The name of a model, and why it is the one to use."""

    model: str
    reason: str


def recommend(models: Mapping[str, FittedModel], patients: Integers) -> Recommendation:
    """The preferred kind, unless another's risks are clearly better out of sample."""
    usual = next((each for each in models.values() if each.kind.is_preferred), None)
    if usual is None:
        name = next(iter(models))
        return Recommendation(name, "It is the only model here that tells these classes apart.")
    gains = {name: _clear_gain(usual, other, patients) for name, other in models.items()}
    best = max(gains, key=gains.__getitem__)
    if not gains[best]:
        return Recommendation(
            usual.kind.name,
            "No other model was clearly better out of sample, and this one shows its working.",
        )
    return Recommendation(
        best,
        f"Its risks were clearly better than the {usual.kind.title.lower()}'s for training "
        f"patients whom neither had seen: its log loss was {gains[best]:.0%} lower.",
    )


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

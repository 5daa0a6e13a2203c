"""What the user chose on the Predictors page."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PredictorChoices:
    """The settings of the odds ratios, the single markers and the added value."""

"""How much less sure cross-validated figures are, because each patient also trains other folds."""

from classifier.evaluation.measures import Outcomes


def widening(outcomes: Outcomes) -> float:
    """The factor on a variance that was computed as if the models were fixed."""
    return 1.5

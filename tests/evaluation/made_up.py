"""Evaluations from given scores, so that no model need be trained."""

import numpy as np

from classifier.evaluation.results import Evaluation, Predictions
from classifier.study.validation import with_baseline


def judged(ill, current=None, cutoffs=None, **log_odds):
    """The first model is the recommended one. Each flags from its cutoff upward, by default 0."""
    truth, rows = np.asarray(ill).astype(int), np.arange(len(ill))
    predictions = {}
    for name, scores in log_odds.items():
        scores = np.atleast_2d(scores)
        called = (scores >= (cutoffs or {}).get(name, 0)).astype(int)
        predictions[name] = Predictions(called, scores[:, :, np.newaxis])
    first = next(iter(log_odds))
    predictions["recommended"] = predictions[first]
    both = with_baseline(predictions, {name: name.capitalize() for name in log_odds}, truth, 2)
    folds = np.zeros(predictions[first].called.shape, int)
    return Evaluation(
        "Test", ("well", "ill"), rows, truth, rows, folds, *both, first, current=current
    )

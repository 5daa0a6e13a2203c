"""The seven metrics of a fold. scikit-learn's checks of its input would outlast many fits."""

import numpy as np

from classifier.data.arrays import Floats, Integers

METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
    "recall": "Recall (sensitivity)",
    "precision": "Precision (PPV)",
    "average_precision": "Average precision",
    "roc_auc": "ROC AUC",
}


def score_all(truth: Integers, called: Integers, scores: Floats, risks: Floats) -> Floats:
    """METRICS in order, then the Brier score. As published, flagging nobody has precision 0."""
    (cleared, alarms), (missed, found) = np.bincount(2 * truth + called, minlength=4).reshape(2, 2)
    recall = found / (found + missed)
    hits, flags = _by_threshold(truth, scores)
    return np.array(
        [
            (found + cleared) / len(truth),
            (recall + cleared / (cleared + alarms)) / 2,
            2 * found / (2 * found + alarms + missed),
            recall,
            found / max(found + alarms, 1),
            average_precision(truth, scores),
            np.trapezoid(hits, flags - hits) / (hits[-1] * (flags[-1] - hits[-1])),
            np.mean((risks - truth) ** 2),
        ]
    )


def average_precision(truth: Integers, scores: Floats) -> float:
    hits, flags = _by_threshold(truth, scores)
    return float(np.diff(hits) @ (hits[1:] / flags[1:]) / hits[-1])


def _by_threshold(truth: Integers, scores: Floats) -> tuple[Integers, Integers]:
    """The diseased and all who are flagged, as the threshold falls past each distinct score."""
    order = np.argsort(-scores)
    flags = np.append(np.flatnonzero(scores[order][1:] != scores[order][:-1]) + 1, len(scores))
    return np.append(0, truth[order].cumsum()[flags - 1]), np.append(0, flags)

"""Gradient boosting as scikit-learn does it by default, without its checks at every stage."""

from math import exp

import numpy as np
from scipy.special import expit, logit
from sklearn.tree import DecisionTreeRegressor

from classifier.data.arrays import Floats, Integers

DEPTH = 3
LEARNING_RATE = 0.1


class Boosting:
    """Each stage fits a small tree to the residuals, and takes a Newton step in each leaf."""

    def __init__(self, n_stages: int, seed: int) -> None:
        self._n_stages, self._seed = n_stages, seed

    def fit(self, values: Floats, labels: Integers) -> "Boosting":
        rows, random = np.ascontiguousarray(values, np.float32), np.random.RandomState(self._seed)
        self._prior, self._stages = logit(labels.mean()), []
        scores = np.full(len(labels), self._prior)
        for _ in range(self._n_stages):
            residuals = np.array(list(map(_residual, labels.tolist(), scores.tolist())))
            grower = DecisionTreeRegressor(max_depth=DEPTH, random_state=random)
            tree = grower.fit(rows, residuals, check_input=False).tree_
            leaves, steps = tree.apply(rows), np.zeros(tree.node_count)
            risks = labels - residuals
            variances = risks * (1 - risks)
            for leaf in np.flatnonzero(tree.children_left < 0):
                inside = np.flatnonzero(leaves == leaf)
                if (curvature := variances[inside].sum() / len(inside)) >= 1e-150:
                    slope = residuals[inside].sum() / len(inside)
                    steps[leaf] = LEARNING_RATE * (slope / curvature)
            scores += steps[leaves]
            self._stages.append((tree, steps))
        return self

    def decision_function(self, values: Floats) -> Floats:
        rows = np.ascontiguousarray(values, np.float32)
        return sum((steps[tree.apply(rows)] for tree, steps in self._stages), self._prior)

    def predict_proba(self, values: Floats) -> Floats:
        return expit(np.outer(self.decision_function(values), [-1, 1]))

    def predict(self, values: Floats) -> Integers:
        return (self.decision_function(values) >= 0).astype(np.intp)


def _residual(label: int, score: float) -> float:
    """The label less the risk, to the last bit: rounding decides between equally good splits."""
    if score <= -37:
        return label - exp(score)
    odds_against = exp(-score)
    return (label * odds_against - (1 - label)) / (1 + odds_against)

"""Undoing a penalty that the held-out scores show to be far too strong.

With more terms than patients, the evidence can hardly tell a signal that is spread over many
features from noise. The equation then ranks patients well, but gives all about the prevalence.
"""

import numpy as np

from classifier.data.arrays import Floats
from classifier.models.equation.likelihoods import Likelihood

STRETCHES = np.geomspace(1, 1000, 61)
SLACK = 4.0  # of log likelihood: more than chance gains on noise


def find_stretch(offsets: Floats, likelihood: Likelihood) -> tuple[float, float] | None:
    """The least factor for `offsets` that fits within SLACK of the best, and its intercept.

    `offsets` are held-out scores less the intercept. None where a factor of 1 will do.
    """
    losses, intercepts = [np.inf], []
    for stretched in np.outer(STRETCHES, offsets):
        intercepts.append(likelihood.best_intercept(stretched))
        losses.append(likelihood.cost(intercepts[-1] + stretched))
        if losses[-1] >= losses[-2]:  # the loss is convex
            break
    least = int(np.argmax(np.array(losses[1:]) <= min(losses) + SLACK))
    return (float(STRETCHES[least]), intercepts[least]) if least else None

"""Undoing a penalty that the held-out scores show to be far too strong.

With more terms than patients, the evidence can hardly tell a signal that is spread over many
features from noise. The equation then ranks patients well, but gives all about the prevalence.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from classifier.data.arrays import Floats, Integers

STRETCHES = np.geomspace(1, 1000, 61)
SLACK = 4.0  # of log likelihood: more than chance gains on noise


def find_stretch(offsets: Floats, labels: Integers, counts: Floats) -> tuple[float, float] | None:
    """The least factor for `offsets` that fits within SLACK of the best, and its intercept.

    `offsets` are held-out scores less the intercept. None where a factor of 1 will do.
    """

    def excess(intercept: float, stretched: Floats) -> float:
        return float(counts @ (expit(intercept + stretched) - labels))

    losses, intercepts = [np.inf], []
    for stretched in np.outer(STRETCHES, offsets):
        reach = np.abs(stretched).max() + 30
        intercepts.append(brentq(excess, -reach, reach, (stretched,), xtol=1e-4))
        losses.append(counts @ np.logaddexp(0, (1 - 2 * labels) * (intercepts[-1] + stretched)))
        if losses[-1] >= losses[-2]:  # the loss is convex
            break
    least = int(np.argmax(np.array(losses[1:]) <= min(losses) + SLACK))
    return (float(STRETCHES[least]), intercepts[least]) if least else None

"""What follow-up that ends early does to the error of a weighted figure."""

import numpy as np

from classifier.data.arrays import Floats
from classifier.data.follow_up import FollowUp


def reaches_horizon(follow_up: FollowUp | None) -> bool:
    """Whether anyone can stand for the censored. If not, weights would leave only events."""
    if follow_up is None:
        return True
    free, _, censored = follow_up.counts()
    return bool(free or not censored)


def influences(terms: Floats, follow_up: FollowUp) -> Floats:
    """Each row's part in the error of a sum of weighted, centred `terms`: (repeats, rows).

    The weights come from these same rows, which makes the sum more precise than fixed weights
    would: a censored patient is credited with the mean term of those who were followed longer.
    """
    lost = ~follow_up.known
    moments, n_lost = np.unique(follow_up.times[lost], return_counts=True)
    # The moments of censoring that a row was exposed to. At a tie, the event comes first.
    passed = np.searchsorted(moments, follow_up.times) + lost

    def beyond(values: Floats | None) -> Floats:
        return np.bincount(passed, values, len(moments) + 1)[::-1].cumsum()[::-1][1:]

    exposed, parts = beyond(None), []
    for each in terms:
        later = beyond(each) / (exposed - n_lost).clip(min=1)
        expected = np.r_[0, np.cumsum(later * n_lost / exposed)]
        parts.append(each + lost * np.r_[0, later][passed] - expected[passed])
    return np.array(parts)

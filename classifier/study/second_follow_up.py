"""Whether the follow-up in a second table can check the risk within a study's horizon."""

import numpy as np

from classifier.data import survival
from classifier.data.follow_up import FollowUp, Horizon, span_text, unit_named
from classifier.data.matching import Newcomers
from classifier.data.prognosis import LEAST_FOLLOWED
from classifier.errors import InputError
from classifier.evaluation.censoring import reaches_horizon
from classifier.phrases import counted, quoted

NEAREST_UNITS = 4  # A month has over four weeks, and any other two units differ by more.


def long_follow_up(follow_up: FollowUp) -> float:
    """The time that a tenth of the patients reach, rounded so that it is no patient's own."""
    return float(f"{np.quantile(follow_up.recorded()[0], 0.9):.2g}")


def require_same_unit(
    follow_up: FollowUp, newcomers: Newcomers, horizon: Horizon, usual: float, event_share: float
) -> None:
    """Refuse times whose column names another unit, or that are far too long and uneventful.

    usual, event_share : the training table's `long_follow_up`, and its events by the horizon
    """
    if len(horizon.columns) > 1:
        return
    column = newcomers.sources.get(horizon.columns[0]) or horizon.columns[0]
    unit, named = horizon.unit or "the training table's unit", unit_named(column)
    if horizon.unit and column != horizon.columns[0] and named not in ("", horizon.unit):
        raise InputError(
            f"The follow-up {quoted([column])} is in {named}, but the models tell the risk within "
            f"{horizon.text}. Convert it to {unit}, and rename the column."
        )
    theirs = long_follow_up(follow_up)
    if 0 < NEAREST_UNITS * usual < theirs and follow_up.risk() < event_share / 2:
        raise InputError(
            f"The follow-up {quoted([column])} does not seem to be in {unit}: a tenth of the times "
            f"reach {theirs:,g}, against {usual:,g} in training, and few events come within "
            f"{horizon.text}. Convert it to {unit}. If it is in {unit} already, record everyone "
            f"who was followed longer as event-free at {horizon.text}, which changes no measure."
        )


def require_reach(follow_up: FollowUp, whom: str, least: float = LEAST_FOLLOWED) -> None:
    """Refuse follow-up that reaches the horizon with a chance of under `least`, or never."""
    times, events = follow_up.recorded()
    followed = survival.still_followed(times, events, np.array([follow_up.horizon]))[0]
    if followed < least or not reaches_horizon(follow_up):
        longest = span_text(float(f"{times.max():.3g}"), follow_up.unit)
        raise InputError(
            f"Too few of {whom} were followed for {follow_up.text} without the event to check the "
            f"risk by then: {follow_up.counts()[0]:,} of {counted(len(times), 'row')}. The longest "
            f"follow-up is {longest}. Check its unit, use patients who were followed longer, or "
            "train with a shorter horizon."
        )

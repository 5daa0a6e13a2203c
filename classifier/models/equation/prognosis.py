"""The risk equation for an event within a chosen time."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from classifier.compute import Progress, unwatched
from classifier.data.arrays import Floats
from classifier.errors import InputError
from classifier.models.base import numbers_by_row, require_number, with_ties_to_last
from classifier.models.cox import RiskSets
from classifier.models.equation.arrays import Arrays, take_baseline
from classifier.models.equation.estimator import Equation
from classifier.models.equation.likelihoods import Cox
from classifier.models.equation.patients import Patients

TIME_POINTS = 61  # every month of five years
CERTAIN = 10.0  # a score whose risk is 1 to the last digit


class CoxEquation(Equation):
    """A Cox model on the terms and penalties of `RiskEquation`, with follow-up cut at a horizon.

    A score is the log of the cumulative hazard by the horizon, so an effect is a log hazard ratio.
    Class 1 is an event by the horizon.

    Parameters
    ----------
    horizon : float, in the unit of the follow-up times.

    Attributes
    ----------
    baseline_ : (TIME_POINTS,)
        The share of that hazard which has built up, at even steps from time 0 to the horizon.

    The others are those of `Equation`.

    Examples
    --------
    >>> model = CoxEquation(horizon=5).fit(X, years, relapsed)
    >>> model.risk_of(model.decision_function(new))
    """

    link, regression = "cloglog", "Cox model"

    def __init__(self, horizon: float) -> None:
        self.horizon = horizon

    def fit(
        self, X: Any, times: Any, events: Any, groups: Any = None, progress: Progress = unwatched
    ) -> Self:
        """`events` is 1 where follow-up ended in the event, and 0 where it was censored.

        Rows that share a value of `groups` are one patient's.
        """
        require_number("horizon", self.horizon, 1e-12)
        values, self.classes_ = self._learn_columns(X), np.arange(2)
        times, events = self._follow_up(times, events, len(values))
        patients = Patients(groups, len(values))
        sets = RiskSets(times, events, patients.row_weights(events.astype(np.intp)))
        self._fit(values, Cox(sets), patients, progress)
        built_up = np.append(0, sets.at(self.held_out_scores_).steps.cumsum())
        self.baseline_ = built_up[np.searchsorted(sets.event_times, self._grid(), "right")]
        self.baseline_ /= built_up[-1]
        return self

    @staticmethod
    def risk_of(scores: Any) -> Floats:
        """The chance of an event by the horizon."""
        return -np.expm1(-_hazards(scores))

    @staticmethod
    def score_of(risks: Any) -> Floats:
        return np.log(-np.log1p(-risks))

    def risk_over_time(self, scores: Any) -> pd.DataFrame:
        """The chance of an event by each time: a row for each time, a column for each score."""
        check_is_fitted(self)
        risks = -np.expm1(-np.outer(self.baseline_, _hazards(np.asarray(scores, float))))
        return pd.DataFrame(risks, pd.Index(self._grid(), name="time"))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """As in `Equation`, with the horizon and the baseline."""
        horizon = np.array([self.horizon], float)
        return {**super().to_arrays(), "horizon": horizon, "baseline": self.baseline_}

    @classmethod
    def from_arrays(
        cls,
        arrays: Arrays,
        categories: dict[int, list[str]],
        feature_names: Sequence[str] | None = None,
    ) -> Self:
        """As in `RiskEquation`. The horizon is among the arrays."""
        horizon, baseline = take_baseline(arrays, TIME_POINTS)
        model = cls(horizon)._restore(arrays, categories, feature_names)
        model.baseline_ = baseline
        return model

    def _grid(self) -> Floats:
        """Multiplied first, so that whole years and months come out exact."""
        return np.append(
            np.arange(TIME_POINTS - 1) * self.horizon / (TIME_POINTS - 1), self.horizon
        )

    def _follow_up(self, times: Any, events: Any, n_rows: int) -> tuple[Floats, NDArray[np.bool_]]:
        """The times, and whether each ended in an event by the horizon."""
        times = numbers_by_row("times", times, n_rows)
        events = numbers_by_row("events", events, n_rows)
        if not np.isin(events, (0, 1)).all():
            raise InputError("events holds other values. Give 1 for the event and 0 for censored.")
        in_time = (events == 1) & (times <= self.horizon)
        if not in_time.any():
            raise InputError(
                f"No patient had the event by the horizon of {self.horizon:g}. Give a later one."
            )
        if times.max() < self.horizon and not in_time[times == times.max()].all():
            raise InputError(
                f"No patient was followed up to the horizon of {self.horizon:g}. "
                f"Give one of at most {times.max():g}."
            )
        return times, in_time

    def _shares(self, values: Floats) -> Floats:
        scores = self._scores(values)
        return with_ties_to_last(np.column_stack([np.exp(-_hazards(scores)), self.risk_of(scores)]))


def _hazards(scores: Any) -> Floats:
    return np.exp(np.minimum(scores, CERTAIN))

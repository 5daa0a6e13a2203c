"""The equation as whole points to add up by hand, and the largest error that this causes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count, pairwise
from math import ceil, floor, log10

import numpy as np

from classifier.data.arrays import Floats
from classifier.models import Equation
from classifier.models.equation.parts import Curve, Part

FULL_POINTS = 100  # of the feature that matters most
MOST_VALUES = 10  # listed for one number
CLOSE_ENOUGH, WIDEST_STEP = 0.3, 15  # points, between two listed values
RISKS = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999)
_GRID = 2001


@dataclass(frozen=True)
class Scale:
    """One feature's listed values or categories, with their points.

    `errors` are the least and the most by which the points that are read exceed the exact ones.
    """

    points: dict[float, int] | dict[str, int]
    errors: tuple[float, float]


@dataclass(frozen=True)
class Points:
    """A points chart. The score of `equation` is about `base + per_point * total`."""

    scales: dict[str, Scale]
    base: float
    per_point: float
    equation: Equation

    @classmethod
    def of(cls, parts: Mapping[str, Part], equation: Equation, whole: Collection[str]) -> "Points":
        """`whole` names the features that only take whole numbers."""
        effects = {name: _effects(part, name in whole) for name, part in parts.items()}
        per_point = max(float(np.ptp(each)) for each in effects.values()) / FULL_POINTS or 1.0
        lowest = {name: float(each.min()) for name, each in effects.items()}
        scales = {}
        for name, part in parts.items():
            if isinstance(part, Curve):
                exact = _in_points(part, lowest[name], per_point)
                scales[name] = _number_scale(exact, name in whole)
            else:
                points = (effects[name] - lowest[name]) / per_point
                listed = dict(zip(part, map(round, points.tolist()), strict=True))
                scales[name] = Scale(listed, _ends(points.round() - points))
        leaning = sum(sum(scale.errors) for scale in scales.values()) / 2  # the risks allow for it
        base = equation.intercept_ + sum(lowest.values()) - per_point * leaning
        return cls(scales, base, per_point, equation)

    @property
    def highest_total(self) -> int:
        return sum(max(scale.points.values()) for scale in self.scales.values())

    def total_at(self, risk: float) -> float:
        return (float(self.equation.score_of(risk)) - self.base) / self.per_point

    def risks(self) -> dict[int, float]:
        """The listed totals, with their risks to a tenth of a per cent."""
        wanted = [self.total_at(risk) for risk in RISKS]
        first, last = np.clip([floor(wanted[0]), ceil(wanted[-1])], 0, self.highest_total).tolist()
        totals = sorted(
            {first, last, *(round(each) for each in wanted[1:-1] if first < each < last)}
        )
        risks = self._risk_at(np.array(totals)).round(3).clip(0.001, 0.999)
        return dict(zip(totals, risks.tolist(), strict=True))

    def largest_error(self) -> float:
        """How far a risk that is read off can be from the equation's, if all errors add up."""
        listed, totals = self.risks(), np.arange(0, self.highest_total + 0.05, 0.1)
        read = np.interp(totals, list(listed), list(listed.values()))
        reach = sum(np.ptp(scale.errors) for scale in self.scales.values()) / 2
        exact = self._risk_at(np.array([totals - reach, totals + reach]))
        return float(np.abs(exact - read).max())

    def _risk_at(self, totals: Floats) -> Floats:
        return self.equation.risk_of(self.base + self.per_point * totals)


def _few_values(curve: Curve, whole: bool) -> list[float]:
    """All the values that a number takes, if they are few enough to list."""
    if curve.two_valued:
        return [curve.low, curve.high]
    if whole and curve.high - curve.low < MOST_VALUES:
        return np.arange(curve.low, curve.high + 1).tolist()
    return []


def _effects(part: Part, whole: bool) -> Floats:
    if not isinstance(part, Curve):
        return np.array(list(part.values()))
    return part.at(np.array(_few_values(part, whole) or part.between(part.low, part.high, _GRID)))


def _in_points(curve: Curve, lowest: float, per_point: float) -> Curve:
    return curve._replace(
        constant=(curve.constant - lowest) / per_point,
        slope=curve.slope / per_point,
        cubics=tuple(each / per_point for each in curve.cubics),
    )


def _number_scale(curve: Curve, whole: bool) -> Scale:
    few = _few_values(curve, whole)
    values = few or _values_to_list(curve, whole)
    points = curve.at(np.array(values)).round()
    possible = np.array(few or [*values, *curve.between(curve.low, curve.high, _GRID)])
    read, exact = np.interp(possible, values, points), curve.at(possible)
    errors = _ends(np.array([read - exact, read.round() - exact]))  # a reader may round, or not
    return Scale(dict(zip(values, map(int, points), strict=True)), errors)


def _values_to_list(curve: Curve, whole: bool) -> list[float]:
    """Round values, closer together where the curve bends or climbs."""
    near = curve.between(curve.low, curve.high, 500)
    values = [_roundest(curve.low, near[1], near[0]), _roundest(near[-2], curve.high, near[-1])]
    if whole:
        values = [curve.low, curve.high]
    while len(values) < MOST_VALUES:
        need, value = max(_halve(curve, *ends, whole) for ends in pairwise(values))
        if need <= 1:
            break
        values = sorted([*values, value])
    return values


def _halve(curve: Curve, low: float, high: float, whole: bool) -> tuple[float, float]:
    """How much a stretch needs another value (over 1 if it does), and a round one in its middle."""
    values = curve.between(low, high, 31)
    points, middle = curve.at(values), _roundest(values[9], values[21], values[15])
    middle = float(round(middle)) if whole else middle
    if not low < middle < high:
        return 0.0, middle
    bend = np.abs(np.interp(values, values[[0, -1]], points[[0, -1]]) - points).max()
    return max(bend / CLOSE_ENOUGH, min(np.ptp(points) / WIDEST_STEP, 1.5)), middle


def _roundest(low: float, high: float, near: float) -> float:
    """The number with the fewest digits from `low` to `high`."""
    if not high > low:
        return float(near)
    for power in count(ceil(log10(high - low)) + 1, -1):
        for step in (10, 5, 2):
            size = step * 10.0 ** (power - 1)
            if (first := ceil(low / size - 1e-9)) <= (last := floor(high / size + 1e-9)):
                return float(f"{min(max(round(near / size), first), last) * step}e{power - 1}")
    raise AssertionError


def _ends(values: Floats) -> tuple[float, float]:
    return float(values.min()), float(values.max())

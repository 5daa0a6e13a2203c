"""A fitted equation, feature by feature and in the table's own units, for people to read."""

from typing import NamedTuple

import numpy as np

from classifier.data.arrays import Floats
from classifier.models.equation.estimator import Equation
from classifier.models.equation.terms import FIRST_KNOT, HIGH, LOW, ORIGIN, SHIFT, SPAN


class Curve(NamedTuple):
    """What a number adds to the score: constant + slope t + Σ cubics max(t - knots, 0)³.

    t is the number held within `low` and `high`; with a `shift`, the log of that plus the shift.
    """

    low: float
    high: float
    shift: float | None
    constant: float
    slope: float
    knots: tuple[float, ...]
    cubics: tuple[float, ...]
    two_valued: bool

    def at(self, values: Floats) -> Floats:
        """The effect of each value."""
        held = np.clip(values, self.low, self.high)
        scaled = held if self.shift is None else np.log(held + self.shift)
        beyond = np.subtract.outer(scaled, self.knots).clip(min=0)
        return self.constant + self.slope * scaled + beyond**3 @ np.array(self.cubics)

    def between(self, low: float, high: float, count: int) -> Floats:
        """Values that are evenly spread on the curve's own scale."""
        if self.shift is None:
            return np.linspace(low, high, count)
        return np.geomspace(low + self.shift, high + self.shift, count) - self.shift


Part = Curve | dict[str, float]


def parts(model: Equation) -> dict[str, Part]:
    """By feature, its curve or the effect of each category. With `intercept_`, they add up.

    Features without a term, such as constant ones, are left out.
    """
    formula, found = model.formula_, dict[str, Part]()
    for column, name in enumerate(model.feature_names()):
        if not model.terms_.sizes[column]:
            continue
        if column in model.categories_:
            effects = formula.by_code[formula.code_starts[column] :].tolist()
            found[name] = dict(zip(model.categories_[column], effects, strict=False))
        else:
            found[name] = _curve(formula.axes[column].tolist(), formula.pieces[column].tolist())
    return found


def _curve(axis: list[float], pieces: list[float]) -> Curve:
    origin, span = axis[ORIGIN], axis[SPAN]
    bends = [
        (origin + span * knot, weight / span / span / span)
        for knot, weight in zip(axis[FIRST_KNOT:], pieces[2:], strict=True)
        if weight and knot < 1
    ]
    return Curve(
        low=axis[LOW],
        high=axis[HIGH],
        shift=axis[SHIFT] if axis[SHIFT] >= 0 else None,
        constant=pieces[0] - pieces[1] * origin / span,
        slope=pieces[1] / span,
        knots=tuple(knot for knot, _ in bends),
        cubics=tuple(weight for _, weight in bends),
        two_valued=not any(axis[FIRST_KNOT:]),
    )

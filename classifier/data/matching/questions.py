"""What is unclear about a second table, and the user's answers."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from math import isfinite
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from classifier.data.cells import cell_text
from classifier.data.roles import ODD_CELL_CHOICES
from classifier.errors import InputError
from classifier.phrases import quoted

if TYPE_CHECKING:
    from classifier.data.matching.newcomers import Terms


class Doubt(Enum):
    """The kinds of question. The values are the ways to answer each from Python."""

    ORDER = "Name the training column at each position in `order`, or map some in `columns`."
    COLUMN = "Add or rename it, or in `columns` name the column that holds it, or None."
    UNITS = "Give a factor in `convert`, None in `columns` for not measured, or `confirm` it."
    CODES = "Translate them in `values`, give None in `columns` for not measured, or `confirm` it."
    SPELLING = "Translate them in `values`, or `confirm` the column to count them as not measured."
    TEXT = "Translate them in `values`, or say in `odd_cells`: their “number”, or “missing”."
    EXTREME = "`confirm` the column if they are real, or correct them in `values`."
    DIAGNOSIS = "Translate them in `values`, to a known diagnosis or to None."


class Question(NamedTuple):
    """A question that `stops` leaves every row without a result; any other, only its own rows.

    ours, theirs : the values of the training table and of this one, to show side by side
    cells : the distinct cells that are in doubt
    """

    doubt: Doubt
    column: str
    sentence: str
    stops: bool = True
    ours: str = ""
    theirs: str = ""
    cells: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answers:
    """How to read a second table. Every key is the name of a training column.

    columns : the column that holds it, or None where it was not measured
    order : for a table without a header, the training column at each position
    patient_id : the column that identifies the patients, if it has another name
    values : what a cell stands for, or None for not measured
    odd_cells : whether text among numbers counts as its "number" or as "missing"
    convert : a factor and then an amount to add, which lead to the training units
    confirm : columns that are right as they are, however unlike those in training
    """

    columns: Mapping[str, str | int | None] = field(default_factory=dict)
    order: tuple[str, ...] | None = None
    patient_id: str | None = None
    values: Mapping[str, Mapping[str, str | None]] = field(default_factory=dict)
    odd_cells: Mapping[str, str] = field(default_factory=dict)
    convert: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    confirm: tuple[str, ...] = ()

    @classmethod
    def given(cls, **arguments: Any) -> "Answers":
        """From arguments as people write them: a lone factor, a lone name, numbers as cells."""
        allowed = [each.name for each in fields(cls)]
        if unknown := arguments.keys() - set(allowed):
            raise InputError(f"There is no argument {quoted(unknown)}. Use {quoted(allowed, 9)}.")
        values = _mapping(arguments, "values")
        rules = _mapping(arguments, "odd_cells")
        if wrong := [rule for rule in rules.values() if rule not in ODD_CELL_CHOICES]:
            raise InputError(f"odd_cells holds {quoted(wrong)}. Give “number” or “missing”.")
        return cls(
            _mapping(arguments, "columns"),
            _names(arguments.get("order")) or None,
            arguments.get("patient_id"),
            {name: _translations(_mapping(values, name)) for name in values},
            rules,
            {name: _line(name, each) for name, each in _mapping(arguments, "convert").items()},
            _names(arguments.get("confirm")),
        )

    def named(self) -> set[str]:
        """The training columns that any answer but `order` is about."""
        return {*self.columns, *self.values, *self.odd_cells, *self.convert, *self.confirm}

    def given_also(self, part: str, name: str, answer: Any) -> "Answers":
        """With one more entry in `columns`, `values`, `odd_cells` or `convert`."""
        changed: dict[str, Any] = {part: {**getattr(self, part), name: answer}}
        return replace(self, **changed)

    def translating(self, name: str, meanings: Mapping[str, str | None]) -> "Answers":
        return self.given_also("values", name, {**self.values.get(name, {}), **meanings})

    def confirming(self, names: Collection[str]) -> "Answers":
        return replace(self, confirm=(*self.confirm, *names))

    def without(self, names: Collection[str]) -> "Answers":
        """With all answers about these training columns taken back."""
        kept: dict[str, Any] = {
            part: {name: each for name, each in getattr(self, part).items() if name not in names}
            for part in ("columns", "values", "odd_cells", "convert")
        }
        return replace(self, confirm=tuple(n for n in self.confirm if n not in names), **kept)

    def about(self, terms: "Terms", table: pd.DataFrame) -> "Answers":
        """Only the answers that still apply, now that the models or the table may have changed."""
        ours, theirs = {*terms.roles.features, terms.roles.label}, {None, *table.columns.tolist()}
        gone = {name for name, source in self.columns.items() if source not in theirs}
        gone |= (self.named() - ours) | (self.convert.keys() - terms.profile.ranges.keys())
        fits = (
            self.order and len(self.order) == table.shape[1] and {*self.order} <= {*terms.columns}
        )
        return replace(
            self.without(gone),
            order=self.order if fits else None,
            patient_id=self.patient_id if self.patient_id in theirs else None,
        )


def _mapping(arguments: Mapping[str, Any], name: str) -> dict[Any, Any]:
    given = arguments.get(name)
    if not (given is None or isinstance(given, Mapping)):
        raise InputError(f"{quoted([name])} is given as a {type(given).__name__}. Give a dict.")
    return dict(given or {})


def _names(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    return tuple(map(str, given if pd.api.types.is_list_like(given) else [given]))


def _translations(given: Mapping[Any, Any]) -> dict[str, str | None]:
    return {cell_text(old): None if pd.isna(new) else cell_text(new) for old, new in given.items()}


def _line(name: str, given: Any) -> tuple[float, float]:
    line = tuple(given) if isinstance(given, tuple | list) else (given, 0)
    if len(line) != 2 or not all(isinstance(x, Real) and isfinite(x) for x in line) or not line[0]:
        raise InputError(
            f"convert has {given!r} for {quoted([name])}. Give a factor other than 0, or a factor "
            "and an amount to add."
        )
    return float(line[0]), float(line[1])

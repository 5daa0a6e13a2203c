"""Column roles while the user is still choosing them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import pandas as pd

from classifier.data.classes import recorded_classes
from classifier.data.cohort import Cohort
from classifier.data.columns import PREDICTIVE, Kind, odd_cells
from classifier.data.roles import Roles
from classifier.data.spelling import number_within
from classifier.data.suggest import (
    class_counts,
    suggest_label,
    suggest_patient_id,
    suggest_positive,
)
from classifier.errors import InputError
from classifier.phrases import number_text, quoted

_SHARED = [each.name for each in fields(Roles) if each.name != "features"]


class OpenQuestion(InputError):
    """Nothing is wrong, but the user has a choice to make before training."""


@dataclass(frozen=True)
class Draft:
    """As `Roles`, but `positive` is None until it is settled.

    The features are `only` if that is set, and otherwise all usable columns; less `leave_out`.
    """

    label: str | None = None
    positive: tuple[str, ...] | None = None
    patient_id: str | None = None
    group: str | None = None
    only: tuple[str, ...] | None = None
    leave_out: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    zero_is_missing: tuple[str, ...] = ()
    odd_cells: Mapping[str, str] = field(default_factory=dict)
    valid_ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    drop_duplicates: bool = False
    first_row_only: bool = False
    missing_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)

    @classmethod
    def suggested(cls, table: pd.DataFrame, kinds: dict[str, Kind]) -> "Draft":
        label = suggest_label(table, kinds).column
        return cls(patient_id=suggest_patient_id(table, kinds, label)).with_label(table, label)

    @classmethod
    def of(cls, roles: Roles, kinds: dict[str, Kind]) -> "Draft":
        """The draft that leads to these roles."""
        draft = cls(**{name: getattr(roles, name) for name in _SHARED})
        chosen = set(roles.features)
        fewer = replace(
            draft, leave_out=tuple(name for name in draft.features(kinds) if name not in chosen)
        )
        if fewer.features(kinds) == roles.features and len(fewer.leave_out) < len(chosen):
            return fewer
        return replace(draft, only=roles.features)

    def with_label(self, table: pd.DataFrame, label: str | None) -> "Draft":
        """Another diagnosis column, with the disease suggested anew."""
        few = label is not None and table[label].nunique() < 20
        disease = (
            suggest_positive(class_counts(table[label]).index.tolist(), str(label)) if few else None
        )
        return replace(
            self,
            label=label,
            positive=None if disease is None else (disease,),
            patient_id=None if self.patient_id == label else self.patient_id,
            group=None if self.group == label else self.group,
        )

    def features(self, kinds: dict[str, Kind]) -> tuple[str, ...]:
        usable = (name for name, kind in kinds.items() if kind in PREDICTIVE)
        excluded = {self.label, self.patient_id, self.group, *self.leave_out}
        return tuple(
            name for name in (usable if self.only is None else self.only) if name not in excluded
        )

    def mixed_columns(self, kinds: dict[str, Kind]) -> list[str]:
        """The features that hold numbers and some text."""
        return [name for name in self.features(kinds) if kinds[name] == Kind.MIXED]

    def odd_cell_rule(self, column: str) -> str | None:
        return "category" if column in self.categorical else self.odd_cells.get(column)

    def with_odd_cell_rule(self, columns: list[str], rule: str) -> "Draft":
        """`rule` is "number", "missing" or "category"."""
        categorical = tuple(name for name in self.categorical if name not in columns)
        rules = {name: kept for name, kept in self.odd_cells.items() if name not in columns}
        if rule == "category":
            return replace(self, categorical=(*categorical, *columns), odd_cells=rules)
        return replace(
            self, categorical=categorical, odd_cells=rules | dict.fromkeys(columns, rule)
        )

    def settle(self, table: pd.DataFrame, kinds: dict[str, Kind]) -> Cohort:
        """Raises OpenQuestion where only the user can know."""
        if self.label is None:
            raise InputError(
                "No column looks like a diagnosis, with a few classes such as benign and "
                "malignant. Add one, or choose it yourself. If your samples are in columns, say "
                "so in the reading options."
            )
        many = len(recorded_classes(table[self.label])) > 2
        if self.positive is None:
            apart = ", or keep all classes apart" * many
            raise OpenQuestion(f"Say which class of {quoted([self.label])} is the disease{apart}.")
        if undecided := [
            name for name in self.mixed_columns(kinds) if not self.odd_cell_rule(name)
        ]:
            raise OpenQuestion(
                f"Say what to do with the text among the numbers of {quoted(undecided)}."
            )
        shared: dict[str, Any] = {name: getattr(self, name) for name in _SHARED}
        return Cohort.from_table(table, **shared, features=self.features(kinds), kinds=kinds)


def odd_cell_table(table: pd.DataFrame, columns: list[str], most: int = 200) -> pd.DataFrame:
    """The text in columns of numbers: where it is, and the number that it would count as."""
    found = []
    for name in columns[:most]:
        cells = odd_cells(table[name])
        counts = cells.value_counts()
        for row, text in list(cells.drop_duplicates()[:most].items()):
            number = number_text(number_within(text), 10) or "none"
            found.append([name, text, counts[text], int(str(row)) + 1, number])
    return pd.DataFrame(
        found[:most], columns=["Column", "Cell", "Times", "First patient row", "Its number"]
    )

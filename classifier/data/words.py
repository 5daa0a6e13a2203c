"""The user's own names for columns, classes and codes, and their units."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

import pandas as pd

from classifier.data.cells import cell_text, distinct_texts, from_codes, match_key
from classifier.data.follow_up import Horizon
from classifier.errors import InputError
from classifier.phrases import quoted

Named = TypeVar("Named")

LONGEST_LABEL = 60
_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]=]{1,15})[)\]]")
# The fields of column choices and of roles that hold one column, several, or something by column.
_ONE = ("label", "patient_id", "group", "current_test")
_SEVERAL = (
    "features",
    "only",
    "leave_out",
    "use_anyway",
    "other_ids",
    "categorical",
    "zero_is_missing",
    "time",
    "columns",
)
_BY_COLUMN = ("include", "include_ranges", "odd_cells", "valid_ranges", "missing_codes")


@dataclass(frozen=True)
class Words:
    """Every key is a column's name in the file.

    names : what the column is called instead
    units : what its numbers are in
    values : the word for each of its classes or codes. Codes with words are categories.
    """

    names: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.names or self.units or self.values)

    @classmethod
    def of_labels(cls, labels: Mapping[str, str], columns: Iterable[str]) -> "Words":
        """From the variable labels of SPSS or Stata, where they are short and all differ."""
        parts = {
            name: found.groups() if (found := _UNIT.fullmatch(label)) else (label, "")
            for name, label in labels.items()
            if len(label) <= LONGEST_LABEL
        }
        uses = Counter(map(match_key, [*columns, *(title for title, _ in parts.values())]))
        names = {
            name: title
            for name, (title, _) in parts.items()
            if title != name and uses[match_key(title)] == 1 + (match_key(title) == match_key(name))
        }
        return cls(names, {name: unit for name, (_, unit) in parts.items() if unit})

    def name(self, column: str) -> str:
        return self.names.get(column, column)

    def units_by_name(self) -> dict[str, str]:
        """The units, under the columns' new names."""
        return {self.name(column): unit for column, unit in self.units.items()}

    def word(self, column: str, value: str) -> str:
        words = {match_key(code): word for code, word in self.values.get(column, {}).items()}
        return words.get(match_key(value), value)

    def about(self, table: pd.DataFrame) -> "Words":
        """The words for this table's columns. Refuses any that would make two things one."""

        def present(part: Mapping[str, Named]) -> dict[str, Named]:
            return {name: each for name, each in part.items() if name in table and each}

        names, units, values = present(self.names), present(self.units), present(self.values)
        _require_distinct(table.columns.tolist(), names, "column")
        for name, words in values.items():
            codes = {match_key(code): code for code in (*distinct_texts(table[name])[1], *words)}
            _require_distinct(list(codes.values()), words, f"value of {quoted([name])}")
        return Words(names, units, values)

    def on_table(self, table: pd.DataFrame) -> pd.DataFrame:
        worded = {name: translated(table[name], words) for name, words in self.values.items()}
        return table.assign(**worded).rename(columns=dict(self.names))

    def backward(self) -> dict[str, str]:
        """The file's name for each of the user's."""
        return {ours: theirs for theirs, ours in self.names.items()}


def renamed(choices: Named, names: Mapping[str, str]) -> Named:
    """Column choices or roles, with other names for the columns."""
    changes: dict[str, Any] = {}
    for part in (each.name for each in fields(choices)):  # type: ignore[arg-type]
        if not (given := getattr(choices, part)):
            continue
        if part in _ONE:
            changes[part] = names.get(given, given)
        elif part in _SEVERAL:
            changes[part] = tuple(dict.fromkeys(names.get(name, name) for name in given))
        elif isinstance(given, Horizon):
            changes[part] = renamed(given, names)
        elif part in _BY_COLUMN:
            changes[part] = {names.get(name, name): each for name, each in given.items()}
    return replace(choices, **changes)  # type: ignore[type-var]


def translated(column: pd.Series, meanings: Mapping[str, str | None]) -> pd.Series:
    """The column as text, with each cell that has a meaning replaced by it."""
    codes, texts = distinct_texts(column)
    loosely = {match_key(cell): meaning for cell, meaning in meanings.items()}
    found = [meanings.get(text, loosely.get(match_key(text), text)) for text in texts]
    return from_codes(codes, found, column)  # type: ignore[arg-type]


def given_words(table: pd.DataFrame, names: Any, units: Any, values: Any) -> Words:
    """From the arguments of `Cohort.from_table`."""
    parts = {"names": names, "units": units, "value_names": values}
    for argument, part in parts.items():
        if not isinstance(part or {}, Mapping) or any(name not in table for name in part or {}):
            raise InputError(f"{argument} must be a dict whose keys are the table's columns.")
    if not all(isinstance(words, Mapping) for words in (values or {}).values()):
        raise InputError('Give value_names by column, as in {"sex": {1: "male", 2: "female"}}.')

    def texts(part: Any) -> dict[str, str]:
        return {cell_text(key): cell_text(text) for key, text in (part or {}).items()}

    return Words(texts(names), texts(units), {n: texts(each) for n, each in (values or {}).items()})


def _require_distinct(old: list[str], new: Mapping[str, str], what: str) -> None:
    """Nor may one take another's old name, as second tables may use either."""
    owners: dict[str, str] = {match_key(name): name for name in old} if new else {}
    for name, word in new.items():
        owner = owners.setdefault(match_key(word), name)
        if match_key(owner) != match_key(name):
            raise InputError(f"{quoted([word])} already names another {what}. Choose another word.")

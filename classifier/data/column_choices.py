"""The user's decisions about a table's columns, and the one path from them to a cohort."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from classifier.data import identity, prognosis
from classifier.data.codes import find_missing_codes
from classifier.data.cohort import Cohort
from classifier.data.columns import PREDICTIVE, Kind, odd_cells
from classifier.data.current import CurrentScale
from classifier.data.diagnosis import Diagnosis, find_diagnosis
from classifier.data.population import Population
from classifier.data.questions import OpenQuestion, Question
from classifier.data.roles import Roles, Rules
from classifier.data.spelling import number_within
from classifier.data.suggest import suggest_label
from classifier.errors import InputError
from classifier.phrases import number_text, quoted, shorten

__all__ = ["ColumnChoices", "OpenQuestion", "odd_cell_table"]


@dataclass(frozen=True, kw_only=True)
class ColumnChoices(Rules):
    """What the user has decided. None leaves a matter to the table, or else to a question.

    positive : the disease; () keeps more than two classes apart
    negative : the classes that were seen to count as healthy; () stands for all the rest
    only, leave_out : the features are `only`, or else all measured columns; less `leave_out`
    use_anyway : columns that are features although they look like leaks, IDs, dates or text
    find_missing : whether to look for codes such as 999, and for classes such as "pending"
    time : the follow-up time, or a start and an end date; () if all were followed long enough
    horizon, time_unit, day_first, censored : as in docs/prognosis.md
    """

    label: str | None = None
    positive: tuple[str, ...] | None = None
    negative: tuple[str, ...] | None = None
    only: tuple[str, ...] | None = None
    leave_out: tuple[str, ...] = ()
    use_anyway: tuple[str, ...] = ()
    find_missing: bool = True
    use_empty_rows: bool = False
    time: tuple[str, ...] | None = None
    horizon: float | None = None
    time_unit: str | None = None
    day_first: bool | None = None
    censored: tuple[str, ...] = ()

    @classmethod
    def suggested(cls, table: pd.DataFrame, kinds: dict[str, Kind]) -> "ColumnChoices":
        """The patient ID, and the diagnosis column if the table leaves no doubt."""
        label, sure = suggest_label(table, kinds)
        patient_id = identity.suggest_patient_id(table, kinds)
        return cls(label=label if sure else None, patient_id=patient_id)

    @classmethod
    def of(cls, roles: Roles, kinds: dict[str, Kind]) -> "ColumnChoices":
        """The choices that lead to these roles, with no question."""
        choices = cls(
            **roles.rules() | _id_rules(roles),
            label=roles.label,
            positive=roles.positive,
            negative=(),
            use_anyway=roles.features,
            find_missing=False,
            use_empty_rows=roles.use_empty_rows,
            time=(),
        )
        if horizon := roles.horizon:
            choices = replace(
                choices,
                time=horizon.columns,
                horizon=horizon.length,
                time_unit=horizon.unit or None,
                day_first=horizon.day_first,
                censored=horizon.censored,
            )
        chosen = set(roles.features)
        fewer = replace(
            choices, leave_out=tuple(name for name in choices.features(kinds) if name not in chosen)
        )
        if fewer.features(kinds) == roles.features and len(fewer.leave_out) < len(chosen):
            return fewer
        return replace(choices, only=roles.features)

    @property
    def outcome(self) -> tuple[Any, ...]:
        """All that decides what a risk is the risk of."""
        return self.label, self.positive, self.time, self.horizon, self.time_unit

    def with_label(self, label: str | None) -> "ColumnChoices":
        """Another diagnosis column. What was decided about the last one no longer holds."""
        if label == self.label:
            return self
        anew: dict[str, Any] = {"positive": None, "negative": None, "find_missing": True}
        anew |= {"time": None, "horizon": None, "time_unit": None, "censored": ()}
        return replace(self, label=label, no_diagnosis=(), use_anyway=(), **anew)

    def with_patient_id(self, name: str | None) -> "ColumnChoices":
        """Another ID column, whose way of naming the person is found anew."""
        return replace(self, patient_id=name, fill_ids=None, visit_in_id=None, other_ids=None)

    def with_feature(self, name: str) -> "ColumnChoices":
        """A column becomes a feature, whatever kept it out."""
        return replace(
            self,
            only=self.only if self.only is None or name in self.only else (*self.only, name),
            leave_out=tuple(other for other in self.leave_out if other != name),
            use_anyway=tuple(sorted({*self.use_anyway, name})),
        )

    def features(self, kinds: dict[str, Kind]) -> tuple[str, ...]:
        """The columns that are features unless they turn out to be leaks."""
        anyway = set(self.use_anyway)
        usable = (name for name, kind in kinds.items() if kind in PREDICTIVE or name in anyway)
        excluded = {self.label, self.patient_id, self.group, *self.leave_out, *(self.time or ())}
        excluded |= {self.current_test} - anyway
        return tuple(
            name for name in (usable if self.only is None else self.only) if name not in excluded
        )

    def odd_cell_rule(self, column: str) -> str | None:
        return "category" if column in self.categorical else self.odd_cells.get(column)

    def with_odd_cell_rule(self, columns: list[str], rule: str) -> "ColumnChoices":
        """`rule` is "number", "missing" or "category"."""
        categorical = tuple(name for name in self.categorical if name not in columns)
        rules = {name: kept for name, kept in self.odd_cells.items() if name not in columns}
        if rule == "category":
            return replace(self, categorical=(*categorical, *columns), odd_cells=rules)
        return replace(
            self, categorical=categorical, odd_cells=rules | dict.fromkeys(columns, rule)
        )

    def diagnosis(self, table: pd.DataFrame, kinds: dict[str, Kind]) -> Diagnosis:
        found = find_diagnosis(table, kinds, self)
        if not self.time:
            return found
        return find_diagnosis(table, kinds, prognosis.with_censoring(self, found))

    def settle(self, table: pd.DataFrame, kinds: dict[str, Kind]) -> Cohort:
        """The cohort. Raises OpenQuestion, with all its `questions`, where only the user knows."""
        found = find_missing_codes(table, kinds) if self.find_missing else {}
        choices = replace(self, missing_codes=found | dict(self.missing_codes))
        diagnosis = choices.diagnosis(table, kinds)
        diagnosis.require_classes()
        label = diagnosis.label
        choices, questions = replace(
            choices,
            label=label,
            no_diagnosis=diagnosis.no_diagnosis,
            patient_id=None if choices.patient_id == label else choices.patient_id,
            group=None if choices.group == label else choices.group,
            current_test=None if choices.current_test == label else choices.current_test,
            missing_codes={name: to for name, to in choices.missing_codes.items() if name != label},
        )._identified(table, kinds)
        features = choices.features(kinds)
        roles = Roles(
            **choices.rules() | _id_rules(choices),
            label=label,
            positive=diagnosis.positive or (),
            features=features,
            use_empty_rows=self.use_empty_rows,
        )
        horizon, about_outcome = prognosis.settle_horizon(table, kinds, choices, diagnosis, roles)
        if questions := about_outcome + questions:
            _ask(questions + choices._about_odd_cells(table, kinds, features))
        roles = replace(roles, horizon=horizon)
        population = Population.of(table, roles)
        leaks = prognosis.screen(table, kinds, roles, population)
        barred = leaks.keys() - set(self.use_anyway)
        features = tuple(name for name in features if name not in barred)
        if not features:
            why = "".join(f" {quoted([name])} {leaks[name]}." for name in sorted(barred)[:3])
            raise InputError(
                f"No column is left to predict from.{why} Choose or add at least one measurement."
            )
        _ask(choices._about_odd_cells(table, kinds, features))
        roles = replace(
            roles, features=features, categorical=choices._categorical(table, kinds, features)
        )
        if name := roles.current_test:
            if not population.classes.two_groups:
                raise InputError("Today's test needs two groups. Choose which are the disease.")
            known = population.follow_up.known if population.follow_up else True
            labels = np.where(population.eligible & known, population.labels, -1)
            scale = CurrentScale.of(table[name], labels, roles.missing_codes.get(name, ()))
            roles = replace(roles, current_scale=scale)
        return Cohort.assemble(table, kinds, roles, population, leaks)

    def _identified(
        self, table: pd.DataFrame, kinds: dict[str, Kind]
    ) -> tuple["ColumnChoices", list[Question]]:
        """With the way from the ID to the person settled, and the questions where it is not."""
        name, fill, visit, questions = self.patient_id, self.fill_ids, self.visit_in_id, []
        if name is None:
            return replace(self, fill_ids=False, visit_in_id=False), []
        if fill is None and (fill := identity.ids_need_filling(table, kinds, name)) is None:
            text = f"Some rows have no {quoted([name])}. Does each belong to the patient above it?"
            questions.append(Question("fill_ids", text, "Set fill_ids to True or False."))
        if visit is None or visit is True:
            found = identity.find_visit_in_id(table, kinds, name)
            if found and visit is None:
                text = f"In {quoted([name])}, are IDs such as {quoted(found.examples)} one patient?"
                questions.append(Question("visit_in_id", text, "Set visit_in_id to True or False."))
            visit = found.place if found else visit and "last part"
        choices = replace(self, fill_ids=fill, visit_in_id=visit)
        if choices.other_ids is None:
            choices = replace(choices, other_ids=identity.suggest_other_ids(table, kinds, choices))
        return choices, questions

    def _about_odd_cells(
        self, table: pd.DataFrame, kinds: dict[str, Kind], features: tuple[str, ...]
    ) -> list[Question]:
        names = [
            name for name in features if kinds[name] == Kind.MIXED and not self.odd_cell_rule(name)
        ]
        first = next((odd for name in names if len(odd := odd_cells(table[name]))), None)
        if first is None:
            return []
        how = (
            f"Column {quoted([first.name])} also holds {quoted(first.unique())} (first in patient "
            f"row {first.index[0] + 1:,}). Say in odd_cells whether such a cell counts as its "
            "“number” or as “missing”, or list the column as categorical."
        )
        text = f"Say what to do with the text among the numbers of {quoted(names)}."
        return [Question("odd_cells", text, how, tuple(names))]

    def _categorical(
        self, table: pd.DataFrame, kinds: dict[str, Kind], features: tuple[str, ...]
    ) -> tuple[str, ...]:
        wanted, numbers = set(self.categorical), (Kind.NUMBER, Kind.MIXED, Kind.EMPTY)
        return tuple(
            name
            for name in features
            if name in wanted
            or not (
                kinds[name] in numbers or name in self.odd_cells or table[name].dtype.kind in "biuf"
            )
        )


def _ask(questions: list[Question]) -> None:
    if questions:
        raise OpenQuestion(" ".join(question.text for question in questions), questions)


def _id_rules(rules: Rules) -> dict[str, Any]:
    """The rules on IDs, with those that are not set switched off."""
    return {
        "fill_ids": bool(rules.fill_ids),
        "visit_in_id": rules.visit_in_id or False,
        "other_ids": rules.other_ids or (),
    }


def odd_cell_table(table: pd.DataFrame, columns: list[str], most: int = 200) -> pd.DataFrame:
    """The text in columns of numbers: where it is, and the number that it would count as."""
    found = []
    for name in columns[:most]:
        cells = odd_cells(table[name])
        counts = cells.value_counts()
        for row, text in list(cells.drop_duplicates()[:most].items()):
            number = number_text(number_within(text), 10) or "none"
            found.append([name, shorten(text), counts[text], int(str(row)) + 1, number])
    return pd.DataFrame(
        found[:most], columns=["Column", "Cell", "Times", "First patient row", "Its number"]
    )

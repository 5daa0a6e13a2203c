"""The patients of a second table, read cell by cell as the training table's were."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from classifier.data.arrays import Integers, Mask
from classifier.data.cells import as_text, distinct_texts, match_key
from classifier.data.classes import Classes
from classifier.data.cohort import Cohort, with_text_names
from classifier.data.matching.columns import Order, Pairing, pair_columns
from classifier.data.matching.fit import is_coded, misfits, span_text
from classifier.data.matching.questions import Answers, Doubt, Question
from classifier.data.preparation import prepare_features
from classifier.data.profile import Profile
from classifier.data.roles import Roles, find_columns
from classifier.data.vocabulary import names_no_diagnosis
from classifier.data.words import Words, translated
from classifier.errors import InputError
from classifier.phrases import counted, number_text, quoted

# So many cells in doubt, and such a share of a column, are the file's habit and not a slip.
HABIT_CELLS, HABIT_SHARE = 5, 0.1
MOST_CELLS = 30


@dataclass(frozen=True, eq=False, repr=False)
class Newcomers:
    """A second table in a model's terms. Every array has an entry for each of its rows.

    table : the columns that were found, under their training names
    sources : the table's own name for each, or None for one that was not measured
    orders : for a table without a header, the ways in which it could line up
    ids : the patients' IDs, if the table has any
    doubts : by kind and column, the cells that wait for an answer; their rows get no diagnosis
    unread : by column, the text that counts as missing by a rule
    """

    table: pd.DataFrame
    features: pd.DataFrame
    sources: dict[str, str | None]
    orders: list[Order] | None
    extra: list[str]
    ids: pd.Series | None
    questions: list[Question]
    doubts: dict[Doubt, dict[str, Mask]]
    unread: dict[str, Mask]

    def __repr__(self) -> str:
        rows, questions = counted(len(self.table), "row"), counted(len(self.questions), "question")
        return f"<Newcomers: {rows}, {questions}>"

    @property
    def by_position(self) -> bool:
        return self.orders is not None

    @property
    def fits(self) -> bool:
        return not any(question.stops for question in self.questions)

    @cached_property
    def labels(self) -> pd.Series:
        """Each row's ID, or "row 4" where it has none."""
        numbers = "row " + pd.Series(self.table.index + 1, self.table.index).astype("str")
        return numbers if self.ids is None else self.ids.fillna(numbers)

    @cached_property
    def waiting(self) -> Mask:
        """The rows with a cell in doubt."""
        cells = [mask for columns in self.doubts.values() for mask in columns.values()]
        return np.any([np.zeros(len(self.table), bool), *cells], axis=0)

    def require_fit(self, every_row: bool = False) -> "Newcomers":
        """Refuse a table that does not fit, or with `every_row`, that leaves any question open."""
        if not (open_ := [each for each in self.questions if each.stops or every_row]):
            return self
        if absent := [each.column for each in open_ if each.doubt is Doubt.COLUMN]:
            raise InputError(
                f"The table has no column for {quoted(absent, 8)}. {Doubt.COLUMN.value}"
            )
        sentences = [f"{each.sentence} {each.doubt.value}" for each in open_[:5]]
        if open_[5:]:
            sentences.append(f"Also in doubt: {quoted([each.column for each in open_[5:]], 8)}.")
        raise InputError(" ".join(sentences))

    def only(self, rows: slice) -> "Newcomers":
        """Some of the rows."""

        def cut(masks: dict[str, Mask]) -> dict[str, Mask]:
            return {name: mask[rows] for name, mask in masks.items()}

        return replace(
            self,
            table=self.table.iloc[rows],
            features=self.features.iloc[rows],
            ids=None if self.ids is None else self.ids.iloc[rows],
            doubts={doubt: cut(masks) for doubt, masks in self.doubts.items()},
            unread=cut(self.unread),
        )


@dataclass(frozen=True, repr=False)
class Terms:
    """What a trained model expects of a table. `columns` are those of its training table.

    Where the user has `words` of their own, `filed` are the same terms as the file had them.
    """

    columns: tuple[str, ...]
    roles: Roles
    classes: Classes
    profile: Profile
    words: Words = field(default_factory=Words, kw_only=True)
    filed: "Terms | None" = field(default=None, kw_only=True)

    @classmethod
    def of(cls, cohort: Cohort, rows: Integers) -> "Terms":
        """The terms that these training rows set."""
        columns, profile = tuple(cohort.table.columns.tolist()), Profile.of(cohort, rows)
        filed = Terms.of(cohort.as_filed, rows) if cohort.words else None
        return cls(columns, cohort.roles, cohort.classes, profile, words=cohort.words, filed=filed)

    @property
    def units(self) -> dict[str, str]:
        return self.words.units_by_name()

    def read(self, table: pd.DataFrame, answers: Answers, diagnosed: bool = False) -> Newcomers:
        """Read a second table. With `diagnosed`, it must also hold known diagnoses."""
        table = with_text_names(table)
        self._check_names(answers)
        return self._read(table, self._pair(table, answers), answers, diagnosed)

    def _pair(self, table: pd.DataFrame, answers: Answers) -> Pairing:
        """A column may come under the user's name or under the training file's."""
        if self.filed is None:
            return pair_columns(table, self, answers)
        back, name = self.words.backward(), self.words.name
        theirs: dict[str, Any] = {
            back[each]: each for each in back if each in table
        }  # under the user's names
        theirs |= {back.get(ours, ours): source for ours, source in answers.columns.items()}
        order = answers.order and tuple(back.get(each, each) for each in answers.order)
        sources, orders, questions = pair_columns(table, self.filed, Answers(theirs, order))
        return Pairing(
            {name(ours): source for ours, source in sources.items()},
            orders and [tuple(map(name, each)) for each in orders],
            [
                each._replace(column=name(each.column))
                for each in questions
                if name(each.column) in ("", *self.roles.features)
            ],
        )

    def read_one(self, values: Mapping[str, Any], answers: Answers) -> Newcomers:
        """Read one patient, given by feature. Features that are left out were not measured."""
        if not isinstance(values, Mapping | pd.Series):
            raise InputError("Give the patient's values as a dict, by feature.")
        values, features = dict(values), self.roles.features
        if unknown := values.keys() - set(features):
            raise InputError(
                f"There is no feature {quoted(unknown)}. Choose from {quoted(features)}."
            )
        self._check_names(answers)
        sources = {name: name if name in values else None for name in features}
        row = pd.DataFrame([values], index=[0])
        return self._read(row, Pairing(sources, None, []), answers, False)

    def _read(
        self, table: pd.DataFrame, pairing: Pairing, answers: Answers, diagnosed: bool
    ) -> Newcomers:
        roles, (sources, orders, questions) = self.roles, pairing
        if answers.patient_id is not None and roles.patient_id:
            sources[roles.patient_id] = find_columns(table, [answers.patient_id])[0]
        found = {ours: theirs for ours, theirs in sources.items() if theirs}
        matched = table[list(found.values())].set_axis(list(found), axis=1)
        matched = matched.reindex(columns=list(dict.fromkeys([*found, *roles.features])))
        for name in answers.values.keys() & found.keys():
            matched[name] = translated(matched[name], answers.values[name])
        for column, words in self.words.values.items():
            if (name := self.words.name(column)) in found:
                matched[name] = translated(matched[name], words)
        id_column = answers.patient_id or found.get(roles.patient_id or "")
        ids = None if id_column is None else as_text(table[find_columns(table, [id_column])[0]])
        used = {id_column, *(found.get(name) for name in (*roles.features, roles.label))}
        if diagnosed:
            times = roles.horizon.columns if roles.horizon else ()
            used |= {found.get(name) for name in (roles.current_test or "", *times)}
        extra = [name for name in table.columns.tolist() if name not in used]
        features, doubts, unread = self._read_cells(matched, answers)
        if not any(each.doubt is Doubt.ORDER for each in questions):
            unlike = misfits(features, self.profile)
            unlike_ = {each.column: each for each in unlike if each.column not in answers.confirm}
            asked = self._about_cells(matched, doubts)
            questions += unlike_.values()
            questions += [
                q for q in asked if q.doubt is not Doubt.EXTREME or q.column not in unlike_
            ]
            questions += self._about_diagnoses(matched) if diagnosed else []
        return Newcomers(matched, features, sources, orders, extra, ids, questions, doubts, unread)

    def strange_diagnoses(self, column: pd.Series) -> list[str]:
        """The cells of a diagnosis column that name no known class."""
        values = (*self.classes.set_aside, *chain(*self.classes.members))
        texts, known = distinct_texts(column)[1], {match_key(value) for value in values}
        return [t for t in texts if match_key(t) not in known and not names_no_diagnosis(t)]

    def values_text(self, name: str) -> str:
        """What a feature held in training."""
        if name in self.profile.categories:
            return quoted(self.profile.categories[name], 8)
        if name in self.profile.ranges:
            return span_text(self.profile.ranges[name])
        if name == self.roles.label:
            return f"the diagnosis: {quoted(self.codes(name))}"
        return "the patient ID" if name == self.roles.patient_id else "not used"

    def codes(self, name: str) -> tuple[str, ...]:
        """The values of a training column, if it had only a few."""
        if name == self.roles.label:
            return tuple(chain(*self.classes.members))
        if name in self.profile.ranges and is_coded(np.array(self.profile.ranges[name])):
            least, *_, greatest = map(int, self.profile.ranges[name])
            return tuple(map(str, range(least, greatest + 1)))
        return self.profile.categories.get(name, ())

    def _check_names(self, answers: Answers) -> None:
        if unknown := answers.named().union(answers.order or ()) - set(self.columns):
            raise InputError(
                f"The training table had no column {quoted(sorted(unknown, key=str))}. Choose from "
                f"{quoted(self.roles.features, 12)}."
            )
        if wrong := answers.convert.keys() - self.profile.ranges.keys():
            raise InputError(f"{quoted(wrong)} held no numbers to convert to. Use `values`.")

    def _read_cells(
        self, matched: pd.DataFrame, answers: Answers
    ) -> tuple[pd.DataFrame, dict[Doubt, dict[str, Mask]], dict[str, Mask]]:
        rules = {**self.roles.odd_cells, **answers.odd_cells}
        reading = replace(self.roles, odd_cells=rules, valid_ranges={})
        features, unread = prepare_features(matched, reading, self.profile)
        for name, (factor, amount) in answers.convert.items():
            features[name] = (features[name] * factor + amount).map(_without_rounding_error)
        doubted = {name for name in self.roles.features if name not in answers.confirm}
        extreme = {
            name: ((features[name] < low) | (features[name] > high)).to_numpy()
            for name, (low, high) in self.roles.valid_ranges.items()
            if name in doubted and name not in self.profile.categories
        }
        misspelt = {
            name: (features[name].notna() & ~features[name].isin(known)).to_numpy()
            for name in self.profile.categories
            if name in doubted and (known := self.profile.spellings(name))
        }
        text = {name: unread.pop(name) for name in list(unread) if name not in rules}
        doubts = {
            doubt: {name: cells for name, cells in columns.items() if cells.any()}
            for doubt, columns in zip(_CELL_DOUBTS, (text, misspelt, extreme), strict=True)
        }
        return features, doubts, unread

    def _about_cells(
        self, matched: pd.DataFrame, doubts: dict[Doubt, dict[str, Mask]]
    ) -> Iterator[Question]:
        for doubt, columns in doubts.items():
            for name, marked in columns.items():
                cells = as_text(matched[name][marked]).value_counts().index
                count, ours, theirs = int(marked.sum()), self.values_text(name), quoted(cells)
                limits = " to ".join(map(number_text, self.roles.valid_ranges.get(name, ())))
                sentence = (
                    f"{quoted([name])} holds {theirs} in {counted(count, 'row')} (first in patient "
                    f"row {marked.argmax() + 1:,}), "
                    + _CELL_DOUBTS[doubt].format(ours=ours, limits=limits)
                )
                habit = count >= max(HABIT_CELLS, HABIT_SHARE * matched[name].count())
                yield Question(
                    doubt, name, sentence, habit, ours, theirs, tuple(cells[:MOST_CELLS])
                )

    def _about_diagnoses(self, matched: pd.DataFrame) -> Iterator[Question]:
        label = self.roles.label
        if label not in matched:
            yield Question(Doubt.COLUMN, label, f"The table has no column for {quoted([label])}.")
        elif cells := self.strange_diagnoses(matched[label]):
            ours = quoted(self.codes(label), 12)
            sentence = f"{quoted([label])} holds {quoted(cells)}, but the models know only {ours}."
            yield Question(
                Doubt.DIAGNOSIS, label, sentence, True, ours, quoted(cells), (*cells[:MOST_CELLS],)
            )


_CELL_DOUBTS = {
    Doubt.TEXT: "where training had plain numbers: {ours}.",
    Doubt.SPELLING: "which training never saw. It had {ours}.",
    Doubt.EXTREME: "outside the {limits} that you allowed in training.",
}


def _without_rounding_error(value: float) -> float:
    """0.07 times 100 must fall on the same side of every cutoff as 7."""
    return float(f"{value:.12g}")

"""Settling the diagnosis column and its classes, as far as the choices and the table allow."""

from difflib import SequenceMatcher
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from classifier.data import vocabulary
from classifier.data.classes import among, recorded_classes, require_two
from classifier.data.codes import as_numbers, codes_among
from classifier.data.columns import Kind
from classifier.data.population import included_rows
from classifier.data.questions import Question
from classifier.data.suggest import MAX_CLASSES, suggest_label, suggest_positive
from classifier.errors import InputError
from classifier.phrases import quoted

if TYPE_CHECKING:
    from classifier.data.column_choices import ColumnChoices


class Diagnosis(NamedTuple):
    """`counts` has the included rows of each recorded class. `positive` is None while open."""

    label: str
    counts: pd.Series
    no_diagnosis: tuple[str, ...]
    positive: tuple[str, ...] | None
    questions: list[Question]

    @property
    def classes(self) -> list[str]:
        return [value for value in self.counts.index if value not in self.no_diagnosis]

    @property
    def negative(self) -> tuple[str, ...]:
        return tuple(value for value in self.classes if value not in (self.positive or ()))

    def require_classes(self) -> None:
        require_two(self.label, self.classes, list(self.no_diagnosis))


def find_diagnosis(
    table: pd.DataFrame, kinds: dict[str, Kind], choices: "ColumnChoices"
) -> Diagnosis:
    """The user's choices, the table's where there are none, and questions where neither is sure."""
    label, sure = (choices.label, True) if choices.label else suggest_label(table, kinds)
    if label is None:
        raise InputError(
            "No column looks like a diagnosis, with a few classes such as benign and malignant. "
            "Add one, or choose it yourself as the label. If your samples are in columns, say so "
            "in the reading options."
        )
    questions = []
    if not sure:
        text = f"It is not clear which column is the diagnosis. Is it {quoted([label])}?"
        questions.append(Question("label", text, "Name it as label."))
    column = table[label]
    counts = recorded_classes(column[included_rows(table, choices)[0]])
    aside = set(among(counts.index, choices.no_diagnosis))
    if choices.find_missing:
        stated = among(counts.index, [*(choices.positive or ()), *(choices.negative or ())])
        aside |= _undiagnosed(counts) - set(stated)
    found = Diagnosis(label, counts, among(counts.index, aside), None, questions)
    classes, positive = found.classes, among(found.classes, choices.positive or ())
    if not choices.positive and len(classes) == 2 and (disease := suggest_positive(classes, label)):
        positive = (disease,)
    if not positive and (len(classes) == 2 or choices.positive != ()):
        return found._replace(questions=[*questions, _which_disease(label, classes)])
    found = found._replace(positive=positive)
    if positive and _joins_unseen(found, choices):
        text = (
            f"{quoted(found.negative, MAX_CLASSES)} would all count as without the disease. Is "
            "that right?"
        )
        how = "If so, list them as negative. If not, add to positive or to no_diagnosis."
        questions.append(Question("negative", text, how))
    return found


def _undiagnosed(counts: pd.Series) -> set[str]:
    """The classes that say that there is no diagnosis, in words or by a code such as 999."""
    numbers = pd.Series(as_numbers(counts.index.to_series()), counts.index)
    codes = codes_among(as_numbers(numbers.repeat(counts.clip(upper=3).tolist())))
    return {
        *filter(vocabulary.names_no_diagnosis, counts.index),
        *counts.index[numbers.isin(codes)],
    }


def _which_disease(label: str, classes: list[str]) -> Question:
    apart = ", or keep all classes apart" if len(classes) > 2 else ""
    return Question(
        "positive",
        f"Say which class of {quoted([label])} is the disease{apart}.",
        f"It holds {quoted(classes)}. Name that class as positive.",
    )


def _joins_unseen(found: Diagnosis, choices: "ColumnChoices") -> bool:
    """Whether several classes would be the healthy group without the user having said so."""
    if len(found.negative) < 2 or found.negative == among(found.negative, choices.negative or ()):
        return False
    if choices.negative != ():
        return True
    # "All the rest" was said, but hardly meant for the disease by another name, or for a third
    # answer beside yes and no.
    return choices.find_missing and any(
        _spelt_alike(disease.casefold(), other.casefold())
        or (disease.isalpha() and vocabulary.disease_by_answer([disease, other], ""))
        for disease in found.positive or ()
        for other in found.negative
    )


def _spelt_alike(disease: str, other: str) -> bool:
    """As "M" and "malignant" are, or "malignant" and "malignnat"; but not "type 1" and "type 2"."""
    short, long = sorted([disease, other], key=len)
    if not (short.isalpha() and vocabulary.names_disease(long)):
        return False
    mistyped = short[0] == long[0] and SequenceMatcher(None, short, long).ratio() > 0.8
    return long.startswith(short) or mistyped

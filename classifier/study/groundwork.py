"""The first half of a session: from tables and choices to the patients who train."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from classifier.compute import Progress
from classifier.data.cohort import Cohort
from classifier.data.column_choices import ColumnChoices
from classifier.data.example import EXAMPLE_NAME, EXAMPLE_WORDS
from classifier.data.matching import Newcomers, Terms
from classifier.data.split import SplitPlan, make_split
from classifier.data.words import Words, renamed
from classifier.errors import InputError
from classifier.kinds.training import Trainer
from classifier.study.choices import Choices
from classifier.study.jobs import Job, Jobs
from classifier.study.source import Source
from classifier.study.study import Study
from classifier.study.test_file import with_test_rows

Result = TypeVar("Result")

# The slots that later results rest on. When one changes, all after it is stopped and freed.
_FOUNDATIONS = [
    "reading",
    "opening",
    "own cohort",
    "test terms",
    "test file",
    "cohort",
    "worded",
    "split",
]


class NoPatients(InputError):
    """There is no table yet."""


class Groundwork:
    """Tables and choices, as far as the patients and the split that the models train on.

    source, settled : the table of patients, or instead a cohort that is already settled
    test_source, external_source : a separate test file, and a file for external validation
    saved : an opened study file. Its models and figures stand while the choices are its own.
    """

    def __init__(self, jobs: Jobs, wait: Callable[[Job], Any] = Job.result) -> None:
        self.jobs, self._wait = jobs, wait
        self.choices = Choices()
        self.source: Source | None = None
        self.settled: Cohort | None = None
        self.test_source: Source | None = None
        self.external_source: Source | None = None
        self.saved: Study | None = None

    def choose(self, **changes: Any) -> None:
        """Change some choices. Thresholds are for one disease, and end with it."""
        before, filed = self.choices.columns, self.words().backward()
        if columns := changes.get("columns"):  # choices are kept under the file's own names
            changes["columns"] = renamed(columns, filed)
        if (adopted := changes.get("adopted")) and adopted.signature:
            signature = tuple(filed.get(name, name) for name in adopted.signature)
            changes["adopted"] = replace(adopted, signature=signature)
        self.choices = replace(self.choices, **changes)
        after = self.choices.columns
        if before and after and before.outcome != after.outcome:
            self.choices = replace(self.choices, thresholds={}, middle_zone=None)

    def change(self, part: str, **changes: Any) -> None:
        """Change some fields of one choice, such as the settings."""
        self.choose(**{part: replace(getattr(self.choices, part), **changes)})

    def compute(
        self, slot: str, key: Any, label: str | None, work: Callable[[Progress], Result]
    ) -> Result:
        """The result of `work`, computed again only when `key` changes."""
        if slot in _FOUNDATIONS[2:] and not self.jobs.find(slot, key):
            self.jobs.forget_all(but=_FOUNDATIONS[: _FOUNDATIONS.index(slot)])
        return self._wait(self.jobs.start(slot, key, label, work))

    def words(self) -> Words:
        if self.choices.words is None and self.source:
            return words_of(self.source)
        return self.choices.words or Words()

    def own_cohort(self) -> Cohort:
        """The cohort of the main table alone."""
        source, columns = self.source, self.choices.columns or ColumnChoices()
        if self.settled:
            return self.settled
        if source is None:
            raise NoPatients(
                "This study file holds no patients. Add its original table on the Data page."
                if self.saved
                else "First load a table of patients, or the example."
            )
        return self.compute(
            "own cohort",
            (source, columns),
            "Preparing the columns",
            lambda _: columns.settle(source.table, source.kinds),
        )

    def test_patients(self, test: Source) -> tuple[Terms, Newcomers]:
        """The separate test file, in the terms of the main table."""
        own, label = self.own_cohort(), "Matching the test file"
        terms = self.compute("test terms", own, label, lambda _: Terms.of(own, own.usable))
        answers = self.choices.test_answers.about(terms, test.table)
        read = partial(terms.read, test.table, answers, diagnosed=True)
        return terms, self.compute("test file", (own, test, answers), label, lambda _: read())

    def cohort(self) -> Cohort:
        """All the patients, in the user's own words."""
        filed, words = self._with_test_file(), self.words()
        return self.compute("worded", (filed, words), "Naming", lambda _: filed.in_words(words))

    def _with_test_file(self) -> Cohort:
        own, own_ids = self.own_cohort(), self.choices.own_test_ids
        if self.test_source is None:
            return own
        parts = own, self.test_patients(self.test_source)[1], own_ids
        return self.compute(
            "cohort", parts, "Adding the test file", lambda _: with_test_rows(*parts)
        )

    def plan(self) -> SplitPlan:
        if self.test_source and self.source:
            return replace(self.choices.plan, first_rows=len(self.source.table), test_file=True)
        return self.choices.plan

    def whole_trainer(self) -> Trainer:
        """The cohort and its split, before any signature narrows the features."""
        cohort, plan = self.cohort(), self.plan()
        return self.compute(
            "split",
            (cohort, plan),
            "Splitting the patients",
            lambda _: Trainer(cohort, make_split(cohort, plan), plan.seed),
        )

    def trainer(self) -> Trainer:
        """What the models train on."""
        whole, adopted = self.whole_trainer(), self.choices.in_force
        features = tuple(map(whole.cohort.words.name, adopted.signature or ()))
        if not features or not set(features) <= set(whole.cohort.roles.features):
            return whole
        return self.compute(
            "narrowed",
            (whole, features, adopted.by_fewest),
            "Selecting the features",
            lambda _: replace(whole, cohort=whole.cohort.narrowed(features, adopted.by_fewest)),
        )


def words_of(source: Source) -> Words:
    """The names that come with a file: its variable labels, or the example's classes."""
    if source.name == EXAMPLE_NAME:
        return EXAMPLE_WORDS
    return (
        Words.of_labels(source.reading.labels, source.table.columns)
        if source.reading and source.reading.labels
        else Words()
    )

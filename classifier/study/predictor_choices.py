"""What the user decided about which findings matter."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from classifier.data.cohort import Cohort
from classifier.data.words import Words

Purpose = Literal["odds ratios", "hazard ratios", "added value", "fewest features"]


@dataclass(frozen=True)
class Trial:
    """A set of features whose result was seen. `beyond` has the usual ones of an added value."""

    purpose: Purpose
    features: tuple[str, ...]
    beyond: tuple[str, ...] = ()


@dataclass(frozen=True)
class PredictorChoices:
    """The choices of the Predictors page.

    adjusted : the features to adjust for each other; none means all, if the patients allow it
    steps, references : by feature, what its ratio compares
    markers : those whose curves are drawn; none means the best
    sensitivity : what a marker's cutoff must reach; None is Youden's cutoff
    usual, new : the features of the added value; None is today's test, if there is one
    threshold : the risk from which one would act; None is the share who have the disease
    tried : every set that was evaluated, which a paper must own up to. No result depends on it.
    """

    adjusted: tuple[str, ...] = ()
    steps: Mapping[str, float] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)
    complete_cases: bool = False
    markers: tuple[str, ...] = ()
    sensitivity: float | None = None
    report_markers: bool = False
    usual: tuple[str, ...] | None = None
    new: tuple[str, ...] = ()
    threshold: float | None = None
    tried: tuple[Trial, ...] = ()

    def within(self, cohort: Cohort) -> "PredictorChoices":
        """The choices without the columns that this cohort lacks, and with `usual` settled."""
        markers = possible_markers(cohort)
        usual = _among(markers, todays_test(cohort) if self.usual is None else self.usual)
        return replace(
            self,
            adjusted=_among(cohort.roles.features, self.adjusted),
            markers=_among(markers, self.markers),
            usual=usual,
            new=_among(markers, set(self.new).difference(usual)),
        )

    def reworded(self, old: Words, new: Words) -> "PredictorChoices":
        """The same choices, after columns or their categories got other names."""
        filed = old.backward()

        def name(column: str) -> str:
            return new.name(filed.get(column, column))

        def names(columns: Iterable[str]) -> tuple[str, ...]:
            return tuple(sorted(map(name, columns)))

        def category(column: str, word: str) -> str:
            column = filed.get(column, column)
            codes = {ours: code for code, ours in old.values.get(column, {}).items()}
            return new.word(column, codes.get(word, word))

        return replace(
            self,
            adjusted=names(self.adjusted),
            steps={name(column): step for column, step in self.steps.items()},
            references={name(key): category(key, word) for key, word in self.references.items()},
            markers=names(self.markers),
            usual=self.usual and names(self.usual),
            new=names(self.new),
            tried=tuple(Trial(t.purpose, names(t.features), names(t.beyond)) for t in self.tried),
        )

    def having_tried(self, trial: Trial) -> "PredictorChoices":
        """The same choices, with this set on record once, in whatever order it was picked."""
        trial = Trial(trial.purpose, tuple(sorted(trial.features)), tuple(sorted(trial.beyond)))
        return self if trial in self.tried else replace(self, tried=(*self.tried, trial))


def _among(columns: tuple[str, ...], names: Iterable[str]) -> tuple[str, ...]:
    """In the columns' order, so that the order of picking changes no result."""
    return tuple(filter(set(names).__contains__, columns))


def todays_test(cohort: Cohort) -> tuple[str, ...]:
    """The current test's column, if there is one."""
    return (cohort.current_test,) if cohort.current_test else ()


def possible_markers(cohort: Cohort) -> tuple[str, ...]:
    """Today's test, then the features."""
    return tuple(dict.fromkeys([*todays_test(cohort), *cohort.roles.features]))

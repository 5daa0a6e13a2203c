"""The table of crude and adjusted ratios, for any family of regression."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from math import floor, inf, log10, nan
from typing import Any, Literal, TypedDict

import numpy as np
import pandas as pd

from classifier.compute import Progress, stage, unwatched
from classifier.data.arrays import Floats
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.inference.collinearity import (
    COLLINEAR,
    OVERLAPPING,
    Overlap,
    overlaps,
    recorded_collinearity,
)
from classifier.inference.family import Family
from classifier.inference.imputation import filled
from classifier.inference.outcome import Outcome
from classifier.inference.pooling import effects, likelihood_ratio
from classifier.inference.regression import (
    FEW_PATIENTS,
    Regression,
    count_events,
    obstacle,
    regress,
)
from classifier.inference.sample import Sample, find_each, unit_of
from classifier.inference.terms import Term, encode, make_terms
from classifier.phrases import counted, number_text, quoted

Steps = Mapping[str, float | Literal["auto"]] | Literal["auto"] | None

MOST_CRUDE = 2000
COMFORTABLE_EVENTS_A_TERM = 10
_COLUMNS = ["ratio", "low", "high", "p", "overall_p"]


class Options(TypedDict, total=False):
    """The arguments that `odds_ratios` describes."""

    steps: Steps
    references: Mapping[str, Any] | None
    complete_cases: bool
    adjust: bool
    seed: int
    progress: Progress


@dataclass(frozen=True, eq=False)
class Ratios:
    """Crude and adjusted ratios, and what a reader must know about them.

    table : a row a term; see `odds_ratios`
    method : "maximum likelihood" or "Firth"; empty if there are no adjusted ratios
    rows, patients : how many the analysis used
    imputations : the number of imputed tables, or 0
    methods : sentences on how the ratios were made
    cautions : sentences on what is left out or unsure; the table has those on single terms
    proportionality, assumption : for hazard ratios, `check_proportionality`, and that in words
    """

    table: pd.DataFrame
    method: str
    rows: int
    patients: int
    imputations: int
    methods: tuple[str, ...]
    cautions: tuple[str, ...]
    proportionality: pd.DataFrame | None = None
    assumption: str = ""

    @property
    def explanations(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.cautions, self.assumption, *self.methods)))


def estimate_ratios(
    cohort: Cohort,
    features: Iterable[Any] | None,
    steps: Steps = None,
    references: Mapping[str, Any] | None = None,
    complete_cases: bool = False,
    adjust: bool = True,
    seed: int = 0,
    progress: Progress = unwatched,
) -> tuple[Ratios, list[Regression]]:
    """The ratios, and the regression behind the adjusted ones or else those behind the crude."""
    sample = Sample.of(cohort, features)
    family = Outcome.of(cohort, sample).family
    if not sample.names:
        raise InputError("No feature is chosen. Choose at least one.")
    cautions = []
    if complete_cases and not sample.complete.all():
        cautions.append(
            f"Only complete rows are used: {int((~sample.complete).sum()):,} of "
            f"{len(sample.rows):,} are left out for a missing value."
        )
        sample, family = _complete_rows(sample, family)
    if cohort.candidates:
        cautions.append(
            "These features were selected by the same patients' diagnoses, so the ratios are too "
            "far from 1 and the p-values too small."
        )
    terms = make_terms(
        sample, _by_feature(cohort, {} if references is None else references, "references")
    )
    sizes = _steps(cohort, terms, steps)
    work = _Work(sample, family, unit_of(cohort), terms, cautions)
    work.fit_crude(stage(progress, 0, 0.15))
    if adjust:
        work.fit_adjusted(seed, stage(progress, 0.15, 1))
    table = work.table(sizes)
    progress(1.0)
    counts = len(sample.rows), sample.n_patients, work.imputations
    ratios = Ratios(table, work.method, *counts, tuple(work.methods), tuple(cautions))
    return ratios, work.regressions


class _Work:
    """The effects of the terms as they are fitted, and the remarks that gather on the way."""

    def __init__(
        self, sample: Sample, family: Family, unit: str, terms: list[Term], cautions: list[str]
    ) -> None:
        self.sample, self.family, self.unit, self.terms = sample, family, unit, terms
        self.varying = [term for term in terms if term.scale]
        self.crude: dict[Term, Floats] = {}
        self.adjusted: dict[Term, Floats] = {}
        self.notes = {
            term: [] if term.scale else ["It never varies in the rows used, so it has no ratio."]
            for term in terms
        }
        self.cautions, self.method, self.imputations = cautions, "", 0
        self.methods: list[str] = []
        self.regressions: list[Regression] = []

    def fit_crude(self, progress: Progress) -> None:
        by_feature = {name: list(own) for name, own in groupby(self.varying, lambda t: t.feature)}
        if len(by_feature) > MOST_CRUDE:
            self.cautions.append(
                f"There are no crude ratios for over {MOST_CRUDE:,} features. Screen them as "
                "single markers, which gives false discovery rates."
            )
            return
        for place, name in enumerate(self.sample.names):
            if not (own := by_feature.get(name)):
                continue
            sample, family = _complete_rows(self.sample.only_features([place]), self.family)
            if reason := obstacle(sample, family, len(own), self.unit):
                self._note(own, f"It has no crude ratio: {reason}.")
                continue
            regression = regress(sample, family, own)
            self.crude |= _figures(regression)
            self.regressions.append(regression)
            if regression.penalised:
                self._note(
                    own,
                    "Some values of this feature occur with one outcome only, so the crude ratio "
                    "is Firth's. Read its interval rather than its size.",
                )
            progress((place + 1) / len(self.sample.names))
        if self.crude:
            self.methods.append(
                "A crude ratio is for one feature alone, in the rows where it is recorded."
            )

    def fit_adjusted(self, seed: int, progress: Progress) -> None:
        if not self.varying:
            self.cautions.append("There are no ratios, as no feature varies in the rows used.")
            return
        if reason := obstacle(self.sample, self.family, len(self.varying), self.unit):
            self.cautions.append(
                f"There are no adjusted ratios: {reason}. Choose fewer features, or add patients."
            )
            self._note(self.varying, "The table cannot support an adjusted ratio for it.")
            return
        collinear, needed = recorded_collinearity(self.varying, self.sample)
        regression = regress(self.sample, self.family, needed, seed, stage(progress, 0, 0.7))
        self.regressions = [regression]
        self.adjusted = _figures(regression, stage(progress, 0.7, 1))
        encoded = encode(needed, filled(regression.sample, regression.draws[0]))
        self._judge(dict(zip(needed, overlaps(needed, encoded), strict=True)) | collinear)
        self.method = "Firth" if regression.penalised else "maximum likelihood"
        self.imputations = len(regression.draws) if len(regression.draws) > 1 else 0
        self.methods += [
            "An adjusted ratio holds the other features fixed.",
            *regression.methods(self.unit),
            "The 95% intervals and p-values are "
            + ("from the profile penalised likelihood." if regression.penalised else "Wald's."),
        ]
        self._caution_if_few(len(regression.terms))

    def _judge(self, found: dict[Term, Overlap]) -> None:
        tangled = []
        for term, (inflation, partners) in found.items():
            others = quoted(partners, 3) or "the other terms"
            if inflation > COLLINEAR or term not in self.adjusted:
                self.adjusted.pop(term, None)
                tangled.append(term.feature)
                self._note([term], f"It follows from {others}, so it has no adjusted ratio.")
            elif inflation > OVERLAPPING and partners:
                self._note([term], f"It overlaps with {others}, so its adjusted ratio is unstable.")
        if tangled:
            self.cautions.append(
                f"The effects of {quoted(dict.fromkeys(tangled))} cannot be told apart, as some "
                "follow from the others (collinearity). Leave one out to see the rest. The other "
                "ratios are still adjusted for them."
            )

    def _caution_if_few(self, n_terms: int) -> None:
        events, described = count_events(self.sample, self.family, self.unit)
        if events < COMFORTABLE_EVENTS_A_TERM * n_terms:
            self.cautions.append(
                f"{events:,} patients {described} are few for {counted(n_terms, 'term')}: with "
                f"under {COMFORTABLE_EVENTS_A_TERM} a term, adjusted ratios tend to lie too far "
                "from 1."
            )
        if self.sample.clustered and self.sample.n_patients < FEW_PATIENTS:
            self.cautions.append(
                f"With only {counted(self.sample.n_patients, self.unit)}, the intervals are rough."
            )

    def _note(self, terms: list[Term], sentence: str) -> None:
        for term in terms:
            self.notes[term].append(sentence)

    def table(self, steps: list[float]) -> pd.DataFrame:
        terms, sample = self.terms, self.sample
        recorded = dict(zip(sample.names, (~sample.gaps).sum(axis=1).tolist(), strict=True))
        figures = np.hstack([self._ratios(each, steps) for each in (self.adjusted, self.crude)])
        for term, step in zip(terms, steps, strict=True):
            if step > 10 * term.scale > 0:
                self._note(
                    [term],
                    f"A step of {number_text(step)} is far more than patients differ by, which "
                    f"makes the ratio extreme. Try {number_text(_round_step(term))}.",
                )
            if term.scale and 2 * recorded[term.feature] < len(sample.rows):
                self._note([term], "Most of its values are missing.")
        table = pd.DataFrame(
            figures,
            pd.Index([term.name for term in terms], name="term"),
            [*_COLUMNS, *(f"crude_{name}" for name in _COLUMNS)],
        )
        return table.assign(
            feature=[term.feature for term in terms],
            category=[term.category for term in terms],
            reference=[term.reference for term in terms],
            step=steps,
            recorded=[recorded[term.feature] for term in terms],
            in_category=[
                nan if term.level is None else round(term.centre * recorded[term.feature])
                for term in terms
            ],
            note=[" ".join(dict.fromkeys(self.notes[term])) for term in terms],
        )

    def _ratios(self, found: dict[Term, Floats], steps: list[float]) -> Floats:
        figures = np.array([found.get(term, [nan] * len(_COLUMNS)) for term in self.terms])
        figures[:, :3] *= np.nan_to_num(steps, nan=1)[:, None]
        vast = (np.abs(figures[:, :3]) > 700).any(axis=1)
        self._note([self.terms[i] for i in np.flatnonzero(vast)], "A ratio is too vast to write.")
        figures[vast, :3] = nan
        figures[:, :3] = np.exp(figures[:, :3])
        return figures


def _figures(regression: Regression, progress: Progress = unwatched) -> dict[Term, Floats]:
    """Each term's effect and p, then its feature's p, which no choice of reference changes."""
    found = effects(regression, progress)
    overall, features = found[:, -1].copy(), [term.feature for term in regression.terms]
    for name in dict.fromkeys(features):
        if len(own := [place for place, each in enumerate(features) if each == name]) > 1:
            overall[own] = likelihood_ratio(regression, own).p
    return dict(zip(regression.terms, np.column_stack([found, overall]), strict=True))


def _complete_rows(sample: Sample, family: Family) -> tuple[Sample, Family]:
    return sample.only_rows(sample.complete), family.only(sample.complete)


def _by_feature(cohort: Cohort, given: Any, argument: str) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise InputError(f"Give {argument} as a dictionary with an entry for each feature to set.")
    return dict(zip(find_each(cohort, given), given.values(), strict=True))


def _steps(cohort: Cohort, terms: list[Term], steps: Steps) -> list[float]:
    """The rise that each term's ratio is for. NaN for a category."""
    if isinstance(steps, str) and steps == "auto":
        steps = {term.feature: "auto" for term in terms}
    wanted = {} if steps is None else _by_feature(cohort, steps, "steps")
    given = {name: step for name, step in wanted.items() if str(step) != "auto"}
    categorical = {term.feature for term in terms if term.level is not None}
    for name, step in given.items():
        if name in categorical:
            raise InputError(f"Column {quoted([name])} holds categories. Give it no step.")
        if not (isinstance(step, int | float | np.number) and 0 < step < inf):
            raise InputError(f"The step of {quoted([name])} is {step!r}. Give a number above 0.")
    automatic = {term.feature: _round_step(term) for term in terms if term.feature in wanted}
    sizes = automatic | given
    return [float(sizes.get(term.feature, 1)) if term.level is None else nan for term in terms]


def _round_step(term: Term) -> float:
    """The round number nearest to half a standard deviation, so that terms' ratios compare."""
    if not term.scale:
        return 1.0
    ideal = log10(term.scale / 2)
    steps = (float(f"{lead}e{floor(ideal)}") for lead in (1, 2, 5, 10))
    step = min(steps, key=lambda each: abs(log10(each) - ideal))
    return max(step, 1.0) if term.whole else step

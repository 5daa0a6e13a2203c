"""One regression of any family, fitted to each imputed table, with errors that count patients."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from classifier.compute import Progress, stage, unwatched
from classifier.data.arrays import Floats
from classifier.inference.collinearity import independent
from classifier.inference.family import Family, Fit
from classifier.inference.imputation import filled, imputation_count, impute
from classifier.inference.likelihood import MANY_ROWS, highest_peak
from classifier.inference.sample import Mask, Sample, sum_by_patient
from classifier.inference.terms import Term, encode, owners
from classifier.phrases import counted

MOST_TERMS = 200
FEWEST_EVENTS = 3
EVENTS_A_TERM = 2
FEW_PATIENTS = 30
FEW_IN_CATEGORY = 10


@dataclass(frozen=True, eq=False)
class Regression:
    """`draws`, `fits` and `covariances` have an entry for each imputed table, or just one.

    terms : those that were fitted, which leaves out any that earlier ones determine
    covariances : of the terms' weights, allowing for repeated patients
    """

    sample: Sample
    family: Family
    terms: list[Term]
    draws: list[Floats]
    fits: list[Fit]
    covariances: list[Floats]

    @property
    def penalised(self) -> bool:
        return self.fits[0].penalised

    @property
    def freedom(self) -> float:
        """The degrees of freedom of one table's errors."""
        return self.sample.n_patients - 1 if self.sample.clustered else np.inf

    def encoded(self, table: int) -> Floats:
        return encode(self.terms, filled(self.sample, self.draws[table]))

    def methods(self, unit: str) -> list[str]:
        """How it was fitted, in sentences. `unit` is what rows are grouped by."""
        sample, name = self.sample, self.family.name
        rows = counted(len(sample.rows), "row")
        sentences = [f"{name} was fitted by maximum likelihood, on {rows}."]
        if self.penalised:
            sentences = [
                f"{name} was fitted with Firth's penalty, on {rows}, because "
                "some values separate the outcomes and maximum likelihood has no finite answer."
            ]
        if sample.clustered:
            sentences.append(
                f"The rows come from {counted(sample.n_patients, unit)}, and the errors allow "
                f"for a {unit}'s rows being alike (clustered errors)."
            )
        if len(self.draws) > 1:
            sentences.append(
                f"Values missing in {counted(int((~sample.complete).sum()), 'row')} were imputed "
                f"{len(self.draws)} times by chained equations, from the other features and the "
                "outcome, and the results pooled by Rubin's rules. This assumes that the "
                "recorded values explain why others are missing."
            )
        return sentences


def count_events(sample: Sample, family: Family, unit: str) -> tuple[int, str]:
    """The patients whose number limits that of the terms, and words for them."""
    rows, described = family.events()
    return int(rows.sum()) if unit == "group" else sample.count_patients(rows), described


def obstacle(sample: Sample, family: Family, n_terms: int, unit: str) -> str:
    """Why so many terms cannot be fitted to these rows. Empty if they can."""
    events, described = count_events(sample, family, unit)
    if events < (needed := max(FEWEST_EVENTS, EVENTS_A_TERM * n_terms)):
        return (
            f"{counted(n_terms, 'term')} would need at least {needed:,} patients {described}, "
            f"and the rows in use hold {events:,}"
        )
    if n_terms > MOST_TERMS:
        return f"{n_terms:,} terms are more than the limit of {MOST_TERMS}"
    if sample.n_patients < FEWEST_EVENTS:
        return f"{counted(sample.n_patients, unit)} cannot show how much {unit}s differ"
    return ""


def regress(
    sample: Sample,
    family: Family,
    terms: Sequence[Term],
    seed: int = 0,
    progress: Progress = unwatched,
) -> Regression:
    """Maximum likelihood, or Firth's for all tables if any one of them is separated."""
    sample = sample.only_features(np.unique(owners(terms, sample)))
    draws, count = [np.empty(0)], imputation_count(sample)
    if count > 1:
        draws = []
        for random in np.random.default_rng(seed).spawn(count):
            draws.append(impute(sample, terms, family.outcome_terms(), random))
            progress(0.6 * len(draws) / count)
    kept = np.ones(len(terms), bool)
    for draw in draws if len(terms) > 1 else []:
        kept &= independent(encode(terms, filled(sample, draw)))
    terms = [term for term, keep in zip(terms, kept, strict=True) if keep]
    regression = Regression(sample, family, terms, draws, [], [])
    fitting = stage(progress, 0.6, 1)
    if not _fit_tables(regression, False, fitting):
        _fit_tables(regression, True, fitting)
    return regression


def _fit_tables(regression: Regression, penalised: bool, progress: Progress) -> bool:
    """Fill in the fits and covariances, unless a table has no finite fit."""
    fits: list[Fit] = []
    family, covariances = regression.family, []
    for table in range(len(regression.draws)):
        encoded = regression.encoded(table)
        fit = family.fit(encoded, penalised, fits[0].weights if fits else None)
        if fit and penalised and not fits and len(encoded) > 1 and encoded.shape[1] <= MANY_ROWS:
            fit = family.fit(encoded, True, highest_peak(family.objective(encoded, True), fit))
        if fit is None:
            return False
        fits.append(fit)
        covariances.append(_covariance(regression, encoded, fit))
        progress(len(fits) / len(regression.draws))
    regression.fits.extend(fits)
    regression.covariances.extend(covariances)
    return True


def _covariance(regression: Regression, encoded: Floats, fit: Fit) -> Floats:
    """The sandwich by patient, with Stata's factor, or a cautious stand-in where it fails."""
    sample, size = regression.sample, len(encoded)
    model = fit.covariance[:size, :size]
    if not sample.clustered:
        return model
    influences = fit.covariance[:size] @ regression.family.scores(encoded, fit)
    totals = sum_by_patient(influences, sample.patients)
    n_rows, n_patients = len(sample.rows), sample.n_patients
    factor = n_patients / (n_patients - 1) * (n_rows - 1) / (n_rows - len(fit.weights))
    sandwich = factor * totals @ totals.T
    if fit.penalised:
        # Separated rows leave no residuals, so the sandwich only tells how alike the rows are.
        effects = (totals**2).sum(axis=1) / (influences**2).sum(axis=1)
        widening = np.sqrt(effects.clip(min=max(effects.mean(), 1)))
        return model * np.outer(widening, widening)
    shortfall = (model.diagonal() - sandwich.diagonal()).clip(min=0)
    return sandwich + np.diag(shortfall * _rests_on_few(regression, encoded))


def _rests_on_few(regression: Regression, encoded: Floats) -> Mask:
    """The terms for which too few patients differ to trust a sandwich that is narrow."""
    sample = regression.sample
    few = np.full(len(encoded), sample.n_patients < FEW_PATIENTS)
    for place, (term, values) in enumerate(zip(regression.terms, encoded, strict=True)):
        if term.level is not None:
            sides = sample.count_patients(values > 0), sample.count_patients(values < 0)
            few[place] |= min(sides) < FEW_IN_CATEGORY
    return few

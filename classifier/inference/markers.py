"""Each feature alone, as a diagnostic test."""

from collections.abc import Iterable
from functools import cache
from math import isnan, nan
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from classifier.compute import Progress, map_on_threads, spans, thread_count, unwatched
from classifier.data.arrays import Floats, Integers
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.evaluation import curves
from classifier.evaluation.intervals import wilson
from classifier.evaluation.outcomes import Outcomes
from classifier.evaluation.ranking import auc_interval
from classifier.inference.aucs import (
    AucComparison,
    auc_of,
    compare_placements,
    fold_placements,
)
from classifier.inference.cutoffs import YOUDEN, choose_cutoff, scan
from classifier.inference.folds import held_out_rows, number_folds
from classifier.inference.outcome import Outcome
from classifier.inference.rare import category_p, guard_rare_values
from classifier.inference.sample import Mask, Sample, refuse_selected, require_share
from classifier.phrases import listed, quoted

FEWEST_IN_CLASS = 3


def single_markers(
    cohort: Cohort,
    features: Iterable[Any] | None = None,
    *,
    sensitivity: float | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
) -> pd.DataFrame:
    """How well each feature tells the two classes apart, in the rows where it is recorded.

    features : by default all; the false discovery rate is among these
    sensitivity : the share of the diseased that a cutoff must find; by default it is Youden's

    A row a feature: `auc`, `low`, `high`; the `direction` of disease ("higher", "lower" or
    "category"); the `cutoff`, or the categories that are `flagged`; the cross-validated
    `sensitivity` and `specificity`, each also with `_low` and `_high`; `p`, `fdr`, the number of
    `rows`, and a `note` that says why figures are NaN. With follow-up, the measures are for the
    event by the horizon, with censoring weights.

    Example: `single_markers(cohort, sensitivity=0.95).nlargest(5, "auc")`
    """
    if sensitivity is not None:
        require_share(sensitivity, "wanted sensitivity", up_to_one=True)
    refuse_selected(cohort)
    sample, wanted = Sample.of(cohort, features), float(sensitivity or YOUDEN)
    if not sample.names:
        raise InputError("No feature is chosen. Choose at least one.")
    outcome, folds = Outcome.of(cohort, sample), _folds(cohort, sample, seed)
    diseased, known = outcome.diseased, outcome.known
    signs = np.where(diseased, 1.0, -1.0)
    outcomes = signs * outcome.weights, outcome.family.residuals(), sample.patients
    relearned = np.empty((0 if known.all() else len(folds), folds.max() + 1, len(signs)))
    for repeat, fold in np.ndindex(relearned.shape[:2]):
        relearned[repeat, fold] = signs * outcome.weights_within(folds[repeat] != fold)

    def scan_some(markers: slice) -> Floats:
        values = sample.values[markers]
        return scan(values, values.argsort(axis=1), *outcomes, folds, relearned, wanted)

    tasks = spans(len(sample.names), 200_000 // len(sample.rows) + 1)
    figures = np.vstack(map_on_threads(scan_some, tasks, thread_count(-1), progress))
    auc, p, side, cutoff, found, cleared, n_ill, n_well = figures.T
    auc[:], p[:] = np.maximum(auc, 1 - auc), 2 * ndtr(-np.abs(p))
    direction = np.where(side > 0, "higher", "lower").astype(object)
    flagged = np.full(len(auc), "", object)
    numbers = np.array([name not in sample.categories for name in sample.names])
    p[numbers] = guard_rare_values(
        sample.values[numbers].compress(known, axis=1), diseased[known], p[numbers]
    )
    _name_yes_or_no(sample.values, side, cutoff, flagged)
    for place, name in enumerate(sample.names):
        if name in sample.categories and not isnan(auc[place]):
            rows = ~sample.gaps[place]
            one = sample.only_features([place]).only_rows(rows)
            auc[place], p[place], found[place], cleared[place], flagged[place] = _category(
                one, outcome.only(rows), folds[:, rows], wanted
            )
            direction[place], cutoff[place] = "category", nan
    recorded = [(~sample.gaps & members).sum(axis=1) for members in (diseased, outcome.well)]
    few = np.minimum(*recorded) < FEWEST_IN_CLASS
    constant = np.fmax.reduce(sample.values, axis=1) == np.fmin.reduce(sample.values, axis=1)
    undefined = few | np.isnan(auc + found + cleared)
    figures[undefined], direction[undefined], flagged[undefined] = nan, "", ""
    fdr = p.copy()
    fdr[~undefined] = false_discovery_control(p[~undefined])
    low, high = _ends(auc_interval, auc, n_ill, n_well)
    columns: dict[str, Any] = {"auc": auc, "low": low, "high": high, "direction": direction}
    columns |= {"cutoff": cutoff, "flagged": flagged}
    for name, share, size in (("sensitivity", found, n_ill), ("specificity", cleared, n_well)):
        low, high = _ends(_wilson_ends, share, size)
        columns |= {name: share, f"{name}_low": low, f"{name}_high": high}
    reasons = ["It never varies.", "Too few patients of one class have a value."]
    columns |= {"p": p, "fdr": fdr, "rows": (~sample.gaps).sum(axis=1)}
    columns["note"] = np.select([constant, undefined], reasons, "")
    return pd.DataFrame(columns, pd.Index(sample.names, name="feature"))


def marker_roc(cohort: Cohort, feature: Any, *, seed: int = 0) -> pd.DataFrame:
    """One feature's ROC curve: `sensitivity` at each rate of `false_alarms`.

    That of three or more categories is the mean over the folds.

    Example: `marker_roc(cohort, "glucose").plot(x="false_alarms")`
    """
    sample, outcome, folds = _recorded(cohort, [feature], seed)
    scores, folds = _scores(sample, 0, outcome, folds)
    points = []
    for repeat, rows in held_out_rows(folds):
        part, ranked = outcome.only(rows), scores[repeat, rows][None]
        if part.diseased.any() and part.well.any():
            judged = part.diseased, sample.patients[rows], ranked > 0, ranked, folds[:1, rows]
            points.append(curves.roc(Outcomes(*judged, follow_up=part.follow_up)))
    if not points:
        raise _too_few(sample)
    return pd.DataFrame(np.mean(points, axis=0), columns=points[0].columns)


def compare_markers(cohort: Cohort, first: Any, second: Any, *, seed: int = 0) -> AucComparison:
    """DeLong's test of two features' AUCs, in the rows that have both.

    Each is read in the direction in which it points to the disease.

    Example: `compare_markers(cohort, "glucose", "resistin").p`
    """
    sample, outcome, folds = _recorded(cohort, [first, second], seed)
    if len(sample.names) < 2:
        raise InputError(f"Both markers are {quoted(sample.names)}. Choose two different ones.")
    placed = [fold_placements(*_scores(sample, i, outcome, folds), outcome) for i in (0, 1)]
    return compare_placements(placed[0], placed[1], outcome, sample.patients)


def _folds(cohort: Cohort, sample: Sample, seed: int) -> Integers:
    return number_folds(cohort, sample, 4 if len(sample.rows) <= 5000 else 1, seed)


def _recorded(cohort: Cohort, features: list[Any], seed: int) -> tuple[Sample, Outcome, Integers]:
    """The rows that have all these features, with their diagnoses and folds."""
    sample = Sample.of(cohort, features)
    outcome = Outcome.of(cohort, sample).only(sample.complete)
    if min(outcome.diseased.sum(), outcome.well.sum()) < FEWEST_IN_CLASS:
        raise _too_few(sample)
    folds = _folds(cohort, sample, seed)[:, sample.complete]
    return sample.only_rows(sample.complete), outcome, folds


def _too_few(sample: Sample) -> InputError:
    return InputError(
        f"Too few patients of one class have a value of {quoted(sample.names)}. Choose another "
        "feature, or add patients."
    )


def _scores(
    sample: Sample, place: int, outcome: Outcome, folds: Integers
) -> tuple[Floats, Integers]:
    """Scores that rise with the disease, and the folds within which they compare."""
    values = sample.values[place]
    if sample.names[place] not in sample.categories or len(np.unique(values)) <= 2:
        side = _cutoff(values, outcome.diseased, outcome.weights, YOUDEN)[0]
        return side * values[None], np.zeros((1, len(values)), np.intp)
    codes, scores = values.astype(np.intp), np.empty(folds.shape)
    for repeat, held in held_out_rows(folds):
        risks = _category_risks(codes, outcome.diseased, outcome.weights_within(~held))
        scores[repeat, held] = risks[codes[held]]
    return scores, folds


def _cutoff(scores: Floats, diseased: Mask, weights: Floats, wanted: float) -> tuple[float, float]:
    rows = np.flatnonzero(weights)
    order = rows[scores[rows].argsort()]
    return choose_cutoff(scores[order], np.where(diseased, weights, -weights)[order], wanted)


def _category_risks(codes: Integers, diseased: Mask, weights: Floats) -> Floats:
    """The share diseased in each category, drawn towards the overall one by a single patient."""
    overall = weights @ diseased / max(weights.sum(), 1)
    return (np.bincount(codes, weights * diseased) + overall) / (np.bincount(codes, weights) + 1)


def _flagged_categories(codes: Integers, diseased: Mask, weights: Floats, wanted: float) -> Mask:
    risks = _category_risks(codes, diseased, weights)
    side, cutoff = _cutoff(risks[codes], diseased, weights, wanted)
    return side * risks >= side * cutoff


def _category(
    sample: Sample, outcome: Outcome, folds: Integers, wanted: float
) -> tuple[float, float, float, float, str]:
    """The AUC, p, sensitivity, specificity and flagged categories of a sample's only feature."""
    codes, diseased, weights = sample.values[0].astype(np.intp), outcome.diseased, outcome.weights
    placed = fold_placements(*_scores(sample, 0, outcome, folds), outcome)
    calls = np.empty(folds.shape, bool)
    for repeat, held in held_out_rows(folds):
        learned = _flagged_categories(codes, diseased, outcome.weights_within(~held), wanted)
        calls[repeat, held] = learned[codes[held]]
    flagged, right = (
        _flagged_categories(codes, diseased, weights, wanted),
        (calls == diseased).mean(axis=0),
    )
    categories = sample.categories[sample.names[0]]
    return (
        auc_of(placed, outcome, sample.patients).value,
        category_p(codes, outcome, sample.patients),
        float(np.average(right, weights=weights * diseased)),
        float(np.average(right, weights=weights * ~diseased)),
        listed([categories[code] for code in np.unique(codes) if flagged[code]]),
    )


def _name_yes_or_no(values: Floats, side: Floats, cutoff: Floats, flagged: Any) -> None:
    """A column of 0 and 1 flags one of them, rather than values beyond a half."""
    binary = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=1)
    flagged[binary], cutoff[binary] = np.where(side[binary] > 0, "yes", "no"), side[binary] > 0


def _wilson_ends(share: float, size: float) -> tuple[float, float]:
    estimate = wilson(share, size)
    return estimate.low, estimate.high


def _ends(interval: Any, *columns: Floats) -> Floats:
    """The low and high ends for each marker. Thousands of markers share a few hundred."""
    once = cache(interval)
    rows = np.column_stack(columns).tolist()
    return np.array([(nan, nan) if isnan(row[0]) else once(*row) for row in rows]).T

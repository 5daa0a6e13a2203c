"""Whether new features add to the usual ones."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isnan, nan
from typing import Any

import numpy as np
from scipy.special import logit

from classifier.compute import Progress, stage, unwatched
from classifier.data.arrays import Floats, Integers
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.evaluation.findings import change_text
from classifier.evaluation.intervals import Estimate, Z, patient_error
from classifier.evaluation.refitting import ON_NOISE
from classifier.inference.aucs import compare_placements, fold_placements
from classifier.inference.collinearity import recorded_collinearity
from classifier.inference.family import Family
from classifier.inference.folds import held_out_rows, number_folds, prepare_fold, repeats_for
from classifier.inference.outcome import Outcome
from classifier.inference.pooling import LikelihoodRatio, likelihood_ratio
from classifier.inference.regression import obstacle, regress
from classifier.inference.sample import (
    Sample,
    find_features,
    refuse_selected,
    require_share,
    unit_of,
)
from classifier.inference.terms import make_terms
from classifier.inference.wording import (
    auc_name,
    class_names,
    model_words,
    p_text,
    weighting,
)
from classifier.phrases import counted, quoted

_UNTESTED = LikelihoodRatio(nan, 0, nan)


@dataclass(frozen=True)
class AddedValue:
    """What the `new` features add to the `base` ones.

    chi_squared, freedom, p : the likelihood-ratio test; NaN if `methods` says that there is none
    base_auc, full_auc, auc_difference : cross-validated, without and with the new features
    net_benefit_difference : the gain in true findings a patient, net of false alarms, from
        acting at a risk of `threshold`
    sentence : the answer in plain words
    measure : the name of the AUC, with the horizon if there is one
    """

    base: tuple[str, ...]
    new: tuple[str, ...]
    chi_squared: float
    freedom: int
    p: float
    base_auc: Estimate
    full_auc: Estimate
    auc_difference: Estimate
    threshold: float
    net_benefit_difference: Estimate
    sentence: str
    methods: tuple[str, ...]
    measure: str = "AUC"


def added_value(
    cohort: Cohort,
    base: Iterable[Any],
    new: Iterable[Any],
    *,
    threshold: float | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
) -> AddedValue:
    """Whether the `new` features improve a logistic or Cox regression on the `base` ones.

    base : the usual features, which may be none, or include `cohort.current_test`
    threshold : the risk from which one would act; by default the share who have the disease,
        or with follow-up the Kaplan-Meier risk by the horizon

    Example: `added_value(cohort, base=["age", "BMI"], new=["resistin"]).sentence`
    """
    base, new = (find_features(cohort, () if names is None else names) for names in (base, new))
    if not new:
        raise InputError("No new feature is chosen. Choose at least one to add.")
    if both := [name for name in new if name in base]:
        raise InputError(f"{quoted(both)} cannot be both usual and new. Remove it from one list.")
    refuse_selected(cohort)
    sample, left_out = _with_todays_test(Sample.of(cohort, base + new), cohort.current_test)
    outcome = Outcome.of(cohort, sample)
    folds = number_folds(cohort, sample, repeats_for(sample.values.size), seed)
    if threshold is None:
        risk = np.average(outcome.diseased, weights=outcome.weights)
        threshold = min(float(f"{risk:.2g}"), 0.99)
    require_share(threshold, "threshold")
    family = outcome.family
    test, methods = _test(sample, family, new, unit_of(cohort), seed, stage(progress, 0, 0.6))
    scores = _predict(sample, family, len(base), folds, stage(progress, 0.6, 1))
    full, usual = (fold_placements(each, folds, outcome) for each in scores)
    aucs = compare_placements(full, usual, outcome, sample.patients, refitted=True)
    benefit = _benefit_gained(scores, outcome, sample.patients, threshold)
    methods.append(
        f"AUC and net benefit are from {len(folds)} × {folds.max() + 1}-fold cross-validation of "
        f"two ridge {model_words(cohort).regression}s on the same folds, with scaling and the "
        "filling of gaps learned inside each fold."
    )
    methods += weighting(cohort)
    classes = class_names(cohort)
    sentence = " ".join(
        [
            _verdict(base, new, classes, test.p, aucs.difference, methods[0]),
            f"In patients held out, the {auc_name(cohort)} goes from {aucs.second.value:.3f} "
            f"to {aucs.first.value:.3f}, a change of {change_text(aucs.difference)}.",
            f"Acting from a risk of {100 * threshold:.3g}%, the cases of "
            f"{quoted(classes[1:])} found in 1,000 patients, net of false alarms, "
            f"change by {change_text(benefit, 1000, 0)}.",
            *left_out,
        ]
    )
    measures = aucs.second, aucs.first, aucs.difference
    return AddedValue(
        base, new, *test, *measures, threshold, benefit, sentence, tuple(methods), auc_name(cohort)
    )


def _with_todays_test(sample: Sample, name: str | None) -> tuple[Sample, list[str]]:
    """The rows that had the test, as any marker would improve on a result that was filled in."""
    if name not in sample.names or not (gaps := sample.gaps[sample.names.index(name)]).any():
        return sample, []
    left_out = f"This leaves out {counted(int(gaps.sum()), 'row')} without {quoted([name])}."
    return sample.only_rows(~gaps), [left_out]


def _test(
    sample: Sample, family: Family, new: tuple[str, ...], unit: str, seed: int, progress: Progress
) -> tuple[LikelihoodRatio, list[str]]:
    """The test and its methods, or the reason why there is none."""
    terms = [term for term in make_terms(sample, {}) if term.scale]
    if reason := obstacle(sample, family, len(terms), unit):
        return _UNTESTED, [f"There is no test: {reason}."]
    # A new term that only restates earlier ones adds nothing, even where their gaps differ.
    terms = recorded_collinearity(terms, sample, last=new)[1]
    if any(term.feature in new for term in terms):
        regression = regress(sample, family, terms, seed, progress)
        if tested := [i for i, term in enumerate(regression.terms) if term.feature in new]:
            named = "The p-value is from the likelihood-ratio test"
            if sample.clustered:
                named += ", with Rao and Scott's correction for clusters"
            if len(regression.draws) > 1:
                named += ", pooled over imputations by Meng and Rubin's method"
            return likelihood_ratio(regression, tested), [*regression.methods(unit), f"{named}."]
    return _UNTESTED, ["There is no test: what is new never varies, or follows from the rest."]


def _predict(
    sample: Sample, family: Family, n_base: int, folds: Integers, progress: Progress
) -> Floats:
    """Held-out log odds with all features and with the base ones, as (2, repeats, rows)."""
    scores, tasks = np.empty((2, *folds.shape)), list(held_out_rows(folds))
    for done, (repeat, held) in enumerate(tasks, 1):
        fold = prepare_fold(sample, family, held)
        scores[0, repeat, held] = fold.predict(np.ones(len(fold.owners), bool))
        scores[1, repeat, held] = fold.predict(fold.owners < n_base)
        progress(done / len(tasks))
    return scores


def _benefit_gained(
    scores: Floats, outcome: Outcome, patients: Integers, threshold: float
) -> Estimate:
    full, usual = (scores >= logit(threshold)).astype(float)
    gains = (
        (full - usual)
        * outcome.weights
        * np.where(outcome.diseased, 1, -threshold / (1 - threshold))
    )
    value = float(gains.mean())
    # Repeats hold the same patients, so the error is that of a single one.
    errors = [patient_error((each - each.mean()) / len(each), patients) for each in gains]
    reach = Z * float(np.sqrt(ON_NOISE * np.mean(np.square(errors))))
    return Estimate(value, value - reach, value + reach, f"at a risk of {100 * threshold:.3g}%")


def _verdict(
    base: tuple[str, ...],
    new: tuple[str, ...],
    classes: tuple[str, ...],
    p: float,
    gain: Estimate,
    reason: str,
) -> str:
    if isnan(p):
        return reason
    claim = f"{quoted(new, 3)} {'helps' if len(new) == 1 else 'together help'} to tell "
    claim += f"{quoted(classes[1:])} from {quoted(classes[:1])}"
    if base:
        claim += f", beyond {quoted(base, 3)}"
    if p >= 0.05:
        return f"These patients do not show that {claim} ({p_text(p)})."
    if gain.low > 0:
        return f"{claim} ({p_text(p)})."
    return f"{claim} ({p_text(p)}), but a gain in AUC is not certain."

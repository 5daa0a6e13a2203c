"""What a manuscript rests on, and its figures as a journal writes them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from classifier.evaluation.intervals import Estimate
from classifier.evaluation.measures import EVERY_MEASURE
from classifier.evaluation.results import BASELINE, RECOMMENDED, Evaluation
from classifier.phrases import listed
from classifier.study.external import EXTERNAL, TEST_ROWS
from classifier.study.study import Study
from classifier.study.summary import Summary

Estimates = dict[str, Estimate]

PROPORTIONS = ("sensitivity", "specificity", "ppv", "npv", "accuracy")
_FINE = ("auc", "brier", "average_precision", "harrells_c")
_IN_PROSE = {"auc": "the AUC", "ppv": "PPV", "npv": "NPV", "sensitivity": "sensitivity"}


@dataclass(frozen=True, eq=False)
class Evidence:
    """A study and how it did, with the leading evaluation first.

    summaries : of every evaluation, and of those whose figures alone were kept
    """

    study: Study
    evaluations: Sequence[Evaluation]
    summaries: Sequence[Summary]

    @classmethod
    def of(cls, study: Study, *others: Evaluation) -> "Evidence":
        return cls(study, study.evaluations(*others), study.summaries(*others))

    @property
    def lead(self) -> Evaluation | None:
        return self.evaluations[0] if self.evaluations else None

    @property
    def external(self) -> Evaluation | None:
        return next((each for each in self.evaluations if each.title == EXTERNAL), None)

    @property
    def is_external(self) -> bool:
        return any(each.title == EXTERNAL for each in self.summaries)

    def estimates(self, summary: Summary) -> Estimates:
        """The recommended model's."""
        by_model = summary.estimates()
        return by_model.get(RECOMMENDED) or by_model[self.study.recommended]


def alone(evaluation: Evaluation) -> Evaluation:
    """The evaluation with the recommended model as its only one, for charts and tables of it."""
    name, own = evaluation.recommended, evaluation.predictions[RECOMMENDED]
    title = evaluation.titles[name if evaluation.is_one_model else RECOMMENDED]
    return replace(
        evaluation,
        predictions={name: own, RECOMMENDED: own, BASELINE: evaluation.predictions[BASELINE]},
        titles=evaluation.titles | {name: title},
    )


def setting(title: str) -> str:
    """Where an evaluation's figures come from, as in "in external validation"."""
    return "on the held-out test rows" if title == TEST_ROWS else f"in {title.lower()}"


def for_a_journal(finding: str) -> str:
    """The pages say "plausibly" for a 95% interval."""
    return re.sub(r"plausibly (?=[-+−\d])", "95% CI ", finding)


def estimate_cell(estimate: Estimate, measure: str, before_interval: str = "") -> str:
    """As in "92.5% (88.1 to 95.3)"."""
    if not estimate.defined:
        return "undefined"
    per_cent = EVERY_MEASURE[measure].per_cent
    digits = 1 if per_cent else 3 if measure in _FINE else 2
    value, low, high = (
        f"{100 * part if per_cent else part:z,.{digits}f}".replace("-", "−")
        for part in (estimate.value, estimate.low, estimate.high)
    )
    interval = f" ({before_interval}{low} to {high})" if estimate.low <= estimate.high else ""
    return f"{value}{'%' if per_cent else ''}{interval}"


def cell_with_counts(estimates: Estimates, measure: str) -> str:
    """A proportion has its counts on a second line, and what has no interval the reason."""
    estimate = estimates[measure]
    cell, has_interval = estimate_cell(estimate, measure), estimate.low <= estimate.high
    return cell if has_interval and measure not in PROPORTIONS else f"{cell}\n{estimate.basis}"


def estimates_text(estimates: Estimates, *measures: str) -> str:
    """As in "the AUC was 0.812 (95% CI 0.701 to 0.887) and sensitivity 75.0% (60.6 to 85.4)"."""
    parts: list[str] = []
    for key in measures:
        name = _IN_PROSE.get(key, EVERY_MEASURE[key].title.lower())
        cell = estimate_cell(estimates[key], key, "" if "CI" in "".join(parts) else "95% CI ")
        parts.append(f"{name} {cell}" if parts else f"{name} was {cell}")
    return listed(parts)

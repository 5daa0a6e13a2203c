"""Results in words and in tables of text, the same on the pages and in the report."""

import pandas as pd

from classifier.data.classes import with_class
from classifier.evaluation import findings
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.measures import EVERY_MEASURE
from classifier.evaluation.results import RECOMMENDED, Evaluation
from classifier.phrases import counted

INTERVALS = (
    "Intervals are 95% and count patients, not rows, folds or repeats: Wilson's for proportions, "
    "F1 and average precision, Simel's for likelihood ratios, Newcombe's score interval for the "
    "AUC, a logit interval for the Brier score, and Wald's for calibration."
)
REFITTING = (
    "In cross-validation, all that learns from data was refitted within each fold, including the "
    "choice of the recommended model. To allow for that refitting, variances were multiplied by a "
    "factor from 1 for a clear signal to 2 for noise, which was set by simulation, and proportions "
    "also took in the variation of the threshold between folds."
)
COMPARING = (
    "Models were compared on the same patients in AUC, by DeLong's method, and in net benefit, by "
    "Bonett and Price's paired differences of proportions, with Holm's correction."
)
SMOOTHING = "Calibration curves were smoothed with a Gaussian kernel."
CENSORING = (
    "Patients with an event by the horizon, or followed to it, were weighted by the inverse of "
    "their chance of remaining uncensored, which was estimated by Kaplan-Meier among the patients "
    "being judged; the others had no weight. This assumes that censoring is unrelated to risk. "
    "Intervals used the weights' effective sample size and influence functions. Harrell's C was "
    "limited to events by the horizon, with a logit interval from the infinitesimal jackknife. "
    "Observed over expected is the Kaplan-Meier risk over the mean predicted risk, with a log "
    "interval."
)


def value_text(value: float, measure: str) -> str:
    if EVERY_MEASURE[measure].per_cent:
        return f"{value:.2%}"
    return f"{value:.3f}" if abs(value) < 10 else f"{value:,.1f}"


def estimate_text(estimate: Estimate, measure: str) -> str:
    """The value on one line; the interval and the counts, or why there is none, on the next."""
    if not estimate.defined:
        return f"undefined\n{estimate.basis}"
    ends = (
        f"{end:.1%}" if EVERY_MEASURE[measure].per_cent else value_text(end, measure)
        for end in (estimate.low, estimate.high)
    )
    interval = " to ".join(ends) if estimate.low <= estimate.high else ""
    details = " · ".join(filter(None, [interval, estimate.basis]))
    return f"{value_text(estimate.value, measure)}\n{details}"


def measure_table(
    columns: dict[str, dict[str, Estimate]],
    titles: dict[str, str],
    measures: list[str] | None = None,
) -> pd.DataFrame:
    """A row for each measure and a column for each model."""
    keys = measures or [
        key for key in EVERY_MEASURE if all(key in each for each in columns.values())
    ]
    cells = {
        titles[name]: [estimate_text(estimates[key], key) for key in keys]
        for name, estimates in columns.items()
    }
    return pd.DataFrame(
        cells, [f"{EVERY_MEASURE[key].title}\n{EVERY_MEASURE[key].meaning}" for key in keys]
    )


def subgroup_table(subgroups: dict[str, dict[str, Estimate]]) -> pd.DataFrame:
    """A row for each subgroup."""
    cells = {
        EVERY_MEASURE[key].title: [
            estimate_text(estimates[key], key) for estimates in subgroups.values()
        ]
        for key in ("accuracy", "sensitivity", "specificity", "ppv", "auc")
    }
    return pd.DataFrame(cells, list(subgroups))


def current_test_table(evaluation: Evaluation) -> pd.DataFrame:
    """The recommended model beside today's test, with the paired differences. Empty without one."""
    if (contest := evaluation.contest) is None:
        return pd.DataFrame()
    worth = f"cases in 1,000 patients, if {findings.trade_off(evaluation.acting_risk)}"
    rows = {
        "sensitivity": ("Found\nof 100 with the disease", 100, 0),
        "false_alarms": ("Wrongly alarmed\nof 100 without it", 100, 0),
        "net_benefit": (f"Net benefit\n{worth}", 1000, 0),
        "auc": ("AUC", 1, 3),
    }
    cells = {
        title: [
            *(f"{factor * value:z.{digits}f}" for value in (each.first, each.second)),
            findings.change_text(each.gain, factor, digits),
        ]
        for key, (title, factor, digits) in rows.items()
        if (each := contest.differences.get(key)) and each.gain.defined
    }
    columns = [evaluation.titles[RECOMMENDED], contest.test.title, "Model less test"]
    return pd.DataFrame.from_dict(cells, "index", columns=columns)


def verdict(evaluation: Evaluation) -> list[str]:
    """What the recommended model achieves, whether that is of use, and how the others compare."""
    questions = [
        findings.achievement,
        findings.against_chance,
        findings.missed_classes,
        findings.against_current,
        findings.benefit,
        findings.trust,
        findings.over_time,
        findings.between_models,
        findings.useless_models,
        findings.censoring,
    ]
    sentences = [*(question(evaluation) for question in questions), *evaluation.remarks]
    return [sentence for sentence in sentences if sentence]


def zone_sentence(evaluation: Evaluation, low: float, high: float) -> str:
    """How many patients a middle zone leaves uncertain, and the errors that remain outside it."""
    zone = evaluation.middle_zone(low, high)
    unit = "patient" if evaluation.n_patients == zone.rows else "row"
    inside = (
        f"{zone.inside:,} of {counted(zone.rows, unit)} ({zone.inside / zone.rows:.0%}) "
        f"{'has' if zone.inside == 1 else 'have'} a risk from {100 * low:.3g}% to "
        f"{100 * high:.3g}%, and would be tested further."
    )
    if zone.inside == zone.rows:
        return inside
    about = "about " if evaluation.n_censored else ""
    return (
        f"{inside} Among the other {zone.rows - zone.inside:,}, the recommended model misses "
        f"{about}{zone.missed:,} {with_class(evaluation.classes, 1)} and raises "
        f"{about}{counted(zone.false_alarms, 'false alarm')}; without the zone, "
        f"{about}{zone.missed_without:,} and {zone.false_alarms_without:,}."
    )

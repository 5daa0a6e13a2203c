"""Results in words and in tables of text, the same on the pages and in the report."""

import pandas as pd

from classifier.evaluation.difference import paired_test
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.measures import MEASURES
from classifier.evaluation.results import BASELINE, Evaluation
from classifier.phrases import counted, listed


def value_text(value: float, measure: str) -> str:
    if MEASURES[measure].per_cent:
        return f"{value:.2%}"
    return f"{value:.3f}" if abs(value) < 10 else f"{value:,.1f}"


def estimate_text(estimate: Estimate, measure: str) -> str:
    """The value on one line; the interval and the counts, or why there is none, on the next."""
    if not estimate.defined:
        return f"undefined\n{estimate.basis}"
    ends = (
        f"{end:.1%}" if MEASURES[measure].per_cent else value_text(end, measure)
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
    keys = measures or list(MEASURES)
    cells = {
        titles[name]: [estimate_text(estimates[key], key) for key in keys]
        for name, estimates in columns.items()
    }
    return pd.DataFrame(cells, [f"{MEASURES[key].title}\n{MEASURES[key].meaning}" for key in keys])


def subgroup_table(subgroups: dict[str, dict[str, Estimate]]) -> pd.DataFrame:
    """A row for each subgroup."""
    cells = {
        MEASURES[key].title: [
            estimate_text(estimates[key], key) for estimates in subgroups.values()
        ]
        for key in ("accuracy", "sensitivity", "specificity", "ppv", "auc")
    }
    return pd.DataFrame(cells, list(subgroups))


def verdict(evaluation: Evaluation) -> list[str]:
    """What each model achieves, how sure that is, and whether the models differ."""
    sentences = [_achievement(evaluation, name) for name in evaluation.models]
    sentences += [_against_guessing(evaluation), _between_models(evaluation)]
    return [sentence for sentence in [*sentences, *evaluation.remarks] if sentence]


def _in_100(estimate: Estimate, rest: bool = False) -> str:
    value, *ends = (
        1 - part if rest else part for part in (estimate.value, estimate.low, estimate.high)
    )
    # Rounding must not turn a few mistakes into none.
    shown = f"{100 * value:.1f}" if 0 < min(value, 1 - value) < 0.005 else f"{100 * value:.0f}"
    return f"{shown} (plausibly {100 * min(ends):.0f} to {100 * max(ends):.0f})"


def _achievement(evaluation: Evaluation, model: str) -> str:
    estimates, title = evaluation.estimates[model], evaluation.titles[model]
    if not evaluation.two_groups:
        return (
            f"{title} names the right class for {_in_100(estimates['accuracy'])} of 100 patients."
        )
    healthy, disease = evaluation.classes
    found, cleared = estimates["sensitivity"], estimates["specificity"]
    parts = [f"finds {_in_100(found)} of 100 patients with “{disease}”"] if found.defined else []
    if cleared.defined:
        parts.append(f"wrongly alarms {_in_100(cleared, rest=True)} of 100 with “{healthy}”")
    return f"{title} {', and '.join(parts)}."


def _against_guessing(evaluation: Evaluation) -> str:
    guess, better = evaluation.right(BASELINE), []
    for name in evaluation.models:
        wins, losses, p = paired_test(evaluation.right(name), guess, evaluation.patients)
        better += [evaluation.titles[name].lower()] * (wins > losses and p < 0.05)
    commonest = evaluation.classes[evaluation.predictions[BASELINE].called[0, 0]]
    if not better:
        conclusion = "No model is clearly right more often than that."
    elif len(better) == len(evaluation.models):
        conclusion = f"{'Every' if len(better) > 1 else 'The'} model clearly does better."
    else:
        conclusion = f"Only {listed(better)} clearly {'do' if len(better) > 1 else 'does'} better."
    return (
        f"Always answering “{commonest}”, the commonest class, is right for "
        f"{100 * guess.mean():.0f} of 100 patients. {conclusion}"
    )


def _between_models(evaluation: Evaluation) -> str:
    pairs = evaluation.differences()
    if pairs.empty:
        return ""
    patients = counted(evaluation.n_patients, "patient")
    clear = []
    for first, second, wins, losses, p in pairs[pairs["p"] < 0.05].to_numpy().tolist():
        better, worse = (
            evaluation.titles[name].lower()
            for name in ((first, second) if wins > losses else (second, first))
        )
        clear.append(
            f"{better} is right more often than {worse} "
            f"({'p < 0.001' if p < 0.001 else f'p = {p:.3f}'})"
        )
    if not clear:
        return f"On these {patients}, the differences between the models could be chance."
    rest = " Any other difference could be chance." * (len(clear) < len(pairs))
    return f"On the same {patients}, {listed(clear)}.{rest}"

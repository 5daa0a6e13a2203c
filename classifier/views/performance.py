"""How the models did, at a glance and in tables, and whether there were enough patients."""

import numpy as np
import pandas as pd

from classifier.blocks import Block, Bullets, Cards, Figure, Paragraph, SideBySide, Table
from classifier.charts import evaluation as charts
from classifier.comparison.recipe import short_name
from classifier.data.arrays import Integers
from classifier.data.checks import count_terms
from classifier.data.classes import disease_name, with_class
from classifier.data.split import patients_by_class
from classifier.evaluation import findings
from classifier.evaluation.findings import auc_text, per_100, plausibly
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.results import RECOMMENDED, Evaluation
from classifier.evaluation.sample_size import (
    TO_JUDGE,
    SampleSize,
    explained_share,
    largest_r_squared,
    minimum_sample_size,
)
from classifier.evaluation.trust import Finding
from classifier.evaluation.wording import current_test_table, measure_table
from classifier.kinds.training import Trainer
from classifier.phrases import as_class, counted, quoted
from classifier.study.study import Study

CHART_HEIGHT = 295
STRONGEST = 0.85  # beyond this share explained, Riley's formulas ask for next to nobody


def answer(evaluation: Evaluation, study: Study) -> list[Block]:
    """Which model to use and why, five figures on it, its two curves, and what else decides."""
    said = [findings.missed_classes, findings.against_current, findings.benefit]
    said += [findings.between_models, findings.useless_models]
    notes = filter(None, [findings.censoring(evaluation), *evaluation.remarks])
    points = Bullets([text for each in said if (text := each(evaluation))])
    return [
        *_advice(evaluation, study),
        Cards(_cards(evaluation, study)),
        SideBySide([*_curves(evaluation), points]),
        *(Paragraph(note, "note") for note in notes),
    ]


def beside_comparison(evaluation: Evaluation, board: pd.DataFrame, ranked_by: str) -> str:
    """Compare's leaderboard in a sentence, and why it need not agree."""
    ours = evaluation.estimates[RECOMMENDED]["auc"]
    here = f", against {auc_text(ours.value)} here" if ours.defined else ""
    return (
        f"On Compare, {quoted([short_name(board.index[0])])} ranks first of {len(board)} (AUC "
        f"{auc_text(board['roc_auc'].iloc[0])}{here}). The two can differ: Compare ranks other "
        f"pipelines by {ranked_by}, on other folds, and the first of many is partly lucky."
    )


def _advice(evaluation: Evaluation, study: Study) -> list[Block]:
    title = study.titles[study.recommended]
    if findings.is_useless(evaluation) or not evaluation.estimates[RECOMMENDED]["auc"].defined:
        warning = f"Model judged: {title}. {findings.against_chance(evaluation)}"
        if evaluation.two_groups and len(study.design.roles.features) > evaluation.n_patients:
            warning += " Among so many features, a few good ones can drown: see Predictors."
        return [Paragraph(warning, "warning")]
    advice = f"Recommended: {title}. {study.recommendation.reason}"
    if evaluation.recommended != study.recommended:
        advice += (
            " The figures are for choosing anew in each fold, which mostly gave: "
            f"{evaluation.titles[evaluation.recommended]}."
        )
    if findings.trails_current(evaluation):
        return [Paragraph(f"Today's test does better than the model. {advice}", "warning")]
    return [Paragraph(advice)]


def _cards(evaluation: Evaluation, study: Study) -> list[tuple[str, str, str]]:
    estimates, enough = evaluation.estimates[RECOMMENDED], enough_patients(evaluation, study)
    auc, trust = estimates["auc"], findings.believed(evaluation)
    if evaluation.two_groups:
        shares = [
            _share_card("Finds", estimates["sensitivity"], _whom(evaluation, 1)),
            _share_card("Wrongly alarms", estimates["specificity"].rest, _whom(evaluation, 0)),
        ]
        spread = findings.auc_span(auc)
    else:
        spread = "mean over the classes"
        shares = [
            _share_card("Names rightly", estimates["accuracy"], "of all patients"),
            _share_card("Finds", estimates["balanced_accuracy"], "in the average class"),
        ]
    return [
        *shares,
        ("AUC", auc_text(auc.value), f"\n{spread}; 0.5 is chance")
        if auc.defined
        else ("AUC", "Unknown", f"\n{auc.basis}"),
        ("Risks believable?", trust.answer, f"\n{trust.reason}"),
        ("Enough patients?", enough.answer, f"\n{enough.reason}"),
    ]


def _whom(evaluation: Evaluation, label: int) -> str:
    """A class, briefly. Shortening its name would cut off the horizon."""
    if follow_up := evaluation.follow_up:
        return f"{'with' if label else 'without'} the event within {follow_up.text}"
    return with_class(evaluation.classes, label, 18)


def _share_card(title: str, share: Estimate, whom: str) -> tuple[str, str, str]:
    if not share.defined:
        return title, "Unknown", f"\nthere is nobody here {whom}"
    return title, f"{per_100(share.value)} of 100", f"\n{whom}; {plausibly(share)}"


def _curves(evaluation: Evaluation) -> list[Block]:
    if not evaluation.estimates[RECOMMENDED]["auc"].defined:
        return []
    if not evaluation.two_groups:
        drawn = [charts.roc_by_class(evaluation), charts.found_by_class(evaluation)]
        height = CHART_HEIGHT + 20 * max(len(evaluation.classes) - 6, 0)
        return [Figure(each.update_layout(height=height, margin_t=28)) for each in drawn]
    drawn = [draw(evaluation, 1, [RECOMMENDED]) for draw in (charts.roc, charts.calibration)]
    return [Figure(charts.compact(each, CHART_HEIGHT)) for each in drawn]


def enough_patients(evaluation: Evaluation, study: Study) -> Finding:
    """Whether enough patients judged the models, and for two groups whether enough trained them."""
    sizes = [
        len(np.unique(evaluation.patients[evaluation.states == label]))
        for label in range(len(evaluation.classes))
    ]
    rarest = f"{min(sizes):,} {_whom(evaluation, int(np.argmin(sizes)))}"
    trainer = study.trainer if evaluation.two_groups else None
    if not trainer or (min(sizes) < TO_JUDGE and not evaluation.cross_validated):
        answer = "Too few" if min(sizes) < TO_JUDGE else "Yes"
        return Finding(answer, f"{rarest} to judge by, where {TO_JUDGE} are advised")
    assumed, training = study.record.choices.explained, _sizes(trainer, trainer.split.learning)
    seen = min(max(explained_share(evaluation.outcomes(RECOMMENDED)), assumed), STRONGEST)
    needed, if_as_strong = (max(_needed(trainer, training, share)) for share in (assumed, seen))
    # Cross-validated figures stand for the models that are finished on all patients.
    have = sum(_sizes(trainer, trainer.cohort.usable) if evaluation.cross_validated else training)
    reason = f"{have:,} to learn from"
    if _is_censored(trainer):
        reason = f"worth {have:,} fully followed"
    reason += f"; {needed:,} are advised"
    if have >= needed or if_as_strong >= needed:
        return Finding("Yes" if have >= needed else "Too few", reason)
    reason += f", or {if_as_strong:,} for features this strong"
    return Finding("Probably" if have >= if_as_strong else "Too few", reason)


def against_current(evaluation: Evaluation) -> list[Block]:
    """The paired differences from today's test, if there is one."""
    cells = current_test_table(evaluation)
    return [] if cells.empty else [Table(cells, "On the same patients")]


def counts(evaluation: Evaluation) -> list[Block]:
    """Who was diagnosed as what; with many classes, also the measures over all of them."""
    tables = [_confusion(evaluation, name) for name in evaluation.models]
    abreast = 2 if evaluation.follow_up else len(tables)  # the horizon makes the names long
    blocks: list[Block] = [
        SideBySide(tables[at : at + abreast]) for at in range(0, len(tables), abreast)
    ]
    if evaluation.n_censored:
        weighted = "Counts are estimates of what full follow-up would have shown, rounded."
        blocks.append(Paragraph(weighted, "note"))
    elif len(evaluation.folds) > 1:
        blocks.append(Paragraph("Counts are means over the repeats, rounded.", "note"))
    if not evaluation.two_groups:
        overall = ["accuracy", "balanced_accuracy"]
        cells = measure_table(evaluation.estimates, evaluation.titles, overall)
        blocks.append(Table(cells, "Over all classes"))
    return blocks


def measures(evaluation: Evaluation, disease: int, keys: list[str] | None = None) -> Table:
    """Some measures, or all, with one class as the disease."""
    columns, titles = dict(evaluation.by_class[disease]), dict(evaluation.titles)
    if evaluation.is_one_model:
        del columns[RECOMMENDED]
        titles[evaluation.recommended] += "\nrecommended"
    if contest := evaluation.contest:
        columns["current"], titles["current"] = contest.estimates, contest.test.title
    cells = measure_table(columns, titles, keys)
    classes = evaluation.classes
    name = disease_name(classes) if evaluation.two_groups else as_class(classes[disease])
    return Table(cells, f"For {name}\nwith 95% interval and counts")


def _confusion(evaluation: Evaluation, model: str) -> Table:
    counts = _whole(evaluation.confusion(model)).map("{:,.0f}".format)
    if evaluation.n_censored:
        counts = "about " + counts
    if evaluation.two_groups:
        meanings = [["\nrightly cleared", "\nfalse alarms"], ["\nmissed", "\nfound"]]
        counts += pd.DataFrame(meanings, counts.index, counts.columns)
    return Table(
        counts.rename(columns=as_class).add_prefix("Says "), "Recorded", evaluation.titles[model]
    )


def _whole(counts: pd.DataFrame) -> pd.DataFrame:
    """Rounded so that each row keeps its sum, and the diagonal is rounded plainly."""
    whole = counts.to_numpy(copy=True)
    for label, row in enumerate(whole):
        order = np.roll(np.arange(len(row)), -label)
        row[order] = np.diff(row[order].cumsum().round(), prepend=0)
    return pd.DataFrame(whole, counts.index, counts.columns)


def _sizes(trainer: Trainer, rows: Integers) -> list[int]:
    """By class. With censoring, in a fully followed table with as many events and the same risk."""
    sizes, follow_up = patients_by_class(trainer.cohort, rows).tolist(), trainer.cohort.follow_up
    if follow_up and _is_censored(trainer):
        sizes[0] = max(round(sizes[1] * (1 / follow_up.risk(rows) - 1)), 1)
    return sizes


def _is_censored(trainer: Trainer) -> bool:
    return trainer.weights(trainer.split.learning) is not None


def _needed(trainer: Trainer, sizes: list[int], explained: float) -> SampleSize:
    prevalence = sizes[1] / sum(sizes)
    r_squared = explained * largest_r_squared(prevalence)
    return minimum_sample_size(_candidate_terms(trainer), prevalence, r_squared)


def _candidate_terms(trainer: Trainer) -> int:
    """Riley counts every candidate, since selecting among them overfits as fitting them does."""
    return count_terms(trainer.cohort.unnarrowed)


def sample_size(trainer: Trainer, explained: float) -> list[Block]:
    """A sentence and a table on Riley's minimum, if a model explains that share of the outcome."""
    sizes, terms = np.array(_sizes(trainer, trainer.split.learning)), _candidate_terms(trainer)
    prevalence, needed = float(sizes[1] / sizes.sum()), _needed(trainer, sizes.tolist(), explained)
    r_squared = explained * largest_r_squared(prevalence)
    setting, have = f"a prevalence of {prevalence:.0%}", f"{sizes.sum():,} train these models"
    if follow_up := trainer.cohort.follow_up:
        setting = f"a risk of {prevalence:.0%} within {follow_up.text}"
    if _is_censored(trainer):
        have = (
            f"with their {counted(sizes[1], 'event')}, those who train these models are worth "
            f"{sizes.sum():,} fully followed ones"
        )
    if len(trainer.split.test):
        have += f", of {sum(_sizes(trainer, trainer.cohort.usable)):,} in all"
    weights = counted(terms, "candidate weight" if trainer.cohort.candidates else "weight")
    sentence = (
        f"{'There are enough' if sizes.sum() >= max(needed) else 'There are too few'} patients for "
        f"features that explain {explained:.0%} of the outcome's variation (Cox-Snell R² "
        f"{r_squared:.3f}). By Riley's criteria, a regression with {weights} at "
        f"{setting} then needs at least {max(needed):,} patients; {have}. A forest usually needs "
        "more."
    )
    aims = [
        "Weights exaggerated by at most 10%",
        "Apparent fit too high by at most 0.05",
        "Prevalence known to within 5 points",
    ]
    cells = pd.DataFrame({"Patients needed": [f"{size:,}" for size in needed]}, aims)
    return [Paragraph(sentence), Table(cells, "Aim")]

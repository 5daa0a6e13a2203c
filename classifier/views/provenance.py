"""What must travel with the equation when it leaves: whom it is for, and how well it did."""

from collections.abc import Iterator
from datetime import date

import pandas as pd

from classifier import __version__
from classifier.blocks import Block, Heading, Paragraph, Table
from classifier.data.classes import disease_name, with_class
from classifier.data.population import outside
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.results import Evaluation
from classifier.evaluation.trust import clear_error
from classifier.phrases import counted, quoted, shorten
from classifier.study.external import EXTERNAL
from classifier.study.study import Study
from classifier.study.summary import Summary

SHOWN = {
    "sensitivity": "Cases found\nSensitivity",
    "specificity": "Others cleared\nSpecificity",
    "auc": "Telling them apart\nAUC; chance is 0.5",
    "calibration_slope": "Calibration slope\nIdeally 1",
}


def disease(study: Study) -> str:
    return disease_name(study.design.classes.names, study.design.roles.label, quote=True)


def outcome(study: Study) -> str:
    """The disease, with its column, which alone gives "2" or "positive" a meaning."""
    name, label = disease(study), shorten(study.design.roles.label, 40)
    return name if study.design.roles.horizon or f"“{label}" in name else f"{name} ({label})"


def about(study: Study, *evaluations: Evaluation) -> list[Block]:
    """The account in full, for a study that has an equation."""
    assert study.printable
    summaries = _judged(study, evaluations)
    blocks: list[Block] = [
        Heading("Whom it was built on", 1),
        Paragraph(" ".join(_patients(study))),
    ]
    blocks += [Heading("How well it did", 1), *_performance(study, summaries)]
    if given_up := _given_up(study, summaries):
        blocks.append(Paragraph(given_up))
    rule = f"It diagnoses {disease(study)} by "
    return [
        *blocks,
        Heading("About this calculator", 1),
        Paragraph(
            f"The model is a penalised {study.printable.estimator.regression}. {rule}"
            f"{study.printable.describe_threshold()}. The interval tells how sure the equation is "
            "of its own weights, not whether it suits your patients."
        ),
        Paragraph(_made()),
    ]


def doubt(study: Study, *evaluations: Evaluation) -> str:
    """What must stand above any risk from an equation that is not shown to work, or that errs."""
    for each in _judged(study, evaluations)[:1]:
        if _own(study, each)["auc"].low <= 0.5:
            return f"Do not rely on it: it did not clearly beat chance ({_basis(each)})."
        if error := clear_error(_own(study, each)):
            return f"Do not take its risks at face value: they were {error} ({_basis(each)})."
    return ""


def in_brief(study: Study, *evaluations: Evaluation) -> str:
    """The account in one paragraph."""
    summaries = _judged(study, evaluations)
    sentences = [doubt(study, *evaluations), *_patients(study)]
    for each in summaries[:1]:
        value, interval = _figure(_own(study, each)["auc"], "auc")
        sentences.append(f"AUC {value} ({interval}; {_basis(each)}).")
    return " ".join(filter(None, [*sentences, _given_up(study, summaries), _made()]))


def _judged(study: Study, evaluations: tuple[Evaluation, ...]) -> list[Summary]:
    """Those that hold figures for the equation, the weightiest first."""
    name = study.printable.kind.name if study.printable else None
    return [each for each in study.summaries(*evaluations) if name in each.figures]


def _own(study: Study, summary: Summary) -> dict[str, Estimate]:
    assert study.printable
    return summary.estimates()[study.printable.kind.name]


def _patients(study: Study) -> Iterator[str]:
    design = study.design
    classes, (without, cases) = design.classes.names, design.class_sizes
    built = f"It was built on {counted(without + cases, 'patient record')}: {cases:,}"
    if horizon := design.roles.horizon:
        risk = study.fitted[study.recommended].calibration.prevalence
        yield (
            f"{built} {with_class(classes, 1)}. Allowing for those followed for less than "
            f"{horizon.text}, that is a risk of {risk:.1%} (Kaplan-Meier)."
        )
        if horizon.censored:
            yield f"The risk is the one that would hold if {quoted(horizon.censored)} never came."
    else:
        yield (
            f"{built} ({cases / (without + cases):.1%}) {with_class(classes, 1)} and "
            f"{without:,} {with_class(classes, 0)}."
        )
    for name, values in design.roles.include.items():
        shown = quoted([value or "(empty)" for value in values], 12)
        yield f"Only patients whose {quoted([name])} was among {shown} were included."
    for name, ends in design.roles.include_ranges.items():
        yield f"Patients whose {quoted([name])} was {outside(*ends)} were left out."
    yield "Where the disease is more or less common, or patients differ, its risks can be wrong."


def _performance(study: Study, summaries: list[Summary]) -> Iterator[Block]:
    if not summaries:
        yield Paragraph(
            "No figures are at hand for this equation at this threshold. Ask its author for them."
        )
        return
    cells = {
        f"{each.title}\n{counted(each.n_patients, 'patient')}": [
            "\n".join(_figure(_own(study, each)[key], key)) for key in SHOWN
        ]
        for each in summaries[:2]
    }
    yield Table(pd.DataFrame(cells, list(SHOWN.values())), "Measure\nwith 95% interval")
    if all(each.title != EXTERNAL for each in summaries):
        yield Paragraph("No external validation is on record: it may do worse elsewhere.")


def _given_up(study: Study, summaries: list[Summary]) -> str:
    """What is lost by using the equation where the study recommends another model."""
    if study.printable is study.fitted[study.recommended]:
        return ""
    title = study.titles[study.recommended].lower()
    text = f"The study recommends another model, the {title}, which needs the dashboard."
    for each in [each for each in summaries if study.recommended in each.figures][:1]:
        theirs, ours = each.estimates()[study.recommended], _own(study, each)
        auc, brier = (
            f"{_figure(theirs[key], key)[0]} against this equation's {_figure(ours[key], key)[0]}"
            for key in ("auc", "brier")
        )
        text += (
            f" Its AUC was {auc}, and its Brier score (lower is better) {brier} ({_basis(each)})."
        )
    if study.middle_zone:
        text += " The study's middle zone belongs to that model, and is not used here."
    return text


def _basis(summary: Summary) -> str:
    return f"{summary.title.lower()}, {counted(summary.n_patients, 'patient')}"


def _figure(estimate: Estimate, measure: str) -> tuple[str, str]:
    """The value and its interval, or why there is none."""
    if not estimate.defined:
        return "undefined", estimate.basis
    form = {"sensitivity": ".1%", "specificity": ".1%", "calibration_slope": ".2f"}.get(
        measure, ".3f"
    )
    has_ends = estimate.low <= estimate.high
    interval = f"{estimate.low:{form}} to {estimate.high:{form}}" if has_ends else "no interval"
    return f"{estimate.value:{form}}", interval


def _made() -> str:
    return f"Made on {date.today()} by Cancer Classifier {__version__}."

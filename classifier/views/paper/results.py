"""The Results of a manuscript, about the recommended model."""

from collections.abc import Iterator, Sequence

import pandas as pd

from classifier.blocks import Block, Figure, Heading, Paragraph, SideBySide, Table, ToWrite
from classifier.charts import evaluation as charts
from classifier.evaluation import findings, wording
from classifier.evaluation.measures import EVERY_MEASURE, MEASURES, OVER_TIME
from classifier.evaluation.results import RECOMMENDED, Evaluation
from classifier.phrases import counted
from classifier.study.study import Study
from classifier.study.summary import Summary
from classifier.views import equation, risk_groups, survival
from classifier.views.methods import model_name
from classifier.views.paper import participants, subgroups
from classifier.views.paper.evidence import (
    PROPORTIONS,
    Estimates,
    Evidence,
    alone,
    cell_with_counts,
    estimates_text,
    for_a_journal,
    setting,
)
from classifier.views.paper.numbering import Part

_CALIBRATION = ("calibration_slope", "calibration_intercept")
_OF_TWO = ("auc", *PROPORTIONS, "lr_positive", "lr_negative", "brier", *_CALIBRATION)
_OF_MANY = ("accuracy", "balanced_accuracy", "auc")


def write(main: Part, evidence: Evidence, analyses: Sequence[Block]) -> None:
    study = evidence.study
    cohort = study.data()[0]
    main.add(Heading("Participants"), Paragraph(participants.overview(cohort)))
    main.add(participants.flow(evidence), topic="flow")
    main.add(*participants.table_one(study), topic="patients")
    if cohort.follow_up:
        main.add(*survival.cohort_curves(cohort))
    if evidence.external:
        main.add(Heading("Case mix"))
        main.add(*participants.case_mix(study, evidence.external), topic="case mix")
    main.add(*analyses)
    _model(main, study)
    _performance(main, evidence)
    if evidence.lead:
        main.add(Heading("Subgroups"), *subgroups.section(evidence), topic="subgroups")


def headline(evidence: Evidence, summary: Summary) -> str:
    """The main figures of one evaluation, in a sentence."""
    two_groups = evidence.study.design.classes.two_groups
    keys = ("auc", "sensitivity", "specificity") if two_groups else _OF_MANY[:2]
    where = setting(summary.title)
    return (
        f"{where[0].upper()}{where[1:]} ({counted(summary.n_patients, 'patient')}), "
        f"{estimates_text(evidence.estimates(summary), *keys)}."
    )


def calibration(estimates: Estimates) -> str:
    text = estimates_text(estimates, *_CALIBRATION)
    return f"The {text.replace('and calibration', 'and the')}."


def full_equation(study: Study) -> list[Block]:
    """One that is too long to print is left to the author to share."""
    blocks = equation.printed(study)
    if any(isinstance(block, Table) for block in blocks):
        return blocks
    return [
        Paragraph("The equation is too long to print. The study file holds it."),
        ToWrite("Say where the study file can be had, or use fewer predictors."),
    ]


def _model(main: Part, study: Study) -> None:
    model = study.fitted[study.recommended]
    choice = f"The recommended model was {model_name(study, study.recommended)}."
    main.add(Heading("The model"), Paragraph(f"{choice} {study.recommendation.reason}"))
    if model is study.printable:
        main.add(*full_equation(study), topic="formula")
    else:
        main.add(*model.describe(study.design.about), brief=True)


def _performance(main: Part, evidence: Evidence) -> None:
    study, summaries, lead = evidence.study, evidence.summaries, evidence.lead
    main.add(Heading("Performance"))
    if not summaries:
        main.add(Paragraph("This model has not been validated.", "warning"))
        return
    sentences = [headline(evidence, each) for each in summaries]
    if study.design.classes.two_groups:
        sentences.insert(1, calibration(evidence.estimates(summaries[0])))
    main.add(Paragraph(" ".join(sentences)))
    main.add(*_measures(evidence), topic="performance")
    if lead is None:
        return
    main.add(*map(Paragraph, _cautions(evidence)), Paragraph(_findings(study, lead)))
    own, where = alone(lead), setting(lead.title)
    if lead.two_groups:
        cells = wording.current_test_table(lead).map(for_a_journal)
        if not cells.empty:
            caption = f"The model against today's test {where}"
            main.add(Table(cells, "On the same patients", caption), topic="performance")
    else:
        main.add(_by_class(lead), topic="performance")
    if lead.estimates[RECOMMENDED]["auc"].defined:
        main.add(_curves(own), about=f"Performance {where}", topic="performance")
    if lead.follow_up:
        main.add(*risk_groups.curves(lead), topic="performance")


def _measures(evidence: Evidence) -> Iterator[Block]:
    two_groups = evidence.study.design.classes.two_groups
    horizon, cells = evidence.study.design.roles.horizon, {}
    keys = [*(_OF_TWO if two_groups else _OF_MANY), *(OVER_TIME if horizon else ())]
    for summary in evidence.summaries:
        estimates = evidence.estimates(summary)
        cells[f"{summary.title}\n{counted(summary.n_patients, 'patient')}"] = [
            cell_with_counts(estimates, key) for key in keys
        ]
    titles = [EVERY_MEASURE[key].title for key in keys]
    caption = "Performance of the recommended model, with 95% confidence intervals"
    yield Table(pd.DataFrame(cells, titles), "Measure", caption)
    notes = ["AUC, area under the ROC curve."]
    if two_groups:
        notes.append("PPV and NPV, positive and negative predictive value.")
    if horizon:
        notes.append(f"All are for the risk within {horizon.text}, and allow for censoring.")
    if any(len(each.folds) > 1 for each in evidence.evaluations):
        notes.append("Cross-validated counts are means over the repeats.")
    yield Paragraph(" ".join(notes), "note")


def _findings(study: Study, lead: Evaluation) -> str:
    questions = [findings.missed_classes, findings.against_current, findings.benefit]
    questions += [findings.trust, findings.between_models]
    answers = [f"The model was examined further {setting(lead.title)}."]
    if findings.is_useless(lead):
        answers.append("It did not clearly do better than chance.")
    answers += [question(lead) for question in questions]
    if study.middle_zone:
        answers.append(wording.zone_sentence(lead, *study.middle_zone))
    return for_a_journal(" ".join(filter(None, answers)))


def _cautions(evidence: Evidence) -> Iterator[str]:
    study = evidence.study
    for each in evidence.evaluations:
        if not (each.is_one_model and each.recommended == study.recommended):
            yield (
                f"The model was chosen anew in each fold, so the figures {setting(each.title)} are "
                f"those of the whole procedure. It chose {model_name(study, each.recommended)} "
                "most often."
            )
    remarks: dict[str, list[str]] = {}
    for each in evidence.evaluations:
        for remark in each.remarks:
            remarks.setdefault(remark, []).append(each.title)
    for remark, titles in remarks.items():
        yield remark if len(titles) > 1 else f"{titles[0]}. {remark}"


def _by_class(lead: Evaluation) -> Table:
    rows = {
        name: {
            MEASURES[key].title: cell_with_counts(lead.by_class[label][RECOMMENDED], key)
            for key in ("sensitivity", "specificity", "ppv", "auc", "calibration_slope")
        }
        for label, name in enumerate(lead.classes)
    }
    caption = f"Each class against all others {setting(lead.title)}, with 95% confidence intervals"
    return Table(pd.DataFrame.from_dict(rows, "index"), "Class", caption)


def _curves(own: Evaluation) -> Block:
    if not own.two_groups:
        return Figure(
            charts.roc_by_class(own).update_layout(height=460), "Each class against the rest."
        )
    return SideBySide(
        [
            Figure(charts.roc(own, 1, own.models), "The dot marks the threshold in use."),
            Figure(charts.calibration(own, 1), "On the diagonal, predicted risks come true."),
            Figure(
                charts.decision_curve(own, 1), "The model helps where it is above both grey lines."
            ),
            Figure(
                charts.risk_by_outcome(own, 1, own.recommended).update_layout(
                    title_text="Risk by outcome"
                )
            ),
        ]
    )

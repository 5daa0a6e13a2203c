"""The supplement of a manuscript: the other models, the comparison, and all that was tried."""

from typing import TYPE_CHECKING

import pandas as pd

from classifier.blocks import (
    Appendix,
    Block,
    Bullets,
    Figure,
    Heading,
    Paragraph,
    SideBySide,
    Table,
    ToWrite,
)
from classifier.charts import evaluation as charts
from classifier.data.checks import run_checks
from classifier.evaluation.measures import MEASURES
from classifier.evaluation.results import RECOMMENDED
from classifier.phrases import counted, quoted
from classifier.study.study import Study
from classifier.views import equation, methods, performance, predictors
from classifier.views.paper.evidence import Evidence, alone, cell_with_counts, setting
from classifier.views.paper.numbering import Part
from classifier.views.paper.results import full_equation

if TYPE_CHECKING:
    from classifier.comparison.results import Comparison


def write(evidence: Evidence, comparison: "Comparison | None") -> Part:
    study, part = evidence.study, Part("S")
    choices = study.record.choices
    part.add(Appendix("Supplement", 1))
    _data(part, study)
    _feature_sets(part, study, comparison)
    if printable := study.printable:
        part.add(Heading(printable.kind.title))
        if (name := printable.kind.name) != study.recommended:
            part.add(Paragraph(f"{methods.fitting(study, name)} {methods.threshold(study, name)}"))
            part.add(*full_equation(study), topic="formula")
        part.add(*_as_one_figure(printable.describe(study.design.about)))
        if len(nomogram := equation.nomogram(study)) > 1:  # or it only says why there is none
            part.add(Heading("Nomogram"), *nomogram)
    for name, model in study.fitted.items():
        if name != study.recommended and model is not study.printable:
            prose = f"{methods.fitting(study, name)} {methods.threshold(study, name)}"
            part.add(Heading(model.kind.title), Paragraph(prose))
            part.add(*model.describe(study.design.about), about=model.kind.title, brief=True)
    if len(study.fitted) > 1 and evidence.evaluations:
        _all_models(part, evidence)
    if (lead := evidence.lead) and not lead.two_groups:
        part.add(Heading("Recorded and predicted classes"))
        part.add(*performance.counts(alone(lead))[:-1], about=f"Counts {setting(lead.title)}")
    if comparison:
        from classifier.views.comparison import section  # slow, so only when it is needed

        part.add(*section(comparison, choices.weights, choices.rank_by))
    return part


def _as_one_figure(blocks: list[Block]) -> list[Block]:
    panels = [panel for each in blocks if isinstance(each, SideBySide) for panel in each.blocks]
    return [*(each for each in blocks if not isinstance(each, SideBySide)), SideBySide(panels)]


def _data(part: Part, study: Study) -> None:
    cohort, split = study.data()
    checks = run_checks(cohort, split.before_test)
    found = pd.DataFrame(
        [each[:2] for each in checks.values()], list(checks), ["Result", "Finding"]
    )
    part.add(Heading("Checks of the data"))
    part.add(Table(found, "Check", "Automatic checks of the data"), topic="checks")
    if study.trainer and cohort.classes.two_groups:
        needed = performance.sample_size(study.trainer, study.record.choices.explained)[1:]
        part.add(*needed, about="The sample size that each of Riley's aims needs")


def _feature_sets(part: Part, study: Study, comparison: "Comparison | None") -> None:
    design = study.design
    candidates = (design.selected_from or design.roles).features
    sets = [f"All {counted(len(candidates), 'candidate')}: {quoted(candidates, 8)}."]
    if design.selected_from:
        features = design.roles.features
        sets.append(f"Selected on the training rows, and used here: {quoted(features, 200)}.")
    if comparison:
        sets.append(
            f"In the comparison, each of {counted(len(comparison.scores), 'pipeline')} selected "
            f"its own from {len(comparison.features):,} in each fold."
        )
    part.add(
        Heading(title := "Sets of predictors that were evaluated"),
        Bullets([*sets, *predictors.feature_sets(study.record.choices)]),
        ToWrite("Add any other predictors, settings or seeds that you tried after seeing results."),
    )
    part.places["sets"] = [f"Supplement: {title}"]


def _all_models(part: Part, evidence: Evidence) -> None:
    part.add(Heading("Performance of all models"))
    lead, *others = evidence.evaluations
    about = f"All models {setting(lead.title)} ({counted(lead.n_patients, 'patient')})"
    part.add(performance.measures(lead, 1), about=about)
    for each in others:
        cells = {
            MEASURES[key].title: [cell_with_counts(each.estimates[m], key) for m in each.models]
            for key in ("auc", "sensitivity", "specificity", "brier")
        }
        frame = pd.DataFrame(cells, [each.titles[name] for name in each.models])
        part.add(Table(frame, "Model", f"All models {setting(each.title)}, with 95% intervals"))
    if lead.estimates[RECOMMENDED]["auc"].defined:
        drawn = (charts.roc, charts.precision_recall, charts.calibration, charts.decision_curve)
        panels = [Figure(draw(lead, 1)) for draw in drawn]
        part.add(SideBySide(panels), about=f"All models {setting(lead.title)}")

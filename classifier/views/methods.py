"""A study's methods, in prose fit for a paper."""

from collections.abc import Iterator, Sequence
from datetime import date
from importlib.metadata import version
from platform import python_version

from classifier import __version__
from classifier.blocks import Block, Heading, Paragraph, ToWrite
from classifier.data.cohort import Cohort
from classifier.data.split import INNER_FOLDS
from classifier.evaluation import wording
from classifier.evaluation.refitting import FOR_SELECTION
from classifier.phrases import counted, listed, quoted, risk_text, the
from classifier.study.external import EXTERNAL, TEST_ROWS
from classifier.study.study import Study
from classifier.study.summary import Summary
from classifier.views import cohort as patients
from classifier.views import performance
from classifier.views.provenance import disease


def section(study: Study, summaries: Sequence[Summary], analyses: Sequence[str]) -> Iterator[Block]:
    """All of Methods, for the recommended model. `analyses` are those of the predictors."""
    cohort, choices = study.data()[0], study.record.choices
    yield from _headed(
        "Data and participants",
        *patients.participants(cohort, list(study.record.notes)),
        "This report follows the TRIPOD+AI statement, whose items the supplement lists.",
    )
    yield ToWrite("Add the source, setting and dates, who was eligible, and any treatment.")
    yield from _headed("Outcome", patients.outcome(cohort))
    yield ToWrite("Add how and when it was established, by whom, and whether they were blinded.")
    yield from _headed("Predictors", " ".join(patients.predictors(cohort)))
    yield ToWrite("Add why these were the candidates, and how, when and by whom each was measured.")
    yield Heading("Sample size")
    if study.trainer and cohort.classes.two_groups:
        yield performance.sample_size(study.trainer, choices.explained)[0]
    yield ToWrite("Add how the number of patients came about.")
    yield from _headed("Preparation and missing data", " ".join(patients.preparation(cohort)))
    yield from _headed("Model development", _candidates(study), fitting(study, study.recommended))
    yield from _headed("Model output", " ".join(_output(study)))
    yield from _headed("Validation", " ".join([_splitting(study), *_validation(study, summaries)]))
    yield from _headed(
        "Statistical analysis",
        f"{_measures(study)} {_statistics(study, summaries)}",
        wording.CENSORING if cohort.follow_up else "",
        *analyses,
    )
    yield from _headed("Software", _software(study))


def model_name(study: Study, name: str) -> str:
    return the(study.titles[name])


def fitting(study: Study, name: str) -> str:
    model = study.fitted[name]
    text = model.kind.methods(model.estimator, study.design.settings)
    if model.kind.is_calibrated:
        return text
    return (
        f"{text} Its score was turned into a risk by Platt scaling of out-of-sample predictions "
        f"for the training rows (out-of-bag, or from {INNER_FOLDS} inner folds)."
    )


def threshold(study: Study, name: str) -> str:
    return f"{study.titles[name]} diagnosed {disease(study)} by {study.describe_threshold(name)}."


def _headed(title: str, *paragraphs: str) -> list[Block]:
    return [Heading(title), *(Paragraph(text) for text in paragraphs if text)]


def _candidates(study: Study) -> str:
    balance = "Classes were not rebalanced."
    if study.design.settings.winner:
        balance = "Classes were not rebalanced, except as the comparison's winner prescribes."
    if study.design.roles.horizon:
        balance += (
            " All but the Cox model learned whether the event came by the horizon, with weights "
            "for censoring that were estimated from their training rows."
        )
    chosen = model_name(study, study.recommended)
    if len(study.fitted) == 1 or study.printable is None:
        return f"The model was {chosen}. {balance}"
    return (
        f"We fitted {counted(len(study.fitted), 'model')}: "
        f"{listed([model_name(study, name) for name in study.fitted])}. By a fixed rule, "
        f"{model_name(study, study.printable.kind.name)} was recommended unless another had a "
        "clearly lower log loss on training patients whom it had not seen. This paper is about "
        f"{chosen}, and the supplement describes the others. {balance}"
    )


def _output(study: Study) -> Iterator[str]:
    if not study.design.classes.two_groups:
        yield "The model gave a risk for each class, and diagnosed the class with the most votes."
        return
    rule = study.describe_threshold(study.recommended)
    yield f"The model gave each patient a risk, and diagnosed {disease(study)} by {rule}."
    if study.middle_zone:
        low, high = map(risk_text, study.middle_zone)
        yield (
            f"In use, a risk from {low} to {high} is reported as uncertain. Sensitivity and "
            "specificity are given here without that zone."
        )


def _splitting(study: Study) -> str:
    (cohort, split), plan = study.data(), study.design.plan
    together = f"The rows of one patient stayed on one side of every split.{_grouped(cohort)}"
    if not cohort.roles.patient_id:
        together = f"With no patient ID, each row counted as one patient.{_grouped(cohort)}"
    if study.design.final:
        return (
            f"The final model was fitted to all {counted(len(split.learning), 'row')} (seed "
            f"{plan.seed}), so none was held out to test it. {together}"
        )
    if plan.test_file:
        way = "The test patients came in a file of their own"
    elif plan.first_rows is None:
        way = "Patients were divided at random, stratified by diagnosis"
    else:
        way = f"Patients were divided in order, after row {plan.first_rows:,}"
    parts = [f"{counted(len(split.learning), 'row')} trained the model"]
    if not split.set_aside and len(split.validation):
        use = (
            "only to tune logistic regression"
            if cohort.classes.two_groups
            else "unused by this model"
        )
        parts.append(f"{len(split.validation):,} were set aside for validation ({use})")
    parts.append(f"{len(split.test):,} tested it")
    moved = ""
    if split.moved:
        moved = f" Thus {counted(split.moved, 'later row')} joined the training rows."
    return f"{way} (seed {plan.seed}): {listed(parts)}. {together}{moved}"


def _grouped(cohort: Cohort) -> str:
    group = cohort.roles.group
    return f" Rows that share {quoted([group])} were never divided." if group else ""


def _validation(study: Study, summaries: Sequence[Summary]) -> Iterator[str]:
    for each in summaries:
        judged = counted(each.n_patients, "patient")
        if each.title == EXTERNAL:
            yield f"For external validation, the model was applied unchanged to {judged} more."
        elif each.title != TEST_ROWS:
            yield (
                f"In {each.title}, stratified by diagnosis, each of the {judged} was judged by "
                "models that were trained afresh without them."
            )
            if study.design.by_fewest:
                yield (
                    "The predictors, and their number, were selected afresh from all candidates "
                    f"within each fold, for which variances were multiplied by {FOR_SELECTION}."
                )
        elif study.design.final:
            yield (
                f"The figures for {judged} held out are those of the same kind of model, before "
                "it was refitted with them."
            )
    if not study.design.allows_folds:
        yield (
            "There was no cross-validation, which would have tested on the patients by whom the "
            "predictors were selected."
        )


def _measures(study: Study) -> str:
    discrimination = "Discrimination was measured by the area under the ROC curve (AUC)"
    if not study.design.classes.two_groups:
        return f"Each class was judged against all others together. {discrimination}."
    test = study.data()[0].current_test
    against = f" The model was set against today's test, {quoted([test])}." if test else ""
    return (
        f"Groups were described with standardised differences. {discrimination}, calibration by "
        f"its curve, slope and intercept, and clinical use by decision curve analysis.{against}"
    )


def _statistics(study: Study, summaries: Sequence[Summary]) -> str:
    """The sentences on what was done in this study."""
    cross_validated = any(each.title not in (EXTERNAL, TEST_ROWS) for each in summaries)
    applies = {
        wording.INTERVALS: True,
        wording.REFITTING: cross_validated,
        wording.COMPARING: len(study.fitted) > 1,
        wording.SMOOTHING: study.design.classes.two_groups,
    }
    return " ".join(text for text, is_so in applies.items() if is_so)


def _software(study: Study) -> str:
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "pandas", "numba", "scikit-learn")
    )
    return (
        f"The analysis was made on {date.today()} with Cancer Classifier {__version__} (Python "
        f"{python_version()}, {libraries}). The table's fingerprint begins "
        f"{study.design.fingerprint[:16]}."
    )

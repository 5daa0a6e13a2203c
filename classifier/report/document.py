"""The HTML report, in the order of TRIPOD+AI. It holds no patient-level data."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from importlib.metadata import version
from platform import python_version
from typing import Any

import pandas as pd
from plotly.offline import get_plotlyjs

from classifier import __version__
from classifier.charts import training
from classifier.charts.evaluation import charts_for
from classifier.data.checks import run_checks
from classifier.data.summary import table_one
from classifier.evaluation import wording
from classifier.evaluation.results import Evaluation
from classifier.evaluation.sample_size import CAUTIOUS_SHARE
from classifier.phrases import counted, quoted
from classifier.report import markup, methods
from classifier.report import models as tables
from classifier.report.cohort import participants, predictors, preparation
from classifier.report.markup import chart, tag
from classifier.study.fitting import Trainer
from classifier.study.study import Study
from classifier.study.tuning import judge_descent

TABLE_ONE_FEATURES = 60
MOST_TERMS = 2000


def make_report(
    study: Study,
    *evaluations: Evaluation,
    reading_notes: Sequence[str] = (),
    explained: float = CAUTIOUS_SHARE,
    more_results: Iterable[str] = (),
) -> str:
    """The report on the test rows and on `evaluations`. `more_results` are pieces of HTML."""
    judged = [study.on_test_rows, *evaluations]
    body = [
        f"<script>{get_plotlyjs()}</script>",
        tag("h2", "Summary"),
        *(tag("h3", each.title) + markup.bullets(wording.verdict(each)) for each in judged),
        tag("h2", "Methods"),
        *_methods(study, list(reading_notes), explained),
        tag("h2", "Results"),
        *_participants(study),
        *_models(study),
        *(piece for each in judged for piece in _performance(each)),
        *more_results,
        tag("h2", "What only the author can supply"),
        tag("p", "TRIPOD+AI also asks for:"),
        markup.bullets(methods.LEFT_TO_THE_AUTHOR),
        tag("h2", "Software"),
        tag("p", _software(study)),
    ]
    return markup.document(f"Diagnostic models for {quoted([study.design.roles.label])}", body)


def _section(title: str, *paragraphs: str) -> str:
    return tag("h3", title) + "".join(tag("p", paragraph) for paragraph in paragraphs)


def _methods(study: Study, notes: list[str], explained: float) -> Iterator[str]:
    cohort, split = study.data()
    yield _section("Data, participants and outcome", *participants(cohort, notes))
    yield _section("Predictors", " ".join(predictors(cohort)))
    if cohort.classes.two_groups:
        sentence, table = tables.sample_size(
            Trainer(cohort, split, study.design.plan.seed), explained
        )
        yield _section("Sample size", sentence) + table
    yield _section("Preparation and missing data", " ".join(preparation(cohort)))
    yield _section(
        "Analysis",
        methods.splitting(study, cohort, split),
        " ".join(methods.modelling(study)),
        methods.STATISTICS,
    )
    yield _section("Model output", " ".join(methods.output(study)))


def _participants(study: Study) -> Iterator[str]:
    cohort, split = study.data()
    features = cohort.roles.features
    more = f" These are the first {TABLE_ONE_FEATURES} predictors." * (
        len(features) > TABLE_ONE_FEATURES
    )
    yield _section(
        "Participants",
        f"Numbers are given as median and quartiles, and categories as counts.{more}",
    )
    yield markup.table(table_one(cohort, features[:TABLE_ONE_FEATURES]), "Predictor")
    checks = run_checks(cohort, split.before_test)
    findings = pd.DataFrame(
        [result[:2] for result in checks.values()], list(checks), ["Result", "Finding"]
    )
    yield _section("Checks of the data") + markup.table(findings, "Check")


def _models(study: Study) -> Iterator[str]:
    models: dict[str, Any] = study.models
    classes = study.design.classes.names
    if "logistic" in models:
        logistic = models["logistic"]
        yield _section("The midpoint vote") + tables.cutoffs(
            models["midpoint"], classes, MOST_TERMS
        )
        yield _section(
            "The logistic equation",
            "The score is the intercept plus each term times its weight, in the table's own units. "
            "A category's term is 1 for a patient who has it, and otherwise 0.",
            f"The risk of {quoted([classes[1]])} is {study.calibrations['logistic'].formula()}.",
            judge_descent(logistic.history_).sentence,
        )
        yield tables.equation(logistic, MOST_TERMS)
        yield from (
            chart(training.descent_curve(logistic.history_, None, each))
            for each in ("cost", "accuracy")
        )
    yield _section("The random forest", "The trees themselves are in the model file.")
    yield chart(training.importance(models["forest"])) + chart(
        training.error_by_trees(models["forest"])
    )


def _performance(evaluation: Evaluation) -> Iterator[str]:
    means = " Counts are means over the repeats." * (len(evaluation.folds) > 1)
    yield _section(
        f"Performance: {evaluation.title.lower()}",
        f"On {counted(evaluation.n_patients, 'patient')}.{means}",
    )
    yield from (tables.confusion(evaluation, name) for name in evaluation.models)
    if not evaluation.two_groups:
        yield markup.table(
            wording.measure_table(evaluation.estimates, ["accuracy", "balanced_accuracy"]),
            "Over all classes",
        )
    for disease, estimates in evaluation.by_class.items():
        name = quoted([evaluation.classes[disease]])
        yield markup.table(
            wording.measure_table(estimates), "With 95% interval and counts", f"Diagnosing {name}"
        )
        charts = charts_for(evaluation, disease)[: None if evaluation.two_groups else 1]
        yield from (
            chart(figure, f"{evaluation.title}, for {name}. {caption}")
            for figure, caption in charts
        )


def _software(study: Study) -> str:
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "pandas", "numba", "scikit-learn")
    )
    return (
        f"Made on {date.today()} by Cancer Classifier {__version__}, with Python "
        f"{python_version()}, {libraries}. Seed {study.design.plan.seed}. The table's fingerprint "
        f"begins {study.design.fingerprint[:16]}."
    )

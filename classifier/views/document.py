"""The HTML report, in the order of TRIPOD+AI. It holds no patient-level data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from importlib.metadata import version
from platform import python_version
from typing import TYPE_CHECKING

import pandas as pd

from classifier import __version__
from classifier.blocks import Block, Bullets, Figure, Heading, Paragraph, Table
from classifier.charts.evaluation import charts_for
from classifier.data.checks import run_checks
from classifier.data.summary import table_one
from classifier.evaluation import wording
from classifier.evaluation.results import Evaluation
from classifier.phrases import counted, quoted
from classifier.study.study import Study
from classifier.views import cohort as patients
from classifier.views import export, markup, methods, performance
from classifier.views.paper.numbering import Part

if TYPE_CHECKING:
    from classifier.comparison.results import Comparison

TABLE_ONE_FEATURES = 60


@dataclass(frozen=True, eq=False, repr=False)
class Manuscript:
    """A paper about a study, in each of its formats. `tables` are by label, as in "Table 1"."""

    title: str
    blocks: Sequence[Block]
    tables: Mapping[str, Table]

    def to_html(self) -> str:
        """One page that opens offline."""
        return markup.document(self.title, self.blocks)

    def to_docx(self) -> bytes:
        """A Word file."""
        from classifier.views.printing.word import to_docx  # slow, so only when it is needed

        return to_docx(self.title, self.blocks)

    def to_xlsx(self) -> bytes:
        """An Excel workbook with a sheet for each table."""
        return export.to_workbook(self.tables)


def make_report(study: Study, *evaluations: Evaluation, more_results: Iterable[Block] = ()) -> str:
    """The manuscript as HTML."""
    return _write(study, evaluations, more_results).to_html()


def manuscript(
    study: Study, *evaluations: Evaluation, comparison: "Comparison | None" = None
) -> Manuscript:
    """The paper on a study's own evaluation and on `evaluations`."""
    from classifier.views.comparison import section

    choices = study.record.choices
    more = section(comparison, choices.weights, choices.rank_by) if comparison else ()
    return _write(study, evaluations, more)


def _write(
    study: Study, evaluations: Iterable[Evaluation], more_results: Iterable[Block]
) -> Manuscript:
    judged = [study.on_test_rows, *evaluations]
    blocks: list[Block] = [Heading("Summary", 1)]
    for each in judged:
        blocks += [Heading(each.title), Bullets(wording.verdict(each))]
    blocks += [Heading("Methods", 1), *_methods(study)]
    blocks += [Heading("Results", 1), *_participants(study), *_models(study)]
    blocks += [block for each in judged for block in _performance(each)]
    blocks += [
        *more_results,
        Heading("What only the author can supply", 1),
        Paragraph("TRIPOD+AI also asks for:"),
        Bullets(methods.LEFT_TO_THE_AUTHOR),
        Heading("Software", 1),
        Paragraph(_software(study)),
    ]
    part = Part()
    part.add(*blocks)
    title = f"Diagnostic models for {quoted([study.design.roles.label])}"
    return Manuscript(title, part.blocks, part.tables)


def _section(title: str, *paragraphs: str) -> list[Block]:
    return [Heading(title), *map(Paragraph, paragraphs)]


def _methods(study: Study) -> Iterator[Block]:
    cohort, split = study.data()
    described = patients.participants(cohort, list(study.record.notes))
    yield from _section("Data, participants and outcome", *described)
    yield from _section("Predictors", " ".join(patients.predictors(cohort)))
    if study.trainer and cohort.classes.two_groups:
        yield Heading("Sample size")
        yield from performance.sample_size(study.trainer, study.record.choices.explained)
    yield from _section("Preparation and missing data", " ".join(patients.preparation(cohort)))
    yield from _section(
        "Analysis",
        methods.splitting(study, cohort, split),
        " ".join(methods.modelling(study)),
        methods.STATISTICS,
    )
    yield from _section("Model output", " ".join(methods.output(study)))


def _participants(study: Study) -> Iterator[Block]:
    cohort, split = study.data()
    features = cohort.roles.features
    text = "Numbers are given as median and quartiles, and categories as counts."
    if len(features) > TABLE_ONE_FEATURES:
        text += f" These are the first {TABLE_ONE_FEATURES} predictors."
    yield from _section("Participants", text)
    yield Table(table_one(cohort, features[:TABLE_ONE_FEATURES]), "Predictor")
    checks = run_checks(cohort, split.before_test)
    findings = [result[:2] for result in checks.values()]
    yield Heading("Checks of the data")
    yield Table(pd.DataFrame(findings, list(checks), ["Result", "Finding"]), "Check")


def _models(study: Study) -> Iterator[Block]:
    for model in study.fitted.values():
        yield Heading(model.kind.title)
        yield from model.describe(study.design.classes.names)


def _performance(evaluation: Evaluation) -> Iterator[Block]:
    yield from _section(
        f"Performance: {evaluation.title.lower()}",
        f"On {counted(evaluation.n_patients, 'patient')}.",
    )
    yield from performance.counts(evaluation)
    for disease in evaluation.by_class:
        name = quoted([evaluation.classes[disease]])
        yield performance.measures(evaluation, disease)
        for figure, caption in charts_for(evaluation, disease)[
            : None if evaluation.two_groups else 1
        ]:
            yield Figure(figure, f"{evaluation.title}, for {name}. {caption}")


def _software(study: Study) -> str:
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("numpy", "pandas", "numba", "scikit-learn")
    )
    return (
        f"Made on {date.today()} by Cancer Classifier {__version__}, with Python "
        f"{python_version()}, {libraries}. Seed {study.design.plan.seed}. The table's fingerprint "
        f"begins {study.design.fingerprint[:16]}."
    )

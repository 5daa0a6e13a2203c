"""The manuscript on a study, in the order of TRIPOD+AI. It holds no patient's row or ID."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from classifier.blocks import Appendix, Block, Heading, Table
from classifier.evaluation.results import Evaluation
from classifier.study.study import Study
from classifier.views import export, markup, methods, predictors
from classifier.views.paper import framing, results, supplement
from classifier.views.paper.checklist import checklist
from classifier.views.paper.evidence import Evidence
from classifier.views.paper.numbering import Part
from classifier.views.paper.references import References

if TYPE_CHECKING:
    from classifier.comparison.results import Comparison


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


def manuscript(
    study: Study, *evaluations: Evaluation, comparison: "Comparison | None" = None
) -> Manuscript:
    """The paper on a study's recommended model. The study needs its patients.

    Parameters
    ----------
    evaluations : to report beside the study's own, such as a cross-validation
    comparison : for the supplement

    Example
    -------
    `manuscript(study, cross_validate(study.cohort)).to_docx()`
    """
    analyses = predictors.analyses(study.data()[0], study.record.choices)
    evidence, main = Evidence.of(study, *evaluations), Part()
    main.add(*framing.abstract(evidence), *framing.introduction(study))
    main.add(Heading("Methods", 1), *methods.section(study, evidence.summaries, analyses.methods))
    main.add(Heading("Results", 1))
    results.write(main, evidence, analyses.results)
    main.add(*framing.discussion(evidence))
    extra = supplement.write(evidence, comparison)
    extra.add(Appendix("TRIPOD+AI checklist", 1), checklist(extra.places | main.places))
    references = References()
    text, appended = ([references.cite(block) for block in part.blocks] for part in (main, extra))
    blocks = [*text, Heading("References", 1), *references.blocks(), *appended]
    return Manuscript(framing.title(evidence), blocks, main.tables | extra.tables)

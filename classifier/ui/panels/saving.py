"""The files that a study can be handed over as. Each is made when it is asked for."""

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import streamlit as st

from classifier.errors import InputError
from classifier.evaluation.results import Evaluation
from classifier.study.jobs import Stopped
from classifier.study.study import Study
from classifier.study.study_file import EXTENSION
from classifier.ui import show, waiting, widgets
from classifier.ui.workspace import Workspace
from classifier.views import equation
from classifier.views.calculator import calculator, require_calculator

if TYPE_CHECKING:
    from classifier.views.document import Manuscript


def save_button(space: Workspace, label: str, with_patients: bool = False, **options: Any) -> None:
    """The file is made on the click, so it waits for models that are still training."""
    name = f"study-with-patients.{EXTENSION}" if with_patients else f"study.{EXTENSION}"
    show.download(label, name, lambda: space.to_bytes(with_patients), **options)


def offer_to_finish(space: Workspace) -> None:
    space.trainer()  # with the data not ready, there is nothing to finish
    line = st.container(horizontal=True, vertical_alignment="center")
    final = widgets.choice(line.toggle, "Finish on all patients", "final")
    line.caption(
        "The models have now learned from every patient, and no test rows are left."
        if final
        else "Suggested before you hand over, so that the models learn from the test rows too."
    )


def offer_study_file(space: Workspace, study: Study) -> None:
    _introduce(
        "Study file",
        "For you, or a colleague who has this dashboard: the models, your choices and the results, "
        "but no patients.",
    )
    with st.container(horizontal=True):
        save_button(space, "Download the study file")
        if study.cohort:
            save_button(space, "Download it with my patients", with_patients=True)
    if study.cohort:
        show.note("With your patients inside, it is as sensitive as the table itself.")


def offer_calculator(space: Workspace, study: Study) -> None:
    _introduce(
        "Calculator",
        "For a colleague on the ward: one small file that gives a patient's risk in a web browser, "
        "offline. It holds the risk equation, and no patients.",
    )
    if not _offer_page(space, study, "calculator", require_calculator, calculator, type="primary"):
        return
    show.text("For a desk without a screen, the same equation as points to add up by hand.")
    _offer_page(space, study, "nomogram", equation.require_nomogram, equation.nomogram_sheet)
    if study.printable is not study.fitted[study.recommended]:
        show.note(
            f"The recommended model is another, the {study.titles[study.recommended].lower()}. "
            "Both files say what the equation gives up."
        )


def offer_manuscript(space: Workspace, study: Study) -> None:
    _introduce(
        "Manuscript",
        "For co-authors and a journal: methods, results, tables and figures, with no patient's "
        "row. The report is the same for a web browser.",
    )
    if not study.cohort:
        st.info("A manuscript describes the patients. Add the study's table on the Data page.")
        return

    def paper() -> "Manuscript":
        from classifier.views.document import manuscript  # its libraries are slow to import

        return manuscript(space.with_record(), *_evaluations(space), comparison=space.comparison())

    with st.container(horizontal=True):
        show.download(
            "Manuscript for Word", "manuscript.docx", lambda: paper().to_docx(), type="primary"
        )
        show.download("Tables for Excel", "tables.xlsx", lambda: paper().to_xlsx())
        show.download("Download the report", "report.html", lambda: paper().to_html().encode())


def preview(study: Study) -> None:
    if study.printable and (box := widgets.folded("See the nomogram and the equation")):
        with box:
            show.blocks(show.at_once("nomogram", equation.nomogram, study), "nomogram")
            show.blocks(show.at_once("printed", equation.printed, study), "printed")


def describe_figures(space: Workspace, study: Study) -> None:
    """Say which results the files report. This starts the cross-validation, and follows it."""
    wanted = _may_cross_validate(study) and widgets.choice(
        st.checkbox, "Cross-validate for the report", "report_cross_validation"
    )
    if (wanted or space.awaits_folds()) and not space.has_cross_validated():
        with show.problems():
            job = space.start_folds()
            remark = "A file that you ask for now waits for this, for three minutes at most."
            waiting.meanwhile(job, space.jobs, "" if job.stopped else remark)
        return
    titles = [each.title for each in study.evaluations(*_evaluations(space))]
    titles += [each.title for each in study.saved_summaries]
    parts = list(dict.fromkeys(title.lower() for title in titles))
    if study.cohort and space.comparison():
        parts.append("the comparison")
    if parts:
        show.note(f"The figures come from: {'; '.join(parts)}.")


def _introduce(title: str, line: str) -> None:
    st.header(title, anchor=False)
    show.text(line)


def _offer_page(
    space: Workspace,
    study: Study,
    what: str,
    require: Callable[[Study], object],
    make: Callable[..., str],
    **options: Any,
) -> bool:
    """Whether it is on offer. A download that fails cannot say why, so `require` is asked first."""
    try:
        show.at_once(f"{what} is possible", require, study)
    except InputError as error:
        show.note(error)
        is_too_wide = study.cohort and equation.FEWER_FEATURES in str(error)
        if is_too_wide and st.button(f"Find fewer features for a {what}"):
            space.notes["predictors view"] = "Fewest features"
            st.switch_page("pages/predictors.py")
        return False
    show.download(
        f"Download the {what}",
        f"{what}.html",
        lambda: make(space.with_record(), *_evaluations(space)).encode(),
        **options,
    )
    return True


def _may_cross_validate(study: Study) -> bool:
    """A final study always has been, and a comparison's signature must not be."""
    return bool(study.cohort) and study.design.allows_folds and not study.design.final


def _evaluations(space: Workspace) -> list[Evaluation]:
    """Those beside the study's own. A cross-validation that failed or was cancelled is left out."""
    wanted = space.choices.report_cross_validation and _may_cross_validate(space.study())
    if wanted:
        with suppress(InputError, Stopped):
            space.cross_validation()
    return space.other_evaluations(wanted)

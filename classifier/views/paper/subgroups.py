"""How the recommended model does in subgroups: by age, sex and ethnicity, where these are known."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from classifier.blocks import Block, Paragraph, Table, ToWrite
from classifier.data.arrays import Integers
from classifier.data.cells import distinct_texts
from classifier.data.summary import MOST_CATEGORIES
from classifier.evaluation import measures
from classifier.evaluation.results import RECOMMENDED, Evaluation
from classifier.phrases import counted, number_text, quoted, with_unit
from classifier.study.study import Study
from classifier.views.paper.evidence import Estimates, Evidence, cell_with_counts, setting
from classifier.views.paper.participants import FEWEST_PATIENTS

MOST_COLUMNS = 4
_DEMOGRAPHIC = re.compile(
    r"(patient.?)?(age|sex|gender|race|ethnicity|ethnic)($|[ _]*(\(|at[ _]|in[ _]|y|group))", re.I
)


def section(evidence: Evidence) -> Iterator[Block]:
    """In the leading evaluation."""
    if lead := evidence.lead:
        yield from _by_columns(evidence.study, lead, _columns(evidence, lead))
    yield ToWrite("Add any other groups that matter for fairness, from the Evaluate page.")


def _columns(evidence: Evidence, evaluation: Evaluation) -> pd.DataFrame:
    if evaluation is evidence.external and evaluation.features is not None:
        return evaluation.features
    cohort = evidence.study.data()[0]
    unused = [name for name, why in cohort.left_out.items() if why.startswith("not ")]
    return cohort.features.join(cohort.table[_demographic(unused)])


def _demographic(names: list[str]) -> list[str]:
    return [name for name in names if _DEMOGRAPHIC.match(name)]


def _by_columns(study: Study, evaluation: Evaluation, columns: pd.DataFrame) -> Iterator[Block]:
    names = _demographic(columns.columns.tolist())[:MOST_COLUMNS]
    text = f"Subgroups were formed by {quoted(names)}."
    if not names:
        names = [str(study.importances.idxmax())]
        text = (
            "No column was recognised as age, sex or ethnicity, so subgroups were formed by the "
            f"predictor that the models relied on most, {quoted(names)}."
        )
    rows, n_small = {}, 0
    for name in names:
        for group, places in _groups(columns[name].iloc[evaluation.rows]).items():
            size = len(np.unique(evaluation.patients[places]))
            if size < FEWEST_PATIENTS:
                n_small += size > 0
                continue
            estimates = _within(evaluation, places)
            cells = {
                measures.MEASURES[key].title: cell_with_counts(estimates, key) for key in estimates
            }
            label = f"{with_unit(name, study.design.units)}: {group}"
            rows[label] = {"Patients": f"{size:,}"} | cells
    text += " Their differences were not tested."
    if n_small:
        text += f" Too small to show: {counted(n_small, 'subgroup')}."
    yield Paragraph(text)
    if rows:
        caption = f"Performance in subgroups {setting(evaluation.title)}, with 95% intervals"
        yield Table(pd.DataFrame.from_dict(rows, "index"), "Subgroup", caption)


def _groups(column: pd.Series) -> dict[str, Integers]:
    """Positions by category, or on each side of the median."""
    masks: dict[str, Any]
    if column.dtype.kind in "iuf" and column.nunique() > 2:
        shown = number_text(column.median(), 3)
        middle = float(shown.replace(",", ""))
        masks = {f"up to {shown}": column <= middle, f"over {shown}": column > middle}
    else:
        codes, texts = distinct_texts(column)
        commonest = pd.Series(codes[codes >= 0]).value_counts().index[:MOST_CATEGORIES]
        masks = {texts[code]: codes == code for code in sorted(commonest, key=texts.__getitem__)}
        masks["(all others)"] = (codes >= 0) & ~np.isin(codes, commonest)
    masks["(missing)"] = column.isna()
    return {name: np.flatnonzero(mask) for name, mask in masks.items()}


def _within(evaluation: Evaluation, places: Integers) -> Estimates:
    if not evaluation.two_groups:
        right, outcomes = evaluation.right(RECOMMENDED)[places], evaluation.outcomes(RECOMMENDED)
        return {"accuracy": measures.share(right, np.ones(len(right)), outcomes.only(places), "")}
    inside = pd.Series("outside", range(evaluation.rows.max() + 1))
    inside.iloc[evaluation.rows[places]] = "inside"
    estimates = evaluation.by_subgroup(inside, RECOMMENDED)["inside"]
    return {key: estimates[key] for key in ("sensitivity", "specificity", "auc")}

"""Kaplan-Meier curves with their numbers at risk, and whether they differ."""

from itertools import pairwise

import numpy as np
import pandas as pd

from classifier.blocks import Block, Figure, Paragraph, Table
from classifier.charts import survival as charts
from classifier.data import survival
from classifier.data.arrays import Floats
from classifier.data.codes import as_numbers
from classifier.data.cohort import Cohort
from classifier.data.follow_up import FollowUp
from classifier.data.spelling import merge_spellings
from classifier.phrases import counted, number_text, quoted

EVERYONE = "All patients"
MOST_GROUPS = 5


def curves(
    follow_up: FollowUp, groups: pd.Series | None = None, title: str = "Kaplan-Meier curve"
) -> list[Block]:
    """The chart, the numbers at risk with the risk by the horizon, and the log-rank test.

    groups : a name for each row of `follow_up`; categories keep their order, and gaps are left out
    """
    named = pd.Categorical([EVERYONE] * len(follow_up.times) if groups is None else groups)
    rows = (named.codes >= 0) & (follow_up.labels >= 0)
    follow_up, named = follow_up.take(rows), named[rows].remove_unused_categories()
    if not rows.any():
        return [Paragraph("No patient has a follow-up to draw.", "note")]
    parts = {
        str(name): follow_up.take(named.codes == code) for code, name in enumerate(named.categories)
    }
    end = max(follow_up.times.max(), follow_up.horizon)
    grid, ticks = survival.time_grid(end, follow_up.horizon), _ticks(end, follow_up.unit)
    drawn = {name: part.curve(grid) for name, part in parts.items()}
    cells = pd.DataFrame(
        [
            [*(f"{count:,}" for count in survival.numbers_at_risk(part.times, ticks)), _risk(part)]
            for part in parts.values()
        ],
        list(parts),
        [*map(number_text, ticks), f"Risk within {follow_up.text}"],
    )
    shaded = " Shading is the 95% confidence band." if len(parts) <= charts.MOST_BANDS else ""
    blocks: list[Block] = [
        Figure(
            charts.kaplan_meier(drawn, follow_up.horizon, title, follow_up.unit, ticks),
            f"A patient counts for as long as they were followed.{shaded}",
        ),
        Table(
            cells,
            f"At risk after ({follow_up.unit})" if follow_up.unit else "At risk after",
            "Numbers at risk: still followed and without the event. The risk is Kaplan-Meier's, "
            "with its 95% interval.",
        ),
    ]
    if len(parts) > 1:
        test = survival.log_rank(follow_up.times, follow_up.events, named.codes.astype(np.intp))
        blocks.append(Paragraph(_difference(test)))
    return blocks


def cohort_curves(cohort: Cohort, by: str | None = None) -> list[Block]:
    """The curves of a cohort's usable rows: together, or by any column."""
    assert cohort.follow_up
    rows, title = cohort.usable, f"Time without {cohort.classes.event}"
    if by is None:
        return curves(cohort.follow_up.take(rows), None, title)
    column = (cohort.features if by in cohort.features else cohort.table)[by].take(rows)
    if codes := cohort.roles.missing_codes.get(by):
        column = column.mask(np.isin(as_numbers(column), codes))
    groups = groups_of(column)
    blocks = curves(cohort.follow_up.take(rows), groups, f"{title}, by {by}")
    if gaps := int(groups.isna().sum()):
        blocks.append(
            Paragraph(f"Not drawn: {counted(gaps, 'row')} without {quoted([by])}.", "note")
        )
    if len(np.unique(cohort.patients[rows])) < len(rows):
        sentence = "Some patients have several rows, so the bands and the test are too sure."
        blocks.append(Paragraph(sentence, "warning"))
    return blocks


def groups_of(column: pd.Series) -> pd.Series:
    """A column as a few groups: its values, its commonest categories, or thirds of its numbers."""
    if column.dtype.kind not in "iuf":
        texts = merge_spellings(column)
        counts = texts.value_counts()
        kept = sorted(counts.index[: MOST_GROUPS - (len(counts) > MOST_GROUPS)])
        texts = texts.where(texts.isin(kept) | texts.isna(), "(all others)")
        return texts.astype(pd.CategoricalDtype(list(dict.fromkeys([*kept, "(all others)"]))))
    values = column.to_numpy(float, na_value=np.nan)
    known = values[~np.isnan(values)]
    cuts = np.unique(known)
    if len(cuts) <= MOST_GROUPS:
        names = [number_text(value, 15) for value in cuts]
    else:
        cuts = np.unique(np.quantile(known, [1 / 3, 2 / 3], method="lower").clip(max=cuts[-2]))
        ends = [number_text(cut, 10) for cut in cuts]
        middle = [f"over {low}, up to {high}" for low, high in pairwise(ends)]
        names = [f"up to {ends[0]}", *middle, f"over {ends[-1]}"]
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values))
    return pd.Series(pd.Categorical.from_codes(codes, pd.Index(names)))


def _ticks(end: float, unit: str) -> Floats:
    """At most eight round times. Months go by years where they can."""
    steps = np.outer(10.0 ** (np.floor(np.log10(end)) + np.array([-1, 0])), [1, 2, 5]).ravel()
    if unit == "months" and 8 <= end < 480:
        steps = np.array([3, 6, 12, 24, 60])
    step = steps[end / steps < 8][0]
    return np.round(step * np.arange(end // step + 1), 10)


def _risk(part: FollowUp) -> str:
    curve = part.curve(np.array([part.horizon]))
    risk, low, high = (1 - each[0] for each in (curve.survival, curve.high, curve.low))
    if np.isnan(risk):
        return "not followed so long"
    return f"{risk:.1%}\n{low:.1%} to {high:.1%}" if low < high else f"{risk:.0%}"


def _difference(test: survival.LogRank) -> str:
    if not test.freedom:
        return "There are too few events to compare the curves."
    p = "p < 0.001" if test.p < 0.001 else f"p = {test.p:.3f}"
    if test.p < 0.05:
        return (
            f"Over the whole follow-up, the curves differ by more than chance explains (log-rank "
            f"test, {p}). That does not show the cause: the groups may differ in other ways too."
        )
    return (
        f"Over the whole follow-up, chance could explain the difference between the curves "
        f"(log-rank test, {p}). That does not show that they are the same."
    )

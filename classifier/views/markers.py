"""Each marker alone, for the Predictors page and for the manuscript."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import ceil, floor, isnan
from typing import Any

import pandas as pd

from classifier.blocks import Block, Figure, Paragraph, Table
from classifier.charts.inference import marker_curves
from classifier.compute import Progress, unwatched
from classifier.data.cohort import Cohort
from classifier.errors import InputError
from classifier.evaluation.findings import change_text
from classifier.inference import compare_markers, marker_roc, single_markers
from classifier.inference.sample import Sample
from classifier.inference.terms import make_terms
from classifier.inference.wording import (
    LEVEL,
    amount_text,
    auc_name,
    class_names,
    p_cell,
    p_text,
    weighting,
)
from classifier.phrases import counted, quoted
from classifier.study.predictor_choices import possible_markers, todays_test

MOST_ROWS = 40
MOST_CURVES = 4


@dataclass(frozen=True, eq=False)
class Markers:
    """The table of `single_markers`, from the highest AUC down, and the `sensitivity` wanted."""

    cohort: Cohort
    table: pd.DataFrame
    sensitivity: float | None
    seed: int

    @property
    def judged(self) -> list[str]:
        return self.table["auc"].dropna().index.tolist()

    def shown(self, picked: tuple[str, ...]) -> tuple[str, ...]:
        """The picked markers. By default the best, beside today's test or else the next best."""
        judged = self.judged
        if known := tuple(name for name in picked if name in judged):
            return known[:MOST_CURVES]
        today = [name for name in todays_test(self.cohort) if name in judged]
        clear = self.table.index[self.table["fdr"] < LEVEL]
        best = list(dict.fromkeys([*clear[:2], *judged[:2]]))
        return tuple(dict.fromkeys([*best[:1], *today, *best[1:]]))[:2]


def find(
    cohort: Cohort, sensitivity: float | None, seed: int, progress: Progress = unwatched
) -> Markers:
    table = single_markers(
        cohort, possible_markers(cohort), sensitivity=sensitivity, seed=seed, progress=progress
    )
    return Markers(
        cohort, table.sort_values("auc", ascending=False, kind="stable"), sensitivity, seed
    )


def answer(found: Markers) -> str:
    """The best marker that is more than chance, and what its cutoff does."""
    table, total = found.table, len(found.judged)
    clear = table[table["fdr"] < LEVEL]
    if not total:
        return "No marker can be judged. The table says why."
    if clear.empty:
        return (
            f"Alone, none of {counted(total, 'marker')} does clearly better than chance. The "
            f"highest AUC, {table['auc'].iloc[0]:.2f}, could well be luck."
        )
    best, (healthy, disease) = clear.iloc[0], class_names(found.cohort)
    verb, it = ("does", "It") if len(clear) == 1 else ("do", "The best")
    text = (
        f"Alone, {len(clear):,} of {counted(total, 'marker')} {verb} clearly better than chance. "
        f"{it} is {quoted([best.name])}, with an {auc_name(found.cohort)} of {best['auc']:.2f} "
        f"({_interval(best, '', '.2f')}). Taking {quoted([_positive(found, best)])} as positive "
        f"finds {best['sensitivity']:.0%} of {quoted([disease])} and clears "
        f"{best['specificity']:.0%} of {quoted([healthy])}, by cross-validation."
    )
    if round(best["sensitivity"], 2) < (found.sensitivity or 0):
        text += f" That is short of the {found.sensitivity:.0%} wanted."
    if best["rows"] < len(found.cohort.usable):
        text += f" It is recorded in {best['rows']:,} of {len(found.cohort.usable):,} rows."
    if total > 1:
        text += " The best of several is partly lucky, so expect less of it in new patients."
    return text


def _interval(marker: Any, prefix: str, style: str) -> str:
    return f"{marker[prefix + 'low']:{style}} to {marker[prefix + 'high']:{style}}"


def _positive(found: Markers, marker: Any) -> str:
    """The values that count as a positive test."""
    if marker["flagged"] or isnan(marker["cutoff"]):
        return str(marker["flagged"])
    cutoff, higher = marker["cutoff"], marker["direction"] == "higher"
    if make_terms(Sample.of(found.cohort, [marker.name]), {})[0].whole:
        cutoff = ceil(cutoff) if higher else floor(cutoff)
    amount = amount_text(cutoff, marker.name, found.cohort.units)
    return f"{amount} or {'more' if higher else 'less'}"


def curves(found: Markers, picked: tuple[str, ...]) -> list[Block]:
    """The ROC curves of the markers shown, and a comparison of each pair."""
    if not (names := found.shown(picked)):
        return []
    points = {name: marker_roc(found.cohort, name, seed=found.seed) for name in names}
    pairs = [_compared(found, *pair) for pair in combinations(names, 2)]
    blocks: list[Block] = [Figure(marker_curves(points, found.table)), *map(Paragraph, pairs)]
    if pairs and not set(names) <= set(picked) and len(found.judged) > 2:
        favoured = f"{quoted(names[:1])} was picked for its AUC, so this comparison favours it."
        blocks.append(Paragraph(favoured, "note"))
    return blocks


def _compared(found: Markers, first: str, second: str) -> str:
    if found.table["auc"][first] < found.table["auc"][second]:
        first, second = second, first
    try:
        result = compare_markers(found.cohort, first, second, seed=found.seed)
    except InputError:
        return f"Too few patients have both {quoted([first, second])} to compare them."
    verdict, test = f"{quoted([first, second])} cannot be told apart", ""
    if result.p < LEVEL:
        way = "better" if result.difference.value > 0 else "worse"
        verdict = f"{quoted([first])} does {way} than {quoted([second])}"
    if not isnan(result.p):
        test = f"; {p_text(result.p)} by DeLong's test"
    return (
        f"{verdict}: in the {result.rows:,} rows that have both, their AUCs are "
        f"{result.first.value:.3f} and {result.second.value:.3f}, a difference of "
        f"{change_text(result.difference)}{test}."
    )


def table(found: Markers, picked: tuple[str, ...]) -> Table:
    """The best markers, with the picked ones and today's test wherever they rank."""
    whole, today = found.table, todays_test(found.cohort)
    kept = whole[whole.index.isin([*whole.index[:MOST_ROWS], *picked, *today])]
    rows = [_cells(found, marker) for _, marker in kept.iterrows()]
    names = [f"{name}\ntoday's test" if name in today else name for name in kept.index]
    event = f", for {quoted(class_names(found.cohort)[1:])}" if found.cohort.follow_up else ""
    caption = f"Each marker alone{event}, with 95% intervals"
    if len(kept) < len(whole):
        caption += f": {len(kept)} of {len(whole):,}"
    return Table(pd.DataFrame(rows, names).fillna(""), "Marker", caption)


def _cells(found: Markers, marker: Any) -> dict[str, str]:
    cells = {"Rows": f"{marker['rows']:,}"}
    if marker["note"]:
        return cells | {"AUC": f"none\n{marker['note']}"}
    cells["AUC"] = f"{marker['auc']:.3f}\n{_interval(marker, '', '.3f')}"
    cells["Positive if"] = _positive(found, marker)
    for key in ("sensitivity", "specificity"):
        interval = _interval(marker, f"{key}_", ".0%")
        cells[f"{key.capitalize()}\ncross-validated"] = f"{marker[key]:.0%}\n{interval}"
    return cells | {"p": p_cell(marker["p"]), "False discovery rate": p_cell(marker["fdr"])}


def spreadsheet(found: Markers) -> pd.DataFrame:
    """Every marker, with its figures as numbers."""
    headings = {
        "feature": "Marker",
        "auc": auc_name(found.cohort),
        "low": "AUC low",
        "high": "AUC high",
        "flagged": "Positive categories",
        "p": "p",
        "fdr": "False discovery rate",
        "rows": "Rows",
    }
    return found.table.reset_index().rename(
        columns=lambda key: headings.get(key, key.replace("_", " ").capitalize())
    )


def methods(cohort: Cohort, sensitivity: float | None) -> list[str]:
    rule = "Youden's, which has the highest sum of sensitivity and specificity"
    if sensitivity:
        rule = f"the most specific that found {100 * sensitivity:.3g}% of those with the disease"
        rule += ", or failing that the most sensitive that did not flag everyone"
    tests = "Mann-Whitney's test, or Pearson's"
    if cohort.follow_up:
        tests = "the log-rank test for trend in the ranks, or the plain one"
    return [
        "Each marker was judged alone in the rows where it was recorded, by its AUC in the "
        "direction that pointed to the disease, with Newcombe's 95% interval.",
        f"Its cutoff was {rule}. Sensitivity and specificity were cross-validated, with direction "
        "and cutoff chosen anew in each fold, so they estimate what new patients would get.",
        f"P-values came from {tests} for categories, with exact or "
        "permutation tests for rare values, and false discovery rates from Benjamini and "
        "Hochberg's method. Pairs of markers were compared by DeLong's test, with no allowance "
        "for the number of pairs.",
        *weighting(cohort),
    ]


def section(found: Markers, picked: tuple[str, ...]) -> Iterator[Block]:
    yield Paragraph(answer(found))
    yield from curves(found, picked)
    yield table(found, picked)

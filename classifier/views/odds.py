"""The odds ratios of the findings, for the Predictors page and for the manuscript."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.stats import false_discovery_control

from classifier.blocks import Block, Figure, Paragraph, Table
from classifier.charts.inference import MOST_TERMS, forest_plot
from classifier.compute import Progress, stage, unwatched
from classifier.data.cohort import Cohort
from classifier.inference import Ratios, fit_odds_ratios, single_markers
from classifier.inference.odds import UNLIKE_WEIGHTS
from classifier.inference.support import applicable, why_not_all
from classifier.inference.wording import contrast_text, p_cell, ratio_text
from classifier.phrases import quoted
from classifier.study.predictor_choices import PredictorChoices

WIDE = 100  # features, beyond which only the best single markers get a ratio
LEVEL = 0.05
_HEADINGS = {"ratio": "odds ratio", "low": "95% low", "high": "95% high", "p": "p"}


@dataclass(frozen=True, eq=False)
class Findings:
    """Odds ratios, and how sure each feature's link to the disease is.

    evidence : `p` and `fdr` of every feature that was tested, the clearest first
    unadjusted : why the features were not adjusted for each other, if that was not even tried
    """

    cohort: Cohort
    ratios: Ratios
    evidence: pd.DataFrame
    unadjusted: str

    @property
    def adjusted(self) -> bool:
        return bool(self.ratios.table["ratio"].notna().any())

    @property
    def clearest_first(self) -> pd.DataFrame:
        places = pd.Series(range(len(self.evidence)), self.evidence.index)
        return self.ratios.table.sort_values("feature", key=lambda f: f.map(places), kind="stable")


def find(
    cohort: Cohort, chosen: PredictorChoices, seed: int, progress: Progress = unwatched
) -> Findings:
    """The ratios of the chosen features, or of all. No feature is adjusted for by its p-value."""
    features = chosen.adjusted or cohort.roles.features
    unadjusted = "" if chosen.adjusted else why_not_all(cohort)
    alone = single_markers(cohort, features, seed=seed, progress=stage(progress, 0, 0.1))
    alone = alone.dropna(subset="p").sort_values(["p", "auc"], ascending=[True, False])
    screened = bool(unadjusted) and len(features) > WIDE and len(alone) > 0
    if screened:
        features = tuple(alone.index[:MOST_TERMS])
    complete = chosen.complete_cases and not unadjusted
    steps, references = applicable(cohort, features, chosen.steps, chosen.references, complete)
    ratios = fit_odds_ratios(
        cohort,
        features,
        steps=dict.fromkeys(features, "auto") | steps,  # type: ignore[arg-type]
        references=references,
        complete_cases=complete,
        adjust=not unadjusted,
        seed=seed,
        progress=stage(progress, 0.1, 1),
    )
    evidence = alone[["p", "fdr"]] if screened else _evidence(ratios.table, alone)
    return Findings(cohort, ratios, evidence, unadjusted)


def _evidence(table: pd.DataFrame, alone: pd.DataFrame) -> pd.DataFrame:
    adjusted = table["ratio"].notna().any()
    p = table.groupby("feature")["overall_p" if adjusted else "crude_overall_p"].first().dropna()
    evidence = pd.DataFrame({"p": p, "fdr": false_discovery_control(p) if len(p) else p})
    # Wald's p understates the very strongest effects, so it cannot rank them.
    strength = p if adjusted else alone["p"].reindex(p.index)
    order = pd.DataFrame({"unsure": evidence["fdr"] >= LEVEL, "strength": strength})
    return evidence.loc[order.sort_values(["unsure", "strength"]).index]


def answer(found: Findings) -> str:
    """Which findings matter, allowing for the number that were tested."""
    evidence, disease = found.evidence, quoted(found.cohort.classes.names[1:])
    if evidence.empty:
        return "No finding has an odds ratio. The notes say why."
    clear = evidence.index[evidence["fdr"] < LEVEL]
    unsure = evidence.index[evidence["p"] < LEVEL].difference(clear, sort=False)
    way = "With the others held fixed" if found.adjusted else "Taken one at a time"
    linked, total = f"clearly linked to {disease}", len(evidence)
    if total == 1 == len(found.ratios.table["feature"].unique()):
        text = f"{quoted(evidence.index)} is {'' if len(clear) else 'not '}{linked}."
    elif clear.empty:
        text = f"{way}, none of the {total:,} findings is {linked}."
    else:
        text = f"{way}, {len(clear):,} of {total:,} findings {'is' if len(clear) == 1 else 'are'} "
        text += f"{linked}{', above all' if len(clear) > 4 else ':'} {quoted(clear[:4])}."
    if len(unsure) and total <= WIDE:
        text += f" {quoted(unsure, 3)} may be{' too' if len(clear) else ''}, but among so many "
        text += "findings that could be chance."
    return " ".join(filter(None, [text, _example(found) if len(clear) else ""]))


def _example(found: Findings) -> str:
    """How to read the clearest ratio."""
    table, prefix = found.ratios.table, "" if found.adjusted else "crude_"
    own = table[table["feature"] == found.evidence.index[0]].dropna(subset=prefix + "ratio")
    if own.empty:
        return ""
    term = own.loc[own[prefix + "p"].idxmin()]
    return (
        f"For {quoted([term['feature']])}, {contrast_text(term, found.cohort.units)}, the odds "
        f"are multiplied by {_ratio(term, prefix)}."
    )


def _ratio(term: Any, prefix: str) -> str:
    return ratio_text(*(term[prefix + key] for key in ("ratio", "low", "high")))


def plot(found: Findings) -> list[Block]:
    if found.evidence.empty:
        return []
    cohort = found.cohort
    caption = (
        f"Right of the dotted line, {quoted(cohort.classes.names[1:])} is more likely; left of it, "
        "less. An interval that crosses the line leaves the direction open. A crude ratio is for "
        "one finding alone."
    )
    if found.adjusted:
        caption += " An adjusted ratio holds the others fixed."
    chart = forest_plot(found.clearest_first, cohort.classes.names[1], cohort.units)
    return [Figure(chart, caption)]


def cautions(found: Findings) -> list[str]:
    sentences = list(found.ratios.cautions)
    if found.unadjusted:
        sentences.append(f"The findings are not adjusted for each other: {found.unadjusted}.")
    if _screened(found):
        sentences.append(
            f"Only the clearest {found.ratios.table['feature'].nunique()} get a ratio. Being "
            f"picked from {len(found.evidence):,}, these lie too far from 1, and their intervals "
            "and p-values do not allow for that."
        )
    return sentences


def _screened(found: Findings) -> bool:
    return len(found.evidence) > found.ratios.table["feature"].nunique()


def table(found: Findings) -> Iterator[Block]:
    """The ratios in the order of the columns, and the notes that their marks refer to."""
    terms, units = found.ratios.table, found.cohort.units
    rows = [term for _, term in terms.iterrows()]
    notes = {note: mark for mark, note in enumerate(filter(None, terms["note"].unique()), 1)}
    several = terms["feature"].duplicated(keep=False) & ~terms["feature"].duplicated()
    cells = {"Recorded in": [f"{count:,}" for count in terms["recorded"]]}
    for title, prefix in _kinds(found):
        cells[f"{title} odds ratio\n95% interval"] = [_ratio(row, prefix) or "none" for row in rows]
        cells[f"{title} p"] = [
            p_cell(row[prefix + "p"])
            + (f"\nall categories: {overall}" if first and overall else "")
            for row, first, overall in zip(
                rows, several, map(p_cell, terms[prefix + "overall_p"]), strict=True
            )
        ]
    if notes:
        cells["Note"] = [str(notes.get(note, "")) for note in terms["note"]]
    names = [f"{row['feature']}\n{contrast_text(row, units)}" for row in rows]
    caption = f"Odds ratios of {quoted(found.cohort.classes.names[1:])}"
    yield Table(pd.DataFrame(cells, names), "Finding", caption)
    if notes:
        yield Paragraph(" ".join(f"({mark}) {note}" for note, mark in notes.items()), "note")


def _kinds(found: Findings) -> list[tuple[str, str]]:
    return [("Crude", "crude_"), ("Adjusted", "")][: 2 if found.adjusted else 1]


def spreadsheet(found: Findings) -> pd.DataFrame:
    """The table with its figures as numbers."""
    terms = found.ratios.table
    columns = {
        "Finding": terms["feature"],
        "Comparison": [contrast_text(row, found.cohort.units) for _, row in terms.iterrows()],
        "Recorded in": terms["recorded"],
    }
    for title, prefix in _kinds(found):
        headings = _HEADINGS | {"overall_p": "p of the whole finding"}
        columns |= {f"{title} {text}": terms[prefix + key] for key, text in headings.items()}
    rates = terms["feature"].map(found.evidence["fdr"])
    return pd.DataFrame(columns | {"False discovery rate": rates, "Note": terms["note"]})


def methods(found: Findings) -> list[str]:
    ratios, test = found.ratios, "its regression"
    sentences = [
        "Odds ratios came from logistic regression without shrinkage, in the training and test "
        "rows together, with each number as a straight line on the log odds.",
        *(sentence for sentence in ratios.methods if sentence != UNLIKE_WEIGHTS),
    ]
    if _screened(found):
        test = "a rank test, or a chi-squared test for categories"
    elif ratios.table["feature"].duplicated().any():
        sentences.append("Three or more categories were tested together by the likelihood ratio.")
    return [
        *sentences,
        f"A finding was called clearly linked if the p-value from {test} gave a false discovery "
        f"rate under {LEVEL:.0%} (Benjamini and Hochberg).",
    ]


def section(found: Findings) -> Iterator[Block]:
    yield Paragraph(answer(found))
    yield from plot(found)
    yield from table(found)
    yield Paragraph(" ".join([*cautions(found), UNLIKE_WEIGHTS]), "note")

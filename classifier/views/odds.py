"""The odds or hazard ratios of the findings, for the Predictors page and for the manuscript."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.stats import false_discovery_control

from classifier.blocks import Block, Figure, Paragraph, Table
from classifier.charts.inference import MOST_TERMS, WIDEST, forest_plot
from classifier.compute import Progress, stage, unwatched
from classifier.data.cohort import Cohort
from classifier.inference import Ratios, single_markers
from classifier.inference.hazards import fit_ratios
from classifier.inference.odds import UNLIKE_WEIGHTS
from classifier.inference.proportionality import violations
from classifier.inference.support import applicable, why_not_all
from classifier.inference.wording import (
    LEVEL,
    class_names,
    contrast_text,
    model_words,
    p_cell,
    ratio_text,
    ratios_title,
)
from classifier.phrases import counted, quoted
from classifier.study.predictor_choices import PredictorChoices

WIDE = 100  # features, beyond which only the best single markers get a ratio
RARE = 5  # rows, below which a regression's p-value is not taken at its word
_HEADINGS = {"low": "95% low", "high": "95% high", "p": "p"}


@dataclass(frozen=True, eq=False)
class Findings:
    """Ratios, and how sure each feature's link to the disease is.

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
    def measure(self) -> str:
        return model_words(self.cohort).ratio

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
    ratios = fit_ratios(
        cohort,
        features,
        steps=dict.fromkeys(features, "auto") | steps,  # type: ignore[arg-type]
        references=references,
        complete_cases=complete,
        adjust=not unadjusted,
        seed=seed,
        progress=stage(progress, 0.1, 1),
    )
    evidence = alone[["p", "fdr"]] if screened else _evidence(ratios.table, alone["p"])
    return Findings(cohort, ratios, evidence, unadjusted)


def _evidence(table: pd.DataFrame, alone: pd.Series) -> pd.DataFrame:
    """`alone` has the single markers' p, which neither an outlier nor a rare value can sway."""
    adjusted, features = table["ratio"].notna().any(), table.groupby("feature")
    p = features["overall_p" if adjusted else "crude_overall_p"].first().dropna()
    alone = alone.reindex(p.index).fillna(1)
    others = features["in_category"].sum(min_count=1).reindex(p.index)
    recorded = features["recorded"].first().reindex(p.index)
    rare = (others < RARE) | (recorded - others < RARE)
    p = p.mask(rare | (not adjusted), p.clip(lower=alone))
    evidence = pd.DataFrame({"p": p, "fdr": false_discovery_control(p) if len(p) else p})
    # Wald's p understates the very strongest effects, so it cannot rank them.
    order = pd.DataFrame({"unsure": evidence["fdr"] >= LEVEL, "p": p if adjusted else alone})
    return evidence.loc[order.sort_values(["unsure", "p"]).index]


def answer(found: Findings) -> str:
    """Which findings matter, allowing for the number that were tested."""
    evidence, total = found.evidence, len(found.evidence)
    if not total:
        article = "a" if found.cohort.follow_up else "an"
        return f"No finding has {article} {found.measure}. The notes say why."
    clear = evidence.index[evidence["fdr"] < LEVEL]
    unsure = evidence.index[evidence["p"] < LEVEL].difference(clear, sort=False)
    way = "With the others held fixed" if found.adjusted else "Taken one at a time"
    linked = f"clearly linked to {quoted(class_names(found.cohort)[1:])}"
    if found.ratios.table["feature"].nunique() == 1:
        sentences = [f"{quoted(evidence.index)} is {'' if len(clear) else 'not '}{linked}."]
    elif clear.empty:
        sentences = [f"{way}, none of {counted(total, 'finding')} is {linked}."]
    else:
        sentences = [
            f"{way}, {len(clear):,} of {counted(total, 'finding')} {_are(clear)} {linked}"
            f"{', above all' if len(clear) > 4 else ':'} {quoted(clear[:4])}."
        ]
    if len(unsure) and len(clear) <= 4 and total <= WIDE:
        names = quoted(unsure, 3)
        sentences.append(f"{names} may be (p < {LEVEL}), but among {total} that could be chance.")
    if found.adjusted and len(explained := _linked_only_alone(found)):
        sentences.append(
            f"{quoted(explained, 3)} {_are(explained)} linked alone, but not clearly "
            "beyond the rest."
        )
    if clear.empty:
        sentences.append("That does not prove that there is no link.")
    return " ".join(sentences + _example(found, clear))


def _are(names: pd.Index) -> str:
    return "is" if len(names) == 1 else "are"


def _linked_only_alone(found: Findings) -> pd.Index:
    crude = found.ratios.table.groupby("feature")["crude_overall_p"].first().dropna()
    rates = pd.Series(false_discovery_control(crude) if len(crude) else [], crude.index)
    faded = found.evidence.index[found.evidence["p"] >= LEVEL]
    return rates[rates < LEVEL].sort_values().index.intersection(faded, sort=False)


def _example(found: Findings, clear: pd.Index) -> list[str]:
    """How to read the first of the clear ratios that is no extreme."""
    terms, prefix = found.clearest_first, "" if found.adjusted else "crude_"
    readable = (terms[prefix + "low"] > 1 / WIDEST) & (terms[prefix + "high"] < WIDEST)
    terms = terms[terms["feature"].isin(clear) & readable & (terms[prefix + "p"] < LEVEL)]
    what = "hazard (the rate of the event) is" if found.cohort.follow_up else "odds are"
    return [
        f"For {quoted([term['feature']])}, {contrast_text(term, found.cohort.units)}, the {what} "
        f"multiplied by {_ratio(term, prefix)}."
        for _, term in terms.head(1).iterrows()
    ]


def _ratio(term: Any, prefix: str) -> str:
    return ratio_text(*(term[prefix + key] for key in ("ratio", "low", "high")))


def plot(found: Findings) -> list[Block]:
    """Of thousands of findings, some flukes always look convincing, so they are not drawn."""
    cohort, terms = found.cohort, found.clearest_first
    if _screened(found):
        terms = terms[terms["feature"].map(found.evidence["fdr"]) < LEVEL]
    if found.evidence.empty or terms.empty:
        return []
    caption = (
        f"Right of the dotted line, {quoted(class_names(cohort)[1:])} is more likely; left of it, "
        "less. An interval that crosses the line leaves the direction open. A crude ratio is for "
        "one finding alone."
    )
    if found.adjusted:
        caption += " An adjusted ratio holds the others fixed."
    chart = forest_plot(terms, class_names(cohort)[1], cohort.units, found.measure.capitalize())
    return [Figure(chart, caption)]


def assumption(found: Findings) -> list[Block]:
    """For hazard ratios, whether they hold throughout follow-up."""
    checks = found.ratios.proportionality
    if checks is None or not found.ratios.assumption:
        return []
    return [Paragraph(found.ratios.assumption, "warning" if len(violations(checks)) else "note")]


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
    cells = {"Rows": [_rows_text(row) for row in rows]}
    for title, prefix in _kinds(found):
        ratios = [_ratio(row, prefix) or "none" for row in rows]
        cells[f"{title} {found.measure}\n95% interval"] = ratios
        cells[f"{title} p"] = [
            p_cell(row[prefix + "p"])
            + (f"\nall categories: {overall}" if first and overall else "")
            for row, first, overall in zip(
                rows, several, map(p_cell, terms[prefix + "overall_p"]), strict=True
            )
        ]
    rates = terms["feature"].map(found.evidence["fdr"]).mask(terms["feature"].duplicated())
    cells["False discovery rate"] = [p_cell(rate) for rate in rates]
    if (checks := found.ratios.proportionality) is not None and len(changing := violations(checks)):
        cells["Over time"] = terms["feature"].map(changing["trend"]).fillna("").tolist()
    if notes:
        cells["Note"] = [str(notes.get(note, "")) for note in terms["note"]]
    names = [f"{row['feature']}\n{contrast_text(row, units)}" for row in rows]
    caption = f"{ratios_title(found.cohort)} of {quoted(class_names(found.cohort)[1:])}"
    yield Table(pd.DataFrame(cells, names), "Finding", caption)
    if notes:
        yield Paragraph(" ".join(f"({mark}) {note}" for note, mark in notes.items()), "note")


def _rows_text(term: Any) -> str:
    text = f"{term['recorded']:,}"
    return f"{text}\n{term['in_category']:,.0f} in this category" if term["category"] else text


def _kinds(found: Findings) -> list[tuple[str, str]]:
    return [("Crude", "crude_"), ("Adjusted", "")][: 2 if found.adjusted else 1]


def spreadsheet(found: Findings) -> pd.DataFrame:
    """The table with its figures as numbers."""
    terms = found.ratios.table
    columns: dict[str, Any] = {
        "Finding": terms["feature"],
        "Comparison": [contrast_text(row, found.cohort.units) for _, row in terms.iterrows()],
        "Rows": terms["recorded"],
        "Rows in the category": terms["in_category"],
    }
    for title, prefix in _kinds(found):
        headings = {"ratio": found.measure} | _HEADINGS | {"overall_p": "p of the whole finding"}
        columns |= {f"{title} {text}": terms[prefix + key] for key, text in headings.items()}
    if found.cohort.follow_up and (checks := found.ratios.proportionality) is not None:
        columns["Follow-up cut at"] = found.cohort.follow_up.text
        columns["Proportional hazards p"] = terms["feature"].map(checks["p"])
        columns["Proportional hazards p (Holm)"] = terms["feature"].map(checks["holm_p"])
    rates = terms["feature"].map(found.evidence["fdr"])
    return pd.DataFrame(columns | {"False discovery rate": rates, "Note": terms["note"]})


def methods(found: Findings) -> list[str]:
    ratios, alone = found.ratios, "a rank test (chi-squared for categories, exact for rare values)"
    words = model_words(found.cohort)
    if found.cohort.follow_up:
        alone = "a log-rank test (for trend in the ranks of a number, exact for rare values)"
    test = f"the larger p-value of its regression and {alone}"
    if found.adjusted:
        test = "its adjusted p-value, or for a rare finding its exact one if that was larger,"
    sentences = [
        f"{ratios_title(found.cohort)} came from {words.regression} without shrinkage, in the "
        "training and test rows together, with each number as a straight line on the "
        f"{words.scale}.",
        *(sentence for sentence in ratios.methods if sentence != UNLIKE_WEIGHTS),
    ]
    if _screened(found):
        test = alone
    elif ratios.table["feature"].duplicated().any():
        sentences.append("Three or more categories were tested together by the likelihood ratio.")
    return [
        *sentences,
        f"A finding was called clearly linked if {test} gave a false discovery "
        f"rate under {LEVEL:.0%} (Benjamini and Hochberg).",
    ]


def section(found: Findings) -> Iterator[Block]:
    yield Paragraph(answer(found))
    yield from plot(found)
    yield from table(found)
    yield from assumption(found)
    yield Paragraph(" ".join([*cautions(found), UNLIKE_WEIGHTS]), "note")

"""The parts of one patient's breakdown, for the pages and for the patient sheet."""

from datetime import date

import pandas as pd

from classifier.blocks import Block, Bullets, Cards, Paragraph, Table
from classifier.charts.theme import class_colours
from classifier.phrases import as_class, listed, quoted, risk_text, value_text
from classifier.study.explain import Explanation
from classifier.views import markup

SHEET_ROWS = 30

_PARTS = {
    "training": (
        "In the training rows: the models have seen this diagnosis, so agreeing with it proves "
        "little."
    ),
    "validation": "In the validation rows: not trained on, but used to choose settings.",
    "test": "In the test rows: the models never saw this patient.",
    "unused": "Not in the training rows, and not tested on.",
    "held out": "These are the models that cross-validation trained without this patient.",
    "external": "From the external file: the models never saw this patient.",
}


def glance(explanation: Explanation) -> Cards:
    """Each model's diagnosis, risk and votes, then the recorded diagnosis."""
    classes, boxes = explanation.predictor.design.classes.names, []
    for model, title in explanation.predictor.titles.items():
        diagnosis, risk = explanation.verdict(model)
        of = as_class(classes[1] if len(classes) == 2 else diagnosis)
        details = f"Risk of {of}: {risk_text(risk)}\n{explanation.reasons[model].tally}"
        boxes.append((title, diagnosis, details))
    if explanation.part:
        recorded = explanation.recorded or "none"
        boxes.append(("Recorded diagnosis", recorded, f"\n{_PARTS[explanation.part]}"))
    return Cards(boxes, class_colours(classes))


def cautions(explanation: Explanation) -> list[str]:
    """What a reader should not overlook."""
    predictor, found = explanation.predictor, []
    classes = predictor.design.classes
    said = {name: explanation.verdict(name) for name in predictor.titles}
    if not explanation.models_agree:
        calls = [f"{t.lower()} says {as_class(said[n][0])}" for n, t in predictor.titles.items()]
        found.append(f"The models disagree: {listed(calls)}.")
    for name, (diagnosis, risk) in said.items():
        if classes.two_groups and (diagnosis == classes.names[1]) != (risk >= 0.5):
            found.append(
                f"{predictor.titles[name]} says {as_class(diagnosis)} at a risk of "
                f"{risk_text(risk)}. {explanation.rules[name]}"
            )
    if explanation.notes:
        found.append(explanation.notes)
    if explanation.most_telling:
        found.append(
            f"Of the missing values, {quoted([explanation.most_telling])} would tell most."
        )
    return [*found, *predictor.cautions]


def breakdown(explanation: Explanation, model: str) -> list[Block]:
    """One model's count, the rule in force, and its reasons."""
    reasons = explanation.reasons[model]
    tally = f"{reasons.tally[0].upper()}{reasons.tally[1:]}. " if reasons.tally else ""
    return [Paragraph(tally + explanation.rules[model]), *reasons.blocks()]


def sheet(explanation: Explanation) -> str:
    """One printed page on one patient."""
    predictor, values = explanation.predictor, explanation.values
    reasons = explanation.reasons.values()
    weights = next((each.weights for each in reasons if each.weights is not None), None)
    weights = predictor.importances if weights is None else weights
    ranked = pd.DataFrame({"known": values.notna(), "weight": weights})
    shown = values.index.isin(ranked.sort_values(["known", "weight"]).index[-SHEET_ROWS:])
    cells = pd.DataFrame({"Patient": values[shown].map(value_text)})
    cells = cells.assign(**{name: each for part in reasons for name, each in part.columns.items()})
    caption = "" if shown.all() else f"The {SHEET_ROWS} weightiest of {len(values):,} features"
    colours = dict.fromkeys(
        predictor.titles.values(), class_colours(predictor.design.classes.names)
    )
    rules = [f"{title}: {explanation.rules[name]}" for name, title in predictor.titles.items()]
    trained = f"with models trained on {sum(predictor.design.class_sizes):,} rows"
    blocks: list[Block] = [
        glance(explanation),
        Bullets(cautions(explanation)),
        Table(cells, "Feature", caption, colours),
        Paragraph(" ".join(rules)),
        Paragraph(f"Made on {date.today()}, {trained}."),
    ]
    return markup.document(explanation.who, blocks)

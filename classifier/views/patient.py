"""The parts of one patient's breakdown, for the pages and for the patient sheet."""

from datetime import date

import numpy as np
import pandas as pd

from classifier.blocks import Block, Bullets, Cards, Paragraph, RiskPicture, Table
from classifier.charts.theme import class_colours
from classifier.data.classes import disease_name
from classifier.phrases import as_class, quoted, risk_text, the
from classifier.study.design import UNCERTAIN
from classifier.study.explain import Explanation
from classifier.views import markup

SHEET_ROWS = 20

_PARTS = {
    "training": (
        "In the training rows: the models learned from this patient, so being right proves little."
    ),
    "validation": "In the validation rows: not trained on, but used for tuning.",
    "test": "In the test rows: the models never saw this patient.",
    "unused": "Not in the training rows, and not tested on.",
    "held out": "These are the models that cross-validation trained without this patient.",
    "external": "From the external file: the models never saw this patient.",
}


def lead(explanation: Explanation) -> RiskPicture:
    """The recommended model's risk, as a number and as 100 people, and what follows from it."""
    predictor, (diagnosis, risk, low, high) = explanation.predictor, explanation.lead
    model = predictor.recommended
    disease, in_quotes = (_risk_of(explanation, diagnosis, quote) for quote in (False, True))
    ill = round(100 * risk)
    how_many = "fewer than 1" if ill == 0 else "more than 99" if ill == 100 else f"about {ill}"
    among = f"Of 100 patients with these values, {how_many} would have {in_quotes}"
    plausibly = "" if pd.isna(low) else f" (plausibly {risk_text(low)} to {risk_text(high)})"
    decision = explanation.rules[model]
    if diagnosis == UNCERTAIN and predictor.middle_zone:
        zone = " to ".join(map(risk_text, predictor.middle_zone))
        decision = f"The risk lies in your middle zone, {zone}."
    sentences = [
        f"{among}{plausibly}.",
        f"{predictor.titles[model]}, the recommended model, says {as_class(diagnosis)}. {decision}",
        " ".join(explanation.reasons[model].drivers),
    ]
    headline = f"Risk of {disease}: {risk_text(risk)}"
    return RiskPicture(headline, [each for each in sentences if each], ill, f"{among}.")


def _risk_of(explanation: Explanation, diagnosis: str, quote: bool = False) -> str:
    design = explanation.predictor.design
    if design.classes.two_groups:
        return disease_name(design.classes.names, design.roles.label, quote)
    return quoted([diagnosis]) if quote else as_class(diagnosis)


def course(explanation: Explanation) -> list[Block]:
    """With a horizon, the equation's curve of this patient's risk over time."""
    predictor = explanation.predictor
    if not (model := predictor.printable):
        return []
    risks = np.array([explanation.verdict(model.kind.name)[1]] * 3)
    if model.kind.name == predictor.recommended:
        risks = explanation.lead[["low", "risk", "high"]].to_numpy(float)
    figure = model.kind.course(model.estimator, risks, predictor.design.about)
    return [figure] if figure else []


def glance(explanation: Explanation) -> Cards:
    """The other models' diagnoses, risks and votes, then the recorded diagnosis."""
    design, boxes = explanation.predictor.design, []
    for model, title in explanation.predictor.titles.items():
        if model == explanation.predictor.recommended and not explanation.reasons[model].tally:
            continue
        diagnosis, risk = explanation.verdict(model)
        of = "the event" if design.roles.horizon else _risk_of(explanation, diagnosis)
        details = f"Risk of {of}: {risk_text(risk)}\n{explanation.reasons[model].tally}"
        boxes.append((title, diagnosis, details))
    if explanation.part:
        recorded = explanation.recorded or "none"
        boxes.append(("Recorded diagnosis", recorded, f"\n{_PARTS[explanation.part]}"))
    return Cards(boxes, class_colours(design.classes.names))


def disagreement(explanation: Explanation) -> list[str]:
    """Why the other models' diagnoses may surprise."""
    predictor, verdicts, found = explanation.predictor, explanation.verdicts, []
    if not explanation.models_agree:
        found.append(
            f"The models differ here. Go by {the(predictor.titles[predictor.recommended])}."
        )
    classes = predictor.design.classes
    flagged, likely = verdicts["diagnosis"] == classes.names[1], verdicts["risk"] >= 0.5
    if classes.two_groups and (flagged != likely).any():
        found.append("Each model has its own threshold, which need not be 50%: see its tab below.")
    return found


def cautions(explanation: Explanation) -> list[str]:
    """What a reader should not overlook."""
    predictor, found = explanation.predictor, []
    if explanation.notes:
        found.append(explanation.notes)
    if explanation.most_telling and explanation.values.isna().sum() > 1:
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
    first = explanation.reasons[predictor.recommended]
    weights = next((each.weights for each in (first, *reasons) if each.weights is not None), None)
    weights = predictor.importances if weights is None else weights
    ranked = pd.DataFrame({"known": values.notna(), "weight": weights})
    shown = values.index.isin(ranked.sort_values(["known", "weight"]).index[-SHEET_ROWS:])
    cells = pd.DataFrame({"Patient": predictor.design.about.texts(values[shown])})
    cells = cells.assign(**{name: each for part in reasons for name, each in part.columns.items()})
    caption = "" if shown.all() else f"The {SHEET_ROWS} weightiest of {len(values):,} features"
    colours = dict.fromkeys(
        predictor.titles.values(), class_colours(predictor.design.classes.names)
    )
    rules = [f"{title}: {explanation.rules[name]}" for name, title in predictor.titles.items()]
    trained = f"with models trained on {sum(predictor.design.class_sizes):,} rows"
    blocks: list[Block] = [
        lead(explanation),
        glance(explanation),
        Bullets(cautions(explanation)),
        Table(cells, "Feature", caption, colours),
        Paragraph(" ".join(rules)),
        Paragraph(f"Made on {date.today()}, {trained}."),
    ]
    return markup.document(explanation.who, blocks)

"""The parts of one patient's breakdown, for the pages and for the patient sheet."""

from datetime import date
from typing import Any

import pandas as pd

from classifier.evaluation.results import TITLES
from classifier.phrases import as_class, listed, number_text, risk_text
from classifier.report import markup
from classifier.study.design import Predictor
from classifier.study.explain import Explanation

MOST_ROWS = 200
SHEET_ROWS = 30

_PARTS = {
    "training": (
        "In the training rows: the models have seen this diagnosis, so agreeing with it proves "
        "little."
    ),
    "validation": "In the validation rows: not trained on, but used to choose settings.",
    "test": "In the test rows: the models never saw this patient.",
    "unused": "Not in the training rows, and not tested on.",
}


def value_text(value: Any) -> str:
    return (
        "missing" if pd.isna(value) else value if isinstance(value, str) else number_text(value, 10)
    )


def glance(explanation: Explanation, classes: tuple[str, ...]) -> str:
    """Each model's diagnosis, risk and votes, then the recorded diagnosis."""
    boxes = []
    for model, (diagnosis, risk, _) in zip(
        explanation.verdicts.index, explanation.verdicts.to_numpy(), strict=True
    ):
        of = classes[1] if len(classes) == 2 else diagnosis
        boxes.append(
            (
                TITLES[model],
                diagnosis,
                f"Risk of {as_class(of)}: {risk_text(risk)}\n{explanation.votes_text(model)}",
            )
        )
    if explanation.part:
        boxes.append(
            ("Recorded diagnosis", explanation.recorded or "none", f"\n{_PARTS[explanation.part]}")
        )
    return markup.cards(boxes, markup.class_colours(classes))


def cautions(explanation: Explanation, predictor: Predictor) -> list[str]:
    """What a reader should not overlook."""
    found, verdicts = [], explanation.verdicts
    if not explanation.models_agree:
        calls = [
            f"{TITLES[model].lower()} says {as_class(verdicts.loc[model, 'diagnosis'])}"
            for model in verdicts.index
        ]
        found.append(f"The models disagree: {listed(calls)}.")
    if predictor.design.classes.two_groups:
        for model, (diagnosis, risk, _) in zip(verdicts.index, verdicts.to_numpy(), strict=True):
            if (diagnosis == predictor.design.classes.names[1]) != (risk >= 0.5):
                found.append(
                    f"{TITLES[model]} says {as_class(diagnosis)} at a risk of {risk_text(risk)}, "
                    f"because its threshold is {predictor.describe_threshold(model)}."
                )
    return found + [explanation.notes] * bool(explanation.notes)


def midpoint_votes(votes: pd.DataFrame, classes: tuple[str, ...], most: int = MOST_ROWS) -> str:
    shown = votes[:most]
    cells = {
        "Patient": shown["patient"].map(value_text),
        f"Cutoff for {as_class(classes[1])}": shown["rule"],
        "Vote": shown["vote"],
    }
    caption = f"The first {most} of {len(votes):,} attributes" * (len(votes) > most)
    return markup.table(
        pd.DataFrame(cells), "Attribute", caption, {"Vote": markup.class_colours(classes)}
    )


def score_sentence(
    explanation: Explanation, contributions: pd.Series, classes: tuple[str, ...]
) -> str:
    baseline, moved = explanation.baseline_score, contributions.sum()
    return (
        f"The average training patient scores {baseline:+.2f}. This patient's values add "
        f"{moved:+.2f}, which makes {baseline + moved:+.2f}. A score of 0 or more speaks for "
        f"{as_class(classes[1])}."
    )


def tree_path(explanation: Explanation, tree: int) -> str:
    path = explanation.path(tree).set_index("question")
    return markup.table(
        path.set_axis(["Patient", "Branch taken", "Training rows left"], axis=1), "Question"
    )


def sheet(explanation: Explanation, predictor: Predictor) -> str:
    """One printed page on one patient."""
    classes, values = predictor.design.classes.names, explanation.values
    cells = pd.DataFrame({"Patient": values})
    if explanation.midpoint is not None and explanation.contributions is not None:
        cells[f"Cutoff for {as_class(classes[1])}"] = explanation.midpoint["rule"]
        cells["Midpoint vote"] = explanation.midpoint["vote"]
        cells["Adds to the logistic score"] = explanation.contributions
        weight = explanation.contributions.abs()
    else:
        weight = pd.Series(predictor.models["forest"].feature_importances_, values.index)
    cells = cells[cells.index.isin(weight.nlargest(SHEET_ROWS).index)]
    cells["Patient"] = cells["Patient"].map(value_text)
    cells = cells.map(lambda cell: cell if isinstance(cell, str) else f"{cell:+.2f}")
    caption = f"The {SHEET_ROWS} weightiest of {len(values):,} features" * (
        len(values) > SHEET_ROWS
    )
    thresholds = [
        f"{TITLES[name]}: {predictor.describe_threshold(name)}"
        for name in predictor.models
        if len(classes) == 2
    ]
    body = [
        glance(explanation, classes),
        markup.bullets(cautions(explanation, predictor)),
        markup.table(cells, "Feature", caption, {"Midpoint vote": markup.class_colours(classes)}),
        markup.tag("p", f"Thresholds. {'. '.join(thresholds)}.") if thresholds else "",
        markup.tag(
            "p",
            f"Made on {date.today()}, with models trained on "
            f"{sum(predictor.design.class_sizes):,} rows.",
        ),
    ]
    return markup.document(
        f"Patient {explanation.patient}" if explanation.patient else "New patient", body
    )

"""Charts of how well the models do. `disease` is the class that is judged against the rest."""

from functools import partial
from typing import Any

import plotly.graph_objects as go

from classifier.charts import theme
from classifier.charts.theme import axis, line, plain, reference
from classifier.evaluation import curves
from classifier.evaluation.results import Evaluation

_SHARE = {"tickformat": ".0%", "range": [-0.02, 1.02]}
_HEIGHT = 420
TOPICS = ("ROC and precision", "Calibration and benefit", "Risk by outcome")


def charts_for(
    evaluation: Evaluation, disease: int, topics: tuple[str, ...] = TOPICS
) -> list[tuple[go.Figure, str]]:
    """Each chart with a sentence on how to read it. None where one group is absent."""
    if len(set((evaluation.truth == disease).tolist())) < 2:
        return []
    discrimination = {
        roc: "Each point is one threshold. The nearer to the top left, the better.",
        precision_recall: "How many flags are right, as more of the disease is found. Higher is "
        "better.",
    }
    trust = {
        calibration: "On the diagonal, a risk of 30% means that 30 of 100 have the disease.",
        decision_curve: "A model is of use at the thresholds where it lies above both grey lines.",
    }
    spread = {
        partial(risk_by_outcome, model=model): "The less the two groups overlap, the better."
        for model in evaluation.models
    }
    answers: list[dict[Any, str]] = [discrimination, trust, spread]
    return [
        (draw(evaluation, disease), caption)
        for topic in topics
        for draw, caption in answers[TOPICS.index(topic)].items()
    ]


def roc(evaluation: Evaluation, disease: int) -> go.Figure:
    points = {name: curves.roc(evaluation.outcomes(name, disease)) for name in evaluation.models}
    traces = [line(*each.to_numpy().T, **_style(evaluation, name)) for name, each in points.items()]
    traces.append(reference([0, 1], [0, 1], "Chance"))
    x, y = axis("False alarms (1 − specificity)", **_SHARE), axis("Sensitivity", **_SHARE)
    return theme.figure("ROC curve", traces, x, y, _HEIGHT)


def precision_recall(evaluation: Evaluation, disease: int) -> go.Figure:
    traces = [
        line(
            *curves.precision_recall(evaluation.outcomes(name, disease)).to_numpy().T,
            **_style(evaluation, name),
        )
        for name in evaluation.models
    ]
    traces.append(reference([0, 1], [(evaluation.truth == disease).mean()] * 2, "Chance"))
    x, y = axis("Sensitivity (recall)", **_SHARE), axis("PPV (precision)", **_SHARE)
    return theme.figure("Precision and recall", traces, x, y, _HEIGHT)


def calibration(evaluation: Evaluation, disease: int) -> go.Figure:
    traces = []
    for name in evaluation.models:
        predicted, observed, low, high = (
            curves.calibration(evaluation.outcomes(name, disease)).to_numpy().T
        )
        reach = {"array": high - observed, "arrayminus": observed - low, "thickness": 1, "width": 0}
        traces.append(
            line(
                predicted, observed, mode="lines+markers", error_y=reach, **_style(evaluation, name)
            )
        )
    traces.append(reference([0, 1], [0, 1], "Ideal"))
    x, y = axis("Predicted risk", **_SHARE), axis("Share who have the disease", **_SHARE)
    return theme.figure("Calibration, with 95% intervals", traces, x, y, _HEIGHT)


def decision_curve(evaluation: Evaluation, disease: int) -> go.Figure:
    benefits = {
        name: curves.net_benefit(evaluation.outcomes(name, disease)) for name in evaluation.models
    }
    traces = [
        line(curves.THRESHOLDS, each["model"].to_numpy(), **_style(evaluation, name))
        for name, each in benefits.items()
    ]
    everyone = benefits[evaluation.models[0]]["everyone"].to_numpy()
    traces += [
        reference(curves.THRESHOLDS, everyone, "Treat everyone"),
        reference([0, 1], [0, 0], "Treat nobody", "solid"),
    ]
    top = float((evaluation.truth == disease).mean())
    x, y = (
        axis("Risk from which you would act", **_SHARE),
        axis("Net benefit", range=[-0.15 * top, 1.08 * top]),
    )
    return theme.figure("Decision curve", traces, x, y, _HEIGHT)


def risk_by_outcome(evaluation: Evaluation, disease: int, model: str) -> go.Figure:
    shares = curves.risk_by_outcome(evaluation.outcomes(model, disease))
    names = [
        evaluation.classes[0] if evaluation.two_groups else "All others",
        evaluation.classes[disease],
    ]
    traces = [
        {
            "type": "bar",
            "name": plain(name),
            "x": shares.index.to_numpy(),
            "y": shares.iloc[:, label].to_numpy(),
        }
        | {"marker": theme.class_marker(label, 2)}
        for label, name in enumerate(names)
    ]
    x, y = axis("Predicted risk", **_SHARE), axis("Share of the group", tickformat=".0%")
    return theme.figure(
        f"Risk by true outcome: {evaluation.titles[model].lower()}", traces, x, y, 320
    )


def _style(evaluation: Evaluation, model: str) -> theme.Trace:
    return {"name": evaluation.titles[model], **theme.series_style(evaluation.models.index(model))}

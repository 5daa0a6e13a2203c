"""Charts of how well the models do. `disease` is the class that is judged against the rest."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from classifier.charts import theme
from classifier.charts.theme import axis, line, plain, reference
from classifier.evaluation import curves
from classifier.evaluation.findings import auc_text
from classifier.evaluation.intervals import Estimate
from classifier.evaluation.results import RECOMMENDED, Evaluation

_SHARE = {"tickformat": ".0%", "range": [-0.02, 1.02]}
_HEIGHT = 420
# Both axes give way, so that the plot is square in a frame of any shape.
_ACROSS = _SHARE | {"constrain": "domain", "dtick": 0.25, "tickangle": 0}
_UP = _ACROSS | {"scaleanchor": "x"}
_CURRENT = {"line": {"color": theme.CURRENT, "width": 2}, "marker": {"color": theme.CURRENT}}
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
    outcome = f"event{_within(evaluation)}" if evaluation.follow_up else "disease"
    trust = {
        calibration: f"On the diagonal, a risk of 30% means that 30 of 100 have the {outcome}.",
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


def roc(evaluation: Evaluation, disease: int, models: list[str] | None = None) -> go.Figure:
    """Of all models, or of some, and of today's test. A single model's threshold is marked."""
    traces = []
    for name in models or evaluation.models:
        estimates, style = evaluation.by_class[disease][name], _style(evaluation, name)
        style["name"] += f", AUC {auc_text(estimates['auc'].value)}"
        traces.append(line(*curves.roc(evaluation.outcomes(name, disease)).to_numpy().T, **style))
        if models == [name]:
            traces.append(_point(estimates, style | {"name": "Threshold", "showlegend": False}))
    if (contest := evaluation.contest) and (auc := contest.estimates["auc"]).defined:
        style = {"name": f"{plain(contest.test.name, 20)}, AUC {auc_text(auc.value)}", **_CURRENT}
        if contest.test.calls is None:
            traces.append(line(*curves.roc(contest.outcomes).to_numpy().T, **style))
        else:
            marker = {"color": theme.CURRENT, "symbol": "star", "size": 13}
            traces.append(_point(contest.estimates, style | {"marker": marker}))
    return _square_roc(traces)


def roc_by_class(evaluation: Evaluation) -> go.Figure:
    """The recommended model's curve for each of many classes against the rest."""
    traces = []
    for label, estimates in evaluation.by_class.items():
        if (auc := estimates[RECOMMENDED]["auc"]).defined:
            points = curves.roc(evaluation.outcomes(RECOMMENDED, label)).to_numpy().T
            name = f"{plain(evaluation.classes[label], 14)}, AUC {auc_text(auc.value)}"
            colour = theme.class_colour(label, len(evaluation.classes))
            dash = theme.DASHES[label % len(theme.DASHES)]
            traces.append(line(*points, name=name, line={"color": colour, "dash": dash}))
    return _square_roc(traces)


def found_by_class(evaluation: Evaluation) -> go.Figure:
    """The share of each of many classes that the recommended model finds."""
    found = [each[RECOMMENDED]["sensitivity"].value for each in evaluation.by_class.values()]
    shares = pd.Series(found, list(evaluation.classes))
    return theme.class_bars("Found, of each class", shares, axis("", **_SHARE), ".0%")


def compact(square: go.Figure, height: int) -> go.Figure:
    """A square chart of one model, with its legend in the empty corner."""
    corner = {"yref": "paper", "x": 1, "xanchor": "right", "y": 0.02, "bgcolor": "rgba(0,0,0,0)"}
    return square.update_layout(
        height=height,
        margin_t=28,
        legend=corner | {"orientation": "v"},
        xaxis_constraintoward="left",
        yaxis_constraintoward="bottom",
    )


def _square_roc(traces: list[theme.Trace]) -> go.Figure:
    chance = reference([0, 1], [0, 1], "Chance") | {"showlegend": False}
    x, y = axis("False alarms (1 − specificity)", **_ACROSS), axis("Sensitivity", **_UP)
    return theme.figure("ROC curve", [*traces, chance], x, y, _HEIGHT, showlegend=True)


def _point(estimates: dict[str, Estimate], style: theme.Trace) -> theme.Trace:
    alarms, found = estimates["specificity"].rest.value, estimates["sensitivity"].value
    return line([alarms], [found], mode="markers", **style)


def precision_recall(evaluation: Evaluation, disease: int) -> go.Figure:
    traces = [
        line(
            *curves.precision_recall(evaluation.outcomes(name, disease)).to_numpy().T,
            **_style(evaluation, name),
        )
        for name in evaluation.models
    ]
    traces.append(reference([0, 1], [evaluation.prevalence(disease)] * 2, "Chance"))
    x, y = axis("Sensitivity (recall)", **_SHARE), axis("PPV (precision)", **_SHARE)
    return theme.figure("Precision and recall", traces, x, y, _HEIGHT)


def calibration(evaluation: Evaluation, disease: int, models: list[str] | None = None) -> go.Figure:
    """Smooth curves, with the 95% band of the recommended model. Small risks fill the frame."""
    traces: list[theme.Trace] = []
    top = 0.0
    for name in models or evaluation.models:
        curve = curves.calibration(evaluation.outcomes(name, disease))
        predicted, observed, low, high = (curve[key].to_numpy() for key in curve.columns[:4])
        top = max(top, predicted.max(), observed.max())
        if name in (RECOMMENDED, evaluation.recommended):
            edge = np.r_[predicted, predicted[::-1]], np.r_[low, high[::-1]]
            band = {"fill": "toself", "fillcolor": theme.BAND, "line": {"width": 0}}
            traces.insert(0, line(*edge, name="95% band", hoverinfo="skip", **band))
        traces.append(line(predicted, observed, **_style(evaluation, name)))
    traces.append(reference([0, 1], [0, 1], "Ideal"))
    end = next((end for end in (0.08, 0.2, 0.4) if 1.2 * top < end), 1)
    zoom = {"range": [-0.02 * end, 1.02 * end], "dtick": end / 4}
    x = axis(f"Predicted risk{_within(evaluation)}", **_ACROSS | zoom)
    y = axis(
        "Observed risk" if evaluation.follow_up else "Share who have the disease", **_UP | zoom
    )
    return theme.figure("Calibration curve", traces, x, y, _HEIGHT)


def decision_curve(evaluation: Evaluation, disease: int) -> go.Figure:
    benefits = {
        name: curves.net_benefit(evaluation.outcomes(name, disease)) for name in evaluation.models
    }
    traces = [
        line(curves.THRESHOLDS, each["model"].to_numpy(), **_style(evaluation, name))
        for name, each in benefits.items()
    ]
    if (contest := evaluation.contest) and contest.test.calls is not None:
        own = curves.net_benefit_of_diagnoses(contest.outcomes)
        traces.append(line(curves.THRESHOLDS, own, name=plain(contest.test.title), **_CURRENT))
    everyone = benefits[evaluation.models[0]]["everyone"].to_numpy()
    traces += [
        reference(curves.THRESHOLDS, everyone, "Treat everyone"),
        reference([0, 1], [0, 0], "Treat nobody", "solid"),
    ]
    top = evaluation.prevalence(disease)
    x, y = (
        axis(f"Risk{_within(evaluation)} from which you would act", **_SHARE),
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
    x, y = (
        axis(f"Predicted risk{_within(evaluation)}", **_SHARE),
        axis("Share of the group", tickformat=".0%"),
    )
    return theme.figure(
        f"Risk by true outcome: {evaluation.titles[model].lower()}", traces, x, y, 320
    )


def _within(evaluation: Evaluation) -> str:
    return f" within {evaluation.follow_up.text}" if evaluation.follow_up else ""


def _style(evaluation: Evaluation, model: str) -> theme.Trace:
    """The recommended model takes the first style, on every chart."""
    order = sorted(evaluation.models, key=lambda name: name != evaluation.recommended)
    if model == RECOMMENDED:
        return {"name": "Model", **theme.series_style(0)}
    return {"name": plain(evaluation.titles[model], 60), **theme.series_style(order.index(model))}

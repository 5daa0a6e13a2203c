"""Charts of which findings matter: ratios, single markers and the number of features."""

from collections.abc import Mapping
from math import log10

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from classifier.charts import theme
from classifier.charts.theme import Trace, axis, line, plain, reference
from classifier.inference.fewest import FewestFeatures
from classifier.inference.wording import contrast_text, ratio_text
from classifier.phrases import number_text, shorten

MOST_TERMS = 20
WIDEST = 1000.0  # a forest plot's axis ends here, and at its reciprocal
_SHARE = {"tickformat": ".0%", "range": [-0.02, 1.02]}


def forest_plot(
    table: pd.DataFrame,
    disease: str,
    units: Mapping[str, str] | None = None,
    measure: str = "Odds ratio",
) -> go.Figure:
    """Adjusted and crude ratios with their intervals, from the table of `odds_ratios`.

    An arrowhead marks an interval that runs off the axis. Of many terms the first are shown, so
    put the clearest there.
    """
    title = f"{measure}s, with 95% intervals"
    if len(table) > MOST_TERMS:
        title += f": the clearest {MOST_TERMS} of {len(table):,}"
        table = table.iloc[:MOST_TERMS]
    series = {
        name: figures
        for name, prefix in (("Adjusted", ""), ("Crude", "crude_"))
        if np.isfinite(
            figures := table[[prefix + key for key in ("ratio", "low", "high")]].to_numpy(float)
        ).any()
    }
    every = np.concatenate([[0.8, 1.25], *(figures.ravel() for figures in series.values())])
    least, most = max(np.nanmin(every), 1 / WIDEST), min(np.nanmax(every), WIDEST)
    traces = [reference([1, 1], [-0.5, len(table) - 0.5], "No association")]
    for (name, figures), shift in zip(series.items(), (-0.12, 0.2), strict=False):
        leads = name == next(iter(series))
        traces += _intervals(name, figures, shift if len(series) > 1 else 0, leads, least, most)
    margin, ticks = 0.04 * log10(most / least), _log_ticks(least, most)
    x = axis(
        f"{measure} of {plain(disease, 60)} (log scale)",
        type="log",
        side="top",  # a long plot's foot is off the screen
        range=[log10(least) - margin, log10(most) + margin],
        tickvals=ticks,
        ticktext=[number_text(tick) for tick in ticks],
    )
    places = {"range": [len(table) - 0.5, -0.5]}
    y = theme.named_axis([_term_label(row, units or {}) for _, row in table.iterrows()], **places)
    layout: Trace = {
        "margin": {"l": 10, "r": 10, "t": 80, "b": 40},
    }
    for name, figures in list(series.items())[:1]:
        texts = [ratio_text(*row) or "no estimate" for row in figures]
        layout["yaxis2"] = theme.named_axis(texts, overlaying="y", side="right", **places)
        layout["annotations"] = [
            {"text": name, "x": 1, "y": 1, "xref": "paper", "yref": "paper", "showarrow": False}
            | {"xanchor": "left", "yanchor": "bottom"}
        ]
        traces.append(line([], [], yaxis="y2", showlegend=False))  # an unused axis is not drawn
    figure = theme.figure(title, traces, x, y, 130 + (18 + 6 * len(series)) * len(table), **layout)
    return figure.update_layout(title={"y": 1, "yanchor": "top", "pad": {"t": 8}})


def _term_label(row: pd.Series, units: Mapping[str, str]) -> str:
    brief = {"category": shorten(row["category"], 22), "reference": shorten(row["reference"], 12)}
    detail = (": " if row["category"] else ", ") + contrast_text(dict(row) | brief, units)
    return shorten(row["feature"], max(50 - len(detail), 10)) + detail


def _intervals(
    name: str, figures: np.ndarray, shift: float, leads: bool, least: float, most: float
) -> list[Trace]:
    places = np.flatnonzero(~np.isnan(figures[:, 0]))
    figures, heights = figures[places], places + shift
    ratio, low, high = figures.clip(least, most).T
    colour, symbol = (theme.TEAL, "square") if leads else (theme.NEUTRAL, "circle-open")
    points = {
        "mode": "markers",
        "name": name,
        "legendgroup": name,
        # A ratio beyond the axis gets no point, which would put it in the wrong place.
        "marker": {
            "color": colour,
            "symbol": symbol,
            "size": 8 * (ratio == figures[:, 0]),
            "opacity": 1,
            "line": {"width": 1, "color": colour},
        },
        "error_x": {"array": high - ratio, "arrayminus": ratio - low, "width": 0, "color": colour},
        "text": [ratio_text(*row) for row in figures],
        "hoverinfo": "text+name",
    }
    traces = [line(ratio, heights, **points)]
    for end, side, beyond in (
        (least, "left", figures[:, 1] < least),
        (most, "right", figures[:, 2] > most),
    ):
        if beyond.any():
            head = {"color": colour, "symbol": f"triangle-{side}", "size": 9}
            style = {"legendgroup": name, "showlegend": False, "hoverinfo": "skip"}
            traces.append(
                line([end] * beyond.sum(), heights[beyond], mode="markers", marker=head, **style)
            )
    return traces


def _log_ticks(least: float, most: float) -> list[float]:
    """Round numbers, as densely as they fit."""
    for leads in ((1, 1.2, 1.5, 2, 3, 5, 7, 8, 9), (1, 2, 5), (1,)):
        ticks = [round(lead * 10.0**power, 6) for power in range(-3, 4) for lead in leads]
        ticks = [tick for tick in ticks if least <= tick <= most]
        if len(ticks) <= 7:
            break
    return ticks


def marker_curves(curves: Mapping[str, pd.DataFrame], markers: pd.DataFrame) -> go.Figure:
    """The ROC curves from `marker_roc` by feature, each named with its AUC in `single_markers`."""
    traces = [
        line(
            points["false_alarms"].to_numpy(),
            points["sensitivity"].to_numpy(),
            name=f"{plain(name)} (AUC {markers['auc'][name]:.2f})",
            **theme.series_style(number),
        )
        for number, (name, points) in enumerate(curves.items())
    ]
    traces.append(reference([0, 1], [0, 1], "Chance"))
    x, y = axis("False alarms (1 − specificity)", **_SHARE), axis("Sensitivity", **_SHARE)
    return theme.figure("ROC curve of each marker alone", traces, x, y, 440)


def auc_by_features(fewest: FewestFeatures) -> go.Figure:
    """The cross-validated AUC by number of features, with the fewest that suffice ringed."""
    counts = fewest.curve.index.to_numpy()
    auc, low, high = fewest.curve[["auc", "low", "high"]].to_numpy().T
    reach = {"array": high - auc, "arrayminus": auc - low, "thickness": 1, "width": 0}
    ring = {"color": theme.PURPLE, "symbol": "circle-open", "size": 18, "line": {"width": 2}}
    traces = [
        line(
            counts,
            auc,
            mode="lines+markers",
            name="Selected inside the folds",
            error_y=reach,
            **theme.series_style(0),
        ),
        reference(counts[[0, -1]], auc[[-1, -1]], "All features"),
        line(
            [fewest.count],
            auc[counts == fewest.count],
            mode="markers",
            marker=ring,
            name=f"Fewest that do nearly as well: {fewest.count:,}",
        ),
    ]
    ticks = [count for count in (1, 2, 3, 5, 10, 20, 50) if count < 0.8 * counts[-1]]
    x = axis("Number of features (log scale)", type="log", tickvals=[*ticks, counts[-1]])
    y = axis(f"Cross-validated {fewest.measure}")
    return theme.figure("AUC by number of features, with 95% intervals", traces, x, y, 400)

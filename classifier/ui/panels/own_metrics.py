"""Ranking a table of metrics that the user brings."""

from functools import partial

import pandas as pd
import streamlit as st

from classifier.charts import comparison as charts
from classifier.comparison import score
from classifier.comparison.metric_names import known, objection
from classifier.comparison.metric_table import figures_of, has_models_in_columns
from classifier.data.reading import ReadOptions, read_file
from classifier.phrases import counted, quoted
from classifier.study.source import Upload
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.panels import weighing
from classifier.ui.workspace import Workspace

MOST_SLIDERS = 30
_OWN = "own metrics:"  # begins the key of each choice that belongs to one table


def rank_own_table(space: Workspace) -> None:
    """MLcps for any table of models by metrics."""

    def take(upload: Upload) -> None:
        for key in [key for key in space.notes if key.startswith(_OWN)]:
            del space.notes[key]
        space.notes["metrics"] = upload

    widgets.uploader("A table of models by metrics, as fractions or percentages", take)
    if not (upload := space.notes.get("metrics")):
        return
    figures = show.derived("metrics table", _read, upload)
    turned = has_models_in_columns(figures)
    if widgets.noted(st.toggle, "Each column is a model", turned, key=f"{_OWN} turned"):
        figures = figures.T
    names = _choose_metrics(figures)
    if len(names) < 3:
        st.info(f"MLcps needs at least 3 metrics in which higher is better, and has {len(names)}.")
    else:
        weights = {name: space.notes.get(_OWN, {}).get(name, 1.0) for name in names}
        _show_ranking(space, figures[names], weights)


def _read(upload: Upload) -> pd.DataFrame:
    return figures_of(read_file(upload.content, ReadOptions(header=True)).table)


def _choose_metrics(figures: pd.DataFrame) -> list[str]:
    """Only metrics that are known by name count unasked."""
    unfit = pd.Series({name: objection(name) for name in figures.columns}, dtype="str")
    unfit[figures.isna().all()] = "it holds no numbers"
    options = unfit.index[unfit.isna()].tolist()
    names = widgets.noted(
        st.multiselect,
        "Metrics, in which higher is better",
        [name for name in options if known(name)],
        options=options,
        wrap=True,
        key=f"{_OWN} chosen",
    )
    for why, each in unfit.groupby(unfit, sort=False):
        show.note(f"Left out: {quoted(each.index, 8)}, since {why}.")
    if unsure := [name for name in options if not known(name) and name not in names]:
        st.warning(
            md(f"Is higher better in {quoted(unsure, 8)}? If so, add that to the metrics above.")
        )
    return list(names)


def _show_ranking(space: Workspace, metrics: pd.DataFrame, weights: dict[str, float]) -> None:
    if box := widgets.folded("Weights"):
        with box:
            weighing.sliders(
                list(weights)[:MOST_SLIDERS], dict(weights), partial(space.notes.__setitem__, _OWN)
            )
    scores = score.mlcps(metrics, weights).sort_values(ascending=False, kind="stable")
    shares = scores / (score.largest_mlcps(metrics, weights) or 1)
    best_first = metrics.loc[scores.index]
    leaders = score.first_in_some_order(score.weighted_axes(best_first, weights))
    if len(leaders) > 1:
        show.text(
            f"No model is clearly first: {quoted(leaders, 5)} each lead or tie under some order "
            "of the radar's axes, on which MLcps depends. Choose by the metric that matters most."
        )
    else:
        show.text(
            f"{quoted(leaders)} ranks first of {counted(len(scores), 'model')}, with MLcps "
            f"{scores.iloc[0]:.3f}, {shares.iloc[0]:.0%} of the maximum."
        )
    if (metrics > 1).any(axis=None) and (metrics <= 1).any(axis=None):
        show.note("Figures above 1 were read as percentages, and the others as fractions.")
    starred = pd.Series(scores.index.isin(leaders), scores.index)
    show.chart(charts.ranking(scores, starred), "own ranking")
    weighing.show_radar(best_first, weights, "Models to draw")
    ranked = scores.to_frame().assign(share_of_maximum=shares)
    show.table_downloads("ranking", ranked.rename_axis("model").reset_index)

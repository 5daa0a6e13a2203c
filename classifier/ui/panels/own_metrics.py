"""Ranking a table of metrics that the user brings."""

import streamlit as st

from classifier.charts import comparison as charts
from classifier.comparison import score
from classifier.data.reading import ReadOptions, read_file
from classifier.phrases import counted, quoted
from classifier.ui import show, widgets
from classifier.ui.panels import weighing
from classifier.ui.workspace import Workspace


def rank_own_table(space: Workspace) -> None:
    """MLcps for any table of models by metrics."""
    widgets.uploader(
        "A table of models by metrics, as fractions or percentages",
        lambda upload: space.notes.update({"metrics": upload, "turned": None}),
    )
    if not (upload := space.notes.get("metrics")):
        return
    table = show.derived(
        "metrics table",
        lambda each: read_file(each.content, ReadOptions(header=True)).table,
        upload,
    )
    detected = score.has_models_in_columns(table)
    turned = detected if space.notes["turned"] is None else space.notes["turned"]
    widgets.bound(
        st.toggle, "Each column is a model", turned, lambda on: space.notes.update(turned=on)
    )
    metrics = show.at_once(
        "metrics", lambda *_: score.metrics_of_upload(table, turned), upload, turned
    )
    names = widgets.noted(
        st.multiselect,
        "Metrics, in which higher is better",
        score.likely_axes(metrics),
        options=metrics.columns.tolist(),
        wrap=True,
    )
    weights = weighing.weights(space, names, "own weight")
    scores = score.mlcps(metrics[names], weights).sort_values(ascending=False, kind="stable")
    if box := widgets.folded("Weights"):
        with box:
            weighing.sliders(names[:30], "own weight")
    ranked = scores.to_frame().assign(
        share_of_maximum=scores / (score.largest_mlcps(metrics[names], weights) or 1)
    )
    show.text(
        f"{quoted(scores.index[:1])} ranks first of {counted(len(scores), 'model')}, with MLcps "
        f"{scores.iloc[0]:.3f}, {ranked['share_of_maximum'].iloc[0]:.0%} of the maximum."
    )
    show.chart(charts.ranking(scores, scores == scores.max()), "own ranking")
    weighing.show_radar(metrics.loc[scores.index, names], weights, "Models to draw")
    show.table_downloads("ranking", ranked.rename_axis("model").reset_index)

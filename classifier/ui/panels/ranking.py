"""The results of a comparison, and what can be done with them."""

from functools import partial

import pandas as pd
import streamlit as st

from classifier.charts import comparison as charts
from classifier.comparison import score
from classifier.comparison.metrics import METRICS
from classifier.comparison.results import Comparison
from classifier.comparison.winner import refit
from classifier.data.reading import ReadOptions, read_file
from classifier.phrases import counted, quoted
from classifier.report import comparison as words
from classifier.ui import show, widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import Signature, Workspace

VIEWS = [
    "Leaderboard",
    "Ranking",
    "Radar",
    "Heat map",
    "Spread",
    "Nested or plain",
    "Feature signature",
]
MOST_POLYGONS = 5


def chosen_ranking(space: Workspace) -> tuple[dict[str, float], str]:
    """The weights, and the figure to rank by."""
    return _weights(space, list(METRICS), "weight"), space.notes.get("Rank by", "mlcps")


def show_results(space: Workspace, comparison: Comparison) -> None:
    weights, by = chosen_ranking(space)
    board = show.at_once("leaderboard", Comparison.leaderboard, comparison, weights, by)
    show.sentences(words.verdict(comparison, board, by) + words.failures(comparison))
    _offer_winner(space, comparison, board.index[0])
    if box := widgets.folded("Rank differently"):
        with box:
            widgets.noted(
                st.selectbox,
                "Rank by",
                "mlcps",
                options=["mlcps", *METRICS],
                format_func=charts.TITLES.get,
                width=300,
            )
            _weight_sliders(list(METRICS), "weight")
    view, tab = widgets.tabs("comparison view", VIEWS)
    with tab:
        if view == "Leaderboard":
            st.html(words.leaderboard(board))
            show.note(
                "MLcps is the area that a pipeline's seven metrics span. It is blind to whether "
                "the risks are right, which the Brier score shows."
            )
            show.table_downloads("leaderboard", board.reset_index)
        elif view == "Ranking":
            show.chart(
                charts.ranking(board[by], board["tied"], words.floor(comparison, board, by)),
                "ranking",
            )
        elif view == "Radar":
            _show_radar(board[list(METRICS)], weights, "Pipelines to draw")
        elif view == "Heat map":
            show.chart(charts.metric_map(board), "metric map")
        elif view == "Spread":
            show.chart(charts.spread(board, comparison.by_repeat(weights, by), by), "spread")
        elif view == "Nested or plain":
            show.chart(
                charts.nested_and_plain(board),
                "nested",
                "Plain scores choose how to select features on the very folds that they are "
                "scored on, so they can flatter. Nested scores cannot.",
            )
        else:
            _show_signature(space, comparison)
    show.note(words.method(comparison))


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
    weights = _weights(space, names, "own weight")
    scores = score.mlcps(metrics[names], weights).sort_values(ascending=False, kind="stable")
    if box := widgets.folded("Weights"):
        with box:
            _weight_sliders(names[:30], "own weight")
    ranked = scores.to_frame().assign(
        share_of_maximum=scores / (score.largest_mlcps(metrics[names], weights) or 1)
    )
    show.text(
        f"{quoted(scores.index[:1])} ranks first of {counted(len(scores), 'model')}, with MLcps "
        f"{scores.iloc[0]:.3f}, {ranked['share_of_maximum'].iloc[0]:.0%} of the maximum."
    )
    show.chart(charts.ranking(scores, scores == scores.max()), "own ranking")
    _show_radar(metrics.loc[scores.index, names], weights, "Models to draw")
    show.table_downloads("ranking", ranked.rename_axis("model").reset_index)


def _weights(space: Workspace, names: list[str], key: str) -> dict[str, float]:
    return {name: space.notes.get(f"{key} {name}", 1.0) for name in names}


def _weight_sliders(names: list[str], key: str) -> None:
    grid = st.grid(min_column_width=190)
    for name in names:
        widgets.noted(
            grid.slider,
            md(METRICS.get(name, name)),
            1.0,
            min_value=0.0,
            max_value=2.0,
            step=0.05,
            key=f"{key} {name}",
            help="More makes this metric count for more in MLcps. Nothing is refitted.",
        )


def _show_radar(metrics: pd.DataFrame, weights: dict[str, float], label: str) -> None:
    names = metrics.index.tolist()
    drawn = widgets.noted(
        st.multiselect,
        label,
        [],
        options=names,
        max_selections=MOST_POLYGONS,
        placeholder="The two best and the last",
    )
    corners = score.weighted_axes(metrics, weights).loc[
        drawn or list(dict.fromkeys([*names[:2], names[-1]]))
    ]
    show.chart(
        charts.radar(corners),
        label,
        "MLcps is the area of the polygon. It depends on the order of the axes.",
    )


def _show_signature(space: Workspace, comparison: Comparison) -> None:
    trainer = space.whole_trainer()
    show.text(words.signature_sentence(comparison))
    if comparison.signature and len(comparison.rows) > len(trainer.split.learning):
        st.info(
            "This signature has seen the test rows, so models trained on it could not be tested. "
            "Compare on the training rows alone to use it."
        )
    elif comparison.signature and st.button(
        "Train the three models on these features", type="primary"
    ):
        space.signature = Signature(trainer, comparison.signature)
        st.switch_page("pages/train.py")
    if len(comparison.selection):
        show.chart(
            charts.selection(comparison.selection),
            "selection",
            "★ marks the signature. The folds are those of the same best pipelines.",
        )
        show.table_downloads("signature", comparison.selection.reset_index)


def _offer_winner(space: Workspace, comparison: Comparison, name: str) -> None:
    if st.button("Use the winner on the Classify page", icon=":material/group_add:"):
        space.jobs.start(
            "winner", (comparison, name), "Refitting the winner", partial(refit, comparison, name)
        )
        st.switch_page("pages/classify.py")

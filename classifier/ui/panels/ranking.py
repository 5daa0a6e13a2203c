"""The results of a comparison, and what can be done with them."""

from dataclasses import replace
from typing import Any

import streamlit as st

from classifier.charts import comparison as charts
from classifier.comparison.metrics import METRICS
from classifier.comparison.results import Comparison
from classifier.ui import show, widgets
from classifier.ui.panels import weighing
from classifier.ui.workspace import Workspace
from classifier.views import comparison as words

VIEWS = [
    "Leaderboard",
    "Ranking",
    "Radar",
    "Heat map",
    "Spread",
    "Nested or plain",
    "Feature signature",
]


def show_results(space: Workspace, comparison: Comparison) -> None:
    weights, by = dict(space.choices.weights), space.choices.rank_by
    board = show.at_once("leaderboard", Comparison.leaderboard, comparison, weights, by)
    show.sentences(words.verdict(comparison, board, by) + words.failures(comparison))
    winner = comparison.recipe(board.index[0])
    _offer_to_adopt(
        space, comparison, "Use the winner beside the other models", "classify", winner=winner
    )
    if box := widgets.folded("Rank differently"):
        with box:
            widgets.choice(
                st.selectbox,
                "Rank by",
                "rank_by",
                options=["mlcps", *METRICS],
                format_func=charts.TITLES.get,
                width=300,
            )
            weighing.sliders(list(METRICS), weights, lambda new: space.choose(weights=new))
    view, tab = widgets.tabs("comparison view", VIEWS)
    with tab:
        if view == "Leaderboard":
            show.blocks([words.leaderboard(board)], "leaderboard")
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
            weighing.show_radar(board[list(METRICS)], weights, "Pipelines to draw")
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


def _show_signature(space: Workspace, comparison: Comparison) -> None:
    show.text(words.signature_sentence(comparison))
    if comparison.signature:
        label = "Train the models on these features"
        _offer_to_adopt(space, comparison, label, "train", signature=comparison.signature)
    if len(comparison.selection):
        show.chart(
            charts.selection(comparison.selection),
            "selection",
            "★ marks the signature. The folds are those of the same best pipelines.",
        )
        show.table_downloads("signature", comparison.selection.reset_index)


def _offer_to_adopt(
    space: Workspace, comparison: Comparison, label: str, page: str, **what: Any
) -> None:
    if space.source is None:
        return
    if comparison.n_rows > len(space.whole_trainer().split.learning):
        st.button(label, disabled=True)
        show.note(
            "This comparison has seen the test rows, so what it chose could not be tested. Compare "
            "on the training rows alone to use it."
        )
    elif st.button(label, type="primary"):
        space.choose(adopted=replace(space.choices.in_force, **what))
        st.switch_page(f"pages/{page}.py")

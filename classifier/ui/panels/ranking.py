"""The results of a comparison, and what can be done with them."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from classifier.charts import comparison as charts
from classifier.comparison.metrics import METRICS
from classifier.comparison.recipe import short_name
from classifier.comparison.results import Comparison
from classifier.ui import show, widgets
from classifier.ui.panels import weighing
from classifier.ui.workspace import Workspace
from classifier.views import comparison as words

VIEWS = ["Ranking", "Leaderboard", "Feature signature", "More charts"]
CHARTS = ["Radar", "Heat map", "Spread", "Nested or plain"]


def show_results(space: Workspace, comparison: Comparison) -> None:
    weights, by = dict(space.choices.weights), space.choices.rank_by
    board = show.at_once("leaderboard", Comparison.leaderboard, comparison, weights, by)
    show.sentences(words.verdict(comparison, board, by) + words.failures(comparison))
    label, winner = "Use the winner beside the other models", comparison.recipe(board.index[0])
    _offer_to_adopt(space, comparison, label, "evaluate", winner=winner)
    named = board.rename(index=short_name)
    view, tab = widgets.tabs("comparison view", VIEWS)
    with tab:
        if view == "Ranking":
            chart = charts.ranking(named[by], named["tied"], words.floor(comparison, board, by))
            show.chart(chart, "ranking")
        elif view == "Leaderboard":
            show.blocks([words.leaderboard(board)], "leaderboard")
            show.note(
                "MLcps is the area that a pipeline's seven metrics span. It is blind to whether "
                "the risks are right, which the Brier score shows."
            )
            show.note(words.method(comparison))
            show.table_downloads("leaderboard", board.reset_index)
        elif view == "Feature signature":
            _show_signature(space, comparison)
        else:
            _show_another_chart(comparison, named, weights, by)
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


def _show_another_chart(
    comparison: Comparison, board: pd.DataFrame, weights: weighing.Weights, by: str
) -> None:
    chart = widgets.noted(
        st.segmented_control,
        "Chart",
        CHARTS[0],
        options=CHARTS,
        required=True,
        key="comparison chart",
        label_visibility="collapsed",
    )
    if chart == "Radar":
        weighing.show_radar(board[list(METRICS)], weights, "Pipelines to draw")
    elif chart == "Heat map":
        show.chart(charts.metric_map(board), "metric map")
    elif chart == "Spread":
        by_repeat = comparison.by_repeat(weights, by).rename(columns=short_name)
        show.chart(charts.spread(board, by_repeat, by), "spread")
    else:
        show.chart(
            charts.nested_and_plain(board),
            "nested",
            "Plain scores choose how to select features on the very folds that they are scored "
            "on, so they can flatter. Nested scores cannot.",
        )


def _show_signature(space: Workspace, comparison: Comparison) -> None:
    show.text(words.signature_sentence(comparison))
    if comparison.signature:
        label = "Train the models on these features"
        _offer_to_adopt(
            space, comparison, label, "train", signature=comparison.signature, by_fewest=False
        )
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
        return
    board = show.at_once("plain leaderboard", Comparison.leaderboard, comparison)
    is_doubtful = words.is_no_better_than_guessing(comparison, board)
    if st.button(label, type="secondary" if is_doubtful else "primary"):
        space.choose(adopted=replace(space.choices.in_force, **what))
        st.switch_page(f"pages/{page}.py")

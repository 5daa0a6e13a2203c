"""The results of a comparison, and what can be done with them."""

from functools import partial

import streamlit as st

from classifier.charts import comparison as charts
from classifier.comparison.metrics import METRICS
from classifier.comparison.results import Comparison
from classifier.comparison.winner import refit
from classifier.report import comparison as words
from classifier.ui import show, widgets
from classifier.ui.panels import weighing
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


def chosen_ranking(space: Workspace) -> tuple[dict[str, float], str]:
    """The weights, and the figure to rank by."""
    return weighing.weights(space, list(METRICS), "weight"), space.notes.get("Rank by", "mlcps")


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
            weighing.sliders(list(METRICS), "weight")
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

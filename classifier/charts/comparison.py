"""Charts of a comparison. A `board` is a leaderboard: pipelines by metrics, best first."""

import pandas as pd
import plotly.graph_objects as go

from classifier.charts import theme
from classifier.charts.theme import axis, line, plain
from classifier.comparison.metrics import METRICS

TITLES = METRICS | {"mlcps": "MLcps"}
MOST_BARS = 60
MOST_FEATURES = 25


def starred(flags: pd.Series) -> list[str]:
    return [f"★ {name}" if flag else str(name) for name, flag in flags.items()]


def ranking(values: pd.Series, highlighted: pd.Series, floor: float | None = None) -> go.Figure:
    """`values` is named after its metric. The highlighted get a star. `floor` is the dummy's."""
    title = TITLES[str(values.name)]
    names = starred(highlighted[values.index])
    colours = [theme.TEAL if highlighted[name] else theme.NEUTRAL for name in values.index]
    figure = theme.bars(
        f"Ranking by {title}",
        values.set_axis(names)[:MOST_BARS],
        axis(title),
        colours[:MOST_BARS],
        ".3f",
    )
    if floor is not None:
        across = [-0.5, min(len(values), MOST_BARS) - 0.5]
        figure.add_trace(theme.reference([floor] * 2, across, "Guessing", "dash"))
        figure.update_traces(showlegend=False, selector={"type": "bar"})
    return figure


def radar(corners: pd.DataFrame) -> go.Figure:
    """A polygon for each row. MLcps is its area."""
    angles = [360 * position / corners.shape[1] for position in range(corners.shape[1])]
    traces = [
        {
            "type": "scatterpolar",
            "name": plain(name, 60),
            "r": [*radii, radii[0]],
            "theta": [*angles, 0],
        }
        | theme.series_style(number)
        for number, (name, radii) in enumerate(
            zip(corners.index, corners.to_numpy().tolist(), strict=True)
        )
    ]
    spokes = {
        "tickvals": angles,
        "ticktext": [plain(TITLES.get(name, name), 20) for name in corners.columns],
    }
    polar = {
        "angularaxis": spokes | {"direction": "clockwise", "gridcolor": theme.FAINT},
        "radialaxis": {"range": [0, max(1, corners.to_numpy().max())], "gridcolor": theme.FAINT},
        "bgcolor": "rgba(0, 0, 0, 0)",
    }
    margin = {"l": 90, "r": 90, "t": 70, "b": 60}
    return theme.figure(
        "Radar polygons", traces, {}, {}, 540, polar=polar, margin=margin, showlegend=True
    )


def metric_map(board: pd.DataFrame) -> go.Figure:
    table = board[list(METRICS)].rename(columns=TITLES)
    return theme.heat_map(
        "The seven metrics",
        table,
        height=130 + 24 * len(table),
        texttemplate="%{z:.3f}",
        showscale=False,
    )


def spread(board: pd.DataFrame, by_repeat: pd.DataFrame, by: str) -> go.Figure:
    """A mark for each repeat."""
    traces = []
    for number, (tied, name) in enumerate(
        [(True, "Tied with the best"), (False, "Clearly behind")]
    ):
        places = [place for place, flag in enumerate(board["tied"]) if flag == tied]
        x = by_repeat[board.index[places]].to_numpy().ravel()
        traces.append(
            line(
                x,
                places * len(by_repeat),
                mode="markers",
                name=name,
                opacity=0.7,
                **theme.series_style(number),
            )
        )
    return _by_pipeline(f"{TITLES[by]} in each repeat", traces, board, TITLES[by])


def nested_and_plain(board: pd.DataFrame) -> go.Figure:
    traces = [
        line(
            board[column].to_numpy(),
            list(range(len(board))),
            mode="markers",
            name=name,
            **theme.series_style(number),
        )
        for number, (column, name) in enumerate([("mlcps", "Nested"), ("plain_mlcps", "Plain")])
    ]
    return _by_pipeline("Nested against plain scores", traces, board, "MLcps")


def selection(table: pd.DataFrame) -> go.Figure:
    shown = table[:MOST_FEATURES]
    names = starred(shown["in_signature"])
    colours = [theme.TEAL if member else theme.NEUTRAL for member in shown["in_signature"]]
    x = axis("Share of folds", tickformat=".0%")
    return theme.bars(
        "How often each feature was selected",
        shown["share_of_folds"].set_axis(names),
        x,
        colours,
        ".0%",
    )


def _by_pipeline(title: str, traces: list[theme.Trace], board: pd.DataFrame, x: str) -> go.Figure:
    y = theme.named_axis(board.index, autorange="reversed", showgrid=True)
    return theme.figure(title, traces, axis(x), y, 160 + 22 * len(board), showlegend=True)

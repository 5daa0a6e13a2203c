"""Plotly figures as matplotlib draws them."""

import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from PIL import Image

from classifier.charts import theme
from classifier.charts.comparison import radar
from classifier.views.printing.picture import draw, paper_style, to_png
from classifier.views.printing.styles import NotDrawnWarning

ODD = "<b>$x^$</b> & <br> co"


def axes_of(chart):
    with paper_style():
        figure = draw([chart], 6)
        figure.savefig(io.BytesIO(), format="raw")
    return figure.axes[0]


def texts(labels):
    return [label.get_text() for label in labels]


def test_bars_keep_their_order_lengths_and_users_text():
    axes = axes_of(theme.bars("", pd.Series({ODD: 0.25, "b": -0.5}), theme.axis("x"), text=".0%"))
    assert texts(axes.get_yticklabels()) == [ODD, "b"]
    assert axes.yaxis_inverted()
    assert [bar.get_width() for bar in axes.patches] == [0.25, -0.5]
    assert texts(axes.texts) == ["25%", "−50%"]


def test_bars_stand_side_by_side_or_on_each_other():
    chart = go.Figure([go.Bar(x=[0, 1], y=[1, 2]), go.Bar(x=[0, 1], y=[3, 4])])
    assert [bar.get_x() for bar in axes_of(chart).patches] == pytest.approx([-0.4, 0.6, 0, 1])
    stacked = axes_of(chart.update_layout(barmode="stack"))
    assert [bar.get_y() for bar in stacked.patches] == [0, 0, 1, 2]


def test_a_clear_box_hides_nothing():
    chart = go.Figure().add_shape(x0=0, x1=1, y0=0, y1=1, type="rect")
    chart.update_shapes(fillcolor="rgba(0, 0, 0, 0)", opacity=1)
    assert axes_of(chart).patches[0].get_facecolor()[3] == 0


def test_a_log_axis_has_its_points_intervals_and_notes_in_place():
    reach = {"array": [6], "arrayminus": [1]}
    chart = go.Figure(go.Scatter(x=[2], y=[0], mode="markers", error_x=reach))
    chart.update_xaxes(type="log", range=[-1, 2]).add_annotation(x=1, y=0, text="ten")
    axes = axes_of(chart)
    assert (axes.get_xscale(), axes.get_xlim()) == ("log", (0.1, 100))
    assert axes.collections[0].get_segments()[0].tolist() == [[1, 0], [8, 0]]
    assert list(axes.texts[0].xy) == [10, 0]


def test_a_band_lies_between_its_two_lines():
    lines = [theme.line([0, 1], [1, 2]), theme.line([0, 1], [3, 5], fill="tonexty")]
    (band,) = axes_of(go.Figure(lines)).patches
    assert band.get_xy().tolist() == [[0, 3], [1, 5], [1, 2], [0, 1], [0, 3]]


@pytest.mark.parametrize("top", [0.012, 0.17, 1])
def test_no_tick_is_labelled_with_a_rounded_share(top):
    axes = axes_of(go.Figure(theme.line([0, 1], [0, top])).update_yaxes(tickformat=".0%"))
    shown = [float(text.removesuffix("%")) / 100 for text in texts(axes.get_yticklabels())]
    assert shown == pytest.approx(axes.get_yticks())


def test_a_radar_runs_clockwise_from_the_top():
    axes = axes_of(radar(pd.DataFrame([[0.2, 0.4, 0.6, 0.8]], ["one"], list("abcd"))))
    assert axes.lines[0].get_ydata().tolist() == [0.2, 0.4, 0.6, 0.8, 0.2]
    assert np.degrees(axes.lines[0].get_xdata()) == pytest.approx([0, 90, 180, 270, 0])
    assert (axes.get_theta_direction(), axes.get_theta_offset()) == (-1, np.pi / 2)


def test_a_heat_map_has_its_first_row_on_top():
    chart = theme.heat_map("", pd.DataFrame([[1, 2], [3, 4]]), texttemplate="%{z:.1f}")
    axes = axes_of(chart)
    assert {text.get_position(): text.get_text() for text in axes.texts}[1, 0] == "2.0"
    assert axes.yaxis_inverted()


def test_an_unknown_trace_is_not_dropped_silently():
    with pytest.warns(NotDrawnWarning, match="pie trace"):
        to_png([go.Figure(go.Pie(values=[1, 2]))], 3)


def test_threads_draw_the_same_white_picture_whatever_the_users_settings():
    import matplotlib

    chart = theme.bars("", pd.Series({ODD: 1.0}), theme.axis("x"))
    picture = to_png([chart], 3)
    settings = {"figure.facecolor": "black", "text.usetex": True}
    with matplotlib.rc_context(settings), ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: to_png([chart], 3), range(3))) == {picture}
    image = Image.open(io.BytesIO(picture))
    assert (image.width, image.getpixel((0, 0))) == (900, (255, 255, 255, 255))


def test_only_word_loads_its_libraries_and_nothing_is_written_to_disk(tmp_path):
    program = """
import sys, classifier.views.document
assert not {"matplotlib", "docx"} & set(sys.modules)
import plotly.graph_objects as go
from classifier.blocks import Figure
from classifier.views.printing.word import to_docx
assert to_docx("Title", [Figure(go.Figure(go.Scatter(x=[1], y=[1])))])
"""
    folders = dict.fromkeys(["MPLCONFIGDIR", "TMPDIR", "TEMP"], str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-c", program],
        env=os.environ | folders,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert not list(tmp_path.iterdir())

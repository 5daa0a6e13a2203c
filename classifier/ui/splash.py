"""What the first visitor sees while the models' libraries load."""

from typing import Any

import pandas  # noqa: F401 (Plotly would otherwise find it half loaded by another thread)
import plotly.graph_objects as go
import plotly.tools  # noqa: F401 (likewise)
import streamlit as st

_HIDDEN = {"visible": False}
_BLANK = go.Figure([{"type": "scatter"}], {"xaxis": _HIDDEN, "yaxis": _HIDDEN, "template": {}})
_BLANK.to_json()


def show(place: Any) -> None:
    """The blank chart has the idle browser load its chart library, which takes it a second."""
    with place.container():
        st.caption("Starting…")
        st.plotly_chart(_BLANK, height=10, config={"staticPlot": True}, alt="Blank")

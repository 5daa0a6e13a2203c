"""The floor for any Streamlit page: one slider and two small charts."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
st.title("Trivial")
rate = st.slider("Learning rate", 1, 400, 200)
x = np.linspace(0, 1, 200)
for number, column in enumerate(st.columns(2)):
    column.plotly_chart(
        go.Figure(go.Scatter(x=x, y=np.exp(-x * rate / 40) + number)), key=f"chart {number}"
    )

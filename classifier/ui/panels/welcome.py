"""The first screen: what the user will get, and the three steps to it."""

import streamlit as st

STEPS = (
    ("Load your table", "A row for each patient, and a column for the diagnosis."),
    ("See how good the models are", "They train at once, and are tested on unseen patients."),
    ("Use them and hand them over", "Classify new patients, and save what you found."),
)


def show() -> None:
    for number, (column, (title, text)) in enumerate(zip(st.columns(3), STEPS, strict=True), 1):
        column.markdown(f"**{number}. {title}**  \n{text}")

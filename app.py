"""The dashboard. Start it with `streamlit run app.py`."""

import streamlit as st

from classifier.ui import server

PAGES = {
    "": {
        "data": ("Data", "table_view"),
        "train": ("Train", "tune"),
        "evaluate": ("Evaluate", "fact_check"),
        "patient": ("Patient", "person_search"),
    },
    "Put it to use": {
        "classify": ("Classify", "group_add"),
        "report": ("Save and report", "description"),
    },
    "Go deeper": {
        "predictors": ("Predictors", "troubleshoot"),
        "compare": ("Compare", "leaderboard"),
    },
}
# Without an icon of its own, the browser would fetch one from Google.
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8">'
    '<path d="M3 0h2v3h3v2H5v3H3V5H0V3h3z" fill="#00857A"/></svg>'
)


def main() -> None:
    st.set_page_config("Cancer Classifier", ICON, layout="wide", initial_sidebar_state=230)
    groups = {
        group: [
            st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:")
            for name, (title, icon) in pages.items()
        ]
        for group, pages in PAGES.items()
    }
    server.run_page(st.navigation(groups, expanded=True))


app = st.App(main, lifespan=server.lifespan, middleware=server.guards())

"""The dashboard. Start it with `streamlit run app.py`."""

import streamlit as st

from classifier.ui import server

PAGES = {
    "data": ("Data", "table_view"),
    "train": ("Train", "tune"),
    "evaluate": ("Evaluate", "fact_check"),
    "patient": ("Patient", "person_search"),
    "classify": ("Classify", "group_add"),
    "report": ("Save and report", "description"),
    "predictors": ("Predictors", "troubleshoot"),
    "compare": ("Compare", "leaderboard"),
}
# Drawn by style, as Streamlit's own sections break the list for screen readers.
GROUPS = """<style>
[data-testid="stSidebarNavItems"] li::before {
  display: block; margin: 1.1rem 0 0.2rem 0.5rem; font-size: 0.8rem; opacity: 0.8;
}
[data-testid="stSidebarNavItems"] li:has([href$="/classify"])::before { content: "Put it to use"; }
[data-testid="stSidebarNavItems"] li:has([href$="/predictors"])::before { content: "Go deeper"; }
</style>"""
# Without an icon of its own, the browser would fetch one from Google.
ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8">'
    '<path d="M3 0h2v3h3v2H5v3H3V5H0V3h3z" fill="#00857A"/></svg>'
)


def main() -> None:
    st.set_page_config("Cancer Classifier", ICON, layout="wide", initial_sidebar_state=230)
    page = st.navigation(
        [
            st.Page(f"pages/{name}.py", title=title, icon=f":material/{icon}:")
            for name, (title, icon) in PAGES.items()
        ]
    )
    st.html(GROUPS)
    server.run_page(page)


app = st.App(main, lifespan=server.lifespan, middleware=server.guards())

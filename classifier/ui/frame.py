"""What surrounds every page: the style, the sidebar, and the last catch for errors."""

import logging
from typing import Any

import streamlit as st

from classifier.report.markup import STYLE
from classifier.ui import show
from classifier.ui.panels import saving
from classifier.ui.workspace import Workspace, workspace

_PAGE_STYLE = """
[data-testid="stMainBlockContainer"] { padding: 3.2rem 2.5rem 4rem; max-width: 84rem; }
[data-testid="stCaptionContainer"] { opacity: 0.85; }
[data-testid="stMarkdownContainer"] code { color: inherit; }
/* In the dark theme, the accent is too light to carry white text. */
button[kind="primary"]:enabled, [data-testid="stMultiSelect"] [data-tag] {
  background: #00695C; border-color: #00695C; color: white;
}
/* On a tablet, columns go under each other rather than clip what they hold. */
@media (max-width: 1200px) { [data-testid="stColumn"] { min-width: min(100%, 17rem); } }
h1 { font-size: 2rem !important; }
h2 { font-size: 1.35rem !important; }
"""


def run_page(page: Any) -> None:
    st.html(f"<style>{STYLE}{_PAGE_STYLE}</style>")
    space = workspace()
    with st.sidebar:
        _status(space)
    shown_for = space.dataset, space.opened, space.is_ready()
    try:
        with show.problems():
            page.run()
    except Exception:
        logging.getLogger("classifier").exception("A page failed.")
        st.error(
            "Something went wrong in the dashboard itself. Your data is still loaded. Undo the "
            "last change, and please report the lines in the server's window: they hold no "
            "patient data."
        )
    if shown_for != (space.dataset, space.opened, space.is_ready()):
        st.rerun()


def _status(space: Workspace) -> None:
    if space.dataset:
        show.note(f"{space.dataset.request.upload.name}: {len(space.dataset.table):,} rows")
    if space.opened:
        st.caption("A model file is open.")
    st.caption("Your data stays in this session's memory. Refreshing or closing the tab clears it.")
    if space.is_ready():
        saving.save_button(space, "Save the models", key="save from the sidebar")

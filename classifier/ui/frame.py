"""What surrounds every page: the style, the sidebar, and the last catch for errors."""

import logging
from typing import Any

import streamlit as st

from classifier.ui import browser, keeping, show, visitors
from classifier.ui.escaping import md
from classifier.ui.panels import saving
from classifier.ui.workspace import Workspace, workspace
from classifier.views.markup import STYLE

_PAGE_STYLE = """
[data-testid="stMainBlockContainer"] { padding: 3.2rem 2.5rem 4rem; max-width: 84rem; }
[data-testid="stCaptionContainer"] { opacity: 0.85; }
/* Code is only how `escaping.md` keeps some words literal. */
[data-testid="stMarkdownContainer"] code {
  color: inherit; font: inherit; background: none; padding: 0; white-space: normal;
}
/* In the dark theme, the accent is too light to carry white text. */
button[kind="primary"]:enabled, [data-testid="stMultiSelect"] [data-tag] {
  background: #00695C; border-color: #00695C; color: white;
}
/* On a tablet, columns go under each other rather than clip what they hold. */
@media (max-width: 1200px) {
  [data-testid="stColumn"] { min-width: min(100%, 17rem); }
  .st-key-title > :has([data-testid="stCaptionContainer"]) { order: 1; flex-basis: 100%; }
}
.st-key-news [data-testid="stAlert"] { margin-top: 1rem; }
.st-key-title { padding-top: 0.6rem; }  /* clear of the top bar */
.st-key-title > :first-child { margin-right: auto; }
.st-key-title h1 { padding: 0 1rem 1rem 0; }
/* Beside the title, an uploader is only its label and its button. */
.st-key-title [data-testid="stFileUploader"] { display: flex; align-items: center; gap: 0.6rem; }
.st-key-title [data-testid="stFileUploaderDropzone"] {
  padding: 0; min-height: 0; height: auto; background: none; border: none;
}
.st-key-title [data-testid="stFileUploaderDropzoneInstructions"] { display: none; }
h1 { font-size: 2rem !important; }
h2 { font-size: 1.35rem !important; }
"""


def run_page(page: Any) -> None:
    st.html(f"<style>{STYLE}{_PAGE_STYLE}</style>")
    space = workspace()
    with visitors.turn() as kept:
        if kept.is_over:
            browser.start_afresh()
            return
        kept.holds_data = _holds_data(space)
        if kept.holds_data:
            kept.news = None
        with st.sidebar:
            _status(space)
            if kept.holds_data:
                _offer_to_close(kept)
        browser.remember(kept.holds_data)
        with st.container(key="news"):  # always there, so that the page keeps its place
            if kept.news:
                (st.info if kept.news == keeping.CLOSED else st.warning)(kept.news)
        shown_for = _outline(space)
        _run_and_catch(page)
        st.session_state["redraw"] = shown_for != _outline(space)
        if st.session_state["redraw"]:
            st.rerun()


def _run_and_catch(page: Any) -> None:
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


def _holds_data(space: Workspace) -> bool:
    """Whether the user has given any file, usable or not."""
    return bool(space.source or space.incoming or space.saved or space.notes.get("metrics"))


def _outline(space: Workspace) -> tuple[Any, ...]:
    """All that the sidebar depends on."""
    return space.source, space.saved, space.is_ready(), _holds_data(space)


def _status(space: Workspace) -> None:
    if space.name:
        rows = f"{len(space.source.table):,} rows" if space.source else "models without patients"
        st.markdown(f"**{md(space.name)}**: {rows}")
    st.caption("Your patients stay in the dashboard's memory, for this browser only.")
    if space.is_ready():
        saving.save_button(space, "Save the study", key="save from the sidebar")


def _offer_to_close(kept: keeping.Kept) -> None:
    with st.popover("Close this study", icon=":material/close:"):
        st.write(
            "This erases the table, your choices and the results, as does leaving them for "
            f"{visitors.shelf.limits.idle_hours:g} hours. Files that you saved stay."
        )
        st.button("Close and erase", on_click=visitors.shelf.close, args=(kept, keeping.CLOSED))

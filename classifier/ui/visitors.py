"""The open tabs: which workspace each shows, keeping them up to date, and tidying up after them."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from classifier.ui import browser, memory
from classifier.ui.keeping import Kept, Limits, Shelf

PATIENCE = 5  # seconds, to ride out a refresh or a hiccup in the connection
_TICK = 0.25

shelf = Shelf(Limits.from_environment())


@dataclass(eq=False)
class _Tab:
    """A connection to a browser's tab.

    is_behind : it shows the workspace as it was before another tab used it, or before it closed
    is_catching_up : its next run is for that reason, and changes nothing
    """

    kept: Kept
    context: ScriptRunContext | None
    seen_at: float = field(default_factory=time.monotonic)
    is_behind: bool = False
    is_catching_up: bool = False
    knows_it_is_over: bool = False


_tabs: dict[str, _Tab] = {}  # by Streamlit's session
_arriving = threading.Lock()  # so that a workspace is not paused just as a new tab opens it


def own_workspace(make: Callable[[], Any]) -> Any:
    """The workspace of the browser whose page is running. Without a key, it is the tab's alone."""
    if "workspace" not in st.session_state:
        key, held_a_study = browser.current()
        with _arriving:
            kept = shelf.open(key, held_a_study, make) if key else Kept(make())
            tab = _Tab(kept, get_script_run_ctx())
            if tab.context:
                _tabs[tab.context.session_id] = tab
        st.session_state.update({"open tab": tab, "workspace": kept.workspace})
    return st.session_state["workspace"]


@contextmanager
def turn() -> Iterator[Kept]:
    """This tab's turn with its workspace. The browser's other tabs then catch up."""
    tab: _Tab = st.session_state["open tab"]
    was_catching_up, tab.is_catching_up = tab.is_catching_up, False
    with tab.kept.used_by(tab):
        try:
            yield tab.kept
        finally:
            for other in list(_tabs.values()):
                if other.kept is tab.kept and other is not tab and not was_catching_up:
                    other.is_behind = True


def stop_all_work() -> None:
    for kept in {*shelf, *(tab.kept for tab in list(_tabs.values()))}:
        kept.pause()


async def look_after_them() -> None:
    """Runs for as long as the server does."""
    runtime = Runtime.instance()
    while True:
        await asyncio.sleep(_TICK)
        n_freed = sum(_attend_to(runtime, session) for session in list(_tabs))
        if any(kept.needs_measuring for kept in shelf):
            await asyncio.to_thread(shelf.measure, memory.size_of)
        if n_freed + shelf.enforce_limits():
            # Later, so that stopped work has let go.
            asyncio.get_running_loop().call_later(2, memory.release)


def _attend_to(runtime: Runtime, session: str) -> bool:
    """Rerun a tab that is out of date, and forget one that is gone. Says whether it was."""
    tab = _tabs[session]
    assert tab.context
    if runtime.is_active_session(session):
        if not tab.knows_it_is_over:  # a frozen tab must not keep a closed study in memory
            tab.seen_at = time.monotonic()
            if tab.kept.is_over:
                tab.is_behind = tab.knows_it_is_over = True
        if tab.is_behind and not tab.kept.is_running:
            tab.is_behind, tab.is_catching_up = False, True
            same_page = ClientState(page_script_hash=tab.context.page_script_hash)
            runtime.handle_backmsg(session, BackMsg(rerun_script=same_page))
    if time.monotonic() - tab.seen_at < PATIENCE:
        return False
    # Streamlit forgets an expired session only by chance, and never forgets its uploads.
    runtime.close_session(session)
    runtime.uploaded_file_mgr.remove_session_files(session)
    _empty(tab.context)
    with _arriving:
        del _tabs[session]
        if all(other.kept is not tab.kept for other in _tabs.values()):
            tab.kept.pause()
    return True


def _empty(context: ScriptRunContext) -> None:
    """Streamlit's main loop holds on to the last session it served until another user comes."""
    state = context.session_state._state
    state.clear()
    state._new_widget_state.widget_metadata.clear()  # options and callbacks, which clear() leaves
    context.fragment_storage.clear()

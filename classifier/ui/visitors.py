"""Stopping the work, and freeing the memory, of users who have closed their tab."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from classifier.ui import memory
from classifier.ui.jobs import Jobs

PATIENCE = 5  # seconds, to ride out a hiccup in the connection


@dataclass
class _Visit:
    context: ScriptRunContext
    jobs: Jobs
    last_seen: float = field(default_factory=time.monotonic)


_visits: dict[str, _Visit] = {}


def own_workspace(make: Callable[[], Any]) -> Any:
    """The workspace of the user whose page is running."""
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = make()
        if context := get_script_run_ctx():
            _visits[context.session_id] = _Visit(context, st.session_state["workspace"].jobs)
    return st.session_state["workspace"]


def stop_all_work() -> None:
    for visit in list(_visits.values()):
        visit.jobs.abandon()


async def tidy_up_after_them() -> None:
    """Streamlit forgets an expired session only by chance, and never forgets its uploads."""
    runtime, kept_for = Runtime.instance(), st.get_option("server.disconnectedSessionTTL") * 2 / 3
    while True:
        await asyncio.sleep(1)
        if sum(_close_if_gone(runtime, session_id, kept_for) for session_id in list(_visits)):
            await asyncio.sleep(1)  # for the stopped work to let go
            memory.release()


def _close_if_gone(runtime: Runtime, session_id: str, kept_for: float) -> bool:
    visit = _visits[session_id]
    if runtime.is_active_session(session_id):
        visit.last_seen = time.monotonic()
    away = time.monotonic() - visit.last_seen
    if away > min(PATIENCE, kept_for):
        visit.jobs.abandon()
    if away <= kept_for:
        return False
    runtime.close_session(session_id)
    runtime.uploaded_file_mgr.remove_session_files(session_id)
    _empty(_visits.pop(session_id).context)
    return True


def _empty(context: ScriptRunContext) -> None:
    """Streamlit's main loop holds on to the last session it served until another user comes."""
    state = context.session_state._state
    state.clear()
    state._new_widget_state.widget_metadata.clear()  # options and callbacks, which clear() leaves
    context.fragment_storage.clear()

"""Stopping the work, and freeing the memory, of users who have closed their tab."""

import asyncio
import gc
import sys
import time
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.runtime import Runtime

from classifier.ui.jobs import Jobs

PATIENCE = 5  # seconds, to ride out a hiccup in the connection

_jobs_by_session: WeakValueDictionary[str, Jobs] = WeakValueDictionary()
_last_seen: dict[str, float] = {}


def register(session_id: str, jobs: Jobs) -> None:
    _jobs_by_session[session_id] = jobs
    _last_seen[session_id] = time.monotonic()


def stop_all_work() -> None:
    for jobs in list(_jobs_by_session.values()):
        jobs.abandon()


async def tidy_up_after_them() -> None:
    """Streamlit forgets an expired session only by chance, and never forgets its uploads."""
    runtime, kept_for = Runtime.instance(), st.get_option("server.disconnectedSessionTTL") * 2 / 3
    while True:
        await asyncio.sleep(1)
        now, closed = time.monotonic(), False
        for session_id, seen in list(_last_seen.items()):
            if runtime.is_active_session(session_id):
                _last_seen[session_id] = now
            elif now - seen > min(PATIENCE, kept_for):
                _abandon(session_id)
                if now - seen > kept_for:
                    runtime.close_session(session_id)
                    runtime.uploaded_file_mgr.remove_session_files(session_id)
                    closed = _last_seen.pop(session_id) > 0
        if closed:
            await asyncio.sleep(1)  # for the stopped work to let go
            _release_memory()


def _abandon(session_id: str) -> None:
    if jobs := _jobs_by_session.get(session_id):
        jobs.abandon()


def _release_memory() -> None:
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
        arrow.system_memory_pool().release_unused()  # also trims the C heap, where that is possible

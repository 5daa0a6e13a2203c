"""Showing the progress of a job that a page needs."""

import time
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from classifier.study.jobs import Job, Jobs

QUIET_SECONDS = 1.0


def result_of(job: Job, jobs: Jobs) -> Any:
    """The job's result. If that takes over a second, show progress and end this run of the page."""
    if get_script_run_ctx(suppress_warning=True) is None:  # a download is being prepared
        return job.result()
    if job.stopped:
        st.session_state["redraw"] = True
        st.info(f"Stopped: {str(job.label).lower()}. Change a setting, or start again.")
        st.button(
            "Start again", on_click=jobs.forget_stopped, args=(["comparison"],), type="primary"
        )
        st.stop()
    if not job.done.wait(max(job.started + QUIET_SECONDS - time.monotonic(), 0)):
        st.session_state["redraw"] = True
        _follow(job)
        st.stop()
    return job.result()


def progress_and_cancel(job: Job) -> None:
    """For use inside a fragment that reruns. Reruns the page once the job is over."""
    if job.done.is_set() or job.stopped:
        st.rerun()
    st.progress(min(job.share, 1.0), f"{job.label}… {time.monotonic() - job.started:.0f} s")
    st.button("Cancel", on_click=job.stop)


@st.fragment(run_every=0.3)
def _follow(job: Job) -> None:
    progress_and_cancel(job)

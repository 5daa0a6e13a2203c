"""Showing the progress of a job that a page needs."""

import time
from collections.abc import Callable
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
        _offer_to_start_again(jobs, type="primary")
        st.stop()
    if not job.done.wait(max(job.started + QUIET_SECONDS - time.monotonic(), 0)):
        st.session_state["redraw"] = True
        _follow(job)
        st.stop()
    return job.result()


def first_result(job: Job, so_far: Callable[[], Any]) -> Any:
    """What `so_far` gives once it gives anything, or None if that takes over a second."""
    while not so_far() and time.monotonic() < job.started + QUIET_SECONDS:
        if job.done.wait(0.01):
            break
    return so_far()


def meanwhile(job: Job, jobs: Jobs, remark: str, is_outdated: Callable[[], bool] = bool) -> None:
    """A line on unfinished work. The page stays usable, and is redrawn once it `is_outdated`."""
    if job.stopped:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Stopped: {str(job.label).lower()}. {remark}")
            _offer_to_start_again(jobs, key="start again meanwhile")
    elif job.error:
        job.result()  # which raises it
    else:
        _follow_meanwhile(job, remark, is_outdated, [True])


def progress_and_cancel(job: Job) -> None:
    """For use inside a fragment that reruns. Reruns the page once the job is over."""
    if job.done.is_set() or job.stopped:
        st.rerun()
    _show_progress(job, "waiting")


def _show_progress(job: Job, place: str, remark: str = "") -> None:
    seconds = time.monotonic() - job.started
    st.progress(min(job.share, 1.0), f"{job.label}… {seconds:.0f} s. {remark}".rstrip(". "))
    st.button("Cancel", on_click=job.stop, key=f"cancel {place}")


def _offer_to_start_again(jobs: Jobs, **options: Any) -> None:
    st.button("Start again", on_click=jobs.forget_stopped, args=(["comparison"],), **options)


@st.fragment(run_every=0.3)
def _follow(job: Job) -> None:
    progress_and_cancel(job)


@st.fragment(run_every=0.7)
def _follow_meanwhile(
    job: Job, remark: str, is_outdated: Callable[[], bool], first: list[bool]
) -> None:
    # A rerun while the page is first drawn would throw away what it is about to show.
    if not first and (job.done.is_set() or job.stopped or is_outdated()):
        st.rerun()
    first.clear()
    with st.container(horizontal=True, vertical_alignment="center"):
        _show_progress(job, "meanwhile", remark)

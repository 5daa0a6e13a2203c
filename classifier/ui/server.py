"""The life of the server. This imports little, so that it listens before the models have loaded."""

import asyncio
import gc
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any

import streamlit as st
from starlette.middleware import Middleware

from classifier.ui import browser, memory, visitors
from classifier.ui import guards as guarding

_importing = threading.Lock()  # two threads importing one package can see it half loaded


def guards() -> list[Middleware]:
    return [Middleware(guarding.OwnPagesOnly), Middleware(browser.WithOurScript)]


@asynccontextmanager
async def lifespan(app: Any) -> AsyncIterator[None]:
    memory.share_one_heap()
    guarding.keep_uploads_in_memory()
    guarding.keep_values_out_of_logs()
    threading.Thread(target=_warm_up, name="warm-up", daemon=True).start()
    tidying = asyncio.create_task(visitors.look_after_them())
    yield
    tidying.cancel()
    visitors.stop_all_work()


def run_page(page: Any) -> None:
    """Show a page within the dashboard's frame."""
    place = st.empty()
    if _importing.locked():
        import_module("classifier.ui.splash").show(place)
        _load("frame")
        place.empty()
    _load("frame").run_page(page)


def _warm_up() -> None:
    # Collecting among the objects that libraries and the compiler make is wasted time. Do not
    # freeze them afterwards: that would also keep the first visitor's data for good.
    gc.disable()
    try:
        with _load("second_core").compiling_the_forest():
            steps = _load("warm_up")
            steps.train_page()
    finally:
        gc.enable()
    time.sleep(1)  # compiling holds the GIL, and a page may just be drawing the models
    steps.other_pages()


def _load(module: str) -> Any:
    with _importing:
        import_module("classifier.ui.splash")  # first, as pages use it without waiting for the lock
        return import_module(f"classifier.ui.{module}")

"""Putting results on a page, with users' text kept as text."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from classifier.charts import theme
from classifier.errors import InputError
from classifier.phrases import listed
from classifier.report import export
from classifier.ui.escaping import md
from classifier.ui.workspace import TooEarly, workspace

PREVIEW_COLUMNS = 60


def text(sentence: object) -> None:
    st.markdown(md(sentence))


def sentences(items: list[str] | tuple[str, ...]) -> None:
    st.markdown("\n".join(f"- {md(item)}" for item in items))


def note(sentence: object) -> None:
    st.caption(md(sentence))


def chart(figure: go.Figure, key: str, caption: str = "") -> None:
    st.plotly_chart(figure, key=f"chart {key}", config=theme.CONFIG, alt=figure.layout.title.text)
    if caption:
        note(caption)


def chart_of(name: str, draw: Callable[..., go.Figure], *inputs: Any, caption: str = "") -> None:
    """A chart that is drawn again only when its inputs are other objects."""
    chart(at_once(name, draw, *inputs), name, caption)


def at_once(name: str, work: Callable[..., Any], *inputs: Any) -> Any:
    """Like `derived`, for work that is quick on any table."""
    return workspace().jobs.start(name, inputs, None, lambda _: work(*inputs)).result()


def derived(name: str, work: Callable[..., Any], *inputs: Any) -> Any:
    """`work(*inputs)`, computed once. The inputs must be comparable with ==."""
    return workspace().compute(name, inputs, "Working", lambda _: work(*inputs))


def grid(table: pd.DataFrame, description: str, most: int = 1000, **options: Any) -> None:
    """A table to scroll and sort, cut to what a browser handles at once."""
    shown = table.iloc[:most, :PREVIEW_COLUMNS]
    st.dataframe(shown, alt=description, hide_index=True, placeholder="", **options)
    sizes = zip(shown.shape, table.shape, ("rows", "columns"), strict=True)
    if cut := [f"{some:,} of {whole:,} {what}" for some, whole, what in sizes if some < whole]:
        note(f"Showing the first {listed(cut)}.")


def download(label: str, name: str, make: Callable[[], bytes], **options: Any) -> None:
    """A file that is made when it is asked for."""
    stem, _, extension = name.rpartition(".")
    # Streamlit tells large downloads apart by their name and a sample of their bytes.
    unique = f"{stem}-{secrets.token_hex(8)}.{extension}"
    options = {"key": f"download {name}", "icon": ":material/download:"} | options
    st.download_button(
        label, make, unique, "application/octet-stream", on_click="ignore", **options
    )


def table_downloads(what: str, table: Callable[[], pd.DataFrame]) -> None:
    stem = what.replace(" ", "-")
    with st.container(horizontal=True):
        download(f"{what.capitalize()} for Excel", f"{stem}.xlsx", lambda: export.to_xlsx(table()))
        download(f"{what.capitalize()} as CSV", f"{stem}.csv", lambda: export.to_csv(table()))


def next_step(label: str, page: str) -> None:
    if st.button(label, type="primary", icon=":material/arrow_forward:", icon_position="right"):
        st.switch_page(f"pages/{page}.py")


@contextmanager
def problems() -> Iterator[None]:
    """Show an InputError where it arises, and go on with the rest of the page."""
    try:
        yield
    except TooEarly as error:
        st.info(md(error))
        next_step("Go to the Data page", "data")
    except InputError as error:
        st.error(md(error))

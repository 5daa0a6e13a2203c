"""Putting results on a page, with users' text kept as text."""

import base64
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from classifier.blocks import Block, Bullets, Figure, Heading, OneOfMany, Paragraph, SideBySide
from classifier.charts import theme
from classifier.errors import InputError
from classifier.phrases import listed
from classifier.study.groundwork import NoPatients
from classifier.ui import widgets
from classifier.ui.escaping import md
from classifier.ui.workspace import workspace
from classifier.views import export, markup

PREVIEW_COLUMNS = 60
_TONES: dict[str, Any] = {"plain": st.markdown, "note": st.caption, "warning": st.warning}


def title(name: str) -> Any:
    """The page's title. Returns its line, which has room for a few controls."""
    line = st.container(horizontal=True, vertical_alignment="center", key="title")
    line.title(name, anchor=False, width="content")
    return line


def text(sentence: object) -> None:
    st.markdown(md(sentence))


def sentences(items: list[str] | tuple[str, ...]) -> None:
    st.markdown("\n".join(f"- {md(item)}" for item in items))


def note(sentence: object) -> None:
    st.caption(md(sentence))


def blocks(items: Iterable[Block], key: str) -> None:
    """Draw a section. `key` tells its charts from those of other sections."""
    for number, block in enumerate(items):
        match block:
            case Heading(title):
                st.header(md(title), anchor=False)
            case Paragraph(sentence, tone):
                _TONES[tone](md(sentence))
            case Bullets(points):
                sentences(list(points))
            case Figure(figure, caption):
                chart(figure, f"{key} {number}", caption)
            case SideBySide(parts):
                for at, column in enumerate(st.columns(len(parts))):
                    with column:
                        blocks([parts[at]], f"{key} {number} {at}")
            case OneOfMany(label, count, make):
                chosen = widgets.noted(st.number_input, label, 1, min_value=1, max_value=count)
                blocks([make(chosen - 1)], f"{key} {number}")
            case _:
                st.html(markup.render(block))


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


def send_file(name: str, content: bytes) -> None:
    """Have the browser save a file now.

    A download button would hand over the file of the run that drew it, and so miss a value whose
    typing the same click ends.
    """
    stem, _, extension = name.rpartition(".")
    script = f"""{{
        const text = atob("{base64.b64encode(content).decode()}");
        const bytes = Uint8Array.from(text, letter => letter.charCodeAt(0));
        const href = URL.createObjectURL(new Blob([bytes]));
        const download = "{stem}-{secrets.token_hex(8)}.{extension}";
        Object.assign(document.createElement("a"), {{href, download}}).click();
    }}"""
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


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
    except NoPatients as error:
        st.info(md(error))
        next_step("Go to the Data page", "data")
    except InputError as error:
        st.error(md(error))

"""Inputs whose values live in the workspace, so that they survive a switch of page."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from classifier.data.reading import EXTENSIONS
from classifier.study.source import Upload
from classifier.ui.workspace import workspace

_UNSET = object()


def bound(
    widget: Callable[..., Any],
    label: str,
    value: Any,
    store: Callable[[Any], None],
    /,
    **options: Any,
) -> Any:
    """Show `value` in a widget, and hand what the user changes it to to `store`."""
    key = options.pop("key", label)
    if "format_func" in options:  # the browser answers with a label, which must not be an old one
        key = f"{key} {hash(tuple(map(options['format_func'], options['options'])))}"
    shown = st.session_state.get(key, _UNSET)
    # After a run that was cut short, the browser lacks values that the server takes for sent.
    if shown is _UNSET or shown != value or st.session_state.get("redraw"):
        st.session_state[key] = value
    return widget(label, key=key, on_change=lambda: store(st.session_state[key]), **options)


def field(widget: Callable[..., Any], label: str, part: str, name: str, /, **options: Any) -> Any:
    """A widget for one field of the chosen columns, plan or settings."""
    space = workspace()
    value = getattr(getattr(space.choices, part), name)

    def store(chosen: Any) -> None:
        space.change(part, **{name: tuple(chosen) if isinstance(chosen, list) else chosen})

    return bound(
        widget,
        label,
        list(value) if isinstance(value, tuple) else value,
        store,
        key=name,
        **options,
    )


def choice(widget: Callable[..., Any], label: str, name: str, /, **options: Any) -> Any:
    """A widget for one of the study's choices."""
    space = workspace()
    value = getattr(space.choices, name)
    return bound(widget, label, value, lambda new: space.choose(**{name: new}), key=name, **options)


def noted(widget: Callable[..., Any], label: str, default: Any, /, **options: Any) -> Any:
    """A widget for what a page shows, which falls back to `default` when it no longer applies."""
    notes, key = workspace().notes, options.setdefault("key", label)
    value = notes.get(key, default)
    if "options" in options and not options.get("accept_new_options"):
        allowed = set(options["options"])
        value = (
            value if allowed.issuperset(value if isinstance(value, list) else [value]) else default
        )
    if "max_value" in options and value is not None:
        value = min(value, options["max_value"])
    return bound(widget, label, value, lambda chosen: notes.update({key: chosen}), **options)


def tabs(key: str, titles: Sequence[str], default: str | None = None) -> tuple[str, Any]:
    """The title and the container of the open tab. The others are not computed."""
    notes = workspace().notes
    wanted = notes.get(key) if notes.get(key) in titles else default or titles[0]
    if st.session_state.get(key) != wanted:
        st.session_state[key] = wanted
    containers = st.tabs(
        titles, key=key, on_change=lambda: notes.update({key: st.session_state[key]})
    )
    return str(wanted), containers[titles.index(wanted)]


def folded(title: str, key: str | None = None) -> Any:
    """An expander if it is open, otherwise None, so that its content can be skipped."""
    box = noted(st.expander, title, False, key=f"unfolded {key or title}")
    return box if box.open else None


def uploader(
    label: str, store: Callable[[Upload], None], types: list[str] = EXTENSIONS, **options: Any
) -> None:
    """Hands over the file's bytes, then empties itself: the page says what is loaded."""
    counter = f"uploads to {label}"
    key = f"{label} {st.session_state.get(counter, 0)}"

    def take() -> None:
        if file := st.session_state[key]:
            store(Upload(file.name, file.getvalue()))
            st.session_state[counter] = st.session_state.get(counter, 0) + 1
            if context := get_script_run_ctx():
                manager: Any = Runtime.instance().uploaded_file_mgr
                manager.remove_file(context.session_id, file.file_id)

    st.file_uploader(label, types, key=key, on_change=take, **options)

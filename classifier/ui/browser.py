"""Recognising a browser, by a random key in its local storage. `browser.js` is the other half.

A cookie would not do: browsers hand it to every other program on localhost, whatever its port.
"""

import re
from pathlib import Path
from typing import NamedTuple

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SCRIPT = b"<script>%s</script>" % Path(__file__).with_suffix(".js").read_bytes()


class Browser(NamedTuple):
    """What a browser says of itself: its key, and whether it had a study when it was last here."""

    key: str | None
    held_a_study: bool


class WithOurScript:
    """Middleware that puts `browser.js` at the head of the dashboard's page."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not _asks_for_the_page(scope):
            return await self._app(scope, receive, send)
        MutableHeaders(scope=scope)["accept-encoding"] = "identity"

        async def send_with_script(message: Message) -> None:
            if message["type"] == "http.response.start":
                del MutableHeaders(scope=message)["content-length"]
            elif "body" in message:
                message["body"] = message["body"].replace(b"</head>", _SCRIPT + b"</head>", 1)
            await send(message)

        return await self._app(scope, receive, send_with_script)


def current() -> Browser:
    """The browser whose page is running."""
    said = st.context.headers.get("sec-websocket-protocol", "")
    key = re.search(r"\bkey\.([0-9a-f]{64})\b", said)
    return Browser(key[1] if key else None, "held-a-study" in said)


def remember(holds_a_study: bool) -> None:
    """Have the browser note this, since a server that was restarted cannot know it."""
    _run(f"rememberStudy({str(holds_a_study).lower()})")


def start_afresh() -> None:
    """Load the first page anew, so that the browser lets go of all that it was sent."""
    _run("location.replace('.')")


def _run(script: str) -> None:
    st.sidebar.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def _asks_for_the_page(scope: Scope) -> bool:
    """Downloads are also asked for as pages, and must stay as they are."""
    return "text/html" in Headers(scope=scope).get("accept", "") and "/media/" not in scope["path"]

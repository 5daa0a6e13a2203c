"""What keeps other websites, the disk and the log away from patient data."""

import logging
import traceback
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

CONTENT_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval' blob:; "
    "style-src 'self' 'unsafe-inline'; form-action 'self'; frame-ancestors 'self'; base-uri 'self'"
)


class OwnPagesOnly:
    """Answer only under an allowed host name, and only to the dashboard's own pages."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = TrustedHostMiddleware(
            app, st.get_option("server.allowedHosts"), www_redirect=False
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if _is_foreign(Headers(scope=scope)):  # Streamlit would ask an outside service about it
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await PlainTextResponse("Foreign origin", 403)(scope, receive, send)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = CONTENT_POLICY
                headers["Referrer-Policy"] = "same-origin"
                if "/static/" not in scope["path"]:
                    headers["Cache-Control"] = (
                        "no-store"  # or downloads stay in the browser's cache
                    )
            await send(message)

        return await self._app(scope, receive, send_guarded)


def keep_uploads_in_memory() -> None:
    """Starlette would spill anything over 1 MB into a temporary file."""
    MultiPartParser.spool_max_size = (st.get_option("server.maxUploadSize") + 1) * 2**20


def keep_values_out_of_logs() -> None:
    """Log where an exception arose, but not its message, which may quote a cell."""
    make_record = logging.getLogRecordFactory()

    def make_discreet_record(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        if record.exc_info and (error := record.exc_info[1]):
            places = "".join(traceback.format_tb(error.__traceback__))
            record.msg = f"Traceback (most recent call last):\n{places}{type(error).__name__}"
            record.args = record.exc_info = None
        return record

    logging.setLogRecordFactory(make_discreet_record)


def _is_foreign(headers: Headers) -> bool:
    try:
        return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
    except ValueError:
        return True

"""Stands before every page, API call and socket, and turns away what another site's page could send."""

import os
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pipeline_studio.web.reflex_config import development_origins

HOSTS_VARIABLE = "PIPELINE_STUDIO_ALLOWED_HOSTS"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {"X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._hosts = {*LOOPBACK, *os.environ.get(HOSTS_VARIABLE, "").lower().replace(",", " ").split()}
        self._origins = development_origins()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(Headers(scope=scope))
        if not refusal:
            await self._app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await PlainTextResponse(refusal, 403)(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            is_known = "@" not in host and urlsplit(f"//{host}").hostname in self._hosts
        except ValueError:
            is_known = False
        if not is_known:
            return f"This server does not answer to that host name. To allow it, add it to {HOSTS_VARIABLE}."
        if origin is not None and origin not in (f"http://{host}", *self._origins):
            return "Requests from other sites are refused."
        return None

"""Stands before every page, API call and socket. It turns away strangers, and what another site's page could send."""

import asyncio
import logging
from urllib.parse import urlencode

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pipeline_studio.services.admin import access
from pipeline_studio.web import public
from pipeline_studio.web.server import addresses
from pipeline_studio.web.server.credentials import ASK_HEADER, bearer_token, session_of

_HEADERS = {"X-Frame-Options": "DENY", "X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"}
_LOGIN_ROUTES = {(method, path) for method in ("GET", "POST") for path in ("/login", "/set-up")}
_SECONDS_BETWEEN_CHECKS = 1
_POLICY_VIOLATION = 1008

log = logging.getLogger(__name__)


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app, self._hosts, self._public = app, addresses.allowed_hosts(), addresses.public_origin()
        self._origins = {self._public, *addresses.development_origins()} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", _caching(scope["path"], message["status"]))
                log.debug("%s %s: %s", scope["method"], scope["path"], message["status"])
            await send(message)

        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        refusal = await self._refusal(request)
        if scope["type"] == "http":
            await (refusal or self._app)(scope, receive, send_with_headers)
        elif refusal:
            await send({"type": "websocket.close"})
        else:
            socket = _SessionSocket(session_of(request), receive, send)
            await self._app(scope, socket.receive, socket.send)

    async def _refusal(self, request: HTTPConnection) -> Response | None:
        method, path = request.scope.get("method"), request.scope["path"]
        if method in ("GET", "HEAD") and path == "/health":  # a probe may use any of the machine's addresses
            return None
        is_public = method in ("GET", "HEAD") and path.startswith(f"{public.PREFIX}/")
        if reason := self._why_foreign(request.headers, allows_any_origin=is_public):
            return JSONResponse({"error": reason}, 403)
        if is_public or (method, path) in _LOGIN_ROUTES or (method == "POST" and path.startswith("/api/webhooks/")):
            return None
        takes_tokens = method is not None and (path == "/metrics" or path.startswith("/api/v1/"))
        if takes_tokens and bearer_token(request):
            if await _is_valid("token", bearer_token(request)):
                return None
        elif await _is_valid("session", session_of(request)):
            return None
        if method == "GET" and "text/html" in request.headers.get("accept", ""):
            wanted = f"{path}?{request.scope['query_string'].decode('latin-1')}".rstrip("?")
            return RedirectResponse(f"/login?{urlencode({'next': wanted})}", 303)
        if takes_tokens and ASK_HEADER not in request.headers:  # which the dashboard always sends
            advice = "Send a token from the Access page in the header “Authorization: Bearer TOKEN”"
            return JSONResponse({"error": advice}, 401, {"WWW-Authenticate": "Bearer"})
        return JSONResponse({"error": "Your session has ended. Log in again"}, 401)

    def _why_foreign(self, headers: Headers, allows_any_origin: bool) -> str | None:
        direct, origin = f"http://{headers.get('host', '')}", headers.get("origin")
        host = addresses.host_name(direct)
        if host not in self._hosts:
            return f"This server does not answer to that host name. To allow it, add it to {addresses.HOSTS_VARIABLE}"
        is_direct = origin == direct and host != addresses.host_name(self._public)
        if origin is not None and not allows_any_origin and not is_direct and origin not in self._origins:
            return f"Requests from other sites are refused. Behind a proxy, set {addresses.PUBLIC_URL_VARIABLE}"
        return None


def _caching(path: str, status: int) -> str:
    """A built file's name changes with its content. A page that a browser kept would outlast an upgrade or a logout."""
    is_built_file = path.startswith("/assets/") and status in (200, 304)
    return "private, max-age=31536000, immutable" if is_built_file else "private, no-cache"


async def _is_valid(kind: access.Kind, secret: str) -> bool:
    return bool(secret) and await asyncio.to_thread(access.is_valid, kind, secret)


class _SessionSocket:
    """A socket that closes when its session ends, which another process may bring about."""

    def __init__(self, session: str, receive: Receive, send: Send) -> None:
        self._session, self._receive, self._send = session, receive, send
        self._is_closed = False

    async def receive(self) -> Message:
        arrival = asyncio.ensure_future(self._receive())
        try:
            while not self._is_closed:
                has_arrived, _ = await asyncio.wait([arrival], timeout=_SECONDS_BETWEEN_CHECKS)
                if has_arrived and arrival.result()["type"] != "websocket.receive":
                    return arrival.result()
                if not await _is_valid("session", self._session):
                    await self.send({"type": "websocket.close", "code": _POLICY_VIOLATION})
                elif has_arrived:
                    return arrival.result()
        finally:
            arrival.cancel()
        return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}

    async def send(self, message: Message) -> None:
        if not self._is_closed:
            self._is_closed = message["type"] == "websocket.close"
            await self._send(message)

"""The read-only routes of public indexes. They take no login, and pages of any site may read them."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from email.utils import formatdate, mktime_tz, parsedate_tz

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pipeline_studio.common.errors import NotFound, StopSync, TryAgain, UserError
from pipeline_studio.services.public import access, replies

PREFIX = "/public"
_MAX_WAITING = 200
_MAX_DOWNLOADS, _MAX_DOWNLOADS_PER_VISITOR = 50, 4
_MAX_STALLED_SECONDS = 60
_BUSY = "The server is busy. Try again shortly"
_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "*",
    "Access-Control-Expose-Headers": "ETag, Retry-After",
    "Cache-Control": "no-cache",  # a cache must ask first, so that a hidden job is gone at once
    "Content-Security-Policy": "default-src 'none'",
}

# With threads of their own, and few, visitors cannot hold up the dashboard, nor downloads the searches.
_requests, _downloads = ThreadPoolExecutor(1, "public"), ThreadPoolExecutor(1, "public-download")
_open_indexes = access.OpenIndexes()  # those of the requests' thread, until no request waits


def make_public(origin: str) -> Starlette:
    """`origin` is the server's public one, if it is set."""
    public = Starlette()
    public.state.origin, public.state.waiting, public.state.downloaders = origin, 0, []
    public.add_route("/{path:path}", _serve, methods=["GET"])
    return public


def with_preflights(app: ASGIApp) -> ASGIApp:
    """It must wrap the whole app: Reflex's outermost layer refuses every preflight from another site."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        is_preflight = scope.get("method") == "OPTIONS" and scope["path"].startswith(f"{PREFIX}/")
        await (Response(status_code=204, headers=_HEADERS) if is_preflight else app)(scope, receive, send)

    return answer


async def _serve(request: Request) -> Response:
    state, asked = request.app.state, _request_of(request)
    if state.waiting >= _MAX_WAITING:
        return _refusal(503, _BUSY, retry_after=1)
    state.waiting += 1
    try:
        reply = await asyncio.wrap_future(_requests.submit(replies.answer, asked, _open_indexes))
    except access.RateLimited as error:
        return _refusal(429, str(error), retry_after=error.seconds)
    except UserError as error:
        return _refusal(404 if isinstance(error, NotFound) else 400, str(error))
    except StopSync, TryAgain:  # their messages are for the owner, who gets them from the next sync
        return _refusal(503, "The index cannot be read now. Try again shortly", retry_after=60)
    finally:
        state.waiting -= 1
        if not state.waiting:
            _requests.submit(_open_indexes.close)
    headers = _HEADERS | {"ETag": reply.etag, "Last-Modified": formatdate(reply.modified_at, usegmt=True)}
    if reply.body is None:
        return Response(status_code=304, headers=headers)
    headers["Content-Type"] = f"{reply.media_type}; charset=utf-8"
    if isinstance(reply.body, bytes):
        return Response(reply.body, headers=headers)
    return _Download(iter(()) if request.method == "HEAD" else reply.body, headers, asked.visitor, state.downloaders)


class _Download(StreamingResponse):
    """One that cannot be finished is cut off with no last chunk, so that no client takes it for the whole file."""

    def __init__(self, body: Iterator[bytes], headers: dict[str, str], visitor: str, downloaders: list[str]) -> None:
        super().__init__(_chunks(body), headers=headers)
        self._visitor, self._downloaders = visitor, downloaders

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_in_time(message: Message) -> None:
            async with asyncio.timeout(_MAX_STALLED_SECONDS):
                await send(message)

        if refusal := self._refusal():
            await refusal(scope, receive, send)
            return
        self._downloaders.append(self._visitor)
        try:
            with suppress(NotFound, StopSync, TryAgain, TimeoutError):
                await super().__call__(scope, receive, send_in_time)
        finally:
            self._downloaders.remove(self._visitor)

    def _refusal(self) -> Response | None:
        if self._downloaders.count(self._visitor) >= _MAX_DOWNLOADS_PER_VISITOR:
            return _refusal(429, f"At most {_MAX_DOWNLOADS_PER_VISITOR} downloads can run at once", retry_after=10)
        return _refusal(503, _BUSY, retry_after=10) if len(self._downloaders) >= _MAX_DOWNLOADS else None


def _request_of(request: Request) -> replies.Request:
    index, _, file = request.path_params["path"].partition("/")
    parameters: dict[str, list[str]] = {}
    for name, value in request.query_params.multi_items():
        parameters.setdefault(name, []).append(value)
    origin = request.app.state.origin or f"{request.scope['scheme']}://{request.headers.get('host', '')}"
    url = f"{origin}{PREFIX}/{index}/{file}?{request.scope['query_string'].decode('latin-1')}".rstrip("?")
    since = parsedate_tz(request.headers.get("if-modified-since", ""))
    return replies.Request(
        index,
        file,
        parameters,
        url,
        visitor=access.visitor_at(request.client.host if request.client else ""),
        known_etags=request.headers.get("if-none-match", ""),
        known_since=mktime_tz(since) if since and 1970 < since[0] < 10_000 else 0,
    )


async def _chunks(body: Iterator[bytes]) -> AsyncIterator[bytes]:
    while (chunk := await asyncio.wrap_future(_downloads.submit(lambda: next(body, None)))) is not None:
        yield chunk


def _refusal(status: int, message: str, retry_after: int = 0) -> Response:
    return JSONResponse(
        {"error": message}, status, _HEADERS | ({"Retry-After": str(retry_after)} if retry_after else {})
    )

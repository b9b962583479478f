"""The read-only routes of public indexes. They take no login, and pages of any site may read them."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate, mktime_tz, parsedate_tz

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from pipeline_studio.common.errors import NotFound, StopSync, TryAgain, UserError
from pipeline_studio.services.public import access, replies

PREFIX = "/public"
METHODS = ("GET", "HEAD", "OPTIONS")
_MAX_WAITING = 200
_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "*",
    "Access-Control-Expose-Headers": "ETag, Retry-After",
    "Cache-Control": "no-cache",  # a cache must ask first, so that a hidden job is gone at once
    "Content-Security-Policy": "default-src 'none'",
}

# With threads of their own, and few, visitors cannot hold up the dashboard, nor downloads the searches.
_requests, _downloads = ThreadPoolExecutor(1, "public"), ThreadPoolExecutor(1, "public-download")


def make_public(origin: str) -> FastAPI:
    """`origin` is the server's public one, if it is set."""
    public = FastAPI(openapi_url=None, redirect_slashes=False)
    public.state.origin, public.state.waiting = origin, 0
    public.add_route("/{path:path}", _serve, methods=list(METHODS))
    return public


async def _serve(request: Request) -> Response:
    if request.method == "OPTIONS":
        return Response(status_code=204, headers=_HEADERS)
    state = request.app.state
    if state.waiting >= _MAX_WAITING:
        return _refusal(503, "The server is busy. Try again shortly", retry_after=1)
    state.waiting += 1
    try:
        reply = await asyncio.wrap_future(_requests.submit(replies.answer, _request_of(request)))
    except access.RateLimited as error:
        return _refusal(429, str(error), retry_after=error.seconds)
    except UserError as error:
        return _refusal(404 if isinstance(error, NotFound) else 400, str(error))
    except StopSync, TryAgain:  # their messages are for the owner, who gets them from the next sync
        return _refusal(503, "The index cannot be read now. Try again shortly", retry_after=60)
    finally:
        state.waiting -= 1
    headers = _HEADERS | {"ETag": reply.etag, "Last-Modified": formatdate(reply.modified_at, usegmt=True)}
    if reply.body is None:
        return Response(status_code=304, headers=headers)
    headers["Content-Type"] = f"{reply.media_type}; charset=utf-8"
    if isinstance(reply.body, bytes):
        return Response(reply.body, headers=headers)
    return StreamingResponse(_chunks(iter(()) if request.method == "HEAD" else reply.body), headers=headers)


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
        visitor=request.client.host if request.client else "",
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

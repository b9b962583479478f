"""What the API's routes share: ids, paging, consent, and how a body is read."""

import asyncio
import warnings
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import Field
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.exceptions import HTTPException

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.settings import Settings
from pipeline_studio.services.consent import UNASKED, Consent
from pipeline_studio.services.types import parse_json
from pipeline_studio.services.views import View
from pipeline_studio.web.api.bodies import TooLarge, body_within
from pipeline_studio.web.server.credentials import ASK_HEADER, bearer_token

MAX_ID = 2**31 - 1
_MAX_BODY_BYTES = 20_000_000

Id = Annotated[int, Path(ge=1, le=MAX_ID)]
NameFilter = Annotated[str | None, Query(description="Only the one with this name")]


# FastAPI silences this warning about its own wrappers, but only for models that are not built on first use.
warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)


class Body(Settings):
    """A request's JSON."""


class Message(View):
    message: str


class Page[Item](View):
    items: list[Item]
    next_offset: int | None = Field(description="The `offset` of the next page; null on the last")


@dataclass
class Window:
    limit: Annotated[int, Query(ge=1, le=500)] = 100
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0

    def read(self, fetch: Callable[[int, int], Sequence[Any]]) -> dict[str, Any]:
        """`fetch` takes a limit and an offset."""
        items = fetch(self.limit + 1, self.offset)
        has_more = len(items) > self.limit
        return {"items": items[: self.limit], "next_offset": self.offset + self.limit if has_more else None}

    def cut(self, items: Sequence[Any]) -> dict[str, Any]:
        return self.read(lambda limit, offset: items[offset : offset + limit])


Paging = Annotated[Window, Depends()]


async def _consent(request: Request) -> Consent:
    if ASK_HEADER not in request.headers:
        return UNASKED
    loop = asyncio.get_running_loop()
    answers = dict(parse_qsl(request.headers[ASK_HEADER]))
    return Consent(answers, lambda: asyncio.run_coroutine_threadsafe(request.is_disconnected(), loop).result())


Asking = Annotated[Consent, Depends(_consent)]


async def require_session(request: Request) -> None:
    """The gate has let the request in, by its token if it has one."""
    if bearer_token(request):
        raise HTTPException(401, "Only the dashboard can use this route")


def file_of(media_type: str) -> dict[str, Any]:
    """Describes a request or reply whose body is a file."""
    kind = {"type": "object"} if media_type.endswith("yaml") else {"type": "string", "format": "binary"}
    return {"content": {media_type: {"schema": kind}}}


class _StrictRequest(Request):
    """Reads a body as a webhook's is read: bounded, and with NaN and halves of characters replaced."""

    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            try:
                self._body = await body_within(self, _MAX_BODY_BYTES)
            except TooLarge as error:
                raise HTTPException(413, str(error)) from None  # FastAPI hides any other kind of error here
        return self._body

    async def json(self) -> Any:
        try:
            return parse_json(await self.body())
        except UserError as error:
            raise HTTPException(400, f"The body: {error}") from None


class _StrictRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Any]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def handle_strictly(request: Request) -> Response:
            return await handle(_StrictRequest(request.scope, request.receive))

        return handle_strictly


def new_router(tag: str = "Dashboard") -> APIRouter:
    return APIRouter(tags=[tag], route_class=_StrictRoute)

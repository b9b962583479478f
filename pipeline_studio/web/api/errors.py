"""Every error leaves as {"error": "..."}."""

from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from pipeline_studio.common.errors import AlreadySyncing, NotFound, UserError
from pipeline_studio.common.settings import describe
from pipeline_studio.services.pipelines.drafts import StaleDraft
from pipeline_studio.web.api.bodies import TooLarge
from pipeline_studio.web.server.throttle import Throttled

_STATUSES = {NotFound: 404, StaleDraft: 409, AlreadySyncing: 409, TooLarge: 413, Throttled: 429}


def status_of(error: UserError) -> int:
    return _STATUSES.get(type(error), 400)


async def _refuse(request: Request, error: UserError) -> JSONResponse:
    return JSONResponse({"error": str(error)}, status_of(error))


async def _refuse_malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    faults = (describe(each["loc"][1:], each["msg"].removeprefix("Value error, ")) for each in error.errors())
    return JSONResponse({"error": "; ".join(faults)}, 400)


async def _refuse_route(request: Request, error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


async def _apologise(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"error": "Something went wrong. The server's log has the details"}, 500)


HANDLERS: dict[Any, Any] = {
    UserError: _refuse,
    RequestValidationError: _refuse_malformed,
    HTTPException: _refuse_route,
    Exception: _apologise,
}

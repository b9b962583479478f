"""Every error leaves as {"error": "..."}."""

from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from pipeline_studio.common.errors import Conflict, NotFound, UserError
from pipeline_studio.common.settings import describe, labelled, message_of
from pipeline_studio.services.consent import Cancelled, NeedsAnswer, Question
from pipeline_studio.web.api.bodies import TooLarge
from pipeline_studio.web.server.credentials import ASK_HEADER
from pipeline_studio.web.server.throttle import Throttled

_STATUSES = {NotFound: 404, Conflict: 409, TooLarge: 413, NeedsAnswer: 428, Throttled: 429}


class Error(BaseModel):
    error: str
    question: Question | None = Field(None, description="Only the dashboard is asked one")


def status_of(error: UserError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)


async def _user_error(request: Request, error: UserError) -> JSONResponse:
    question = {"question": error.question.model_dump()} if isinstance(error, NeedsAnswer) else {}
    return JSONResponse({"error": str(error)} | question, status_of(error))


async def _malformed_request(request: Request, error: RequestValidationError) -> JSONResponse:
    body = request.scope["route"].body_field if ASK_HEADER in request.headers else None
    model = body.field_info.annotation if body else None
    is_form = isinstance(model, type) and issubclass(model, BaseModel)
    faults = (
        describe(labelled(model, each["loc"][1:]) if model and is_form else each["loc"][1:], message_of(each))
        for each in error.errors()
    )
    return JSONResponse({"error": "\n".join(faults)}, 400)


async def _cancelled(request: Request, error: Cancelled) -> JSONResponse:
    return JSONResponse({"error": "The request was cancelled"}, 400)


async def _http_error(request: Request, error: HTTPException) -> JSONResponse:
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


async def _unexpected_error(request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"error": "Something went wrong. The server's log has the details"}, 500)


HANDLERS: dict[Any, Any] = {
    UserError: _user_error,
    Cancelled: _cancelled,
    RequestValidationError: _malformed_request,
    HTTPException: _http_error,
    Exception: _unexpected_error,
}

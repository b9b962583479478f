"""The HTTP routes that the pages use beside Reflex's socket: the editor, files, source previews and webhooks."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from pipeline_studio.engine.settings import describe
from pipeline_studio.errors import UserError
from pipeline_studio.operations.pipelines import StaleDraft
from pipeline_studio.store.catalog import NotFound
from pipeline_studio.web.api import editor, files, sources


def make_api() -> FastAPI:
    api = FastAPI(openapi_url=None, exception_handlers={UserError: _refuse, RequestValidationError: _refuse_malformed})
    api.include_router(editor.router, prefix="/api")
    api.include_router(files.router, prefix="/api")
    api.include_router(sources.router, prefix="/api")
    return api


async def _refuse(request: Request, error: UserError) -> JSONResponse:
    status = 404 if isinstance(error, NotFound) else 409 if isinstance(error, StaleDraft) else 400
    return JSONResponse({"error": str(error)}, status)


async def _refuse_malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    return JSONResponse({"error": "; ".join(describe(each["loc"][1:], each["msg"]) for each in error.errors())}, 400)

"""The HTTP routes beside Reflex's socket: the public API, monitoring, login, and those that only the pages use."""

from fastapi import FastAPI

from pipeline_studio.web.api import editor, files, sources
from pipeline_studio.web.api.errors import HANDLERS
from pipeline_studio.web.api.v1 import make_v1
from pipeline_studio.web.server import login, monitoring
from pipeline_studio.web.server.throttle import Throttle


def make_api() -> FastAPI:
    api = FastAPI(openapi_url=None, exception_handlers=HANDLERS)
    api.state.throttle = Throttle()
    for part in (login, monitoring):
        api.include_router(part.router)
    for part in (editor, files, sources):
        api.include_router(part.router, prefix="/api")
    api.mount("/api/v1", make_v1())
    return api

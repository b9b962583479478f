"""The HTTP API, with a router for each resource. Programs and the dashboard use the same routes."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from pipeline_studio.web.api import admin, editor, feeds, indexes, jobs, pipelines, runs, sources, trials
from pipeline_studio.web.api.common import require_session
from pipeline_studio.web.api.errors import HANDLERS, Error

_PUBLIC = (pipelines.router, sources.router, feeds.router, indexes.router, runs.router, jobs.router)
_DASHBOARD_ONLY = (
    admin.dashboard,
    editor.dashboard,
    trials.dashboard,
    sources.dashboard,
    feeds.dashboard,
    jobs.dashboard,
)


def make_api(documents_every_route: bool = False) -> FastAPI:
    """The routes that only the dashboard uses are left out of the reference, and take no token."""
    token = HTTPBearer(auto_error=False, description="A token from the Access page")  # the gate checks it
    api = FastAPIOffline(
        title="Pipeline Studio",
        version=version("pipeline-studio"),
        description="A reply never holds a secret. Send back the dots that stand for one to keep it.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        dependencies=[Depends(token)],
        responses={"4XX": {"model": Error, "description": "Refused, with the reason"}},
        exception_handlers=HANDLERS,
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
    )
    for router in _PUBLIC:
        api.include_router(router)
    for router in _DASHBOARD_ONLY:
        api.include_router(router, dependencies=[Depends(require_session)], include_in_schema=documents_every_route)
    return api

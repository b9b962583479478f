"""The public API. It is an app of its own, so the pages' routes stay out of its OpenAPI document."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from pipeline_studio.web.api.errors import HANDLERS
from pipeline_studio.web.api.v1 import feeds, jobs, pipelines, runs, sources
from pipeline_studio.web.api.v1.common import Error


def make_v1() -> FastAPI:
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
    for part in (pipelines, sources, feeds, runs, jobs):
        api.include_router(part.router)
    return api

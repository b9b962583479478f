"""Every HTTP route beside Reflex's own."""

from asyncio import to_thread

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from pipeline_studio.services.sources import webhooks
from pipeline_studio.web import public
from pipeline_studio.web.api import make_api
from pipeline_studio.web.api.bodies import body_within
from pipeline_studio.web.api.errors import HANDLERS
from pipeline_studio.web.server import login, monitoring
from pipeline_studio.web.server.addresses import public_origin
from pipeline_studio.web.server.credentials import bearer_token
from pipeline_studio.web.server.throttle import Throttle


def make_routes() -> FastAPI:
    routes, api = FastAPI(openapi_url=None, exception_handlers=HANDLERS), make_api()
    routes.state.throttle = api.state.throttle = Throttle()
    for part in (login, monitoring):
        routes.include_router(part.router)
    routes.add_api_route("/api/webhooks/{name:path}", post_to_webhook, methods=["POST"])
    routes.mount("/api/v1", api)
    routes.mount(public.PREFIX, public.make_public(public_origin()))
    return routes


async def post_to_webhook(name: str, request: Request) -> JSONResponse:
    try:
        source_id, source = await to_thread(webhooks.admit, name, bearer_token(request))
    except webhooks.NotAdmitted as error:
        return JSONResponse({"error": str(error)}, 401, {"WWW-Authenticate": "Bearer"})
    body = await body_within(request, webhooks.MAX_BODY_BYTES)
    return JSONResponse(await to_thread(webhooks.receive, source_id, source, body))

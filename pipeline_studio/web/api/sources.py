"""The source form's preview, and the address that webhook sources are posted to."""

from asyncio import to_thread
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from pipeline_studio.services.sources import webhooks
from pipeline_studio.services.sources.source_preview import Preview, preview_source
from pipeline_studio.sources.webhook import MAX_BODY_BYTES
from pipeline_studio.web.api.bodies import body_within
from pipeline_studio.web.server.credentials import bearer_token

router = APIRouter()


class Trial(BaseModel):
    source_id: int
    source: dict[str, Any]


@router.post("/sources/preview")
def preview(trial: Trial) -> Preview:
    return preview_source(trial.source_id or None, {"source": trial.source})


@router.post("/webhooks/{name:path}")
async def post_to_webhook(name: str, request: Request) -> JSONResponse:
    try:
        source_id, source = await to_thread(webhooks.admit, name, bearer_token(request))
    except webhooks.NotAdmitted as error:
        return JSONResponse({"error": str(error)}, 401, {"WWW-Authenticate": "Bearer"})
    body = await body_within(request, MAX_BODY_BYTES)
    return JSONResponse(await to_thread(webhooks.receive, source_id, source, body))

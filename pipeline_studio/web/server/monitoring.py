"""What a load balancer and Prometheus ask."""

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from pipeline_studio.services.admin.metrics import StoredMetrics
from pipeline_studio.services.admin.server import can_read_database

router = APIRouter()


@router.api_route("/health", methods=["GET", "HEAD"])
def health() -> Response:
    if not can_read_database():
        return JSONResponse({"status": "the database cannot be read"}, 503)
    return JSONResponse({"status": "ok"})


@router.get("/metrics")
def metrics() -> Response:
    return Response(generate_latest(StoredMetrics()), media_type=CONTENT_TYPE_PLAIN_0_0_4)

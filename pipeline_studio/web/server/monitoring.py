"""What a load balancer and Prometheus ask."""

import logging

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from sqlalchemy.exc import SQLAlchemyError

from pipeline_studio.services.admin.metrics import StoredMetrics, read_database

router = APIRouter()
log = logging.getLogger(__name__)


@router.api_route("/health", methods=["GET", "HEAD"])
def health() -> Response:
    try:
        read_database()
    except SQLAlchemyError as error:
        log.error("The database cannot be read: %s", getattr(error, "orig", error))
        return JSONResponse({"status": "the database cannot be read"}, 503)
    return JSONResponse({"status": "ok"})


@router.get("/metrics")
def metrics() -> Response:
    return Response(generate_latest(StoredMetrics()), media_type=CONTENT_TYPE_PLAIN_0_0_4)

import asyncio
from datetime import datetime
from functools import partial
from typing import Any

from fastapi import Request, Response
from pydantic import Field, JsonValue

from pipeline_studio.common.errors import UserError
from pipeline_studio.services import forms
from pipeline_studio.services.sources import lost_boards, source_details, source_setup, uploads
from pipeline_studio.services.sources.source_preview import Preview, preview_source
from pipeline_studio.services.sources.source_setup import SourceView
from pipeline_studio.services.specs import SourceSpec
from pipeline_studio.services.views import Form, View
from pipeline_studio.web.api.common import Asking, Body, Id, Message, NameFilter, Page, Paging, file_of, new_router

router, dashboard = new_router("Sources"), new_router()


class Source(View):
    id: int
    name: str
    type: str
    settings: dict[str, JsonValue]
    revision: int
    job_count: int
    failed_count: int = Field(description="The records that gave no job in the last read")
    fetched_at: datetime | None
    error: str = Field(description="Why the last read failed; empty if it did not")
    question: str = Field(description="A cost that waits for approval; else empty")
    feed_ids: list[int]
    is_billed: bool = Field(description="Reading it costs money")
    is_posted_to: bool = Field(description="Its jobs are posted to it, and never read")


def _described(view: SourceView) -> Source:
    more = {"question": view.question, "feed_ids": [feed.id for feed in view.feeds]}
    kind = {"is_billed": view.source.is_billed, "is_posted_to": view.source.is_posted_to}
    return Source.model_validate(view.row.model_dump() | view.spec().model_dump() | more | kind)


@router.get("/sources", response_model=Page[Source])
def list_sources(paging: Paging, name: NameFilter = None) -> Any:
    return paging.cut([_described(view) for view in source_setup.list_sources() if name in (None, view.row.name)])


@router.post("/sources", status_code=201)
def create_source(spec: SourceSpec, consent: Asking) -> Source:
    return get_source(source_setup.save_source(None, spec, consent))


@router.get("/sources/{source_id}")
def get_source(source_id: Id) -> Source:
    return _described(source_setup.get_source(source_id))


@router.put("/sources/{source_id}")
def replace_source(source_id: Id, spec: SourceSpec, consent: Asking) -> Source:
    """A `file` source keeps its file unless `upload` names another."""
    return get_source(source_setup.save_source(source_id, spec, consent))


@router.delete("/sources/{source_id}", status_code=204, response_class=Response)
def delete_source(source_id: Id, consent: Asking) -> None:
    source_setup.delete_source(source_id, consent)


@router.post("/sources/{source_id}/read")
def read_source(source_id: Id, consent: Asking) -> Message:
    """Reads it into the job store, and replies when that is done. A sync does this too."""
    return Message(message=source_setup.refresh_source(source_id, consent))


class Approval(Body):
    question: str = Field(description="The source's, word for word. If it has changed, nothing is approved")


@router.post("/sources/{source_id}/approval")
def approve_spending(source_id: Id, approval: Approval, consent: Asking) -> Message:
    """Accepts the cost of a Jobo scan. Its feeds then sync; a source with no feed is read now."""
    if source_setup.approve_spending(source_id, approval.question):
        return Message(message="Approved. Its feeds are syncing.")
    return read_source(source_id, consent)


class FillRates(View):
    board: str = Field(description="Empty for a source that has no boards")
    read_at: datetime = Field(description="Of the first read that found these rates")
    percents: dict[str, int] = Field(description="By field, how many of the jobs have it")
    lost: dict[str, int] = Field(description="The earlier percents of the fields whose loss holds the source's feeds")


@router.get("/sources/{source_id}/fill-rates", response_model=Page[FillRates])
def list_fill_rates(source_id: Id, paging: Paging) -> Any:
    """The latest first. A read that finds the same rates as the one before adds none."""
    return paging.read(partial(source_setup.fill_rates_of, source_id))


class FailedRecord(View):
    key: str | None = Field(description="The job's id, if it could be read")
    title: str
    place: str = Field(description="Its line in the file, or its board and number")
    reason: str


class Read(View):
    read_at: datetime
    seconds: float
    read: int = Field(description="The records")
    stored: int = Field(description="The source's jobs afterwards")
    failed: int
    message: str
    failures: list[FailedRecord] = Field(description="The first 100, for the latest read only")


@router.get("/sources/{source_id}/reads", response_model=Page[Read])
def list_reads(source_id: Id, paging: Paging) -> Any:
    """The latest 100, the newest first."""
    return paging.cut(source_details.reads_of(source_id))


class Upload(View):
    upload: str


@router.put("/uploads", status_code=201, openapi_extra={"requestBody": file_of("application/octet-stream")})
async def upload_file(name: str, request: Request) -> Upload:
    """Takes a file of jobs, for a source to be created or replaced with. One that is not used is deleted later."""
    too_large = UserError(f"The file is larger than the limit of {uploads.MAX_UPLOAD_BYTES // 10**9} GB. Gzip it first")
    if int(request.headers.get("content-length", 0)) > uploads.MAX_UPLOAD_BYTES:
        raise too_large
    token, path = uploads.new_upload(name)
    try:
        with path.open("wb") as file:
            async for block in request.stream():
                await asyncio.to_thread(file.write, block)
                if file.tell() > uploads.MAX_UPLOAD_BYTES:
                    raise too_large
    except BaseException:
        path.unlink(missing_ok=True)
        raise
    return Upload(upload=token)


@dashboard.get("/forms/source")
def get_source_form(source_id: int | None = None) -> Form:
    return forms.source_form(source_id)


@dashboard.post("/source-previews")
def preview(spec: SourceSpec, source_id: int | None = None) -> Preview:
    return preview_source(source_id, spec)


@dashboard.delete("/sources/{source_id}/lost-board")
def remove_jobs_of_lost_board(source_id: Id, board: str) -> None:
    lost_boards.remove_jobs(source_id, board)

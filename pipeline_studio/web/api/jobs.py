from datetime import datetime
from typing import Annotated, Any

from fastapi import Query, Response
from pydantic import Field, JsonValue

from pipeline_studio.common.errors import NotFound
from pipeline_studio.services.jobs import hiding, lookup
from pipeline_studio.services.views import View
from pipeline_studio.web.api.common import Id, Page, Paging, new_router

router = new_router("Jobs")

Key = Annotated[str, Query(min_length=1, description="The job's id")]


class JobStatus(View):
    key: str = Field(description="The job's id")
    title: str
    state: lookup.State
    node: str = Field(description="Where it was filtered or failed")
    reason: str
    has_document: bool = Field(description="At the destination")
    version: int | None = Field(description="Of the pipeline that last ran it")
    since: datetime | None = Field(description="When it was hidden or removed")


@router.get("/feeds/{feed_id}/jobs", response_model=Page[JobStatus])
def find_jobs(feed_id: Id, paging: Paging, text: str = "", state: lookup.Listed | None = None) -> Any:
    """Where is this job? The one whose id is `text`, or else those with each of its words in their title or id."""
    return paging.read(lambda limit, offset: lookup.find(feed_id, text, limit, state, offset))


@router.get("/feeds/{feed_id}/document")
def get_document(feed_id: Id, key: Key) -> dict[str, JsonValue]:
    """What was written for this job, made again from the job store and saved AI answers."""
    if (document := lookup.written_document(feed_id, key)) is None:
        raise NotFound("This job is not written, or its document cannot be made again exactly")
    return document


@router.put("/feeds/{feed_id}/hidden", status_code=204, response_class=Response)
def hide_job(feed_id: Id, key: Key) -> None:
    """Takes the job out of the destination, and keeps it out."""
    hiding.hide(feed_id, key)


@router.delete("/feeds/{feed_id}/hidden", status_code=204, response_class=Response)
def unhide_job(feed_id: Id, key: Key) -> None:
    hiding.unhide(feed_id, key)

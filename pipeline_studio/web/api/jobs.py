from datetime import date
from typing import Annotated, Any, Literal

from fastapi import Query, Request, Response
from pydantic import Field, JsonValue
from starlette.concurrency import run_in_threadpool

from pipeline_studio.common.errors import NotFound, UserError
from pipeline_studio.services.jobs import companies, editing, hiding, lookup, manual, overview, story
from pipeline_studio.services.jobs.companies import CompanyEdits
from pipeline_studio.services.jobs.states import JobStatus
from pipeline_studio.services.views import View
from pipeline_studio.web.api.common import (
    MAX_ID,
    Asking,
    Body,
    Id,
    Message,
    NameFilter,
    Page,
    Paging,
    file_of,
    new_router,
)

router, dashboard = new_router("Jobs"), new_router()

Key = Annotated[str, Query(min_length=1, description="The job's id")]
SourceId = Annotated[int | None, Query(ge=1, le=MAX_ID, description="Needed only where two sources have the id")]
CompanyName = Annotated[str, Query(min_length=1, max_length=200, description="As the sources have it")]
_NO_CONTENT: dict[str, Any] = {"status_code": 204, "response_class": Response}


class JobEdits(Body):
    fields: dict[str, JsonValue] = Field(min_length=1, description="Values by path. `locations` can be given as text")


class JobAction(Body):
    action: Literal["hide", "hide_in_all_feeds", "unhide", "feature", "unfeature"]
    keys: list[str] = Field(min_length=1, max_length=500, description="The jobs' ids")
    until: date | None = Field(None, description="For `feature`: the last day (UTC)")


class CompanyChange(Body):
    fields: dict[str, JsonValue] | None = Field(None, description="They replace the company's edits. Null keeps those")
    is_blocked: bool | None = None


class AddedJob(View):
    key: str = Field(description="The job's id")


@router.get("/feeds/{feed_id}/jobs", response_model=Page[JobStatus])
def find_jobs(
    feed_id: Id,
    paging: Paging,
    text: str = "",
    state: lookup.Listed | None = None,
    source_id: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None,
    sort: lookup.Sort = "-added",
) -> Any:
    """The jobs whose id is `text`, or else those with each of its words in their title, company, place or id."""
    return paging.read(lambda limit, offset: lookup.find(feed_id, text, limit, state, offset, source_id, sort))


@router.post("/feeds/{feed_id}/jobs", status_code=201)
def add_job(feed_id: Id, job: manual.NewJob) -> AddedJob:
    """The first one adds a source for such jobs to the feed."""
    return AddedJob(key=manual.add_job(feed_id, job))


@router.get("/feeds/{feed_id}/job")
def get_job(feed_id: Id, key: Key, source_id: SourceId = None) -> story.Story:
    """The job as it is stored, its edits and duplicates, where it stands, and its document."""
    return story.story(feed_id, key, source_id)


@router.delete("/feeds/{feed_id}/job", **_NO_CONTENT)
def delete_job(feed_id: Id, key: Key, consent: Asking) -> None:
    """Only one that was added by hand."""
    manual.delete_job(feed_id, key, consent)


@router.get("/feeds/{feed_id}/document")
def get_document(feed_id: Id, key: Key) -> dict[str, JsonValue]:
    """What was written for this job, made again from the job store and saved AI answers."""
    if (document := story.written_document(feed_id, key)) is None:
        raise NotFound("This job is not written, or its document cannot be made again exactly")
    return document


@router.put("/feeds/{feed_id}/edits", **_NO_CONTENT)
def edit_job(feed_id: Id, key: Key, edits: JobEdits, source_id: SourceId = None) -> None:
    """Adds to the job's edits, which hold in every feed of its source."""
    editing.edit_job(feed_id, key, edits.fields, source_id)


@router.delete("/feeds/{feed_id}/edits", **_NO_CONTENT)
def undo_edits(feed_id: Id, key: Key, field: str | None = None, source_id: SourceId = None) -> None:
    """Of one field, or of all."""
    editing.undo_edits(feed_id, key, field, source_id)


@router.put("/feeds/{feed_id}/hidden", **_NO_CONTENT)
def hide_job(feed_id: Id, key: Key, in_all_feeds: bool = False) -> None:
    """Takes the job and its duplicates out of the destination, and keeps them out."""
    hiding.hide(feed_id, key, in_all_feeds=in_all_feeds)


@router.delete("/feeds/{feed_id}/hidden", **_NO_CONTENT)
def unhide_job(feed_id: Id, key: Key) -> None:
    hiding.unhide(feed_id, key)


@router.post("/feeds/{feed_id}/job-actions", **_NO_CONTENT)
def act_on_jobs(feed_id: Id, request: JobAction) -> None:
    """Hides or features several jobs at once."""
    match request.action:
        case "hide" | "hide_in_all_feeds":
            hiding.hide(feed_id, *request.keys, in_all_feeds=request.action != "hide")
        case "unhide":
            hiding.unhide(feed_id, *request.keys)
        case "feature" if not request.until:
            raise UserError("Choose the last day on which to feature it")
        case _:
            editing.feature(feed_id, request.keys, request.until if request.action == "feature" else None)


@router.get("/feeds/{feed_id}/duplicates")
def count_duplicates(feed_id: Id) -> overview.Duplicates:
    """How many jobs the feed merges, or would merge."""
    return overview.duplicates(feed_id)


@router.delete("/feeds/{feed_id}/duplicates", **_NO_CONTENT)
def separate_duplicate(feed_id: Id, key: Key, source_id: SourceId = None) -> None:
    """Not a duplicate: the job is never again merged with the one that it is merged into now."""
    editing.separate(feed_id, key, source_id)


@router.get("/companies", response_model=Page[CompanyEdits])
def list_companies(paging: Paging, name: NameFilter = None) -> Any:
    """Those that are edited or blocked."""
    return paging.cut(companies.list_companies(name))


@router.put("/companies", **_NO_CONTENT)
def put_company(name: CompanyName, change: CompanyChange, consent: Asking) -> None:
    """Edits or blocks a company for all its jobs, in all feeds."""
    companies.put_company(name, change.fields, change.is_blocked, consent)


@router.post("/company-imports", openapi_extra={"requestBody": file_of("text/csv")})
async def import_companies(request: Request) -> Message:
    """A row names its company in the column `company`. The other columns are its fields, or `blocked`."""
    count = await run_in_threadpool(companies.import_companies, await request.body())
    return Message(message=f"Imported {count:,} {'company' if count == 1 else 'companies'}.")


@dashboard.get("/feeds/{feed_id}/jobs-overview")
def get_jobs_overview(feed_id: Id) -> overview.JobsOverview:
    return overview.overview(feed_id)

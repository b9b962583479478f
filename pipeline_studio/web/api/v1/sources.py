from datetime import datetime
from functools import partial
from typing import Any

from fastapi import Request, Response
from pydantic import Field, JsonValue

from pipeline_studio.common.errors import UserError
from pipeline_studio.services import adapters
from pipeline_studio.services.sources import source_setup
from pipeline_studio.services.sources.source_setup import SourceView
from pipeline_studio.services.specs import Name
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.web.api import files
from pipeline_studio.web.api.v1.common import Body, Id, NameFilter, Page, Paging, Reply, file_of, new_router

router = new_router("Sources")


class SourceSettings(Body):
    name: Name
    type: str = Field(json_schema_extra={"enum": [*SOURCE_TYPES]})
    settings: dict[str, JsonValue] = Field({}, description="The type's settings, as in a file, but never a `path`")
    upload: str = Field("", description="For a `file` source: what `PUT /uploads` returned")


class Source(Reply):
    id: int
    name: str
    type: str
    settings: dict[str, JsonValue]
    job_count: int
    fetched_at: datetime | None
    error: str = Field(description="Why the last read failed; empty if it did not")
    question: str = Field(description="A cost that waits for approval in the dashboard; else empty")
    feed_ids: list[int]


def _described(view: SourceView) -> Source:
    settings = {name: value for name, value in adapters.for_api(view.row).items() if name != "path"}
    more = {"settings": settings, "question": view.question, "feed_ids": [feed.id for feed in view.feeds]}
    return Source.model_validate(view.row.model_dump() | more)


def _as_form(given: SourceSettings, settings: dict[str, Any]) -> dict[str, Any]:
    if "headers" in settings:
        if not isinstance(headers := settings["headers"], dict):
            raise UserError("settings, headers: write this as names with values")
        settings = settings | {"headers": [{"name": name, "value": value} for name, value in headers.items()]}
    return {"name": given.name, "source": settings | {"type": given.type, "upload": given.upload, "more": {}}}


def _save(source_id: int | None, given: SourceSettings) -> Source:
    if "path" in given.settings:
        raise UserError("Only `pipeline-studio apply` can name a file on the server. Upload the file instead")
    if given.type == "webhook" and not given.settings.get("secret"):
        raise UserError("Give the webhook a secret, as no reply could show you one that was made for it")
    row = source_setup.get_source(source_id).row if source_id else None
    settings = adapters.from_api(given.settings, row) if row else given.settings
    saved = source_setup.save_source(source_id, _as_form(given, settings))
    return get_source(saved.row.id)


@router.get("/sources", response_model=Page[Source])
def list_sources(paging: Paging, name: NameFilter = None) -> Any:
    return paging.cut([_described(view) for view in source_setup.list_sources() if name in (None, view.row.name)])


@router.post("/sources", status_code=201)
def create_source(source: SourceSettings) -> Source:
    return _save(None, source)


@router.get("/sources/{source_id}")
def get_source(source_id: Id) -> Source:
    return _described(source_setup.get_source(source_id))


@router.put("/sources/{source_id}")
def replace_source(source_id: Id, source: SourceSettings) -> Source:
    """A `file` source keeps its file unless `upload` names another."""
    return _save(source_id, source)


@router.delete("/sources/{source_id}", status_code=204, response_class=Response)
def delete_source(source_id: Id) -> None:
    source_setup.delete_source(source_id)


class Reading(Reply):
    message: str


@router.post("/sources/{source_id}/read")
def read_source(source_id: Id) -> Reading:
    """Reads it into the job store, and replies when that is done. A sync does this too."""
    return Reading(message=source_setup.refresh_source(source_id))


class FillRates(Reply):
    board: str = Field(description="Empty for a source that has no boards")
    read_at: datetime = Field(description="Of the first read that found these rates")
    percents: dict[str, int] = Field(description="By field, how many of the jobs have it")
    lost: dict[str, int] = Field(description="The earlier percents of the fields whose loss holds the source's feeds")


@router.get("/sources/{source_id}/fill-rates", response_model=Page[FillRates])
def list_fill_rates(source_id: Id, paging: Paging) -> Any:
    """The latest first. A read that finds the same rates as the one before adds none."""
    return paging.read(partial(source_setup.fill_rates_of, source_id))


class Upload(Reply):
    upload: str


@router.put("/uploads", status_code=201, openapi_extra={"requestBody": file_of("application/octet-stream")})
async def upload_file(name: str, request: Request) -> Upload:
    """Takes a file of jobs, for a source to be created or replaced with. One that is not used is deleted later."""
    return Upload(upload=(await files.upload(name, request))["token"])

"""A feed's search index: its fields, its rebuild, and the documents that others wrote to it."""

from fastapi import Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from pipeline_studio.common.errors import Conflict
from pipeline_studio.common.text.wording import counted
from pipeline_studio.services.feeds import rebuilds, search_fields, takeover
from pipeline_studio.services.feeds.syncing import ExtraWork, start_sync
from pipeline_studio.services.jobs import builtin_search
from pipeline_studio.services.public import disclosure
from pipeline_studio.services.views import View
from pipeline_studio.web import public
from pipeline_studio.web.api.common import Asking, Body, Id, Message, file_of, new_router
from pipeline_studio.web.api.feeds import SyncRequested
from pipeline_studio.web.server.addresses import public_origin

router = new_router("Indexes")
_NDJSON = "application/x-ndjson"


def _sync(feed_id: int) -> SyncRequested:
    return SyncRequested(after_run=start_sync(feed_id, ExtraWork()))


class RebuildOptions(Body):
    drop_others: int = Field(0, ge=0, description="How many documents that the feed did not write may be dropped")


@router.post("/feeds/{feed_id}/rebuild", status_code=202)
def start_rebuild(feed_id: Id, consent: Asking, options: RebuildOptions | None = None) -> SyncRequested:
    """Fills a fresh index, then switches to it. A switch that would lose documents is held."""
    allowed = options.drop_others if options else 0
    rebuilds.start_rebuild(
        feed_id, allowed if consent.answers is None else rebuilds.ask_about_rebuild(feed_id, consent)
    )
    return _sync(feed_id)


@router.post("/feeds/{feed_id}/rebuild/switch", status_code=202)
def allow_switch(feed_id: Id) -> SyncRequested:
    """Accepts the losses that the held sync named, and no others."""
    if not rebuilds.allow_switch(feed_id):
        raise Conflict("No rebuild of this feed is waiting for approval")
    return _sync(feed_id)


@router.delete("/feeds/{feed_id}/rebuild", status_code=202)
def cancel_rebuild(feed_id: Id) -> SyncRequested:
    """The next sync drops the fresh index."""
    rebuilds.cancel_rebuild(feed_id)
    return _sync(feed_id)


@router.get("/feeds/{feed_id}/takeover")
def preview_takeover(feed_id: Id) -> takeover.Takeover:
    """What the feed does to the documents that its index already has. Nothing is written."""
    return takeover.preview(feed_id)


@router.delete("/feeds/{feed_id}/leftovers")
def remove_leftovers(feed_id: Id, asking: Asking, consent: str = "") -> Message:
    """`consent` is the takeover's. If the leftovers are no longer the same, none is removed."""
    if asking.is_open("leftovers"):
        asking.require(takeover.leftovers_question(feed_id))
    removed = takeover.remove_leftovers(feed_id, asking.answer("leftovers") or consent)
    return Message(message=f"Removed {counted(removed, 'document')}.")


@router.get("/feeds/{feed_id}/search-fields")
def get_search_fields(feed_id: Id) -> search_fields.Choices:
    """The fields that its documents have, and those that are searchable, filterable and sortable."""
    return search_fields.choices(feed_id)


class SearchFieldLists(Body):
    searchable: list[str] | None = None
    filterable: list[str] | None = None
    sortable: list[str] | None = None


@router.put("/feeds/{feed_id}/search-fields")
def choose_search_fields(feed_id: Id, lists: SearchFieldLists) -> Message:
    """Saves the given lists and applies them to the index. No job is run again."""
    left_to_do = search_fields.choose(feed_id, lists.model_dump(exclude_none=True))
    return Message(message=f"Saved. {left_to_do}." if left_to_do else "Saved, and applied to the index.")


@router.get("/feeds/{feed_id}/documents", response_class=Response, responses={200: file_of(_NDJSON)})
def download_documents(feed_id: Id) -> Response:
    """Every document of a built-in index, one a line."""
    headers = {"Content-Disposition": 'attachment; filename="documents.ndjson"'}
    return StreamingResponse(builtin_search.download(feed_id), media_type=_NDJSON, headers=headers)


class Publication(View):
    url: str = Field(description="Where its search and feeds are, ending in /. Empty if it is not public")
    has_page_url: bool


@router.get("/feeds/{feed_id}/public")
def get_publication(feed_id: Id, request: Request) -> Publication:
    """Where the public reads this feed's index."""
    settings = disclosure.public_settings_of(feed_id)
    origin = public_origin() or f"{request.url.scheme}://{request.url.netloc}"
    return Publication(
        url=f"{origin}{public.PREFIX}/{settings.index}/" if settings else "",
        has_page_url=bool(settings and settings.page_url),
    )

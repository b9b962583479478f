from datetime import datetime
from typing import Any

from fastapi import Response
from pydantic import Field

from pipeline_studio.common.errors import UserError
from pipeline_studio.services import adapters
from pipeline_studio.services.feeds import controls, feed_forms, feed_setup, feed_status
from pipeline_studio.services.feeds.feed_status import FeedView
from pipeline_studio.services.specs import FeedSpec, Name
from pipeline_studio.web.api.v1.common import LARGEST_ID, Body, Id, NameFilter, Page, Paging, Reply, new_router
from pipeline_studio.web.api.v1.runs import Run

router = new_router("Feeds")


class FeedSettings(FeedSpec, Body):
    """A feed as a file describes it."""


class Feed(Reply):
    id: int
    settings: FeedSettings = Field(description="What `PUT` takes")
    is_paused: bool = Field(description="By a user")
    next_run_at: datetime | None
    troubles: dict[str, str] = Field(description="What needs attention, by kind")
    last_run: Run | None


def _described(view: FeedView) -> Feed:
    feed = view.feed
    destination = {"type": feed.destination_type} | adapters.for_api(feed)
    return Feed(
        id=feed.id,
        settings=FeedSettings.model_validate(feed_forms.feed_form(feed.id) | {"destination": destination}),
        is_paused=feed.is_paused_by_user,
        next_run_at=feed.next_run_at,
        troubles=feed.troubles,
        last_run=Run.model_validate(view.runs[0]) if view.runs else None,
    )


@router.get("/feeds", response_model=Page[Feed])
def list_feeds(paging: Paging, name: NameFilter = None) -> Any:
    page = paging.cut([view for view in feed_status.list_feeds() if name in (None, view.feed.name)])
    return page | {"items": [_described(view) for view in page["items"]]}


@router.post("/feeds", status_code=201)
def create_feed(settings: FeedSettings) -> Feed:
    """Its first sync comes with its schedule, or on request."""
    return get_feed(feed_forms.save_feed(0, settings.model_dump()))


@router.get("/feeds/{feed_id}")
def get_feed(feed_id: Id) -> Feed:
    return _described(feed_status.get_feed(feed_id))


@router.put("/feeds/{feed_id}")
def replace_feed(feed_id: Id, settings: FeedSettings) -> Feed:
    destination = adapters.from_api(settings.destination.model_dump(), feed_status.get_feed(feed_id).feed)
    return get_feed(feed_forms.save_feed(feed_id, settings.model_dump() | {"destination": destination}))


@router.delete("/feeds/{feed_id}", status_code=204, response_class=Response)
def delete_feed(feed_id: Id) -> None:
    """Documents at another service stay there; a built-in index goes with its feed."""
    feed_setup.delete_feed(feed_id)


class Attachment(Body):
    pipeline: Name | None = Field(description="A published pipeline's name; null to detach")


@router.put("/feeds/{feed_id}/pipeline")
def attach_pipeline(feed_id: Id, attachment: Attachment) -> Feed:
    """After a change, the next sync runs every job."""
    return get_feed(feed_forms.save_feed(feed_id, feed_forms.feed_form(feed_id) | attachment.model_dump()))


class Counts(Reply):
    documents: int
    filtered: int
    failed: int
    waiting: int
    by_older_versions: int
    held: int = Field(description="Removals that wait for consent")


@router.get("/feeds/{feed_id}/counts")
def count_jobs(feed_id: Id) -> Counts:
    """How the feed's jobs stand. The time this takes grows with their number."""
    standing, waiting = feed_status.get_feed(feed_id).standing()
    return Counts.model_validate(standing._asdict() | {"waiting": waiting})


class SyncOptions(Body):
    full: bool = Field(False, description="Run and write every job again")
    fresh_answers: bool = Field(False, description="The same, paying for new AI answers in place of saved ones")
    retry_failed: bool = Field(False, description="Run the failed jobs again")
    accept_lost_fields: bool = Field(False, description="Run the jobs that were held because they lost a field")
    allow_removals_of_run: int | None = Field(None, ge=1, le=LARGEST_ID, description="The id of a held run")


class SyncRequested(Reply):
    after_run: int = Field(description="The sync will be the feed's first run with a higher id than this")


@router.post("/feeds/{feed_id}/sync", status_code=202)
def sync_feed(feed_id: Id, options: SyncOptions | None = None) -> SyncRequested:
    """The sync starts at once, or as soon as a running one ends."""
    view, options = feed_status.get_feed(feed_id), options or SyncOptions()
    if view.feed.is_paused_by_user:
        raise UserError(f"“{view.feed.name}” is paused. Resume it first")
    extra = feed_setup.ExtraWork(options.full, options.fresh_answers, options.retry_failed, options.accept_lost_fields)
    feed_setup.request_sync(feed_id, extra, options.allow_removals_of_run)
    return SyncRequested(after_run=view.runs[0].id if view.runs else 0)


@router.post("/feeds/{feed_id}/cancel")
def cancel_sync(feed_id: Id) -> Feed:
    """Asks the running sync to stop, or calls off one that was asked for."""
    controls.cancel_sync(feed_id)
    return get_feed(feed_id)


@router.post("/feeds/{feed_id}/pause")
def pause_feed(feed_id: Id) -> Feed:
    """Cancels any sync, and has the scheduler start no other."""
    controls.pause(feed_id)
    return get_feed(feed_id)


@router.post("/feeds/{feed_id}/resume")
def resume_feed(feed_id: Id) -> Feed:
    """Also starts a sync."""
    controls.resume(feed_id)
    return get_feed(feed_id)

from datetime import datetime
from typing import Any

from fastapi import Response
from pydantic import Field

from pipeline_studio.services import forms
from pipeline_studio.services.feeds import controls, feed_status, saving, syncing
from pipeline_studio.services.feeds.feed_status import FeedView
from pipeline_studio.services.specs import DestinationSpec, FeedSpec, Name
from pipeline_studio.services.views import Form, View
from pipeline_studio.web.api.common import MAX_ID, Asking, Body, Id, Message, NameFilter, Page, Paging, new_router
from pipeline_studio.web.api.runs import Run

router, dashboard = new_router("Feeds"), new_router()


class Feed(View):
    id: int
    settings: FeedSpec = Field(description="What `PUT` takes")
    is_paused: bool = Field(description="By a user")
    next_run_at: datetime | None
    troubles: dict[str, str] = Field(description="What needs attention, by kind")
    holds: dict[str, str] = Field(description="What waits for approval, by kind")
    rebuild: str | None = Field(description="The stage of a rebuild: filling, switching or discarding")
    last_run: Run | None
    message: str = Field("", description="After a save, what else it did")


def _described(view: FeedView) -> Feed:
    feed = view.feed
    return Feed(
        id=feed.id,
        settings=saving.get_spec(feed.id),
        is_paused=feed.is_paused_by_user,
        next_run_at=feed.next_run_at,
        troubles=feed.troubles,
        holds=feed.holds,
        rebuild=feed.rebuild.get("stage"),
        last_run=Run.model_validate(view.runs[0]) if view.runs else None,
    )


def _saved(saved: saving.Saved) -> Feed:
    return get_feed(saved.id).model_copy(update={"message": saved.message})


@router.get("/feeds", response_model=Page[Feed])
def list_feeds(paging: Paging, name: NameFilter = None) -> Any:
    page = paging.cut([view for view in feed_status.list_feeds() if name in (None, view.feed.name)])
    return page | {"items": [_described(view) for view in page["items"]]}


@router.post("/feeds", status_code=201)
def create_feed(spec: FeedSpec, consent: Asking) -> Feed:
    """Its first sync comes with its schedule, or on request."""
    return _saved(saving.save_feed(None, spec, consent))


@router.get("/feeds/{feed_id}")
def get_feed(feed_id: Id) -> Feed:
    return _described(feed_status.get_feed(feed_id))


@router.put("/feeds/{feed_id}")
def replace_feed(feed_id: Id, spec: FeedSpec, consent: Asking) -> Feed:
    return _saved(saving.save_feed(feed_id, spec, consent))


@router.delete("/feeds/{feed_id}", status_code=204, response_class=Response)
def delete_feed(feed_id: Id, consent: Asking) -> None:
    """Documents at another service stay there; a built-in index goes with its feed."""
    syncing.delete_feed(feed_id, consent)


class Attachment(Body):
    pipeline: Name | None = Field(description="A published pipeline's name; null to detach")


@router.put("/feeds/{feed_id}/pipeline")
def attach_pipeline(feed_id: Id, attachment: Attachment) -> Feed:
    """After a change, the next sync runs every job."""
    return _saved(saving.save_feed(feed_id, saving.get_spec(feed_id).model_copy(update=attachment.model_dump())))


class Counts(View):
    documents: int
    filtered: int
    failed: int
    waiting: int
    by_older_versions: int
    held: int = Field(description="Removals that wait for approval")


@router.get("/feeds/{feed_id}/counts")
def count_jobs(feed_id: Id) -> Counts:
    """How the feed's jobs stand. The time this takes grows with their number."""
    standing, waiting = feed_status.get_feed(feed_id).standing()
    return Counts.model_validate(standing._asdict() | {"waiting": waiting})


class SyncOptions(Body):
    full: bool = Field(False, description="Run and write every job again")
    fresh_answers: bool = Field(False, description="The same, paying for new AI answers in place of saved ones")
    retry_failed: bool = Field(False, description="Run the failed jobs again")
    rerun: bool = Field(False, description="Run every job again, and send only the documents that change")
    accept_lost_fields: bool | list[str] = Field(
        False, description="Run the jobs that were held because they lost a field, or one of these fields"
    )
    allow_ai_calls: bool = Field(False, description="Pay for the calls that a change of conversion made necessary")
    allow_removals_of_run: int | None = Field(None, ge=1, le=MAX_ID, description="The id of a held run")


class SyncRequested(View):
    after_run: int = Field(description="The sync will be the feed's first run with a higher id than this")


@router.post("/feeds/{feed_id}/sync", status_code=202)
def sync_feed(feed_id: Id, consent: Asking, options: SyncOptions | None = None) -> SyncRequested:
    """The sync starts at once, or as soon as a running one ends."""
    work = (options or SyncOptions()).model_dump()
    held_run = work.pop("allow_removals_of_run")
    return SyncRequested(after_run=syncing.start_sync(feed_id, syncing.ExtraWork(**work), held_run, consent))


@router.post("/feeds/{feed_id}/cancel")
def cancel_sync(feed_id: Id) -> Feed:
    """Asks the running sync to stop, or cancels one that was asked for."""
    controls.cancel_sync(feed_id)
    return get_feed(feed_id)


@router.post("/feeds/{feed_id}/pause")
def pause_feed(feed_id: Id) -> Feed:
    """Cancels any sync, and has the scheduler start no other."""
    controls.pause(feed_id)
    return get_feed(feed_id)


@router.post("/feeds/{feed_id}/resume")
def resume_feed(feed_id: Id) -> Feed:
    """A feed that has a schedule also syncs at once."""
    controls.resume(feed_id)
    return get_feed(feed_id)


@dashboard.get("/forms/feed")
def get_feed_form(feed_id: int | None = None, pipeline_id: int | None = None) -> Form:
    return forms.feed_form(feed_id, pipeline_id)


@dashboard.post("/destination-checks")
def check_destination(destination: DestinationSpec, feed_name: str, feed_id: int | None = None) -> Message:
    return Message(message=saving.check_destination(feed_id, destination, feed_name))

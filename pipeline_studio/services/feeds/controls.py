"""Cancelling a feed's sync, and pausing the feed."""

from collections.abc import Sequence
from contextlib import suppress

from sqlmodel import col, update

from pipeline_studio.common.errors import NotFound
from pipeline_studio.services.jobs import hiding
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.tables import Feed, Run, now
from pipeline_studio.sync.requests import request_delivery, request_jobs
from pipeline_studio.sync.schedule import timing


def cancel_sync(feed_id: int) -> None:
    """Stop the running sync, in whichever process, or cancel one that was asked for."""
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        if timing.is_due(feed):
            timing.schedule(feed, timing.next_regular_run(feed))
        feed.deliver_at, feed.delivers_all = None, False
        running = update(Run).where(col(Run.feed_id) == feed_id, col(Run.status) == "running")
        session.exec(running.values(is_cancel_requested=True))


def pause(feed_id: int) -> None:
    """Cancel any sync, and have the scheduler start no other."""
    with writing() as session:
        catalog.by_id(session, Feed, feed_id).is_paused_by_user = True
    cancel_sync(feed_id)


def resume(feed_id: int) -> None:
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        feed.is_paused_by_user = False
        if feed.every_minutes:
            feed.next_run_at = now()


def sync_soon(feed_id: int) -> None:
    """Unlike a user's request, it lifts no stop."""
    with suppress(NotFound), writing() as session:
        catalog.by_id(session, Feed, feed_id).next_run_at = now()


def deliver_soon(feed_id: int, keys: Sequence[str] = ()) -> None:
    """For a change in the job store that has to reach the destination. No source is read.

    The jobs named in `keys` wait neither for other feeds nor for a scheduled read.
    """
    with suppress(NotFound), writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        request_jobs(session, feed, keys)
        request_delivery(feed)


hide = hiding.hide

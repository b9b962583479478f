"""Cancelling a feed's sync, pausing the feed, and hiding its jobs."""

from contextlib import suppress

from sqlmodel import Session, col, select, update

from pipeline_studio.common.documents import without_nul
from pipeline_studio.common.errors import AlreadySyncing, NotFound, StopSync, TryAgain
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import changes
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.tables import Feed, Hidden, Job, LedgerRow, Run, now
from pipeline_studio.sync.deliver.existing_documents import follow_address
from pipeline_studio.sync.deliver.removals import pull_hidden
from pipeline_studio.sync.plan import Plan, configured_destination
from pipeline_studio.sync.requests import request_delivery, request_jobs
from pipeline_studio.sync.schedule import timing


def cancel_sync(feed_id: int) -> None:
    """Stop the running sync, in whichever process, or cancel one that was asked for."""
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        if timing.is_due(feed):
            feed.next_run_at = timing.next_regular_run(feed)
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


def hide(feed_id: int, key: str) -> None:
    """Take the job out of the destination at once, and keep it out."""
    with writing() as session:
        plan = Plan.of(session, catalog.by_id(session, Feed, feed_id))
        session.merge(Hidden(feed_id=feed_id, key=key, title=_title(session, plan, key)))
        changes.note(session, plan.sources[0].id, [key])
        _suspect_document(session, plan, key)
    try:
        # A running sync pulls it by itself, and so does the next one if it cannot be done now.
        with feed_lock(feed_id, wait_seconds=0):
            with writing() as session:
                plan = Plan.of(session, feed := catalog.by_id(session, Feed, feed_id))
                follow_address(session, feed)
                _suspect_document(session, plan, key)
            pull_hidden(plan.ledger, configured_destination(feed), set())
    except (AlreadySyncing, TryAgain, StopSync):
        with writing() as session:
            request_jobs(session, catalog.by_id(session, Feed, feed_id), [key])


def _suspect_document(session: Session, plan: Plan, key: str) -> None:
    """An index that others wrote to may have the job, whatever the ledger says."""
    if DESTINATION_TYPES[plan.feed.destination_type].can_take_over:
        plan.ledger.inherit(session, [key])


def unhide(feed_id: int, key: str) -> None:
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        if not (hidden := session.get(Hidden, (feed_id, without_nul(key)))):
            raise NotFound(f"The job “{key}” is not hidden")
        session.delete(hidden)
        changes.note(session, catalog.sources_of(session, feed_id)[0].id, [key])
        request_jobs(session, feed, [key])


def sync_soon(feed_id: int) -> None:
    """Unlike a user's request, it lifts no stop."""
    with suppress(NotFound), writing() as session:
        catalog.by_id(session, Feed, feed_id).next_run_at = now()


def deliver_soon(feed_id: int) -> None:
    """For a change in the job store that has to reach the destination. No source is read."""
    with suppress(NotFound), writing() as session:
        request_delivery(catalog.by_id(session, Feed, feed_id))


def _title(session: Session, plan: Plan, key: str) -> str:
    places = (
        select(Job.title).where(col(Job.source_id).in_(plan.ledger.source_ids), Job.key == key),
        select(LedgerRow.title).where(
            LedgerRow.feed_id == plan.feed.id, ~col(LedgerRow.of_rebuild), LedgerRow.key == key
        ),
        select(Hidden.title).where(Hidden.feed_id == plan.feed.id, Hidden.key == key),
    )
    for query in places if "\0" not in key else ():
        if (title := session.exec(query).first()) is not None:
            return title
    raise NotFound(f"The feed “{plan.feed.name}” has no job with the id “{key}”")

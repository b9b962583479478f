"""Hiding jobs, in one feed or in all. A job's duplicates are hidden with it, or the next would take its place."""

from collections.abc import Sequence

from sqlmodel import Session, col, delete, or_, select

from pipeline_studio.common.documents import without_nul
from pipeline_studio.common.errors import AlreadySyncing, NotFound, StopSync, TryAgain
from pipeline_studio.destinations import DESTINATION_TYPES
from pipeline_studio.services.jobs.selection import drop_if_empty, edit_of, select_jobs
from pipeline_studio.store import catalog, overlay
from pipeline_studio.store.database import writing
from pipeline_studio.store.ledger import changes
from pipeline_studio.store.locks import feed_lock
from pipeline_studio.store.tables import Edit, Feed, Hidden, Overlay, now
from pipeline_studio.sync.deliver.existing_documents import follow_address
from pipeline_studio.sync.deliver.removals import pull_hidden
from pipeline_studio.sync.plan import Plan, configured_destination
from pipeline_studio.sync.requests import request_edited, request_jobs


def hide(feed_id: int, *keys: str, in_all_feeds: bool = False) -> None:
    """Take the jobs out of the destination at once, and keep them out."""
    with writing() as session:
        plan = Plan.of(session, catalog.by_id(session, Feed, feed_id))
        chosen = select_jobs(session, plan, keys)
        are_copies = select(Overlay).where(Overlay.feed_id == feed_id, col(Overlay.duplicate_of).in_(keys))
        winners = {each.key: each.duplicate_of for each in session.exec(are_copies) if each.key not in keys}
        chosen += select_jobs(session, plan, list(winners), must_exist=False)
        for job in chosen:
            if in_all_feeds:
                edit = edit_of(session, job.source_id, job.key)
                edit.hidden_at, edit.hidden_with = now(), winners.get(job.key)
                request_edited(session, job.source_id, [job.key])
                for other in catalog.feeds_reading(session, job.source_id):
                    overlay.hide_now(session, other.id, [job.key])
            else:
                session.merge(Hidden(feed_id=feed_id, key=job.key, title=job.title, hidden_with=winners.get(job.key)))
        hidden = [job.key for job in chosen]
        changes.note(session, plan.sources[0].id, hidden)
        overlay.hide_now(session, feed_id, hidden)
        _expect_documents(session, plan, hidden)
    if not _remove_now(feed_id, hidden) or plan.feed.duplicates == "merge":  # a winner may lose their places
        with writing() as session:
            request_jobs(session, catalog.by_id(session, Feed, feed_id), hidden)


def _remove_now(feed_id: int, keys: Sequence[str]) -> bool:
    """False if that is left to a sync. One that is running does it between two steps."""
    try:
        with feed_lock(feed_id, wait_seconds=0):
            with writing() as session:
                plan = Plan.of(session, feed := catalog.by_id(session, Feed, feed_id))
                follow_address(session, feed)
                _expect_documents(session, plan, keys)
            pull_hidden(plan.ledger, configured_destination(feed), set())
    except AlreadySyncing, TryAgain, StopSync:
        return False
    return True


def _expect_documents(session: Session, plan: Plan, keys: Sequence[str]) -> None:
    """An index that others wrote to may have the jobs, whatever the ledger says."""
    if DESTINATION_TYPES[plan.feed.destination_type].can_take_over:
        plan.ledger.inherit(session, keys)


def unhide(feed_id: int, *keys: str) -> None:
    """With the duplicates that were hidden with them. A job that was hidden in all feeds comes back in all."""
    wanted = [without_nul(key) for key in keys]
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        source_ids = [each.id for each in catalog.sources_of(session, feed_id)]
        here = delete(Hidden).where(
            col(Hidden.feed_id) == feed_id, or_(col(Hidden.key).in_(wanted), col(Hidden.hidden_with).in_(wanted))
        )
        shown = list(session.connection().scalars(here.returning(col(Hidden.key))))
        everywhere = select(Edit).where(
            col(Edit.source_id).in_(source_ids),
            col(Edit.hidden_at).is_not(None),
            or_(col(Edit.key).in_(wanted), col(Edit.hidden_with).in_(wanted)),
        )
        for edit in session.exec(everywhere).all():
            edit.hidden_at = edit.hidden_with = None
            request_edited(session, edit.source_id, [edit.key])
            drop_if_empty(session, edit)
            shown.append(edit.key)
        if not shown:
            raise NotFound(f"The job “{keys[0]}” is not hidden" if len(keys) == 1 else "None of these jobs is hidden")
        changes.note(session, source_ids[0], shown)
        request_jobs(session, feed, shown)

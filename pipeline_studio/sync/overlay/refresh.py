"""Brings a feed's overlay up to date with the job store and the owner's edits."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import func, select
from sqlmodel import Session

from pipeline_studio.common.errors import AlreadySyncing
from pipeline_studio.store import catalog, overlay
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.ledger import changes, job, row
from pipeline_studio.store.ledger.counts import EXAMPLES
from pipeline_studio.store.locks import overlay_lock
from pipeline_studio.store.overlay import OverlayRow, edits
from pipeline_studio.store.tables import DistinctPair, Feed
from pipeline_studio.sync.executors import map_chunks
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.requests import add_requests, request_edited

QUICK_JOBS = 5_000  # about a second of work


class MergePreview(NamedTuple):
    duplicates: int
    documents: int  # of those, the ones that are live now, and would be removed
    examples: list[str]  # titles


def refresh(plan: Plan, on_progress: Callable[[], None] = lambda: None, wait_seconds: float | None = None) -> int:
    """Returns the last change that the overlay has seen."""
    end_features()
    feed_id = plan.feed.id
    with overlay_lock(feed_id, wait_seconds):
        with reading() as session:
            cursor, latest = _cursor(catalog.by_id(session, Feed, feed_id), plan), changes.latest(session)
            requested = set(
                session.connection().scalars(changes.requested_keys(feed_id, changes.latest_request(session, feed_id)))
            )
            is_plain = _is_plain(session, plan)
        if not is_plain:
            if cursor is None:  # half a refresh is right for no settings
                _set_cursor(feed_id, [], latest)
            for keys, rows, is_requested in _reviewed(plan, cursor, requested, on_progress, wait_seconds):
                _save(feed_id, keys, rows, is_requested)
            latest = _past_own_notes(plan, latest)
        if cursor != latest:
            _set_cursor(feed_id, _settings(plan), latest)
    return latest


def _past_own_notes(plan: Plan, change_id: int) -> int:
    """A refresh logs the rows that it changes. Unless a job changed meanwhile, the next sync can skip them."""
    with reading() as session:
        latest = changes.latest(session)
        return change_id if changes.count_after(session, change_id, plan.ledger.source_ids, 1) else latest


def refresh_if_quick(plan: Plan) -> bool:
    """For previews and pages, which must not wait. False if there is too much to do, or a refresh is under way."""
    from pipeline_studio.sync.overlay import summaries

    source_ids, jobs = plan.ledger.source_ids, sum(each.job_count for each in plan.sources)
    with reading() as session:
        if _is_plain(session, plan):
            return True
        cursor = _cursor(catalog.by_id(session, Feed, plan.feed.id), plan)
        backlog = jobs if cursor is None else changes.count_after(session, cursor, source_ids, QUICK_JOBS + 1)
        if _needs_summaries(session, plan):
            backlog = max(backlog, summaries.count_missing(session, source_ids, QUICK_JOBS + 1))
    if min(backlog, jobs) > QUICK_JOBS:
        return False
    with suppress(AlreadySyncing):
        refresh(plan, wait_seconds=1)
        return True
    return False


def preview_merging(plan: Plan) -> MergePreview:
    """What `duplicates: merge` does to this feed's stored jobs, whatever its setting is now. Nothing is changed."""
    duplicates, documents, examples = 0, 0, list[str]()
    for _, rows, _ in _reviewed(plan.with_feed(duplicates="merge"), None, set(), lambda: None, None):
        merged = [each for each in rows if each.duplicate_of]
        duplicates += len(merged)
        keys = list({each.key for each in merged if each.duplicate_of != each.key})
        with reading() as session:
            scalars = session.connection().scalars
            for start in range(0, len(keys), QUICK_JOBS):
                page = keys[start : start + QUICK_JOBS]
                documents += scalars(
                    select(func.count(row.present_since)).where(plan.ledger.mine, row.key.in_(page))
                ).one()
            titles = select(job.title).where(job.source_id.in_(plan.ledger.source_ids), job.key.in_(keys[:EXAMPLES]))
            examples = list(dict.fromkeys([*examples, *scalars(titles)]))[:EXAMPLES]
    return MergePreview(duplicates, documents, examples)


def end_features() -> None:
    """Of the jobs that were featured until a time that has passed."""
    with reading() as session:
        if not edits.ended_features(session):
            return
    with writing() as session:
        for edit in edits.ended_features(session):
            edit.featured_until = None
            request_edited(session, edit.source_id, [edit.key])


def _is_plain(session: Session, plan: Plan) -> bool:
    return plan.feed.duplicates == "keep" and not edits.bear_on(session, plan.feed.id, plan.ledger.source_ids)


def _needs_summaries(session: Session, plan: Plan) -> bool:
    return plan.feed.duplicates == "merge" or edits.has_companies(session)


def _settings(plan: Plan) -> list[Any]:
    return [plan.feed.generation, plan.feed.duplicates, *plan.ledger.source_ids]


def _cursor(feed: Feed, plan: Plan) -> int | None:
    """The change up to which the overlay is right for the plan's settings."""
    return feed.overlay_cursor["change"] if feed.overlay_cursor.get("for") == _settings(plan) else None


def _set_cursor(feed_id: int, settings: list[Any], change_id: int) -> None:
    with writing() as session:
        catalog.by_id(session, Feed, feed_id).overlay_cursor = {"for": settings, "change": change_id}


def _reviewed(
    plan: Plan, cursor: int | None, requested: set[str], on_progress: Callable[[], None], wait_seconds: float | None
) -> Iterator[tuple[list[str], list[OverlayRow], bool]]:
    """Batches of identities with the rows that they should have, and whether a delivery request led to them."""
    # A feed that merges nothing and has no edits starts faster without these.
    from pipeline_studio.sync.overlay import summaries
    from pipeline_studio.sync.overlay.related import RelatedJobs
    from pipeline_studio.sync.overlay.winners import Rules, overlay_rows

    merges, ledger = plan.feed.duplicates == "merge", plan.ledger
    with reading() as session:
        needs_summaries, distinct = _needs_summaries(session, plan), _distinct_pairs(session)
    if needs_summaries:
        summaries.update(ledger.source_ids, on_progress, wait_seconds)
    related, done = RelatedJobs(ledger, merges), set[str]()
    keys = related.keys_to_review(cursor, on_progress)
    work = partial(overlay_rows, Rules(plan.recipe, merges, ledger.with_first_seen, distinct))
    for some, is_requested in ((requested if keys else set(), True), (keys, False)):
        with closing(map_chunks(work, related.batches(some, done), on_wait=on_progress)) as results:
            for batch, rows in results:
                yield batch.keys, batch.kept_out + rows, is_requested
                on_progress()


def _distinct_pairs(session: Session) -> list[tuple[edits.JobRef, edits.JobRef]]:
    pairs = session.scalars(select(DistinctPair))
    return [((each.source_id, each.key), (each.other_source_id, each.other_key)) for each in pairs]


def _save(feed_id: int, keys: list[str], rows: list[OverlayRow], is_requested: bool) -> None:
    """In one transaction, so that no group is ever half changed."""
    from pipeline_studio.sync.overlay.related import pages

    by_key = defaultdict(list)
    for each in rows:
        by_key[each.key].append(each)
    with reading() as session:
        before = {each for page in pages(keys) for each in overlay.rows_of(session, feed_id, page)}
    if not (changed := {each.key for each in before.symmetric_difference(rows)}):
        return
    with writing() as session:
        feed = catalog.by_id(session, Feed, feed_id)
        for page in pages(changed):
            overlay.replace(session, feed_id, page, (each for key in page for each in by_key[key]))
        changes.note_for_feed(session, feed_id, changed)
        if is_requested:  # a duplicate that takes over from an edited job goes out with it
            add_requests(session, feed, changed)

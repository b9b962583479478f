"""The feeds that are due, and what each waits for. Waiting takes no process: it is all in the database."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import and_
from sqlmodel import Session, col, select

from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store.tables import DeliveryRequest, Feed, FeedSource, SharedRead, SourceRow, now
from pipeline_studio.sync.schedule import timing


class DueFeed(NamedTuple):
    feed: Feed
    unread: list[int]  # the sources whose last read is too old for it
    has_requests: bool  # for the delivery of edited or posted jobs


def due_feeds(session: Session) -> list[DueFeed]:
    """Those that somebody asked for come first, and then those that have waited longest."""
    is_due = ((col(Feed.next_run_at) <= now()) | (col(Feed.deliver_at) <= now())) & ~col(Feed.is_paused_by_user)
    feeds = session.exec(select(Feed).where(is_due)).all()
    if not feeds:
        return []
    links = select(FeedSource.feed_id, FeedSource.source_id, SourceRow.type).join(SourceRow).join(Feed).where(is_due)
    sources = defaultdict(list)
    for feed_id, source_id, kind in session.exec(links.order_by(col(FeedSource.position))):
        if not SOURCE_TYPES[kind].is_told_of_deletions:  # the jobs of such a source are stored as they arrive
            sources[feed_id].append(source_id)
    requested = select(DeliveryRequest.id).where(DeliveryRequest.feed_id == Feed.id).exists()
    with_requests, times = set(session.exec(select(Feed.id).where(is_due, requested))), read_times(session)

    def unread(feed: Feed) -> list[int]:
        after, wanted = timing.takes_reads_after(feed), sources[feed.id] if timing.is_due(feed) else []
        return [each for each in wanted if times.get(each, after) <= after]

    return [
        DueFeed(feed, unread(feed), feed.id in with_requests and timing.is_delivery_due(feed))
        for feed in sorted(feeds, key=_place)
    ]


def read_times(session: Session) -> dict[int, datetime]:
    """By source, the start of its last whole read, if that had the settings of today."""
    is_current = and_(col(SourceRow.id) == SharedRead.source_id, col(SourceRow.revision) == SharedRead.revision)
    return dict(session.exec(select(SharedRead.source_id, SharedRead.started_at).join(SourceRow, is_current)).all())


def _place(feed: Feed) -> tuple[bool, datetime]:
    is_routine = timing.is_due(feed) and not timing.is_asked_for(feed)
    return is_routine, min(filter(None, (feed.next_run_at, feed.deliver_at)))

"""The log of changed identities, and how far each feed has got through it.

It only narrows the comparison of store and ledger. A feed with no cursor in it compares everything.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Select, delete, func, literal, select
from sqlmodel import Session
from sqlmodel import select as select_rows

from pipeline_studio.store.database import insert_many
from pipeline_studio.store.tables import CHANGES, DELIVERY_REQUESTS, Feed, Run

_MAX_BACKLOG = 100_000
change, request = CHANGES.c, DELIVERY_REQUESTS.c


def note(session: Session, source_id: int, keys: Iterable[str]) -> None:
    insert_many(session, CHANGES, ("source_id", "key"), [(source_id, key) for key in keys])


def note_selected(session: Session, source_id: int, keys: Select[Any]) -> None:
    note_jobs(session, keys.add_columns(literal(source_id)))


def note_jobs(session: Session, keys_and_sources: Select[Any]) -> None:
    session.connection().execute(CHANGES.insert().from_select(["key", "source_id"], keys_and_sources))


def note_for_feed(session: Session, feed_id: int, keys: Iterable[str] | Select[Any]) -> None:
    """For jobs that are as they were, but that this feed's ledger has to look at."""
    if isinstance(keys, Select):
        rows = keys.add_columns(literal(0), literal(feed_id))
        session.connection().execute(CHANGES.insert().from_select(["key", "source_id", "feed_id"], rows))
    else:
        insert_many(session, CHANGES, ("key", "source_id", "feed_id"), [(key, 0, feed_id) for key in keys])


def latest(session: Session) -> int:
    return session.connection().scalar(select(func.max(change.id))) or 0


def keys_after(change_id: int, source_ids: Sequence[int], feed_id: int | None = None) -> Select[Any]:
    """With a feed, also those that were noted for it alone."""
    is_wanted = change.source_id.in_(source_ids)
    return select(change.key).where(
        change.id > change_id, is_wanted | (change.feed_id == feed_id) if feed_id else is_wanted
    )


def count_after(session: Session, change_id: int, source_ids: Sequence[int], limit: int) -> int:
    some = keys_after(change_id, source_ids).limit(limit).subquery()
    return session.connection().scalar(select(func.count()).select_from(some)) or 0


def requested_keys(feed_id: int, up_to_request: int) -> Select[Any]:
    return select(request.key).where(request.feed_id == feed_id, request.id <= up_to_request)


def latest_request(session: Session, feed_id: int) -> int:
    return session.connection().scalar(select(func.max(request.id)).where(request.feed_id == feed_id)) or 0


def clear_requests(session: Session, feed_id: int, up_to_request: int, besides: Select[Any]) -> None:
    session.connection().execute(
        delete(DELIVERY_REQUESTS).where(
            request.feed_id == feed_id, request.id <= up_to_request, request.key.not_in(besides)
        )
    )


def cursor_of(feed: Feed, source_ids: Sequence[int]) -> int | None:
    """The change up to which the feed, with these settings, has no work left."""
    return feed.caught_up["change"] if feed.caught_up.get("for") == [feed.generation, *source_ids] else None


def last_cursor_of(feed: Feed, source_ids: Sequence[int]) -> int | None:
    """The same in whichever generation: every job that had left by then has been dealt with."""
    return feed.caught_up["change"] if feed.caught_up.get("for", [])[1:] == list(source_ids) else None


def advance(feed: Feed, generation: int, source_ids: Sequence[int], change_id: int) -> None:
    feed.caught_up = {"for": [generation, *source_ids], "change": change_id}


def prune(session: Session) -> None:
    """Drop what every feed has seen. A feed that has fallen far behind loses its cursor instead."""
    newest = oldest_needed = latest(session)
    syncing = set(session.exec(select_rows(Run.feed_id).where(Run.status == "running")))
    for feed in session.exec(select_rows(Feed)):
        for name in ("caught_up", "overlay_cursor"):
            cursor = getattr(feed, name)
            if feed.id in syncing or (cursor and newest - cursor["change"] <= _MAX_BACKLOG):
                oldest_needed = min(oldest_needed, cursor.get("change", 0))
            else:
                setattr(feed, name, {})
    # The newest stays, so that `latest` never goes back.
    session.connection().execute(delete(CHANGES).where(change.id <= oldest_needed, change.id < newest))

"""Asking for work, inside the caller's transaction. The scheduler, or the next `sync` command, does it."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Select, literal
from sqlmodel import Session

from pipeline_studio.store import catalog
from pipeline_studio.store.database import insert_many
from pipeline_studio.store.overlay.edits import note_edited
from pipeline_studio.store.tables import DELIVERY_REQUESTS, Feed, now


def request_full_resync(feed: Feed) -> None:
    """The next sync runs every job and sends every document."""
    feed.generation += 1


def request_rerun(feed: Feed) -> None:
    """The next sync runs every job with the live version, and sends only the documents that changed."""
    first = feed.reruns[0] if feed.reruns[-1:] == [feed.generation] else feed.generation
    feed.generation += 1
    feed.reruns = [first, feed.generation]


def request_delivery(feed: Feed) -> None:
    """Start a sync that reads no source: it delivers whatever waits in the job store."""
    feed.deliver_at, feed.delivers_all = now(), True


def request_jobs(session: Session, feed: Feed, keys: Iterable[str] | Select[Any]) -> None:
    """Start a sync that reads no source and runs only these jobs. A feed that is not live yet stays as it is."""
    if feed.ledger_address == feed.address:
        add_requests(session, feed, keys)
        feed.deliver_at = now()


def request_edited(session: Session, source_id: int, keys: Sequence[str]) -> None:
    """After a change to these jobs or their edits: have every feed of their source deliver them."""
    note_edited(session, source_id, keys)
    for feed in catalog.feeds_reading(session, source_id):
        request_jobs(session, feed, keys)


def add_requests(session: Session, feed: Feed, keys: Iterable[str] | Select[Any]) -> None:
    if isinstance(keys, Select):
        rows = keys.add_columns(literal(feed.id))
        session.connection().execute(DELIVERY_REQUESTS.insert().from_select(["key", "feed_id"], rows))
    else:
        insert_many(session, DELIVERY_REQUESTS, ("feed_id", "key"), [(feed.id, key) for key in keys])

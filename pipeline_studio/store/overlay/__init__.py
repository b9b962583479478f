"""The one mechanism between the job store and the pipeline.

A feed's overlay has a row for each job that is edited, kept out, or one of a group of duplicates. sync/overlay keeps
it up to date, and the ledger compares what it gives.
"""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, delete, select
from sqlmodel import Session
from xxhash import xxh3_64_intdigest

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.common.paths import parse_path, with_value
from pipeline_studio.jobs.dates import utc_text
from pipeline_studio.store.database import insert_many
from pipeline_studio.store.tables import OVERLAYS

overlay = OVERLAYS.c
_kept_out = OVERLAYS.alias("kept_out").c

ANY_SOURCE = 0
FIRST_SEEN_AT = "first_seen_at"


class OverlayRow(NamedTuple):
    """The table says what each column means."""

    key: str
    source_id: int
    state: str
    duplicate_of: str | None = None
    patch: bytes | None = None
    review_at: int | None = None


def is_kept_out(feed_id: int, key: ColumnElement[str]) -> ColumnElement[bool]:
    """Whether the job is hidden, or its company is blocked."""
    return kept_out_keys(feed_id).where(_kept_out.key == key).exists()


@lru_cache
def kept_out_keys(feed_id: int) -> Select[Any]:
    return select(_kept_out.key).where(_kept_out.feed_id == feed_id, _kept_out.source_id == ANY_SOURCE)


def of_job(feed_id: int, source_id: ColumnElement[int], key: ColumnElement[str]) -> ColumnElement[bool]:
    return and_(overlay.feed_id == feed_id, overlay.key == key, overlay.source_id == source_id)


def rows_of(session: Session, feed_id: int, keys: Sequence[str]) -> list[OverlayRow]:
    query = select(*(overlay[name] for name in OverlayRow._fields))
    found = session.connection().execute(query.where(overlay.feed_id == feed_id, overlay.key.in_(keys)))
    return list(map(OverlayRow._make, found))


def replace(session: Session, feed_id: int, keys: Sequence[str], rows: Iterable[OverlayRow]) -> None:
    """Put these rows in place of all those of these identities."""
    session.connection().execute(delete(OVERLAYS).where(overlay.feed_id == feed_id, overlay.key.in_(keys)))
    values = [(*row, feed_id, small_hash(row.patch) if row.patch else None) for row in rows]
    insert_many(session, OVERLAYS, (*OverlayRow._fields, "feed_id", "patch_hash"), values)


def hide_now(session: Session, feed_id: int, keys: Iterable[str]) -> None:
    """Ahead of the next refresh, which also looks at the jobs' duplicates."""
    columns = ("feed_id", "key", "source_id", "state")
    insert_many(session, OVERLAYS, columns, [(feed_id, key, ANY_SOURCE, "hidden") for key in keys], unique=columns[:3])


def small_hash(data: bytes | str) -> int:
    """It fits a signed 64-bit column."""
    return xxh3_64_intdigest(data if isinstance(data, bytes) else data.encode(errors="replace")) >> 1


def patched(job: Document, patch: Document) -> Document:
    for path, value in patch.items():
        job = with_value(job, parse_path(path), value)
    return job


def job_json(stored: bytes, patch: bytes | None, first_seen_at: int | None = None) -> bytes:
    """A stored job as a feed sees it. A `first_seen_at` of the source's own stays."""
    if not patch and not first_seen_at:
        return stored
    job = patched(decode(stored), decode(patch)) if patch else decode(stored)
    if first_seen_at:
        job.setdefault(FIRST_SEEN_AT, utc_text(datetime.fromtimestamp(first_seen_at, UTC)))
    return encode(job)


def names_first_seen(graph: Document | None) -> bool:
    """Only such a pipeline gets the field. For any other it would change documents and prompts for nothing."""
    return graph is not None and FIRST_SEEN_AT.encode() in encode(graph)

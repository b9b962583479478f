"""Queries on the job store."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, and_, delete, func, or_, select, true, update
from sqlmodel import Session

from pipeline_studio.common.documents import is_same_object
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.database import insert_many, is_postgresql, marks, reading
from pipeline_studio.store.ledger import changes
from pipeline_studio.store.overlay.edits import mark_stale, summary
from pipeline_studio.store.overlay.reading import NO_FEED, View, edited_bodies
from pipeline_studio.store.tables import JOBS, SOURCES, now

_PAGE = 5_000
_MAX_WORDS = 10
job = JOBS.c


class StoredJob(NamedTuple):
    id: int
    key: str
    title: str


class NewJob(NamedTuple):
    source_id: int
    key: str
    part: str
    raw_hash: bytes
    title: str
    body: bytes
    size: int
    hash: bytes


def find_by_raw_hash(source_id: int, raw_hashes: Sequence[bytes]) -> dict[bytes, int]:
    """The row ids of the stored jobs that came from these very records."""
    with reading() as session:
        return _ids_by(session, source_id, "raw_hash", raw_hashes)


def row_ids(session: Session, source_id: int, keys: Sequence[str]) -> dict[str, int]:
    return _ids_by(session, source_id, "key", keys)


def _ids_by[Value: (str, bytes)](
    session: Session, source_id: int, column: str, values: Sequence[Value]
) -> dict[Value, int]:
    query = f"SELECT {column}, id FROM job WHERE source_id = {source_id:d} AND {column} IN {marks(values)}"
    return dict(session.connection().exec_driver_sql(query, tuple(values)).all())


def save(session: Session, source_id: int, new_jobs: Sequence[NewJob]) -> list[int]:
    """Add or replace these jobs, no two of which have one identity, and return their row ids."""
    execute, by_key = session.connection().execute, {each.key: each for each in new_jobs}
    replaced, changed = list(row_ids(session, source_id, list(by_key)).values()), []
    stored = select(job.key, job.hash, job.body).where(job.id.in_(replaced))
    for key, stored_hash, body in execute(stored.execution_options(yield_per=100)):
        if is_same_object(unpack(body), unpack(by_key[key].body)):
            by_key[key] = by_key[key]._replace(hash=stored_hash)
        else:
            changed.append(key)
    first_seen = {"first_seen_at": int(now().timestamp())}
    is_added = job.id > (execute(select(func.max(job.id))).scalar() or 0)
    insert_many(session, JOBS, NewJob._fields, list(by_key.values()), unique=("source_id", "key"), on_insert=first_seen)
    if replaced:
        mark_stale(session, summary.job_id.in_(replaced))
    changes.note(session, source_id, changed)
    changes.note_selected(session, source_id, select(job.key).where(is_added))
    added = execute(select(job.id).where(is_added)).scalars().all()
    _count(session, source_id, len(added))
    return [*replaced, *added]


def remove(session: Session, source_id: int, which: ColumnElement[bool]) -> int:
    """Returns how many there were."""
    these = and_(job.source_id == source_id, which)
    changes.note_selected(session, source_id, select(job.key).where(these))
    removed = session.connection().execute(delete(JOBS).where(these)).rowcount
    _count(session, source_id, -removed)
    return removed


def remove_by_identity(session: Session, source_id: int, keys: Sequence[str]) -> int:
    return remove(session, source_id, job.key.in_(keys))


def _count(session: Session, source_id: int, more: int) -> None:
    source = SOURCES.c
    session.connection().execute(
        update(SOURCES).where(source.id == source_id).values(job_count=source.job_count + more)
    )


def ids_and_parts(source_id: int) -> Iterator[tuple[int, str]]:
    return (each for page in _pages(source_id, job.part) for each in page)


def keys(source_ids: Sequence[int]) -> Iterator[list[str]]:
    """Every identity, a page at a time."""
    return ([key for _, key in page] for source_id in source_ids for page in _pages(source_id, job.key))


def _pages(source_id: int, column: ColumnElement[str]) -> Iterator[Sequence[tuple[int, str]]]:
    after = 0
    while True:
        query = select(job.id, column).where(job.source_id == source_id, job.id > after).order_by(job.id)
        with reading() as session:
            page = session.connection().execute(query.limit(_PAGE)).all()
        if not page:
            return
        yield page
        after = page[-1].id


def count(session: Session, source_id: int, part: str) -> int:
    return session.connection().scalar(select(func.count()).where(job.source_id == source_id, job.part == part)) or 0


def holds_words(table: Table, text: str) -> ColumnElement[bool]:
    """Whether each word of the text is in the row's title or identity."""
    # SQLite folds only ASCII, so the usual spellings of other words are tried in turn.
    words = text.replace("\0", " ").split()[:_MAX_WORDS]
    spellings = ({word} if word.isascii() else {word, word.lower(), word.title(), word.upper()} for word in words)
    holders = [column.icontains if is_postgresql() else column.contains for column in (table.c.title, table.c.key)]
    tests = (or_(*(holds(each, autoescape=True) for each in same for holds in holders)) for same in spellings)
    return and_(true(), *tests)


def search(source_id: int, text: str, limit: int) -> list[StoredJob]:
    """The source's first jobs whose title or identity holds the text."""
    query = select(job.id, job.key, job.title).where(job.source_id == source_id, holds_words(JOBS, text))
    query = query.order_by(job.id).limit(limit)
    with reading() as session:
        return [StoredJob(*row) for row in session.connection().execute(query)]


def body(job_id: int, view: View = NO_FEED) -> bytes | None:
    """Edited and merged."""
    return edited_bodies([job_id], view).get(job_id)

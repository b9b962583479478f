"""Queries on the job store."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import delete, func, or_, select
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session
from sqlmodel import select as select_one

from pipeline_studio.engine.documents import Document, content_hash, encode, title_of
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import JOBS, Job

_PAGE = 5_000
job = JOBS.c


class StoredJob(NamedTuple):
    id: int
    key: str
    title: str


def find_by_raw_hash(source_id: int, raw_hashes: Sequence[bytes]) -> dict[bytes, tuple[int, str]]:
    """The row id and identity of the stored jobs that came from these very records."""
    query = select(job.raw_hash, job.id, job.key).where(job.source_id == source_id, job.raw_hash.in_(raw_hashes))
    with reading() as session:
        return {raw_hash: (job_id, key) for raw_hash, job_id, key in session.connection().execute(query)}


def new_row(source_id: int, key: str, part: str, raw_hash: bytes, document: Document) -> dict[str, Any]:
    return {
        "source_id": source_id,
        "key": key,
        "part": part,
        "raw_hash": raw_hash,
        "hash": content_hash(document),
        "title": title_of(document),
        "body": encode(document),
    }


def save(session: Session, source_id: int, rows: list[dict[str, Any]]) -> list[int]:
    """Add or replace these jobs, and return their row ids."""
    new = insert(JOBS)
    replaced = {name: new.excluded[name] for name in ("part", "raw_hash", "hash", "title", "body")}
    saved = select(job.id).where(job.source_id == source_id, job.key.in_([row["key"] for row in rows]))
    session.connection().execute(new.on_conflict_do_update(["source_id", "key"], set_=replaced), rows)
    return list(session.connection().scalars(saved))


def ids_and_parts(source_id: int) -> Iterator[tuple[int, str]]:
    after = 0
    while True:
        query = select(job.id, job.part).where(job.source_id == source_id, job.id > after).order_by(job.id)
        with reading() as session:
            page = session.connection().execute(query.limit(_PAGE)).all()
        if not page:
            return
        yield from page
        after = page[-1].id


def remove(job_ids: Sequence[int]) -> None:
    with writing() as session:
        session.connection().execute(delete(JOBS).where(job.id.in_(job_ids)))


def remove_by_identity(session: Session, source_id: int, keys: Sequence[str]) -> int:
    """Returns how many of them were there."""
    return session.connection().execute(delete(JOBS).where(job.source_id == source_id, job.key.in_(keys))).rowcount


def count(session: Session, source_id: int) -> int:
    return session.connection().scalar(select(func.count()).where(job.source_id == source_id)) or 0


def search(source_id: int, text: str, limit: int) -> list[StoredJob]:
    """The source's first jobs whose title or identity holds the text."""
    query = select(job.id, job.key, job.title).where(job.source_id == source_id).order_by(job.id).limit(limit)
    for word in text.split()[:10]:
        query = query.where(or_(job.title.contains(word, autoescape=True), job.key.contains(word, autoescape=True)))
    with reading() as session:
        return [StoredJob(*row) for row in session.connection().execute(query)]


def body(job_id: int) -> bytes | None:
    with reading() as session:
        return session.exec(select_one(Job.body).where(Job.id == job_id)).first()

"""Keeps the jobs' summaries up to date. Only what needs them asks, so that a plain sync never pays for them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import batched
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, Select, and_, func, select, text
from sqlmodel import Session

from pipeline_studio.common.documents import decode
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.database import insert_many, reading, writing_in_bulk
from pipeline_studio.store.locks import summaries_lock
from pipeline_studio.store.overlay import patched
from pipeline_studio.store.overlay.edits import Edits, job, summary
from pipeline_studio.store.tables import COMPANIES, EDITS, SUMMARIES
from pipeline_studio.sync.executors import Chunk, map_chunks
from pipeline_studio.sync.overlay.summarizing import Summary, summarize, summarize_stored

_CHUNK_JOBS = 1_000
_TRANSACTION_JOBS = 20_000
_CHUNKS_AHEAD = 12  # they keep the workers busy while summaries are saved
_IS_STALE = text("job_summary.is_stale")  # as the partial index has it
_COLUMNS = ("job_id", "source_id", "key", "is_stale", "sketch", *Summary.__struct_fields__)

type Made = dict[tuple[str, bytes], Summary]  # by the job's identity and hash


def count_missing(session: Session, source_ids: Sequence[int], limit: int) -> int:
    """How many summaries are missing or stale, counted up to about the limit."""
    queries = (query.limit(limit).subquery() for each in source_ids for query in _missing(each))
    return sum(session.connection().scalar(select(func.count()).select_from(each)) or 0 for each in queries)


def _has_none(source_id: int) -> ColumnElement[bool]:
    """Summaries are made in the order of the jobs' row ids, so the missing ones are those after the last."""
    last = select(func.coalesce(func.max(summary.job_id), 0)).where(summary.source_id == source_id).scalar_subquery()
    return and_(job.source_id == source_id, job.id > last)


def _missing(source_id: int) -> list[Select[Any]]:
    return [
        select(summary.job_id).where(_IS_STALE, summary.source_id + 0 == source_id),  # + 0 keeps SQLite on that index
        select(job.id).where(_has_none(source_id)).order_by(job.id),
    ]


def update(
    source_ids: Sequence[int], on_progress: Callable[[], None] = lambda: None, wait_seconds: float | None = None
) -> None:
    for source_id in source_ids:
        with summaries_lock(source_id, wait_seconds):
            while job_ids := _job_ids(source_id):  # again for those that changed meanwhile
                _summarize_all(source_id, job_ids, on_progress)


def _job_ids(source_id: int) -> list[int]:
    with reading() as session:
        return sorted(job_id for query in _missing(source_id) for job_id in session.connection().scalars(query))


def _summarize_all(source_id: int, job_ids: list[int], on_progress: Callable[[], None]) -> None:
    def chunks() -> Iterator[Chunk[dict[int, tuple[str, bytes]]]]:
        for some in batched(job_ids, _CHUNK_JOBS, strict=False):
            with reading() as session:
                rows = _stored(session, source_id, some)
            versions = {job_id: (key, job_hash) for job_id, key, job_hash, _, _ in rows}
            yield Chunk(versions, [(part, body) for _, _, _, part, body in rows])

    made: Made = {}
    done: list[int] = []
    work = partial(summarize_stored, source_id)
    with closing(map_chunks(work, chunks(), _CHUNKS_AHEAD, on_progress)) as results:
        for versions, summaries in results:
            made.update(zip(versions.values(), summaries, strict=True))
            done += versions
            if len(done) >= _TRANSACTION_JOBS:
                _save_done(source_id, made, done)
                made, done = {}, []
            on_progress()
    if done:
        _save_done(source_id, made, done)


def _stored(session: Session, source_id: int, job_ids: Sequence[int]) -> Sequence[Row[*tuple[Any, ...]]]:
    query = select(job.id, job.key, job.hash, job.part, job.body).order_by(job.id)
    return session.connection().execute(query.where(_among(source_id, job_ids))).all()


def _among(source_id: int, job_ids: Sequence[int]) -> ColumnElement[bool]:
    is_unbroken = job_ids[-1] - job_ids[0] < len(job_ids)
    has_id = job.id.between(job_ids[0], job_ids[-1]) if is_unbroken else job.id.in_(job_ids)
    return and_(job.source_id == source_id, has_id)


def _save_done(source_id: int, made: Made, job_ids: list[int]) -> None:
    with writing_in_bulk() as session:
        # A new job may have taken the row id of one that left, and must not be passed over.
        saved = _save(session, source_id, made, and_(_has_none(source_id), job.id <= job_ids[-1]))
        if stale := [each for each in job_ids if each not in saved]:
            _save(session, source_id, made, _among(source_id, stale))


def save_for_new_jobs(session: Session, source_id: int, made: Made) -> None:
    """In the transaction that stores them."""
    _save(session, source_id, made, _has_none(source_id))


def _save(session: Session, source_id: int, made: Made, which: ColumnElement[bool]) -> set[int]:
    """Workers saw no edits, and jobs may have changed since they were read. Those few are summarized again here."""
    execute = session.connection().execute
    edited = set(execute(select(EDITS.c.key).where(EDITS.c.source_id == source_id)).scalars())
    companies = set(execute(select(COMPANIES.c.key)).scalars())
    usable, others = [], []
    for job_id, key, job_hash in execute(select(job.id, job.key, job.hash).where(which).order_by(job.id)).all():
        if (each := made.get((key, job_hash))) and key not in edited and each.company_key not in companies:
            usable.append((job_id, key, each))
        else:
            others.append(job_id)
    for some in batched(others, _CHUNK_JOBS, strict=False):
        usable += _summarize_edited(session, source_id, some)
    rows = [(job_id, source_id, key, False, None, *msgspec.structs.astuple(each)) for job_id, key, each in usable]
    insert_many(session, SUMMARIES, _COLUMNS, rows, unique=("job_id",))
    return {job_id for job_id, _, _ in usable}


def _summarize_edited(session: Session, source_id: int, job_ids: Sequence[int]) -> Iterator[tuple[int, str, Summary]]:
    rows = _stored(session, source_id, job_ids)
    edits = Edits(session, [row.key for row in rows])
    for job_id, key, _, part, body in rows:
        stored = decode(unpack(body))
        changes = edits.of((source_id, key), stored)
        given, edited = (summarize(source_id, part, each) for each in (stored, patched(stored, changes.patch)))
        # Duplicates are found by what the source gave, so that correcting a job never brings its copies back.
        edited.link_hash, edited.role_hash, edited.company_key = given.link_hash, given.role_hash, changes.company_key
        yield job_id, key, edited

"""Keeps the jobs' summaries up to date. Only what needs them asks, so that a plain sync never pays for them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Row, Select, and_, func, select, text
from sqlmodel import Session

from pipeline_studio.common.documents import Document, decode, title_of, without_nul
from pipeline_studio.jobs.gazetteer import folded
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.database import insert_many, reading, writing
from pipeline_studio.store.locks import summaries_lock
from pipeline_studio.store.overlay import patched, small_hash
from pipeline_studio.store.overlay.edits import Edits, company_key, company_name, job, summary
from pipeline_studio.store.tables import COMPANIES, EDITS, SUMMARIES
from pipeline_studio.sync.executors import Chunk, map_chunks
from pipeline_studio.sync.overlay.signatures import (
    employer_key,
    job_link,
    place_names,
    place_texts,
    read_title,
)

_CHUNK_JOBS = 1_000
_TRANSACTION_JOBS = 20_000
_CHUNKS_AHEAD = 12  # they keep the workers busy while summaries are saved
_PLACES_LISTED = 20
_MAX_TEXT = 200
_IS_STALE = text("job_summary.is_stale")  # as the partial index has it


class _Summary(msgspec.Struct, gc=False):  # it travels from a worker in half a named tuple's time
    job_id: int
    source_id: int
    is_stale: bool
    link_hash: int | None
    role_hash: int | None
    published_at: str
    company_key: str
    words: str
    key: str
    company: str
    place: str
    sketch: None = None  # an earlier one no longer holds


class _Extra(msgspec.Struct, gc=False):
    location_text: Any = None


class _Fields(msgspec.Struct, gc=False):
    """What a summary is made of. Skipping the rest saves most of the time of parsing."""

    title: str
    company: Any = None
    location: Any = None
    locations: Any = None
    apply_url: Any = None
    published_at: Any = None
    extra: _Extra | None = None


_decode_fields = msgspec.json.Decoder(_Fields).decode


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
    def chunks() -> Iterator[Chunk[dict[int, bytes]]]:
        for start in range(0, len(job_ids), _CHUNK_JOBS):
            with reading() as session:
                rows = _stored(session, source_id, job_ids[start : start + _CHUNK_JOBS])
            yield Chunk({row[0]: row[-1] for row in rows}, list(map(tuple, rows)))

    made: list[_Summary] = []
    hashes: dict[int, bytes] = {}
    with closing(map_chunks(_summarize_stored, chunks(), _CHUNKS_AHEAD, on_progress)) as results:
        for their_hashes, summaries in results:
            made += summaries
            hashes |= their_hashes
            if len(made) >= _TRANSACTION_JOBS:
                _save(source_id, made, hashes)
                made, hashes = [], {}
            on_progress()
    _save(source_id, made, hashes)


def _stored(session: Session, source_id: int, job_ids: Sequence[int]) -> Sequence[Row[*tuple[Any, ...]]]:
    query = select(job.id, job.source_id, job.key, job.part, job.body, job.hash).order_by(job.id)
    return session.connection().execute(query.where(*_among(source_id, job_ids))).all()


def _among(source_id: int, job_ids: Sequence[int]) -> tuple[Any, ...]:
    is_unbroken = job_ids[-1] - job_ids[0] < len(job_ids)
    return job.source_id == source_id, job.id.between(job_ids[0], job_ids[-1]) if is_unbroken else job.id.in_(job_ids)


def _save(source_id: int, made: list[_Summary], hashes: dict[int, bytes]) -> None:
    """Workers saw no edits, and jobs may have changed since they were read. Those few are summarized again here."""
    if not made:
        return
    with writing() as session:
        execute = session.connection().execute
        # A new job may have taken the row id of one that left, and must not be passed over.
        stored = dict(execute(select(job.id, job.hash).where(_has_none(source_id), job.id <= made[-1].job_id)).all())
        if refreshed := [each for each in hashes if each not in stored]:
            stored |= dict(execute(select(job.id, job.hash).where(*_among(source_id, refreshed))).all())
        edited = set(execute(select(EDITS.c.key).where(EDITS.c.source_id == source_id)).scalars())
        companies = set(execute(select(COMPANIES.c.key)).scalars())
        rows = [
            each
            for each in made
            if stored.get(each.job_id) == hashes[each.job_id]
            and each.key not in edited
            and each.company_key not in companies
        ]
        others = sorted(stored.keys() - {each.job_id for each in rows})
        for start in range(0, len(others), _CHUNK_JOBS):
            rows += _summarize_edited(session, _stored(session, source_id, others[start : start + _CHUNK_JOBS]))
        values = list(map(msgspec.structs.astuple, rows))
        insert_many(session, SUMMARIES, _Summary.__struct_fields__, values, unique=("job_id",))


def _summarize_edited(session: Session, rows: Sequence[Row[*tuple[Any, ...]]]) -> Iterator[_Summary]:
    edits = Edits(session, [row.key for row in rows])
    for job_id, source_id, key, part, body, _ in rows:
        stored = decode(unpack(body))
        changes = edits.of((source_id, key), stored)
        given, edited = (
            _summarize(job_id, source_id, key, part, each) for each in (stored, patched(stored, changes.patch))
        )
        # Duplicates are found by what the source gave, so that correcting a job never brings its copies back.
        yield msgspec.structs.replace(
            edited, link_hash=given.link_hash, role_hash=given.role_hash, company_key=changes.company_key
        )


def _summarize_stored(rows: Iterable[tuple[int, int, str, str, bytes, bytes]]) -> list[_Summary]:
    return [
        _summarize(job_id, source_id, key, part, _fields(unpack(body)))
        for job_id, source_id, key, part, body, _ in rows
    ]


def _fields(json: bytes) -> Document:
    try:
        fields = _decode_fields(json)
    except msgspec.ValidationError:  # a record of another shape
        whole: Document = decode(json)
        return whole
    return msgspec.structs.asdict(fields) | {"extra": fields.extra and {"location_text": fields.extra.location_text}}


def _summarize(job_id: int, source_id: int, key: str, part: str, fields: Document) -> _Summary:
    title, company, published = (
        title_of(fields),
        company_name(fields.get("company"))[:_MAX_TEXT],
        fields.get("published_at"),
    )
    places = place_texts(fields)
    place = "; ".join(places[:_PLACES_LISTED])[: 2 * _MAX_TEXT]
    link, role = job_link(fields.get("apply_url"), title), read_title(title, place_names(fields, places), company).role
    # Without a name, only the jobs of one board or file are known to have the same employer.
    employer = employer_key(company) or f"{source_id} {part}"
    return _Summary(
        job_id,
        source_id,
        False,
        small_hash(link) if link else None,
        small_hash(f"{employer}|{role}") if role else None,
        without_nul(published[:20]) if isinstance(published, str) else "",
        company_key(company),
        without_nul(folded(f"{title} | {company} | {place}")),
        key,
        without_nul(company),
        without_nul(place),
    )

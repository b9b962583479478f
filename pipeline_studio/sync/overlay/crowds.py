"""Where very many jobs have one employer and title, stored sketches of their texts say which are worth comparing."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import batched

from sqlalchemy import ColumnElement, bindparam, select, update

from pipeline_studio.common.documents import decode
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.locks import summaries_lock
from pipeline_studio.store.overlay.edits import job, summary
from pipeline_studio.store.tables import SUMMARIES
from pipeline_studio.sync.executors import Chunk, map_chunks
from pipeline_studio.sync.overlay.texts import Text, TextIndex

_CHUNK_JOBS = 250
_MIN_SHARE = 0.7  # of the shorter sketch


def likely_pairs(
    roles: Sequence[int], source_ids: Sequence[int], is_changed: ColumnElement[bool], on_progress: Callable[[], None]
) -> Iterator[tuple[str, str]]:
    """The identities of jobs that may be duplicates, the first of which has changed."""
    for source_id in source_ids if roles else ():
        _add_sketches(roles, source_id, on_progress)
    for role in roles:
        query = select(summary.key, summary.sketch, is_changed).where(
            summary.role_hash == role, (summary.source_id + 0).in_(source_ids), summary.sketch != b""
        )
        with reading() as session:
            jobs = session.connection().execute(query).all()
        # The unchanged go first, so that a changed job meets them all. Of the rest, an excerpt follows its original.
        jobs = sorted(jobs, key=lambda each: (bool(each[2]), -len(each.sketch)))
        index = TextIndex()
        for key, packed, has_changed in jobs:
            sketch = array("I", packed)
            if has_changed:
                own, others = set(sketch), (jobs[each] for each in index.candidates(sketch))
                yield from ((key, each.key) for each in others if _are_alike(own, array("I", each.sketch)))
            index.add(sketch)
        on_progress()


def _are_alike(one: set[int], other: Sequence[int]) -> bool:
    return len(one.intersection(other)) >= _MIN_SHARE * max(min(len(one), len(set(other))) - 1, 1)


def _add_sketches(roles: Sequence[int], source_id: int, on_progress: Callable[[], None]) -> None:
    missing = select(summary.job_id).where(
        summary.role_hash.in_(roles), summary.source_id + 0 == source_id, summary.sketch.is_(None)
    )
    save = update(SUMMARIES).where(summary.job_id == bindparam("id")).values(sketch=bindparam("made"))
    with summaries_lock(source_id):
        with reading() as session:
            job_ids = sorted(session.connection().scalars(missing))
        chunks = map(_stored, batched(job_ids, _CHUNK_JOBS, strict=False))
        with closing(map_chunks(_sketches, chunks, on_wait=on_progress)) as results:
            for some, sketches in results:
                rows = [{"id": job_id, "made": made} for job_id, made in zip(some, sketches, strict=True)]
                with writing() as session:
                    if rows:
                        session.connection().execute(save, rows)
                on_progress()


def _stored(job_ids: Sequence[int]) -> Chunk[list[int]]:
    with reading() as session:
        bodies = dict(session.connection().execute(select(job.id, job.body).where(job.id.in_(job_ids))).all())
    return Chunk(list(bodies), list(bodies.values()))


def _sketches(bodies: Iterable[bytes]) -> list[bytes]:
    return [array("I", Text(decode(unpack(body)).get("description")).sketch()).tobytes() for body in bodies]

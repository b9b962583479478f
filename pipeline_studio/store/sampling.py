"""Samples of the job store, for estimates and previews."""

from collections.abc import Iterator

from sqlalchemy import select

from pipeline_studio.engine.packing import unpack
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import JOBS

job = JOBS.c
_PAGE = 250


def spread(source_ids: list[int], size: int) -> Iterator[tuple[int, bytes]]:
    """The row ids and bodies of some jobs from all over these sources; the same ones while they do not change."""
    # The order of the hashes has nothing to do with the file's, and an index has it.
    first = select(job.raw_hash, job.id).order_by(job.raw_hash).limit(size)
    with reading() as session:
        drawn = [row for each in source_ids for row in session.connection().execute(first.where(job.source_id == each))]
    job_ids = [job_id for _, job_id in sorted(map(tuple, drawn))[:size]]
    for start in range(0, len(job_ids), _PAGE):
        page = job_ids[start : start + _PAGE]
        with reading() as session:
            bodies = dict(session.connection().execute(select(job.id, job.body).where(job.id.in_(page))).all())
        yield from ((job_id, unpack(bodies[job_id])) for job_id in page if job_id in bodies)

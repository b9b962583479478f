"""Samples of the job store, for estimates and previews."""

from sqlalchemy import select

from pipeline_studio.engine.packing import unpack
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import JOBS

job = JOBS.c
_SCATTERED = job.id * job.id % 1_000_003 * 2_654_435_761 % 2**32  # an order that has nothing to do with the file's


def spread(source_ids: list[int], size: int) -> dict[int, bytes]:
    """By row id, the bodies of some jobs from all over these sources; the same ones each time."""
    chosen = select(job.id).where(job.source_id.in_(source_ids)).order_by(_SCATTERED).limit(size)
    with reading() as session:
        rows = session.connection().execute(select(job.id, job.body).where(job.id.in_(chosen)).order_by(_SCATTERED))
        return {job_id: unpack(body) for job_id, body in rows}

"""Samples of the job store, for estimates and previews."""

import random

from sqlalchemy import select

from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import JOBS

job = JOBS.c


def spread(source_ids: list[int], size: int) -> tuple[int, list[bytes]]:
    """How many jobs these sources hold, and the bodies of some from all over them; the same ones each time."""
    with reading() as session:
        job_ids = session.connection().scalars(select(job.id).where(job.source_id.in_(source_ids))).all()
        chosen = random.Random(0).sample(sorted(job_ids), min(size, len(job_ids)))
        return len(job_ids), list(
            session.connection().scalars(select(job.body).where(job.id.in_(chosen)).order_by(job.id))
        )

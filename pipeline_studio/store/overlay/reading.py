"""Stored jobs as a sync would see them, for previews, estimates and the Jobs page."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, select, true

from pipeline_studio.common.documents import Document, decode, encode
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.database import reading
from pipeline_studio.store.overlay import is_kept_out, job_json, names_first_seen, of_job, overlay
from pipeline_studio.store.overlay.edits import Edits
from pipeline_studio.store.tables import JOBS, OVERLAYS

job = JOBS.c


class View(NamedTuple):
    """Who looks at the jobs. With no feed they are edited, but not merged."""

    feed_id: int | None = None
    graph: Document | None = None  # of the pipeline that they are for


NO_FEED = View()


def is_listed(view: View) -> ColumnElement[bool]:
    """Whether the job is neither kept out of the feed nor a duplicate."""
    if view.feed_id is None:
        return true()
    is_duplicate = exists().where(of_job(view.feed_id, job.source_id, job.key), overlay.state == "duplicate")
    return ~is_duplicate & ~is_kept_out(view.feed_id, job.key)


def edited_bodies(job_ids: Sequence[int], view: View) -> dict[int, bytes]:
    joined = JOBS.outerjoin(OVERLAYS, of_job(view.feed_id or 0, job.source_id, job.key))
    query = select(job.id, job.source_id, job.key, job.body, job.first_seen_at, overlay.state, overlay.patch)
    with_first_seen, found = names_first_seen(view.graph), {}
    with reading() as session:
        rows = session.connection().execute(query.select_from(joined).where(job.id.in_(job_ids))).all()
        edits = Edits(session, [row.key for row in rows])
        for row in rows:
            stored, patch = unpack(row.body), row.patch
            if row.state != "winner":
                values = edits.of((row.source_id, row.key), decode(stored)).patch
                patch = encode(values) if values else None
            found[row.id] = job_json(stored, patch, row.first_seen_at if with_first_seen else None)
    return found

"""The push log, a page at a time."""

from sqlmodel import col, select

from pipeline_studio.common.errors import NotFound
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading
from pipeline_studio.store.tables import Feed, Run


def runs_of(feed_id: int, limit: int, offset: int) -> list[Run]:
    """The latest first."""
    with reading() as session:
        query = select(Run).where(Run.feed_id == catalog.by_id(session, Feed, feed_id).id)
        return list(session.exec(query.order_by(col(Run.id).desc()).offset(offset).limit(limit)))


def get_run(run_id: int) -> Run:
    with reading() as session:
        if run := session.get(Run, run_id):
            return run
    raise NotFound("This run is not in the push log")

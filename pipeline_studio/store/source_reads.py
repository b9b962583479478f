"""The latest reads of each source, for its page."""

from sqlalchemy import bindparam
from sqlmodel import Session, col, delete, select, update

from pipeline_studio.store.tables import SourceRead

READS_KEPT = 100

_NEWEST_FIRST = (
    select(SourceRead.id).where(SourceRead.source_id == bindparam("source")).order_by(col(SourceRead.id).desc())
)
_MAKE_ROOM = (
    update(SourceRead).where(col(SourceRead.id).in_(_NEWEST_FIRST.limit(1))).values(failures=[]),
    delete(SourceRead).where(col(SourceRead.id).in_(_NEWEST_FIRST.offset(READS_KEPT - 1))),
)


def add(session: Session, read: SourceRead) -> None:
    """Only the latest read keeps its failed records."""
    for statement in _MAKE_ROOM:
        session.connection().execute(statement, {"source": read.source_id})
    session.add(read)


def latest(session: Session, source_id: int, limit: int = READS_KEPT) -> list[SourceRead]:
    """The newest first."""
    query = select(SourceRead).where(SourceRead.source_id == source_id).order_by(col(SourceRead.id).desc())
    return list(session.exec(query.limit(limit)))

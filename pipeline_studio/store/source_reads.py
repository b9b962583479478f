"""The latest reads of each source, for its page."""

from sqlmodel import Session, col, delete, select, update

from pipeline_studio.store.tables import SourceRead

READS_KEPT = 100


def add(session: Session, read: SourceRead) -> None:
    """Only the latest read keeps its failed records."""
    earlier = session.exec(
        select(SourceRead.id).where(SourceRead.source_id == read.source_id).order_by(col(SourceRead.id).desc())
    ).all()
    session.exec(update(SourceRead).where(col(SourceRead.id).in_(earlier[:1])).values(failures=[]))
    session.exec(delete(SourceRead).where(col(SourceRead.id).in_(earlier[READS_KEPT - 1 :])))
    session.add(read)


def latest(session: Session, source_id: int, limit: int = READS_KEPT) -> list[SourceRead]:
    """The newest first."""
    query = select(SourceRead).where(SourceRead.source_id == source_id).order_by(col(SourceRead.id).desc())
    return list(session.exec(query.limit(limit)))

"""The record of how often each source's fields are filled."""

from collections.abc import Collection, Iterable
from datetime import timedelta

from sqlalchemy import ColumnElement, and_, bindparam, false, or_, true
from sqlmodel import Session, col, delete, func, select

from pipeline_studio.store.tables import JOBS, FillRate, now

_DAYS_KEPT = 30
_LATEST = select(func.max(FillRate.id)).group_by(col(FillRate.source_id), col(FillRate.board))
_LATEST_OF_SOURCE = (
    select(FillRate)
    .where(col(FillRate.id).in_(_LATEST.where(FillRate.source_id == bindparam("source"))))
    .order_by(col(FillRate.board))
)


def latest(session: Session, source_id: int) -> dict[str, FillRate]:
    """By board."""
    return {each.board: each for each in session.exec(_LATEST_OF_SOURCE, params={"source": source_id})}


def has_any(session: Session, source_id: int) -> bool:
    return session.exec(select(FillRate.id).where(FillRate.source_id == source_id).limit(1)).first() is not None


def with_losses(session: Session, source_ids: Iterable[int]) -> list[FillRate]:
    return [each for source_id in source_ids for each in latest(session, source_id).values() if each.lost]


def jobs_of(rates: Iterable[FillRate]) -> ColumnElement[bool]:
    """Whether a job is of one of these sources or boards."""
    boards: dict[int, list[str]] = {}
    for each in rates:
        boards.setdefault(each.source_id, []).append(each.board)
    tests = (
        and_(JOBS.c.source_id == source_id, true() if "" in names else JOBS.c.part.in_(names))
        for source_id, names in boards.items()
    )
    return or_(false(), *tests)


def history(session: Session, source_id: int, limit: int, offset: int) -> list[FillRate]:
    """The latest first."""
    query = select(FillRate).where(FillRate.source_id == source_id).order_by(col(FillRate.id).desc())
    return list(session.exec(query.offset(offset).limit(limit)))


def forget(session: Session, source_id: int, boards: Collection[str]) -> None:
    session.exec(delete(FillRate).where(col(FillRate.source_id) == source_id, col(FillRate.board).in_(boards)))


def prune(session: Session) -> None:
    is_old = col(FillRate.read_at) < now() - timedelta(days=_DAYS_KEPT)
    session.exec(delete(FillRate).where(is_old, col(FillRate.id).not_in(_LATEST)))

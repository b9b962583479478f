"""Keeps the database from growing with time."""

from datetime import timedelta

from sqlmodel import col, delete, select

from pipeline_studio.store import answers, changes, spending
from pipeline_studio.store.database import writing
from pipeline_studio.store.tables import ChunkStart, Departure, Failure, Run, now

RUNS_KEPT = 500
RUNS_THAT_KEEP_FAILURES = 20
DAYS_A_REMOVAL_IS_KNOWN = 30


def after_sync(feed_id: int) -> None:
    runs = select(Run.id).where(Run.feed_id == feed_id).order_by(col(Run.id).desc())
    with writing() as session:
        session.exec(delete(Run).where(col(Run.id).in_(runs.offset(RUNS_KEPT))))
        with_failures = runs.where(Run.failed > 0)
        session.exec(delete(Failure).where(col(Failure.run_id).in_(with_failures.offset(RUNS_THAT_KEEP_FAILURES))))
        session.exec(delete(ChunkStart).where(col(ChunkStart.run_id).in_(runs)))
        session.exec(
            delete(Departure).where(col(Departure.removed_at) < now() - timedelta(days=DAYS_A_REMOVAL_IS_KNOWN))
        )
        changes.prune(session)


def daily() -> None:
    answers.prune()
    with writing() as session:
        spending.roll_up(session.connection())
        changes.prune(session)

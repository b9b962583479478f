"""Keeps the database from growing with time."""

from datetime import timedelta

from sqlalchemy import bindparam
from sqlmodel import col, delete, select

from pipeline_studio.store import answers, builtin_indexes, fill_rates, spending
from pipeline_studio.store.database import engine, writing
from pipeline_studio.store.database.free_space import release_free_space
from pipeline_studio.store.database.upgrade import delete_old_copies
from pipeline_studio.store.ledger import changes
from pipeline_studio.store.tables import ChunkStart, Departure, Failure, Run, now

RUNS_KEPT = 500
RUNS_THAT_KEEP_FAILURES = 20
DEPARTURE_RETENTION_DAYS = 30
_MIN_FREE_SHARE = 0.1

_RUNS = select(Run.id).where(Run.feed_id == bindparam("feed")).order_by(col(Run.id).desc())
_DELETE_OLD = (
    delete(Run).where(col(Run.id).in_(_RUNS.offset(bindparam("runs")))),
    delete(Failure).where(col(Failure.run_id).in_(_RUNS.where(Run.failed > 0).offset(bindparam("runs_with_failures")))),
    delete(ChunkStart).where(col(ChunkStart.run_id).in_(_RUNS)),
    delete(Departure).where(col(Departure.removed_at) < bindparam("departed_before")),
)


def after_sync(feed_id: int) -> None:
    values = {
        "feed": feed_id,
        "runs": RUNS_KEPT,
        "runs_with_failures": RUNS_THAT_KEEP_FAILURES,
        "departed_before": now() - timedelta(days=DEPARTURE_RETENTION_DAYS),
    }
    with writing() as session:
        for statement in _DELETE_OLD:
            session.connection().execute(statement, values)
        changes.prune(session)
    release_free_space(engine(), _MIN_FREE_SHARE)


def after_deleting() -> None:
    """A feed or a source."""
    builtin_indexes.erase_unused()
    with writing() as session:
        changes.prune(session)
    release_free_space(engine())


def daily() -> None:
    answers.prune()
    with writing() as session:
        spending.roll_up(session.connection())
        fill_rates.prune(session)
    delete_old_copies(engine())
    after_deleting()

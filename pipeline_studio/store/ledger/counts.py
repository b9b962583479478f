"""How a feed's ledger stands, in numbers and examples."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import xxhash
from sqlalchemy import and_, case, exists, func, literal, literal_column, select, true

from pipeline_studio.store.database import reading
from pipeline_studio.store.ledger import IS_NO_DUPLICATE, Ledger, job, row
from pipeline_studio.store.overlay import kept_out_keys, overlay
from pipeline_studio.store.tables import LEDGER

EXAMPLES = 5


class Totals(NamedTuple):
    """Each of the feed's jobs is in one of these."""

    written: int
    waiting: int
    filtered: int
    failed: int
    hidden: int
    merged: int


class Standing(NamedTuple):
    documents: int  # at the destination, including the earlier ones of jobs that wait or failed
    filtered: int
    failed: int
    by_older_versions: int
    held: int  # removals that wait for consent
    held_by: int | None  # the run to name to `removals.confirm`


@dataclass(frozen=True)
class Losses:
    count: int
    failed: int
    digest: str
    examples: list[str]


def standing(ledger: Ledger, version_id: int | None) -> Standing:
    tests = (
        row.present_since.is_not(None),
        row.state == "filtered",
        row.state == "failed",
        and_(row.state == "written", row.version_id.is_distinct_from(version_id)),
        ledger.is_held,
    )
    query = select(*(func.count().filter(each) for each in tests), func.max(row.held_by).filter(ledger.is_held))
    query = query.where(ledger.mine)
    with reading() as session:
        return Standing._make(session.connection().execute(query).one())


def totals(ledger: Ledger) -> Totals:
    """This reads the whole ledger."""
    hidden_keys, states = kept_out_keys(ledger.feed_id), ("written", "filtered", "failed")
    # Counting all rows and taking off a few is several times faster than testing each row.
    rows = select(*(func.count().filter(row.state == each) for each in states)).where(ledger.mine)
    unsettled = (ledger.may_differ(row.key), and_(row.key.in_(hidden_keys), ~ledger.may_differ(row.key)))
    state = case((ledger.differs, "waiting"), else_=row.state).label("job_state")
    queries = []
    for source_id in ledger.source_ids:
        queries += [
            ledger.jobs_with_rows(source_id, state).where(ledger.job_may_differ(source_id), ~ledger.is_hidden(job.key)),
            select(literal("hidden").label("job_state")).where(job.source_id == source_id, job.key.in_(hidden_keys)),
            ledger.clashes(source_id, literal("failed").label("job_state")),
        ]
    with reading() as session:
        execute = session.connection().execute
        found = Counter(dict(zip(states, execute(rows).one(), strict=True)))
        for which in unsettled:
            found.subtract(dict(zip(states, execute(rows.where(which)).one(), strict=True)))
        for jobs in (query.subquery() for query in queries):
            found.update(dict(execute(select(jobs.c.job_state, func.count()).group_by(jobs.c.job_state)).all()))
    found["merged"] = count_merged(ledger)
    return Totals._make(found[name] for name in Totals._fields)


def count_merged(ledger: Ledger) -> int:
    query = select(func.count()).where(overlay.feed_id == ledger.feed_id, overlay.duplicate_of.is_not(None))
    with reading() as session:
        return session.connection().scalar(query) or 0


def count_still_failed(ledger: Ledger) -> int:
    """The jobs that failed in an earlier run, and are not to be run again."""
    same_job = (job.source_id == row.source_id, job.key == row.key, ~ledger.differs, IS_NO_DUPLICATE)
    is_current = exists().select_from(ledger.jobs).where(*same_job)
    is_failed = row.state == literal_column("'failed'")  # a literal, so that the partial index is used
    query = select(func.count()).where(ledger.mine, is_failed, is_current)
    with reading() as session:
        return session.connection().scalar(query.where(~ledger.is_hidden(row.key))) or 0


def held_examples(ledger: Ledger) -> list[str]:
    query = select(row.title + " (" + row.key + ")").where(ledger.mine, ledger.is_held).limit(EXAMPLES)
    with reading() as session:
        return list(session.connection().scalars(query))


def lost_by_rebuild(ledger: Ledger) -> Losses:
    """The live documents that the fresh index does not have."""
    fresh = LEDGER.alias()
    same_job = and_(fresh.c.feed_id == ledger.feed_id, fresh.c.of_rebuild == true(), fresh.c.key == row.key)
    query = select(row.key, row.title, fresh.c.state).select_from(LEDGER.outerjoin(fresh, same_job))
    query = query.where(ledger.mine, row.present_since.is_not(None), fresh.c.present_since.is_(None))
    count, failed, digest, examples = 0, 0, xxhash.xxh3_128(), []
    with reading() as session:
        for key, title, state in session.connection().execute(query.order_by(row.key)):
            count, failed = count + 1, failed + (state == "failed")
            digest.update(f"{key}\0".encode())
            if count <= EXAMPLES + 1:
                examples.append((title or key) if count <= EXAMPLES else "…")
    return Losses(count, failed, digest.hexdigest(), examples)

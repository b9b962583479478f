"""“Where is this job?”"""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Table, and_, select
from sqlmodel import col

from pipeline_studio.common.documents import Document, content_hash, decode
from pipeline_studio.engine.ai.questions import JobAiContext, JobWaits
from pipeline_studio.services.preview.trial import SavedAnswersOnly
from pipeline_studio.store import catalog, jobs
from pipeline_studio.store.database import reading
from pipeline_studio.store.ledger import changes, job, row
from pipeline_studio.store.tables import DEPARTURES, HIDDEN, JOBS, LEDGER, Feed, Version
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.transform import Recipe, Transformer

State = Literal["written", "filtered", "failed", "waiting", "removed", "hidden"]
Listed = Literal["filtered", "failed", "hidden"]


@dataclass(frozen=True)
class JobStatus:
    key: str
    title: str
    state: State
    node: str = ""  # where it was filtered or failed
    reason: str = ""
    has_document: bool = False  # at the destination
    version: int | None = None  # of the pipeline that last ran it
    since: datetime | None = None  # when it was hidden or removed
    job_id: int | None = None  # in the job store


def find(feed_id: int, text: str, limit: int = 20, only: Listed | None = None, offset: int = 0) -> list[JobStatus]:
    """The job with this very id, or else those with each word of the text in their title or id."""
    with reading() as session:
        plan, connection = Plan.of(session, catalog.by_id(session, Feed, feed_id)), session.connection()
        text = text.replace("\0", " ").strip()
        if text and not only and (exact := _locate(connection, plan, text)):
            return [exact][offset:]
        keys: dict[str, None] = {}
        for table, which, order in _places(plan, only):
            if len(keys) < offset + limit:
                query = select(table.c.key).where(which, jobs.holds_words(table, text)).order_by(*order)
                keys |= dict.fromkeys(connection.scalars(query.limit(offset + limit)))
        return [found for key in list(keys)[offset : offset + limit] if (found := _locate(connection, plan, key))]


def _places(plan: Plan, only: Listed | None) -> Iterator[tuple[Table, ColumnElement[bool], list[Any]]]:
    """Each with an order that one of its indexes has."""
    ledger = plan.ledger
    if only in (None, "hidden"):
        yield HIDDEN, HIDDEN.c.feed_id == ledger.feed_id, [HIDDEN.c.key]
    if only is None:
        yield JOBS, job.source_id.in_(ledger.source_ids), [job.source_id, job.id]
        since = replace(ledger, after_change=changes.last_place_of(plan.feed, ledger.source_ids))
        yield LEDGER, and_(ledger.mine, since.may_differ(row.key)), [row.id]  # for jobs that have left the store
        yield DEPARTURES, DEPARTURES.c.feed_id == ledger.feed_id, [DEPARTURES.c.id]
    elif only != "hidden":
        yield LEDGER, and_(ledger.mine, row.state == only), [row.id]


def _locate(connection: Connection, plan: Plan, key: str) -> JobStatus | None:
    def latest_in(table: Table, order: Any) -> Any:
        query = select(table).where(table.c.feed_id == plan.feed.id, table.c.key == key)
        return connection.execute(query.order_by(order.desc()).limit(1)).first()

    ledger = plan.ledger
    columns = (job.id, job.title, ledger.differs.label("differs"))
    copies = (
        connection.execute(ledger.jobs_with_rows(each, *columns).where(job.key == key)) for each in ledger.source_ids
    )
    stored = next(filter(None, (each.first() for each in copies)), None)
    entry = connection.execute(select(LEDGER).where(ledger.mine, row.key == key)).first()
    has_document = bool(entry and (entry.present_since or entry.is_inherited))
    known: dict[str, Any] = {"has_document": has_document, "job_id": stored and stored.id}
    if hidden := latest_in(HIDDEN, HIDDEN.c.hidden_at):
        return JobStatus(key, hidden.title, "hidden", since=hidden.hidden_at, **known)
    if stored and (stored.differs or not entry):
        reason = "it, or the feed, has changed since it was last run"
        reason = reason if entry and entry.job_hash else "it has not been run yet"
        return JobStatus(key, stored.title, "waiting", reason=reason, **known)
    if stored and entry:
        version = connection.scalar(select(col(Version.number)).filter_by(id=entry.version_id))
        return JobStatus(key, stored.title, entry.state, entry.node, entry.error, version=version, **known)
    if entry:
        until = "you allow its removal" if entry.held_by and not entry.removal_confirmed else "the next sync"
        reason = f"it has left its source, and waits for {until}"
        return JobStatus(key, entry.title, "waiting", reason=reason, **known)
    if gone := latest_in(DEPARTURES, DEPARTURES.c.id):
        return JobStatus(key, gone.title, "removed", reason="it left its source", since=gone.removed_at)
    return None


def written_document(feed_id: int, key: str) -> Document | None:
    """Made again by the version that built it, from saved answers only. None unless that gives the very same."""
    with reading() as session:
        plan = Plan.of(session, catalog.by_id(session, Feed, feed_id))
        found = _locate(session.connection(), plan, key.replace("\0", " "))
        if not (found and found.state == "written" and found.job_id):
            return None
        entry = session.connection().execute(select(LEDGER).where(plan.ledger.mine, row.key == key)).one()
        version = session.get(Version, entry.version_id) if entry.version_id else None
    transformer = Transformer(Recipe.of_feed(version.graph if version else None, {}, None)._replace(expires_jobs=False))
    with suppress(JobWaits):
        job_now = decode(jobs.body(found.job_id) or b"{}")
        document = asyncio.run(transformer.run_async(job_now, JobAiContext(SavedAnswersOnly()))).document
        return document if content_hash(document) == entry.output_hash else None
    return None


def stored_ids(plan: Plan, keys: list[str]) -> dict[str, int]:
    """The job store's row for each of these identities that the feed still has."""
    with reading() as session:
        found = [jobs.row_ids(session, source.id, keys) for source in reversed(plan.sources)]
    return {key: job_id for each in found for key, job_id in each.items()}

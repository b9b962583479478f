"""Where each job of a feed stands, and why."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, FromClause, Row, and_, case, or_, select
from sqlmodel import Session, col

from pipeline_studio.common.documents import decode
from pipeline_studio.services.views import View
from pipeline_studio.store.ledger import Ledger, job, row
from pipeline_studio.store.overlay import overlay
from pipeline_studio.store.overlay.edits import summary
from pipeline_studio.store.tables import COMPANIES, DEPARTURES, EDITS, HIDDEN, LEDGER, SUMMARIES, Version
from pipeline_studio.sync.feed_sync import SOURCE, clash_reason
from pipeline_studio.sync.overlay.signatures import place_texts
from pipeline_studio.sync.plan import Plan

State = Literal["written", "filtered", "failed", "waiting", "removed", "hidden", "merged"]

edit = EDITS.c
OF_JOB = and_(edit.source_id == job.source_id, edit.key == job.key)


class JobStatus(View):
    key: str = Field(description="The job's id")
    title: str
    state: State
    node: str = Field("", description="Where it was filtered or failed")
    reason: str = ""
    has_document: bool = Field(False, description="At the destination")
    version: int | None = Field(None, description="Of the pipeline that last ran it")
    since: datetime | None = Field(None, description="When it was hidden or removed")
    source_id: int | None = Field(None, description="Null if it has left its source")
    source: str = ""
    company: str = ""
    place: str = ""
    published_at: str = ""
    duplicate_of: str | None = Field(None, description="The id of the job that it was merged into")
    is_edited: bool = False
    has_taken_id: bool = Field(False, description="Its id stands for another job, of an earlier source")
    is_blocked: bool = Field(False, description="It is hidden because its company is blocked")
    featured_until: datetime | None = None
    job_id: int | None = Field(None, description="Its number in the job store")


def jobs_of(ledger: Ledger) -> FromClause:
    """Every stored job, with its overlay and ledger rows."""
    return ledger.jobs.outerjoin(LEDGER, and_(ledger.mine, row.key == job.key))


def state_of(ledger: Ledger) -> ColumnElement[str]:
    """For `jobs_of`."""
    return case(
        (ledger.is_hidden(job.key), "hidden"),
        (overlay.duplicate_of.is_not(None), "merged"),
        (_clashes(ledger), "failed"),
        (ledger.differs, "waiting"),
        else_=row.state,
    )


def _clashes(ledger: Ledger) -> ColumnElement[bool]:
    return or_(*(and_(job.source_id == each, ledger.is_shadowed(each)) for each in ledger.source_ids))


def describe_stored(session: Session, plan: Plan, job_ids: Sequence[int]) -> list[JobStatus]:
    ledger, company = plan.ledger, COMPANIES.c
    joined = jobs_of(ledger).outerjoin(SUMMARIES, summary.job_id == job.id).outerjoin(EDITS, OF_JOB)
    joined = joined.outerjoin(HIDDEN, and_(HIDDEN.c.feed_id == ledger.feed_id, HIDDEN.c.key == job.key))
    query = select(
        *(job.id, job.source_id, job.key, job.title, summary.company, summary.place, summary.published_at),
        *(state_of(ledger).label("state"), _clashes(ledger).label("clashes"), overlay.duplicate_of, overlay.patch),
        *(row.node, row.error, row.job_hash, row.present_since, row.is_inherited, row.source_id.label("written_from")),
        *(edit.fields, edit.featured_until, edit.hidden_at.label("hidden_in_all"), HIDDEN.c.hidden_at),
        select(col(Version.number)).where(col(Version.id) == row.version_id).scalar_subquery().label("version"),
        select(company.is_blocked).where(company.key == summary.company_key).scalar_subquery().label("is_blocked"),
    )
    found = {
        each.id: each for each in session.connection().execute(query.select_from(joined).where(job.id.in_(job_ids)))
    }
    names = {source.id: source.name for source in plan.sources}
    return [_status(found[each], names) for each in job_ids if each in found]


def _status(found: Row[*tuple[Any, ...]], names: dict[int, str]) -> JobStatus:
    title = (found.fields or {}).get("title")
    has_own_row = found.written_from in (None, found.source_id) and not found.clashes
    status = JobStatus(
        key=found.key,
        title=title if isinstance(title, str) else found.title,
        state=found.state,
        has_document=has_own_row and bool(found.present_since or found.is_inherited),
        source_id=found.source_id,
        source=names[found.source_id],
        company=found.company or "",
        place=_place(found),
        published_at=found.published_at or "",
        has_taken_id=bool(found.clashes),
        is_edited=bool(found.fields),
        featured_until=found.featured_until,
        job_id=found.id,
    )
    if found.state == "hidden":
        status.since = found.hidden_at or found.hidden_in_all
        status.is_blocked = bool(found.is_blocked) and not status.since
        status.reason = "its company is blocked" if status.is_blocked else "in all feeds" if found.hidden_in_all else ""
    elif found.state == "merged":
        status.duplicate_of, status.reason = found.duplicate_of, f"Duplicate of {found.duplicate_of}"
    elif found.clashes:
        status.node, status.reason = SOURCE, clash_reason(status.source)
    elif found.state == "waiting":
        status.reason = (
            "it, or the feed, has changed since it was last run" if found.job_hash else "it has not been run yet"
        )
    else:
        status.node, status.reason, status.version = found.node, found.error, found.version
    return status


def _place(found: Row[*tuple[Any, ...]]) -> str:
    """With those that it has gained from its duplicates."""
    patch = decode(found.patch) if found.patch else {}
    return "; ".join(place_texts(patch)) if "locations" in patch else found.place or ""


def describe_gone(session: Session, plan: Plan, key: str) -> JobStatus | None:
    """A job that is in none of the feed's sources."""
    execute, ledger = session.connection().execute, plan.ledger
    entry = execute(select(LEDGER).where(ledger.mine, row.key == key)).first()
    has_document = bool(entry and (entry.present_since or entry.is_inherited))
    if hidden := execute(select(HIDDEN).where(HIDDEN.c.feed_id == ledger.feed_id, HIDDEN.c.key == key)).first():
        return JobStatus(key=key, title=hidden.title, state="hidden", since=hidden.hidden_at, has_document=has_document)
    if entry:
        until = "you allow its removal" if entry.held_by and not entry.removal_confirmed else "the next sync"
        reason = f"it has left its source, and waits for {until}"
        return JobStatus(key=key, title=entry.title, state="waiting", reason=reason, has_document=has_document)
    departure = DEPARTURES.c
    latest = (
        select(DEPARTURES)
        .where(departure.feed_id == ledger.feed_id, departure.key == key)
        .order_by(departure.id.desc())
    )
    if gone := execute(latest.limit(1)).first():
        return JobStatus(key=key, title=gone.title, state="removed", reason="it left its source", since=gone.removed_at)
    return None

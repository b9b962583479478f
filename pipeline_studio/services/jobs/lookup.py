"""Searching, filtering and sorting a feed's jobs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import batched
from typing import Any, Literal

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Select,
    String,
    Table,
    and_,
    cast,
    exists,
    func,
    literal,
    or_,
    select,
    true,
)
from sqlmodel import Session

from pipeline_studio.jobs.gazetteer import folded
from pipeline_studio.services.jobs import freshness
from pipeline_studio.services.jobs.selection import select_jobs
from pipeline_studio.services.jobs.states import (
    OF_JOB,
    JobStatus,
    State,
    describe_gone,
    describe_stored,
    edit,
    jobs_of,
    state_of,
)
from pipeline_studio.store import jobs
from pipeline_studio.store.database import reading
from pipeline_studio.store.ledger import Ledger, changes, job, row
from pipeline_studio.store.overlay import kept_out_keys
from pipeline_studio.store.overlay.edits import summary
from pipeline_studio.store.tables import DEPARTURES, EDITS, HIDDEN, LEDGER, OVERLAYS, Feed
from pipeline_studio.sync.plan import Plan

Listed = State | Literal["edited", "featured"]
Sort = Literal["added", "-added", "title", "-title", "company", "-company", "place", "-place", "date", "-date"]

_SORT_COLUMNS: dict[str, Any] = {
    "title": summary.words,
    "company": func.lower(summary.company),
    "place": summary.place,
    "date": summary.published_at,
}
_MAX_WORDS = 10
_WINDOW, _MANY_ROWS = 1_000, 5_000


def find(
    feed_id: int,
    text: str,
    limit: int = 20,
    only: Listed | None = None,
    offset: int = 0,
    source_id: int | None = None,
    sort: Sort = "-added",
) -> list[JobStatus]:
    """The jobs with this very id, or else those with each word of the text in their title, company, place or id.

    Jobs that have left their sources come last.
    """
    plan, text, wanted = freshness.fresh_plan(feed_id), text.replace("\0", " ").strip(), offset + limit
    source_ids = [each for each in plan.ledger.source_ids if source_id in (None, each)]
    with reading() as session:
        if text and not only and (exact := _with_id(session, plan, source_ids, text)):
            return exact[offset:wanted]
        job_ids = [] if only == "removed" else _stored(session, plan.ledger, source_ids, text, only, sort, wanted)
        found = describe_stored(session, plan, job_ids[offset:])
        if len(job_ids) < wanted and source_id is None and (text or only):
            keys = _gone(session, plan, text, only, wanted - len(job_ids))[max(offset - len(job_ids), 0) :]
            found += filter(None, (describe_gone(session, plan, key) for key in keys))
        return found


def _with_id(session: Session, plan: Plan, source_ids: list[int], key: str) -> list[JobStatus]:
    if job_ids := [each for source_id in source_ids for each in jobs.row_ids(session, source_id, [key]).values()]:
        return describe_stored(session, plan, job_ids)
    gone = describe_gone(session, plan, key) if len(source_ids) == len(plan.sources) else None
    return [gone] if gone else []


def _stored(
    session: Session, ledger: Ledger, source_ids: list[int], text: str, only: Listed | None, sort: Sort, wanted: int
) -> list[int]:
    scalars = session.connection().scalars
    columns = [each for each in (_SORT_COLUMNS.get(sort.lstrip("-")), summary.job_id) if each is not None]
    matching = select(summary.job_id).where((summary.source_id + 0).in_(source_ids), _has_words(text))
    matching = matching.order_by(*(each.desc() if sort.startswith("-") else each for each in columns))
    if not only:
        return list(scalars(matching.limit(wanted)))
    in_state = select(job.id).select_from(jobs_of(ledger)).where(_is_listed(ledger, only))
    for likely in _likely(session, ledger, matching, only):
        window = list(scalars(likely.limit(size := _WINDOW + 2 * wanted)))
        fitting = {
            each
            for page in batched(window, _WINDOW, strict=False)
            for each in scalars(in_state.where(job.id.in_(page)))
        }
        if len(fitting) >= wanted or len(window) < size:
            return [each for each in window if each in fitting][:wanted]
    candidates = in_state.where(job.source_id.in_(source_ids), _may_be_listed(ledger, only))
    return list(scalars(matching.where(summary.job_id.in_(candidates)).limit(wanted)))


def _likely(session: Session, ledger: Ledger, matching: Select[Any], only: Listed) -> Iterator[Select[Any]]:
    """For a state that very many jobs may be in: lists of which the first few should fill the page."""
    if only not in ("written", "waiting", "filtered"):
        return
    yield matching
    rows = select(row.id).where(ledger.mine, row.state == only)
    if only != "waiting" and session.connection().scalar(rows.offset(_MANY_ROWS).limit(1)):
        yield matching.where(rows.where(row.key == summary.key).exists())


def _has_words(text: str) -> ColumnElement[bool]:
    tests = (
        or_(
            and_(true(), *(summary.words.contains(each, autoescape=True) for each in folded(word).split() or [word])),
            summary.key.contains(word, autoescape=True),
        )
        for word in text.split()[:_MAX_WORDS]
    )
    return and_(true(), *tests)


def _is_listed(ledger: Ledger, only: Listed) -> ColumnElement[bool]:
    if only == "edited":
        return exists().where(OF_JOB, cast(edit.fields, String) != "{}")
    if only == "featured":
        return exists().where(OF_JOB, edit.featured_until.is_not(None))
    return state_of(ledger) == only


def _may_be_listed(ledger: Ledger, only: Listed) -> ColumnElement[bool]:
    """A test that an index can answer, and that no job of the list fails."""
    if only == "waiting":
        return true() if ledger.after_change is None else ledger.may_differ(job.key)
    marks, rows = OVERLAYS.alias().c, LEDGER.alias().c
    of_feed = select(marks.key).where(marks.feed_id == ledger.feed_id)
    in_state = select(rows.key).where(rows.feed_id == ledger.feed_id, rows.state == literal(only, literal_execute=True))
    keys: Select[Any] | CompoundSelect[Any] = {
        "hidden": kept_out_keys(ledger.feed_id),
        "merged": of_feed.where(marks.duplicate_of.is_not(None)),
        "edited": select(EDITS.alias().c.key),
        "featured": select(EDITS.alias().c.key),
    }.get(only, in_state)
    if only == "failed" and len(ledger.source_ids) > 1:
        keys = in_state.union_all(*(ledger.clashes(each, job.key).correlate(None) for each in ledger.source_ids[1:]))
    return job.key.in_(keys)


def _gone(session: Session, plan: Plan, text: str, only: Listed | None, wanted: int) -> list[str]:
    keys: dict[str, None] = {}
    for table, which in _traces(plan, only):
        is_stored = exists().where(job.source_id.in_(plan.ledger.source_ids), job.key == table.c.key)
        query = select(table.c.key).where(which, jobs.holds_words(table, text), ~is_stored)
        order = table.c.id.desc() if table is DEPARTURES else table.c.key
        keys |= dict.fromkeys(session.connection().scalars(query.order_by(order).limit(wanted)))
    return list(keys)[:wanted]


def _traces(plan: Plan, only: Listed | None) -> Iterator[tuple[Table, ColumnElement[bool]]]:
    """The tables that remember a job after it has left."""
    ledger = plan.ledger
    if only in (None, "hidden"):
        yield HIDDEN, HIDDEN.c.feed_id == ledger.feed_id
    if only in (None, "waiting"):
        since = replace(ledger, after_change=changes.last_cursor_of(plan.feed, ledger.source_ids))
        yield LEDGER, and_(ledger.mine, since.may_differ(row.key), ~ledger.is_hidden(row.key))
    if only in (None, "removed"):
        yield DEPARTURES, DEPARTURES.c.feed_id == ledger.feed_id


def stored_ids(plan: Plan, keys: list[str]) -> dict[str, int]:
    """The job store's row for each of these identities that the feed still has."""
    with reading() as session:
        return {each.key: each.job_id for each in select_jobs(session, plan, keys, must_exist=False) if each.job_id}


def editor_link(feed: Feed, job_id: int | None) -> str:
    return f"/pipelines/{feed.pipeline_id}?scope=feed-{feed.id}&job={job_id}" if feed.pipeline_id and job_id else ""

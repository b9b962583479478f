"""From the ids that a user names to the jobs that they stand for in a feed."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import func, literal, null, select
from sqlmodel import Session

from pipeline_studio.common.documents import without_nul
from pipeline_studio.common.errors import NotFound
from pipeline_studio.store.ledger import job, row
from pipeline_studio.store.overlay import overlay
from pipeline_studio.store.tables import HIDDEN, Edit
from pipeline_studio.sync.plan import Plan


class SelectedJob(NamedTuple):
    key: str
    title: str
    source_id: int
    job_id: int | None  # None if it has left the job store


def select_jobs(
    session: Session, plan: Plan, keys: Sequence[str], source_id: int | None = None, must_exist: bool = True
) -> list[SelectedJob]:
    """Where several sources have an id, it is the job that the feed delivers, unless a source is named."""
    ledger, wanted = plan.ledger, [without_nul(key) for key in dict.fromkeys(keys)]
    stored = select(job.key, job.title, job.source_id, job.id).select_from(ledger.jobs).where(job.key.in_(wanted))
    sources = [each for each in ledger.source_ids if source_id in (None, each)]
    first = ledger.source_ids[0]
    queries = [
        stored.where(job.source_id.in_(sources), overlay.state == "winner"),
        *(stored.where(job.source_id == each) for each in sources),
        select(row.key, row.title, func.coalesce(row.source_id, first), null()).where(ledger.mine, row.key.in_(wanted)),
        select(HIDDEN.c.key, HIDDEN.c.title, literal(first), null()).where(
            HIDDEN.c.feed_id == ledger.feed_id, HIDDEN.c.key.in_(wanted)
        ),
    ]
    found: dict[str, SelectedJob] = {}
    for query in queries:
        for each in session.connection().execute(query) if len(found) < len(wanted) else ():
            found.setdefault(each[0], SelectedJob._make(each))
    if must_exist and (missing := [key for key in wanted if key not in found]):
        raise NotFound(f"The feed “{plan.feed.name}” has no job with the id “{missing[0]}”")
    return [found[key] for key in wanted if key in found]


def edit_of(session: Session, source_id: int, key: str) -> Edit:
    """A new one is added to the session."""
    edit = session.get(Edit, (source_id, key)) or Edit(source_id=source_id, key=key)
    session.add(edit)
    return edit


def drop_if_empty(session: Session, edit: Edit) -> None:
    if not (edit.fields or edit.featured_until or edit.hidden_at):
        session.flush()
        session.delete(edit)

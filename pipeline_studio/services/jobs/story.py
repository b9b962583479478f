"""One job's whole story: as it is stored, its edits and duplicates, where it stands, and its document."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from pydantic import Field, JsonValue
from sqlalchemy import and_, select
from sqlmodel import Session

from pipeline_studio.common.documents import Document, content_hash, decode
from pipeline_studio.common.errors import NotFound
from pipeline_studio.common.paths import parse_path, read_path
from pipeline_studio.engine.ai.questions import JobAiContext, JobWaits
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.services.jobs import freshness
from pipeline_studio.services.jobs.lookup import editor_link
from pipeline_studio.services.jobs.selection import select_jobs
from pipeline_studio.services.jobs.states import JobStatus, describe_gone, describe_stored
from pipeline_studio.services.preview.trial import SavedAnswersOnly
from pipeline_studio.services.views import View
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.manual import ManualSource
from pipeline_studio.store import jobs
from pipeline_studio.store.database import reading
from pipeline_studio.store.ledger import job, row
from pipeline_studio.store.overlay import overlay, patched
from pipeline_studio.store.overlay.edits import company_key, company_name
from pipeline_studio.store.tables import JOBS, OVERLAYS, Company, Edit, Job, Version
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.transform import Recipe, Transformer

_DUPLICATES_LISTED = 100


class FieldEdit(View):
    field: str
    value: JsonValue
    source_value: JsonValue


class Story(View):
    status: JobStatus
    stored: dict[str, JsonValue] | None = Field(None, description="As its source gave it; null if it has left")
    job: dict[str, JsonValue] | None = Field(None, description="With its edits, and the places of its duplicates")
    document: dict[str, JsonValue] | None = Field(None, description="Null unless it can be made again exactly")
    first_seen_at: datetime | None = None
    edits: list[FieldEdit] = []
    company_name: str = Field("", description="The name to edit or block its company by")
    company_edits: list[FieldEdit] = []
    duplicates: list[JobStatus] = Field([], description="The others of its group, the one that is delivered first")
    is_added_by_hand: bool = False
    editor_link: str = ""


def story(feed_id: int, key: str, source_id: int | None = None) -> Story:
    plan = freshness.fresh_plan(feed_id)
    with reading() as session:
        chosen = select_jobs(session, plan, [key], source_id, must_exist=False)
        stored_row = session.get(Job, chosen[0].job_id) if chosen and chosen[0].job_id else None
        if not stored_row:
            if gone := describe_gone(session, plan, key.replace("\0", " ")):
                return Story(status=gone)
            raise NotFound(f"The feed “{plan.feed.name}” has no job with the id “{key}”")
        (status,) = describe_stored(session, plan, [stored_row.id])
        stored, edit = decode(unpack(stored_row.body)), session.get(Edit, (stored_row.source_id, stored_row.key))
        own = edit.fields if edit else {}
        name = company_name(patched(stored, own).get("company"))
        company = session.get(Company, company_key(name))
        duplicates = _others_of_group(session, plan, status)
    source = next(each for each in plan.sources if each.id == stored_row.source_id)
    return Story(
        status=status,
        stored=stored,
        job=decode(jobs.body(stored_row.id, plan.view) or b"null"),
        document=_document(plan, status),
        first_seen_at=datetime.fromtimestamp(stored_row.first_seen_at, UTC) if stored_row.first_seen_at else None,
        edits=_compared(own, stored),
        company_name=name,
        company_edits=_compared(company.fields if company else {}, stored),
        duplicates=duplicates,
        is_added_by_hand=SOURCE_TYPES[source.type] is ManualSource,
        editor_link=editor_link(plan.feed, stored_row.id),
    )


def _compared(fields: Document, stored: Document) -> list[FieldEdit]:
    return [
        FieldEdit(field=path, value=value, source_value=read_path(stored, parse_path(path)))
        for path, value in fields.items()
    ]


def _others_of_group(session: Session, plan: Plan, status: JobStatus) -> list[JobStatus]:
    winner = status.duplicate_of or status.key
    of_job = and_(job.source_id == overlay.source_id, job.key == overlay.key)
    members = select(job.id).join_from(OVERLAYS, JOBS, of_job).where(overlay.feed_id == plan.feed.id)
    queries = (
        members.where(overlay.key == winner, overlay.state == "winner"),
        members.where(overlay.duplicate_of == winner),
    )
    job_ids = [each for query in queries for each in session.connection().scalars(query.limit(_DUPLICATES_LISTED))]
    return (
        describe_stored(session, plan, [each for each in job_ids if each != status.job_id])
        if status.job_id in job_ids or status.duplicate_of
        else []
    )


def written_document(feed_id: int, key: str) -> Document | None:
    return story(feed_id, key).document


def _document(plan: Plan, status: JobStatus) -> Document | None:
    """Made again by the version that built it, from saved answers only. None unless that gives the very same."""
    if status.state != "written" or not status.job_id:
        return None
    with reading() as session:
        query = select(row.version_id, row.output_hash).where(plan.ledger.mine, row.key == status.key)
        version_id, output_hash = session.connection().execute(query).first() or (None, None)
        version = session.get(Version, version_id) if version_id else None
    graph = version.graph if version else None
    transformer = Transformer(Recipe.of_feed(graph, {}, None)._replace(expires_jobs=False))
    with suppress(JobWaits):
        job_now = decode(jobs.body(status.job_id, plan.view._replace(graph=graph)) or b"{}")
        document = asyncio.run(transformer.run_async(job_now, JobAiContext(SavedAnswersOnly()))).document
        return document if content_hash(document) == output_hash else None
    return None

"""Jobs that the owner adds by hand. A feed keeps them in a source of their own, which its first one creates."""

import uuid
from datetime import date

from pydantic import Field, field_validator
from sqlmodel import Session

from pipeline_studio.common.documents import content_hash, encode, title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.settings import Settings
from pipeline_studio.jobs import shape
from pipeline_studio.jobs.packing import pack
from pipeline_studio.services.consent import UNASKED, Consent
from pipeline_studio.services.jobs.selection import select_jobs
from pipeline_studio.services.names import fresh_name
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.manual import ManualSource
from pipeline_studio.store import catalog, jobs
from pipeline_studio.store.database import writing
from pipeline_studio.store.tables import Edit, Feed, FeedSource, SourceRow, now
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.requests import request_edited

_TYPE = next(name for name, kind in SOURCE_TYPES.items() if kind is ManualSource)


class NewJob(Settings):
    title: str = Field(min_length=1, max_length=300, title="Title")
    company: str = Field(min_length=1, max_length=200, title="Company")
    location: str = Field(
        "", max_length=1_000, title="Places", description="Such as “Lyon, France; Berlin” or “Remote”."
    )
    apply_url: str = Field("", title="Link to apply")
    description: str = Field("", max_length=100_000, title="Description", description="Text or HTML.")
    employment_type: str = Field("", max_length=100, title="Employment type", description="Such as full-time.")
    expires_at: date | None = Field(None, title="Last day")

    @field_validator("title", "company", mode="before")
    @classmethod
    def _trimmed(cls, text: object) -> object:
        return text.strip() if isinstance(text, str) else text

    @field_validator("apply_url")
    @classmethod
    def _is_a_link(cls, url: str) -> str:
        if url.strip() and not url.strip().lower().startswith(("http://", "https://", "mailto:")):
            raise ValueError("must start with https://, http:// or mailto:")
        return url.strip()


def add_job(feed_id: int, new: NewJob) -> str:
    """Returns its id."""
    if new.expires_at and new.expires_at < now().date():
        raise UserError("The last day has passed. Choose today or a later day")
    key = f"manual-{uuid.uuid4().hex[:12]}"
    job = shape.job(
        id=key,
        title=new.title,
        description=new.description,
        source=_TYPE,
        apply_url=new.apply_url,
        published_at=now().isoformat(),
        company_name=new.company,
        locations=[shape.place(text=new.location)] if new.location else [],
        employment_type=new.employment_type,
        expires_at=new.expires_at and new.expires_at.isoformat(),
        extra={},
    )
    with writing() as session:
        source = _source_of(session, catalog.by_id(session, Feed, feed_id))
        jobs.save(
            session, source.id, [jobs.NewJob(source.id, key, "", content_hash(key), title_of(job), *pack(encode(job)))]
        )
        request_edited(session, source.id, [key])
    return key


def delete_job(feed_id: int, key: str, consent: Consent = UNASKED) -> None:
    with writing() as session:
        plan = Plan.of(session, catalog.by_id(session, Feed, feed_id))
        (job,) = select_jobs(session, plan, [key])
        if not any(each.id == job.source_id and each.type == _TYPE for each in plan.sources):
            raise UserError("Only a job that was added by hand can be deleted. Hide this one instead")
        consent.confirm_deletion(job.title, "Its document is removed. This cannot be undone.")
        jobs.remove_by_identity(session, job.source_id, [job.key])
        if edit := session.get(Edit, (job.source_id, job.key)):
            session.delete(edit)
        request_edited(session, job.source_id, [job.key])


def _source_of(session: Session, feed: Feed) -> SourceRow:
    sources = catalog.sources_of(session, feed.id)
    if source := next((each for each in sources if each.type == _TYPE), None):
        return source
    source = SourceRow(
        name=fresh_name(session, SourceRow, ManualSource.label), type=_TYPE, settings={}, fetched_at=now()
    )
    session.add(source)
    session.flush()
    session.add(FeedSource(feed_id=feed.id, source_id=source.id, position=len(sources)))
    feed.revision += 1
    return source

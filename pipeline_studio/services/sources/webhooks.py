"""Jobs and deletions posted to a webhook source."""

from pipeline_studio.common.documents import Document, content_hash, encode, title_of
from pipeline_studio.common.errors import UserError
from pipeline_studio.jobs.packing import pack
from pipeline_studio.services.feeds.controls import deliver_soon
from pipeline_studio.sources.webhook import MAX_BODY_BYTES as MAX_BODY_BYTES
from pipeline_studio.sources.webhook import PART, WebhookSource
from pipeline_studio.store import bookmarks, catalog, jobs
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import SourceRow, now
from pipeline_studio.sync.fetch import reconversion
from pipeline_studio.sync.fetch.source import configured_source


class NotAdmitted(UserError):
    pass


def admit(name: str, token: str) -> tuple[int, WebhookSource]:
    """The refusal does not tell a wrong name from a wrong secret."""
    with reading() as session:
        row = catalog.find(session, SourceRow, name)
    if row and isinstance(source := configured_source(row), WebhookSource) and source.admits(token):
        return row.id, source
    raise NotAdmitted("No webhook source has this name and secret. Send the header “Authorization: Bearer SECRET”")


def receive(source_id: int, source: WebhookSource, body: bytes) -> Document:
    """Store the request in one transaction, and have the source's feeds sync."""
    with reading() as session:
        row = catalog.by_id(session, SourceRow, source_id)
    changes = source.changes(body, bookmarks.mapping(row))
    if source.is_mapped and changes.jobs:
        reconversion.note(row, source)
        bookmarks.save_mapping(row, changes.reading.choice, {})
    rows = [
        jobs.NewJob(source_id, key, PART, content_hash(key), title_of(job), *pack(encode(job)))
        for key, job in changes.jobs.items()
    ]
    with writing() as session:
        row = catalog.by_id(session, SourceRow, source_id)
        jobs.save(session, source_id, rows)
        deleted = jobs.remove_by_identity(session, source_id, changes.deleted)
        row.fetched_at = now()
        feeds = catalog.feeds_reading(session, source_id)
    for feed in feeds:
        deliver_soon(feed.id, [*changes.jobs, *changes.deleted])
    remarks = {"failed": changes.failed, "warnings": list(changes.reading.questions.values())}
    return {"stored": len(rows), "deleted": deleted} | {name: each for name, each in remarks.items() if each}

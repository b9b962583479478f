"""Adding, changing and deleting sources."""

from dataclasses import dataclass

from sqlmodel import Session

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import UserError
from pipeline_studio.common.text.wording import counted, listed
from pipeline_studio.services import adapters
from pipeline_studio.services.feeds.controls import sync_soon
from pipeline_studio.services.names import available_name, fresh_name
from pipeline_studio.services.sources import uploads
from pipeline_studio.services.sources.source_forms import FilledForm
from pipeline_studio.services.specs import SourceSpec
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.base import Source
from pipeline_studio.store import bookmarks, catalog, fill_rates, pruning
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.locks import source_lock
from pipeline_studio.store.secrets import sealed
from pipeline_studio.store.tables import Feed, FillRate, SourceRow
from pipeline_studio.sync.fetch import lost_fields
from pipeline_studio.sync.fetch.source import FailedRecord, fetch


@dataclass(frozen=True)
class SourceView:
    row: SourceRow
    label: str
    origin: str
    feeds: list[Feed]
    is_unpriced: bool  # billed, and not yet read with these settings
    question: str  # what waits for the user's approval


@dataclass(frozen=True)
class Saved:
    row: SourceRow
    new_secret: str  # one that was made for the user, who sees it only now


def list_sources() -> list[SourceView]:
    with reading() as session:
        return [_view(session, row) for row in catalog.every(session, SourceRow)]


def get_source(source_id: int) -> SourceView:
    with reading() as session:
        return _view(session, catalog.by_id(session, SourceRow, source_id))


def _view(session: Session, row: SourceRow) -> SourceView:
    source = SOURCE_TYPES[row.type].model_construct(**adapters.for_form(row.settings))
    bookmark, feeds = bookmarks.current(row), catalog.feeds_reading(session, row.id)
    question = "" if bookmark.get("is_approved") else bookmark.get("question", "")
    return SourceView(row, source.label, source.origin(), feeds, source.is_billed and not bookmark, question)


def put_source(session: Session, spec: SourceSpec, placeholders: dict[str, str], row: SourceRow | None) -> SourceRow:
    """Create a source, or update the given one."""
    name = available_name(session, SourceRow, spec.name, row.id if row else None)
    settings = sealed(adapters.parse_adapter(SOURCE_TYPES, spec.type, spec.settings, f"Source “{name}”"))
    row = row or SourceRow(name=name, type=spec.type, settings=settings)
    if row.type != spec.type:
        row.bookmark = {}
    elif row.type == "webhook":
        _require_same_ids(row, settings)
    row.name, row.type, row.settings = name, spec.type, settings
    row.placeholders = adapters.storable_placeholders(placeholders, settings)
    session.add(row)
    session.flush()
    return row


def _require_same_ids(row: SourceRow, settings: Document) -> None:
    """Posted jobs cannot be read again, so under new ids nothing could update or delete them."""
    is_changed = any(row.settings.get(name) != settings.get(name) for name in Source.model_fields)
    if is_changed and row.job_count:
        raise UserError(f"“{row.name}” holds posted jobs, so their ids cannot change. Add another source instead")


def save_source(source_id: int | None, form: Document) -> Saved:
    filled = FilledForm.of(source_id, form)
    with reading() as session:
        name = form.get("name", "")
        if filled.upload and not name.strip():
            name = fresh_name(session, SourceRow, uploads.path_of(filled.upload).name.partition(".")[0])
        name = available_name(session, SourceRow, name, source_id)
    if filled.upload:
        uploads.require_usable(filled.source())
    spec = SourceSpec.model_validate({**filled.settings, "name": name, "type": filled.type})
    with writing() as session:
        row = catalog.by_id(session, SourceRow, source_id) if source_id else None
        row = put_source(session, spec, filled.placeholders, row)
    uploads.discard(filled.former_path, keep=_paths_in_use())
    return Saved(row, filled.new_secret)


def approve_spending(source_id: int, question: str) -> bool:
    """Consent to what the source asked, as the user saw it. Returns whether a feed's sync will now read it."""
    with source_lock(source_id):
        view = get_source(source_id)
        if not question or view.question != question:
            raise UserError("The estimate has changed. Look at the source again")
        bookmarks.save(view.row, bookmarks.current(view.row) | {"is_approved": True})
    for feed in view.feeds:
        sync_soon(feed.id)
    return bool(view.feeds)


def approve_spending_for(feed_name: str) -> None:
    """Consent to what the feed's sources asked in its last sync."""
    for view in list_sources():
        if view.question and feed_name in (feed.name for feed in view.feeds):
            approve_spending(view.row.id, view.question)


def refresh_source(source_id: int) -> str:
    """Read the source now, so that its jobs can be tested with. Returns what happened."""
    first_failure, failures = "", 0

    def note(record: FailedRecord) -> None:
        nonlocal first_failure, failures
        first_failure, failures = first_failure or f"{record.place}: {record.reason}", failures + 1

    fetched = fetch(source_id, note)
    if fetched.errors:
        raise UserError("; ".join(fetched.errors))
    if fetched.holds:
        return "The estimate is ready. Nothing more is read until you approve it."
    sentences = [f"{counted(fetched.stored, 'job')} stored."]
    if fetched.duplicates:
        sentences.append(f"{counted(fetched.duplicates, 'record')} repeated an id; the last of each was used.")
    if failures:
        sentences.append(f"{counted(failures, 'record')} cannot be used; the first is on {first_failure}.")
    with reading() as session:
        row, losses = catalog.by_id(session, SourceRow, source_id), fill_rates.with_losses(session, [source_id])
    if losses:
        sentences.append(f"It has changed, so its feeds will be held: {lost_fields.describe(losses, [row])}.")
    return " ".join(sentences)


def fill_rates_of(source_id: int, limit: int, offset: int) -> list[FillRate]:
    with reading() as session:
        return fill_rates.history(session, catalog.by_id(session, SourceRow, source_id).id, limit, offset)


def delete_source(source_id: int) -> None:
    with source_lock(source_id), writing() as session:
        row = catalog.by_id(session, SourceRow, source_id)
        if feeds := [feed.name for feed in catalog.feeds_reading(session, source_id)]:
            raise UserError(f"“{row.name}” is read by {listed(feeds)}. Take it out of the feed's settings first")
        session.delete(row)
    uploads.discard(row.settings.get("path", ""), keep=_paths_in_use())
    pruning.after_deleting()


def _paths_in_use() -> set[str]:
    with reading() as session:
        return {row.settings["path"] for row in catalog.every(session, SourceRow) if "path" in row.settings}

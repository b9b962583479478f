"""Adding, changing and deleting sources."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session

from pipeline_studio.common.documents import Document
from pipeline_studio.common.errors import NotFound, UserError
from pipeline_studio.common.text.wording import counted, listed
from pipeline_studio.services.consent import UNASKED, Consent
from pipeline_studio.services.feeds.controls import sync_soon
from pipeline_studio.services.names import available_name, fresh_name
from pipeline_studio.services.sources import uploads
from pipeline_studio.services.sources.losses import ask_about_losses
from pipeline_studio.services.specs import SourceSpec, require_revision
from pipeline_studio.services.stored_settings import StoredSettings, type_named
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.base import Source
from pipeline_studio.sources.waiting import cancellable
from pipeline_studio.store import bookmarks, catalog, fill_rates, pruning
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.locks import source_lock
from pipeline_studio.store.tables import Feed, FillRate, SourceRow
from pipeline_studio.sync.fetch import lost_fields
from pipeline_studio.sync.fetch.source import FailedRecord, Fetched, fetch

_records_read: dict[int, int] = {}  # by source, while this process reads it on request


@dataclass(frozen=True)
class SourceView:
    row: SourceRow
    source: Source  # with its secrets masked
    feeds: list[Feed]
    is_unpriced: bool  # billed, and not yet read with these settings
    question: str  # what waits for the user's approval

    @property
    def records_read(self) -> int | None:
        """So far, while it is being read."""
        return _records_read.get(self.row.id)

    def spec(self) -> SourceSpec:
        """With no secret, and no path on the server."""
        settings = {name: value for name, value in StoredSettings.of(self.row).shown().items() if name != "path"}
        return SourceSpec(name=self.row.name, type=self.row.type, settings=settings, revision=self.row.revision)


def list_sources() -> list[SourceView]:
    with reading() as session:
        return [_view(session, row) for row in catalog.every(session, SourceRow)]


def get_source(source_id: int) -> SourceView:
    with reading() as session:
        return _view(session, catalog.by_id(session, SourceRow, source_id))


def _view(session: Session, row: SourceRow) -> SourceView:
    source = SOURCE_TYPES[row.type].model_construct(**StoredSettings.of(row).masked())
    bookmark, feeds = bookmarks.current(row), catalog.feeds_reading(session, row.id)
    question = "" if bookmark.get("is_approved") else bookmark.get("question", "")
    return SourceView(row, source, feeds, source.is_billed and not bookmark, question)


def source_of(spec: SourceSpec, row: SourceRow | None, folder: Path | None = None) -> tuple[Source, StoredSettings]:
    """`folder` is that of the file which the spec comes from. Any other spec names a file only by an upload."""
    owner = f"Source “{spec.name}”" if folder else "Source"
    kind, settings = type_named(SOURCE_TYPES, spec.type, owner), dict(spec.settings)
    stored = StoredSettings.of(row) if row and row.type == spec.type else StoredSettings()
    if kind.takes_upload and not folder:
        if "path" in settings:
            raise UserError("Only `pipeline-studio apply` can name a file on the server. Upload the file instead")
        settings["path"] = str(uploads.path_of(spec.upload)) if spec.upload else stored.shown().get("path")
        if not settings["path"]:
            raise UserError("Choose a file to upload")
    return stored.updated(kind, settings, owner, folder)


def put_source(session: Session, spec: SourceSpec, row: SourceRow | None, folder: Path | None = None) -> SourceRow:
    """Create a source, or update the given one."""
    name, (_, stored) = _checked_name(session, spec, row), source_of(spec, row, folder)
    columns: Document = {
        "name": name,
        "type": spec.type,
        "settings": stored.sealed,
        "placeholders": stored.placeholders,
    }
    if not row:
        row = SourceRow(**columns)
    elif columns != row.model_dump(include=set(columns)):
        if row.type != spec.type:
            row.bookmark = {}
        elif SOURCE_TYPES[row.type].is_told_of_deletions:
            _require_same_ids(row, stored.sealed)
        if (row.type, row.settings) != (spec.type, stored.sealed):
            _forget_faults(row, is_retyped=row.type != spec.type)
        row.sqlmodel_update(columns | {"revision": row.revision + 1})
    session.add(row)
    session.flush()
    return row


def _forget_faults(row: SourceRow, is_retyped: bool) -> None:
    """They were those of other settings. A board's own stay, or each edit of the list would restart its week."""
    row.error, row.failed_count = "", 0
    row.failing = {part: state for part, state in row.failing.items() if part and not is_retyped}


def _checked_name(session: Session, spec: SourceSpec, row: SourceRow | None) -> str:
    if row:
        require_revision(spec.revision, row.revision, "source")
    if spec.upload and not spec.name:
        return row.name if row else fresh_name(session, SourceRow, uploads.path_of(spec.upload).name.partition(".")[0])
    return available_name(session, SourceRow, spec.name, row.id if row else None)


def _require_same_ids(row: SourceRow, settings: Document) -> None:
    """Posted jobs cannot be read again, so under new ids nothing could update or delete them."""
    is_changed = any(row.settings.get(name) != settings.get(name) for name in ("id_fields", "id_prefix"))
    if is_changed and row.job_count:
        raise UserError(f"“{row.name}” holds posted jobs, so their ids cannot change. Add another source instead")


def save_source(source_id: int | None, spec: SourceSpec, consent: Consent = UNASKED) -> int:
    with reading() as session:
        before = catalog.by_id(session, SourceRow, source_id) if source_id else None
        name = _checked_name(session, spec, before)
    source, stored = source_of(spec, before)
    if spec.upload:
        with cancellable(consent.require_not_cancelled):
            uploads.require_usable(source)
    if before and consent.is_open("losses"):
        ask_about_losses(before, name, source, stored, consent)
    consent.require_not_cancelled()
    with writing() as session:
        row = put_source(session, spec, catalog.by_id(session, SourceRow, source_id) if source_id else None)
    uploads.discard(before.settings.get("path", "") if before else "", keep=_paths_in_use())
    return row.id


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


def refresh_source(source_id: int, consent: Consent = UNASKED) -> str:
    """Read the source now, so that its jobs can be tested with. Returns what happened."""
    first_failure, failures = "", 0

    def note(record: FailedRecord) -> None:
        nonlocal first_failure, failures
        first_failure, failures = first_failure or f"{record.place}: {record.reason}", failures + 1

    def on_progress(so_far: Fetched) -> None:
        _records_read[source_id] = so_far.read
        consent.require_not_cancelled()

    try:
        fetched = fetch(source_id, note, on_progress)
    except IntegrityError:
        raise NotFound("This source no longer exists") from None  # it was deleted during the read
    finally:
        _records_read.pop(source_id, None)
    if fetched.errors:
        raise UserError("; ".join(fetched.errors))
    if fetched.holds:
        return "The estimate is ready. Nothing more is read until you approve it."
    sentences = [f"{counted(fetched.stored, 'job')} stored."]
    sentences += [f"{question}." for question in fetched.questions]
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


def delete_source(source_id: int, consent: Consent = UNASKED) -> None:
    with writing() as session:
        row = catalog.by_id(session, SourceRow, source_id)
        if feeds := [feed.name for feed in catalog.feeds_reading(session, source_id)]:
            raise UserError(f"“{row.name}” is read by {listed(feeds)}. Take it out of the feed's settings first")
        upload = " and its uploaded file" if SOURCE_TYPES[row.type].takes_upload else ""
        consent.confirm_deletion(row.name, f"Its {counted(row.job_count, 'stored job')}{upload} will be deleted too.")
        session.delete(row)
    uploads.discard(row.settings.get("path", ""), keep=_paths_in_use())
    pruning.after_deleting()


def _paths_in_use() -> set[str]:
    with reading() as session:
        return {row.settings["path"] for row in catalog.every(session, SourceRow) if "path" in row.settings}

"""Adding, changing and deleting sources."""

from dataclasses import dataclass

from sqlmodel import Session

from pipeline_studio.engine.documents import Document
from pipeline_studio.engine.nodes.base import counted
from pipeline_studio.errors import UserError
from pipeline_studio.operations import adapters, uploads
from pipeline_studio.operations.names import available_name, fresh_name, listed
from pipeline_studio.operations.specs import SourceSpec
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.locks import source_lock
from pipeline_studio.store.secrets import sealed
from pipeline_studio.store.tables import Feed, SourceRow
from pipeline_studio.sync.fetch import fetch


@dataclass(frozen=True)
class SourceView:
    row: SourceRow
    label: str
    origin: str
    feeds: list[Feed]


def list_sources() -> list[SourceView]:
    with reading() as session:
        return [_view(session, row) for row in catalog.every(session, SourceRow)]


def _view(session: Session, row: SourceRow) -> SourceView:
    source = SOURCE_TYPES[row.type].model_construct(**adapters.for_form(row.settings))
    return SourceView(row, source.label, source.origin(), catalog.feeds_reading(session, row.id))


def put_source(session: Session, spec: SourceSpec, placeholders: dict[str, str], row: SourceRow | None) -> SourceRow:
    """Create a source, or update the given one."""
    name = available_name(session, SourceRow, spec.name, row.id if row else None)
    settings = sealed(adapters.parse_adapter(SOURCE_TYPES, spec.type, spec.settings, f"Source “{name}”"))
    row = row or SourceRow(name=name, type=spec.type, settings=settings)
    row.name, row.type, row.settings = name, spec.type, settings
    row.placeholders = adapters.storable_placeholders(placeholders, settings)
    session.add(row)
    session.flush()
    return row


def source_form(source_id: int) -> Document:
    """What `save_source` takes, as it stands now and with no secret in it."""
    with reading() as session:
        row = catalog.by_id(session, SourceRow, source_id)
    return {"name": row.name, "source": {"type": row.type} | adapters.for_form(row.settings)}


def save_source(source_id: int | None, form: Document) -> int:
    """Save the dashboard's form. It names a file only by an upload, never by a path."""
    values = dict(form["source"])
    kind, upload = values.pop("type"), values.pop("upload", "")
    values.pop("path", None)
    with reading() as session:
        old = catalog.by_id(session, SourceRow, source_id) if source_id else None
        name = form.get("name", "")
        if upload and not name.strip():
            name = fresh_name(session, SourceRow, uploads.path_of(upload).name.partition(".")[0])
        name = available_name(session, SourceRow, name, source_id)
    stored = old.settings if old and old.type == kind else {}
    if kind == "file":
        if not upload and "path" not in stored:
            raise UserError("Choose a file to upload")
        values["path"] = str(uploads.path_of(upload)) if upload else stored["path"]
    settings = adapters.from_form(values, stored)
    if upload:
        uploads.require_usable(adapters.parse_adapter(SOURCE_TYPES, kind, settings, f"Source “{name}”"))
    placeholders = adapters.still_true(old.placeholders, stored, values) if old else {}
    with writing() as session:
        row = catalog.by_id(session, SourceRow, source_id) if source_id else None
        row = put_source(
            session, SourceSpec.model_validate({**settings, "name": name, "type": kind}), placeholders, row
        )
    uploads.discard(stored.get("path", ""), keep=_paths_in_use())
    return row.id


def refresh_source(source_id: int) -> str:
    """Read the source now, so that its jobs can be tested with. Returns what happened."""
    first_failure, failures = "", 0

    def note(place: str, title: str, reason: str) -> None:
        nonlocal first_failure, failures
        first_failure, failures = first_failure or f"{place}: {reason}", failures + 1

    fetched = fetch(source_id, note)
    if fetched.errors:
        raise UserError("; ".join(fetched.errors))
    sentences = [f"{counted(fetched.stored, 'job')} stored."]
    if fetched.duplicates:
        sentences.append(f"{counted(fetched.duplicates, 'record')} repeated an id; the last of each was used.")
    if failures:
        sentences.append(f"{counted(failures, 'record')} cannot be used; the first is on {first_failure}.")
    return " ".join(sentences)


def delete_source(source_id: int) -> None:
    with source_lock(source_id), writing() as session:
        row = catalog.by_id(session, SourceRow, source_id)
        if feeds := [feed.name for feed in catalog.feeds_reading(session, source_id)]:
            raise UserError(f"“{row.name}” is read by {listed(feeds)}. Take it out of the feed's settings first")
        session.delete(row)
    uploads.discard(row.settings.get("path", ""), keep=_paths_in_use())


def _paths_in_use() -> set[str]:
    with reading() as session:
        return {row.settings["path"] for row in catalog.every(session, SourceRow) if "path" in row.settings}

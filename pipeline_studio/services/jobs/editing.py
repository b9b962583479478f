"""Editing and featuring jobs, and telling duplicates apart. An edit holds in every feed of the job's source."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time

from sqlalchemy import select
from sqlmodel import Session

from pipeline_studio.common.documents import Document, encode, without_nul
from pipeline_studio.common.errors import JobError, NotFound, UserError
from pipeline_studio.common.paths import parse_path, path_text
from pipeline_studio.jobs import shape
from pipeline_studio.jobs.dates import closing_date, publish_date, utc_text
from pipeline_studio.jobs.places.cleaning import clean_places
from pipeline_studio.services.jobs.selection import SelectedJob, drop_if_empty, edit_of, select_jobs
from pipeline_studio.store import catalog
from pipeline_studio.store.database import writing
from pipeline_studio.store.overlay import overlay
from pipeline_studio.store.tables import DistinctPair, Edit, Feed, now
from pipeline_studio.sync.plan import Plan
from pipeline_studio.sync.requests import request_edited

MAX_EDIT_BYTES = 200_000
_MAX_POSITION = 999
_DATES = {"published_at": publish_date, "expires_at": closing_date}


def edit_job(feed_id: int, key: str, fields: Document, source_id: int | None = None) -> None:
    """Adds to the job's edits."""
    values = {
        path: value for field, given in fields.items() for path, value in _cleaned(field_path(field), given).items()
    }
    with writing() as session:
        (job,) = _select(session, feed_id, [key], source_id)
        edit = edit_of(session, job.source_id, job.key)
        edit.fields = checked_size({path: value for path, value in edit.fields.items() if path not in values} | values)
        _save(session, edit)


def undo_edits(feed_id: int, key: str, field: str | None = None, source_id: int | None = None) -> None:
    """Of one field, or of all."""
    undone = {field_path(field), *(["location"] if field == "locations" else [])} if field else None
    with writing() as session:
        (job,) = _select(session, feed_id, [key], source_id)
        edit = edit_of(session, job.source_id, job.key)
        edit.fields = {path: value for path, value in edit.fields.items() if undone and path not in undone}
        _save(session, edit)


def feature(feed_id: int, keys: Sequence[str], until: date | None) -> None:
    """Through that day (UTC). None ends it now."""
    end = datetime.combine(until, time(23, 59, 59), UTC) if until else None
    if end and end <= now():
        raise UserError("That date has passed. Choose today or a later day")
    with writing() as session:
        for job in _select(session, feed_id, keys):
            edit = edit_of(session, job.source_id, job.key)
            edit.featured_until = end
            _save(session, edit)


def separate(feed_id: int, key: str, source_id: int | None = None) -> None:
    """The job is never again merged with the one that it is a duplicate of now."""
    with writing() as session:
        query = select(overlay.source_id, overlay.duplicate_of).where(
            overlay.feed_id == feed_id, overlay.key == without_nul(key), overlay.duplicate_of.is_not(None)
        )
        found = (
            session.connection().execute(query.where(overlay.source_id == source_id) if source_id else query).first()
        )
        if not found:
            raise NotFound(f"The job “{key}” is not a duplicate in this feed")
        (winner,) = _select(session, feed_id, [found.duplicate_of])
        session.merge(
            DistinctPair(source_id=found.source_id, key=key, other_source_id=winner.source_id, other_key=winner.key)
        )
        request_edited(session, found.source_id, [key])


def field_path(field: str) -> str:
    """Spelled one way."""
    try:
        path = parse_path(field)
    except ValueError as error:
        raise UserError(f"The field: {error}") from None
    if not isinstance(path[0], str) or not all(
        isinstance(each, str) or each in range(_MAX_POSITION + 1) for each in path
    ):
        raise UserError(f"“{field}” cannot be edited. Name one field, such as title or locations[0].city")
    if path == ("id",):
        raise UserError("A job's id cannot be edited")
    return path_text(path)


def checked_size(fields: Document) -> Document:
    if len(encode(fields)) > MAX_EDIT_BYTES:
        raise UserError(f"The edits are larger than the limit of {MAX_EDIT_BYTES // 1000} kB")
    return fields


def _cleaned(path: str, value: object) -> Document:
    """Places and dates can be typed as a source would write them."""
    if path == "locations" and isinstance(value, str):
        places = clean_places([shape.place(text=value)])
        return {"locations": places, "location": places[0] if places else dict(shape.NOWHERE)}
    if path not in _DATES or not value:
        return {path: None if path in _DATES else value}
    try:
        moment = _DATES[path](value)
    except JobError as error:
        raise UserError(f"{path}: {error}") from None
    if not moment:
        raise UserError(f"“{value}” is not a date. Write it as 2030-12-31")
    return {path: utc_text(moment)}


def _select(session: Session, feed_id: int, keys: Sequence[str], source_id: int | None = None) -> list[SelectedJob]:
    return select_jobs(session, Plan.of(session, catalog.by_id(session, Feed, feed_id)), keys, source_id)


def _save(session: Session, edit: Edit) -> None:
    request_edited(session, edit.source_id, [edit.key])
    drop_if_empty(session, edit)

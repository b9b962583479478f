"""Editing or blocking a company, for all its jobs in all feeds, now and later."""

import io
from typing import NamedTuple

from pydantic import Field, JsonValue
from sqlalchemy import func, select, true
from sqlmodel import Session, col

from pipeline_studio.common.documents import Document, without_nul
from pipeline_studio.common.errors import JobError, UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.common.values import as_boolean
from pipeline_studio.services.consent import UNASKED, Answer, Consent, Question
from pipeline_studio.services.jobs.editing import checked_size, field_path
from pipeline_studio.services.views import View
from pipeline_studio.sources.formats import read_stream
from pipeline_studio.sources.formats.context import FileContext
from pipeline_studio.sources.formats.records import parse_fields
from pipeline_studio.sources.producers.described import unwrapped
from pipeline_studio.store import catalog
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.overlay.edits import company_key, keys_of_companies, note_companies, summary
from pipeline_studio.store.tables import Company, Feed, SourceRow
from pipeline_studio.sync.overlay import summaries
from pipeline_studio.sync.requests import request_jobs

MAX_IMPORTED = 10_000
_PREFIX = "company."
_NAME_COLUMNS = ("company", "company_name", "name")
_COLUMN_FIELDS = {"new_name": "name", "display_name": "name", "website": "url", "logo_url": "logo"}


class CompanyEdits(View):
    name: str = Field(description="As the sources have it. Case, punctuation and a legal suffix do not matter")
    fields: dict[str, JsonValue] = Field(description="Set in the jobs' `company`, such as name, logo and url")
    is_blocked: bool


class _Change(NamedTuple):
    fields: Document | None = None  # None keeps what there is
    is_blocked: bool | None = None


def list_companies(name: str | None = None) -> list[CompanyEdits]:
    """Those that are edited or blocked."""
    with reading() as session:
        return [
            CompanyEdits(
                name=each.name,
                fields={path.removeprefix(_PREFIX): value for path, value in each.fields.items()},
                is_blocked=each.is_blocked,
            )
            for each in session.scalars(
                select(Company)
                .where(true() if name is None else col(Company.key) == company_key(name))
                .order_by(col(Company.key))
            )
        ]


def put_company(
    name: str, fields: Document | None = None, is_blocked: bool | None = None, consent: Consent = UNASKED
) -> None:
    """What is given replaces what there was. With no fields and no block, the company is as its sources have it."""
    _update_summaries()
    if is_blocked:
        with reading() as session:
            jobs = session.connection().scalar(select(func.count()).where(summary.company_key == _key(name))) or 0
        text = (
            f"Its {counted(jobs, 'job')} will be taken out of every feed, and so will later ones, until you unblock it."
        )
        consent.require(
            Question(
                topic="block", title=f"Block “{name}”?", text=text, answers=[Answer(label="Block", is_destructive=True)]
            )
        )
    with writing() as session:
        _deliver(session, [_put(session, name, _Change(fields, is_blocked), adds=False)])


def import_companies(file: bytes) -> int:
    """From a table with a row for each company. An empty cell changes nothing. Returns how many rows there were."""
    changes: list[tuple[str, _Change]] = []
    for line, raw in read_stream(io.BufferedReader(io.BytesIO(file)), FileContext()):
        if len(changes) == MAX_IMPORTED:
            raise UserError(f"The file has more than {MAX_IMPORTED:,} companies. Split it")
        try:
            changes.append(_read_row(unwrapped(parse_fields(raw)[0])[1]))
        except (UserError, JobError) as error:
            raise UserError(f"Line {line:,}: {error}. Nothing was imported") from None
    if not changes:
        raise UserError("The file has no companies. Give it a header row, and a row for each company")
    _update_summaries()
    with writing() as session:
        _deliver(session, [_put(session, name, change, adds=True) for name, change in changes])
    return len(changes)


def _read_row(row: Document) -> tuple[str, _Change]:
    cells = {"_".join(column.lower().split()): value for column, value in row.items() if value not in (None, "")}
    column = next((each for each in _NAME_COLUMNS if each in cells), None)
    if not column:
        raise UserError("it names no company. Put the name in a column called company")
    name, blocked = str(cells.pop(column)), cells.pop("blocked", None)
    if blocked is not None and as_boolean(blocked) is None:
        raise UserError(f"“{blocked}” in the column blocked must be yes or no")
    _key(name)
    return name, _Change({_COLUMN_FIELDS.get(each, each): value for each, value in cells.items()}, as_boolean(blocked))


def _key(name: str) -> str:
    if not (key := company_key(name)):
        raise UserError("Enter the company's name")
    return key


def _put(session: Session, name: str, change: _Change, adds: bool) -> str:
    company = session.get(Company, _key(name)) or Company(key=_key(name), name=without_nul(name.strip()))
    if change.fields is not None:
        fields = {field_path(_PREFIX + each): value for each, value in change.fields.items()}
        company.fields = checked_size(company.fields | fields if adds else fields)
    if change.is_blocked is not None:
        company.is_blocked = change.is_blocked
    session.add(company)
    session.flush()
    if not (company.fields or company.is_blocked):
        session.delete(company)
    return company.key


def _update_summaries() -> None:
    """They say which jobs are a company's."""
    with reading() as session:
        source_ids = [each.id for each in catalog.every(session, SourceRow)]
    summaries.update(source_ids)


def _deliver(session: Session, keys: list[str]) -> None:
    note_companies(session, keys)
    for feed in catalog.every(session, Feed):
        source_ids = [each.id for each in catalog.sources_of(session, feed.id)]
        their_jobs = keys_of_companies(keys).where(summary.source_id.in_(source_ids))
        if session.connection().scalar(their_jobs.limit(1)) is not None:
            request_jobs(session, feed, their_jobs)

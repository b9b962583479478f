"""The fixed table of the job shape. A value that does not fit its column leaves it null, and is still in `document`."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC
from typing import Any, NamedTuple

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.common.errors import JobError
from pipeline_studio.common.values import as_boolean, as_list, as_number, as_text
from pipeline_studio.jobs.dates import read_date


class Column(NamedTuple):
    sql_type: str
    path: tuple[str, ...]
    convert: Callable[[Any], object]


def _scalar_text(value: object) -> str | None:
    return None if value is None or isinstance(value, dict | list) else as_text(value)


def _text(*path: str) -> Column:
    return Column("text", path, _scalar_text)


def _texts(value: object) -> list[str] | None:
    if isinstance(value, dict):
        return None
    return [text for each in as_list(value) if (text := _scalar_text(each)) is not None]


def _moment(value: object) -> str | None:
    with suppress(JobError, OverflowError):  # day and month could be either way round; beyond year 9999 in UTC
        if moment := read_date(value):
            return moment.astimezone(UTC).isoformat()
    return None


COLUMNS = {
    "id": _text("id"),
    "title": _text("title"),
    "description": _text("description"),
    "company_name": _text("company", "name"),
    "company_url": _text("company", "url"),
    "company_logo": _text("company", "logo"),
    "location_city": _text("location", "city"),
    "location_state": _text("location", "state"),
    "location_country": _text("location", "country"),
    "apply_url": _text("apply_url"),
    "published_at": Column("timestamptz", ("published_at",), _moment),
    "tags": Column("text[]", ("tags",), _texts),
    "source": _text("source"),
    "is_remote": Column("boolean", ("is_remote",), as_boolean),
    "locations": Column("jsonb", ("locations",), lambda value: value if isinstance(value, list) else None),
    "employment_type": _text("employment_type"),
    "compensation_min": Column("numeric", ("compensation", "min"), as_number),
    "compensation_max": Column("numeric", ("compensation", "max"), as_number),
    "compensation_currency": _text("compensation", "currency"),
    "compensation_period": _text("compensation", "period"),
    "expires_at": Column("timestamptz", ("expires_at",), _moment),
    "document": Column("jsonb", (), lambda whole: whole),
}


def row_of(body: bytes) -> Document:
    """By column, as JSON values."""
    document = _without_nul(decode(body)) if rb"\u0000" in body else decode(body)
    row = {}
    for name, (_, path, convert) in COLUMNS.items():
        value = document
        for step in path:
            value = value.get(step) if isinstance(value, dict) else None
        row[name] = None if value is None else convert(value)
    return row


def _without_nul(value: Any) -> Any:
    """Neither text nor jsonb can hold it."""
    if isinstance(value, dict):
        return {_without_nul(key): _without_nul(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_nul(each) for each in value]
    return value.replace("\0", "\N{REPLACEMENT CHARACTER}") if isinstance(value, str) else value

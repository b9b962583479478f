"""From records to jobs for the store. It runs in workers too, so it touches no database."""

from typing import NamedTuple

from pipeline_studio.engine.documents import Document, content_hash, encode, title_of
from pipeline_studio.errors import JobError
from pipeline_studio.sources.base import Source
from pipeline_studio.sources.formats.records import PastLimit, Unreadable, parse_job

Content = tuple[str, bytes, str, bytes]  # identity, content hash, title, body


class Refused(NamedTuple):
    reason: str
    title: str = ""
    key: str | None = None  # of a job that is past a limit; its stored copy stays
    may_be_any_job: bool = False
    is_unreadable: bool = False


def content_of(key: str, job: Document) -> Content:
    return key, content_hash(job), title_of(job), encode(job)


def read_records(source: Source, id_prefix: str, records: list[bytes]) -> list[Content | Refused | None]:
    """None for a job that its publisher unlisted."""
    return [_read(source, id_prefix, raw) for raw in records]


def _read(source: Source, id_prefix: str, raw: bytes) -> Content | Refused | None:
    job = None
    try:
        job = parse_job(raw)
        return None if job is None else content_of(source.identity(job, id_prefix), source.completed(job))
    except Unreadable as error:
        return Refused(str(error), is_unreadable=True)
    except PastLimit as error:
        key = _identity_if_whole(source, id_prefix, error.fields)
        return Refused(str(error), title_of(error.fields), key, may_be_any_job=key is None)
    except JobError as error:
        return Refused(str(error), title_of(job or {}))


def _identity_if_whole(source: Source, id_prefix: str, fields: Document) -> str | None:
    try:
        is_whole = len(source.id_fields) == 1 or fields.keys() >= set(source.id_fields)
        return source.identity(fields, id_prefix) if is_whole else None
    except JobError:
        return None

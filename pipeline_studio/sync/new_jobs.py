"""From records to jobs for the store. It runs in workers too, so it touches no database."""

from typing import NamedTuple

from pipeline_studio.engine.documents import Document, encode, title_of
from pipeline_studio.engine.packing import Packed, pack
from pipeline_studio.errors import JobError
from pipeline_studio.sources.base import Source
from pipeline_studio.sources.formats.records import PastLimit, Unreadable, parse_record

Content = tuple[str, str, Packed]  # identity, title, body


class Refused(NamedTuple):
    reason: str
    title: str = ""
    key: str | None = None  # of a job that is past a limit; its stored copy stays
    may_be_any_job: bool = False
    is_unreadable: bool = False


def read_records(source: Source, id_prefix: str, records: list[bytes]) -> list[Content | Refused | None]:
    """None for a job that its publisher unlisted."""
    return [_read(source, id_prefix, raw) for raw in records]


def _read(source: Source, id_prefix: str, raw: bytes) -> Content | Refused | None:
    job = None
    try:
        job, is_verbatim = parse_record(raw)
        if job is None:
            return None
        key, whole = source.identity(job, id_prefix), source.completed(job)
        return key, title_of(whole), pack(raw if is_verbatim and whole is job else encode(whole))
    except Unreadable as error:
        return Refused(str(error), is_unreadable=True)
    except PastLimit as error:
        known = _identity_if_whole(source, id_prefix, error.fields)
        return Refused(str(error), title_of(error.fields), known, may_be_any_job=known is None)
    except JobError as error:
        return Refused(str(error), title_of(job or {}))


def _identity_if_whole(source: Source, id_prefix: str, fields: Document) -> str | None:
    try:
        is_whole = len(source.id_fields) == 1 or fields.keys() >= set(source.id_fields)
        return source.identity(fields, id_prefix) if is_whole else None
    except JobError:
        return None

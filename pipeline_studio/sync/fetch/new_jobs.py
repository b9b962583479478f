"""From records to jobs for the store. It runs in workers too, so it touches no database."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from pipeline_studio.common.documents import Document, encode, excerpt, title_of
from pipeline_studio.common.errors import BadRecord, JobError, job_error
from pipeline_studio.jobs.packing import Packed, pack
from pipeline_studio.sources.base import Source
from pipeline_studio.sources.error_replies import ERROR_REPLY, is_error_record
from pipeline_studio.sources.formats.records import Unreadable, parse_record

if TYPE_CHECKING:
    from pipeline_studio.sync.overlay.summarizing import Summary

type Summarizer = Callable[[Document], Summary]
type Content = tuple[str, str, Packed, Summary | None]  # identity, title, body


class Refused(NamedTuple):
    reason: str
    title: str = ""
    key: str | None = None  # its job's stored copy stays
    may_be_any_job: bool = False
    is_unreadable: bool = False


def read_records(
    source: Source, id_prefix: str, summarizer: Summarizer | None, records: Iterable[bytes]
) -> list[Content | Refused | None]:
    """None for a job that its publisher unlisted."""
    read = (_read(source, id_prefix, raw) for raw in records)
    # Summaries take a third less time in a pass of their own, as parsing empties the processor's caches.
    return [
        each if each is None or isinstance(each, Refused) else (*each[:-1], summarizer and summarizer(each[-1]))
        for each in (list(read) if summarizer else read)
    ]


def _read(source: Source, id_prefix: str, raw: bytes) -> tuple[str, str, Packed, Document] | Refused | None:
    job = None
    try:
        job, is_verbatim = parse_record(raw)
        if job is None:
            return None
        key, whole = source.identity(job, id_prefix), source.completed(job)
        body = pack(raw if is_verbatim and whole is job else encode(whole))
        return key, title_of(whole), body, whole
    except Unreadable as error:
        return Refused(str(error), is_unreadable=True)
    except BadRecord as error:
        known = source.identity_if_known(error.fields, id_prefix)
        return Refused(str(error), title_of(error.fields), known, may_be_any_job=known is None)
    except Exception as error:
        if job and is_error_record(job):  # a stream that ends with its server's error was cut short
            return Refused(f"{ERROR_REPLY}: {excerpt(job, 200)}", may_be_any_job=True)
        return Refused(str(job_error(error)), title_of(job or {}), may_be_any_job=not isinstance(error, JobError))

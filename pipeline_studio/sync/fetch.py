"""Brings the job store up to date with a source."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import xxhash
from pyroaring import BitMap64

from pipeline_studio.engine.documents import content_hash, encode, title_of
from pipeline_studio.errors import JobError, UserError
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.base import Part, Record, Source
from pipeline_studio.sources.formats.records import Unreadable, parse_job
from pipeline_studio.sources.shapes import SHAPE_VERSION
from pipeline_studio.store import catalog, jobs
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.locks import source_lock
from pipeline_studio.store.secrets import unsealed
from pipeline_studio.store.tables import SourceRow, now
from pipeline_studio.sync.chunks import in_chunks

_CHUNK_RECORDS = 2_000
_CHUNK_BYTES = 16_000_000
_ERRORS_SHOWN = 3

OnFailure = Callable[[str, str, str], None]  # a record's place, its title, the reason


@dataclass
class Fetched:
    read: int = 0
    duplicates: int = 0
    stored: int = 0
    errors: list[str] = field(default_factory=list)
    is_worth_retrying: bool = False  # the errors may pass
    holds: list[str] = field(default_factory=list)  # what waits for the user's decision


def configured_source(row: SourceRow) -> Source:
    return SOURCE_TYPES[row.type].model_validate(unsealed(row.settings))


def fetch(source_id: int, on_failure: OnFailure, on_progress: Callable[[Fetched], None] = lambda _: None) -> Fetched:
    """Read the source to its end. What cannot be read is in `errors`, and nothing is removed for it."""
    with source_lock(source_id):
        with reading() as session:
            row = catalog.by_id(session, SourceRow, source_id)
        fetched = _Fetch(source_id, configured_source(row), on_failure, on_progress).run()
        fetched.stored = jobs.count(source_id)
        with writing() as session:
            row = catalog.by_id(session, SourceRow, source_id)
            row.job_count, row.fetched_at, row.error = fetched.stored, now(), "; ".join(fetched.errors)
    return fetched


class _Fetch:
    def __init__(
        self, source_id: int, source: Source, on_failure: OnFailure, on_progress: Callable[[Fetched], None]
    ) -> None:
        self._source_id, self._source = source_id, source
        self._on_failure, self._on_progress = on_failure, on_progress
        self._fetched = Fetched()
        self._seen = BitMap64()
        self._unread_parts: set[str] = set()

    def run(self) -> Fetched:
        for part in self._source.parts():
            try:
                for chunk in in_chunks(part.records, _CHUNK_RECORDS, _CHUNK_BYTES):
                    self._store(part, chunk)
                    self._on_progress(self._fetched)
            except UserError as error:
                self._not_read(part, str(error))
        stored = jobs.ids_and_parts(self._source_id)
        gone = (job_id for job_id, part in stored if job_id not in self._seen and part not in self._unread_parts)
        while some := list(itertools.islice(gone, _CHUNK_RECORDS)):
            jobs.remove(some)
        return self._fetched

    def _store(self, part: Part, records: list[Record]) -> None:
        # The same bytes give the same job only under the same settings and conversions.
        recipe = [SHAPE_VERSION, part.name, self._source.id_fields, self._source.id_prefix]
        seed = xxhash.xxh3_64_intdigest(encode(recipe))
        raw_hashes = [xxhash.xxh3_128_digest(record.raw, seed) for record in records]
        known = jobs.find_by_raw_hash(self._source_id, raw_hashes)
        latest: dict[str, int | dict[str, Any]] = {}  # by identity: a stored job's row id, or a row to save
        identified = 0
        for record, raw_hash in zip(records, raw_hashes, strict=True):
            if raw_hash in known:
                job_id, key = known[raw_hash]
                latest[key] = job_id
            elif row := self._new_row(part, record, raw_hash):
                latest[row["key"]] = row
            else:
                continue
            identified += 1
        job_ids = [each for each in latest.values() if isinstance(each, int)]
        if rows := [each for each in latest.values() if isinstance(each, dict)]:
            job_ids += jobs.save(self._source_id, rows)
        seen_before = len(self._seen)
        self._seen.update(job_ids)
        self._fetched.read += identified
        self._fetched.duplicates += identified - (len(self._seen) - seen_before)

    def _new_row(self, part: Part, record: Record, raw_hash: bytes) -> dict[str, Any] | None:
        place, job = f"line {record.line:,}", None
        try:
            job = parse_job(record.raw)
            if job is None:
                return None
            key = self._source.identity(job)
        except Unreadable as error:
            self._not_read(part, f"{place}: {error}")
            return None
        except JobError as error:
            self._fetched.read += 1
            self._on_failure(f"{part.name} {place}".strip(), title_of(job or {}), str(error))
            return None
        return {
            "source_id": self._source_id,
            "key": key,
            "part": part.name,
            "raw_hash": raw_hash,
            "hash": content_hash(job),
            "title": title_of(job),
            "body": encode(job),
        }

    def _not_read(self, part: Part, reason: str) -> None:
        if part.name not in self._unread_parts or len(self._fetched.errors) < _ERRORS_SHOWN:
            self._fetched.errors.append(f"{part.name}: {reason}" if part.name else reason)
        self._unread_parts.add(part.name)

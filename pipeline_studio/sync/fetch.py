"""Brings the job store up to date with a source."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import xxhash
from pyroaring import BitMap64

from pipeline_studio.engine.documents import Document, encode, title_of
from pipeline_studio.errors import JobError, TryAgain, UserError
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.base import NeedsConsent, Part, Record, Source
from pipeline_studio.sources.formats.records import Unreadable, parse_job
from pipeline_studio.sources.shapes import SHAPE_VERSION
from pipeline_studio.store import bookmarks, catalog, jobs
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
        fetched = _Fetch(row, on_failure, on_progress).run()
        with writing() as session:
            fetched.stored = jobs.count(session, source_id)
            row = catalog.by_id(session, SourceRow, source_id)
            row.job_count, row.fetched_at, row.error = fetched.stored, now(), "; ".join(fetched.errors)
    return fetched


class _Fetch:
    """One read. It is the `Intake` that the source fills."""

    def __init__(self, row: SourceRow, on_failure: OnFailure, on_progress: Callable[[Fetched], None]) -> None:
        self._row, self._source_id, self._source = row, row.id, configured_source(row)
        self._on_failure, self._on_progress = on_failure, on_progress
        self.bookmark = bookmarks.current(row)
        self._fetched = Fetched()
        self._seen = BitMap64()
        self._unread_parts: set[str] = set()
        self._faults = 0

    def run(self) -> Fetched:
        try:
            self._source.read_into(self)
        except NeedsConsent as question:
            self._fetched.holds.append(f"{question}. {question.mend}")
        except (UserError, TryAgain) as error:
            self._not_read("", error)
        return self._fetched

    def remember(self, bookmark: Document) -> None:
        bookmarks.save(self._row, bookmark)
        self.bookmark = bookmark

    def take(self, part: Part) -> bool:
        faults_before = self._faults
        try:
            for chunk in in_chunks(part.records, _CHUNK_RECORDS, _CHUNK_BYTES):
                self._store(part, chunk)
                self._on_progress(self._fetched)
        except (UserError, TryAgain) as error:
            self._not_read(part.name, error)
        return self._faults == faults_before

    def remove(self, identities: Sequence[str]) -> None:
        with writing() as session:
            jobs.remove_by_identity(session, self._source_id, identities)

    def remove_unseen(self) -> None:
        # The nameless part is the whole source: unread, it also shields what the source held as another type.
        if "" not in self._unread_parts:
            self._remove_where(lambda job_id, part: job_id not in self._seen and part not in self._unread_parts)

    def keep_only(self, part_name: str) -> None:
        self._remove_where(lambda job_id, part: part != part_name)

    def _remove_where(self, is_gone: Callable[[int, str], bool]) -> None:
        gone = (job_id for job_id, part in jobs.ids_and_parts(self._source_id) if is_gone(job_id, part))
        while some := list(itertools.islice(gone, _CHUNK_RECORDS)):
            jobs.remove(some)

    def _store(self, part: Part, records: list[Record]) -> None:
        # The same bytes give the same job only under the same settings and conversions.
        recipe = [SHAPE_VERSION, part.name, self._source.job_settings()]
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
            with writing() as session:
                job_ids += jobs.save(session, self._source_id, rows)
        seen_before = len(self._seen)
        self._seen.update(job_ids)
        self._fetched.read += identified
        self._fetched.duplicates += identified - (len(self._seen) - seen_before)

    def _new_row(self, part: Part, record: Record, raw_hash: bytes) -> dict[str, Any] | None:
        place, job = f"{part.unit} {record.line:,}", None
        try:
            job = parse_job(record.raw)
            if job is None:
                return None
            key = self._source.identity(job, part.id_prefix)
        except Unreadable as error:
            self._not_read(part.name, f"{place}: {error}")
            return None
        except JobError as error:
            self._fetched.read += 1
            self._faults += 1
            self._on_failure(f"{part.name} {place}".strip(), title_of(job or {}), str(error))
            return None
        return jobs.new_row(self._source_id, key, part.name, raw_hash, self._source.completed(job))

    def _not_read(self, part_name: str, reason: Exception | str) -> None:
        if part_name not in self._unread_parts or len(self._fetched.errors) < _ERRORS_SHOWN:
            self._fetched.errors.append(f"{part_name}: {reason}" if part_name else str(reason))
        self._fetched.is_worth_retrying |= isinstance(reason, TryAgain)
        self._unread_parts.add(part_name)
        self._faults += 1

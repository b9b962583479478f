"""Brings the job store up to date with a source."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import xxhash
from pyroaring import BitMap64

from pipeline_studio.engine.documents import Document, encode, title_of, without_nul
from pipeline_studio.errors import JobError, TryAgain, UserError
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.base import NeedsConsent, Part, Record, Source
from pipeline_studio.sources.formats.records import PastLimit, Unreadable, parse_job
from pipeline_studio.sources.shapes import SHAPE_VERSION
from pipeline_studio.store import bookmarks, catalog, jobs
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.jobs import NewJob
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
        read = _Fetch(row, on_failure, on_progress)
        fetched = read.run()
        with writing() as session:
            row = catalog.by_id(session, SourceRow, source_id)
            row.fetched_at, row.error, fetched.stored = now(), without_nul("; ".join(fetched.errors)), row.job_count
            row.failing = {part: _failing(row.failing.get(part), why) for part, why in read.unread_parts.items() if why}
    return fetched


def _failing(before: Document | None, reason: str) -> Document:
    before = before or {"since": now().isoformat(), "reads": 0}
    return before | {"reads": before["reads"] + 1, "reason": reason}


class _Fetch:
    """One read. It is the `Intake` that the source fills."""

    def __init__(self, row: SourceRow, on_failure: OnFailure, on_progress: Callable[[Fetched], None]) -> None:
        self._row, self._source_id, self._source = row, row.id, configured_source(row)
        self._on_failure, self._on_progress = on_failure, on_progress
        self.bookmark = bookmarks.current(row)
        self._fetched = Fetched()
        self._seen = BitMap64()
        self.unread_parts: dict[str, str] = {}  # with the first reason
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
        with reading() as session:
            if catalog.by_id(session, SourceRow, self._source_id).job_count == len(self._seen):
                return
        # The nameless part is the whole source: unread, it also shields what the source held as another type.
        if "" not in self.unread_parts:
            self._remove_where(lambda job_id, part: job_id not in self._seen and part not in self.unread_parts)

    def keep_only(self, part_name: str) -> None:
        if self.bookmark.get("only") != part_name:
            self._remove_where(lambda job_id, part: part != part_name)
            self.remember({"only": part_name})

    def _remove_where(self, is_gone: Callable[[int, str], bool]) -> None:
        gone = (job_id for job_id, part in jobs.ids_and_parts(self._source_id) if is_gone(job_id, part))
        while some := list(itertools.islice(gone, _CHUNK_RECORDS)):
            with writing() as session:
                jobs.remove(session, self._source_id, jobs.job.id.in_(some))

    def _store(self, part: Part, records: list[Record]) -> None:
        # The same bytes give the same job only under the same settings and conversions.
        recipe = [SHAPE_VERSION, part.name, self._source.job_settings()]
        seed = xxhash.xxh3_64_intdigest(encode(recipe))
        raw_hashes = [xxhash.xxh3_128_digest(record.raw, seed) for record in records]
        known = jobs.find_by_raw_hash(self._source_id, raw_hashes)
        new_jobs: dict[str, tuple[int, NewJob]] = {}  # by identity, with the record's place in the chunk
        unchanged: dict[int, int] = {}  # that place, by row id
        identified = 0
        for at, (record, raw_hash) in enumerate(zip(records, raw_hashes, strict=True)):
            if raw_hash in known:
                unchanged[known[raw_hash]] = at
            elif new := self._new_job(part, record, raw_hash):
                new_jobs[new.key] = at, new
            else:
                continue
            identified += 1
        seen_before = len(self._seen)
        self._seen.update(list(unchanged))
        if new_jobs:
            self._save(new_jobs, unchanged)
        self._fetched.read += identified
        self._fetched.duplicates += identified - (len(self._seen) - seen_before)

    def _save(self, new_jobs: dict[str, tuple[int, NewJob]], unchanged: dict[int, int]) -> None:
        with writing() as session:
            stored = jobs.row_ids(session, self._source_id, list(new_jobs)) if unchanged else {}
            # Of two records with one id the last wins, even if that is the one already stored.
            last = [new for at, new in new_jobs.values() if at > unchanged.get(stored.get(new.key, 0), -1)]
            jobs.save(session, self._source_id, last)
            self._seen.update(list(jobs.row_ids(session, self._source_id, list(new_jobs)).values()))

    def _new_job(self, part: Part, record: Record, raw_hash: bytes) -> NewJob | None:
        job = None
        try:
            if (job := parse_job(record.raw)) is None:
                return None
            key = self._source.identity(job, part.id_prefix)
            return NewJob.of(self._source_id, key, part.name, raw_hash, self._source.completed(job))
        except Unreadable as error:
            self._not_read(part.name, f"{part.unit} {record.line:,}: {error}")
        except JobError as error:
            self._refuse(part, record, error.fields if isinstance(error, PastLimit) else job or {}, error)
        return None

    def _refuse(self, part: Part, record: Record, fields: Document, error: JobError) -> None:
        self._fetched.read += 1
        self._faults += 1
        reason = str(error)
        if isinstance(error, PastLimit) and not self._keep_stored_copy(part, fields):
            self.unread_parts.setdefault(part.name, "")
            reason += ". Its id cannot be read, so nothing is removed for this file or board"
        self._on_failure(f"{part.name} {part.unit} {record.line:,}".strip(), title_of(fields), reason)

    def _keep_stored_copy(self, part: Part, fields: Document) -> bool:
        """False if these fields do not say which job they belong to."""
        try:
            key = self._source.identity(fields, part.id_prefix)
        except JobError:
            return False
        if len(self._source.id_fields) > 1 and not fields.keys() >= set(self._source.id_fields):
            return False
        with reading() as session:
            self._seen.update(list(jobs.row_ids(session, self._source_id, [key]).values()))
        return True

    def _not_read(self, part_name: str, reason: Exception | str) -> None:
        if part_name not in self.unread_parts or len(self._fetched.errors) < _ERRORS_SHOWN:
            self._fetched.errors.append(f"{part_name}: {reason}" if part_name else str(reason))
        self._fetched.is_worth_retrying |= isinstance(reason, TryAgain)
        self.unread_parts[part_name] = self.unread_parts.get(part_name) or without_nul(str(reason))
        self._faults += 1

"""Brings the job store up to date with a source."""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import xxhash
from pyroaring import BitMap64
from sqlalchemy import func, select

from pipeline_studio.common.documents import Document, encode, without_nul
from pipeline_studio.common.errors import TryAgain, UserError
from pipeline_studio.common.text.wording import counted
from pipeline_studio.sources import SOURCE_TYPES
from pipeline_studio.sources.base import NeedsApproval, Part, Record, Source
from pipeline_studio.sources.producers import SHAPE_VERSION
from pipeline_studio.sources.waiting import cancellable
from pipeline_studio.store import bookmarks, catalog, fill_rates, jobs, source_reads
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.jobs import NewJob
from pipeline_studio.store.locks import source_lock
from pipeline_studio.store.secrets import unsealed
from pipeline_studio.store.tables import SourceRead, SourceRow, now
from pipeline_studio.sync.chunks import in_chunks
from pipeline_studio.sync.executors import Chunk, map_chunks
from pipeline_studio.sync.fetch import lost_fields, reconversion
from pipeline_studio.sync.fetch.job_writer import JobWriter
from pipeline_studio.sync.fetch.new_jobs import Content, Refused, read_records

_CHUNK_RECORDS = 2_000
_CHUNK_BYTES = 2_000_000
_ERRORS_SHOWN = 3
_LINES_SHOWN = 8
_FAILURES_KEPT = 100


class FailedRecord(NamedTuple):
    key: str | None
    title: str
    place: str
    reason: str


OnFailure = Callable[[FailedRecord], None]


@dataclass
class Fetched:
    read: int = 0
    duplicates: int = 0
    stored: int = 0
    errors: list[str] = field(default_factory=list)
    is_worth_retrying: bool = False  # the errors may pass
    holds: list[str] = field(default_factory=list)  # what waits for the user's approval
    questions: list[str] = field(default_factory=list)  # about the mapping, which only the user can settle
    failed: int = 0
    first_failures: list[FailedRecord] = field(default_factory=list)


class _Batch(NamedTuple):
    records: list[Record]
    hashes: list[bytes]
    known: dict[bytes, int]  # row ids, by hash


def configured_source(row: SourceRow) -> Source:
    return SOURCE_TYPES[row.type].model_validate(unsealed(row.settings))


def fetch(source_id: int, on_failure: OnFailure, on_progress: Callable[[Fetched], None] = lambda _: None) -> Fetched:
    """Read the source to its end. What cannot be read is in `errors`, and nothing is removed for it."""
    with source_lock(source_id):
        with reading() as session:
            row, is_measured = catalog.by_id(session, SourceRow, source_id), fill_rates.has_any(session, source_id)
        if row.job_count and not is_measured:  # so that there are rates to compare with
            lost_fields.measure(row)
        started = time.monotonic()
        read = _Fetch(row, on_failure, on_progress)
        fetched = read.run()
        lost_fields.measure(row, read.unread_parts)
        with writing() as session:
            settings, row = row.settings, catalog.by_id(session, SourceRow, source_id)
            row.fetched_at, fetched.stored = now(), row.job_count
            if row.settings == settings:  # else these are the faults of settings that are gone
                row.error, row.failed_count = without_nul("; ".join(fetched.errors)), fetched.failed
                unread = read.unread_parts.items()
                row.failing = {part: _failing(row.failing.get(part), why) for part, why in unread if why}
            message, failures = without_nul("; ".join(fetched.errors + fetched.questions)), fetched.first_failures
            source_reads.add(
                session,
                SourceRead(
                    source_id=source_id,
                    seconds=round(time.monotonic() - started, 2),
                    read=fetched.read,
                    stored=row.job_count,
                    failed=fetched.failed,
                    message=message,
                    failures=[each._asdict() for each in failures],
                ),
            )
    return fetched


def _failing(before: Document | None, reason: str) -> Document:
    before = before or {"since": now().isoformat(), "reads": 0}
    return before | {"reads": before["reads"] + 1, "reason": reason}


def _summary(parts_by_error: dict[str, list[str]]) -> list[str]:
    """Boards that failed alike share a line, so that a provider's outage is not reported 400 times."""
    lines = []
    for text, parts in itertools.islice(parts_by_error.items(), _LINES_SHOWN):
        more = f" and {len(parts) - _ERRORS_SHOWN:,} more" if len(parts) > _ERRORS_SHOWN else ""
        names = ", ".join(parts[:_ERRORS_SHOWN]) + more
        lines.append(f"{names}: {text}" if names else text)
    if others := sum(map(len, list(parts_by_error.values())[_LINES_SHOWN:])):
        lines.append(f"{counted(others, 'more board')} failed; the source's page lists them")
    return lines


class _Fetch:
    """One read. It is the `Intake` that the source fills."""

    def __init__(self, row: SourceRow, on_failure: OnFailure, on_progress: Callable[[Fetched], None]) -> None:
        self._row, self._source_id, self._source = row, row.id, configured_source(row)
        self._on_failure, self._on_progress = on_failure, on_progress
        self.bookmark = bookmarks.current(row)
        self._fetched = Fetched()
        self._writer = JobWriter(row.id)
        with reading() as session:  # a first read makes the summaries that merging needs, while the jobs are parsed
            feeds = [] if row.job_count else catalog.feeds_reading(session, row.id)
        self._summarizes = any(feed.duplicates == "merge" for feed in feeds)
        self._refused = BitMap64()  # stored jobs whose new record cannot be used
        self.unread_parts: dict[str, str] = {}  # with the first reason
        self._kept_parts: dict[str, int] = {}  # unchanged, with their numbers of jobs
        self._parts_by_error: dict[str, list[str]] = {}
        self._faults = self._known_jobs = 0
        self._last_refusal, self._has_taken = "", False

    def run(self) -> Fetched:
        try:
            with cancellable(self._report_progress), closing(self._writer):
                self._source.read_into(self)
        except NeedsApproval as question:
            self._fetched.holds.append(f"{question}. {question.advice}")
        except (UserError, TryAgain) as error:
            self._not_read("", error)
        self._fetched.errors = _summary(self._parts_by_error)
        return self._fetched

    @property
    def counts(self) -> tuple[int, int]:
        return self._fetched.read, self._fetched.duplicates

    def repeat(self, counts: Sequence[int]) -> None:
        self._fetched.read, self._fetched.duplicates = counts

    def keep_part(self, name: str, count: int) -> None:
        self._kept_parts[name] = count
        self._fetched.read += count

    def _report_progress(self) -> None:
        self._on_progress(self._fetched)

    @property
    def mapping(self) -> Document:
        return bookmarks.mapping(self._row)

    def keep_mapping(self, choice: Document, questions: dict[str, str]) -> None:
        questions = {field: without_nul(self._source.without_secrets(text)) for field, text in questions.items()}
        self._fetched.questions += questions.values()
        bookmarks.save_mapping(self._row, choice, questions)

    def remember(self, bookmark: Document) -> None:
        bookmarks.save(self._row, bookmark)
        self.bookmark = bookmark

    def take(self, part: Part) -> bool:
        faults_before, known_before = self._faults, self._known_jobs
        read_errors: list[Exception] = []
        if not self._has_taken:
            reconversion.note(self._row, self._source)
            self._has_taken = True
        results = map_chunks(
            self._reader(part),
            self._batches(part, read_errors),
            on_wait=self._report_progress,
            has_threads=self._source.has_threads,
        )
        with closing(results):
            for batch, contents in results:
                self._store(part, batch, contents)
                self._writer.save_if_full(self._report_progress)
        if not self._source.has_boards:  # boards are many and small, so they share transactions
            self._save()
        has_jobs = self._known_jobs > known_before
        for error in read_errors:
            self._not_read(part.name, error if has_jobs or isinstance(error, TryAgain) else part.quoting(error))
        if self._faults > faults_before and not has_jobs and not self.unread_parts.get(part.name):
            self._not_read(part.name, part.quoting(f"no record is a job ({self._last_refusal})"))
        return self._faults == faults_before

    def _reader(self, part: Part) -> Callable[[Iterable[bytes]], list[Content | Refused | None]]:
        summarizer = None
        if self._summarizes:
            from pipeline_studio.sync.overlay.summarizing import summarize

            summarizer = partial(summarize, self._source_id, part.name)
        return partial(read_records, self._source, part.id_prefix, summarizer)

    def _save(self) -> None:
        self._writer.finish()
        self._fetched.duplicates = self._writer.duplicates

    def job_counts(self) -> dict[str, int]:
        query = select(jobs.job.part, func.count()).where(jobs.job.source_id == self._source_id).group_by(jobs.job.part)
        with reading() as session:
            return dict(session.connection().execute(query).all())

    def _batches(self, part: Part, read_errors: list[Exception]) -> Iterator[Chunk[_Batch]]:
        """Only the records that the store does not have, byte for byte, are parsed."""
        # The same bytes give the same job only under the same settings and conversions.
        seed = xxhash.xxh3_64_intdigest(encode([SHAPE_VERSION, part.name, self._source.job_settings(part.name)]))
        try:
            for records in in_chunks(part.records, _CHUNK_RECORDS, _CHUNK_BYTES):
                hashes = [xxhash.xxh3_128_digest(raw, seed) for _, raw in records]
                known = jobs.find_by_raw_hash(self._source_id, hashes) if self._row.job_count else {}
                unknown = [raw for (_, raw), raw_hash in zip(records, hashes, strict=True) if raw_hash not in known]
                yield Chunk(_Batch(records, hashes, known), unknown)
        except (UserError, TryAgain) as error:
            read_errors.append(error)

    def remove(self, identities: Sequence[str]) -> None:
        with writing() as session:
            jobs.remove_by_identity(session, self._source_id, identities)

    def remove_unseen(self) -> None:
        self._save()
        seen = self._writer.seen | self._refused
        with reading() as session:
            if catalog.by_id(session, SourceRow, self._source_id).job_count == len(seen) + sum(
                self._kept_parts.values()
            ):
                return
        # The nameless part is the whole source: unread, it also shields what the source held as another type.
        if "" not in self.unread_parts:
            kept = self.unread_parts.keys() | self._kept_parts.keys()
            self._remove_where(lambda job_id, part: job_id not in seen and part not in kept)

    def keep_only(self, part_name: str) -> None:
        if self.bookmark.get("only") != part_name:
            self._remove_where(lambda job_id, part: part != part_name and job_id not in self._refused)
            self.remember({"only": part_name})

    def _remove_where(self, is_gone: Callable[[int, str], bool]) -> None:
        gone = (job_id for job_id, part in jobs.ids_and_parts(self._source_id) if is_gone(job_id, part))
        while some := list(itertools.islice(gone, _CHUNK_RECORDS)):
            with writing() as session:
                jobs.remove(session, self._source_id, jobs.job.id.in_(some))

    def _store(self, part: Part, batch: _Batch, contents: list[Content | Refused | None]) -> None:
        writer, parsed, used = self._writer, iter(contents), 0
        for (line, raw), raw_hash in zip(batch.records, batch.hashes, strict=True):
            job_id = batch.known.get(raw_hash)
            if job_id and writer.keep(job_id):
                used += 1
                continue
            # A known record is parsed after all if another with its id has been saved since it was looked up.
            content = self._reader(part)([raw])[0] if job_id else next(parsed)
            if isinstance(content, Refused):
                self._refuse(part, line, content)
            elif content:
                key, title, body, summary = content
                writer.add(NewJob(self._source_id, key, part.name, raw_hash, title, *body), summary)
                used += 1
            else:
                self._known_jobs += 1  # its publisher unlisted it
        self._fetched.read += used
        self._known_jobs += used

    def _refuse(self, part: Part, line: int, refused: Refused) -> None:
        place, reason = f"{part.unit} {line:,}", self._source.without_secrets(refused.reason)
        self._last_refusal = f"{place}: {reason}"
        if refused.is_unreadable:
            self._not_read(part.name, f"{place}: {reason}")
            return
        self._fetched.read += 1
        self._faults += 1
        if refused.key:
            self._known_jobs += 1
            with reading() as session:
                self._refused.update(list(jobs.row_ids(session, self._source_id, [refused.key]).values()))
        if refused.may_be_any_job:
            self.unread_parts.setdefault(part.name, "")
            reason += ". Its id cannot be read, so nothing is removed for this file or board"
        failure = FailedRecord(refused.key, refused.title, f"{part.name} {place}".strip(), reason)
        self._fetched.failed += 1
        if self._fetched.failed <= _FAILURES_KEPT:
            self._fetched.first_failures.append(failure)
        self._on_failure(failure)

    def _not_read(self, part_name: str, reason: Exception | str) -> None:
        text = self._source.without_secrets(str(reason))
        if not self.unread_parts.get(part_name) or len(self._parts_by_error) < _ERRORS_SHOWN:
            self._parts_by_error.setdefault(text, []).append(part_name)
        self._fetched.is_worth_retrying |= isinstance(reason, TryAgain)
        self.unread_parts[part_name] = self.unread_parts.get(part_name) or without_nul(text)
        self._faults += 1

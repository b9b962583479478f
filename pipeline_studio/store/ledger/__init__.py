"""One feed's ledger. The work to do is never stored: it is whatever differs from the job store."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    FromClause,
    Select,
    and_,
    bindparam,
    case,
    delete,
    exists,
    false,
    func,
    literal,
    null,
    or_,
    select,
    true,
    update,
)
from sqlmodel import Session, col

from pipeline_studio.jobs.packing import pack, unpack
from pipeline_studio.store.database import insert_many, marks, reading, writing
from pipeline_studio.store.ledger import changes
from pipeline_studio.store.overlay import is_kept_out, job_json, of_job, overlay
from pipeline_studio.store.tables import JOBS, LEDGER, OVERLAYS, FeedSource

job, row = JOBS.c, LEDGER.c
twin = JOBS.alias("twin").c  # a job of another source with the same identity
_changed_job = JOBS.alias("changed_job").c

_PAGE_JOBS = 1_000
_PAGE_BYTES = 2_000_000
_PROBES = 6
_IDENTITY = ("feed_id", "of_rebuild", "key")
_RETRY_GENERATION = 0  # older than any feed's
_ALL = true()
IS_NO_DUPLICATE = overlay.duplicate_of.is_(None)


class Work(NamedTuple):
    """A job to run, with what the ledger knew of it."""

    key: str
    title: str
    job_hash: bytes
    output_hash: bytes | None
    generation: int | None
    present_since: int | None
    answer_ids: list[int] | None
    node: str | None  # where it last failed or was filtered
    source_id: int
    patch_hash: int | None


class Page(NamedTuple):
    """Some of one source's jobs."""

    source_id: int
    job_ids: Sequence[int]


class Entry(NamedTuple):
    """A row to record. The table says what each column means."""

    feed_id: int
    of_rebuild: bool
    key: str
    title: str
    job_hash: bytes
    output_hash: bytes | None
    version_id: int | None
    generation: int
    state: str
    present_since: int | None
    node: str
    error: str
    answer_ids: str | None  # as JSON
    ends_at: int | None
    source_id: int
    patch_hash: int | None


@dataclass(frozen=True)
class Ledger:
    feed_id: int
    source_ids: tuple[int, ...]
    generation: int
    of_rebuild: bool = False
    after_change: int | None = field(default=None, compare=False)  # no identity differs but those changed since
    rerun_version: int | None = None  # the jobs to run are then the unchanged ones that this version last ran
    up_to_request: int | None = field(default=None, compare=False)  # only the jobs of these delivery requests count
    overlay_change: int | None = None  # the overlay knows nothing of later changes, so those jobs are not run yet
    with_first_seen: bool = False

    @property
    def mine(self) -> ColumnElement[bool]:
        return _rows_of(self.feed_id, self.of_rebuild)

    def may_differ(self, key: ColumnElement[str]) -> ColumnElement[bool]:
        if self.up_to_request is not None:
            return key.in_(changes.requested_keys(self.feed_id, self.up_to_request))
        return (
            true()
            if self.after_change is None
            else key.in_(changes.keys_after(self.after_change, self.source_ids, self.feed_id))
        )

    def job_may_differ(self, source_id: int) -> ColumnElement[bool]:
        """By row id, or SQLite would rather walk all the source's jobs."""
        if self.after_change is None and self.up_to_request is None:
            return true()
        changed = select(_changed_job.id).where(_changed_job.source_id == source_id, self.may_differ(_changed_job.key))
        return job.id.in_(changed)

    def is_hidden(self, key: ColumnElement[str]) -> ColumnElement[bool]:
        return is_kept_out(self.feed_id, key)

    @property
    def is_held(self) -> ColumnElement[bool]:
        return and_(row.held_by.is_not(None), ~row.removal_confirmed)

    @property
    def differs(self) -> ColumnElement[bool]:
        """Of a job, its overlay and its row, if it has those."""
        return or_(
            row.id.is_(None),
            row.job_hash != job.hash,
            row.patch_hash.is_distinct_from(overlay.patch_hash),
            row.generation != self.generation,
            row.state == "in_doubt",
        )

    @property
    def jobs(self) -> FromClause:
        """The store, with the feed's overlay."""
        return JOBS.outerjoin(OVERLAYS, of_job(self.feed_id, job.source_id, job.key))

    def is_shadowed(self, source_id: int) -> ColumnElement[bool]:
        """Whether an earlier source of the feed has another job with the same identity."""
        earlier = self.source_ids[: self.source_ids.index(source_id)]
        if not earlier:
            return false()
        is_no_copy = or_(overlay.state.is_(None), overlay.state == "edited")
        return and_(is_no_copy, exists().where(twin.source_id.in_(earlier), twin.key == job.key))

    def jobs_with_rows(self, source_id: int, *columns: Any) -> Select[*tuple[Any, ...]]:
        """The source's jobs that stand for their identities in this feed."""
        query = select(*columns).select_from(self.jobs.outerjoin(LEDGER, and_(self.mine, row.key == job.key)))
        return query.where(job.source_id == source_id, IS_NO_DUPLICATE, ~self.is_shadowed(source_id))

    def pending_jobs(self, source_id: int, *columns: Any) -> Select[*tuple[Any, ...]]:
        is_rerun = and_(~self.differs, row.version_id == self.rerun_version, row.state != "failed")
        is_pending = self.differs if self.rerun_version is None else is_rerun
        query = self.jobs_with_rows(source_id, *columns).where(is_pending, ~self.is_hidden(job.key))
        if self.overlay_change is None:
            return query
        return query.where(job.key.not_in(changes.keys_after(self.overlay_change, self.source_ids)))

    def _pending_among(self, which: ColumnElement[bool], source_id: int, *columns: Any) -> Select[*tuple[Any, ...]]:
        return self.pending_jobs(source_id, *columns).where(self.job_may_differ(source_id), which)

    def count_pending(self, which: ColumnElement[bool] = _ALL) -> int:
        queries = (self._pending_among(which, each, func.count()) for each in self.source_ids)
        with reading() as session:
            return sum(session.connection().scalar(query) or 0 for query in queries)

    def pending(self, which: ColumnElement[bool] = _ALL) -> list[Page]:
        """The jobs to run, in pages of bounded size. This takes 8 bytes a job."""
        pages: list[Page] = []
        for source_id in self.source_ids:
            query = self._pending_among(which, source_id, job.id, job.size).order_by(job.id)
            job_ids, room = array("q"), 0
            with reading() as session:
                for job_id, size in session.connection().execute(query.execution_options(yield_per=_PAGE_JOBS)):
                    if room <= 0 or len(job_ids) == _PAGE_JOBS:
                        job_ids, room = array("q"), _PAGE_BYTES
                        pages.append(Page(source_id, job_ids))
                    job_ids.append(job_id)
                    room -= size
        return pages

    def work(self, page: Page) -> tuple[list[Work], list[bytes]]:
        """Those of the page's jobs that are still to run, and their packed bodies."""
        first, last = page.job_ids[0], page.job_ids[-1]
        if last - first < len(page.job_ids):
            query = _work_between(self, page.source_id)
        else:
            query = _work_of(self, page.source_id).where(job.id.in_(list(page.job_ids)))
        with reading() as session:
            rows = session.connection().execute(query, {"first": first, "last": last}).all()
        return [Work._make(each[:-3]) for each in rows], [_packed(*each[-3:]) for each in rows]

    def shadowed(self, source_id: int) -> Sequence[tuple[str, str]]:
        """The identity and title of each job of this source that an earlier source's job stands in front of."""
        with reading() as session:
            return session.connection().execute(self.clashes(source_id, job.key, job.title)).all()

    def clashes(self, source_id: int, *columns: Any) -> Select[*tuple[Any, ...]]:
        return (
            select(*columns)
            .select_from(self.jobs)
            .where(
                job.source_id == source_id,
                self.is_shadowed(source_id),
                ~self.is_hidden(job.key),
                self.job_may_differ(source_id),
            )
        )

    def record(self, entries: Sequence[Entry]) -> None:
        with writing() as session:
            insert_many(session, LEDGER, Entry._fields, entries, unique=_IDENTITY)

    def confirm(self, keys: Sequence[str], others: Sequence[Entry]) -> None:
        """The destination has these documents in doubt. For `others`, more than that has to be recorded."""
        with writing() as session:
            session.connection().exec_driver_sql(
                f"UPDATE ledger SET state = 'written' WHERE feed_id = {self.feed_id:d} "
                f"AND of_rebuild = {self.of_rebuild} AND key IN {marks(keys)}",
                tuple(keys),
            )
            insert_many(session, LEDGER, Entry._fields, others, unique=_IDENTITY)

    def look_again(self, session: Session, which: ColumnElement[bool]) -> None:
        """For rows that will differ from the store though their jobs did not change."""
        changes.note_for_feed(session, self.feed_id, select(row.key).where(self.mine, which))

    def retry_failed(self, session: Session) -> None:
        self.look_again(session, row.state == "failed")
        failed = update(LEDGER).where(row.feed_id == self.feed_id, row.state == "failed")
        session.connection().execute(failed.values(generation=_RETRY_GENERATION))

    def versions(self) -> list[int]:
        """Of the pipeline, those that some job was last run by."""
        query = select(row.version_id).where(self.mine, row.version_id.is_not(None)).distinct()
        with reading() as session:
            return list(session.connection().scalars(query))

    def inherit(self, session: Session, keys: Sequence[str]) -> None:
        """The destination may have documents for these jobs that the feed did not write."""
        execute = session.connection().execute
        new = (self.feed_id, False, b"", _RETRY_GENERATION, "in_doubt", "", "")
        names = [
            "feed_id",
            "of_rebuild",
            "job_hash",
            "generation",
            "state",
            "node",
            "error",
            "key",
            "title",
            "source_id",
        ]
        for source_id in self.source_ids:
            unknown = self.jobs_with_rows(source_id, *map(literal, new), job.key, job.title, job.source_id)
            execute(LEDGER.insert().from_select(names, unknown.where(row.id.is_(None), job.key.in_(keys))))
        these = and_(self.mine, row.key.in_(keys), row.present_since.is_(None))
        execute(update(LEDGER).where(these).values(is_inherited=True))
        self.look_again(session, these)

    def forget_leftovers(self, session: Session) -> None:
        """Call once they have been removed."""
        are_leftovers = and_(self.mine, row.state == "filtered", row.present_since.is_(None))
        session.connection().execute(update(LEDGER).where(are_leftovers).values(is_inherited=False))

    def without_documents(self, keys: Sequence[str]) -> list[str]:
        """Those of these identities that the feed has written nothing for."""
        query = select(row.key).where(self.mine, row.key.in_(keys), row.present_since.is_not(None))
        with reading() as session:
            return list(set(keys).difference(session.connection().scalars(query)))

    def some_written(self) -> list[str]:
        """Identities from both ends of the ledger, to probe the destination with."""
        query = select(row.key).where(self.mine, row.state == "written").limit(_PROBES // 2)
        with reading() as session:
            ends = (session.connection().scalars(query.order_by(order)) for order in (row.key, row.key.desc()))
            return list({key for end in ends for key in end})


def _packed(body: bytes, patch: bytes | None, first_seen_at: int | None) -> bytes:
    return pack(job_json(unpack(body), patch, first_seen_at))[0] if patch or first_seen_at else body


def _work_of(ledger: Ledger, source_id: int) -> Select[*tuple[Any, ...]]:
    trusted_hash = case((row.state != "in_doubt", row.output_hash))
    known = (
        trusted_hash,
        row.generation,
        row.present_since,
        row.answer_ids,
        row.node,
        job.source_id,
        overlay.patch_hash,
    )
    content = (job.body, overlay.patch, job.first_seen_at if ledger.with_first_seen else null())
    return ledger.pending_jobs(source_id, job.key, job.title, job.hash, *known, *content).order_by(job.id)


@lru_cache(maxsize=16)  # building it anew for each page would take a quarter of the time of running it
def _work_between(ledger: Ledger, source_id: int) -> Select[*tuple[Any, ...]]:
    return _work_of(ledger, source_id).where(job.id.between(bindparam("first"), bindparam("last")))


@lru_cache
def _rows_of(feed_id: int, of_rebuild: bool) -> ColumnElement[bool]:
    return and_(row.feed_id == feed_id, row.of_rebuild == of_rebuild)


def would_replace_documents(job_ids: Sequence[int]) -> bool:
    """Whether any feed has a good document for one of these jobs, made before the job changed."""
    feeds = select(col(FeedSource.feed_id)).where(col(FeedSource.source_id) == job.source_id).correlate(JOBS)
    is_good = or_(row.state == "written", row.is_inherited)
    rows = and_(row.feed_id.in_(feeds), row.of_rebuild == false(), row.key == job.key, row.job_hash != job.hash)
    with reading() as session:
        return bool(session.connection().scalar(select(exists().where(job.id.in_(job_ids), rows, is_good))))


def adopt_rebuild(session: Session, feed_id: int) -> None:
    forget(session, feed_id)
    session.connection().execute(update(LEDGER).where(row.feed_id == feed_id).values(of_rebuild=False))


def forget(session: Session, feed_id: int, of_rebuild: bool = False) -> int:
    """Empty a feed's ledger. Returns how many documents it knew of."""
    mine = _rows_of(feed_id, of_rebuild)
    documents = session.connection().scalar(select(func.count(row.present_since)).where(mine))
    session.connection().execute(delete(LEDGER).where(mine))
    return documents or 0

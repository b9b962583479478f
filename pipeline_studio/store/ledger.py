"""One feed's ledger. The work to do is never stored: it is whatever differs from the job store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import xxhash
from sqlalchemy import ColumnElement, Select, and_, case, delete, exists, false, func, or_, select, true, update
from sqlalchemy.dialects.sqlite import insert
from sqlmodel import Session

from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import JOBS, LEDGER

job, row = JOBS.c, LEDGER.c

_PAGE_JOBS = 1_000
_PAGE_BYTES = 2_000_000
_PROBES = 6
_EXAMPLES = 5
_IDENTITY = ("feed_id", "of_rebuild", "key")
_RETRY_GENERATION = 0  # older than any feed's


class Work(NamedTuple):
    """A job to run, with what the ledger knew of it."""

    job_id: int
    key: str
    title: str
    job_hash: bytes
    body: bytes
    output_hash: bytes | None
    generation: int | None
    present_since: int | None
    answer_ids: list[int] | None


class Standing(NamedTuple):
    documents: int
    filtered: int
    failed: int
    by_older_versions: int
    held: int


@dataclass(frozen=True)
class Losses:
    count: int
    failed: int
    digest: str
    examples: list[str]


@dataclass(frozen=True)
class Ledger:
    feed_id: int
    source_ids: tuple[int, ...]
    generation: int
    of_rebuild: bool = False

    @property
    def _mine(self) -> ColumnElement[bool]:
        return _rows_of(self.feed_id, self.of_rebuild)

    def _is_shadowed(self, source_id: int) -> ColumnElement[bool]:
        """Whether an earlier source of the feed has a job with the same identity."""
        earlier, twin = self.source_ids[: self.source_ids.index(source_id)], JOBS.alias()
        return exists().where(twin.c.source_id.in_(earlier), twin.c.key == job.key) if earlier else false()

    def _pending(self, source_id: int, *columns: Any) -> Select[Any]:
        differs = or_(
            row.id.is_(None), row.job_hash != job.hash, row.generation != self.generation, row.state == "in_doubt"
        )
        joined = JOBS.outerjoin(LEDGER, and_(self._mine, row.key == job.key))
        return (
            select(*columns)
            .select_from(joined)
            .where(job.source_id == source_id, differs, ~self._is_shadowed(source_id))
        )

    def count_pending(self) -> int:
        with reading() as session:
            return sum(session.connection().scalar(self._pending(each, func.count())) or 0 for each in self.source_ids)

    def pending(self) -> Iterator[list[Work]]:
        """The jobs to run, in pages. No transaction stays open between two."""
        known = (row.output_hash, row.generation, row.present_since, row.answer_ids)
        columns = (job.id, job.key, job.title, job.hash, job.body, *known)
        for source_id in self.source_ids:
            query = self._pending(source_id, *columns).order_by(job.id).limit(_PAGE_JOBS)
            after = 0
            while page := _page_of_work(query.where(job.id > after)):
                yield page
                after = page[-1].job_id

    def shadowed(self, source_id: int) -> Iterator[tuple[str, str]]:
        """The identity and title of each job of this source that an earlier source's job stands in front of."""
        query = select(job.key, job.title).where(job.source_id == source_id, self._is_shadowed(source_id))
        with reading() as session:
            yield from session.connection().execute(query)

    def record(self, rows: list[dict[str, Any]]) -> None:
        new = insert(LEDGER)
        changed = {name: new.excluded[name] for name in rows[0] if name not in _IDENTITY}
        with writing() as session:
            session.connection().execute(new.on_conflict_do_update(_IDENTITY, set_=changed), rows)

    def some_written(self) -> list[str]:
        """Identities from both ends of the ledger, to probe the destination with."""
        query = select(row.key).where(self._mine, row.state == "written").limit(_PROBES // 2)
        with reading() as session:
            ends = (session.connection().scalars(query.order_by(order)) for order in (row.key, row.key.desc()))
            return list({key for end in ends for key in end})

    def standing(self, version_id: int | None) -> Standing:
        present = row.present_since.is_not(None)
        tests = (
            present,
            row.state == "filtered",
            row.state == "failed",
            and_(row.state == "written", row.version_id.is_distinct_from(version_id)),
            self._is_held,
        )
        return Standing(*self._count_each(tests))

    def _count_each(self, tests: Sequence[ColumnElement[bool]]) -> Sequence[int]:
        with reading() as session:
            return (
                session.connection()
                .execute(select(*(func.count().filter(each) for each in tests)).where(self._mine))
                .one()
            )

    def lost_by_rebuild(self) -> Losses:
        """The live documents that the fresh index does not have."""
        fresh = LEDGER.alias()
        same_job = and_(fresh.c.feed_id == self.feed_id, fresh.c.of_rebuild == true(), fresh.c.key == row.key)
        query = select(row.key, row.title, fresh.c.state).select_from(LEDGER.outerjoin(fresh, same_job))
        query = query.where(self._mine, row.present_since.is_not(None), fresh.c.present_since.is_(None)).order_by(
            row.key
        )
        count, failed, digest, examples = 0, 0, xxhash.xxh3_128(), []
        with reading() as session:
            for key, title, state in session.connection().execute(query):
                count, failed = count + 1, failed + (state == "failed")
                digest.update(f"{key}\0".encode())
                examples += [title or key] * (count <= _EXAMPLES) + ["…"] * (count == _EXAMPLES + 1)
        return Losses(count, failed, digest.hexdigest(), examples)

    # Removals

    @property
    def _is_gone(self) -> ColumnElement[bool]:
        return ~exists().where(job.source_id.in_(self.source_ids), job.key == row.key).correlate(LEDGER)

    @property
    def _is_due_for_removal(self) -> ColumnElement[bool]:
        return and_(row.present_since.is_not(None), or_(row.state == "filtered", self._is_gone))

    @property
    def _is_held(self) -> ColumnElement[bool]:
        return and_(row.held_by.is_not(None), ~row.removal_confirmed)

    def held_examples(self) -> list[str]:
        with reading() as session:
            return list(
                session.connection().scalars(
                    select(row.title + " (" + row.key + ")").where(self._mine, self._is_held).limit(_EXAMPLES)
                )
            )

    def tidy(self) -> None:
        """Drop the rows that stand for nothing, and the removal marks of jobs that came back."""
        no_mark = update(LEDGER).values(held_by=None, removal_confirmed=False)
        with writing() as session:
            session.connection().execute(delete(LEDGER).where(self._mine, row.present_since.is_(None), self._is_gone))
            session.connection().execute(no_mark.where(self._mine, row.held_by.is_not(None), ~self._is_due_for_removal))

    def removal_share(self, up_to_run: int) -> tuple[int, int]:
        """Of the documents present since that run or earlier: how many would go unconfirmed, and how many there are."""
        counted = and_(row.present_since <= up_to_run, ~row.removal_confirmed)
        due, documents = self._count_each([and_(counted, self._is_due_for_removal), counted])
        return due, documents

    def hold_removals(self, run_id: int) -> int:
        unconfirmed = update(LEDGER).where(self._mine, self._is_due_for_removal, ~row.removal_confirmed)
        with writing() as session:
            return session.connection().execute(unconfirmed.values(held_by=run_id)).rowcount

    def removals(self, batch: int, only_confirmed: bool) -> Iterator[list[str]]:
        """The documents to remove, each batch committed as in doubt. Call `removed` once it is confirmed."""
        query = select(row.key).where(self._mine, self._is_due_for_removal).order_by(row.key).limit(batch)
        if only_confirmed:
            query = query.where(row.removal_confirmed)
        after = ""
        while True:
            with writing() as session:
                keys = list(session.connection().scalars(query.where(row.key > after)))
                # Without an output hash, a job that comes back is written again.
                state = case((row.state == "filtered", "filtered"), else_="in_doubt")
                these = update(LEDGER).where(self._mine, row.key.in_(keys))
                session.connection().execute(these.values(output_hash=None, state=state))
            if not keys:
                return
            yield keys
            after = keys[-1]

    def removed(self, keys: Sequence[str]) -> None:
        these = and_(self._mine, row.key.in_(keys))
        absent = update(LEDGER).where(these).values(present_since=None, held_by=None, removal_confirmed=False)
        with writing() as session:
            session.connection().execute(delete(LEDGER).where(these, or_(row.state != "filtered", self._is_gone)))
            session.connection().execute(absent)


def _page_of_work(query: Select[Any]) -> list[Work]:
    page, size = [], 0
    with reading() as session, session.connection().execute(query) as rows:
        for each in rows:
            page.append(Work._make(each))
            size += len(page[-1].body)
            if size > _PAGE_BYTES:
                break
    return page


def _rows_of(feed_id: int, of_rebuild: bool) -> ColumnElement[bool]:
    return and_(row.feed_id == feed_id, row.of_rebuild == of_rebuild)


def adopt_rebuild(session: Session, feed_id: int) -> None:
    forget(session, feed_id)
    session.connection().execute(update(LEDGER).where(row.feed_id == feed_id).values(of_rebuild=False))


def forget(session: Session, feed_id: int, of_rebuild: bool = False) -> int:
    """Empty a feed's ledger. Returns how many documents it knew of."""
    mine = _rows_of(feed_id, of_rebuild)
    documents = session.connection().scalar(select(func.count(row.present_since)).where(mine))
    session.connection().execute(delete(LEDGER).where(mine))
    return documents or 0


def retry_failed(session: Session, feed_id: int) -> None:
    failed = update(LEDGER).where(row.feed_id == feed_id, row.state == "failed")
    session.connection().execute(failed.values(generation=_RETRY_GENERATION))


def confirm_removals(session: Session, feed_id: int, run_id: int | None = None) -> int:
    """Allow the removals that a run (by default, any) showed. Returns how many."""
    shown = row.held_by.is_not(None) if run_id is None else row.held_by == run_id
    confirm = update(LEDGER).where(row.feed_id == feed_id, shown).values(removal_confirmed=True)
    return session.connection().execute(confirm).rowcount

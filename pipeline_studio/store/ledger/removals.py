"""The ledger's rows whose documents must go: their jobs have left, or are filtered, expired, hidden or merged."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import ColumnElement, and_, case, delete, exists, func, literal, or_, select, true, update
from sqlmodel import Session

from pipeline_studio.jobs.expiry import EXPIRED, EXPIRY
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.ledger import Ledger, job, row
from pipeline_studio.store.overlay import kept_out_keys, overlay
from pipeline_studio.store.tables import DEPARTURES, LEDGER, OVERLAYS, now

_won = LEDGER.alias("won").c
_PRESENT = row.present_since.is_not(None)
_MAY_BE_LIVE = or_(_PRESENT, row.is_inherited)
# An inherited document whose job is only filtered out is a leftover, and the user's to remove.
_IS_LEFT_OUT = and_(row.state == "filtered", or_(_PRESENT, row.node == EXPIRY))
_EXPIRE = update(LEDGER).values(state="filtered", node=EXPIRY, error=EXPIRED, ends_at=None, output_hash=None)
_IS_MARKED = or_(row.held_by.is_not(None), row.removal_confirmed)
_UNMARK = update(LEDGER).values(held_by=None, removal_confirmed=False)
_PUT_IN_DOUBT = (  # without an output hash, a job that comes back is written again
    update(LEDGER)
    .values(output_hash=None, state=case((row.state == "filtered", "filtered"), else_="in_doubt"))
    .returning(row.key)
)


@dataclass(frozen=True)
class Removals:
    ledger: Ledger

    @cached_property
    def _candidates(self) -> ColumnElement[bool]:
        return and_(self.ledger.mine, self.ledger.may_differ(row.key))

    @cached_property
    def _has_left(self) -> ColumnElement[bool]:
        return ~exists().where(job.source_id.in_(self.ledger.source_ids), job.key == row.key).correlate(LEDGER)

    @cached_property
    def _is_hidden(self) -> ColumnElement[bool]:
        return self.ledger.is_hidden(row.key)

    @cached_property
    def _is_gone(self) -> ColumnElement[bool]:
        return or_(self._has_left, self._is_hidden, self._is_replaced)

    @cached_property
    def _is_duplicate(self) -> ColumnElement[bool]:
        """Of an overlay row: in this feed its job is a duplicate of a job with another identity."""
        return and_(overlay.feed_id == self.ledger.feed_id, overlay.duplicate_of != overlay.key)

    @cached_property
    def _is_replaced(self) -> ColumnElement[bool]:
        """A duplicate's document stays until the winner's is there, so that the job is never missing."""
        same_ledger = (_won.feed_id == self.ledger.feed_id, _won.of_rebuild == self.ledger.of_rebuild)
        is_there = or_(
            _won.state.in_(("written", "filtered")), and_(_won.state == "failed", _won.present_since.is_not(None))
        )
        is_won = exists().where(*same_ledger, _won.key == overlay.duplicate_of, is_there).correlate(OVERLAYS)
        return exists().where(self._is_duplicate, overlay.key == row.key, or_(~_MAY_BE_LIVE, is_won)).correlate(LEDGER)

    def has_duplicates_left(self) -> bool:
        duplicates = select(overlay.key).where(self._is_duplicate)
        left = select(row.id).where(self._candidates, row.key.in_(duplicates))
        with reading() as session:
            return session.connection().scalar(left.limit(1)) is not None

    @cached_property
    def _is_due(self) -> ColumnElement[bool]:
        return and_(_MAY_BE_LIVE, or_(_IS_LEFT_OUT, self._is_gone))

    def is_any_due(self) -> bool:
        """Call after `tidy`. In the order of their identities, the jobs are looked up several times faster."""
        first = select(row.id).where(self._candidates).limit(1)
        queries = first.where(_MAY_BE_LIVE, _IS_LEFT_OUT), first.where(self._is_gone).order_by(row.key)
        with reading() as session:
            return any(session.connection().scalar(each) is not None for each in queries)

    @cached_property
    def _is_allowed(self) -> ColumnElement[bool]:
        return or_(row.removal_confirmed, self._is_hidden, self._is_replaced)

    def tidy(self) -> None:
        """Mark expired jobs. Drop the rows that stand for nothing, and the marks of jobs that are back."""
        has_ended = row.ends_at <= int(now().timestamp())
        with writing() as session:
            execute = session.connection().execute
            self.ledger.look_again(session, has_ended)
            execute(_EXPIRE.where(self.ledger.mine, has_ended))
            execute(delete(LEDGER).where(self._candidates, ~_MAY_BE_LIVE, self._is_gone))
            execute(_UNMARK.where(self._candidates, _IS_MARKED, ~self._is_due))

    def share(self, up_to_run: int, source_id: int | None = None) -> tuple[int, int]:
        """Of the documents there since that run or earlier: how many would go unasked, and how many there are.

        For one source, only the jobs that have left count as going.
        The second count stops at twice the first, which is all that a guard needs to know.
        """
        is_old = or_(row.present_since <= up_to_run, row.is_inherited)
        counted = and_(self.ledger.mine, is_old, ~self._is_allowed, row.source_id == source_id if source_id else true())
        going = self._have_left([source_id] if source_id else None)
        with reading() as session:
            scalar = session.connection().scalar
            due = scalar(select(func.count()).where(counted, self._candidates, self._is_due, going)) or 0
            some = select(row.id).where(counted).limit(2 * due).subquery()
            return due, scalar(select(func.count()).select_from(some)) or 0

    def sources_losing(self, more_than: int) -> list[int]:
        """The feed's sources that so many jobs with a document have left."""
        due = select(row.source_id).where(self._candidates, self._is_due, self._have_left(self.ledger.source_ids))
        with reading() as session:
            return list(session.connection().scalars(due.group_by(row.source_id).having(func.count() > more_than)))

    def allow_if_few(self, source_id: int, limit: int) -> None:
        """Allow the removals of the jobs that have left this source since the last hold."""
        is_new = and_(row.held_by.is_(None), ~row.removal_confirmed)
        these = and_(self._candidates, self._is_due, self._have_left([source_id]), is_new)
        with writing() as session:
            if (session.connection().scalar(select(func.count()).where(these)) or 0) <= limit:
                session.connection().execute(update(LEDGER).where(these).values(removal_confirmed=True))

    def hold(self, run_id: int, source_ids: Sequence[int] | None) -> int:
        """The removals of the jobs that have left these sources; with None, all removals."""
        unasked = update(LEDGER).where(self._candidates, self._is_due, self._waits(source_ids))
        with writing() as session:
            return session.connection().execute(unasked.values(held_by=func.coalesce(row.held_by, run_id))).rowcount

    def due(self, batch: int, held_sources: Sequence[int] | None = ()) -> Iterator[list[str]]:
        """The documents to remove, each batch committed as in doubt. Call `removed` once it is confirmed."""
        return self._in_doubt(and_(self._candidates, self._is_due, ~self._waits(held_sources)), batch)

    def _waits(self, source_ids: Sequence[int] | None) -> ColumnElement[bool]:
        return and_(self._have_left(source_ids), ~self._is_allowed)

    def _have_left(self, source_ids: Sequence[int] | None) -> ColumnElement[bool]:
        if source_ids is None:
            return true()
        return and_(row.source_id.is_not(None), row.source_id.in_(source_ids), self._has_left)

    def hidden(self, batch: int) -> Iterator[list[str]]:
        kept_out = kept_out_keys(self.ledger.feed_id)
        return self._in_doubt(and_(self.ledger.mine, row.key.in_(kept_out), _MAY_BE_LIVE), batch)

    def _in_doubt(self, which: ColumnElement[bool], batch: int) -> Iterator[list[str]]:
        with reading() as session:
            row_ids = array("q", session.connection().scalars(select(row.id).where(which)))
        for start in range(0, len(row_ids), batch):
            these = _PUT_IN_DOUBT.where(row.id.in_(list(row_ids[start : start + batch])), self._is_due)
            with writing() as session:
                keys = list(session.connection().scalars(these))
            if keys:
                yield keys

    def removed(self, keys: Sequence[str]) -> None:
        these = and_(self.ledger.mine, row.key.in_(keys))
        departed = select(row.feed_id, row.key, row.title, literal(now(), DEPARTURES.c.removed_at.type))
        departed = departed.where(these, self._has_left, ~row.of_rebuild)
        with writing() as session:
            execute = session.connection().execute
            execute(DEPARTURES.insert().from_select(["feed_id", "key", "title", "removed_at"], departed))
            execute(delete(LEDGER).where(these, or_(row.state != "filtered", self._is_gone)))
            absent = {"present_since": None, "is_inherited": False, "held_by": None, "removal_confirmed": False}
            execute(update(LEDGER).where(these).values(absent))


def confirm(session: Session, feed_id: int, run_id: int | None = None) -> int:
    """Allow the removals that had been shown by this run (by default, by any). Returns how many."""
    shown = row.held_by.is_not(None) if run_id is None else row.held_by <= run_id
    allowed = update(LEDGER).where(row.feed_id == feed_id, shown).values(removal_confirmed=True)
    return session.connection().execute(allowed).rowcount

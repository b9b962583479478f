"""Finds the jobs whose overlay may have to change, in batches that hold every job that bears on one of them."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import batched, islice
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, and_, false, func, select, true
from sqlmodel import Session

from pipeline_studio.common.documents import Document, decode
from pipeline_studio.jobs.packing import unpack
from pipeline_studio.store.database import marks, reading
from pipeline_studio.store.ledger import Ledger, changes, job, row, twin
from pipeline_studio.store.overlay import ANY_SOURCE, OverlayRow, overlay
from pipeline_studio.store.overlay.edits import Edits, has_companies, keys_of_companies, summary
from pipeline_studio.store.tables import COMPANIES, EDITS, HIDDEN, JOBS, LEDGER, SUMMARIES
from pipeline_studio.sync.executors import Chunk
from pipeline_studio.sync.overlay.crowds import likely_pairs
from pipeline_studio.sync.overlay.grouping import Member

_OTHER_SUMMARIES = SUMMARIES.alias("other")
_BATCH_KEYS = 500
_QUERY_VALUES = 2_000
# The most jobs with one value that are all looked at. A link that more have is a careers page, and such a role a crowd.
_MAX_SHARING = {"link_hash": 50, "role_hash": 200}


class Batch(NamedTuple):
    keys: list[str]
    kept_out: list[OverlayRow]


def pages[Value](values: Iterable[Value]) -> Iterator[tuple[Value, ...]]:
    return batched(values, _QUERY_VALUES, strict=False)


class RelatedJobs:
    def __init__(self, ledger: Ledger, merges: bool) -> None:
        self._feed_id, self._source_ids, self._merges = ledger.feed_id, ledger.source_ids, merges
        self._neighbours: defaultdict[str, set[str]] = defaultdict(set)  # in crowds

    def keys_to_review(self, after_change: int | None, on_progress: Callable[[], None]) -> set[str]:
        """Of the identities changed since then, or of all, those that have an overlay row or may need one."""
        changed = None if after_change is None else changes.keys_after(after_change, self._source_ids)

        def is_changed(key: ColumnElement[str]) -> ColumnElement[bool]:
            return true() if changed is None else key.in_(changed)

        of_changed_job = summary.job_id.in_(
            select(job.id).where(job.source_id.in_(self._source_ids), is_changed(job.key))
        )
        in_scope = summary.source_id.in_(self._source_ids) if changed is None else of_changed_job
        queries: list[Select[Any]] = [
            select(overlay.key).where(overlay.feed_id == self._feed_id, is_changed(overlay.key)),
            select(overlay.key).where(overlay.feed_id == self._feed_id, overlay.review_at <= int(time.time())),
            select(HIDDEN.c.key).where(HIDDEN.c.feed_id == self._feed_id, is_changed(HIDDEN.c.key)),
            select(EDITS.c.key).where(EDITS.c.source_id.in_(self._source_ids), is_changed(EDITS.c.key)),
        ]
        if self._merges:
            which = None if changed is None else of_changed_job
            for name, most in _MAX_SHARING.items():
                shared = self._values(name, which).having(func.count().between(2, most))
                queries.append(select(summary.key).where(summary[name].in_(shared), self._is_of_feed(summary)))
            with reading() as session:
                crowded = self._values("role_hash", which).having(func.count() > _MAX_SHARING["role_hash"])
                roles = session.connection().scalars(crowded).all()
            for one, other in likely_pairs(roles, self._source_ids, is_changed(summary.key), on_progress):
                self._neighbours[one].add(other)
                self._neighbours[other].add(one)
            queries += [self._in_two_sources(at).where(is_changed(job.key)) for at in range(1, len(self._source_ids))]
        with reading() as session:
            if has_companies(session):
                queries.append(keys_of_companies(select(COMPANIES.c.key)).where(in_scope))
            return {key for query in queries for key in session.connection().scalars(query)} | set(self._neighbours)

    def _is_of_feed(self, columns: Any) -> ColumnElement[bool]:
        test: ColumnElement[bool] = (columns.source_id + 0).in_(self._source_ids)  # + 0 keeps SQLite off that index
        return test

    def _values(self, name: str, which: ColumnElement[bool] | None) -> Select[Any]:
        """The feed's jobs, grouped by this column. `which` limits the values to those jobs'."""
        other = _OTHER_SUMMARIES.c
        values = select(other[name]).where(self._is_of_feed(other), other[name].is_not(None))
        if which is not None:
            values = values.where(other[name].in_(select(summary[name]).where(which).correlate(None)))
        return values.group_by(other[name])

    def _in_two_sources(self, position: int) -> Select[Any]:
        is_earlier = and_(twin.source_id.in_(self._source_ids[:position]), twin.key == job.key)
        return select(job.key).where(
            job.source_id == self._source_ids[position], select(twin.id).where(is_earlier).exists()
        )

    def batches(self, keys: set[str], done: set[str]) -> Iterator[Chunk[Batch]]:
        """Adds to `done`, and skips what is in it."""
        remaining = (key for key in sorted(keys) if key not in done)
        while some := set(islice(remaining, _BATCH_KEYS)):
            with reading() as session:
                chunk = self._load(session, some)
            done.update(chunk.tag.keys)
            yield chunk

    def _load(self, session: Session, keys: set[str]) -> Chunk[Batch]:
        members: list[Member] = []
        kept_out: list[OverlayRow] = []
        seen, too_common = ({name: set[int]() for name in _MAX_SHARING} for _ in range(2))
        new = set(keys)
        while new:
            found = [member for page in pages(new) for member in self._members(session, page, kept_out)]
            members += found
            related = {key for page in pages(new) for key in self._former_groups(session, page)}
            related.update(other for key in new for other in self._neighbours.get(key, ()))
            for name, values in seen.items() if self._merges else ():
                unseen = {getattr(each, name) for each in found} - values - {None}
                values |= unseen
                too_common[name].update(
                    each for page in pages(unseen) for each in self._too_common(session, name, page)
                )
                unseen -= too_common[name]
                related.update(key for page in pages(unseen) for key in self._with_values(session, name, page))
            new = related - keys
            keys |= new
        for member in members:
            if member.link_hash in too_common["link_hash"]:
                member.link_hash = None
        return Chunk(Batch(list(keys), kept_out), members)

    def _with_values(self, session: Session, name: str, values: Sequence[int]) -> Iterable[str]:
        return self._among(session, "key", name, values)

    def _too_common(self, session: Session, name: str, values: Sequence[int]) -> Iterable[int]:
        return self._among(session, name, name, values, f"GROUP BY {name} HAVING count(*) > {_MAX_SHARING[name]}")

    def _among(self, session: Session, wanted: str, name: str, values: Sequence[int], rest: str = "") -> Iterable[Any]:
        of_sources = f"source_id + 0 IN {marks(self._source_ids)}"
        query = f"SELECT {wanted} FROM job_summary WHERE {name} IN {marks(values)} AND {of_sources} {rest}"
        return session.connection().exec_driver_sql(query, (*values, *self._source_ids)).scalars()

    def _former_groups(self, session: Session, keys: Sequence[str]) -> Iterator[str]:
        for wanted, known in (("duplicate_of", "key"), ("key", "duplicate_of")):
            query = f"SELECT {wanted} FROM job_overlay WHERE feed_id = {self._feed_id:d} AND {known} IN {marks(keys)}"
            yield from filter(None, session.connection().exec_driver_sql(query, tuple(keys)).scalars())

    def _members(self, session: Session, keys: Sequence[str], kept_out: list[OverlayRow]) -> list[Member]:
        """Every copy of these identities. Those that the feed keeps out are added to `kept_out` instead."""
        execute = session.connection().execute
        hidden = select(HIDDEN.c.key).where(HIDDEN.c.feed_id == self._feed_id, HIDDEN.c.key.in_(keys))
        states = dict.fromkeys(execute(hidden).scalars(), "hidden")
        live_row = and_(row.feed_id == self._feed_id, row.of_rebuild == false(), row.key == job.key)
        joined = JOBS.outerjoin(SUMMARIES, summary.job_id == job.id).outerjoin(LEDGER, live_row)
        is_live = row.present_since.is_not(None) | row.is_inherited
        query = select(job.id, job.key, job.body, job.first_seen_at, is_live, summary.link_hash, summary.role_hash)
        edits, members, known = Edits(session, keys), [], set(states)
        for position, source_id in enumerate(self._source_ids):
            copies = query.select_from(joined).where(job.source_id == source_id, job.key.in_(keys))
            for job_id, key, body, first_seen_at, live, *hashes in execute(copies).all():
                patch: Document = {}
                state = None
                if edits.may_apply((source_id, key)):
                    patch, _, state = edits.of((source_id, key), decode(unpack(body)))
                if state and key not in known:  # the first copy decides for its identity
                    states[key] = state
                known.add(key)
                if not state and key not in states:
                    members.append(
                        Member(job_id, source_id, key, position, body, first_seen_at, patch, bool(live), *hashes)
                    )
        for (source_id, key), edit in edits.by_job.items():  # its document may outlast the job, during a hold
            if edit.hidden_at and key not in known and source_id in self._source_ids:
                states[key] = "hidden"
        kept_out += (OverlayRow(key, ANY_SOURCE, state) for key, state in states.items())
        return members

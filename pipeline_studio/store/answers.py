"""Saved AI answers. They are shared by syncs, `run` and the test panel."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from pyroaring import BitMap64
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from pipeline_studio.common.documents import decode, encode, without_nul
from pipeline_studio.engine.ai.questions import Answer, Question, Usage
from pipeline_studio.store.database import engine, reading, writing
from pipeline_studio.store.settings import read_setting, write_setting
from pipeline_studio.store.tables import ANSWERS, LEDGER, now

IDLE_DAYS = 30
_PAGE = 2_000
_SAMPLE = 200
answer = ANSWERS.c

_USAGE = [answer[name] for name in Usage._fields]
_FOUND = select(answer.key, answer.id, answer.value, answer.raw, answer.saved_at, answer.idle_since, *_USAGE)
_FIND = _FOUND.where(answer.key == bindparam("key"))
_REPLACE = update(ANSWERS).where(answer.key == bindparam("known_key")).returning(answer.id)
_ADD = insert(ANSWERS).returning(answer.id)
_LIMITS_SETTING = "max tokens"  # every value that an answer was saved under


class Finder:
    """An answer is saved under its node's max tokens, but serves any other value that it fits in."""

    def __init__(self, endpoint_url: str, saved_after: datetime | None = None) -> None:
        self._url, self._saved_after = endpoint_url, saved_after
        with reading() as session:
            self._limits = set(read_setting(session, _LIMITS_SETTING) or ())

    def find(self, question: Question) -> Answer | None:
        with engine().connect() as connection:  # a session would take longer than the query
            rows = self._fresh(connection.execute(_FIND, {"key": question.key(self._url)}))
            if not rows and (others := {question.key(self._url, n): n for n in self._limits - {question.max_tokens}}):
                rows = self._fresh(connection.execute(_FOUND.where(answer.key.in_(others))))
                rows = [row for row in rows if min(others[row.key], row.completion_tokens) <= question.max_tokens]
        if not rows:
            return None
        row = max(rows, key=lambda each: each.saved_at)
        if row.key == question.key(self._url):  # `run` may have saved it before these values were kept
            self.note_limit(question.max_tokens)
        if row.idle_since and row.idle_since < now() - timedelta(days=1):  # in use again, so its time starts over
            with writing() as session:
                session.connection().execute(update(ANSWERS).where(answer.id == row.id).values(idle_since=None))
        return Answer(decode(row.value), row.raw, Usage._make(row[-len(_USAGE) :]), row.id)

    def note_limit(self, max_tokens: int) -> None:
        """Call before an answer is saved under it."""
        if max_tokens not in self._limits:
            with writing() as session:
                self._limits = {max_tokens, *(read_setting(session, _LIMITS_SETTING) or ())}
                write_setting(session, _LIMITS_SETTING, sorted(self._limits))

    def _fresh(self, rows: Iterable[Any]) -> list[Any]:
        return [row for row in rows if not self._saved_after or row.saved_at > self._saved_after]


def save(connection: Connection, key: bytes, task: bytes, new: Answer) -> int:
    row = {"task": task, "value": encode(new.value), "raw": without_nul(new.raw), "saved_at": now(), "idle_since": None}
    row |= new.usage._asdict()
    saved = connection.scalar(_REPLACE, row | {"known_key": key}) or connection.scalar(_ADD, row | {"key": key})
    return int(saved or 0)


def typical_usage(task: bytes) -> Usage | None:
    """The mean over the latest answers of a node with these very settings."""
    latest = select(*_USAGE).where(answer.task == task).order_by(answer.id.desc()).limit(_SAMPLE).subquery()
    with reading() as session:
        means = session.connection().execute(select(*map(func.avg, latest.c))).one()
    return None if None in means else Usage._make(map(float, means))


def prune() -> int:
    """Delete the answers that no job has used for IDLE_DAYS. Returns how many."""
    started, live, pruned, after = now(), BitMap64(), 0, 0
    with reading() as session:
        for answer_ids in session.connection().scalars(
            select(LEDGER.c.answer_ids).where(LEDGER.c.answer_ids.is_not(None))
        ):
            live.update(answer_ids)
    while True:
        with writing() as session:
            execute = session.connection().execute
            page = execute(
                select(answer.id, answer.idle_since).where(answer.id > after).order_by(answer.id).limit(_PAGE)
            ).all()
            if not page:
                return pruned
            after = page[-1].id
            revived = [row.id for row in page if row.idle_since and row.id in live]
            idle = [row for row in page if row.id not in live]
            old = [row.id for row in idle if row.idle_since and row.idle_since < started - timedelta(days=IDLE_DAYS)]
            execute(update(ANSWERS).where(answer.id.in_(revived)).values(idle_since=None))
            execute(
                update(ANSWERS)
                .where(answer.id.in_([row.id for row in idle if not row.idle_since]))
                .values(idle_since=started)
            )
            pruned += execute(delete(ANSWERS).where(answer.id.in_(old))).rowcount

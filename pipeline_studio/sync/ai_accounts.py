"""Saved answers and the budget, as the engine's `Accounts`."""

import asyncio
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection

from pipeline_studio.engine.ai.questions import Answer, Question
from pipeline_studio.store import answers, spending
from pipeline_studio.store.database import writing
from pipeline_studio.store.spending import Spent

T = TypeVar("T")


class Payer(NamedTuple):
    """With no feed there is no budget: the user asked for these very calls."""

    feed_id: int | None = None
    run_id: int | None = None
    fresh_after: datetime | None = None  # older answers are not reused


class StoredAccounts:
    def __init__(self, payer: Payer) -> None:
        self.total = Spent()
        self._payer = payer
        self._lines: dict[tuple[str, str], int] = {}
        self._reused: Counter[str] = Counter()
        self._queue: list[tuple[Callable[[Connection], Any], asyncio.Future[Any]]] = []
        self._committer: asyncio.Task[None] | None = None

    async def find(self, key: bytes) -> Answer | None:
        return answers.find(key, self._payer.fresh_after)  # a read never waits for a lock

    async def reserve(self, node: str, most: float, least: float) -> float | None:
        def reserving(connection: Connection) -> float | None:
            left = max(spending.budget_left(connection, self._payer.feed_id), 0) if self._payer.feed_id else most
            if left < least:
                return None
            self._add(connection, node, Spent(cost=min(most, left)))
            return min(most, left)

        return await self._write(reserving)

    async def settle(
        self, question: Question, reserved: float, cost: float | None, saved: tuple[bytes, Answer] | None
    ) -> int:
        call = Spent(calls=int(cost is not None), cost=cost or 0.0)

        def settling(connection: Connection) -> int:
            self._add(connection, question.node, call._replace(cost=call.cost - reserved))
            return answers.save(connection, saved[0], question.task, saved[1]) if saved else 0

        self.total = self.total._replace(calls=self.total.calls + call.calls, cost=self.total.cost + call.cost)
        return await self._write(settling)

    def count_reuse(self, node: str) -> None:
        self._reused[node] += 1
        self.total = self.total._replace(reused=self.total.reused + 1)

    async def close(self) -> None:
        def recording_reuse(connection: Connection) -> None:
            for node, count in self._reused.items():
                self._add(connection, node, Spent(reused=count))

        if self._reused and self._payer.feed_id:
            await self._write(recording_reuse)

    def _add(self, connection: Connection, node: str, more: Spent) -> None:
        place = node, spending.this_month()
        if place not in self._lines:
            self._lines[place] = spending.open_line(connection, self._payer.feed_id, self._payer.run_id, *place)
        spending.add(connection, self._lines[place], more)

    async def _write(self, change: Callable[[Connection], T]) -> T:
        """Changes that queue up while one commit is on its way to disk share the next."""
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._queue.append((change, done))
        if not self._committer or self._committer.done():
            self._committer = asyncio.create_task(self._commit_queued())
        return await done

    async def _commit_queued(self) -> None:
        while self._queue:
            group, self._queue = self._queue, []
            try:
                results = await asyncio.to_thread(_commit, [change for change, _ in group])
            except Exception as error:
                self._lines.clear()  # any that this transaction opened are gone
                for _, done in group:
                    done.set_exception(error)
            else:
                for (_, done), result in zip(group, results, strict=True):
                    done.set_result(result)


def _commit(changes: list[Callable[[Connection], Any]]) -> list[Any]:
    with writing() as session:
        return [change(session.connection()) for change in changes]

"""Saved answers and the budget, as the engine's `Accounts`."""

import asyncio
import copy
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import Connection, update

from pipeline_studio.common.limits import DEFAULT_AI_BUDGET
from pipeline_studio.engine.ai.endpoint import Endpoint
from pipeline_studio.engine.ai.questions import Answer, CallHistory, Charge, Question
from pipeline_studio.store import answers, catalog, spending
from pipeline_studio.store.database import reading, writing
from pipeline_studio.store.tables import FEEDS, Feed, Spent


class Payer(NamedTuple):
    feed_id: int | None = None
    run_id: int | None = None
    fresh_after: datetime | None = None  # older answers are not reused
    budget: float = DEFAULT_AI_BUDGET  # with no feed, for this session's calls
    budget_advice: str = ""


class StoredAccounts:
    def __init__(self, payer: Payer, endpoint: Endpoint) -> None:
        self.total = Spent()
        self._payer, self._url = payer, endpoint.url
        self._answers = answers.Finder(endpoint.url, payer.fresh_after)
        self._left = payer.budget
        self._lines: dict[tuple[str, str], int] = {}
        self._unsaved: dict[str, Spent] = {}  # by node, in the transaction under way
        self._reused: Counter[str] = Counter()
        self._queue: list[tuple[Callable[[Connection], Any], asyncio.Future[Any]]] = []
        self._committer: asyncio.Task[None] | None = None
        with reading() as session:
            feed = catalog.by_id(session, Feed, payer.feed_id) if payer.feed_id else None
        self.history = msgspec.convert((feed and feed.ai_history) or {}, CallHistory)
        self._history_before = copy.deepcopy(self.history)
        self.budget_reached = (
            f"the AI budget of ${feed.ai_budget:,g} for this month is reached. Raise the feed's AI budget, or wait "
            "for next month"
            if feed
            else f"the AI budget of ${payer.budget:,g} is reached. {payer.budget_advice}".strip()
        )

    async def find(self, question: Question) -> Answer | None:
        if not (found := self._answers.find(question)):
            self._answers.note_limit(question.max_tokens)
        return found

    async def reserve(self, node: str, wanted: float, minimum: float) -> float | None:
        def reserving(_: Connection) -> float | None:
            if (left := max(self._left, 0)) < minimum:
                return None
            self._add(node, Spent(set_aside=min(wanted, left)))
            return min(wanted, left)

        return await self._write(reserving)

    async def settle(self, question: Question, reserved: float, charge: Charge, answer: Answer | None) -> int:
        call = Spent(charge.calls, 0, charge.billed, charge.set_aside)

        def settling(connection: Connection) -> int:
            self._add(question.node, call.plus(Spent(set_aside=-reserved)))
            return answers.save(connection, question.key(self._url), question.task, answer) if answer else 0

        self.total = self.total.plus(call)
        return await self._write(settling)

    def count_reuse(self, node: str) -> None:
        self._reused[node] += 1
        self.total = self.total.plus(Spent(reused=1))

    async def close(self) -> None:
        history_changed = self.history != self._history_before

        def recording(connection: Connection) -> None:
            for node, count in self._reused.items():
                self._add(node, Spent(reused=count))
            if history_changed:
                this_feed = update(FEEDS).where(FEEDS.c.id == self._payer.feed_id)
                connection.execute(this_feed.values(ai_history=msgspec.to_builtins(self.history)))

        if self._payer.feed_id and (self._reused or history_changed):
            await self._write(recording)

    def _add(self, node: str, more: Spent) -> None:
        self._unsaved[node] = self._unsaved.get(node, Spent()).plus(more)
        self._left -= more.cost + more.set_aside

    async def _write[T](self, change: Callable[[Connection], T]) -> T:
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
                results = await asyncio.to_thread(self._commit, [change for change, _ in group])
            except Exception as error:
                self._lines.clear()  # any that this transaction opened are gone
                for _, done in group:
                    done.set_exception(error)
            else:
                for (_, done), result in zip(group, results, strict=True):
                    done.set_result(result)

    def _commit(self, changes: list[Callable[[Connection], Any]]) -> list[Any]:
        """The budget is read once for them all, and each node's spending is written once."""
        feed_id, month, self._unsaved = self._payer.feed_id, spending.this_month(), {}
        with writing() as session:
            connection = session.connection()
            if feed_id:
                self._left = spending.budget_left(connection, feed_id)
            results = [change(connection) for change in changes]
            for node, more in self._unsaved.items():
                if (node, month) not in self._lines:
                    self._lines[node, month] = spending.open_line(connection, feed_id, self._payer.run_id, node, month)
                spending.add(connection, self._lines[node, month], more)
        return results

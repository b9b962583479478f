"""How many calls are in flight: at most the set number, and fewer while the service throttles."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

_SHRINK = 0.75
_GROWTH_PER_ANSWER = 0.25


class Throttle:
    def __init__(self, max_calls: int) -> None:
        self._max_calls, self._limit = max_calls, float(max_calls)
        self._in_flight = 0
        self._queue: deque[asyncio.Future[None]] = deque()
        self._paused = 0
        self._to_retry: set[object] = set()

    @asynccontextmanager
    async def slot(self, caller: object) -> AsyncIterator[None]:
        turn = asyncio.get_running_loop().create_future()
        (self._queue.appendleft if caller in self._to_retry else self._queue.append)(turn)
        self._admit()
        await turn
        try:
            yield
        finally:
            self._in_flight -= 1
            self._admit()

    def throttled(self, caller: object, pause_seconds: float) -> None:
        # Refusals come back first, so what is still in flight is what the service accepts.
        self._limit = max(1.0, min(self._limit, self._in_flight * _SHRINK))
        self._to_retry.add(caller)
        if pause_seconds:
            self._paused += 1
            asyncio.get_running_loop().call_later(pause_seconds, self._resume)

    def answered(self) -> None:
        if not self._to_retry:  # probing for more now could cost a throttled job its last attempt
            self._limit = min(self._max_calls, self._limit + _GROWTH_PER_ANSWER)

    def forget(self, caller: object) -> None:
        self._to_retry.discard(caller)

    def release_all(self) -> None:
        """Let everyone through, so that they can see that the work has been stopped."""
        self._max_calls = -1
        self._admit()

    def _resume(self) -> None:
        self._paused -= 1
        self._admit()

    def _admit(self) -> None:
        while self._queue and (self._max_calls < 0 or (not self._paused and self._in_flight + 1 <= self._limit)):
            turn = self._queue.popleft()
            if not turn.cancelled():
                self._in_flight += 1
                turn.set_result(None)

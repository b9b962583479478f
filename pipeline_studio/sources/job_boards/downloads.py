"""Downloads many boards at once. Each provider has its own queue, so a slow one delays no other."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress

import httpx

from pipeline_studio.common.errors import TryAgain
from pipeline_studio.common.retrying import Busy
from pipeline_studio.sources import http
from pipeline_studio.sources.job_boards.boards import Board
from pipeline_studio.sources.job_boards.replies import Download, download

SILENT_SECONDS = 20
_MAX_FAILURES_IN_A_ROW = 5
_MAX_WAITING = 4  # replies held in memory
_POLL_SECONDS = 0.25

Outcome = tuple[Board, Download | Exception]


def download_all(
    boards: list[Board], conditions: Mapping[str, dict[str, str]], on_wait: Callable[[], None]
) -> Generator[Outcome]:
    """In the order of arrival."""
    arrived: queue.Queue[Outcome] = queue.Queue(_MAX_WAITING)
    stop = threading.Event()
    by_provider: dict[str, deque[Board]] = {}
    for board in boards:
        by_provider.setdefault(board.provider.name, deque()).append(board)
    with http.new_client(SILENT_SECONDS) as client:
        try:
            for waiting in by_provider.values():
                lane = _Lane(client, waiting, conditions, arrived, stop)
                for _ in range(min(waiting[0].provider.at_once, len(waiting))):
                    threading.Thread(target=lane.work, daemon=True).start()
            for _ in boards:
                yield _next(arrived, on_wait)
        finally:
            stop.set()


def _next(arrived: queue.Queue[Outcome], on_wait: Callable[[], None]) -> Outcome:
    while True:
        on_wait()
        with suppress(queue.Empty):
            return arrived.get(timeout=_POLL_SECONDS)


class _Lane:
    """One provider's boards. Once it keeps refusing, the rest are left for the next read."""

    def __init__(
        self,
        client: httpx.Client,
        waiting: deque[Board],
        conditions: Mapping[str, dict[str, str]],
        arrived: queue.Queue[Outcome],
        stop: threading.Event,
    ) -> None:
        self._client, self._waiting, self._conditions = client, waiting, conditions
        self._arrived, self._stop = arrived, stop
        self._failures_in_a_row = 0
        self._given_up: TryAgain | None = None

    def work(self) -> None:
        with suppress(IndexError):  # no board is left
            while not self._stop.is_set():
                board = self._waiting.popleft()
                self._hand_over((board, self._given_up or self._try(board)))
                if self._waiting and not self._given_up:
                    self._stop.wait(board.provider.seconds_between)

    def _try(self, board: Board) -> Download | Exception:
        try:
            reply = http.with_retries(lambda: self._attempt(board))
        except Exception as error:
            if isinstance(error, TryAgain):
                self._note_failure(board, error)
            return error
        if isinstance(reply, http.Silent):
            self._note_failure(board, reply)
        else:
            self._failures_in_a_row = 0
        return reply

    def _attempt(self, board: Board) -> Download | http.Silent:
        try:
            return download(self._client, board, self._conditions.get(board.key, {}))
        except http.Silent as error:  # another try would keep every other board's jobs waiting
            return error

    def _note_failure(self, board: Board, error: TryAgain) -> None:
        self._failures_in_a_row += 1
        asks_for_long_pause = isinstance(error, Busy) and error.seconds > http.with_retries.longest_pause_seconds
        if self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW or asks_for_long_pause:
            self._given_up = self._given_up or TryAgain(f"not tried, as {board.provider.name} keeps failing ({error})")

    def _hand_over(self, outcome: Outcome) -> None:
        while not self._stop.is_set():
            with suppress(queue.Full):
                return self._arrived.put(outcome, timeout=_POLL_SECONDS)
        return None

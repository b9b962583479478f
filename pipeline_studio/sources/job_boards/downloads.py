"""Downloads many boards at once. Each provider has its own queue, so a slow one delays no other."""

import queue
import threading
from collections import deque
from collections.abc import Collection, Generator, Mapping
from contextlib import nullcontext, suppress

import httpx

from pipeline_studio.common.errors import TryAgain
from pipeline_studio.common.retrying import Busy
from pipeline_studio.sources import http
from pipeline_studio.sources.job_boards.boards import Board
from pipeline_studio.sources.job_boards.replies import Download, download
from pipeline_studio.sources.waiting import POLL_SECONDS, check_cancelled

SILENT_SECONDS = 15
OVERDUE_SECONDS = 2  # then the next board is asked, and one that was silent before is given up
_MAX_OVERDUE = 8  # requests to one provider
_MAX_FAILURES, _MAX_THROTTLED = 5, 3  # boards in a row
_MAX_WAITING = 4  # replies held in memory

Outcome = tuple[Board, Download | Exception]


def download_all(
    boards: list[Board], conditions: Mapping[str, dict[str, str]], known_silent: Collection[str] = ()
) -> Generator[Outcome]:
    """In the order of arrival."""
    by_provider: dict[str, deque[Board]] = {}
    for board in boards:
        by_provider.setdefault(board.provider.name, deque()).append(board)
    with (
        http.new_client(SILENT_SECONDS) as client,
        http.new_client(OVERDUE_SECONDS) if known_silent else nullcontext(client) as hasty_client,
    ):
        read = _Read({each.key: hasty_client if each.key in known_silent else client for each in boards}, conditions)
        try:
            for waiting in by_provider.values():
                lane = _Lane(read, waiting)
                for _ in range(min(waiting[0].provider.at_once, len(waiting))):
                    threading.Thread(target=lane.work, daemon=True).start()
            for _ in boards:
                yield read.next_outcome()
        finally:
            read.stop.set()


class _Read:
    def __init__(self, clients: Mapping[str, httpx.Client], conditions: Mapping[str, dict[str, str]]) -> None:
        self._clients, self._conditions = clients, conditions
        self._arrived: queue.Queue[Outcome] = queue.Queue(_MAX_WAITING)
        self.stop = threading.Event()

    def download(self, board: Board) -> Download:
        return download(self._clients[board.key], board, self._conditions.get(board.key, {}))

    def hand_over(self, outcome: Outcome) -> None:
        while not self.stop.is_set():
            with suppress(queue.Full):
                return self._arrived.put(outcome, timeout=POLL_SECONDS)
        return None

    def next_outcome(self) -> Outcome:
        while True:
            check_cancelled()
            with suppress(queue.Empty):
                return self._arrived.get(timeout=POLL_SECONDS)


class _Lane:
    """One provider's boards. Once it keeps refusing, the rest are left for the next read."""

    def __init__(self, read: _Read, waiting: deque[Board]) -> None:
        self._read, self._waiting = read, waiting
        self._overdue: deque[threading.Thread] = deque()
        self._successes = self._failures = 0  # the failures since the last success
        self._given_up: TryAgain | None = None

    def work(self) -> None:
        with suppress(IndexError):  # no board is left
            while not self._read.stop.is_set():
                board = self._waiting.popleft()
                if self._given_up:
                    self._read.hand_over((board, self._given_up))
                else:
                    self._ask(board)
                    self._read.stop.wait(0 if self._given_up else board.provider.seconds_between)

    def _ask(self, board: Board) -> None:
        """Returns when the board is done, or its server has been silent for a while."""
        answered = threading.Event()
        thread = threading.Thread(target=lambda: self._read.hand_over((board, self._try(board, answered))), daemon=True)
        thread.start()
        if answered.wait(OVERDUE_SECONDS) or sum(each.is_alive() for each in self._overdue.copy()) >= _MAX_OVERDUE:
            thread.join()
        else:
            self._overdue.append(thread)

    def _try(self, board: Board, answered: threading.Event) -> Download | Exception:
        def attempt() -> Download | Exception:
            try:
                return self._read.download(board)
            except http.Silent as error:  # another try would keep every other board's jobs waiting
                return error
            finally:
                answered.set()

        successes = self._successes
        try:
            reply = http.with_retries(attempt)
        except Exception as error:
            reply = error
        if not isinstance(reply, TryAgain):  # a 404 too shows that the provider is up
            self._successes, self._failures = self._successes + 1, 0
        elif self._successes == successes or _asks_for_long_pause(reply):
            self._note_failure(board, reply)
        return reply

    def _note_failure(self, board: Board, error: TryAgain) -> None:
        self._failures += 1
        limit = _MAX_THROTTLED if isinstance(error, http.Throttled) else _MAX_FAILURES
        if self._failures >= limit or _asks_for_long_pause(error):
            self._given_up = self._given_up or NotTried(f"not tried, as {board.provider.name} keeps failing ({error})")


class NotTried(TryAgain):
    pass


def _asks_for_long_pause(error: TryAgain) -> bool:
    return isinstance(error, Busy) and error.seconds > http.with_retries.longest_pause_seconds

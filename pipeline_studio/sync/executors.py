"""Where chunks run: in this process while the work is light, on a process pool once it proves heavy."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from time import perf_counter
from typing import Any, Generic, NamedTuple, TypeVar

Tag = TypeVar("Tag")
Done = TypeVar("Done")

_WORKERS = min(os.cpu_count() or 1, 4)
_SECONDS_BEFORE_POOL = 0.15  # smaller work is over before workers could start
_SECONDS_TO_SHIP_A_BYTE = 6e-9  # lighter work costs more to send to a worker than to do


class Chunk(NamedTuple, Generic[Tag]):
    tag: Tag  # stays here, and comes back with the result
    payload: Any
    size: int


class _Inline(Executor):
    def submit(self, function: Callable[..., Done], /, *arguments: Any, **named: Any) -> Future[Done]:
        future: Future[Done] = Future()
        future.set_result(function(*arguments, **named))
        return future


class _Workers:
    """Chooses the executor for each chunk from how long the earlier ones took."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._warming: list[Future[Any]] = []
        self._seconds = self._bytes = 0.0

    def submit(self, work: Callable[[Any], Done], chunk: Chunk[Any]) -> Future[Done]:
        if self._pool and any(future.done() for future in self._warming):
            return self._pool.submit(work, chunk.payload)
        started = perf_counter()
        future = _Inline().submit(work, chunk.payload)
        self._seconds += perf_counter() - started
        self._bytes += chunk.size
        is_heavy = self._seconds > max(_SECONDS_BEFORE_POOL, self._bytes * _SECONDS_TO_SHIP_A_BYTE)
        if is_heavy and not self._pool and _WORKERS > 1:
            # Spawned, not forked: a worker must not inherit this process's locks.
            self._pool = ProcessPoolExecutor(_WORKERS, multiprocessing.get_context("spawn"), _start_worker)
            self._warming = [self._pool.submit(work, []) for _ in range(_WORKERS)]
        return future

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def map_chunks(work: Callable[[Any], Done], chunks: Iterable[Chunk[Tag]]) -> Generator[tuple[Tag, Done]]:
    """Each chunk's result, in order, with a bounded number in flight."""
    workers = _Workers()
    in_flight: deque[tuple[Tag, Future[Done]]] = deque()
    try:
        for chunk in chunks:
            in_flight.append((chunk.tag, workers.submit(work, chunk)))
            while in_flight and (in_flight[0][1].done() or len(in_flight) > 3 * _WORKERS):
                tag, future = in_flight.popleft()
                yield tag, future.result()
        for tag, future in in_flight:
            yield tag, future.result()
    finally:
        workers.close()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle
    threading.Thread(target=_exit_with_coordinator, daemon=True).start()


def _exit_with_coordinator() -> None:
    if coordinator := multiprocessing.parent_process():
        coordinator.join()
        os._exit(1)

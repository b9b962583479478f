"""Runs chunks of work: the first few in this process, and the rest on a pool of worker processes."""

import gc
import mmap
import multiprocessing
import os
import pickle
import signal
import stat
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import nullcontext, suppress
from multiprocessing.process import BaseProcess
from pathlib import Path
from time import perf_counter
from typing import Any, Literal, NamedTuple

from pipeline_studio.common.file_lock import LockBusy, file_lock
from pipeline_studio.common.tuning import release_free_memory

StartMethod = Literal["fork", "spawn"]

_WORKERS = min(os.cpu_count() or 1, 4)
_IN_FLIGHT = 3 * _WORKERS
# Up to this many items, the work is over before workers could help.
_INLINE_ITEMS: dict[StartMethod, int] = {"fork": 600, "spawn": 5_000}
_SLOT_BYTES = 64_000_000  # only what is written takes memory
_POLL_SECONDS = 0.5
_SHUTDOWN_SECONDS = 2
_NICENESS = 10  # the coordinator, which all workers wait for, and the dashboard go first
_STDERR = 2

_pool_lock: Path | None = None
_slots: list[mmap.mmap] = []  # in a forked worker: the memory that it shares with the coordinator


class Chunk[Tag](NamedTuple):
    tag: Tag  # stays here, and comes back with the result
    payload: list[Any]


def map_chunks[Done, Tag](
    work: Callable[[Any], Done],
    chunks: Iterable[Chunk[Tag]],
    ahead: int = 0,
    on_wait: Callable[[], None] = lambda: None,
    has_threads: bool = False,
) -> Generator[tuple[Tag, Done]]:
    """Each chunk's result, in order, with a few in flight, and `ahead` more for a caller that pauses.

    `work` goes through a payload once. While it takes long, `on_wait` is called, which may raise to cancel.
    A caller whose own threads run meanwhile says so with `has_threads`, as such a process is not safe to fork.
    """
    remaining, method = iter(chunks), start_method(has_threads)
    items = 0
    for chunk in remaining:
        yield chunk.tag, work(_interruptible(chunk.payload, on_wait))
        items += len(chunk.payload)
        if method and items >= _INLINE_ITEMS[method]:
            with suppress(LockBusy), file_lock(_pool_lock, wait_seconds=0) if _pool_lock else nullcontext():
                yield from _map_on_pool(method, work, remaining, _IN_FLIGHT + ahead, on_wait)


def share_workers(lock_file: Path) -> None:
    """Of the processes that name this file, one at a time has workers, unless there are cores for more."""
    global _pool_lock
    _pool_lock = lock_file if (os.cpu_count() or 1) < 2 * _WORKERS else None


def start_method(has_threads: bool) -> StartMethod | None:
    """None means no workers: there is one core, or this is one of a server's threads."""
    if _WORKERS == 1 or threading.current_thread() is not threading.main_thread():
        return None
    return "fork" if sys.platform == "linux" and not has_threads else "spawn"


def _interruptible(items: Iterable[Any], on_wait: Callable[[], None]) -> Iterator[Any]:
    poll_at = perf_counter() + _POLL_SECONDS
    for item in items:
        if perf_counter() > poll_at:
            on_wait()
            poll_at = perf_counter() + _POLL_SECONDS
        yield item


def _map_on_pool[Done, Tag](
    method: StartMethod,
    work: Callable[[Any], Done],
    chunks: Iterable[Chunk[Tag]],
    limit: int,
    on_wait: Callable[[], None],
) -> Generator[tuple[Tag, Done]]:
    if method == "fork":
        release_free_memory()
    slots = [mmap.mmap(-1, _SLOT_BYTES) for _ in range(limit if method == "fork" else 0)]
    in_flight: deque[tuple[Tag, int, Future[Any]]] = deque()

    pool = ProcessPoolExecutor(_WORKERS, multiprocessing.get_context(method), _start_worker, (slots,))

    def workers() -> list[BaseProcess]:
        # `kill_workers` would not wait for the pool's threads, which must have ended before the next fork.
        return list(pool._processes.values())

    def oldest() -> tuple[Tag, Done]:
        while wait([in_flight[0][2]], _POLL_SECONDS).not_done:
            # The pool never answers if a worker died halfway through sending a result.
            if not all(worker.is_alive() for worker in workers()):
                raise BrokenExecutor
            on_wait()
        tag, place, future = in_flight.popleft()
        return tag, _unpack(slots, place, future.result())

    try:
        for number, (tag, payload) in enumerate(chunks):
            place = number % limit
            in_flight.append((tag, place, pool.submit(_work_on, work, place, _pack(slots, place, payload))))
            # One for one, so that the workers have a full queue whenever the caller pauses.
            if len(in_flight) == limit or in_flight[0][2].done():
                yield oldest()
        while in_flight:
            yield oldest()
    finally:
        # One that is killed as it sends a result would leave the pool reading for ever, so quick chunks may end.
        wait([future for _, _, future in in_flight], _SHUTDOWN_SECONDS)
        # Asked to end, a worker could wait for ever on a queue's lock that a dead one holds. They keep nothing.
        for worker in workers():
            worker.kill()
        pool.shutdown()


def _pack(slots: list[mmap.mmap], place: int, value: object) -> tuple[object] | None:
    """None if the value went into shared memory, which is several times faster than the pool's pipe."""
    with suppress(IndexError, ValueError):  # there is no slot, or it is too small
        slots[place].seek(0)
        pickle.dump(value, slots[place], pickle.HIGHEST_PROTOCOL)
        return None
    return (value,)


def _unpack(slots: list[mmap.mmap], place: int, packed: tuple[object] | None) -> Any:
    return packed[0] if packed else pickle.loads(slots[place])


def _work_on(work: Callable[[Any], Any], place: int, packed: tuple[object] | None) -> tuple[object] | None:
    return _pack(_slots, place, work(_unpack(_slots, place, packed)))


def _start_worker(slots: list[mmap.mmap]) -> None:
    _slots[:] = slots
    if slots:
        gc.freeze()  # so the coordinator's objects are neither copied nor finalised here
        _drop_inherited_files()
        os.nice(_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the coordinator's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_coordinator, daemon=True).start()


def _drop_inherited_files() -> None:
    """Among them are the coordinator's locks, which must die with it. The pool's own are pipes."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for number in [int(each.name) for each in Path("/proc/self/fd").iterdir()]:
        with suppress(OSError):  # the listing's own is closed by now
            if number > _STDERR and not stat.S_ISFIFO(os.fstat(number).st_mode):
                os.dup2(nothing, number)


def _exit_with_coordinator() -> None:
    if coordinator := multiprocessing.parent_process():
        coordinator.join()
        os._exit(1)

"""Where chunks run: in this process while the work is light, on a process pool once it proves heavy."""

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
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Any, Generic, NamedTuple, TypeVar

from pipeline_studio.common.tuning import release_free_memory

Tag = TypeVar("Tag")
Done = TypeVar("Done")

_WORKERS = min(os.cpu_count() or 1, 4)
_IN_FLIGHT = 3 * _WORKERS
_SECONDS_BEFORE_FORKING, _SECONDS_BEFORE_SPAWNING = 0.03, 1.0  # smaller work is over before workers could help
_SLOT_BYTES = 64_000_000  # only what is written takes memory
_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_TO_END = 2
_NICENESS = 10  # the coordinator, which all workers wait for, and the dashboard go first
_STDERR = 2

_slots: list[mmap.mmap] = []  # in a forked worker: the memory that it shares with the coordinator


class Chunk(NamedTuple, Generic[Tag]):
    tag: Tag  # stays here, and comes back with the result
    payload: list[Any]


def map_chunks(
    work: Callable[[Any], Done],
    chunks: Iterable[Chunk[Tag]],
    ahead: int = 0,
    on_wait: Callable[[], None] = lambda: None,
) -> Generator[tuple[Tag, Done]]:
    """Each chunk's result, in order, with a few in flight, and `ahead` more for a caller that pauses.

    `work` goes through a payload once. While it takes long, `on_wait` is called, which may raise to cancel.
    """
    remaining, seconds = iter(chunks), 0.0
    may_have_workers = _WORKERS > 1 and threading.current_thread() is threading.main_thread()
    for chunk in remaining:
        started = perf_counter()
        done = work(_interruptible(chunk.payload, on_wait))
        seconds += perf_counter() - started
        yield chunk.tag, done
        if may_have_workers and seconds > (_SECONDS_BEFORE_FORKING if _can_fork() else _SECONDS_BEFORE_SPAWNING):
            yield from _map_on_pool(work, remaining, _IN_FLIGHT + ahead, on_wait)


def _interruptible(items: Iterable[Any], on_wait: Callable[[], None]) -> Iterator[Any]:
    look_at = perf_counter() + _SECONDS_BETWEEN_LOOKS
    for item in items:
        if perf_counter() > look_at:
            on_wait()
            look_at = perf_counter() + _SECONDS_BETWEEN_LOOKS
        yield item


def _can_fork() -> bool:
    """A forked worker is ready at once, but only a process with one thread can be copied safely."""
    return sys.platform == "linux" and threading.active_count() == 1


def _map_on_pool(
    work: Callable[[Any], Done], chunks: Iterable[Chunk[Tag]], most: int, on_wait: Callable[[], None]
) -> Generator[tuple[Tag, Done]]:
    if forks := _can_fork():
        release_free_memory()
    slots = [mmap.mmap(-1, _SLOT_BYTES) for _ in range(most if forks else 0)]
    in_flight: deque[tuple[Tag, int, Future[Any]]] = deque()

    def oldest() -> tuple[Tag, Done]:
        while wait([in_flight[0][2]], _SECONDS_BETWEEN_LOOKS).not_done:
            # Python 3.11's pool never answers for work that was submitted just as a worker died.
            if len(multiprocessing.active_children()) < (_WORKERS if forks else 1):
                raise BrokenExecutor
            on_wait()
        tag, place, future = in_flight.popleft()
        return tag, _unpack(slots, place, future.result())

    context = multiprocessing.get_context("fork" if forks else "spawn")
    pool = ProcessPoolExecutor(_WORKERS, context, _start_worker, (slots,))
    try:
        for number, (tag, payload) in enumerate(chunks):
            place = number % most
            in_flight.append((tag, place, pool.submit(_work_on, work, place, _pack(slots, place, payload))))
            while in_flight and (len(in_flight) == most or in_flight[0][2].done()):
                yield oldest()
        while in_flight:
            yield oldest()
    finally:
        # One that is killed as it sends a result would leave the pool reading for ever, so quick chunks may end.
        wait([future for _, _, future in in_flight], _SECONDS_TO_END)
        # Asked to end, a worker could wait for ever on a queue's lock that a dead one holds. They keep nothing.
        for worker in multiprocessing.active_children():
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

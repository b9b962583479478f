"""Locks between processes. They are the system's file locks, so they die with their holder."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import BaseFileLock, FileLock, Timeout

from pipeline_studio.errors import UserError
from pipeline_studio.home import home_folder


class AlreadySyncing(UserError):
    pass


@contextmanager
def feed_lock(feed_id: int, wait_seconds: float = 0.5) -> Iterator[None]:
    """Held for a whole sync. The short wait outlasts anyone who is only checking for one."""
    lock = _lock(f"feed-{feed_id}")
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout:
        raise AlreadySyncing("A sync of this feed is running. Try again when it has ended") from None
    try:
        yield
    finally:
        lock.release()


def source_lock(source_id: int) -> BaseFileLock:
    return _lock(f"source-{source_id}")


def setup_lock() -> BaseFileLock:
    return _lock("set-up")


def _lock(name: str) -> BaseFileLock:
    return FileLock(home_folder("locks") / name)

"""Locks between processes. They die with their holder: the system's file locks, or PostgreSQL's advisory locks."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError, OperationalError

from pipeline_studio.common.errors import AlreadySyncing
from pipeline_studio.common.file_lock import LockBusy, file_lock
from pipeline_studio.common.home import home_folder
from pipeline_studio.store.database import engine, is_postgresql

# PostgreSQL names a lock by numbers.
_KINDS = {"feed": 1, "source": 2, "chunks": 3, "overlay": 4, "summaries": 5, "shared-read": 6}
_LOCK_NOT_AVAILABLE = "55P03"
_BUSY = "A sync of this feed is running. Try again when it has ended"


def feed_lock(feed_id: int, wait_seconds: float = 0.5) -> AbstractContextManager[None]:
    """Held for a whole sync. The short wait outlasts anyone who is only checking for one."""
    return _lock("feed", feed_id, wait_seconds)


def source_lock(source_id: int) -> AbstractContextManager[None]:
    return _lock("source", source_id, None)


def shared_read_lock(source_id: int) -> AbstractContextManager[None]:
    return _lock("shared-read", source_id, None)


def overlay_lock(feed_id: int, wait_seconds: float | None = None) -> AbstractContextManager[None]:
    return _lock("overlay", feed_id, wait_seconds)


def summaries_lock(source_id: int, wait_seconds: float | None = None) -> AbstractContextManager[None]:
    return _lock("summaries", source_id, wait_seconds)


def chunk_lock(feed_id: int) -> AbstractContextManager[None]:
    """Shared by the cluster's workers, for as long as each may write to the feed's destination."""
    return _advisory_lock("chunks", feed_id, None, "pg_advisory_lock_shared")


def wait_for_chunks(feed_id: int) -> None:
    if is_postgresql():
        with _advisory_lock("chunks", feed_id, None):
            pass


def setup_lock() -> AbstractContextManager[None]:
    return file_lock(home_folder("locks") / "set-up")


def _lock(kind: str, number: int, wait_seconds: float | None) -> AbstractContextManager[None]:
    return (_advisory_lock if is_postgresql() else _file_lock)(kind, number, wait_seconds)


@contextmanager
def _file_lock(kind: str, number: int, wait_seconds: float | None) -> Iterator[None]:
    try:
        with file_lock(home_folder("locks") / f"{kind}-{number}", wait_seconds):
            yield
    except LockBusy:
        raise AlreadySyncing(_BUSY) from None


@contextmanager
def _advisory_lock(
    kind: str, number: int, wait_seconds: float | None, function: str = "pg_advisory_lock"
) -> Iterator[None]:
    milliseconds = 0 if wait_seconds is None else max(round(wait_seconds * 1000), 1)  # 0 waits for ever
    with engine().connect() as connection:
        try:
            _take(connection, f"SET LOCAL lock_timeout = {milliseconds}; SELECT {function}({_KINDS[kind]}, {number:d})")
            yield
        finally:
            _release(connection)


def _take(connection: Connection, statement: str) -> None:
    try:
        connection.exec_driver_sql(statement)
    except OperationalError as error:
        if getattr(error.orig, "sqlstate", None) == _LOCK_NOT_AVAILABLE:
            raise AlreadySyncing(_BUSY) from None
        raise
    connection.commit()


def _release(connection: Connection) -> None:
    """The connection goes back to the pool only without its lock. Closing it frees the lock too."""
    try:
        connection.rollback()
        connection.exec_driver_sql("SELECT pg_advisory_unlock_all()")
    except BaseException as error:
        connection.invalidate()
        if not isinstance(error, DBAPIError):
            raise

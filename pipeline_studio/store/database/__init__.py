"""Connections and transactions, on SQLite or PostgreSQL. Writes are short, and none spans a network call."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence, Sized
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, Table, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import Session

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.home import home_folder, home_override
from pipeline_studio.store.database import upgrade

URL_VARIABLE = "PIPELINE_STUDIO_DATABASE_URL"
# A row in doubt must be on disk before its document is sent.
_USUAL_PRAGMAS = ("synchronous = FULL", "cache_size = -16000")
_NO_FSYNC = "synchronous = NORMAL"
_PRAGMAS = (
    "busy_timeout = 60000",
    "page_size = 32768",
    "journal_mode = WAL",
    *_USUAL_PRAGMAS,
    "foreign_keys = ON",
    "secure_delete = ON",  # a deleted job leaves no trace in the file
    # Each large transaction rewrites pages all over the indexes. These keep that cheap in a large store.
    "wal_autocheckpoint = 6000",
    "journal_size_limit = 256000000",
)


@contextmanager
def reading() -> Iterator[Session]:
    with Session(engine(), expire_on_commit=False) as session:
        yield session


@contextmanager
def writing() -> Iterator[Session]:
    """A transaction that holds the write lock from its start, and commits unless it raises."""
    with Session(_for_writes(engine()), expire_on_commit=False) as session, session.begin():
        yield session


@lru_cache(maxsize=1)
def _for_writes(opened: Engine) -> Engine:
    return opened.execution_options(writes=True)


def writing_without_fsync() -> AbstractContextManager[Session]:
    """For what can be made again. A power cut may undo it, whole, until an ordinary transaction has followed."""
    return _writing_with(_NO_FSYNC)


def writing_in_bulk() -> AbstractContextManager[Session]:
    """Also with room for a large store's indexes, which SQLite would else write and read again for nearly every row."""
    return _writing_with(_NO_FSYNC, "cache_size = -72000")


@contextmanager
def _writing_with(*pragmas: str) -> Iterator[Session]:
    with _for_writes(engine()).connect() as connection:
        driver = connection.connection.driver_connection
        _set_pragmas(driver, pragmas)
        try:
            with Session(connection, expire_on_commit=False) as session, session.begin():
                yield session
        finally:
            if not connection.invalidated:  # as after Ctrl-C
                _set_pragmas(driver, _USUAL_PRAGMAS)


def _set_pragmas(driver: object, pragmas: Sequence[str]) -> None:
    """On the driver's connection, as no transaction may be open."""
    if isinstance(driver, sqlite3.Connection):
        for pragma in pragmas:
            driver.execute(f"PRAGMA {pragma}")


def checkpoint() -> None:
    """Copies SQLite's log to its file while others go on writing. Else a later commit would stop to do that."""
    if not is_postgresql():
        # Not one of the pool's, so that the writer keeps its connection and that one's cache.
        with closing(sqlite3.connect(str(engine().url.database))) as connection:
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")


def insert_many(
    session: Session,
    table: Table,
    columns: Sequence[str],
    rows: Sequence[tuple[Any, ...]],
    unique: Sequence[str] = (),
    on_insert: Mapping[str, int] | None = None,
) -> None:
    """Insert these rows, replacing any with the same `unique` columns. Values go to the driver as they are.

    `on_insert` gives further columns of new rows, which a replaced row keeps.
    """
    replaced = ", ".join(f"{name} = excluded.{name}" for name in columns if name not in unique)
    conflict = f"ON CONFLICT ({', '.join(unique)}) DO UPDATE SET {replaced}" if unique else ""
    if not rows:
        return
    # sqlite3 looks for an adapter for each None and bool, a third of the time of an insert, so few are bound.
    by_column = list(zip(*rows, strict=True))
    is_null = [values[0] is None and values.count(None) == len(rows) for values in by_column]
    is_sqlite = not is_postgresql()
    bound = [
        map(int, values) if is_sqlite and type(values[0]) is bool and None not in values else values
        for values, skip in zip(by_column, is_null, strict=True)
        if not skip
    ]
    mark = _mark()
    slots = ["NULL" if skip else mark for skip in is_null] + [f"{value:d}" for value in (on_insert or {}).values()]
    statement = (
        f"INSERT INTO {table.name} ({', '.join([*columns, *(on_insert or ())])}) VALUES ({', '.join(slots)}) {conflict}"
    )
    session.connection().exec_driver_sql(statement, list(zip(*bound, strict=True)))


def marks(values: Sized) -> str:
    """The driver's placeholders, in brackets. With thousands of values, SQLAlchemy's take longer than the query."""
    return f"({', '.join([_mark()] * len(values)) or 'NULL'})"


def _mark() -> str:
    return "%s" if is_postgresql() else "?"


def is_postgresql() -> bool:
    return engine().dialect.name == "postgresql"


def engine() -> Engine:
    return _open(_configured_url(), home_override() or os.environ.get("PIPELINE_STUDIO_HOME"))


def _configured_url() -> str:
    """Inside `using_home`, the database is the one in that folder."""
    return "" if home_override() else os.environ.get(URL_VARIABLE, "")


@cache
def _open(url: str, home: Path | str | None) -> Engine:
    """The arguments only tell one database from another."""
    location = database_location()
    is_sqlite = location.drivername == "sqlite"
    opened = create_engine(
        location, hide_parameters=True, max_overflow=-1, pool_use_lifo=True, pool_pre_ping=not is_sqlite
    )
    if is_sqlite:
        event.listen(opened, "connect", _configure_sqlite)
    event.listen(opened, "begin", _begin_on_sqlite if is_sqlite else _begin_on_postgresql)
    try:
        upgrade.upgrade(opened)
    except DBAPIError as error:
        reason = str(error.orig).strip().splitlines()[0]
        raise UserError(f"The database {location.set(query={})} cannot be opened: {reason}") from None
    return opened


def database_location() -> URL:
    if not (url := _configured_url()):
        return make_url("sqlite://").set(database=str(home_folder() / "studio.sqlite"))
    try:
        location = make_url(url)
        if location.get_backend_name() in ("postgresql", "postgres"):
            return location.set(drivername="postgresql+psycopg")
        if location.drivername == "sqlite" and location.database:
            return location.set(database=str(Path(location.database).resolve()))
    except ArgumentError, ValueError:
        pass
    raise UserError(f"Write {URL_VARIABLE} as postgresql://user:password@host/name or sqlite:////path/studio.sqlite")


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.isolation_level = None  # we start transactions, not the driver
    _set_pragmas(connection, _PRAGMAS)


def _begin_on_sqlite(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


def _begin_on_postgresql(connection: Connection) -> None:
    # One writer at a time, as on SQLite: the budget and the order of changes rest on that.
    if connection.get_execution_options().get("writes"):
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(0, 0)")

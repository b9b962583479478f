"""Connections and transactions. Writes are short, and none spans a network call."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, create_engine, event, inspect, make_url, text
from sqlmodel import Session

from pipeline_studio.errors import UserError
from pipeline_studio.home import home_folder
from pipeline_studio.store.locks import setup_lock

MIGRATIONS = Path(__file__).parent / "migrations"
_PRAGMAS = (
    "busy_timeout = 60000",
    "page_size = 16384",
    "journal_mode = WAL",
    "synchronous = FULL",  # a row in doubt must be on disk before its document is sent
    "foreign_keys = ON",
    "cache_size = -32000",
    "journal_size_limit = 64000000",
)


@contextmanager
def reading() -> Iterator[Session]:
    with Session(_engine(), expire_on_commit=False) as session:
        yield session


@contextmanager
def writing() -> Iterator[Session]:
    """A transaction that holds the write lock from its start, and commits unless it raises."""
    with Session(_engine().execution_options(writes=True), expire_on_commit=False) as session, session.begin():
        yield session


def _engine() -> Engine:
    return _open(os.environ.get("PIPELINE_STUDIO_DATABASE_URL", ""), os.environ.get("PIPELINE_STUDIO_HOME"))


@cache
def _open(url: str, home: str | None) -> Engine:
    if url and not url.startswith("sqlite:///"):
        raise UserError("PIPELINE_STUDIO_DATABASE_URL must name a SQLite file: sqlite:////path/to/studio.sqlite")
    location = make_url(url) if url else make_url("sqlite://").set(database=str(home_folder() / "studio.sqlite"))
    engine = create_engine(location, hide_parameters=True, max_overflow=-1)
    event.listen(engine, "connect", _configure)
    event.listen(engine, "begin", _begin)
    with setup_lock():
        _migrate(engine)
    return engine


def _configure(connection: Any, _: object) -> None:
    connection.isolation_level = None  # `_begin` starts transactions, not the driver
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


def _migrate(engine: Engine) -> None:
    # A migration's file name starts with its revision, so an up-to-date database needs no Alembic import.
    known = sorted(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with engine.connect() as connection:
        is_new = not inspect(connection).has_table("alembic_version")
        current = None if is_new else connection.scalar(text("SELECT version_num FROM alembic_version"))
    if current == known[-1]:
        return
    if current and current not in known:
        raise UserError(f"{engine.url.database} was written by a newer Pipeline Studio. Upgrade this one to open it")

    from alembic import command
    from alembic.config import Config

    with engine.execution_options(writes=True).begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")

"""Nearly every test opens a new database. These shortcuts spare it the work that a running server does only once."""

from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from sqlalchemy import Engine, event
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.util import LRUCache

from pipeline_studio.store.database import upgrade

_EMPTY_THE_SCHEMA = """
CREATE SCHEMA IF NOT EXISTS studio_tables;
DO $$ BEGIN
    EXECUTE (
        SELECT coalesce('TRUNCATE ' || string_agg('studio_tables.' || tablename, ', ') || ' RESTART IDENTITY', '')
        FROM pg_tables WHERE schemaname = 'studio_tables' AND tablename != 'alembic_version'
    );
END $$
"""
_product_upgrade = upgrade.upgrade
_empty_files = {}
_compiled = defaultdict(lambda: LRUCache(2000))
_pools = set()


@contextmanager
def shortcuts():
    event.listen(Engine, "engine_connect", _speed_up)
    with (
        mock.patch.object(upgrade, "upgrade", _copied_or_upgraded),
        # The dialect object is part of each key in the cache of compiled statements.
        mock.patch.object(DefaultDialect, "__eq__", lambda one, other: type(one) is type(other)),
        mock.patch.object(DefaultDialect, "__hash__", lambda dialect: hash(type(dialect))),
    ):
        yield


def emptied(postgresql):
    """The URL of the server's one set of the product's tables. To make them anew takes longer than most tests."""
    postgresql.do(_EMPTY_THE_SCHEMA)
    return f"{postgresql.url}?options=-csearch_path%3Dstudio_tables"


def close_connections():
    """The product keeps its database open until the process ends, which here would be hundreds of them."""
    while _pools:
        _pools.pop().dispose()


def _speed_up(connection):
    _pools.add(connection.engine.pool)
    connection.execution_options(compiled_cache=_compiled[connection.dialect.name])
    if connection.dialect.name == "sqlite":
        connection.connection.execute("PRAGMA synchronous = OFF")


def _copied_or_upgraded(engine):
    """A new SQLite database is a copy of the first."""
    file = Path(engine.url.database)
    with upgrade.opening_lock():
        is_new = engine.dialect.name == "sqlite" and not file.exists()
        if is_new and upgrade.MIGRATIONS in _empty_files:
            file.write_bytes(_empty_files[upgrade.MIGRATIONS])
    _product_upgrade(engine)
    if is_new and upgrade.MIGRATIONS not in _empty_files:
        _empty_files[upgrade.MIGRATIONS] = file.read_bytes()

"""Nearly every test opens a new database. These shortcuts spare it the work that a running server does only once."""

from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from alembic import command
from sqlalchemy import Engine, event, inspect
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.util import LRUCache

from pipeline_studio.store.database import upgrade

_real_upgrade, _product_upgrade = command.upgrade, upgrade.upgrade
_recordings, _empty_files = {}, {}
_compiled = defaultdict(lambda: LRUCache(2000))
_pools = set()


@contextmanager
def shortcuts():
    event.listen(Engine, "engine_connect", _speed_up)
    with (
        mock.patch.object(upgrade, "upgrade", _copied_or_upgraded),
        mock.patch.object(command, "upgrade", _replayed_upgrade),
        # The dialect object is part of each key in the cache of compiled statements.
        mock.patch.object(DefaultDialect, "__eq__", lambda one, other: type(one) is type(other)),
        mock.patch.object(DefaultDialect, "__hash__", lambda dialect: hash(type(dialect))),
    ):
        yield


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


def _replayed_upgrade(config, revision):
    """Alembic migrates the first empty PostgreSQL database. Later ones get the SQL that it sent."""
    connection = config.attributes["connection"]
    key = (config.get_main_option("script_location"), revision)
    if connection.dialect.name == "sqlite" or inspect(connection).get_table_names():
        _real_upgrade(config, revision)
    elif key in _recordings:
        for statement, parameters in _recordings[key]:
            connection.exec_driver_sql(statement, parameters)
    else:
        _recordings[key] = _recorded(connection, lambda: _real_upgrade(config, revision))


def _recorded(connection, action):
    statements = []

    def record(_connection, _cursor, statement, parameters, *_):
        statements.append((statement, parameters))

    event.listen(connection, "before_cursor_execute", record)
    action()
    event.remove(connection, "before_cursor_execute", record)
    return statements

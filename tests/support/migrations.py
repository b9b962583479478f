"""Most tests start with an empty database, and running Alembic for each would take a tenth of their time."""

from alembic import command
from sqlalchemy import event, inspect

_real_upgrade = command.upgrade
_recordings = {}


def replayed_upgrade(config, revision):
    """Alembic migrates the first empty database of each kind. Later ones get the SQL that it sent."""
    connection = config.attributes["connection"]
    key = (connection.dialect.name, config.get_main_option("script_location"), revision)
    if inspect(connection).get_table_names():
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

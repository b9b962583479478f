"""Gives the space of deleted rows back to the system. PostgreSQL's own vacuum does that there."""

import logging
import sqlite3
from contextlib import closing

from sqlalchemy import Engine

_INCREMENTAL = 2
_PAGES_PER_STEP = 1_000  # other writers get their turn in between

log = logging.getLogger(__name__)


def release_free_space(engine: Engine, min_share: float = 0) -> None:
    """If at least that share of the file is free. What cannot be done now is left for the next time."""
    if engine.dialect.name != "sqlite":
        return
    try:
        with closing(sqlite3.connect(str(engine.url.database), timeout=60, isolation_level=None)) as database:
            _release(database, min_share)
    except sqlite3.OperationalError as error:
        log.warning("The database's free space was not released: %s", error)


def _release(database: sqlite3.Connection, min_share: float) -> None:
    def pragma(name: str) -> int:
        return int(database.execute(f"PRAGMA {name}").fetchone()[0])

    if (free := pragma("freelist_count")) < min_share * pragma("page_count"):
        return
    if pragma("auto_vacuum") == _INCREMENTAL:
        for _ in range(0, free, _PAGES_PER_STEP):
            database.executescript(f"PRAGMA incremental_vacuum({_PAGES_PER_STEP})")
    else:  # the mode changes only as the file is written anew
        database.executescript(f"PRAGMA auto_vacuum = {_INCREMENTAL}; VACUUM")
    # The log has the deleted rows too. Emptying it stops all writers, so it waits only briefly for readers.
    database.executescript("PRAGMA busy_timeout = 1000; PRAGMA wal_checkpoint(TRUNCATE)")

"""Brings a database to this release's tables."""

import sqlite3
import time
from contextlib import AbstractContextManager, closing
from pathlib import Path

from sqlalchemy import Engine, inspect, text

from pipeline_studio.common.errors import UserError
from pipeline_studio.common.file_lock import file_lock
from pipeline_studio.common.home import home_folder
from pipeline_studio.store.database.free_space import release_free_space

MIGRATIONS = Path(__file__).parents[1] / "migrations"
_COPY_RETENTION_DAYS = 30


def revisions() -> list[str]:
    """A migration's file name starts with its revision, so an up-to-date database needs no Alembic import."""
    return sorted(file.name.partition("_")[0] for file in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def opening_lock() -> AbstractContextManager[None]:
    """No process opens the database without it."""
    return file_lock(home_folder("locks") / "opening")


def upgrade(engine: Engine) -> None:
    with opening_lock():
        with engine.connect() as connection:
            is_new = not inspect(connection).has_table("alembic_version")
            current = None if is_new else connection.scalar(text("SELECT version_num FROM alembic_version"))
        if current == revisions()[-1]:
            return
        if current and current not in revisions():
            raise UserError(
                f"The database {engine.url.database} was written by a newer Pipeline Studio. "
                "Upgrade this one to open it"
            )
        if current and engine.dialect.name == "sqlite":
            _copy(str(engine.url.database), f"{engine.url.database}.before-{revisions()[-1]}")
        _migrate(engine)
        release_free_space(engine)


def delete_old_copies(engine: Engine) -> None:
    """A copy from before an upgrade keeps jobs and keys that have been deleted or sealed since."""
    database = Path(str(engine.url.database))
    for copy in database.parent.glob(f"{database.name}.before-*") if engine.dialect.name == "sqlite" else ():
        if time.time() - copy.stat().st_mtime > _COPY_RETENTION_DAYS * 86_400:
            copy.unlink()


def _copy(file: str, to: str) -> None:
    Path(to).touch(mode=0o600)
    with closing(sqlite3.connect(file)) as original, closing(sqlite3.connect(to)) as copy:
        original.backup(copy)


def _migrate(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    with engine.execution_options(writes=True).connect() as connection:
        if engine.dialect.name == "sqlite":
            # SQLite alters a table by copying it and dropping the old one, which must not cascade.
            connection.connection.execute("PRAGMA foreign_keys = OFF")
        with connection.begin():
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
        connection.invalidate()

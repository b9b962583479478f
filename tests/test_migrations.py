import shutil
import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect, text
from sqlmodel import SQLModel

from pipeline_studio.common.errors import UserError
from pipeline_studio.store import database, tables
from pipeline_studio.store.database import upgrade
from tests.support.studio import jobs


@pytest.mark.usefixtures("database")
def test_the_migrations_give_the_tables():
    with database.reading() as session:
        assert tables.JOBS.name in SQLModel.metadata.tables
        assert compare_metadata(MigrationContext.configure(session.connection()), SQLModel.metadata) == []


@pytest.mark.usefixtures("database")
def test_the_migrations_make_the_same_indexes_partial():
    """Alembic's comparison leaves out an index's condition."""
    indexes = [index for table in SQLModel.metadata.tables.values() for index in table.indexes]
    with database.reading() as session:
        connection = session.connection()
        made = [index for table in inspect(connection).get_multi_indexes().values() for index in table]
    partial = {each["name"] for each in made if f"{connection.dialect.name}_where" in each.get("dialect_options", ())}
    assert partial == {each.name for each in indexes if each.dialect_options["sqlite"]["where"] is not None} != set()


def test_a_newer_database_is_refused():
    with database.writing() as session:
        session.connection().execute(text("UPDATE alembic_version SET version_num = '9999'"))
    database._open.cache_clear()
    with pytest.raises(UserError, match="newer Pipeline Studio"), database.reading():
        pass


LATER_MIGRATION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{}"

def upgrade():
    with op.batch_alter_table("feed", recreate="always") as feed:
        feed.add_column(sa.Column("colour", sa.String()))
"""


def test_a_migration_takes_a_copy_first_and_loses_no_row(studio, monkeypatch):
    studio.set_up(jobs(3))
    studio.sync()
    later = shutil.copytree(upgrade.MIGRATIONS, studio.folder / "migrations")
    (later / "versions/9000_later.py").write_text(LATER_MIGRATION.format(upgrade.revisions()[-1]))
    monkeypatch.setattr(upgrade, "MIGRATIONS", later)
    database._open.cache_clear()
    assert studio.sync().pick("status", "unchanged") == ("succeeded", 3)
    for file, has_colour in (("studio.sqlite", True), ("studio.sqlite.before-9000", False)):
        with closing(sqlite3.connect(studio.folder / "home" / file)) as copy:
            assert copy.execute("SELECT count(*) FROM ledger").fetchone() == (3,)
            assert ("colour" in str(copy.execute("PRAGMA table_info(feed)").fetchall())) == has_colour

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlmodel import SQLModel

from pipeline_studio.errors import UserError
from pipeline_studio.store import database, tables


@pytest.mark.usefixtures("database")
def test_the_migrations_give_the_tables():
    with database.reading() as session:
        assert tables.JOBS.name in SQLModel.metadata.tables
        assert compare_metadata(MigrationContext.configure(session.connection()), SQLModel.metadata) == []


def test_a_newer_database_is_refused():
    with database.writing() as session:
        session.connection().execute(text("UPDATE alembic_version SET version_num = '9999'"))
    database._open.cache_clear()
    with pytest.raises(UserError, match="newer Pipeline Studio"), database.reading():
        pass
